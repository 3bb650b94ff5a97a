"""The text of a dump's sections, of which only the last few are kept in memory."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from mlird.passes.lines import Aliases, LineReader
from mlird.passes.listing import Listing, Passage
from mlird.passes.printed import Extent, count_ops, ops_inside
from mlird.passes.sections import Picture, Piece, Section

_MOST_KEPT = 32 << 20


@dataclass(slots=True)
class _Kept:
    text: bytes
    aliases: Aliases | None = None
    inner: list[Extent] | None = None
    op_counts: dict[tuple[int, int], int] = field(default_factory=dict)


class Texts:
    def __init__(self, sections: list[Section]) -> None:
        self.sections = sections
        self.reader = LineReader()
        self._kept: OrderedDict[int, _Kept] = OrderedDict()
        self._size = 0

    def of(self, index: int) -> bytes:
        return self._get(index).text

    def forget(self, index: int) -> None:
        if kept := self._kept.pop(index, None):
            self._size -= len(kept.text)

    def aliases(self, index: int) -> Aliases:
        kept, layout = self._get(index), self.sections[index].layout
        if kept.aliases is None:
            assert layout is not None
            above, below = kept.text[layout.start : layout.op_start], kept.text[layout.op_end : layout.end]
            kept.aliases = Aliases(above.decode(errors="replace"), below.decode(errors="replace"))
        return kept.aliases

    def inner(self, index: int) -> list[Extent]:
        """The ops in a section's op that a pass may run on."""
        kept, section = self._get(index), self.sections[index]
        if kept.inner is None:
            assert section.layout is not None and section.heading is not None
            is_function = section.heading.name.endswith("func")
            kept.inner = [] if is_function else ops_inside(kept.text, section.layout.op_start, section.layout.op_end)
        return kept.inner

    def op_count(self, picture: Picture) -> int:
        """The ops that were cut out of a section have been counted before, as a rule, and so has the whole."""
        first = picture[0]
        frame = [piece for piece in picture if piece.section == first.section]
        total = self._op_count(first.section, first.start, frame[-1].end)
        for above, below in pairwise(frame):
            total -= self._op_count(first.section, above.end, below.start)
        return total + sum(self._op_count(*piece[:3]) for piece in picture if piece.section != first.section)

    def _op_count(self, index: int, start: int, end: int) -> int:
        kept = self._get(index)
        if (start, end) not in kept.op_counts:
            kept.op_counts[start, end] = count_ops(kept.text, start, end)
        return kept.op_counts[start, end]

    def line_of(self, index: int, offset: int) -> int:
        """In the section's file, from 0."""
        return self.sections[index].line + self.of(index).count(b"\n", 0, offset)

    def listing(self, picture: Picture) -> Listing:
        return Listing(self._passages(picture), self.reader)

    def _passages(self, picture: Picture) -> Iterator[Passage]:
        counted: dict[int, tuple[int, int]] = {}
        for index, start, end, shift in picture:
            text = self.of(index)
            offset, line = counted.get(index, (0, self.sections[index].line))
            line += text.count(b"\n", offset, start) - text.count(b"\n", start, offset)
            counted[index] = start, line
            yield Passage(text[start:end].decode(errors="replace"), self.aliases(index), index, line, shift)

    def view(self, piece: Piece) -> memoryview:
        return memoryview(self.of(piece.section))[piece.start : piece.end]

    def load(self, section: Section, text: bytes | None = None) -> None:
        """From its file, unless the text is at hand."""
        # Two are always kept, since they are compared.
        while len(self._kept) > 1 and self._size + section.end - section.start > _MOST_KEPT:
            self.forget(next(iter(self._kept)))
        text = text or section.source.read(section.start, section.end)
        self._kept[section.index] = _Kept(b"   " + text[3:] if text.startswith(BOM_UTF8) else text)
        self._size += len(text)

    def _get(self, index: int) -> _Kept:
        if index in self._kept:
            self._kept.move_to_end(index)
        else:
            self.load(self.sections[index])
        return self._kept[index]
