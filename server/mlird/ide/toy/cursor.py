"""Finds what the cursor is on, and what was typed before it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import tokens_of
from mlird.toy.model import Symbol
from mlird.toy.tree import Node, Piece, Token


def nodes_at(analysis: ToyAnalysis, offset: int) -> list[Node]:
    """The nodes that hold the character at `offset`, outermost first."""
    path = []
    candidates: Iterator[Node] = iter([analysis.piece_at(offset + 1).node])
    while node := next((each for each in candidates if each.start <= offset < each.end), None):
        path.append(node)
        candidates = node.children()
    return path


def name_at(analysis: ToyAnalysis, offset: int) -> Token | None:
    """The name that the cursor is in, or at either end of."""
    for position in (offset, offset - 1):
        for node in nodes_at(analysis, position)[-1:]:
            if isinstance(node, Token) and node.type == "NAME":
                return node
    return None


def symbol_at(analysis: ToyAnalysis, offset: int) -> tuple[Token, Symbol] | None:
    name = name_at(analysis, offset)
    if name and (definition := analysis.definition_at(name.start)) and name in definition.names:
        return name, definition.names[name]
    return None


def tokens_before(analysis: ToyAnalysis, offset: int) -> list[Token]:
    """The tokens up to `offset`, of the last piece that has any."""
    text, piece = analysis.buffer.text, analysis.piece_at(offset)
    if piece.node.start >= offset and piece.start > 0:
        piece = analysis.piece_at(piece.start)
    return list(takewhile(lambda token: token.start < offset, tokens_of(text, piece)))


def in_comment(analysis: ToyAnalysis, offset: int) -> bool:
    return "#" in analysis.buffer.slice(analysis.buffer.line_start(offset), offset)


def pieces_in(analysis: ToyAnalysis, start: int, end: int) -> list[Piece]:
    return analysis.pieces[analysis.piece_index(start) : analysis.piece_index(end + 1) + 1]
