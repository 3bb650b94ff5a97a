"""Folds chunks, regions, labelled blocks, long ops and runs of comment lines."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from operator import itemgetter

from mlird.ide.mlir.search import LONG_LINE, ops_between
from mlird.ide.results import Fold, FoldKind
from mlird.ir.form import Kind
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.chunks import Opener, is_marker
from mlird.skeleton.code import comment_start, comments
from mlird.text.buffer import Buffer

_LONG_OP = 160


def folding(analysis: MlirAnalysis, start: int = 0, end: int = sys.maxsize) -> list[Fold]:
    folds = [*_comments(analysis.buffer, start, end), *_chunks(analysis, start, end), *_structure(analysis, start, end)]
    return sorted((fold for fold in folds if start <= fold.start < end), key=itemgetter(0))


def _chunks(analysis: MlirAnalysis, start: int, end: int) -> Iterator[Fold]:
    for tree in map(analysis.tree_of, analysis.chunks_starting(start, end)):
        if tree.ops and tree.chunk.opener is not Opener.NOTHING:
            yield Fold(tree.start, tree.start + tree.ops[-1].start + tree.ops[-1].width, FoldKind.REGION)


def _structure(analysis: MlirAnalysis, start: int, end: int) -> Iterator[Fold]:
    for op, base in ops_between(analysis, start, end):
        if op.form.kind is Kind.LABEL:
            if op.block and op.block.ops:
                last = op.block.ops[-1]
                yield Fold(base, base - op.start + last.start + last.width)
        elif op.regions and (written := [region for region in op.regions if region.width]):
            for region in written:
                yield Fold(base + region.start, base + region.start + region.width - 1, None, region.closed)
        elif op.width > _LONG_OP:
            yield Fold(base, base + op.width)


def _comments(buffer: Buffer, start: int, end: int) -> Iterator[Fold]:
    reached = 0
    for base, piece in buffer.pieces(start, end):
        for slashes, _ in comments(piece) if len(piece) <= LONG_LINE else ():
            line = buffer.line_of(base + slashes)
            if line < reached or not (first := _comment_on(buffer, line)) or _comment_on(buffer, line - 1):
                continue
            last, reached = first, line + 1
            while following := _comment_on(buffer, reached):
                last, reached = following, reached + 1
            if last != first:
                yield Fold(first[0], last[1], FoldKind.COMMENT)


def _comment_on(buffer: Buffer, line: int) -> tuple[int, int] | None:
    """Where the comment stands, if the line holds nothing else and is no marker."""
    start = buffer.line_offset(line)
    end = buffer.line_end(start)
    text = buffer.slice(start, min(end, start + LONG_LINE)) if line >= 0 else ""
    column = comment_start(text)
    is_alone = column < len(text) and not text[:column].strip(" \t\ufeff")
    return (start + column, end) if is_alone and not is_marker(text[column:]) else None
