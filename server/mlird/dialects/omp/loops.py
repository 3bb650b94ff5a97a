"""OpenMP's loops: nests and the ops that wrap them, and canonical loops and their transformations."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_values_per_variable
from mlird.dialects.shared.loops import check_arguments
from mlird.dialects.shared.origins import alternatives
from mlird.ir.attributes import UNIT, DenseArrayAttr, IntegerAttr
from mlird.ir.form import Form
from mlird.ir.tree import Op, real_ops
from mlird.ir.types import I64
from mlird.sema.context import Context, entry_block, sound
from mlird.sema.problems import Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

# For each op that wraps a loop, the wrappers that may stand between it and the loop.
_INNER_WRAPPERS = {
    "omp.distribute": ("omp.simd", "omp.wsloop"),
    "omp.loop": (),
    "omp.simd": (),
    "omp.taskloop": ("omp.simd",),
    "omp.workshare.loop_wrapper": (),
    "omp.wsloop": ("omp.simd",),
}


@hooks.syntax("omp.loop_nest")
def loop_nest(p: OpParser) -> None:
    """`(%i, ...) : type = (lower) to (upper) inclusive step (steps) collapse(n) tiles(sizes) { body } {...}`"""
    variables, type = p.bracketed("(", p.argument), p.colon_type()
    for variable in variables:
        variable.type = type
    for lead, group in (("=", "loop_lower_bounds"), ("to", "loop_upper_bounds"), ("step", "loop_steps")):
        if lead == "step" and p.accept("inclusive"):
            p.attributes["loop_inclusive"] = UNIT
        p.expect(lead)
        p.expect("(")
        p.add(group, read_values_per_variable(p, len(variables)), type)
        p.expect(")")
    if p.accept("collapse"):
        p.expect("(")
        if (count := p.integer()) > 1:
            p.attributes["collapse_num_loops"] = IntegerAttr(count)
        p.expect(")")
    if p.accept("tiles"):
        p.attributes["tile_sizes"] = DenseArrayAttr(I64, p.bracketed("(", p.integer))
    p.region("region", variables)
    p.attr_dict()


def _parenthesized_operand(p: OpParser) -> list[int]:
    p.expect("(")
    use = p.operand()
    p.expect(")")
    return [use]


@hooks.syntax("omp.canonical_loop")
def canonical_loop(p: OpParser) -> None:
    """`(%handle) %i : type in range(%count) { body } {...}`"""
    if p.at("("):
        p.add("cli", _parenthesized_operand(p))
    variable = p.typed_argument()
    p.expect("in")
    p.expect("range")
    p.add("tripCount", _parenthesized_operand(p), variable.type)
    p.region("region", [variable])
    p.attr_dict()


@hooks.syntax("omp.unroll_heuristic")
def unroll_heuristic(p: OpParser) -> None:
    """`(%handle) -> () {...}`"""
    p.add("applyee", _parenthesized_operand(p))
    if p.accept("->"):
        p.expect("(")
        p.expect(")")
    p.attr_dict()


@hooks.directive("LoopTransformClis")
def transformed_loops(p: OpParser, made: str, given: str) -> None:
    """`(%made, ...) <- (%given, ...)`"""
    p.add(made, [] if p.at("<") else p.operands("("))
    p.expect("<")
    p.expect("-")
    p.add(given, p.operands("("))


@hooks.rule("omp.loop_nest")
def nest_has_enough_loops(form: Form) -> str | None:
    loops = form.count("loop_steps")
    if not loops:
        return "expects at least one loop"
    if "tile_sizes" in form.attributes and (tiles := len(form.integers("tile_sizes"))) > loops:
        return f"expects at most {counted(loops, 'tile size')}, one for each loop, but found {tiles}"
    collapsed = form.integer("collapse_num_loops")
    return f"has {counted(loops, 'loop')}, so it can't collapse {collapsed}" if collapsed > loops else None


@hooks.context_rule("omp.loop_nest")
def nest_is_wrapped(op: Op, context: Context) -> str | Problem | None:
    parent = context.parent(op)
    if not parent.form.has_trait("LoopWrapperInterface"):
        return f"must stand directly in an op that wraps a loop, such as 'omp.wsloop', not in '{parent.name}'"
    return check_arguments(op.regions[0], op.form.types("loop_lower_bounds"), "its bounds")


@hooks.context_rule("omp.canonical_loop")
def variable_has_type_of_count(op: Op, context: Context) -> Problem | None:
    return check_arguments(op.regions[0], op.form.types("tripCount"), "its trip count")


@hooks.context_rule(*_INNER_WRAPPERS)
def wrapper_holds_one_loop(op: Op, context: Context) -> str | None:
    inside = [sound(each) for each in real_ops(entry_block(op.regions[0]).ops)]
    allowed = ["omp.loop_nest", *_INNER_WRAPPERS[op.name]]
    if len(inside) != 1 or inside[0].name not in allowed:
        found = f"'{inside[0].name}'" if len(inside) == 1 else counted(len(inside), "op")
        return f"expects its region to hold only one {alternatives(allowed)}, but found {found}"
    if op.name in ("omp.loop", "omp.workshare.loop_wrapper"):
        return None
    combined = inside[0].name != "omp.loop_nest"
    if op.name in ("omp.simd", "omp.wsloop"):
        combined = combined or context.parent(op).form.has_trait("LoopWrapperInterface")
    if combined == ("omp.composite" in op.form.attributes):
        return None
    if combined:
        return "shares its loop with another wrapper, so it expects the attribute 'omp.composite'"
    return "is the only wrapper of its loop, so it can't have the attribute 'omp.composite'"


@hooks.rule("omp.simd")
def vectors_are_safe(form: Form) -> str | None:
    preferred, safe = form.integer("simdlen"), form.integer("safelen")
    return f"expects a 'simdlen' of at most its 'safelen' {safe}, but found {preferred}" if preferred > safe else None


@hooks.rule("omp.taskloop")
def task_clauses_agree(form: Form) -> str | None:
    if form.count("grainsize") and form.count("num_tasks"):
        return "expects 'grainsize' or 'num_tasks', but found both"
    return (
        "has a reduction, so it can't have 'nogroup'"
        if form.count("reduction_vars") and "nogroup" in form.attributes
        else None
    )


@hooks.rule("omp.tile")
def one_size_per_loop(form: Form) -> str | None:
    given, sizes, made = form.count("applyees"), form.count("sizes"), form.count("generatees")
    if not given:
        return "expects at least one loop"
    if sizes != given:
        return f"expects {counted(given, 'size')}, one for each loop, but found {sizes}"
    return None if made in (0, 2 * given) else f"makes {2 * given} loops, but names {made}"
