"""Links each `"path":line:column` in a location to that place."""

from __future__ import annotations

import re
import sys

from mlird.ide.mlir.search import ops_matching
from mlird.ide.results import FileLocation, Link
from mlird.ir.form import Mark, MarkKind
from mlird.sema.analysis import MlirAnalysis

_FILE_AND_LINE = re.compile(r'"[ \t]*+:[ \t]*+[0-9]')


def links(analysis: MlirAnalysis, start: int = 0, end: int = sys.maxsize) -> list[Link]:
    ops = ops_matching(analysis, _FILE_AND_LINE, ['"'], start, end)
    marks = ((op, mark) for op in ops for mark in op.form.marks if mark.kind is MarkKind.FILE)
    found = (Link(*op.span(mark), location_of(mark)) for op, mark in marks)
    return sorted((link for link in found if start <= link.start < end), key=lambda link: link.start)


def location_of(mark: Mark) -> FileLocation:
    path, line, column = mark.value
    return FileLocation(path, max(line - 1, 0), max(column - 1, 0))
