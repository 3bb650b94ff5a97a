"""Lists every mention of a variable, function, struct or member."""

from __future__ import annotations

from mlird.ide.results import Reference
from mlird.ide.toy.cursor import symbol_at
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.model import Variable


def references(analysis: ToyAnalysis, offset: int) -> list[Reference]:
    found = symbol_at(analysis, offset)
    if found is None:
        return []
    here, symbol = found
    home = analysis.definition_at(here.start)
    searched = [home] if home and isinstance(symbol, Variable) else analysis.definitions
    names = [name for definition in searched for name, meaning in definition.names.items() if meaning is symbol]
    return [Reference(name.start, name.end, name is symbol.name) for name in sorted(names, key=lambda name: name.start)]
