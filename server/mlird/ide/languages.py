"""Finds each language's table of features."""

from __future__ import annotations

from typing import Any

from mlird.ide.features import Features
from mlird.workspace.languages import Language


def features_of(language: Language) -> Features[Any]:
    # Each language is imported when first met, so that neither slows the launch or the other.
    if language is Language.TOY:
        from mlird.ide.toy.features import TOY

        return TOY
    if language is not Language.MLIR:
        from mlird.ide.fenced import FENCED

        return FENCED
    from mlird.ide.mlir.features import MLIR

    return MLIR
