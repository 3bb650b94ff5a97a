"""Errors that a lit test has on purpose, or that its tool never gets to, are hints."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import replace
from functools import cache

from mlird.directives.codes import CODES
from mlird.directives.expectations import expectations_in, expected_lines
from mlird.directives.near_misses import is_sentence
from mlird.directives.splitting import chunks_of
from mlird.directives.table import Directives
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.regex import regex

# xDSL's tool prints its diagnostics under these flags, for directives to match.
_ASKS_FOR_DIAGNOSTICS = regex(r"-(?:verify|parsing)-diagnostics")
_PIPES_ERRORS = regex(r"2>&1|\|&")
# MLIR reports these as soon as it reads them.
_OF_THE_PARSER = ("syntax", "unknown-op")


def excused(diagnostics: list[Diagnostic], test: Directives, *, in_editor: bool) -> list[Diagnostic]:
    """Where only its RUN line says that a test fails, an editor still shows why it does."""
    if not any(map(_is_error_in_code, diagnostics)) or not test.is_test:
        return diagnostics
    chunks = chunks_of(test)
    first_expected = cache(lambda chunk: min(expected_lines(test, *chunk), default=None))
    matches_errors = cache(lambda chunk: _matches_errors(test, *chunk))

    def excuse(error: Diagnostic) -> str | None:
        if test.script.is_disabled:
            return "lit never runs this test"
        chunk = _chunk_at(chunks, error.start)
        if (test.script.expects_failure and not in_editor) or matches_errors(chunk):
            return "this test is meant to fail"
        line = first_expected(chunk)
        if line is None or (error.code in _OF_THE_PARSER and test.buffer.line_of(error.start) < line):
            return None
        return "the tool may stop at the expected error before it sees this"

    return [
        replace(each, severity=Severity.HINT, message=f"{reason}: {each.message}")
        if _is_error_in_code(each) and (reason := excuse(each))
        else each
        for each in diagnostics
    ]


def may_fail_on_purpose(test: Directives, start: int, end: int) -> bool:
    """Of one chunk of a file. A test's tool may read more than that in one go."""
    if any(expectations_in(test, start, end)):
        return True
    if not test.is_test:
        return False
    script, whole = test.script, _chunk_at(chunks_of(test), end - 1)
    awaits_error = _matches_errors(test, *whole) or bool(expected_lines(test, *whole))
    return script.is_disabled or script.expects_failure or awaits_error


def _chunk_at(chunks: list[tuple[int, int]], offset: int) -> tuple[int, int]:
    return chunks[bisect_right(chunks, offset, key=lambda each: each[0]) - 1]


def _is_error_in_code(diagnostic: Diagnostic) -> bool:
    return diagnostic.severity is Severity.ERROR and diagnostic.code not in CODES


def _matches_errors(test: Directives, start: int, end: int) -> bool:
    """Whether FileCheck gets the tool's diagnostics, and a directive between two offsets may be for one."""
    is_asked = any(map(_ASKS_FOR_DIAGNOSTICS.search, test.script.lines))
    if not is_asked and not any(map(_PIPES_ERRORS.search, test.script.lines)):
        return False
    return any(
        (is_asked and check.is_python) or is_sentence(row.text[check.end :])
        for _, row in test.between(start, end)
        if (check := row.check) and check.is_live and check.suffix not in ("NOT", "LABEL")
    )
