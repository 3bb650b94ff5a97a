"""How often the regions of an op run, each time that the op does."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Final

from mlird.ir.attributes import AffineMapAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Block, Op, Value
from mlird.ir.types import DYNAMIC
from mlird.overview.sizes import at, constant
from mlird.view.operations import View

_ONCE: Final = ("builtin.module", "scf.execute_region", "memref.alloca_scope", "sdy.named_computation")


def region_runs(view: View, op: Op) -> Sequence[int] | None:
    """For each region. None if that is not known."""
    if op.name in _ONCE:
        return [1] * len(op.regions)
    if op.name not in _LOOPS or not op.form.certain or op.form.broken:
        return None
    try:
        runs = _LOOPS[op.name](view, op)
    except Unknown:
        return None
    # The first of two regions is the condition.
    return [runs + 1, runs] if len(op.regions) == 2 else [runs] * len(op.regions)


def is_loop(op: Op) -> bool:
    return op.name in _LOOPS or op.form.has_trait("LoopLikeOpInterface")


def _trips(lows: Sequence[int], highs: Sequence[int], steps: Sequence[int]) -> int:
    if not len(lows) == len(highs) == len(steps) or any(step <= 0 for step in steps):
        raise Unknown
    return math.prod(max(-((low - high) // step), 0) for low, high, step in zip(lows, highs, steps, strict=True))


def _constants(view: View, op: Op, group: str) -> list[int]:
    _, start, end = op.form.span(group)
    return [constant(each) for each in view.operands(op)[start:end]]


def _by_operands(view: View, op: Op) -> int:
    bounds = [_constants(view, op, group) for group in ("lowerBound", "upperBound", "step")]
    if "unsignedCmp" in op.form.attributes and any(number < 0 for each in bounds for number in each):
        raise Unknown
    return _trips(*bounds)


def _forall(view: View, op: Op) -> int:
    def mixed(part: str) -> list[int]:
        given = _constants(view, op, f"dynamic{part}")
        static = op.form.integers(f"static{part}")
        if list(static).count(DYNAMIC) != len(given):
            raise Unknown
        return [given.pop(0) if each == DYNAMIC else each for each in static]

    return _trips(mixed("LowerBound"), mixed("UpperBound"), mixed("Step"))


def _map_results(form: Form, name: str) -> list[int]:
    results = form.attribute(name, AffineMapAttr).value.results
    numbers = [each for each in results if isinstance(each, int)]
    if not numbers or len(numbers) < len(results):
        raise Unknown
    return numbers


def _affine_for(view: View, op: Op) -> int:
    low, high = max(_map_results(op.form, "lowerBoundMap")), min(_map_results(op.form, "upperBoundMap"))
    return _trips([low], [high], [op.form.integer("step")])


def _affine_parallel(view: View, op: Op) -> int:
    form = op.form
    return _trips(_map_results(form, "lowerBoundsMap"), _map_results(form, "upperBoundsMap"), form.integers("steps"))


def _only_block(view: View, op: Op, region: int) -> Block:
    blocks = at(view.regions(op), region).blocks
    if len(blocks) != 1:
        raise Unknown
    return blocks[0]


def _yielded(view: View, block: Block) -> list[Value | None]:
    return view.operands(at(view.ops(block), -1))


def _torch_loop(view: View, op: Op) -> int:
    operands, goes_on = view.operands(op), at(_yielded(view, _only_block(view, op, 0)), 0)
    if not (constant(at(operands, 1)) and constant(goes_on)):
        raise Unknown
    return max(constant(operands[0]), 0)


def _counted_while(view: View, op: Op) -> int:
    """`while i < limit: i += step`, which is how a scan is exported."""
    condition, body, initial = _only_block(view, op, 0), _only_block(view, op, 1), view.operands(op)
    passed_on = _yielded(view, body)

    def position(value: Value | None, block: Block) -> int | None:
        return value.index if value and value.owner in block.arguments else None

    def invariant(value: Value | None, block: Block) -> int:
        index = position(value, block)
        is_kept = index is not None and position(at(passed_on, index), body) == index
        return constant(at(initial, index) if index is not None and is_kept else value)

    counter, limit = _lesser_and_greater(view, at(_yielded(view, condition), 0))
    if (index := position(counter, condition)) is None:
        raise Unknown
    terms = _operands_of(view, at(passed_on, index), "stablehlo.add", "tosa.add")
    steps = [each for each in terms if position(each, body) != index]
    if len(steps) != 1:
        raise Unknown
    return _trips([constant(at(initial, index))], [invariant(limit, condition)], [invariant(steps[0], body)])


def _lesser_and_greater(view: View, test: Value | None) -> tuple[Value | None, Value | None]:
    left, right = _operands_of(view, test, "stablehlo.compare", "tosa.greater")
    assert test is not None
    direction = "GT" if test.holder.name == "tosa.greater" else test.holder.form.keyword("comparison_direction")
    if direction not in ("LT", "GT"):
        raise Unknown
    return (left, right) if direction == "LT" else (right, left)


def _operands_of(view: View, value: Value | None, *names: str) -> list[Value | None]:
    """The two of the op that gives the value."""
    op = value.defining_op if value else None
    if op is None or op.name not in names or len(operands := view.operands(op)) != 2:
        raise Unknown
    return operands


_LOOPS: Final[dict[str, Callable[[View, Op], int]]] = {
    "scf.for": _by_operands,
    "scf.parallel": _by_operands,
    "scf.forall": _forall,
    "affine.for": _affine_for,
    "affine.parallel": _affine_parallel,
    "stablehlo.while": _counted_while,
    "tosa.while_loop": _counted_while,
    "torch.prim.Loop": _torch_loop,
}
