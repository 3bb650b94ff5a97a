"""Which thread holds which element, for the layouts whose sizes say so. Raises `Unknown` for the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from mlird.dialects.tt.layouts import is_power_of_two, kind_of, parts_of, share_of
from mlird.dialects.tt.types import Tile
from mlird.ir.form import Unknown

Steps: TypeAlias = list[list[int]]


class Spread(NamedTuple):
    """For each bit of a lane's or a warp's number, how far it moves along each dimension. Zeros repeat data."""

    lanes: Steps
    warps: Steps

    def mapped(self, change: Callable[[Sequence[int]], Sequence[int]]) -> Spread:
        return Spread(*([list(change(step)) for step in steps] for steps in self))


def spread_of(tile: Tile) -> Spread:
    if not all(map(is_power_of_two, tile.shape)):
        raise Unknown
    if kind_of(tile.layout) != "slice":
        return _blocked_spread(tile)
    parts = parts_of(tile.layout)
    axis = parts["dim"]
    whole = Tile((*tile.shape[:axis], 1, *tile.shape[axis:]), tile.element, parts["parent"])
    return spread_of(whole).mapped(lambda step: [*step[:axis], *step[axis + 1 :]])


def _blocked_spread(tile: Tile) -> Spread:
    parts, sizes = parts_of(tile.layout, "blocked"), share_of(tile.shape, tile.layout)
    strides = list(parts["sizePerThread"])
    if len(strides) != len(sizes):
        raise Unknown

    def steps(counts: Sequence[int]) -> Steps:
        found = []
        for axis in parts["order"]:
            for _ in range(counts[axis].bit_length() - 1):
                length = strides[axis] if strides[axis] < sizes[axis] else 0
                found.append([length * (each == axis) for each in range(len(sizes))])
                strides[axis] *= 2
        return found

    return Spread(steps(parts["threadsPerWarp"]), steps(parts["warpsPerCTA"]))


def check_spread(tile: Tile, wanted: Spread, noun: str) -> str | None:
    """For ops that move no data between threads."""
    for level, ours, theirs in zip(Spread._fields, spread_of(tile), wanted, strict=True):
        if len(ours) == len(theirs) and ours != theirs:
            return f"keeps each element in its thread, so the {level} of {noun} must step by {theirs}, not by {ours}"
    return None
