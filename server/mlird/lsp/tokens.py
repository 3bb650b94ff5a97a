"""Encodes semantic tokens, a slice of the file at a time."""

from __future__ import annotations

import json
from collections.abc import Callable, Generator, Sequence

from lsprotocol import types

from mlird.ide.results import Token, TokenKind, TokenModifier
from mlird.lsp.convert import Converter
from mlird.lsp.protocol import EncodedJson

_SLICE_CHARACTERS = 16 * 1024


def legend() -> types.SemanticTokensLegend:
    return types.SemanticTokensLegend(
        token_types=[_camel_case(kind.name) for kind in TokenKind],
        token_modifiers=[_camel_case(str(modifier.name)) for modifier in TokenModifier],
    )


def encode_tokens(
    tokens_in: Callable[[int, int], Sequence[Token]], start: int, end: int, converter: Converter
) -> Generator[None, None, EncodedJson]:
    """Yields between slices, so that an edit never waits for the tokens of a whole large file."""
    buffer = converter.document.buffer
    parts: list[str] = []
    reached = last_line = last_column = 0
    while True:
        stop = min(end, buffer.line_offset(buffer.line_of(start + _SLICE_CHARACTERS) + 1))
        tokens = [token for token in tokens_in(start, stop) if reached <= token[0] < token[1]]
        positions = iter(converter.positions([offset for token in tokens for offset in token[:2]]))
        numbers: list[int] = []
        for token, (line, column), (end_line, end_column) in zip(tokens, positions, positions, strict=True):
            if line == end_line and token[0] >= reached:
                gap = column - last_column if line == last_line else column
                numbers += (line - last_line, gap, end_column - column, token[2], token[3])
                reached, last_line, last_column = token[1], line, column
        if numbers:
            parts.append(json.dumps(numbers, separators=(",", ":"))[1:-1])
        if stop >= end:
            return EncodedJson(f'{{"data":[{",".join(parts)}]}}')
        start = stop
        yield


def _camel_case(name: str) -> str:
    first, *rest = name.lower().split("_")
    return first + "".join(word.capitalize() for word in rest)
