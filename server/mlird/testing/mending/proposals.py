"""What a directive might become: its pattern fitted to each of the likeliest lines of the output."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nsmallest
from typing import NamedTuple

from mlird.directives.script import Call
from mlird.directives.table import Directives
from mlird.ide.results import Span
from mlird.skeleton.patterns import BARE_ID, DOTTED_ID
from mlird.testing.mending.aligning import NAME_IN_OUTPUT, Aligner, budget_of, spelt
from mlird.testing.mending.matching import line_end
from mlird.testing.mending.pieces import Kind, Piece, pieces_of
from mlird.testing.mending.steps import Step
from mlird.testing.outputs import parts_of
from mlird.testing.patterns import Patterns

_SYLLABLE = re.compile(r"[A-Za-z]+|\d+|[^\w\s]")
_SYMBOL = re.compile(rf"@{BARE_ID}")
_OP_NAME = re.compile(rf'= "?({DOTTED_ID})')
_MOST_LINES = 5
_FARTHEST = 2000
_LONGEST_LINE = 4000
_MARGIN = 3.0
"""A line that costs this much more than the best is not proposed."""


class Proposal(NamedTuple):
    cost: float
    line: str
    pieces: list[Piece] | None
    needs: int | None = None
    """The line of the output that defines a value which it uses, if that must first get a directive."""


class Proposals:
    def __init__(self, test: Directives, call: Call, output: str, chunk_count: int, path: str) -> None:
        self.text = output if "strict-whitespace" in call.flags else re.sub(r"[ \t]+", " ", output)
        """The output as FileCheck reads it."""
        self._test, self._call = test, call
        self._path = path
        """A pattern that held it would match on this machine only."""
        self._escaped = Patterns(test.script.prefixes, path).escaped
        self._starts = [0, *(each.end() for each in re.finditer("\n", self.text))]
        parts = parts_of(self.text)
        self._parts = parts if len(parts) == chunk_count else [Span(0, len(self.text))] * chunk_count
        self._syllables: dict[int, set[str]] = {}
        self._fitted: dict[Hashable, list[Proposal]] = {}
        self._new_names: dict[tuple[int, str], str] = {}

    def lines(
        self, step: Step, values: Mapping[str, str], start: int, limit: int, taken: Sequence[Span]
    ) -> list[Proposal]:
        """Only what the step's own chunk printed is looked at."""
        assert step.pieces
        used = [values.get(each.text, "") for each in step.pieces if each.kind is Kind.USE]
        part, budget, found = self._parts[step.chunk], budget_of(step.pieces), list[Proposal]()
        if step.check.suffix in ("SAME", "NEXT"):
            starts = [start if step.check.suffix == "SAME" else line_end(self.text, start) + 1]
        else:
            starts = self._likeliest(step.pieces, used, max(start, part.start), min(limit, part.end), taken)
        for each in starts:
            if each < min(limit, part.end) and line_end(self.text, each) - each < _LONGEST_LINE:
                if (key := (step.base, each, *used, *list(values)[-1:])) not in self._fitted:
                    self._fitted[key] = list(self._fit(step, values, start, each, limit, budget))
                found += self._fitted[key]
                budget = min([budget, *(proposal.cost + _MARGIN for proposal in self._fitted[key])])
        return list({each.line: each for each in sorted(found, key=lambda each: -each.cost)}.values())

    def new_line(self, step: Step, values: Mapping[str, str], start: int) -> str | None:
        """A directive like the step, for the line of the output at an offset."""
        text = self.text[start : line_end(self.text, start)].strip()
        margin = step.line[: step.check.start]
        if not text or step.check.is_literal or margin.strip("/#; \t") or start >= self._parts[step.chunk].end:
            return None
        pattern, position = "", 0
        for name in NAME_IN_OUTPUT.finditer(text):
            if name[0][0] == "%" and name.start() == 0 and (op := _OP_NAME.search(text)):
                new = f"%[[{self._new_name(start, op[1])}:[^ ,:]+]]"
            else:
                new = spelt(name[0], values) or ("%{{[^ ,:)]+}}" if name[0][0] == "%" else name[0])
            pattern, position = pattern + self._escaped(text[position : name.start()]) + new, name.end()
        head = step.line.removesuffix(step.line[step.check.end :].lstrip())
        return head + pattern + self._escaped(text[position:])

    def _fit(
        self, step: Step, values: Mapping[str, str], reached: int, start: int, limit: int, budget: float
    ) -> Iterator[Proposal]:
        assert step.pieces
        is_literal = step.check.is_literal
        aligner = Aligner(step.pieces, values, self.text, str if is_literal else self._escaped)
        # The rest of a signature has many places that nearly fit, and the best may belong to a later directive.
        for _ in range(3 if step.check.suffix == "SAME" else 1):
            if not (alignment := aligner.align(start, limit, budget)):
                return
            line, limit = alignment.applied(step.line), alignment.end - 1
            if alignment.unbound:
                definition = self.text.rfind(f"{alignment.unbound} = ", reached, start)
                if definition >= 0:
                    yield Proposal(alignment.cost, line, None, self.text.rfind("\n", 0, definition) + 1)
            elif line != step.line and not (self._is_about_another(step, line, start) or self._path in line):
                yield Proposal(alignment.cost, line, pieces_of(step.check, line, self._call))
            budget = min(budget, alignment.cost + _MARGIN)

    def _is_about_another(self, step: Step, line: str, start: int) -> bool:
        """Where the test's IR has both names, a head with the other name is not this function's, renamed."""
        old, new = (set(_SYMBOL.findall(each, step.check.end)) for each in (step.line, line))
        is_head = step.check.suffix == "LABEL" or self.text.endswith("{", start, line_end(self.text, start))
        return is_head and old != new and all(each & self._symbols for each in (old - new, new - old))

    def _likeliest(
        self, pieces: Sequence[Piece], used: list[str], start: int, end: int, taken: Sequence[Span]
    ) -> list[int]:
        plain = "".join(each.text if each.kind is Kind.TEXT else " " for each in pieces)
        wanted = set(_SYLLABLE.findall(" ".join([plain, *used])))
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1)
        busy = {bisect_right(self._starts, each.start) - 1 for each in taken} | {first}

        def missing(number: int) -> int:
            if number not in self._syllables:
                low = self._starts[number]
                self._syllables[number] = set(_SYLLABLE.findall(self.text, low, line_end(self.text, low)))
            return len(wanted - self._syllables[number]) + (number in busy)

        numbers = range(first, min(last, first + _FARTHEST))
        chosen = [*nsmallest(_MOST_LINES, numbers, missing), *nsmallest(1, numbers[:4], missing)]
        return [max(self._starts[each], start) for each in dict.fromkeys(chosen)]

    def _new_name(self, start: int, op: str) -> str:
        if (start, op) not in self._new_names:
            patterns = self._names
            self._new_names[start, op] = patterns.free_name(re.sub(r"\W", "_", op.rpartition(".")[2].upper()))
        return self._new_names[start, op]

    @cached_property
    def _names(self) -> Patterns:
        patterns = Patterns((), "")
        patterns.taken = {each.name for check in self._test.checks if check for each in check.variables}
        return patterns

    @cached_property
    def _symbols(self) -> set[str]:
        buffer = self._test.buffer
        rows = {base: row for base, row in self._test.between(0, len(buffer)) if row.check}
        found = _SYMBOL.finditer(buffer.text)
        return {each[0] for each in found if buffer.line_start(each.start()) not in rows}
