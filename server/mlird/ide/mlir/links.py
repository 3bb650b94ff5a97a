"""Links each `"path":line:column` in a location to that place."""

from __future__ import annotations

import re
from itertools import islice

from mlird.ide.mlir.search import ops_matching
from mlird.ide.results import FileLocation, Link
from mlird.ir.form import Mark, MarkKind
from mlird.sema.analysis import MlirAnalysis

_FILE_AND_LINE = re.compile(r'"[ \t]*+:[ \t]*+[0-9]')
_MOST_LINKS = 2_000


def links(analysis: MlirAnalysis) -> list[Link]:
    """Editors ask after every edit, so a dump gets only its first links. Go to definition follows the rest."""
    ops = ops_matching(analysis, _FILE_AND_LINE, ['"'], 0, len(analysis.buffer))
    marks = ((op, mark) for op in ops for mark in op.form.marks if mark.kind is MarkKind.FILE)
    return [Link(*op.span(mark), location_of(mark)) for op, mark in islice(marks, _MOST_LINKS)]


def location_of(mark: Mark) -> FileLocation:
    path, line, column = mark.value
    return FileLocation(path, max(line - 1, 0), max(column - 1, 0))
