"""Finds the name that the cursor is on, and what it means."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from mlird.ir.definitions import OpDef, ParametricDef
from mlird.ir.form import Kind, Mark, MarkKind
from mlird.ir.tree import Op, Value
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import block_named, resolve
from mlird.sema.symbols import find_symbol, surely_defines_symbol


class Role(Enum):
    VALUE = "value"
    BLOCK = "block"
    SYMBOL = "symbol"
    ALIAS = "alias"
    OP = "op"
    DIALECT_NAME = "dialect name"
    FILE = "file"


ROLES = {
    MarkKind.BLOCK: Role.BLOCK,
    MarkKind.SYMBOL: Role.SYMBOL,
    MarkKind.SYMBOL_DEFINITION: Role.SYMBOL,
    MarkKind.ALIAS: Role.ALIAS,
    MarkKind.LOCATION_ALIAS: Role.ALIAS,
    MarkKind.DIALECT_NAME: Role.DIALECT_NAME,
    MarkKind.FILE: Role.FILE,
}
HEAD_ROLES = {Kind.OP: Role.OP, Kind.LABEL: Role.BLOCK, Kind.ALIAS: Role.ALIAS}


@dataclass(slots=True)
class Name:
    """One place where a name is written. The `#1` of `%x#1` is no part of it."""

    role: Role
    op: Op
    part: int | Mark | None
    """A slot, a mark, or None for the name of the op, label or alias itself."""
    start: int
    end: int

    @property
    def value(self) -> Value | None:
        return resolve(self.op, self.part) if isinstance(self.part, int) else None

    @property
    def text(self) -> str:
        """With its sigil. A symbol's is `@` and its name, without quotes."""
        part = self.part
        if part is None:
            return self.op.name
        if isinstance(part, int):
            return self.op.names[part]
        if self.role is Role.SYMBOL:
            return f"@{part.value[-1] if part.kind is MarkKind.SYMBOL else part.value}"
        return str(part.value)

    def is_same(self, other: Name | None) -> bool:
        return other is not None and self.op is other.op and self.part == other.part


def name_at(analysis: MlirAnalysis, offset: int) -> Name | None:
    """The name that the cursor is in, or else at the end of."""
    op = analysis.op_at(offset)
    if op.block is None:
        return None
    touching = None
    for name in names_in(op):
        end = name.end + _number_width(name)
        if name.start <= offset < end:
            return name
        if offset == end:
            touching = name
    return touching


def names_in(op: Op) -> Iterator[Name]:
    """Those in the op's own text: values, then marks, then its own name."""
    form, base, shift = op.form, op.offset, 0
    for slot, (spot, ours, theirs) in enumerate(zip(form.spots, op.names, form.names, strict=True)):
        yield Name(Role.VALUE, op, slot, base + spot + shift, base + spot + shift + len(ours))
        shift += len(ours) - len(theirs)
    for mark in form.marks:
        if role := ROLES.get(mark.kind):
            yield Name(role, op, mark, base + op.place(mark.start), base + op.place(mark.end))
    if form.name_end and (role := HEAD_ROLES.get(form.kind)):
        yield Name(role, op, None, base + op.place(form.name_start), base + op.place(form.name_end))


def declaration_of(analysis: MlirAnalysis, name: Name) -> Name | None:
    """Where a value, block, symbol or alias is defined."""
    op, part = name.op, name.part
    holder: Op | None = None
    if name.role is Role.VALUE:
        value = name.value
        return value and Name(Role.VALUE, value.holder, value.slot, *value.holder.span(value.slot))
    if name.role is Role.SYMBOL and isinstance(part, Mark):
        holder = op if part is op.form.symbol and surely_defines_symbol(op) else _symbol_holder(op, part)
        return holder and Name(Role.SYMBOL, holder, holder.form.symbol, *holder.span(holder.form.symbol))
    if name.role in (Role.BLOCK, Role.ALIAS) and part is None:
        return name
    if name.role is Role.BLOCK and op.block:
        block = block_named(op.block.region, name.text)
        holder = block.label if block else None
    elif name.role is Role.ALIAS:
        alias = analysis.unit_at(name.start).aliases.get(name.text)
        holder = alias.op if alias else None
    return holder and Name(name.role, holder, None, *holder.span())


def definition_named(analysis: MlirAnalysis, name: Name) -> OpDef | ParametricDef | None:
    """What a dialect declares for the name of an op, a type or an attribute."""
    if name.role is Role.OP:
        return name.op.form.definition
    if name.role is not Role.DIALECT_NAME:
        return None
    registry, text = analysis.registry, name.text
    return registry.type(text[1:]) if text[0] == "!" else registry.attribute(text[1:])


def written_number(name: Name) -> int | None:
    """The 1 of `%x#1`."""
    numbers = name.op.form.numbers
    return numbers.get(name.part) if numbers and isinstance(name.part, int) else None


def _number_width(name: Name) -> int:
    number = written_number(name)
    return 0 if number is None else len(f"#{number}")


def _symbol_holder(op: Op, mark: Mark) -> Op | None:
    return find_symbol(op, mark.value) if mark.kind is MarkKind.SYMBOL else op
