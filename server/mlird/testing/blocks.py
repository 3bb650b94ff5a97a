"""Turns one output into blocks of directives, each with its place in the test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from mlird.directives.splitting import chunks_of
from mlird.ide.results import Span
from mlird.ir.registry import Registry
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.chunks import is_marker
from mlird.testing.functions import Function, functions_between
from mlird.testing.naming import Names
from mlird.testing.outcome import Output
from mlird.testing.outputs import parts_of
from mlird.testing.patterns import Line, Patterns
from mlird.text.buffer import Buffer
from mlird.text.regex import regex
from mlird.toy.analysis import ToyAnalysis

Source = MlirAnalysis | ToyAnalysis

_WRAPPING = frozenset({"", "module {", "}"})
_CODE_LINE = regex(r"(?<![^\r\n])[ \t]*+(?!//|# )[^\s]")


class Directive(NamedTuple):
    """Without its prefix."""

    suffix: str
    indent: int
    pattern: str


class Slot(NamedTuple):
    offset: int
    """The start of the line that the block goes before."""
    rank: int
    """At one offset: odd for a function's block, and even for what the output has before it."""


class Pair(NamedTuple):
    """A stretch of the test, and the stretch of the output that came from it."""

    source: Span
    output: Span


class Blocks:
    def __init__(self, source: Source, output: Output, registry: Registry, prefixes: Sequence[str], path: str) -> None:
        self.output = MlirAnalysis(Buffer(output.text), registry)
        self.output.refresh()
        self.patterns = Patterns(prefixes, path)
        self._source = source
        self._is_by_whole_lines = "match-full-lines" in output.call.flags
        self.names = Names(self.output, keeps_comments=self._is_by_whole_lines)

    def of_chunks(self, span: Span) -> dict[Slot, list[Directive]]:
        blocks: dict[Slot, list[Directive]] = defaultdict(list)
        for pair in self.pairs():
            if not (span.start <= pair.source.start and pair.source.end <= span.end):
                continue
            self.patterns.leave_chunk()
            for slot, directives in self._of_pair(pair):
                blocks[slot] += directives
        return {slot: directives for slot, directives in blocks.items() if directives}

    def pairs(self) -> list[Pair]:
        """One for each chunk if the output has as many, and else one for all."""
        buffer, chunks = self.output.buffer, [Span(*each) for each in chunks_of(self._source.directives)]
        parts = parts_of(buffer.text)
        if len(parts) == len(chunks):
            return list(map(Pair, chunks, parts))
        return [Pair(Span(0, chunks[-1].end), Span(0, len(buffer)))]

    def matches(self, pair: Pair) -> list[tuple[Function, Function | None]]:
        """Each function of the output with its source. FileCheck reads downwards, so only those in order have one."""
        before, after = functions_between(self._source, *pair.source), functions_between(self.output, *pair.output)
        runs = SequenceMatcher(None, [each.name for each in before], [each.name for each in after], autojunk=False)
        sources = {new + n: before[old + n] for old, new, size in runs.get_matching_blocks() for n in range(size)}
        if isinstance(self._source, MlirAnalysis):
            self.names.learn_aliases(self._source, pair.source.end - 1, pair.output.end - 1)
        return [(each, sources.get(index)) for index, each in enumerate(after)]

    def of_function(self, function: Function, source: Function | None) -> list[Directive]:
        if isinstance(self._source, MlirAnalysis) and source and source.op and function.op:
            self.names.learn_function(self._source, source.op, function.op)
        self.patterns.leave_function()
        first, *rest = self.lines(function.start, function.end, is_global=False)
        margin = _indent(first)
        directives = self._signature(function, first)
        for previous, line in pairwise([first, *rest]):
            if line.text:
                directives += self.directives("NEXT" if previous.text else "", line, margin)
        self.patterns.leave_function()
        return directives

    def lines(self, start: int, end: int, *, is_global: bool) -> list[Line]:
        buffer = self.output.buffer
        numbers = range(buffer.line_of(start), buffer.line_of(end - 1) + 1) if start < end else ()
        return [self.names.line(buffer.line_offset(number), is_global=is_global) for number in numbers]

    def directives(self, suffix: str, line: Line, margin: int = 0) -> list[Directive]:
        first, *rest = self.patterns.pieces(line, 0, may_cut=not self._is_by_whole_lines)
        indent = max(_indent(line) - margin, 0)
        # A `-SAME` can't follow a `-DAG`.
        head = Directive("" if rest and suffix == "DAG" else suffix, indent, first)
        return [head, *(Directive("SAME", indent + 4, each) for each in rest)]

    def _of_pair(self, pair: Pair) -> Iterator[tuple[Slot, list[Directive]]]:
        test, buffer = self._source.buffer, self.output.buffer
        code = [start for start, _ in test.finditer(_CODE_LINE, *pair.source)]
        top = Slot(code[0] if code else pair.source.end, 0)
        bottom = Slot(test.line_offset(test.line_of(code[-1]) + 1), 0) if code else top
        position, pending, last = pair.output.start, [], None
        for function, source in self.matches(pair):
            # Two functions on one line are one block.
            if function.start < position:
                continue
            pending += self._between(position, buffer.line_start(function.start))
            position = buffer.line_offset(buffer.line_of(function.end) + 1)
            if source is None:
                pending += self.of_function(function, None)
                continue
            offset = test.line_start(source.start)
            rank = last.rank + 1 if last and last.offset == offset else 0
            yield Slot(offset, rank) if last else top, pending
            last, pending = Slot(offset, rank + 1), []
            yield last, self.of_function(function, source)
        yield bottom if last else top, pending + self._between(position, pair.output.end)

    def _between(self, start: int, end: int) -> list[Directive]:
        """Outside functions. Printers number aliases in any order."""
        lines = self.lines(start, end, is_global=True)
        shown = [each for each in lines if each.text.strip() not in _WRAPPING and not is_marker(each.text)]
        margin = min(map(_indent, shown), default=0)
        return [each for line in shown for each in self.directives("DAG" if is_alias(line) else "", line, margin)]

    def _signature(self, function: Function, line: Line) -> list[Directive]:
        """A label holds no variable, so it is the part around the function's name that has none."""
        assert function.op and function.op.form.symbol
        base = self.output.buffer.line_start(function.start)
        name_start, name_end = (each - base for each in function.op.span(function.op.form.symbol))
        if name_end > len(line.text) or (line.mentions and self._is_by_whole_lines):
            return self.directives("", line, _indent(line))
        start = max((each.end for each in line.mentions if each.end <= name_start), default=0)
        after = [each for each in line.mentions if each.start >= name_end]
        end = after[0].start - 1 if after else len(line.text)
        label = Directive("LABEL", 0, self.patterns.escaped(line.text[start:end]).strip())
        arguments = [each.start for each in after if line.text[each.start - 1] == "%"]
        pieces = self.patterns.pieces(line, end, arguments) if after else []
        return [label, *(Directive("SAME", 4, each) for each in pieces)]


def is_alias(line: Line) -> bool:
    """Whether the line defines one."""
    return bool(line.mentions) and line.mentions[0].start == 1 and line.text[0] in "#!"


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())
