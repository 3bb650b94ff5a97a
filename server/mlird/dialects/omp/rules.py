"""Rules for OpenMP's clauses and declarations."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.omp.clauses import HINTS
from mlird.dialects.shared.atomics import add_atomic_rules
from mlird.dialects.shared.loops import check_arguments
from mlird.dialects.shared.matching import check_yield
from mlird.dialects.shared.origins import alternatives, check_origins, check_symbol
from mlird.ir.attributes import ArrayAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op, real_ops
from mlird.ir.types import Type
from mlird.sema.context import Context, entry_block, sound
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

_ATOMICS = [f"omp.atomic.{kind}" for kind in ("read", "write", "update", "capture")]
_WRONG_ORDERS = {
    "omp.atomic.read": ("acq_rel", "release"),
    "omp.atomic.write": ("acq_rel", "acquire"),
    "omp.atomic.update": ("acq_rel", "acquire"),
}
_WRONG_MAP_FLAGS = {
    "omp.target": ("del",),
    "omp.target_data": ("del",),
    "omp.target_enter_data": ("from", "del"),
    "omp.target_exit_data": ("to",),
    "omp.target_update": ("del", "always", "close", "implicit"),
}
# For each op, its clauses that name a reduction for each variable.
_REDUCTIONS = {
    **dict.fromkeys(("omp.loop", "omp.parallel", "omp.sections", "omp.teams", "omp.wsloop"), ("reduction",)),
    "omp.task": ("in_reduction",),
    "omp.taskgroup": ("task_reduction",),
    "omp.taskloop": ("reduction", "in_reduction"),
}
_CANCELLED = {
    "parallel": ("omp.parallel",),
    "loop": ("omp.loop_nest",),
    "sections": ("omp.section", "omp.sections"),
    "taskgroup": ("omp.task", "omp.loop_nest"),
}

add_atomic_rules(hooks, "omp")


@hooks.rule("omp.critical.declare", *_ATOMICS)
def hints_agree(form: Form) -> str | None:
    flags = form.integer("hint")
    for one, other in (("uncontended", "contended"), ("nonspeculative", "speculative")):
        if flags & HINTS[one] and flags & HINTS[other]:
            return f"expects the hint '{one}' or '{other}', but found both"
    return None


@hooks.rule(*_WRONG_ORDERS)
def order_fits_access(form: Form) -> str | None:
    order = form.keyword("memory_order")
    return f"can't have the memory order '{order}'" if order in _WRONG_ORDERS[form.name] else None


@hooks.rule("omp.teams")
def team_bounds_agree(form: Form) -> str | None:
    lower, upper = form.type("num_teams_lower"), form.type("num_teams_upper")
    return (
        f"expects both bounds of 'num_teams' to have one type, but found {lower} and {upper}"
        if differ(lower, upper)
        else None
    )


@hooks.rule("omp.map.bounds")
def bounds_have_an_end(form: Form) -> str | None:
    return None if form.count("extent") or form.count("upper_bound") else "expects an 'extent' or an 'upper_bound'"


@hooks.rule("omp.target_data")
def data_is_named(form: Form) -> str | None:
    if any(form.count(f"{clause}_vars") for clause in ("map", "use_device_addr", "use_device_ptr")):
        return None
    return "expects 'map_entries', 'use_device_addr' or 'use_device_ptr'"


@hooks.context_rule(*_WRONG_MAP_FLAGS)
def maps_fit_direction(op: Op, context: Context) -> str | None:
    if message := check_origins(op, context, "map_vars", ["omp.map.info"]):
        return message
    for value in context.values(op, "map_vars"):
        flags = value.holder.form.keyword("map_type").split("|")
        for flag in flags:
            if flag in _WRONG_MAP_FLAGS[op.name]:
                return f"can't take '{value.name}', which is mapped with '{'delete' if flag == 'del' else flag}'"
        if op.name == "omp.target_update" and ("to" in flags) == ("from" in flags):
            return f"expects '{value.name}' to be mapped with either 'to' or 'from'"
    return None


@hooks.context_rule("omp.map.info")
def mapper_is_declared(op: Op, context: Context) -> Problem | None:
    return check_symbol(op, context, op.form.attributes.get("mapper_id"), "omp.declare_mapper")


@hooks.context_rule("omp.critical")
def section_is_declared(op: Op, context: Context) -> Problem | None:
    return check_symbol(op, context, op.form.attributes.get("name"), "omp.critical.declare")


def _check_symbols(op: Op, context: Context, clause: str, *kinds: str) -> str | Problem | None:
    """A clause that names a symbol for each of its variables."""
    form, name = op.form, f"{clause}_syms"
    references = form.attribute(name, ArrayAttr).elements if name in form.attributes else ()
    if len(references) != (variables := form.count(f"{clause}_vars")):
        return f"expects {counted(variables, 'symbol')} in '{name}', but found {len(references)}"
    return next(filter(None, (check_symbol(op, context, each, *kinds) for each in references)), None)


@hooks.context_rule(*_REDUCTIONS)
def reductions_are_declared(op: Op, context: Context) -> str | Problem | None:
    for clause in _REDUCTIONS[op.name]:
        values = context.values(op, f"{clause}_vars")
        if len(set(values)) < len(values):
            return f"expects each variable once in '{clause}'"
        if problem := _check_symbols(op, context, clause, "omp.declare_reduction"):
            return problem
    return None


@hooks.context_rule("omp.parallel")
def privatizers_are_declared(op: Op, context: Context) -> str | Problem | None:
    return _check_symbols(op, context, "private", "omp.private")


@hooks.context_rule("omp.single")
def copy_functions_are_declared(op: Op, context: Context) -> str | Problem | None:
    return _check_symbols(op, context, "copyprivate", "func.func", "llvm.func")


@hooks.context_rule("omp.cancel", "omp.cancellation_point")
def cancels_construct_around_it(op: Op, context: Context) -> str | None:
    kind, outer = op.form.keyword("cancel_directive"), context.parent(op)
    while not outer.name.startswith("omp."):
        outer = context.parent(outer)
    if outer.name in _CANCELLED[kind]:
        return None
    return f"cancels '{kind}', so it must stand in {alternatives(_CANCELLED[kind])}, not in '{outer.name}'"


@hooks.context_rule("omp.sections")
def holds_only_sections(op: Op, context: Context) -> str | None:
    for inner in real_ops(entry_block(op.regions[0]).ops):
        if sound(inner).name not in ("omp.section", "omp.terminator"):
            return f"expects only 'omp.section' ops in its region, but found '{inner.name}'"
    return None


@hooks.context_rule("omp.declare_reduction")
def reduction_combines_its_type(op: Op, context: Context) -> Problem | None:
    own, (_, start, combiner, *_) = op.form.type_attribute("type", Type), op.regions
    problem = check_arguments(combiner, [own, own], "the reduction's type")
    for block in (*start.blocks, *combiner.blocks):
        if block.ops and block.ops[-1].name == "omp.yield":
            problem = problem or check_yield(block, [own], "the reduction's type")
    return problem
