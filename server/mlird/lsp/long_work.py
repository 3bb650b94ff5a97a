"""Lets a handler do long work without holding up an edit."""

from __future__ import annotations

from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import TypeVar

from mlird.lsp.lane import Lane
from mlird.tasks.slices import Pause, SlicedJob

_T = TypeVar("_T")


def in_slices(lane: Lane, work: Callable[[Callable[[], None]], _T]) -> Generator[None, None, _T]:
    """The work must often call what it is given. An edit makes the lane drop this generator, which ends the work."""
    if lane.is_small:
        return work(lambda: None)
    outcome = Future[_T]()

    def run(pause: Pause) -> None:
        try:
            outcome.set_result(work(lambda: pause(0)))
        except Exception as error:
            outcome.set_exception(error)

    job = SlicedJob(run)
    try:
        while not job.is_done:
            yield
            job.advance()
    finally:
        job.abort()
    return outcome.result()
