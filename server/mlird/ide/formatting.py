"""Formats a document of either language, for an editor and for `mlird format` alike."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mlird.directives.table import Directives
from mlird.ide.languages import features_of
from mlird.ide.results import Formatting, TextEdit
from mlird.text.regex import regex
from mlird.workspace.documents.document import Document

_DEFAULT_INDENT = "  "
# The table has these only for a file with a RUN line.
_CHECK = regex(r"\bCHECK[\w{}-]*:")


def indent_of(document: Document) -> str | None:
    """One level, if the project or the file itself tells."""
    project = document.workspace.project_of(document.path)
    return (project and project.config.indent) or features_of(document.language).own_indent(document.analysis)


def format_document(document: Document, within: range = range(sys.maxsize)) -> Formatting:
    """Only the lines that start `within` change."""
    analysis: Any = document.analysis
    found = features_of(document.language).formatting(analysis, indent_of(document) or _DEFAULT_INDENT, within)
    edits = list(_sparing_comments(found.edits, analysis.directives))
    moved = {document.buffer.line_of(edit.start) for edit in edits}
    for offset, line in _lines_with_checked_columns(analysis.directives, document.path) if edits else ():
        if line in moved:
            cause = f"this test is not formatted, because it checks a column of line {line + 1}"
            return Formatting([], [(offset, cause)])
    return found._replace(edits=edits)


def _lines_with_checked_columns(directives: Directives, path: Path | None) -> Iterator[tuple[int, int]]:
    """Where a CHECK line names a place in the test itself, and the line of that place."""
    own_file = "|".join([r"\}\}", "<stdin>", *([re.escape(path.name)] if path else [])])
    place = re.compile(rf'(?:@LINE *([-+] *\d{{1,9}})? *\]\]|(?:{own_file})"?:(\d{{1,9}})):\d')
    for start, row in directives.between(0, len(directives.buffer)):
        for found in place.finditer(row.text) if row.check else ():
            nearby = directives.buffer.line_of(start) + int((found[1] or "0").replace(" ", ""))
            yield start, int(found[2]) - 1 if found[2] else nearby


def _sparing_comments(edits: Sequence[TextEdit], directives: Directives) -> Iterator[TextEdit]:
    """Comments in column 0 and directives are placed by custom, and so is the prose that lines up with a directive."""
    buffer, leader = directives.buffer, directives.leader
    run, placed = range(0), set[int]()
    for edit in edits:
        is_comment = buffer.slice(edit.end, edit.end + len(leader)) == leader
        if is_comment and (line := buffer.line_of(edit.start)) not in run:
            run = _comment_lines_around(directives, line)
            placed = {0, *_directive_columns(directives, run)}
        if not is_comment or edit.end - edit.start not in placed:
            yield edit


def _comment_lines_around(directives: Directives, line: int) -> range:
    def is_comment(number: int) -> bool:
        return _line(directives, number).lstrip().startswith(directives.leader)

    first = last = line
    while first > 0 and is_comment(first - 1):
        first -= 1
    while last + 1 < directives.buffer.line_count and is_comment(last + 1):
        last += 1
    return range(first, last + 1)


def _directive_columns(directives: Directives, lines: range) -> Iterator[int]:
    for number in lines:
        text, start = _line(directives, number), directives.buffer.line_offset(number)
        rows = (row for _, row in directives.between(start, start + 1))
        if _CHECK.search(text) or any(row.keyword or row.check or row.expectations for row in rows):
            yield len(text) - len(text.lstrip(" \t"))


def _line(directives: Directives, number: int) -> str:
    start = directives.buffer.line_offset(number)
    return directives.buffer.slice(start, directives.buffer.line_end(start))
