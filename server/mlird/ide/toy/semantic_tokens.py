"""Colours names by what they stand for. Keywords, numbers and comments too, for editors with no Toy grammar."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ide.results import Token, TokenKind, TokenModifier
from mlird.ide.toy.cursor import pieces_in
from mlird.toy import tree
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import COMMENT, KEYWORDS, tokens_of
from mlird.toy.model import BUILTINS, Function, Struct, Symbol, Variable

_LEXICAL_KINDS = (
    {"NUMBER": TokenKind.NUMBER}
    | dict.fromkeys(("PLUS", "MINUS", "STAR"), TokenKind.OPERATOR)
    | dict.fromkeys(map(str.upper, KEYWORDS), TokenKind.KEYWORD)
)


def semantic_tokens(analysis: ToyAnalysis, start: int, end: int) -> list[Token]:
    buffer = analysis.buffer
    text = buffer.text
    comments = buffer.finditer(COMMENT, buffer.line_start(start), buffer.line_end(end))
    found: list[Token] = [(*comment, TokenKind.COMMENT, TokenModifier.NONE) for comment in comments]
    for piece in pieces_in(analysis, start, end):
        found += _names(analysis, piece)
        for token in tokens_of(text, piece, buffer.line_start(start)):
            if token.start >= end:
                break
            if token.type in _LEXICAL_KINDS:
                found.append((token.start, token.end, _LEXICAL_KINDS[token.type], TokenModifier.NONE))
    return sorted(token for token in found if token[0] < end and token[1] > start)


def _names(analysis: ToyAnalysis, piece: tree.Piece) -> Iterator[Token]:
    definition = analysis.definition_at(piece.node.start)
    if definition is None:
        return
    for node in tree.walk(piece.node, into_literals=False):
        if isinstance(node, tree.Call) and node.callee.text in BUILTINS:
            yield node.callee.start, node.callee.end, TokenKind.FUNCTION, TokenModifier.DEFAULT_LIBRARY
        elif isinstance(node, tree.Token) and (symbol := definition.names.get(node)):
            modifier = TokenModifier.DECLARATION if node is symbol.name else TokenModifier.NONE
            yield node.start, node.end, _kind(symbol), modifier


def _kind(symbol: Symbol) -> TokenKind:
    if isinstance(symbol, Variable):
        return TokenKind.PARAMETER if symbol.is_parameter else TokenKind.VARIABLE
    if isinstance(symbol, Function):
        return TokenKind.FUNCTION
    return TokenKind.STRUCT if isinstance(symbol, Struct) else TokenKind.PROPERTY
