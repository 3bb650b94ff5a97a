"""Links each `"path":line:column` in a location to that place, and each place that log text names."""

from __future__ import annotations

import sys

from mlird.ide.mlir.search import lines_between
from mlird.ide.results import FileLocation, Link
from mlird.ir.form import Mark
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.log_messages import named_places
from mlird.skeleton.places import file_places
from mlird.skeleton.roles import Role


def links(analysis: MlirAnalysis, start: int = 0, end: int = sys.maxsize) -> list[Link]:
    """They need no tree, which a large dump has for only a few sections."""
    found: list[Link] = []
    for chunk in analysis.chunks_between(start, end):
        low, high = max(start, chunk.start), min(end, chunk.end)
        if low < high and chunk.role is Role.LOG:
            places = named_places(analysis.text_of(chunk), chunk.start)
            found += (Link(each.start, each.end, _location(each.path, each.line, each.column)) for each in places)
        elif low < high and chunk.role.is_mlir:
            for base, piece in lines_between(analysis.buffer, low, high - 1):
                places_here = (each for each in file_places(piece) if low <= base + each.start < high)
                found += (Link(base + each.start, base + each.end, _location(*each.place)) for each in places_here)
    return sorted((link for link in found if start <= link.start < end), key=lambda link: link.start)


def location_of(mark: Mark) -> FileLocation:
    return _location(*mark.value)


def _location(path: str, line: int, column: int) -> FileLocation:
    return FileLocation(path, max(line - 1, 0), max(column - 1, 0))
