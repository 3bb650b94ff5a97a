"""Remembers an answer for each stretch of a text, so that after an edit only the stretches near it are asked again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, TypeVar

from mlird.text.buffer import Buffer

T = TypeVar("T")

SECTION_SIZE = 8 * 1024

_end_of = attrgetter("end")


@dataclass(slots=True)
class Section(Generic[T]):
    start: int
    end: int
    answer: T
    reach: int
    """The answer depends on the text from `start` up to here, as a fold does on its last line."""


class Sections(Generic[T]):
    """The stretches are whole lines. An answer must not hold offsets, or lines other than relative ones."""

    def __init__(self) -> None:
        self._kept: list[Section[T]] = []

    def over(
        self, buffer: Buffer, start: int, end: int, read: Callable[[int, int], tuple[T, int]]
    ) -> Iterator[tuple[Section[T], bool]]:
        """Sections that cover a range, each with whether it was read just now. `read` gives an answer and its reach."""
        while True:
            index = bisect_right(self._kept, start, key=_end_of)
            kept = self._kept[index] if index < len(self._kept) else None
            if kept and kept.start == start and kept.end <= end:
                section = kept
            elif kept and kept.start <= start:
                stop = min(kept.end, end)
                section = Section(start, stop, *read(start, stop))
            else:
                full = buffer.line_offset(buffer.line_of(start + SECTION_SIZE) + 1)
                full = min(full, kept.start) if kept else full
                stop = min(full, end)
                section = Section(start, stop, *read(start, stop))
                if start < stop == full and start == buffer.line_start(start):
                    self._kept.insert(index, section)
            yield section, section is not kept
            if section.end >= end:
                return
            start = section.end

    def edit(self, start: int, end: int, growth: int) -> None:
        self.forget(start, end)
        for section in self._kept[bisect_right(self._kept, end, key=_end_of) :]:
            section.start += growth
            section.end += growth
            section.reach += growth

    def forget(self, start: int, end: int) -> None:
        """Drops the answers that depend on a range, its two ends included."""
        self._kept = [each for each in self._kept if each.start > end or (each.reach < start and each.end < start)]
