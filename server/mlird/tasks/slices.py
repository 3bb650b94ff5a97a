"""Runs a long, deeply recursive function a slice at a time."""

from __future__ import annotations

from collections.abc import Callable
from threading import Lock
from time import monotonic

from mlird.tasks.threads import start_deep_thread

SLICE_SECONDS = 0.005


Pause = Callable[[float], None]
"""Called every few milliseconds of long work, with the fraction done. It may block, or raise to end the work."""


class _Aborted(BaseException):
    """Not an `Exception`, so that no guard against internal errors swallows it."""


class SlicedJob:
    """A thread used as a coroutine: it runs only while its owner waits in `advance`, so nothing needs a lock."""

    def __init__(self, work: Callable[[Pause], None]) -> None:
        self.fraction = 0.0
        self.is_done = False
        self._work = work
        self._is_aborted = False
        self._slice_end = 0.0
        self._workers_turn, self._owners_turn = Lock(), Lock()
        self._workers_turn.acquire()
        self._owners_turn.acquire()
        start_deep_thread(self._run)

    def advance(self) -> None:
        """Lets the work run for one slice, or to its end."""
        self._slice_end = monotonic() + SLICE_SECONDS
        self._workers_turn.release()
        self._owners_turn.acquire()

    def abort(self) -> None:
        self._is_aborted = True
        if not self.is_done:
            self.advance()

    def _run(self) -> None:
        self._workers_turn.acquire()
        try:
            if not self._is_aborted:
                self._work(self._pause)
        except _Aborted:
            pass
        finally:
            self.is_done = True
            self._owners_turn.release()

    def _pause(self, fraction: float) -> None:
        self.fraction = fraction
        if not self._is_aborted and monotonic() >= self._slice_end:
            self._owners_turn.release()
            self._workers_turn.acquire()
        if self._is_aborted:
            raise _Aborted
