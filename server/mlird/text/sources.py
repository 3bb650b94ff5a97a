"""Reads a line of a source file that a location names."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

_LARGEST_SOURCE = 8 << 20


def source_line(path: Path, line: int) -> str:
    """The line counts from 0. Empty if it can't be read."""
    try:
        if path.stat().st_size > _LARGEST_SOURCE:
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as lines:
            return next(islice(lines, line, None), "").strip()
    except OSError:
        return ""
