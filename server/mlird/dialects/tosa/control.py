"""Branches, loops and variables."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame
from mlird.dialects.shared.shapes import check_compatible_shapes, check_elements
from mlird.ir import types
from mlird.ir.attributes import StringAttr, TypeAttr
from mlird.ir.form import Form, known
from mlird.ir.tree import Op, Region
from mlird.ir.types import DYNAMIC, I1, ShapedType, Type
from mlird.sema.context import Context, declared_here, entry_block, symbol_mark, terminator
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()


def _incompatible(found: Sequence[Type | None], expected: Sequence[Type | None], noun: str, source: str) -> str | None:
    """Tensors that flow into each other need one element type, and shapes that may be equal at run time."""
    if len(found) != len(expected):
        return f"expects {counted(len(expected), noun)} to match {source}, but found {len(found)}"
    for index, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        if not (isinstance(ours, ShapedType) and isinstance(theirs, ShapedType)):
            continue
        if check_elements(ours, theirs) or check_compatible_shapes(ours, theirs):
            return f"expects {noun} #{index} to fit {theirs} to match {source}, but found {ours}"
    return None


def _check_arguments(op: Op, region: Region) -> Problem | None:
    message = _incompatible(
        entry_block(region).argument_types, op.form.types("input_list"), "block argument", "its inputs"
    )
    return blame(op, message, "block-arguments")


def _last(region: Region) -> Op | Problem:
    last = terminator(entry_block(region))
    return last or Problem("op-rule", f"'{region.op.name}' expects each region to end with 'tosa.yield'", region.op)


def _check_yield(region: Region, expected: Sequence[Type], source: str) -> Problem | None:
    last = _last(region)
    if isinstance(last, Problem):
        return last
    return blame(last, _incompatible(last.form.operand_types, expected, "operand", source), "yield-mismatch")


def _check_condition(found: Type) -> str | None:
    if not isinstance(found, ShapedType) or (found.element is I1 and found.element_count in (1, None)):
        return None
    return f"expects a condition that is a tensor of one i1, but found {found}"


@hooks.rule("tosa.cond_if")
def condition_is_one_flag(form: Form) -> str | None:
    return _check_condition(form.type("condition"))


@hooks.context_rule("tosa.cond_if")
def branches_match(op: Op, context: Context) -> Problem | None:
    results, source = op.form.types("output_list"), "the results of 'tosa.cond_if'"
    if not all(region.blocks for region in op.regions):
        return blame(op, "expects each region to end with 'tosa.yield'")
    found = (_check_arguments(op, region) or _check_yield(region, results, source) for region in op.regions)
    return next(filter(None, found), None)


@hooks.rule("tosa.while_loop")
def loop_gives_its_inputs(form: Form) -> str | None:
    return _incompatible(form.result_types, form.operand_types, "result", "its inputs")


@hooks.context_rule("tosa.while_loop")
def loop_regions_match(op: Op, context: Context) -> Problem | None:
    condition, body = op.regions
    problem = _check_arguments(op, condition) or _check_arguments(op, body)
    problem = problem or _check_yield(body, op.form.types("input_list"), "the inputs of 'tosa.while_loop'")
    last = problem or _last(condition)
    if isinstance(last, Problem):
        return last
    flags = known(last.form.operand_types)
    message = _check_condition(flags[0]) if len(flags) == 1 else f"expects 1 condition, but found {len(flags)} operands"
    return blame(last, message, "yield-mismatch")


@hooks.context_rule("tosa.variable_read", "tosa.variable_write")
def access_matches_variable(op: Op, context: Context) -> Problem | None:
    name = op.form.attribute("name", StringAttr).value
    variable = context.symbol(op, [name])
    if variable is None or variable.name != "tosa.variable":
        return Problem(
            "undefined-symbol", f"no 'tosa.variable' named '@{name}' is defined here", op, symbol_mark(op.form, [name])
        )
    shape = [DYNAMIC if size == -1 else size for size in variable.form.integers("var_shape")]
    declared = types.tensor(shape, variable.form.attribute("type", TypeAttr).value)
    message = _incompatible([*op.form.operand_types, *op.form.result_types], [declared], "value", f"'@{name}'")
    return blame(op, message, note=declared_here(variable))
