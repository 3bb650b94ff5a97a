"""Offers the fix that a diagnostic names, others that fit as well, and in a test a comment that expects the error."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.directives.table import Directives
from mlird.ide.fixes.rewrite import NewValues
from mlird.ide.fixes.upgrades import upgrade
from mlird.ide.mlir.constant_fix import constant_fix
from mlird.ide.mlir.cursor import Name, Role, declaration_of, name_at
from mlird.ide.mlir.place import line_before
from mlird.ide.mlir.search import LONG_LINE, spellings
from mlird.ide.results import QuickFix, TextEdit
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import enclosing_regions
from mlird.sema.op_guesses import Fit, guess_ops
from mlird.sema.problems import Problem
from mlird.sema.report import suggest
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.lines import new_line_at
from mlird.text.regex import regex

_UNDEFINED = frozenset({"undefined-value", "undefined-block", "undefined-symbol", "undefined-alias"})
_INDENT = regex(r"\ufeff?[ \t]*")
_MOST_DIAGNOSTICS = 20
_MOST_OTHER_OPS = 4


def quick_fixes(analysis: MlirAnalysis, start: int, end: int) -> list[QuickFix]:
    touched = [each for each in analysis.diagnostics() if _touches(analysis.buffer, each, start, end)]
    return [fix for diagnostic in touched[:_MOST_DIAGNOSTICS] for fix in _fixes(analysis, diagnostic)]


def _touches(buffer: Buffer, diagnostic: Diagnostic, start: int, end: int) -> bool:
    """Later uses of an undefined name have no diagnostic of their own."""
    if diagnostic.start <= end and start <= diagnostic.end:
        return True
    repeats = diagnostic.related if diagnostic.code in _UNDEFINED else ()
    return any(each.start <= end and start <= each.end for each in repeats)


def _fixes(analysis: MlirAnalysis, diagnostic: Diagnostic) -> Iterator[QuickFix]:
    name = name_at(analysis, diagnostic.start) if diagnostic.code in _UNDEFINED else None
    # Only a file's first diagnostics come with a suggestion.
    suggestion = diagnostic.suggestion or (name and suggest(Problem(diagnostic.code, "", name.op, name.part)))
    choices = [suggestion] if suggestion else []
    if diagnostic.code == "unknown-op":
        choices += [each for each in _other_ops(analysis, diagnostic) if each != suggestion][:_MOST_OTHER_OPS]
    for choice in choices:
        edit = TextEdit(diagnostic.start, diagnostic.end, choice)
        yield QuickFix(f"Change to '{choice}'", [edit], diagnostic, is_preferred=len(choices) == 1)
    if suggestion:
        edits = [TextEdit(each.start, each.end, suggestion) for each in _repeats(analysis, name)] if name else []
        if len(edits) > 1:
            yield QuickFix(f"Change all {len(edits)} uses to '{suggestion}'", edits, diagnostic)
    if suggestion and diagnostic.code.startswith("unlisted-"):
        notes = analysis.notes_like(diagnostic)
        edits = [TextEdit(each.start, each.end, each.suggestion) for each in notes if each.suggestion]
        if len(edits) > 1:
            yield QuickFix(f"Change all {len(edits)} of these", edits, diagnostic)
    if "older form" in diagnostic.message and not suggestion:
        op, buffer = analysis.op_at(diagnostic.start), analysis.buffer
        if edits := upgrade(buffer, op, NewValues(buffer)):
            yield QuickFix(f"Write '{op.name}' in today's form", edits, diagnostic, is_preferred=True)
    if diagnostic.code == "syntax" and (fix := constant_fix(analysis, diagnostic)):
        yield fix
    if diagnostic.code == "syntax" and diagnostic.message.startswith("expected '>'"):
        yield _closing_angle(analysis, diagnostic)
    if diagnostic.severity is Severity.ERROR and _is_test(analysis.directives):
        # `mlir-opt --verify-diagnostics` compares the text with its own wording, and an empty text fits any.
        yield _expectation(analysis.buffer, diagnostic, "Insert an expected-error comment", diagnostic.message)
        yield _expectation(analysis.buffer, diagnostic, "Insert an expected-error comment for any message", "")


def _closing_angle(analysis: MlirAnalysis, diagnostic: Diagnostic) -> QuickFix:
    """The error marks the last character of the line, or else the token that stands where the `>` is due."""
    end = diagnostic.end if diagnostic.message.endswith("after this") else diagnostic.start
    before = line_before(analysis, end)
    end -= len(before) - len(before.rstrip())
    return QuickFix("Insert '>'", [TextEdit(end, end, ">")], diagnostic)


def _is_test(directives: Directives) -> bool:
    return directives.is_test or any(row.expectations for row in directives.rows)


def _other_ops(analysis: MlirAnalysis, diagnostic: Diagnostic) -> list[str]:
    """Those that fit as well as any: `arith.div` on integers may be `arith.divsi` or `arith.divui`."""
    op = analysis.op_at(diagnostic.start)
    fits = guess_ops(analysis.trials(op), diagnostic.start, diagnostic.end) if op.block else {}
    return [name for name, fit in fits.items() if fit == min(fits.values()) and fit is not Fit.MISPLACED]


def _repeats(analysis: MlirAnalysis, name: Name) -> list[Name]:
    regions = list(enclosing_regions(name.op))
    if name.role in (Role.VALUE, Role.BLOCK):
        region = regions[-1 if name.role is Role.VALUE else 0]
    else:
        region = analysis.tree_at(name.start).root.regions[0]
    found = spellings(analysis, name.role, name.text, region.offset, region.offset + region.width)
    return [each for each in found if declaration_of(analysis, each) is None]


def _expectation(buffer: Buffer, diagnostic: Diagnostic, title: str, message: str) -> QuickFix:
    start = buffer.line_start(diagnostic.start)
    start += _INDENT.match(buffer.slice(start, start + LONG_LINE)).end()  # type: ignore[union-attr]
    comment = f"// expected-error @below {{{{{' '.join(message.split())}}}}}{new_line_at(buffer, start)}"
    return QuickFix(title, [TextEdit(start, start, comment)], diagnostic)
