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
from mlird.testing.mending.intent import differs_only_in_op, has_op, is_respelt, op_named
from mlird.testing.mending.matching import line_end
from mlird.testing.mending.pieces import Kind, Piece, pieces_of
from mlird.testing.mending.steps import Step
from mlird.testing.outputs import parts_of
from mlird.testing.patterns import Patterns
from mlird.text.regex import regex

_SYLLABLE = regex(r"[A-Za-z]+|\d+|[^\w\s]")
_SYMBOL = regex(rf"@{BARE_ID}")
_OP_NAME = regex(rf'= "?({DOTTED_ID})')
_NUMBERED = regex(r"%\d+|%\w+_\d+|[#!^]\w*")
"""A name that the printer makes up, and that the next change of the compiler may alter."""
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
        self, step: Step, values: Mapping[str, str], start: int, block: Span, taken: Sequence[Span]
    ) -> list[Proposal]:
        """Only what the step's own chunk printed is looked at."""
        assert step.pieces
        limit = block.end
        used = [values.get(each.text, "") for each in step.pieces if each.kind is Kind.USE]
        part, budget, found = self._parts[step.chunk], budget_of(step.pieces), list[Proposal]()
        if step.check.suffix in ("SAME", "NEXT"):
            starts = [start if step.check.suffix == "SAME" else line_end(self.text, start) + 1]
        else:
            starts = self._likeliest(step.pieces, used, max(start, part.start), min(limit, part.end), taken)
        for each in starts:
            if each < min(limit, part.end) and line_end(self.text, each) - each < _LONGEST_LINE:
                if (key := (step.base, each, *used, *list(values.items())[-1:])) not in self._fitted:
                    self._fitted[key] = list(self._fit(step, values, start, each, block, budget))
                found += self._fitted[key]
                budget = min([budget, *(proposal.cost + _MARGIN for proposal in self._fitted[key])])
        return list({each.line: each for each in sorted(found, key=lambda each: -each.cost)}.values())

    def own_part(self, step: Step, block: Span) -> Span:
        """What the step's chunk printed between two labels."""
        part = self._parts[step.chunk]
        return Span(max(block.start, part.start), min(block.end, part.end))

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
        self, step: Step, values: Mapping[str, str], reached: int, start: int, block: Span, budget: float
    ) -> Iterator[Proposal]:
        assert step.pieces
        is_literal, limit = step.check.is_literal, block.end
        aligner = Aligner(step.pieces, values, self.text, str if is_literal else self._escaped)
        # The rest of a signature has many places that nearly fit, and the best may belong to a later directive.
        for _ in range(3 if step.check.suffix == "SAME" else 1):
            if not (alignment := aligner.align(start, limit, budget)):
                return
            line, limit = alignment.applied(step.line), alignment.end - 1
            pieces = pieces_of(step.check, line, self._call)
            if not pieces or self._names_another_op(step, pieces, block, alignment.stops_short):
                continue
            definitions = [at for name in alignment.names if (at := self.text.rfind(f"{name} = ", reached, start)) >= 0]
            is_brittle = self._path in line or any(map(_NUMBERED.fullmatch, alignment.names))
            if definitions:
                yield Proposal(alignment.cost, line, None, self.text.rfind("\n", 0, min(definitions)) + 1)
            elif line != step.line and not (is_brittle or self._is_about_another(step, line, start)):
                yield Proposal(alignment.cost, line, pieces)
            budget = min(budget, alignment.cost + _MARGIN)

    def _names_another_op(self, step: Step, pieces: Sequence[Piece], block: Span, stops_short: bool) -> bool:
        """An op's name may change only if that op is gone, and the new one is plainly in its stead."""
        assert step.pieces
        suffix = step.check.suffix
        old, new = op_named(step.pieces, suffix), op_named(pieces, suffix)
        if not old or f".{new}".endswith(f".{old}"):
            return False
        if not new or has_op(self.text[slice(*self.own_part(step, block))], old):
            return True
        # An op that the test's own IR holds has not been renamed.
        if is_respelt(old, new) and not has_op(self._code, old):
            return False
        return stops_short or "." not in new or not differs_only_in_op(step.pieces, pieces, suffix)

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
        return set(_SYMBOL.findall(self._code))

    @cached_property
    def _code(self) -> str:
        """The test without its directives."""
        buffer = self._test.buffer
        directives = {row.text for _, row in self._test.between(0, len(buffer)) if row.check}
        return "\n".join(line for line in buffer.text.splitlines() if line not in directives)
