"""Remembers an answer for each stretch of a text, so that after an edit only the stretches near it are asked again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Generic, TypeVar

from mlird.text.buffer import Buffer

T = TypeVar("T")

SPAN_SIZE = 8 * 1024

_end_of = attrgetter("end")


class Answer(Generic[T]):
    __slots__ = ("answer", "end", "reach", "start")

    def __init__(self, start: int, end: int, answer: T, reach: int) -> None:
        self.start = start
        self.end = end
        self.answer = answer
        self.reach = reach
        """The answer depends on the text from `start` up to here, as a fold does on its last line."""


class Answers(Generic[T]):
    """The stretches are whole lines. An answer must not hold offsets, or lines other than relative ones."""

    def __init__(self) -> None:
        self._kept: list[Answer[T]] = []

    def over(
        self, buffer: Buffer, start: int, end: int, read: Callable[[int, int], tuple[T, int]]
    ) -> Iterator[tuple[Answer[T], bool]]:
        """Sections that cover a range, each with whether it was read just now. `read` gives an answer and its reach."""
        while True:
            index = bisect_right(self._kept, start, key=_end_of)
            kept = self._kept[index] if index < len(self._kept) else None
            if kept and kept.start == start and kept.end <= end:
                answered = kept
            elif kept and kept.start <= start:
                stop = min(kept.end, end)
                answered = Answer(start, stop, *read(start, stop))
            else:
                full = buffer.line_offset(buffer.line_of(start + SPAN_SIZE) + 1)
                full = min(full, kept.start) if kept else full
                stop = min(full, end)
                answered = Answer(start, stop, *read(start, stop))
                if start < stop == full and start == buffer.line_start(start):
                    self._kept.insert(index, answered)
            yield answered, answered is not kept
            if answered.end >= end:
                return
            start = answered.end

    def gaps(self, size: int) -> list[tuple[int, int]]:
        """What has no answer, of a text of this size."""
        ends = [0, *[offset for each in self._kept for offset in (each.start, each.end)], size]
        return [(start, end) for start, end in zip(ends[::2], ends[1::2], strict=True) if start < end]

    def keep(self, answers: Iterable[Answer[T]]) -> None:
        """Those whose lines have none yet."""
        for each in answers:
            index = bisect_right(self._kept, each.start, key=_end_of)
            if index == len(self._kept) or each.end <= self._kept[index].start:
                self._kept.insert(index, each)

    def edit(self, start: int, end: int, growth: int) -> None:
        self.forget(start, end)
        for answered in self._kept[bisect_right(self._kept, end, key=_end_of) :]:
            answered.start += growth
            answered.end += growth
            answered.reach += growth

    def forget(self, start: int, end: int) -> None:
        """Drops the answers that depend on a range, its two ends included."""
        self._kept = [each for each in self._kept if each.start > end or (each.reach < start and each.end < start)]
