"""Meshes, their axes and shardings as values, and the arithmetic of sub-axes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from mlird.ir.attributes import SymbolRefAttr, quoted
from mlird.ir.form import Mark


@dataclass(frozen=True, slots=True)
class Axis:
    """`"x"`, or the sub-axis `"x":(before)size`: the middle factor of the axis, seen as `before * size * rest`."""

    name: str
    before: int = 1
    size: int | None = None
    mark: Mark | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return quoted(self.name) + ("" if self.size is None else f":({self.before}){self.size}")

    def runs_into(self, other: Axis) -> bool:
        """Whether both are sub-axes, and the other starts where this one ends."""
        if self.name != other.name or self.size is None or other.size is None:
            return False
        return self.before * self.size == other.before

    def overlaps(self, other: Axis) -> bool:
        if self.name != other.name or self.size is None or other.size is None:
            return self.name == other.name
        return self.before < other.before * other.size and other.before < self.before * self.size


Axes: TypeAlias = tuple[Axis, ...]


def axes_text(axes: Iterable[Axis]) -> str:
    return f"{{{', '.join(map(str, axes))}}}"


@dataclass(frozen=True, slots=True)
class Mesh:
    axes: tuple[tuple[str, int], ...]
    device_ids: tuple[int, ...] = ()

    @property
    def sizes(self) -> dict[str, int]:
        return dict(self.axes)

    @property
    def is_one_device(self) -> bool:
        """Shardy calls such a mesh maximal."""
        return not self.axes and bool(self.device_ids)

    @property
    def is_placeholder(self) -> bool:
        return not self.axes and not self.device_ids

    def size_of(self, *axes: Axis) -> int:
        """Into how many pieces they cut a dimension."""
        return math.prod(self.sizes[axis.name] if axis.size is None else axis.size for axis in axes)

    def in_order(self, axes: Iterable[Axis]) -> Axes:
        names = list(self.sizes)
        return tuple(sorted(axes, key=lambda axis: (names.index(axis.name), axis.before, self.size_of(axis))))

    def merged(self, axes: Iterable[Axis]) -> Axes:
        """With each run of adjoining sub-axes as one."""
        found: list[Axis] = []
        for axis in axes:
            if found and found[-1].runs_into(axis):
                size = self.size_of(found[-1], axis)
                found[-1] = Axis(axis.name, found[-1].before, None if size == self.sizes[axis.name] else size)
            else:
                found.append(axis)
        return tuple(found)

    def without_suffix(self, axes: Axes, suffix: Sequence[Axis]) -> Axes | None:
        """None unless the axes end in the suffix, which may start in the middle of one."""
        rest = list(axes)
        for axis in reversed(suffix):
            last = rest.pop() if rest else None
            if last is None or last.name != axis.name or last.before > axis.before:
                return None
            if last.before * self.size_of(last) != axis.before * self.size_of(axis):
                return None
            if last.before < axis.before:
                rest.append(Axis(last.name, last.before, axis.before // last.before))
        return tuple(rest)


class Dimension(NamedTuple):
    axes: Axes = ()
    is_open: bool = False
    """Propagation may add axes."""
    priority: int | None = None


@dataclass(frozen=True, slots=True)
class Sharding:
    mesh: Mesh | SymbolRefAttr
    dimensions: tuple[Dimension, ...]
    replicated: Axes = ()
    unreduced: Axes = ()
    reduction: str = "sum"

    @property
    def cuts(self) -> list[Axes]:
        """The axes of each dimension."""
        return [each.axes for each in self.dimensions]

    @property
    def cutting_axes(self) -> Axes:
        return tuple(axis for each in self.dimensions for axis in each.axes)

    @property
    def all_axes(self) -> Axes:
        return (*self.cutting_axes, *self.replicated, *self.unreduced)


class Move(NamedTuple):
    """What an `all_to_all` does with some axes."""

    axes: Axes
    source: int
    target: int
