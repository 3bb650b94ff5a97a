"""Folds chunks, regions, labelled blocks, long ops and runs of comment lines."""

from __future__ import annotations

import re
from operator import itemgetter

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
    return sorted(folds, key=itemgetter(0))


def _structure(unit: Unit) -> list[Fold]:
    folds = []
    pending = [(unit.root.regions[0], unit.start)]
    while pending:
        region, base = pending.pop()
        for block in region.blocks:
            ops = block.ops
            if block.label and ops:
                folds.append(Fold(base + block.label.start, base + ops[-1].start + ops[-1].width))
            for op in ops:
                if op.width <= _LONG_OP and not op.regions:
                    continue
                start, before = base + op.start, len(folds)
                for inner in op.regions:
                    if inner.width:
                        pending.append((inner, opener := start + inner.start))
                        folds.append(Fold(opener, opener + inner.width - 1, None, inner.closed))
                if len(folds) == before:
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
