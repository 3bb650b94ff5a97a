"""A line of progress on a terminal."""

from __future__ import annotations

import sys
from time import monotonic

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1


class ProgressLine:
    """Shows nothing in a short run, or when standard error is not a terminal."""

    def __init__(self, total_files: int = 0, activity: str = "checking") -> None:
        self._total = total_files
        self._activity = activity
        self._done = 0
        self._width = 0
        self._next_draw = monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")

    def advance_file(self, fraction: float) -> None:
        if monotonic() >= self._next_draw:
            share = (self._done + fraction) / self._total
            self.draw(f"{self._activity}: {share:4.0%}, {self._done:,} of {self._total:,} files")

    def draw(self, line: str) -> None:
        if monotonic() >= self._next_draw:
            self._next_draw = monotonic() + _REDRAW_SECONDS
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def finish_file(self) -> None:
        self._done += 1
        self.advance_file(0)

    def clear(self) -> None:
        if self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
