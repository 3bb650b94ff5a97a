"""The atomic ops that OpenACC and OpenMP have in common."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.loops import check_arguments
from mlird.dialects.shared.matching import blame, mismatch
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op, real_ops
from mlird.ir.types import MemRefType
from mlird.sema.context import Context, entry_block, sound, terminator
from mlird.sema.problems import Problem

_CAPTURES = (("update", "read"), ("read", "update"), ("read", "write"))


def add_atomic_rules(hooks: Hooks, dialect: str) -> None:
    hooks.context_rule(f"{dialect}.atomic.read")(_reads_into_other_place)
    hooks.rule(f"{dialect}.atomic.write")(_writes_element)
    hooks.context_rule(f"{dialect}.atomic.update")(_updates_element)
    hooks.context_rule(f"{dialect}.atomic.capture")(_captures_one_place)


def _reads_into_other_place(op: Op, context: Context) -> str | None:
    source = context.values(op, "x")
    if source != context.values(op, "v"):
        return None
    return f"expects two different places, but reads '{source[0].name}' into itself"


def _writes_element(form: Form) -> str | None:
    element, found = form.type_as("x", MemRefType).element, form.type("expr")
    return f"expects a value of the element type {element}, but found {found}" if differ(element, found) else None


def _updates_element(op: Op, context: Context) -> str | Problem | None:
    if op.regions[0].closed and not op.regions[0].blocks:
        return "expects a block with 1 argument, but its region is empty"
    place, block = op.form.type("x"), entry_block(op.regions[0])
    element = place.element if isinstance(place, MemRefType) else None
    if problem := check_arguments(op.regions[0], [element], f"the element of {place}"):
        return problem
    last = terminator(block)
    message = mismatch(last.form.operand_types if last else (), block.argument_types, "yielded value", "its argument")
    return blame(op, message, "yield-mismatch")


def _captures_one_place(op: Op, context: Context) -> str | Problem | None:
    if op.regions[0].closed and not op.regions[0].blocks:
        return "expects 2 atomic ops in its region, but found 0"
    block = entry_block(op.regions[0])
    steps = [sound(each) for each in real_ops(block.ops)]
    if terminator(block):
        steps.pop()
    if len(steps) != 2:
        return f"expects 2 atomic ops in its region, but found {len(steps)}"
    first, second = steps
    prefix = op.name.removesuffix("capture")
    if (first.name.removeprefix(prefix), second.name.removeprefix(prefix)) not in _CAPTURES:
        wanted = "an update and a read, in either order, or a read and then a write"
        return blame(first, f"is followed by '{second.name}', but a capture needs {wanted}")
    (place,), (other,) = context.values(first, "x"), context.values(second, "x")
    return blame(first, None if place == other else f"works on '{place.name}', but the next op on '{other.name}'")
