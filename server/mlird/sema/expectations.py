"""The lines that `expected-error` comments point at, as `mlir-opt --verify-diagnostics` reads them."""

from __future__ import annotations

import re

from mlird.text.buffer import Buffer

WORD = "expected-error"

_DIRECTIVE = re.compile(
    r"expected-(error|warning|note|remark)(?:-re)?[ \t]*(?:@[ \t]*([-+]\d{1,9}|above|below|unknown))?"
)


def expected_lines(buffer: Buffer, start: int, end: int) -> set[int]:
    """The lines, from 0, on which comments between two offsets expect an error."""
    directives: list[tuple[int, str, str | None]] = []
    for first, last in buffer.finditer(_DIRECTIVE, start, end):
        match = _DIRECTIVE.match(buffer.slice(first, last))
        if match and "//" in buffer.slice(buffer.line_start(first), first):
            directives.append((buffer.line_of(first), match[1], match[2]))
    taken = {line for line, _, _ in directives}
    runs = {step: _ends_of_runs(taken, step) for step in (1, -1)}
    lines = set()
    for line, kind, target in directives:
        if target in ("above", "below"):
            line = runs[1 if target == "below" else -1][line]
        elif target and target != "unknown":
            line += int(target)
        if kind == "error":
            lines.add(line)
    return lines


def _ends_of_runs(taken: set[int], step: int) -> dict[int, int]:
    """For each line with a directive, the nearest line without one in the direction of `step`."""
    ends: dict[int, int] = {}
    for line in sorted(taken, reverse=step > 0):
        ends[line] = ends.get(line + step, line + step)
    return ends
