"""Renames a variable, function, struct or member, unless that would change what the program means."""

from __future__ import annotations

from mlird.ide.results import RenameTarget, TextEdit
from mlird.ide.toy.cursor import name_at, symbol_at
from mlird.ide.toy.references import references
from mlird.text.diagnostics import Refusal
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.lexer import KEYWORDS, NAME
from mlird.toy.model import BUILTINS, Function, Member, Struct, Symbol, Variable
from mlird.toy.tree import Token


def prepare_rename(analysis: ToyAnalysis, offset: int) -> RenameTarget | None:
    found = _target(analysis, offset)
    return RenameTarget(found[0].start, found[0].end, found[0].text) if found else None


def rename(analysis: ToyAnalysis, offset: int, new_name: str) -> list[TextEdit]:
    found = _target(analysis, offset)
    if found is None:
        raise Refusal("there is no name here to rename", offset, offset)
    name, symbol = found
    if new_name == name.text:
        return []
    if reason := _invalid(symbol, new_name) or _conflict(analysis, name, symbol, new_name):
        raise Refusal(reason, name.start, name.end)
    return [TextEdit(each.start, each.end, new_name) for each in references(analysis, offset)]


def _target(analysis: ToyAnalysis, offset: int) -> tuple[Token, Symbol] | None:
    found = symbol_at(analysis, offset)
    if found is None and (name := name_at(analysis, offset)):
        reason = "is a builtin" if name.text in BUILTINS else "has no definition"
        raise Refusal(f"'{name.text}' {reason}, so it cannot be renamed", name.start, name.end)
    if found and found[1] is analysis.calls.by_name.get("main"):
        raise Refusal("'main' is where the program starts, and must keep its name", found[0].start, found[0].end)
    return found


def _invalid(symbol: Symbol, new_name: str) -> str | None:
    if not NAME.fullmatch(new_name):
        return f"'{new_name}' is not a Toy name: that is an ASCII letter, then letters, digits or '_'"
    if new_name in KEYWORDS:
        return f"'{new_name}' is a keyword"
    if isinstance(symbol, Function) and new_name in BUILTINS:
        return f"'{new_name}' is a builtin, so no call would reach this function"
    return None


def _conflict(analysis: ToyAnalysis, name: Token, symbol: Symbol, new_name: str) -> str | None:
    start, end = 0, len(analysis.buffer)
    rival: Symbol | None
    if isinstance(symbol, Variable):
        function = analysis.definition_at(name.start)
        assert isinstance(function, Function)
        start, end = function.start, function.end
        kind, rival = "variable", next((each for each in function.variables if each.name.text == new_name), None)
    elif isinstance(symbol, Member):
        kind, rival = "member", symbol.owner.members.get(new_name)
    elif isinstance(symbol, Struct):
        kind, rival = "struct", analysis.structs.by_name.get(new_name)
    else:
        kind, rival = "function", analysis.calls.by_name.get(new_name)
    buffer = analysis.buffer
    if rival and rival.name:
        return f"a {kind} '{new_name}' already exists, on line {buffer.line_of(rival.name.start) + 1}"
    for each in analysis.diagnostics():
        unresolved = each.code == f"toy-unknown-{kind}" and start <= each.start < end
        if unresolved and buffer.slice(each.start, each.end) == new_name:
            return f"the new name would capture the unknown '{new_name}' on line {buffer.line_of(each.start) + 1}"
    return None
