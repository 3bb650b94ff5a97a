"""Encodes semantic tokens. They are kept for each section of a file, and sent as a difference on request."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from itertools import count, takewhile
from operator import eq

from lsprotocol import types

from mlird.ide.results import Token, TokenKind, TokenModifier
from mlird.lsp.protocol import EncodedJson
from mlird.lsp.routes import Query
from mlird.lsp.stretches import stretches
from mlird.lsp.token_runs import Run, run_of
from mlird.text.answers import Answers

TokenSource = Callable[[int, int], Sequence[Token]]

_result_ids = count(1)


_Placed = tuple[int, Run]
"""A run, after how many lines lie between it and the token before."""


class _TokenSections(Answers[Run | None]):
    last_id = ""
    last_sent: Sequence[_Placed] = ()


def legend() -> types.SemanticTokensLegend:
    return types.SemanticTokensLegend(
        token_types=[_camel_case(kind.name) for kind in TokenKind],
        token_modifiers=[_camel_case(str(modifier.name)) for modifier in TokenModifier],
    )


def encode_range(source: TokenSource, start: int, end: int, query: Query) -> Generator[None, None, EncodedJson]:
    runs = yield from _placed_runs(source, start, end, query)
    return EncodedJson(f'{{"data":{_numbers(runs)}}}')


def encode_file(source: TokenSource, previous_id: str, query: Query) -> Generator[None, None, EncodedJson]:
    """Gives only the difference if `previous_id` is that of the last result."""
    runs = yield from _placed_runs(source, 0, len(query.document.buffer), query)
    sections = _sections(query)
    is_known = bool(previous_id) and previous_id == sections.last_id
    body = f'"edits":[{_difference(sections.last_sent, runs)}]' if is_known else f'"data":{_numbers(runs)}'
    sections.last_id, sections.last_sent = str(next(_result_ids)), runs
    return EncodedJson(f'{{"resultId":"{sections.last_id}",{body}}}')


def _sections(query: Query) -> _TokenSections:
    sections = query.document.views.setdefault("tokens", _TokenSections())
    assert isinstance(sections, _TokenSections)
    return sections


def _placed_runs(source: TokenSource, start: int, end: int, query: Query) -> Generator[None, None, list[_Placed]]:
    buffer = query.document.buffer

    def read(low: int, high: int) -> tuple[Run | None, int]:
        return run_of(source(low, high), buffer.line_of(low), buffer, query.client.encoding), high

    placed, last_line = [], 0
    for section in (yield from stretches(query, _sections(query), (start, end), read)):
        if run := section.answer:
            base = buffer.line_of(section.start)
            placed.append((base + run.first_line - last_line, run))
            last_line = base + run.last_line
    return placed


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
