"""Matches one pattern as FileCheck does. Python's own expressions take exponential time on a row of `{{.*}}`."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mlird.testing.mending.pieces import Kind, Piece


class Match(NamedTuple):
    start: int
    end: int
    defined: dict[str, str]


def search(pieces: Sequence[Piece], values: Mapping[str, str], text: str, start: int, end: int) -> Match | None:
    """The first match between two offsets."""
    matcher = _Matcher(pieces, values, text, start, end)
    for position in matcher.starts():
        if found := matcher.match(0, position, {}, position):
            return Match(position, *found)
    return None


def ends_of(piece: Piece, text: str, position: int, origin: int, limit: int) -> Sequence[int]:
    """Where a piece of a regular expression can end, the farthest first. `origin` is where the search began."""
    if not (greedy := piece.regex.match(text, position, limit)):
        return []
    if piece.kind is Kind.LINE_START:
        return [greedy.end()] if position == origin or text[position - 1] == "\n" else []
    if piece.kind is Kind.LINE_END:
        return [greedy.end()] if greedy.end() == limit or text[greedy.end()] == "\n" else []
    if piece.kind is Kind.CHARACTER:
        return [greedy.end()]
    if piece.kind is Kind.RUN:
        return range(greedy.end(), position - 1, -1)
    farthest = min(line_end(text, greedy.end()), limit)
    return [end for end in range(farthest, position - 1, -1) if piece.regex.fullmatch(text, position, end)]


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


class _Matcher:
    def __init__(self, pieces: Sequence[Piece], values: Mapping[str, str], text: str, start: int, end: int) -> None:
        self._pieces, self._values, self._text, self._start, self._end = pieces, values, text, start, end
        self._own = {each.text for each in pieces if each.kind is Kind.OPEN}
        self._reused = [each.text for each in pieces if each.kind is Kind.USE and each.text in self._own]
        self._failed: set[Hashable] = set()

    def starts(self) -> Iterator[int]:
        """Those in the lines that hold all the plain text."""
        text, position, plain = self._text, self._start, [""]
        for piece in self._pieces:
            if piece.kind is Kind.TEXT:
                plain[-1] += piece.text
            elif piece.kind is Kind.USE and piece.text not in self._own:
                plain[-1] += self._values.get(piece.text, "")
            elif piece.kind not in (Kind.OPEN, Kind.CLOSE):
                plain.append("")
        spans_lines = any("\n" in each for each in plain) or any(
            each.kind in (Kind.CHARACTER, Kind.RUN, Kind.REGEX) and r"\s" in each.regex.pattern for each in self._pieces
        )
        longest = plain[0] if spans_lines else max(plain, key=len)
        while (found := text.find(longest, position, self._end)) >= 0:
            low, high = max(text.rfind("\n", position, found) + 1, position), min(line_end(text, found), self._end)
            if spans_lines or all(text.find(each, low, high) >= 0 for each in plain):
                yield from (each for each in range(low, high + 1) if text.startswith(plain[0], each))
            position = high + 1

    def match(self, first: int, at: int, defined: dict[str, str], opened: int) -> tuple[int, dict[str, str]] | None:
        text = self._text
        for index in range(first, len(self._pieces)):
            piece = self._pieces[index]
            if piece.kind is Kind.TEXT or piece.kind is Kind.USE:
                values = defined if piece.text in defined else self._values
                wanted = piece.text if piece.kind is Kind.TEXT else values.get(piece.text)
                if wanted is None or not text.startswith(wanted, at, self._end):
                    return None
                at += len(wanted)
            elif piece.kind is Kind.OPEN:
                opened = at
            elif piece.kind is Kind.CLOSE:
                defined = defined | {piece.text: text[opened:at]} if piece.text else defined
            else:
                context = (opened, *map(defined.get, self._reused)) if self._reused else ()
                for end in ends_of(piece, text, at, self._start, self._end):
                    if (key := (index, end, context)) not in self._failed:
                        if found := self.match(index + 1, end, defined, opened):
                            return found
                        self._failed.add(key)
                return None
        return at, defined
