"""The text of one file, cheap to edit and to convert positions in at any size.

Offsets count code points. Lines end at LF, CRLF or a lone CR, and lines and columns count from 0.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import accumulate

from mlird.text.regex import regex

# Pieces are cut at the first size and may grow to the second. Only a single line makes a larger one.
_PIECE_SIZE = 16 * 1024
_MAX_PIECE_SIZE = 32 * 1024

_LINE_BREAK = regex(r"\r\n?|\n")
_ASTRAL = regex("[\U00010000-\U0010ffff]")


class Encoding(StrEnum):
    """The unit that columns count."""

    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"

    def width(self, text: str) -> int:
        if text.isascii() or self is Encoding.UTF32:
            return len(text)
        if self is Encoding.UTF8:
            return len(text.encode("utf-8", "surrogatepass"))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Buffer:
    """Text stored as pieces of whole lines, so that an edit copies one piece and not the file."""

    __slots__ = ("_first_lines", "_line_tables", "_pieces", "_starts")

    def __init__(self, text: str = "") -> None:
        self._pieces = _cut(text) or [""]
        # These two hold an entry for each piece, and the total at the end.
        self._starts = list(accumulate(map(len, self._pieces), initial=0))
        self._first_lines = list(accumulate(map(_count_breaks, self._pieces), initial=0))
        self._line_tables: list[array[int] | None] = [None] * len(self._pieces)

    def __len__(self) -> int:
        return self._starts[-1]

    @property
    def text(self) -> str:
        """The whole text. It is joined anew at each call."""
        return "".join(self._pieces)

    @property
    def line_count(self) -> int:
        """One more than the number of line breaks."""
        return self._first_lines[-1] + 1

    def slice(self, start: int, end: int) -> str:
        index, local = self._locate(start)
        base = self._starts[index]
        if end <= self._starts[index + 1]:
            return self._pieces[index][local : max(end - base, 0)]
        return "".join([text for _, text in self.pieces(start, end)])

    def pieces(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
        """The text of a range as `(offset, text)`. Only the range's own ends can fall inside a line."""
        for base, piece, low, high in self._overlaps(start, end):
            yield base + low, piece[low:high]

    def finditer(self, pattern: re.Pattern[str], start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
        """The start and end of each match of a pattern that never spans lines."""
        for base, piece, low, high in self._overlaps(start, end):
            for match in pattern.finditer(piece, low, high):
                yield base + match.start(), base + match.end()

    def replace(self, start: int, end: int, text: str) -> None:
        pieces, starts, first_lines = self._pieces, self._starts, self._first_lines
        first, head = self._locate(start)
        last, tail = self._locate(max(start, end))
        parts = [pieces[first][:head], text, pieces[last][tail:]]
        if head == 0 and first > 0 and pieces[first - 1].endswith("\r"):
            # The edit may bring an LF up to this CR.
            first -= 1
            parts.insert(0, pieces[first])
        after = last + 1
        new = _cut("".join(parts))
        if not new and after - first == len(pieces):
            new = [""]
        pieces[first:after] = new
        self._line_tables[first:after] = [None] * len(new)
        _splice_totals(starts, first, after, map(len, new))
        _splice_totals(first_lines, first, after, map(_count_breaks, new))

    def line_start(self, offset: int) -> int:
        index, local = self._locate(offset)
        table = self._line_table(index)
        return self._starts[index] + table[bisect_right(table, local) - 1]

    def line_end(self, offset: int) -> int:
        """The end of the line that holds `offset`, before its line break."""
        index, local = self._locate(offset)
        return self._starts[index] + self._row_end(index, bisect_right(self._line_table(index), local) - 1)

    def line_of(self, offset: int) -> int:
        index, local = self._locate(offset)
        return self._first_lines[index] + bisect_right(self._line_table(index), local) - 1

    def line_offset(self, line: int) -> int:
        """Where a line starts. Lines past the last one start at the end of the text."""
        return self.offset(line, 0)

    def position(self, offset: int, encoding: Encoding = Encoding.UTF32) -> tuple[int, int]:
        index, local = self._locate(offset)
        piece, table = self._pieces[index], self._line_table(index)
        row = bisect_right(table, local) - 1
        column = local - table[row] if piece.isascii() else encoding.width(piece[table[row] : local])
        return self._first_lines[index] + row, column

    def positions(self, offsets: Iterable[int], encoding: Encoding = Encoding.UTF32) -> list[tuple[int, int]]:
        """The `position` of each offset. Any order works, and ascending order is fastest."""
        result: list[tuple[int, int]] = []
        piece, table, plain = "", array("q"), True
        base = limit = first_line = line = 0
        # The last offset converted, its column, and the start of the line after it.
        known = column = next_line = 0
        for offset in offsets:
            if not known <= offset < next_line:
                if not base <= offset < limit:
                    index, local = self._locate(offset)
                    piece, table = self._pieces[index], self._line_table(index)
                    base, limit, first_line = self._starts[index], self._starts[index + 1], self._first_lines[index]
                    plain, offset = piece.isascii(), base + local
                row = bisect_right(table, offset - base)
                line, known, column = first_line + row - 1, base + table[row - 1], 0
                next_line = base + table[row] if row < len(table) else limit
            column += offset - known if plain else encoding.width(piece[known - base : offset - base])
            known = offset
            result.append((line, column))
        return result

    def offset(self, line: int, column: int, encoding: Encoding = Encoding.UTF32) -> int:
        """A column past its line means the line's end, and a line past the text means the text's end."""
        if line > self._first_lines[-1]:
            return len(self)
        if line < 0:
            return 0
        index = bisect_right(self._first_lines, line, 0, len(self._pieces)) - 1
        piece, row = self._pieces[index], line - self._first_lines[index]
        start = self._line_table(index)[row]
        length = max(0, min(column, self._row_end(index, row) - start))
        if not piece.isascii():
            length = _fitting(piece[start : start + length], max(0, column), encoding)
        return self._starts[index] + start + length

    def _locate(self, offset: int) -> tuple[int, int]:
        """The piece that holds an offset, and the offset within it."""
        starts = self._starts
        if offset >= starts[-1]:
            return len(starts) - 2, starts[-1] - starts[-2]
        if offset <= 0:
            return 0, 0
        index = bisect_right(starts, offset) - 1
        return index, offset - starts[index]

    def _overlaps(self, start: int, end: int | None) -> Iterator[tuple[int, str, int, int]]:
        end = len(self) if end is None else min(end, len(self))
        index, low = self._locate(start)
        while (base := self._starts[index]) + low < end:
            yield base, self._pieces[index], low, end - base
            index, low = index + 1, 0

    def _line_table(self, index: int) -> array[int]:
        """Within a piece, 0 and the offset after each line break."""
        table = self._line_tables[index]
        if table is None:
            piece = self._pieces[index]
            if len(piece) > _MAX_PIECE_SIZE:
                starts = [0, len(piece)][: 1 + _count_breaks(piece)]
            elif "\r" in piece:
                starts = [0, *[match.end() for match in _LINE_BREAK.finditer(piece)]]
            else:
                starts = list(accumulate([len(line) + 1 for line in piece.split("\n")[:-1]], initial=0))
            table = self._line_tables[index] = array("q", starts)
        return table

    def _row_end(self, index: int, row: int) -> int:
        piece, table = self._pieces[index], self._line_table(index)
        if row + 1 == len(table):
            return len(piece)
        after = table[row + 1]
        return after - 2 if piece.endswith("\r\n", 0, after) else after - 1


def _cut(text: str) -> list[str]:
    pieces, start = [], 0
    while len(text) - start > _MAX_PIECE_SIZE:
        limit = start + _PIECE_SIZE
        end = max(text.rfind("\n", start, limit), text.rfind("\r", start, limit)) + 1
        if not end:
            end = text.find("\n", limit) + 1 or len(text)
            end = text.find("\r", limit, end) + 1 or end
        if text.startswith("\r\n", end - 1):
            end += 1
        pieces.append(text[start:end])
        start = end
    if start < len(text):
        pieces.append(text[start:])
    return pieces


def _count_breaks(piece: str) -> int:
    if len(piece) > _MAX_PIECE_SIZE:
        return int(piece[-1] in "\r\n")
    if "\r" in piece:
        return piece.count("\n") + piece.count("\r") - piece.count("\r\n")
    return piece.count("\n")


def _splice_totals(totals: list[int], first: int, after: int, amounts: Iterable[int]) -> None:
    """Updates running totals once the pieces from `first` up to `after` are replaced by ones of these amounts."""
    new = list(accumulate(amounts, initial=totals[first]))
    if shift := new[-1] - totals[after]:
        totals[first:] = new + [total + shift for total in totals[after + 1 :]]
    else:
        totals[first : after + 1] = new


def _fitting(text: str, width: int, encoding: Encoding) -> int:
    """How many whole code points from the start of `text` fit in `width` units."""
    if encoding.width(text) <= width:
        return len(text)
    if encoding is Encoding.UTF8:
        encoded = text.encode("utf-8", "surrogatepass")
        while encoded[width] & 0xC0 == 0x80:
            width -= 1
        return len(encoded[:width].decode("utf-8", "surrogatepass"))
    for match in _ASTRAL.finditer(text):
        if match.start() >= width:
            break
        width -= 1
    return width
