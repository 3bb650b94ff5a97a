"""IR as rows of text, with each name bound to its value.

The parser would tell more, but only of dialects that it knows, and at several times the cost. A comparison needs
no more than the lines, the braces and the names.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from mlird.passes.lines import LABEL, Aliases, Line, LineReader
from mlird.skeleton.patterns import NOT_CODE

NONE = -1

_NEW_UNIT = re.compile(r"^(?=// -----)", re.MULTILINE)
_ALIAS_START = re.compile(r"[ \t]*+[#!][A-Za-z_][\w$-]*+[ \t]*+=")
_NOT_BRACKETS = re.compile(rf"{NOT_CODE.pattern}|->|[<>]=")


class Passage(NamedTuple):
    text: str
    aliases: Aliases
    section: int = 0
    line: int = 0
    shift: int = 0


class Row:
    """A line that is not blank. Other rows are named by their index, and values by a number."""

    __slots__ = ("head", "line", "number", "parent", "passage", "scope", "shape", "tail", "text", "values")

    def __init__(self, text: str, line: Line, passage: Passage, number: int) -> None:
        self.text, self.line, self.passage = text, line, passage
        self.number = number
        """Of its line in the file, from 0."""
        self.shape = passage.aliases.shape(line)
        self.values: list[int] = []
        """One for each of the line's names. Blocks are values too."""
        self.head = NONE
        """The first row of its op."""
        self.tail: list[int] = []
        """The op's other rows: closing braces, and whatever else continues it."""
        self.parent = NONE
        """The first row of the op around it."""
        self.scope = NONE
        """The first row of the nearest op around it that defines a symbol."""


class _Braces:
    """The names between one pair of braces."""

    __slots__ = ("arguments", "defined", "has_region", "head", "maybe", "owner", "scope", "waiting")

    def __init__(self, owner: int, scope: int) -> None:
        self.owner, self.scope = owner, scope
        self.defined: dict[str, int] = {}
        self.head = NONE
        self.has_region = False
        self.arguments: dict[str, int] = {}
        """The unknown names in the op that is being read: arguments if it has a region, else early uses."""
        self.waiting: dict[str, int] = {}
        """Used before their definition."""
        self.maybe: dict[str, int] = {}
        """Taken for arguments, unless a definition follows."""

    def end_op(self) -> None:
        if self.arguments:
            (self.maybe if self.has_region else self.waiting).update(self.arguments)
            self.arguments = {}
        self.has_region = False


class Listing:
    def __init__(self, passages: Iterable[Passage], reader: LineReader) -> None:
        self.rows: list[Row] = []
        self.definers: list[int] = []
        """The row that defines each value, or else first names it."""
        self.names: list[str] = []
        self.tables: list[Aliases] = []
        self._open = [_Braces(NONE, NONE)]
        for passage in passages:
            if passage.aliases not in self.tables[-2:]:
                self.tables.append(passage.aliases)
            for number, text in enumerate(passage.text.split("\n"), passage.line):
                if (code := text.strip()) and (line := reader.read(code)).shape:
                    self._add(Row(text.rstrip(), line, passage, number))

    @classmethod
    def of_file(cls, text: str, reader: LineReader) -> Listing:
        """Its aliases may stand anywhere, and hold up to the next `// -----`."""
        return cls(_units(text), reader)

    @cached_property
    def uses(self) -> list[list[int]]:
        """The values that each row names and does not define."""
        definers = self.definers
        return [[each for each in row.values if definers[each] != index] for index, row in enumerate(self.rows)]

    @cached_property
    def users(self) -> dict[int, list[tuple[int, int]]]:
        """For each value, the rows that use it, with its place among their uses."""
        found: dict[int, list[tuple[int, int]]] = {}
        for index, uses in enumerate(self.uses):
            for place, value in enumerate(uses):
                found.setdefault(value, []).append((index, place))
        return found

    def defined(self, index: int) -> list[int]:
        return [each for each in self.rows[index].values if self.definers[each] == index]

    def location(self, index: int) -> str:
        """Of the op that starts in a row, without aliases. Empty if it is unknown."""
        row = self.rows[index]
        last = self.rows[row.tail[-1]] if row.tail else row
        location = last.line.location and last.passage.aliases.expand(last.line.location)
        return "" if location == "unknown" else location

    def _add(self, row: Row) -> None:
        index, line, opened = len(self.rows), row.line, self._open
        self.rows.append(row)
        for _ in range(min(line.closes, len(opened) - 1)):
            inner = opened.pop()
            inner.end_op()
            if inner.scope == opened[-1].scope:
                opened[-1].waiting.update(each for each in inner.waiting.items() if each[0][0] != LABEL)
        braces = opened[-1]
        if line.op or braces.head == NONE:
            braces.end_op()
            braces.head = index
        else:
            self.rows[braces.head].tail.append(index)
        row.head, row.parent, row.scope = braces.head, braces.owner, braces.scope
        for name in line.names[: line.results]:
            value = braces.waiting.pop(name, NONE)
            value = braces.maybe.pop(name, NONE) if value == NONE else value
            value = self._new_value(name, index) if value == NONE else value
            braces.defined[name], self.definers[value] = value, index
            row.values.append(value)
        for name in line.names[line.results :]:
            row.values.append(self._value(name, index))
        braces.has_region = braces.has_region or line.opens > 0 or line.op.endswith("func")
        for _ in range(line.opens):
            opened.append(_Braces(braces.head, braces.head if self.rows[braces.head].line.symbol else braces.scope))

    def _value(self, name: str, index: int) -> int:
        innermost = self._open[-1]
        for braces in [innermost] if name[0] == LABEL else reversed(self._open):
            for names in (braces.defined, braces.arguments, braces.waiting):
                if name in names:
                    return names[name]
        value = self._new_value(name, index)
        (innermost.waiting if name[0] == LABEL else innermost.arguments)[name] = value
        return value

    def _new_value(self, name: str, index: int) -> int:
        self.definers.append(index)
        self.names.append(name)
        return len(self.names) - 1


def _units(text: str) -> Iterator[Passage]:
    number = 0
    for unit in _NEW_UNIT.split(text):
        lines, definitions, depth = unit.split("\n"), [], 0
        for index, line in enumerate(lines):
            if depth > 0 or _ALIAS_START.match(line):
                code = NOT_CODE.sub(lambda found: found[0] if found[0][0] == '"' else "", line).strip()
                definitions.append(f" {code}" if depth > 0 else f"\n{code}")
                brackets = _NOT_BRACKETS.sub("", code)
                depth += sum(map(brackets.count, "([{<")) - sum(map(brackets.count, ")]}>"))
                # A bracket that is never closed must not hide the ops below it.
                following = lines[index + 1][:1] if index + 1 < len(lines) else ""
                depth = max(depth, 0) if following and following in " \t)]}>" else 0
                lines[index] = ""
        yield Passage("\n".join(lines), Aliases("".join(definitions)), 0, number)
        number += len(lines) - 1
