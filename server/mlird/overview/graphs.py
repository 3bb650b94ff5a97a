"""A graph as plain data, and the choice of a neighbourhood in it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias, TypeVar

_T = TypeVar("_T", bound=Hashable)
Neighbours: TypeAlias = Callable[[_T], Iterable[_T]]

MOST_HIDDEN = 100
"""The neighbours that are not shown are counted up to this."""
MOST_AT_ONCE = 8

_WIDEST_LINE = 48


@dataclass(slots=True)
class Node:
    id: str
    kind: Literal["op", "argument", "region", "block"]
    title: str
    details: Sequence[str]
    start: int
    end: int
    """Of its name in the file."""
    parent: str | None = None
    folded: bool | None = None
    """None if it has no regions."""
    more_before: int = 0
    more_after: int = 0


class Edge(NamedTuple):
    source: str
    target: str
    label: str = ""


@dataclass(slots=True)
class Graph:
    title: str
    focus: str | None = None
    nodes: list[Node] = field(default_factory=list)
    """Each after its parent."""
    edges: list[Edge] = field(default_factory=list)


class Extent(NamedTuple):
    """How much is shown around the focus. Nodes are named by the offsets of their names."""

    depth: int = 2
    most: int | None = None
    """Of nodes before any growth. With a limit, each node also brings in only a few neighbours at once."""
    grown_before: Sequence[int] = ()
    grown_after: Sequence[int] = ()
    unfolded: Sequence[int] = ()


def neighbourhood(focus: _T, before: Neighbours[_T], after: Neighbours[_T], extent: Extent) -> dict[_T, None]:
    """The nearest first. It never turns around on its way from the focus: a constant would bring in all its users."""
    shown, rims = {focus: None}, [[focus], [focus]]
    for _ in range(extent.depth):
        for side, neighbours in enumerate((before, after)):
            rim, rims[side] = rims[side], []
            for item in rim:
                room = None if extent.most is None else max(min(extent.most - len(shown), MOST_AT_ONCE), 0)
                rims[side] += grow(shown, neighbours(item), room)
        if not any(rims):
            break
    return shown


def grow(shown: dict[_T, None], candidates: Iterable[_T], most: int | None = MOST_AT_ONCE) -> list[_T]:
    """Gives those that it has added."""
    added = []
    for each in islice((each for each in candidates if each not in shown), most):
        shown[each] = None
        added.append(each)
    return added


def hidden(shown: dict[_T, None], candidates: Iterable[_T]) -> int:
    found = set()
    for each in candidates:
        if each not in shown:
            found.add(each)
            if len(found) == MOST_HIDDEN:
                break
    return len(found)


def clipped(text: str) -> str:
    return text if len(text) <= _WIDEST_LINE else f"{text[: _WIDEST_LINE - 1]}…"
