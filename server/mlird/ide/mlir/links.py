"""Links each `"path":line:column` in a location to that place, and each place that log text names."""

from __future__ import annotations

import sys

from mlird.ide.mlir.search import ops_matching
from mlird.ide.results import FileLocation, Link
from mlird.ir.form import Mark, MarkKind
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.log_messages import named_places
from mlird.skeleton.roles import Role
from mlird.text.regex import regex

_FILE_AND_LINE = regex(r'"[ \t]*+:[ \t]*+[0-9]')


def links(analysis: MlirAnalysis, start: int = 0, end: int = sys.maxsize) -> list[Link]:
    ops = ops_matching(analysis, _FILE_AND_LINE, ['"'], start, end)
    marks = ((op, mark) for op in ops for mark in op.form.marks if mark.kind is MarkKind.FILE)
    found = [Link(*op.span(mark), location_of(mark)) for op, mark in marks]
    for chunk in analysis.chunks_between(start, end):
        if chunk.role is Role.LOG and chunk.start < end and start < chunk.end:
            places = named_places(analysis.text_of(chunk), chunk.start)
            found += (Link(each.start, each.end, _location(each.path, each.line, each.column)) for each in places)
    return sorted((link for link in found if start <= link.start < end), key=lambda link: link.start)


def location_of(mark: Mark) -> FileLocation:
    return _location(*mark.value)


def _location(path: str, line: int, column: int) -> FileLocation:
    return FileLocation(path, max(line - 1, 0), max(column - 1, 0))
