"""Encodes semantic tokens. They are kept for each section of a file, and sent as a difference on request."""

from __future__ import annotations

import json
from collections.abc import Callable, Generator, Sequence
from itertools import count, takewhile
from operator import eq
from typing import NamedTuple

from lsprotocol import types

from mlird.ide.results import Token, TokenKind, TokenModifier
from mlird.lsp.convert import Converter
from mlird.lsp.protocol import EncodedJson
from mlird.text.answers import Answers

TokenSource = Callable[[int, int], Sequence[Token]]

_result_ids = count(1)


class _Run(NamedTuple):
    """The tokens of one section. Only the first of their numbers, a count of lines, depends on other sections."""

    first_line: int
    last_line: int
    later_numbers: str
    size: int


_Placed = tuple[int, _Run]
"""A run, after how many lines lie between it and the token before."""


class _TokenSections(Answers[_Run | None]):
    last_id = ""
    last_sent: Sequence[_Placed] = ()


def legend() -> types.SemanticTokensLegend:
    return types.SemanticTokensLegend(
        token_types=[_camel_case(kind.name) for kind in TokenKind],
        token_modifiers=[_camel_case(str(modifier.name)) for modifier in TokenModifier],
    )


def encode_range(source: TokenSource, start: int, end: int, converter: Converter) -> Generator[None, None, EncodedJson]:
    runs = yield from _placed_runs(source, start, end, converter)
    return EncodedJson(f'{{"data":{_numbers(runs)}}}')


def encode_file(source: TokenSource, previous_id: str, converter: Converter) -> Generator[None, None, EncodedJson]:
    """Gives only the difference if `previous_id` is that of the last result."""
    runs = yield from _placed_runs(source, 0, len(converter.document.buffer), converter)
    sections = _sections(converter)
    is_known = bool(previous_id) and previous_id == sections.last_id
    body = f'"edits":[{_difference(sections.last_sent, runs)}]' if is_known else f'"data":{_numbers(runs)}'
    sections.last_id, sections.last_sent = str(next(_result_ids)), runs
    return EncodedJson(f'{{"resultId":"{sections.last_id}",{body}}}')


def _sections(converter: Converter) -> _TokenSections:
    sections = converter.document.views.setdefault("tokens", _TokenSections())
    assert isinstance(sections, _TokenSections)
    return sections


def _placed_runs(
    source: TokenSource, start: int, end: int, converter: Converter
) -> Generator[None, None, list[_Placed]]:
    """Yields after each section that it had to read, so that an edit never waits for a whole large file."""
    buffer = converter.document.buffer

    def read(low: int, high: int) -> tuple[_Run | None, int]:
        return _run(source(low, high), buffer.line_of(low), converter), high

    placed, last_line = [], 0
    for section, is_new in _sections(converter).over(buffer, start, end, read):
        if run := section.answer:
            base = buffer.line_of(section.start)
            placed.append((base + run.first_line - last_line, run))
            last_line = base + run.last_line
        if is_new:
            yield
    return placed


def _run(tokens: Sequence[Token], base: int, converter: Converter) -> _Run | None:
    positions = iter(converter.positions([offset for token in tokens for offset in token[:2]]))
    numbers: list[int] = []
    last_line, last_column = base, 0
    for token, (line, column), (end_line, end_column) in zip(tokens, positions, positions, strict=True):
        if line == end_line and column < end_column:
            gap = column - last_column if line == last_line else column
            numbers += (line - last_line, gap, end_column - column, token[2], token[3])
            last_line, last_column = line, column
    if not numbers:
        return None
    return _Run(numbers[0], last_line - base, json.dumps(numbers[1:], separators=(",", ":"))[1:-1], len(numbers))


def _numbers(runs: Sequence[_Placed]) -> str:
    return f"[{','.join([f'{lines},{run.later_numbers}' for lines, run in runs])}]"


def _difference(old: Sequence[_Placed], new: Sequence[_Placed]) -> str:
    head = len(list(takewhile(bool, map(eq, old, new))))
    tail = len(list(takewhile(bool, map(eq, reversed(old[head:]), reversed(new[head:])))))
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    if not removed and not added:
        return ""
    start, deleted = (sum(run.size for _, run in runs) for runs in (old[:head], removed))
    return f'{{"start":{start},"deleteCount":{deleted},"data":{_numbers(added)}}}'


def _camel_case(name: str) -> str:
    first, *rest = name.lower().split("_")
    return first + "".join(word.capitalize() for word in rest)
