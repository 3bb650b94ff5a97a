"""Decides, for each file, which op definitions apply and which diagnostics are reported."""

from __future__ import annotations

import os
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.limits import MAX_DIAGNOSTICS
from mlird.workspace.analysis import Analysis, Language

if TYPE_CHECKING:
    from mlird.ir.registry import Registry


@dataclass(slots=True)
class Workspace:
    """What the user chose for a set of files. A `path` is None for text that has no file."""

    without: frozenset[str] = frozenset()
    """Dialects to leave unregistered."""
    folders: tuple[Path, ...] = ()
    trusted: bool = False

    def registry_for(self, path: Path | None) -> Registry:
        from mlird.dialects.bundled import bundled_registry

        return bundled_registry(self.without)

    def new_analysis(self, buffer: Buffer, language: Language, path: Path | None) -> Analysis:
        # Each language is imported when first met, so that neither slows the launch or the other.
        if language is Language.TOY:
            from mlird.toy.analysis import ToyAnalysis

            return ToyAnalysis(buffer)
        from mlird.sema.analysis import MlirAnalysis

        return MlirAnalysis(buffer, self.registry_for(path))

    def reported(self, diagnostics: list[Diagnostic], path: Path | None) -> list[Diagnostic]:
        """What the user sees of an analysis's diagnostics."""
        return _capped(diagnostics)

    def find_file(self, name: str, beside: Path | None) -> Path | None:
        """The file that a path written in the file `beside` means.

        Compilers write paths relative to where they ran, which is seldom the folder of their output.
        """
        for folder in (*(beside.parents if beside else ()), *self.folders, None):
            candidate = os.path.normpath(folder / name if folder else name)
            if os.path.isabs(candidate) and os.path.isfile(candidate):
                return Path(candidate)
        return None


def _capped(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Keeps the gravest diagnostics, and says how many were left out."""
    if len(diagnostics) <= MAX_DIAGNOSTICS:
        return diagnostics
    ranked = sorted(diagnostics, key=attrgetter("severity"))
    first = ranked[MAX_DIAGNOSTICS]
    left_out = len(ranked) - MAX_DIAGNOSTICS
    count = "1 more diagnostic is" if left_out == 1 else f"{left_out:,} more diagnostics are"
    message = f"{count} not shown; the limit is {MAX_DIAGNOSTICS:,} for a file"
    severity = max(first.severity, Severity.INFORMATION)
    notice = Diagnostic(first.start, first.end, "too-many-diagnostics", message, severity)
    return sorted([*ranked[:MAX_DIAGNOSTICS], notice], key=attrgetter("start"))
