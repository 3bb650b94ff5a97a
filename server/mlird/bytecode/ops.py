"""Writes the ops of a bytecode file in generic form."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import count
from typing import Final

from mlird.bytecode.builtin import results_text
from mlird.bytecode.container import OpName, Section, Version, read_section
from mlird.bytecode.entries import Entries, Reader
from mlird.bytecode.properties import properties_text
from mlird.ir.attributes import quoted
from mlird.ir.registry import Registry


class _Has:
    ATTRIBUTES: Final = 1
    RESULTS: Final = 2
    OPERANDS: Final = 4
    SUCCESSORS: Final = 8
    REGIONS: Final = 16
    USE_ORDERS: Final = 32
    PROPERTIES: Final = 64


@dataclass(slots=True)
class _Value:
    name: str
    type: str = ""
    """Empty until its definition is read, which may be after its first use."""


@dataclass(slots=True)
class _Scope:
    """A region's values have the numbers from `first` up to `end`, which follow those of the regions around it."""

    outer: _Scope | None
    first: int
    end: int
    blocks: int
    defined: int = 0
    values: dict[int, _Value] = field(default_factory=dict)


class OpWriter:
    def __init__(self, entries: Entries, registry: Registry) -> None:
        self._entries, self._file, self._registry = entries, entries.file, registry
        self._lines: list[str] = []
        self._unfinished: list[tuple[int, list[_Value], str]] = []
        """The lines that lack the types of their operands and all that follows."""
        self._numbers = count()
        self._properties: dict[tuple[OpName, int], str] = {}

    def lines(self) -> list[str]:
        r = Reader(self._file.section(Section.IR), self._entries)
        self._block(r, _Scope(None, 0, 0, 1), 0, "")
        for index, operands, rest in self._unfinished:
            self._lines[index] += ", ".join(self._entries.budget.spend(each.type) for each in operands) + rest
        return self._lines

    def _write(self, line: str) -> None:
        self._lines.append(self._entries.budget.spend(line))

    def _value(self, r: Reader, innermost: _Scope, number: int) -> _Value:
        scope: _Scope | None = innermost
        while scope and number < scope.first:
            scope = scope.outer
        if scope is None or number >= scope.end:
            raise r.fault(f"there is no value {number}")
        if number not in scope.values:
            scope.values[number] = _Value(f"%{next(self._numbers)}")
        return scope.values[number]

    def _define(self, r: Reader, scope: _Scope, type: str) -> _Value:
        value = self._value(r, scope, scope.first + scope.defined)
        value.type = type
        scope.defined += 1
        return value

    def _region(self, r: Reader, outer: _Scope | None, indent: str) -> None:
        blocks, first = r.bounded(r.number()), outer.end if outer else 0
        if blocks:
            scope = _Scope(outer, first, first + r.bounded(r.number()), blocks)
            with self._entries.budget:
                for index in range(blocks):
                    self._block(r, scope, index, f"{indent}  ")
            if len(scope.values) > scope.defined:
                raise r.fault("a value is used, but never defined")

    def _block(self, r: Reader, scope: _Scope, index: int, indent: str) -> None:
        def argument() -> str:
            is_optional = self._file.version >= Version.OPTIONAL_ARGUMENT_LOCATIONS
            number, has_location = r.flagged() if is_optional else (r.number(), True)
            value = self._define(r, scope, r.type(number).text)
            return f"{value.name}: {value.type}{_location(r) if has_location else ''}"

        ops, has_arguments = r.flagged()
        arguments = r.listed(argument) if has_arguments else []
        if has_arguments and self._file.version >= Version.USE_ORDERS and r.byte():
            _skip_use_orders(r, len(arguments))
        if indent and (index or arguments or not ops):
            self._write(f"{indent[2:]}^bb{index}{f'({_joined(arguments)})' if arguments else ''}:")
        for _ in range(r.bounded(ops)):
            self._op(r, scope, indent)

    def _op(self, r: Reader, scope: _Scope, indent: str) -> None:
        name, has, location = r.pick(self._file.op_names, "op name"), r.byte(), _location(r)
        attributes = r.attribute_of("Dictionary").text if has & _Has.ATTRIBUTES else "{}"
        properties = self._properties_of(r, name) if has & _Has.PROPERTIES else ""
        types = [each.text for each in r.listed(r.type)] if has & _Has.RESULTS else []
        operands = r.listed(lambda: self._value(r, scope, r.number())) if has & _Has.OPERANDS else []
        targets = r.listed(lambda: f"^bb{r.pick(range(scope.blocks), 'block')}") if has & _Has.SUCCESSORS else []
        if has & _Has.USE_ORDERS:
            _skip_use_orders(r, len(types))
        regions, is_isolated = r.flagged() if has & _Has.REGIONS else (0, False)
        results = _joined([self._define(r, scope, each).name for each in types])

        line = f"{indent}{results}{results and ' = '}{quoted(name.text)}({_joined([each.name for each in operands])})"
        line += f"[{_joined(targets)}]" * bool(targets) + (properties and f" <{properties}>")
        if regions and is_isolated and self._file.version >= Version.LAZY_REGIONS:
            r = Reader(read_section(r)[1], self._entries)
        for index in range(r.bounded(regions)):
            self._write(f"{indent}}}, {{" if index else f"{line} ({{")
            self._region(r, None if is_isolated else scope, indent)
        self._write(f"{f'{indent}}})' if regions else line}{f' {attributes}' * (attributes != '{}')} : (")
        self._unfinished.append((len(self._lines) - 1, operands, f") -> {results_text(types)}{location}"))

    def _properties_of(self, r: Reader, name: OpName) -> str:
        stored = r.pick(self._file.properties, "list of properties")
        if (key := (name, stored.position)) not in self._properties:
            self._properties[key] = properties_text(Reader(stored, self._entries), name, self._registry)
        return self._properties[key]


def _joined(parts: list[str]) -> str:
    return ", ".join(parts)


def _location(r: Reader) -> str:
    return f" loc({r.location()})"


def _skip_use_orders(r: Reader, values: int) -> None:
    """Text has no place for the order in which a value's uses are listed."""
    for _ in range(r.bounded(r.number()) if values > 1 else 1):
        if values > 1:
            r.number()
        for _ in range(r.bounded(r.flagged()[0])):
            r.number()
