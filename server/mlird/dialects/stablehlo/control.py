"""StableHLO's control flow, tuples and futures."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.stablehlo.attributes import future_of
from mlird.dialects.stablehlo.compatibility import all_compatible, compatible
from mlird.dialects.stablehlo.regions import body_of, returns_truth, takes
from mlird.dialects.stablehlo.spec import Steps, numbered, numbered_in_context, result_of, unless
from mlird.ir import types
from mlird.ir.equality import lists_differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import DialectType, TupleType, Type, list_text
from mlird.sema.context import Context, entry_block, sound

hooks = Hooks()

_ASYNCHRONOUS = {
    "all_gather", "all_reduce", "all_to_all", "collective_broadcast", "collective_permute", "collective_reduce",
    "reduce_scatter", "slice", "dynamic_slice", "dynamic_update_slice",
}  # fmt: skip


@hooks.context_rule("stablehlo.if", "stablehlo.case")
@numbered_in_context
def branches_return_the_results(op: Op, context: Context) -> Steps:
    shift = int(op.name == "stablehlo.case")
    yield 1, unless(op.regions, "expects at least 1 branch, but found none")
    branches = []
    for index in range(len(op.regions)):
        branch = yield from body_of(op, index)
        branches.append(branch)
        yield 1 + shift, takes(branch, [])
        yield 2 + shift, all_compatible(f"what {branch.title} returns", branch.returned, branches[0].returned)
    # A size that only some branches know is no fault in the result, as long as one of them allows it.
    faults = [all_compatible("its results", known(op.form.result_types), each.returned) for each in branches]
    yield 3 + shift, faults[0] if all(faults) else None


@hooks.context_rule("stablehlo.while")
@numbered_in_context
def regions_carry_the_operands(op: Op, context: Context) -> Steps:
    carried = known(op.form.operand_types)
    yield 3, all_compatible("its results", known(op.form.result_types), carried)
    condition = yield from body_of(op, 0)
    yield 1, all_compatible(f"the arguments of {condition.title}", condition.arguments, carried)
    yield 1, returns_truth(condition)
    body = yield from body_of(op, 1)
    yield 2, all_compatible(f"the arguments of {body.title}", body.arguments, carried)
    yield 2, all_compatible(f"what {body.title} returns", body.returned, carried)


@hooks.rule("stablehlo.optimization_barrier")
@numbered
def results_are_the_operands(form: Form) -> Steps:
    wanted, found = known(form.operand_types), known(form.result_types)
    if lists_differ(wanted, found):
        yield 1, f"expects its results to be ({list_text(wanted)}), but found ({list_text(found)})"


@hooks.rule("stablehlo.tuple")
@numbered
def result_holds_the_operands(form: Form) -> Steps:
    yield 1, compatible("its result", result_of(form), types.tuple_of(known(form.operand_types)))


@hooks.rule("stablehlo.get_tuple_element")
@numbered
def member_exists(form: Form) -> Steps:
    members, index = form.type_as("operand", TupleType).elements, form.integer("index")
    yield 1, unless(index < len(members), f"expects an index below {len(members)}, the tuple's size, but found {index}")
    yield 2, compatible("its result", result_of(form), members[index])


@hooks.context_rule("stablehlo.async_start")
@numbered_in_context
def starts_one_transfer(op: Op, context: Context) -> Steps:
    body, inner = (yield from body_of(op)), entry_block(op.regions[0]).ops[:-1]
    yield 1, unless(len(inner) == 1, f"expects 1 op before the return, but found {len(inner)}")
    name = sound(inner[0]).name
    yield (
        2,
        unless(
            name.removeprefix("stablehlo.") in _ASYNCHRONOUS, f"expects a collective or a slice, but found '{name}'"
        ),
    )
    yield 3, takes(body, known(op.form.operand_types))
    yield 4, compatible("its result", result_of(op.form), future_of(body.returned))


def _awaited(future: Type) -> Sequence[Type]:
    if not isinstance(future, DialectType) or not future.parameters:
        raise Unknown
    return list(future.parameters["types"])


@hooks.rule("stablehlo.async_done")
@numbered
def result_is_what_was_awaited(form: Form) -> Steps:
    yield 1, all_compatible("its results", known(form.result_types), _awaited(form.type("operand")))
