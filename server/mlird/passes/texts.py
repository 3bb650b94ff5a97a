"""The text of a dump's sections, of which only the last few are kept in memory."""

from __future__ import annotations

from collections import OrderedDict
from dataclasses import dataclass, field
from itertools import pairwise

from mlird.passes.sections import Picture, Section, SectionSpan
from mlird.passes.twins import Twins
from mlird.skeleton.aliases import Aliases, printed_definitions
from mlird.skeleton.cleaning import margin_of, stripped, with_whole_locations
from mlird.skeleton.layout import Extent, extents_in
from mlird.skeleton.statements import count_printed_ops

_MOST_KEPT = 32 << 20


@dataclass(slots=True)
class _Kept:
    text: str
    aliases: Aliases | None = None
    inner: list[Extent] | None = None
    op_counts: dict[tuple[int, int], int] = field(default_factory=dict)


class Texts:
    """Each is clean: it has the lines of the file, but no margin, colour code or CR."""

    def __init__(self, sections: list[Section]) -> None:
        self.sections = sections
        self._kept: OrderedDict[int, _Kept] = OrderedDict()
        self._size = 0
        self.twins = Twins()

    def of(self, index: int) -> str:
        return self._get(index).text

    def at(self, span: SectionSpan) -> str:
        return self.of(span.section)[span.start : span.end]

    def forget(self, index: int) -> None:
        if kept := self._kept.pop(index, None):
            self._size -= len(kept.text)

    def above(self, index: int) -> str:
        """The definitions of aliases that stand above a section's op."""
        layout = self.sections[index].layout
        assert layout is not None
        return self.of(index)[layout.start : layout.op_start]

    def below(self, index: int) -> str:
        """Those of locations, and the metadata."""
        layout = self.sections[index].layout
        assert layout is not None
        return self.of(index)[layout.op_end : layout.end]

    def aliases(self, index: int) -> Aliases:
        kept = self._get(index)
        if kept.aliases is None:
            kept.aliases = Aliases(lambda: printed_definitions(self.above(index) + self.below(index)))
        return kept.aliases

    def inner(self, index: int) -> list[Extent]:
        """The ops in a section's op that a pass may run on."""
        kept, section = self._get(index), self.sections[index]
        if kept.inner is None:
            assert section.layout is not None and section.heading is not None
            kept.inner = extents_in(kept.text, section.layout, section.heading)
        return kept.inner

    def extent(self, index: int) -> Extent:
        """Of a section's op."""
        section = self.sections[index]
        assert section.layout is not None and section.heading is not None
        return Extent(section.heading, section.layout.op_start, section.layout.op_end, 0, self.inner(index))

    def log_after(self, index: int) -> str:
        layout, text = self.sections[index].layout, self.of(index)
        return text[layout.op_end if layout and layout.is_whole else text.find("\n") + 1 :]

    def log_before(self, index: int) -> str:
        """In the same file."""
        section = self.sections[index]
        if index and self.sections[index - 1].file is section.file:
            return self.log_after(index - 1)
        return _clean(section.file.read(0, section.start))

    def op_count(self, picture: Picture) -> int:
        """The ops that were cut out of a section have been counted before, as a rule, and so has the whole."""
        first = picture[0]
        if len(picture) == 1:
            return self._op_count(*first[:3])
        frame = [span for span in picture if span.section == first.section]
        total = self._op_count(first.section, first.start, frame[-1].end)
        for above, below in pairwise(frame):
            total -= self._op_count(first.section, above.end, below.start)
        return total + sum(self._op_count(*span[:3]) for span in picture if span.section != first.section)

    def _op_count(self, index: int, start: int, end: int) -> int:
        section = self.sections[index]
        if section.layout and section.layout[1:3] == (start, end):
            if section.op_count is None:
                section.op_count = count_printed_ops(self.of(index), start, end)
            return section.op_count
        kept = self._get(index)
        if (start, end) not in kept.op_counts:
            kept.op_counts[start, end] = count_printed_ops(kept.text, start, end)
        return kept.op_counts[start, end]

    def line_of(self, index: int, offset: int) -> int:
        """In the section's file, from 0."""
        return self.sections[index].line + self.of(index).count("\n", 0, offset)

    def load(self, section: Section, data: bytes | None = None) -> None:
        """From its file, unless its bytes are at hand."""
        # Two are always kept, since they are compared.
        while len(self._kept) > 1 and self._size + section.end - section.start > _MOST_KEPT:
            self.forget(next(iter(self._kept)))
        data = data or self.twins.data.get(section) or section.file.read(section.start, section.end)
        self._kept[section.index] = kept = _Kept(_clean(data))
        self._size += len(kept.text)

    def _get(self, index: int) -> _Kept:
        if index in self._kept:
            self._kept.move_to_end(index)
        else:
            self.load(self.sections[index])
        return self._kept[index]


def _clean(data: bytes) -> str:
    text = data.decode("utf-8", "surrogateescape")
    text = text.replace("\r", "") if "\r" in text else text
    # MLIR escapes a no-break space, so one that stands bare is a web page's.
    text = text if text.isascii() else text.replace("\xa0", " ")
    return with_whole_locations(stripped(text, margin_of(text)))
