"""The trees that a file keeps. Of a large one, those are the few that were last looked at."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.sema.checker import Checker
from mlird.skeleton.chunks import Chunk

LEAST_KEPT = 4
_MOST_KEPT = 500


class Kept:
    def __init__(self) -> None:
        self._checkers: dict[Chunk, Checker] = {}
        """The last one to be used comes last."""

    def __iter__(self) -> Iterator[Checker]:
        return iter(self._checkers.values())

    def __contains__(self, chunk: Chunk) -> bool:
        return chunk in self._checkers

    def get(self, chunk: Chunk) -> Checker | None:
        checker = self._checkers.pop(chunk, None)
        if checker is not None:
            self._checkers[chunk] = checker
        return checker

    def add(self, chunk: Chunk, checker: Checker, room: int | None) -> None:
        """`room` is how many characters may have a tree; None for all."""
        kept = self._checkers
        kept[chunk] = checker
        while room is not None and len(kept) > LEAST_KEPT:
            if len(kept) <= _MOST_KEPT and sum(each.end - each.start for each in kept) <= room:
                break
            del kept[next(iter(kept))]

    def drop(self, chunk: Chunk) -> None:
        self._checkers.pop(chunk, None)
