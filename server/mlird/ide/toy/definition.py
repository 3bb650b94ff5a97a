"""Goes to a variable, function, struct or member."""

from __future__ import annotations

from mlird.ide.results import FileLocation, Span
from mlird.ide.toy.cursor import symbol_at
from mlird.toy.analysis import ToyAnalysis


def definition(analysis: ToyAnalysis, offset: int) -> list[Span | FileLocation]:
    found = symbol_at(analysis, offset)
    name = found[1].name if found else None
    return [Span(name.start, name.end)] if name else []
