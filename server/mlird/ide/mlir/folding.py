"""Folds chunks, regions, labelled blocks, long ops and runs of comment lines."""

from __future__ import annotations

import re

from mlird.ide.mlir.search import LONG_LINE
from mlird.ide.results import Fold, FoldKind
from mlird.ir.tree import Unit
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.units import MARKER
from mlird.text.buffer import Buffer

_COMMENT = re.compile(r"//[^\r\n]*+")
_LONG_OP = 160


def folding(analysis: MlirAnalysis) -> list[Fold]:
    folds = _comments(analysis.buffer)
    for unit in analysis.units:
        if unit.ops and MARKER.match(analysis.buffer.slice(unit.start, unit.start + 400)):
            folds.append(Fold(unit.start, unit.start + unit.ops[-1].start + unit.ops[-1].width, FoldKind.REGION))
        folds += _structure(unit)
    return sorted(folds, key=lambda fold: fold.start)


def _structure(unit: Unit) -> list[Fold]:
    folds = []
    pending = [(unit.root.regions[0], unit.start)]
    while pending:
        region, base = pending.pop()
        for block in region.blocks:
            if block.label and block.ops:
                folds.append(Fold(base + block.label.start, base + block.ops[-1].start + block.ops[-1].width))
            for op in [op for op in block.ops if op.regions or op.width > _LONG_OP]:
                start = base + op.start
                written = [(each, start + each.start) for each in op.regions if each.width]
                pending += written
                folds += [Fold(opener, opener + each.width - 1, None, each.closed) for each, opener in written]
                if not written:
                    folds.append(Fold(start, start + op.width))
    return folds


def _comments(buffer: Buffer) -> list[Fold]:
    runs: list[list[int]] = []
    for base, piece in buffer.pieces():
        if len(piece) > LONG_LINE or "/" not in piece:
            continue
        for match in _COMMENT.finditer(piece):
            start = base + match.start()
            line_start = buffer.line_start(start)
            if piece[line_start - base : match.start()].strip(" \t\ufeff") or MARKER.match(match[0]):
                continue
            line = buffer.line_of(start)
            if runs and runs[-1][3] == line - 1:
                runs[-1][2:] = base + match.end(), line
            else:
                runs.append([start, line, base + match.end(), line])
    return [Fold(start, end, FoldKind.COMMENT) for start, first, end, last in runs if last > first]
