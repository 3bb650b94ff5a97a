"""Applies the moves by halves, until none makes the input smaller."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mlird.cutting.program import Program
from mlird.cutting.reducing.failures import INPUT
from mlird.cutting.reducing.judge import Judge
from mlird.cutting.reducing.moves import MOVES, Move
from mlird.cutting.reducing.suspects import around_suspects
from mlird.skeleton.aliases import digest
from mlird.skeleton.chunks import Chunk, Opener, Splitting
from mlird.skeleton.cleaning import with_line_feeds
from mlird.view.operations import Viewer


class _Part(NamedTuple):
    """A chunk of the input."""

    marker: str
    program: Program
    is_mlir: bool


class Search:
    def __init__(self, text: str, judge: Judge, viewer: Viewer, save: Callable[[str], None]) -> None:
        """`save` gets each text that is better than all before."""
        self.text, self.activity = text, "running the command"
        self._judge, self._viewer, self._save = judge, viewer, save
        plain = with_line_feeds(text)
        self._parts = [self._part(plain, chunk) for chunk in Splitting().chunks(plain) if chunk.end > chunk.start]
        self._tried = {digest(text)}

    @property
    def op_count(self) -> int:
        return sum(len(each.program.ops) for each in self._parts)

    def run(self) -> None:
        clues, is_whole = self._judge.clues, len(self._parts) == 1
        self.activity = "dropping chunks"
        _by_halves(lambda: len(self._parts), self._drop_parts)
        for index, part in enumerate(self._parts):
            if part.is_mlir:
                self.activity = "slicing"
                own_clues = clues if is_whole or clues.file != INPUT else clues._replace(file="")
                self._try(index, ((text, 0) for text in around_suspects(part.program, own_clues)))
                self._shrink(index)

    def _part(self, text: str, chunk: Chunk) -> _Part:
        own = text[chunk.start : chunk.end]
        marker = "" if chunk.opener is Opener.NOTHING else "".join(own.partition("\n")[:2])
        return _Part(marker, Program.read(own[len(marker) :], self._viewer), chunk.role.is_mlir)

    def _drop_parts(self, stretches: Iterable[slice]) -> int | None:
        choices = ((self._parts[: each.start] + self._parts[each.stop :], each.start) for each in stretches)
        return self._adopt_first((parts, start) for parts, start in choices if parts)

    def _shrink(self, index: int) -> None:
        before = None
        while before != (before := self.text):
            for move in MOVES:
                self.activity = move.name
                self._apply(move, index)

    def _apply(self, move: Move, index: int) -> None:
        items = move.items(self._parts[index].program)

        def take_away(stretches: Iterable[slice]) -> int | None:
            nonlocal items
            program = self._parts[index].program
            found = self._try(
                index, ((text, each.start) for each in stretches for text in move.without(program, items[each]))
            )
            if found is not None:
                items = move.items(self._parts[index].program)
            return found

        _by_halves(lambda: len(items), take_away)

    def _try(self, index: int, texts: Iterable[tuple[str, int]]) -> int | None:
        """In the place of one part. A text must be smaller, and have no new kind of error."""
        old = self._parts[index]

        def choices() -> Iterator[tuple[list[_Part], int]]:
            for text, start in texts:
                if (key := digest(f"{index} {text}")) in self._tried:
                    continue
                program = Program.read(text, self._viewer)
                if _size(program) < _size(old.program) and (not program.faults or program.faults <= old.program.faults):
                    yield [*self._parts[:index], old._replace(program=program), *self._parts[index + 1 :]], start
                self._tried.add(key)

        return self._adopt_first(choices())

    def _adopt_first(self, choices: Iterable[tuple[list[_Part], int]]) -> int | None:
        found = self._judge.first_failing((_joined(choice[0]), choice) for choice in choices)
        if found is None:
            return None
        self._parts, self.text = found[0], _joined(found[0])
        self._save(self.text)
        return found[1]


def _by_halves(count: Callable[[], int], take_away: Callable[[Iterable[slice]], int | None]) -> None:
    """Offers stretches of ever fewer items, from the back. `take_away` tells where the first that could go started."""
    size = count()
    while size:
        end: int | None = count()
        while end:
            end = take_away(slice(max(stop - size, 0), stop) for stop in range(min(end, count()), 0, -size))
        size = 0 if size == 1 else (min(size, count()) + 1) // 2


def _size(program: Program) -> tuple[int, int]:
    return len(program.ops), len(program.text)


def _joined(parts: list[_Part]) -> str:
    return "".join(each.marker + each.program.text for each in parts)
