"""Functions, reductions, scans and maps."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import call_rule, check_return, read_function, signature_of
from mlird.dialects.shared.matching import blame, check_yield, mismatch
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.tt.shapes import check_axis
from mlird.dialects.tt.types import tile_of
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import TensorType, element_of
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem

hooks = Hooks()

hooks.syntax("tt.func")(read_function)
hooks.context_rule("tt.call")(call_rule("tt.func"))


@hooks.context_rule("tt.return")
def return_matches_function(op: Op, context: Context) -> Problem | None:
    function = context.parent(op)
    return check_return(op, function, signature_of(function).results)


@hooks.rule("tt.reduce", "tt.scan")
def results_follow_the_operands(form: Form) -> str | None:
    sources, results, axis = list(map(tile_of, form.types("srcs"))), form.types("result"), form.integer("axis")
    if not sources:
        return "expects at least 1 operand"
    shape = sources[0].shape
    wanted = shape if form.name == "tt.scan" else (*shape[:axis], *shape[axis + 1 :])
    elements = [each.element for each in sources]
    message = check_axis(axis, len(shape)) or mismatch([*map(element_of, results)], elements, "result", "its operands")
    for each in () if message else results:
        if (found := tile_of(each).shape if isinstance(each, TensorType) else ()) != wanted:
            return f"expects results of shape {sizes_text(wanted)}, but found {sizes_text(found)}"
    return message


@hooks.context_rule("tt.reduce", "tt.scan")
def region_combines_two_of_each(op: Op, context: Context) -> Problem | None:
    block, elements = entry_block(op.regions[0]), [*map(element_of, op.form.types("srcs"))]
    message = mismatch(block.argument_types, elements * 2, "block argument", "two of each operand's elements")
    return blame(op, message, "block-arguments") or check_yield(block, elements, f"the elements of '{op.name}'")


@hooks.context_rule("tt.map_elementwise")
def region_maps_a_pack_of_each(op: Op, context: Context) -> Problem | None:
    form, region = op.form, op.regions[0]
    arguments, pack = entry_block(region).argument_types, form.integer("pack")
    if len(arguments) != (count := pack * form.count("srcs")) or not count:
        return blame(op, f"expects {count} block arguments, {pack} for each operand, but found {len(arguments)}")
    inputs, outputs = (
        [element_of(each) for each in form.types(name) for _ in range(pack)] for name in ("srcs", "result")
    )
    if problem := blame(op, mismatch(arguments, inputs, "block argument", "its operands"), "block-arguments"):
        return problem
    ends = (each for each in region.blocks if each.ops and each.ops[-1].name == "tt.map_elementwise.return")
    return next(filter(None, (check_yield(each, outputs, f"the results of '{op.name}'") for each in ends)), None)


@hooks.context_rule("tt.store")
def maps_store_nothing(op: Op, context: Context) -> str | None:
    is_in_map = any(each.name == "tt.map_elementwise" for each in op.ancestors())
    return "can't stand inside 'tt.map_elementwise'" if is_in_map else None
