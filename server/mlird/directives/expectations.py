"""The lines that `expected-*` comments point at, as `mlir-opt --verify-diagnostics` reads them."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.directives.rows import Expectation
from mlird.directives.table import Directives

NO_LINE = -(2**62)
"""Stands for `@unknown`: an op with no location."""


def expected_lines(directives: Directives, start: int, end: int) -> set[int]:
    """The lines, from 0, on which comments between two offsets expect an error."""
    return {line for line, each in expectations_in(directives, start, end) if each.kind == "error"}


def expectations_in(directives: Directives, start: int, end: int) -> Iterator[tuple[int, Expectation]]:
    """Each expectation between two offsets, after the line that it points at."""
    line_of = directives.buffer.line_of
    lines = {line_of(base): row.expectations for base, row in directives.between(start, end) if row.expectations}
    runs = {"below": _ends_of_runs(set(lines), 1), "above": _ends_of_runs(set(lines), -1)}
    for line, expectations in lines.items():
        for each in expectations:
            if each.target in ("above", "below"):
                yield runs[each.target][line], each
            else:
                yield NO_LINE if each.target == "unknown" else line + int(each.target or 0), each


def _ends_of_runs(taken: set[int], step: int) -> dict[int, int]:
    """For each line with an expectation, the nearest line without one in the direction of `step`."""
    ends: dict[int, int] = {}
    for line in sorted(taken, reverse=step > 0):
        ends[line] = ends.get(line + step, line + step)
    return ends
