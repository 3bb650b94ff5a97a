"""Offers the nearest name for a misspelled one, a missing terminator, and the removal of what has no effect."""

from __future__ import annotations

from mlird.ide.results import QuickFix, TextEdit
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic
from mlird.toy.analysis import ToyAnalysis

_REMOVALS = {"toy-unreachable": "Remove the unreachable statements", "toy-member-shape": "Remove the shape"}


def quick_fixes(analysis: ToyAnalysis, start: int, end: int) -> list[QuickFix]:
    touched = [each for each in analysis.diagnostics() if each.start <= end and start <= each.end]
    return [fix for diagnostic in touched if (fix := _fix(analysis.buffer, diagnostic))]


def _fix(buffer: Buffer, diagnostic: Diagnostic) -> QuickFix | None:
    start, end, suggestion = diagnostic.start, diagnostic.end, diagnostic.suggestion
    if suggestion:
        added = suggestion.removeprefix(buffer.slice(start, end)).strip()
        title = f"Insert '{added}'" if added in (";", "{", ">") else f"Change to '{suggestion}'"
        return QuickFix(title, [TextEdit(start, end, suggestion)], diagnostic, is_preferred=True)
    if title := _REMOVALS.get(diagnostic.code, ""):
        line_start, line_end = buffer.line_start(start), buffer.line_end(end)
        if not (buffer.slice(line_start, start) + buffer.slice(end, line_end)).strip():
            start, end = line_start, buffer.line_offset(buffer.line_of(end) + 1)
        return QuickFix(title, [TextEdit(start, end, "")], diagnostic)
    return None
