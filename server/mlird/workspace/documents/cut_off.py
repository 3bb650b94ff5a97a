"""Names the cause when a section of a dump ends in the middle of an op."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.regex import regex

if TYPE_CHECKING:
    from mlird.sema.analysis import MlirAnalysis

_MESSAGE = "the dump is cut off here: the compiler may have crashed, or the log was truncated"
_TEXT = regex(r"\S")


def with_cuts_named(diagnostics: list[Diagnostic], analysis: MlirAnalysis) -> list[Diagnostic]:
    """The other faults in the last line of such a section only follow from the cut."""
    buffer = analysis.buffer
    cuts = {buffer.line_of(each.start): each for each in diagnostics if _is_at_cut(each, analysis)}
    if not cuts:
        return diagnostics
    kept = (each for each in diagnostics if cuts.get(buffer.line_of(each.start), each) is each)
    return [replace(each, message=_MESSAGE) if buffer.line_of(each.start) in cuts else each for each in kept]


def _is_at_cut(diagnostic: Diagnostic, analysis: MlirAnalysis) -> bool:
    if diagnostic.code != "syntax" or diagnostic.severity is not Severity.ERROR:
        return False
    buffer, chunk = analysis.buffer, analysis.chunk_at(max(diagnostic.start - 1, 0))
    if not chunk.banner or any(buffer.finditer(_TEXT, buffer.line_end(diagnostic.start), chunk.end)):
        return False
    # A section that reaches its last brace has lost one further up.
    start = buffer.line_start(diagnostic.start)
    return not chunk.clean(buffer.slice(start, start + 1)).startswith("}")
