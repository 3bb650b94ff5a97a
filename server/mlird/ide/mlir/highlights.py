"""Marks the other mentions of the name at the cursor."""

from __future__ import annotations

from mlird.ide.mlir.references import references
from mlird.ide.results import Reference
from mlird.sema.analysis import MlirAnalysis

REACH = 50_000
"""In characters. Editors ask at each move of the cursor, and a constant in a model dump has thousands of uses."""


def highlights(analysis: MlirAnalysis, offset: int) -> list[Reference]:
    return references(analysis, offset, (offset - REACH, offset + REACH))
