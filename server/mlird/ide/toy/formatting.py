"""Re-indents by nesting. It changes nothing but the blanks at the start of a line."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mlird.ide.indentation import clear_step
from mlird.ide.results import Formatting, TextEdit
from mlird.text.regex import regex
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import CLOSERS, OPENERS, tokens_of
from mlird.toy.tree import Context, FunctionHeader, Piece, StructHeader, Token

_INDENT = regex(r"(?:\A\ufeff?|(?<=[\n\r]))([ \t]*)(?=[^ \t\n\r\ufeff])")
_MAX_ALIGNMENT = 80
_DAMAGED = "the later lines of this statement are not formatted, because it has a syntax error"


@dataclass(frozen=True, slots=True)
class _Bracket:
    content_indent: str
    closer_indent: str


def formatting(analysis: ToyAnalysis, unit: str, within: range) -> Formatting:
    text = analysis.buffer.text
    edits = []
    for piece in analysis.pieces:
        gap_start = piece.start
        for token, indent, comment_indent in _indents(text, piece, unit):
            for match in _INDENT.finditer(text, gap_start, token.start + 1):
                wanted = indent if match.end() == token.start else comment_indent
                if match[1] != wanted and match.start() in within:
                    edits.append(TextEdit(*match.span(1), wanted))
            gap_start = token.end
    return Formatting(edits, [(start, _DAMAGED) for start in _damaged_lines(analysis) if start in within])


def own_indent(analysis: ToyAnalysis) -> str | None:
    def nested() -> Iterator[tuple[str, str]]:
        text = analysis.buffer.text
        for piece in analysis.pieces:
            token, indent, _ = next(_indents(text, piece, " "))
            if indent and token.starts_line:
                yield "", text[analysis.buffer.line_start(token.start) : token.start]

    return clear_step(nested())


def _damaged_lines(analysis: ToyAnalysis) -> Iterator[int]:
    """Where each damaged piece of several lines starts."""
    for piece in analysis.pieces:
        tokens = list(tokens_of(analysis.buffer.text, piece)) if piece.is_damaged else []
        if any(token.starts_line for token in tokens[1:]):
            yield tokens[0].start


def _indents(text: str, piece: Piece, unit: str) -> Iterator[tuple[Token, str, str]]:
    """Each token, with its indent should it start a line, and that of the comment lines above it."""
    is_header = isinstance(piece.node, FunctionHeader | StructHeader)
    base = "" if is_header or piece.context is Context.TOP else unit
    if isinstance(piece.node, Token):
        yield piece.node, "" if piece.after is Context.TOP else base, base
        return
    tokens = list(tokens_of(text, piece))
    yield tokens[0], base, base
    # What is inside damaged text is a guess, so its other lines stay as they are.
    if piece.is_damaged:
        return
    brackets: list[_Bracket] = []
    line_indent, line_start = base, tokens[0].start
    for index, token in enumerate(tokens):
        inner = brackets[-1].content_indent if brackets else base + unit
        indent = brackets.pop().closer_indent if token.text in CLOSERS else inner
        if is_header and token.text == "{":
            indent = inner = base
        if index:
            yield token, indent, inner
            if token.starts_line:
                line_indent, line_start = indent, token.start
        if token.text in OPENERS:
            # Rows of a literal line up under the first one, if that is on the line of its bracket.
            following = tokens[min(index + 1, len(tokens) - 1)]
            aligned = not following.starts_line and following.start - line_start < _MAX_ALIGNMENT
            hanging = " " * (following.start - line_start) if aligned else unit
            brackets.append(_Bracket(line_indent + hanging, line_indent))
