"""Folds definitions, statements of several lines and runs of comment lines."""

from __future__ import annotations

import re

from mlird.ide.results import Fold, FoldKind
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import CLOSERS

_COMMENT_RUN = re.compile(r"(?<![^\n\r\ufeff])[ \t]*(#[^\n\r]*(?:(?:\r\n?|\n)[ \t]*#[^\n\r]*)+)")
_LINE_BREAK = re.compile(r"[\n\r]")


def folding(analysis: ToyAnalysis) -> list[Fold]:
    text = analysis.buffer.text
    folds = [Fold(*match.span(1), FoldKind.COMMENT) for match in _COMMENT_RUN.finditer(text)]
    extents = [(each.start, each.end) for each in analysis.definitions]
    extents += [(piece.node.start, piece.end) for each in analysis.definitions for piece in each.pieces[1:]]
    for start, end in extents:
        if _LINE_BREAK.search(text, start, end):
            last_line = text[analysis.buffer.line_start(end) : end].lstrip()
            folds.append(Fold(start, end - 1, keep_last_line=last_line[:1] in CLOSERS))
    return sorted(folds, key=lambda fold: fold.start)
