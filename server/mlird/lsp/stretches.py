"""Computes a view stretch by stretch, so that no edit waits for it. Much new text is shared out among all cores."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from mlird.lsp.long_work import in_slices
from mlird.lsp.routes import Query
from mlird.text.answers import Answer, Answers

_T = TypeVar("_T")
Read = Callable[[int, int], tuple[_T, int]]

SHARED_FROM = 1_000_000
"""In characters."""
PER_JOB = 128_000


def stretches(
    query: Query, kept: Answers[_T], span: tuple[int, int], read: Read[_T]
) -> Generator[None, None, list[Answer[_T]]]:
    """Those that cover a span. It yields between slices of the work."""
    buffer, found = query.document.buffer, []
    if span == (0, len(buffer)) and len(buffer) >= SHARED_FROM:
        gaps = kept.gaps(len(buffer))
        if sum(end - start for start, end in gaps) >= SHARED_FROM:
            yield from in_slices(query.lane, lambda pause: _share_out(query, kept, gaps, read, pause))
    for stretch, is_new in kept.over(buffer, *span, read):
        found.append(stretch)
        if is_new:
            yield
    return found


def _share_out(
    query: Query, kept: Answers[_T], gaps: list[tuple[int, int]], read: Read[_T], pause: Callable[[], None]
) -> None:
    from mlird.sema.crew import Crew
    from mlird.tasks.forks import shared_out

    buffer, jobs = query.document.buffer, [job for gap in gaps for job in _jobs(query, *gap)]

    def do(number: int, pause: Callable[[], None]) -> list[Answer[_T]]:
        found = []
        for stretch, _ in Answers[_T]().over(buffer, *jobs[number], read):
            found.append(stretch)
            pause()
        return found

    workers = Crew().workers_for(sum(end - start for start, end in gaps))
    for _, found in shared_out(len(jobs), lambda it: do(it, pause), lambda it: do(it, lambda: None), workers, pause):
        kept.keep(found)


def _jobs(query: Query, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Of whole lines."""
    buffer = query.document.buffer
    while start < end:
        least = query.features.reading_end(query.analysis, min(start + PER_JOB, end))
        stop = min(buffer.line_offset(buffer.line_of(least - 1) + 1), end)
        yield start, stop
        start = stop
