"""Folds definitions, statements of several lines and runs of comment lines."""

from __future__ import annotations

import sys

from mlird.ide.results import Fold, FoldKind
from mlird.text.regex import regex
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import CLOSERS

_COMMENT_RUN = regex(r"(?<![^\n\r\ufeff])[ \t]*(#[^\n\r]*(?:(?:\r\n?|\n)[ \t]*#[^\n\r]*)+)")
_LINE_BREAK = regex(r"[\n\r]")


def folding(analysis: ToyAnalysis, start: int = 0, end: int = sys.maxsize) -> list[Fold]:
    text = analysis.buffer.text
    pieces = analysis.pieces[analysis.piece_index(start) : analysis.piece_index(end) + 1]
    # A comment belongs to the piece that follows it.
    runs = _COMMENT_RUN.finditer(text, analysis.buffer.line_start(pieces[0].start), pieces[-1].end)
    folds = [Fold(*match.span(1), FoldKind.COMMENT) for match in runs]
    for piece in pieces:
        if (definition := analysis.definition_at(piece.node.start)) is None:
            continue
        first, last = piece.node.start, definition.end if piece is definition.pieces[0] else piece.end
        if _LINE_BREAK.search(text, first, last):
            last_line = text[analysis.buffer.line_start(last) : last].lstrip()
            folds.append(Fold(first, last - 1, keep_last_line=last_line[:1] in CLOSERS))
    return sorted((fold for fold in folds if start <= fold.start < end), key=lambda fold: fold.start)
