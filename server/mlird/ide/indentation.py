"""Finds the indentation that a file uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import islice

_USUAL = ("  ", "    ", "\t")
_UNUSUAL = tuple(" " * width for width in (1, 3, 5, 6, 7, 8))
_LEAST_FOR_UNUSUAL = 3
_MOST_COUNTED = 20_000


def clear_step(nested: Iterable[tuple[str, str]]) -> str | None:
    """The one by which most lines are indented, if any. Each pair is the blanks of a line's parent, and its own."""
    steps = Counter(inner.removeprefix(outer) for outer, inner in islice(nested, _MOST_COUNTED) if inner > outer)
    for step, count in steps.most_common(1):
        if 2 * count > steps.total() and (step in _USUAL or (step in _UNUSUAL and count >= _LEAST_FOR_UNUSUAL)):
            return step
    return None
