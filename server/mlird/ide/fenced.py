"""The features of a Markdown or `.td` file: some of MLIR's, within its fences."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from mlird.ide.features import Features
from mlird.ide.mlir.features import MLIR
from mlird.ide.results import Completions, Formatting, QuickFix
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.fenced import FencedAnalysis

_T = TypeVar("_T")


def _in_fences(feature: Callable[[MlirAnalysis, int], _T], outside: _T) -> Callable[[FencedAnalysis, int], _T]:
    return lambda analysis, offset: feature(analysis.mlir, offset) if analysis.fence_at(offset) else outside


def _quick_fixes(analysis: FencedAnalysis, start: int, end: int) -> list[QuickFix]:
    offered = MLIR.quick_fixes(analysis.mlir, start, end)
    return [fix for fix in offered if fix.diagnostic and analysis.counts(fix.diagnostic)]


def _nothing(*_: object) -> tuple[()]:
    return ()


FENCED: Features[FencedAnalysis] = Features(
    hover=_in_fences(MLIR.hover, None),
    definition=_in_fences(MLIR.definition, ()),
    references=_in_fences(MLIR.references, ()),
    highlights=_in_fences(MLIR.highlights, ()),
    shared_name=_in_fences(MLIR.shared_name, None),
    completion=_in_fences(MLIR.completion, Completions()),
    signature_help=_in_fences(MLIR.signature_help, None),
    quick_fixes=_quick_fixes,
    prepare_rename=lambda analysis, offset: None,
    formatting=lambda analysis, indent, within: Formatting(()),
    rename=_nothing,
    inlay_hints=_nothing,
    outline=_nothing,
    symbols=_nothing,
    folding=_nothing,
    selection=_nothing,
    semantic_tokens=_nothing,
)
