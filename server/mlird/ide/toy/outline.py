"""Lists structs with their members, and functions with their variables."""

from __future__ import annotations

from mlird.ide.results import OutlineSymbol, SymbolKind
from mlird.ide.toy import describe
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.model import Function, Slot, Struct


def outline(analysis: ToyAnalysis) -> list[OutlineSymbol]:
    symbols = []
    for definition in analysis.definitions:
        name = definition.name
        if name is None:
            continue
        if isinstance(definition, Function):
            kind, detail = SymbolKind.FUNCTION, f"({', '.join(describe.parameter_labels(definition))})"
            children = [
                _slot(each, SymbolKind.VARIABLE, describe.variable_detail(analysis, definition, each))
                for each in definition.variables
                if not each.is_parameter
            ]
        else:
            assert isinstance(definition, Struct)
            kind, detail = SymbolKind.STRUCT, ""
            children = [
                _slot(each, SymbolKind.FIELD, each.struct.title if each.struct else "")
                for each in definition.members.values()
            ]
        extent = definition.start, definition.end
        symbols.append(OutlineSymbol(name.text, kind, *extent, name.start, name.end, detail, children))
    return symbols


def _slot(slot: Slot, kind: SymbolKind, detail: str) -> OutlineSymbol:
    name, statement = slot.name, slot.name.piece.node
    return OutlineSymbol(name.text, kind, statement.start, statement.end, name.start, name.end, detail)
