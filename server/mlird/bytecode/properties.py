"""Reads an op's properties as ODS encodes them. They have no names there, so the op's definition gives them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Final, TypeAlias

from mlird.bytecode.container import OpName, Version
from mlird.bytecode.cursor import Foreign, Malformed
from mlird.bytecode.elements import scalar_text
from mlird.bytecode.entries import Entry, Reader
from mlird.ir.attributes import name_text
from mlird.ir.definitions import Field, OpDef, Spelling
from mlird.ir.registry import Registry

_ABSENT: Final = 1
"""The byte of an optional attribute that is not there."""
_ALWAYS_BINARY: Final = ("Array", "Dictionary", "Integer", "String", "SymbolRef", "Type", "Unit")
_MOST_CHANGES: Final = 3
_NEWEST: Final = {"stablehlo.custom_call": "result_tilings", "func.func": "no_inline"}
"""The only attribute that older versions lack, where several would fit."""

_Reading: TypeAlias = frozenset[tuple[str, str]]


class _Misfit(Exception):
    pass


def properties_text(r: Reader, name: OpName, registry: Registry) -> str:
    """What stands between `<` and `>`."""
    if not name.was_registered:
        return r.attribute().text
    definition, dialect = registry.op(name.text), name.text.partition(".")[0]
    if definition is None:
        raise Foreign(f"only the dialect '{dialect}' knows the properties of '{name.text}'")
    readings = _Layout(r, definition).readings()
    if len(readings) != 1:
        raise Foreign(f"its version of the dialect '{dialect}' gives '{name.text}' other properties than mlird's")
    listed = ", ".join(name_text(key) + f" = {value}" * (value != "unit") for key, value in sorted(readings.pop()))
    return listed and f"{{{listed}}}"


class _Layout:
    """Attributes by name, then native properties as declared, then the sizes of segments.

    Another version may have a few optional attributes more, or fewer. It is read if all ways to fit it in agree.
    """

    def __init__(self, r: Reader, definition: OpDef) -> None:
        self._start, self._definition = r, definition
        groups = {"operand": len(definition.operands), "result": len(definition.results)}
        sized = {kind: size for kind, size in groups.items() if f"AttrSized{kind.title()}Segments" in definition.traits}
        has_arrays = r.entries.file.version >= Version.SEGMENT_ARRAYS
        order = {name: name for name, field in definition.fields.items() if not field.is_property}
        order |= {} if has_arrays else {f"{kind}_segment_sizes": f"{kind}SegmentSizes" for kind in sized}
        self._names = [name for _, name in sorted(order.items())]
        self._segments = sized if has_arrays else {}
        self._known: dict[tuple[int, int, int], set[_Reading]] = {}

    def readings(self) -> set[_Reading]:
        start = self._start.position
        changes = range(-_MOST_CHANGES, _MOST_CHANGES + 1)
        return self._from(0, start, 0) or {reading for extra in changes for reading in self._from(0, start, extra)}

    def _from(self, index: int, position: int, extra: int) -> set[_Reading]:
        """`extra` counts the unknown attributes that are yet to come, or if negative the known ones that won't."""
        if (key := (index, position, extra)) not in self._known:
            self._known[key] = set(islice(set(self._ways(index, position, extra)), 2))
        return self._known[key]

    def _ways(self, index: int, position: int, extra: int) -> Iterator[_Reading]:
        r = Reader(self._start, self._start.entries)
        r.position = position
        if extra > 0 and r.left and r.data[position] == _ABSENT:
            yield from self._from(index, position + 1, extra - 1)
        name = self._names[index] if index < len(self._names) else None
        field = self._definition.fields.get(name or "")
        if extra < 0 and field and field.optional and _NEWEST.get(self._definition.name, name) == name:
            yield from self._from(index + 1, position, extra + 1)
        with suppress(_Misfit, Malformed):
            if name:
                value = _attribute(r, field)
                yield from (
                    rest | {(name, value)} if value else rest for rest in self._from(index + 1, r.position, extra)
                )
            elif not extra:
                yield self._tail(r)

    def _tail(self, r: Reader) -> _Reading:
        found = {name: _native(r, field) for name, field in self._definition.fields.items() if field.is_property}
        found |= {f"{kind}SegmentSizes": _sizes(r, groups) for kind, groups in self._segments.items()}
        if r.left:
            raise _Misfit
        return frozenset((name, value) for name, value in found.items() if value)


def _attribute(r: Reader, field: Field | None) -> str | None:
    found = r.optional_attribute() if field and field.optional else r.attribute()
    if found and not (_fits(found, field) if field else found.kind == "DenseArray"):
        raise _Misfit
    return found.text if found else None


def _fits(found: Entry, field: Field) -> bool:
    if field.spelling is Spelling.DIALECT_ATTRIBUTE and field.constraint.definition:
        return found.text.startswith("#") and found.kind in ("", f"#{field.constraint.definition}")
    if not found.kind and field.storage in _ALWAYS_BINARY:
        return False
    return not found.kind or field.storage in ("", "Typed", found.kind)


def _native(r: Reader, field: Field) -> str | None:
    if field.is_boxed:
        return f"[{_integer(r, field)}]" if r.byte() else "[]"
    if field.spelling is Spelling.UNIT:
        return "unit" if r.byte() else None
    return _integer(r, field)


def _integer(r: Reader, field: Field) -> str:
    if field.spelling not in (Spelling.ENUM, Spelling.INTEGER) or not (field.value_type or field.is_boxed):
        raise _Misfit
    scalar = field.value_type.text if field.value_type else "i64"
    return f"{scalar_text(r.number(), scalar)} : {scalar}"


def _sizes(r: Reader, groups: int) -> str:
    """Either the first few, or those that are not 0, each with its index in its low bits."""
    (count, is_sparse), sizes = r.flagged(), [0] * groups
    bits = r.number() if is_sparse and count else 0
    for position in range(r.bounded(count)):
        value = r.number()
        index = value % (1 << min(bits, 8)) if is_sparse else position
        if index >= groups:
            raise _Misfit
        sizes[index] = value >> min(bits, 8)
    return f"array<i32: {', '.join(map(str, sizes))}>"
