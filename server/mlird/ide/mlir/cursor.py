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
        return resolve(self.op, self.part) if self.role is Role.VALUE and isinstance(self.part, int) else None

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
        end = name.end + number_width(name)
        if name.start <= offset < end:
            return name
        if offset == end:
            touching = name
    return touching


def names_in(op: Op, only: Role | None = None, base: int | None = None) -> Iterator[Name]:
    """Those in the op's own text: slots, then marks, then its own name. `base` is the op's offset, if known."""
    form, base = op.form, op.offset if base is None else base
    if only in (None, Role.VALUE, Role.BLOCK):
        for slot, (place, name) in enumerate(zip(op.places(), op.names, strict=True)):
            own = Role.VALUE if name[0] == "%" else Role.BLOCK
            if only in (None, own) and (own is Role.VALUE or form.kind is not Kind.LABEL):
                yield Name(own, op, slot, base + place, base + place + len(name))
        if only is Role.VALUE:
            return
    for mark in form.marks:
        if (role := ROLES.get(mark.kind)) and only in (None, role):
            yield Name(role, op, mark, base + op.place(mark.start), base + op.place(mark.end))
    if form.name_end and (role := HEAD_ROLES.get(form.kind)) and only in (None, role):
        yield Name(role, op, None, base + op.place(form.name_start), base + op.place(form.name_end))


def declaration_of(analysis: MlirAnalysis, name: Name) -> Name | None:
    """Where a value, block, symbol or alias is defined."""
    op, part, role = name.op, name.part, name.role
    if value := name.value:
        return declaration_of_value(value)
    if role is Role.SYMBOL and isinstance(part, Mark):
        is_own = part.kind is MarkKind.SYMBOL_DEFINITION or (part is op.form.symbol and surely_defines_symbol(op))
        if is_own:
            return name
        holder = find_symbol(op, part.value)
        return _name(role, holder, holder.form.symbol) if holder else None
    if role in (Role.BLOCK, Role.ALIAS) and part is None:
        return name
    if role is Role.BLOCK and op.block:
        block = block_named(op.block.region, name.text)
        return _name(role, block.label, None) if block and block.label else None
    alias = analysis.tree_at(name.start).aliases.get(name.text) if role is Role.ALIAS else None
    return _name(role, alias.op, None) if alias else None


def declaration_of_value(value: Value) -> Name:
    return _name(Role.VALUE, value.holder, value.slot)


def bare_parameters(op: Op) -> range:
    """The slots that name the parameters of a function without a body. They are no values, as no block holds them."""
    form = op.form
    is_declaration = form.certain and form.has_trait("FunctionOpInterface") and not form.generic and not form.operands
    has_body = any(region.width for region in op.regions)
    return range(len(form.result_counts), len(op.names)) if is_declaration and not has_body else range(0)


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


def number_width(name: Name) -> int:
    number = written_number(name)
    return 0 if number is None else len(f"#{number}")


def _name(role: Role, op: Op, part: int | Mark | None) -> Name:
    return Name(role, op, part, *op.span(part))
