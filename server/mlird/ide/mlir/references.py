"""Finds the declaration and the uses of a value, block, symbol, member or alias."""

from __future__ import annotations

from mlird.ide.mlir import members, op_strings
from mlird.ide.mlir.cursor import Role, declaration_of, name_at, number_width, written_number
from mlird.ide.mlir.search import EVERYWHERE, occurrences
from mlird.ide.results import Reference
from mlird.sema.analysis import MlirAnalysis


def shared_name(analysis: MlirAnalysis, offset: int) -> str | None:
    if string := op_strings.string_at(analysis, offset):
        return string.name if "." in string.name else None
    name = name_at(analysis, offset)
    return name.text if name and name.role in (Role.OP, Role.DIALECT_NAME) and "." in name.text else None


def references(analysis: MlirAnalysis, offset: int, within: tuple[int, int] = EVERYWHERE) -> list[Reference]:
    """From `%x#1`, the uses of that result. From the declaration `%x:2`, those of both."""
    name = name_at(analysis, offset)
    if name is None:
        return members.references(analysis, offset, within)
    declaration = declaration_of(analysis, name)
    if declaration is None:
        return []
    number = None if declaration.is_same(name) else written_number(name) or 0
    found = [
        Reference(each.start, each.end + number_width(each), declaration.is_same(each))
        for each in occurrences(analysis, declaration, within)
        if number in (None, written_number(each) or 0) or declaration.is_same(each)
    ]
    return sorted(found, key=lambda each: each.start)
