"""The notes on other versions that lie in bodies which are not read. A file shows only the first of each kind."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import inf
from operator import attrgetter

from mlird.ir.tree import Op, Region
from mlird.sema.problems import Problem, version_note_key


class UnreadNotes:
    def __init__(self) -> None:
        self._bodies: dict[Hashable, list[Region]] = {}
        """By the `version_note_key`."""

    def add(self, body: Region, keys: Iterable[Hashable]) -> None:
        for key in keys:
            self._bodies.setdefault(key, []).append(body)

    def read_firsts(self, known: Mapping[Op, Sequence[Problem]]) -> None:
        """Reads each body that has a note above all the known ones of its kind."""
        firsts: dict[Hashable, float] = {}
        for op, problems in known.items() if self._bodies else ():
            for key in map(version_note_key, problems):
                firsts[key] = min(firsts.get(key, inf), op.offset)
        for key, bodies in self._bodies.items():
            bodies[:] = [body for body in bodies if body.unread is not None]
            first = min(bodies, key=attrgetter("offset"), default=None)
            if first is not None and first.offset < firsts.get(key, inf):
                first.read()

    def read_all(self) -> None:
        for bodies in self._bodies.values():
            for body in bodies:
                body.read()
