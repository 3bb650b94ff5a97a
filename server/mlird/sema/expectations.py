"""What `expected-error` comments and their like ask for, as `mlir-opt --verify-diagnostics` reads them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlird.text.buffer import Buffer

WORD = "expected-error"
NO_LINE = -(2**62)
"""Stands for `@unknown`: an op with no location."""

_DIRECTIVE = re.compile(
    r"expected-(?P<kind>error|warning|note|remark)(?P<pattern>-re)?[ \t]*"
    r"(?:@[ \t]*(?P<target>[-+]\d{1,9}|above|below|unknown))?(?:[ \t]*\{\{(?P<text>[^\r\n]*)\}\})?"
)
_EMBEDDED_PATTERN = re.compile(r"\{\{.*?\}\}")


class Expectation(NamedTuple):
    line: int
    """From 0."""
    kind: str
    literals: tuple[str, ...]
    """What the message must hold. The patterns between them are in POSIX's syntax, and are not tried."""

    def is_met_by(self, message: str) -> bool:
        return all(literal in message for literal in self.literals)


def expected_lines(buffer: Buffer, start: int, end: int) -> set[int]:
    """The lines, from 0, on which comments between two offsets expect an error."""
    return {each.line for each in expectations_in(buffer, start, end) if each.kind == "error"}


def expectations_in(buffer: Buffer, start: int, end: int) -> Iterator[Expectation]:
    directives: list[tuple[int, re.Match[str]]] = []
    for first, last in buffer.finditer(_DIRECTIVE, start, end):
        match = _DIRECTIVE.match(buffer.slice(first, last))
        if match and "//" in buffer.slice(buffer.line_start(first), first):
            directives.append((buffer.line_of(first), match))
    taken = {line for line, _ in directives}
    runs = {step: _ends_of_runs(taken, step) for step in (1, -1)}
    for line, match in directives:
        target, text = match["target"], match["text"] or ""
        if target in ("above", "below"):
            line = runs[1 if target == "below" else -1][line]
        elif target:
            line = NO_LINE if target == "unknown" else line + int(target)
        yield Expectation(line, match["kind"], tuple(_EMBEDDED_PATTERN.split(text)) if match["pattern"] else (text,))


def _ends_of_runs(taken: set[int], step: int) -> dict[int, int]:
    """For each line with a directive, the nearest line without one in the direction of `step`."""
    ends: dict[int, int] = {}
    for line in sorted(taken, reverse=step > 0):
        ends[line] = ends.get(line + step, line + step)
    return ends
