"""Which thread holds which element under the layouts of one thread block. Raises `Unknown` for the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

from mlird.dialects.tt.layouts import is_power_of_two, kind_of, parts_of
from mlird.dialects.tt.spreads import Steps
from mlird.dialects.ttg.keyed import Parts
from mlird.ir.attributes import Attribute
from mlird.ir.form import Unknown

_MFMA_TILES: Final = ([32, 32], [16, 16])


class Holders(NamedTuple):
    steps: Steps
    """For each bit of a thread's number, how far it moves along each dimension. Zeros repeat data."""
    tile: list[int]
    """What the threads cover before the pattern repeats."""

    def within(self, shape: Sequence[int]) -> Holders:
        if len(shape) != len(self.tile) or not all(map(is_power_of_two, shape)):
            raise Unknown
        steps = [[each * (each < size) for each, size in zip(step, shape, strict=True)] for step in self.steps]
        return Holders(steps, list(shape))

    def first(self, element: Sequence[int]) -> int:
        """Each step is a power of two along one dimension, so an element's bits tell."""
        return sum(1 << bit for bit, step in enumerate(self.steps) if any(map(int.__and__, step, element)))

    @property
    def block(self) -> list[int]:
        """The neighbours that one thread holds."""
        return [min(step[axis] or size for step in [self.tile, *self.steps]) for axis, size in enumerate(self.tile)]


def holders_of(layout: Attribute | None) -> Holders:
    parts, kind = parts_of(layout), kind_of(layout)
    if parts.get("CGALayout") or parts.get("block"):
        raise Unknown
    if kind == "slice":
        whole, axis = holders_of(parts["parent"]), parts["dim"]
        *steps, tile = ([*each[:axis], *each[axis + 1 :]] for each in (*whole.steps, whole.tile))
        return Holders(steps, tile)
    if kind not in _KINDS:
        raise Unknown
    return _KINDS[kind](parts)


def _along(axis: int, first: int, count: int, rank: int = 2) -> Steps:
    """The steps of `count` threads that lie `first` apart."""
    if not is_power_of_two(count) or not is_power_of_two(first or 1):
        raise Unknown
    return [[(first << bit) * (each == axis) for each in range(rank)] for bit in range(count.bit_length() - 1)]


def _blocked(parts: Parts) -> Holders:
    tile, steps = list(parts["sizePerThread"]), []
    for counts in (parts["threadsPerWarp"], parts["warpsPerCTA"]):
        for axis in parts["order"]:
            steps += _along(axis, tile[axis], counts[axis], len(tile))
            tile[axis] *= counts[axis]
    return Holders(steps, tile)


def _linear(parts: Parts) -> Holders:
    steps = [*parts["lane"], *parts["warp"]]
    return Holders(steps, [1 << max(column).bit_length() for column in zip(*parts["register"], *steps, strict=True)])


def _with_warps(parts: Parts, lanes: Steps, unit: Sequence[int], summed: int | None = None) -> Holders:
    """Each warp has a `unit`. Along the dimension that a product sums over, they all have the same."""
    warps = parts["warpsPerCTA"]
    if len(warps) != 2 or parts["CGALayout"]:
        raise Unknown
    order = (0, 1) if parts.get("versionMajor") == 3 else (1, 0)
    steps = [step for axis in order for step in _along(axis, unit[axis] * (axis != summed), warps[axis])]
    return Holders(lanes + steps, [unit[axis] * (1 if axis == summed else warps[axis]) for axis in (0, 1)])


def _mma_unit(parts: Parts) -> list[int]:
    unit: list[int] = parts["instrShape"][:2]
    if parts["versionMajor"] not in (2, 3) or len(unit) < 2 or unit[0] != 16 or unit[1] < 8:
        raise Unknown
    return unit


def _mfma_size(parts: Parts) -> int:
    if parts["instrShape"][:2] not in _MFMA_TILES:
        raise Unknown
    return int(parts["instrShape"][0])


def _mma(parts: Parts) -> Holders:
    return _with_warps(parts, _along(1, 2, 4) + _along(0, 1, 8), _mma_unit(parts))


def _mfma(parts: Parts) -> Holders:
    size, across = _mfma_size(parts), int(not parts["isTransposed"])
    height = 1 if parts["elementBitWidth"] == 64 else 4
    return _with_warps(parts, _along(across, 1, size) + _along(1 - across, height, 64 // size), [size, size])


def _factor(parts: Parts) -> Holders:
    kept, width, unit = parts["opIdx"], parts["kWidth"], parts_of(parts["parent"], "nvidia_mma", "amd_mfma")
    summed = 1 - kept
    if kind_of(parts["parent"]) == "nvidia_mma":
        lanes, sizes = _along(summed, width, 4) + _along(kept, 1, 8), (_mma_unit(unit)[kept], 8 * width)
    else:
        size = _mfma_size(unit)
        lanes, sizes = _along(kept, 1, size) + _along(summed, width, 64 // size), (size, width * 64 // size)
    return _with_warps(unit, lanes, sizes[::-1] if kept else sizes, summed)


_KINDS: Final = {"blocked": _blocked, "linear": _linear, "nvidia_mma": _mma, "amd_mfma": _mfma, "dot_op": _factor}
