"""The sections of a bytecode file, and the tables in them that the ops refer to."""

from __future__ import annotations

from enum import IntEnum
from typing import Final, NamedTuple

from mlird.bytecode.cursor import Budget, Cursor, Foreign, text_of
from mlird.text.encodings import BYTECODE_MAGIC

_LONGEST_PRODUCER: Final = 256
_TABLE_ROW: Final = 32
"""What a row of a table takes from the budget, so that their memory is bounded too."""
_IS_ALIGNED: Final = 0x80


class Version(IntEnum):
    """What each one added."""

    DIALECT_VERSIONS = 1
    LAZY_REGIONS = 2
    USE_ORDERS = 3
    OPTIONAL_ARGUMENT_LOCATIONS = 4
    PROPERTIES = 5
    SEGMENT_ARRAYS = 6


class Section(IntEnum):
    STRINGS = 0
    DIALECTS = 1
    ENTRIES = 2
    ENTRY_SIZES = 3
    IR = 4
    RESOURCES = 5
    RESOURCE_SIZES = 6
    DIALECT_VERSION = 7
    PROPERTIES = 8


class Stored(NamedTuple):
    """An attribute or a type."""

    dialect: str
    is_binary: bool
    data: Cursor


class Resource(NamedTuple):
    owner: str
    is_external: bool
    key: str
    kind: int
    data: Cursor


class OpName(NamedTuple):
    text: str
    was_registered: bool


def read_section(cursor: Cursor) -> tuple[int, Cursor]:
    head, size = cursor.byte(), cursor.number()
    if head & _IS_ALIGNED:
        cursor.align()
    return head & ~_IS_ALIGNED, cursor.part(size)


def _header(data: memoryview) -> tuple[int, str, Cursor]:
    cursor = Cursor(data, len(BYTECODE_MAGIC), len(data))
    version = cursor.number()
    name, is_ended, _ = bytes(data[cursor.position : cursor.position + _LONGEST_PRODUCER]).partition(b"\0")
    if not is_ended:
        raise cursor.fault("the name of its producer does not end")
    return version, text_of(cursor.part(len(name) + 1).rest()[:-1]), cursor


def producer_of(data: memoryview) -> str:
    return _header(data)[1]


class Container:
    def __init__(self, data: memoryview, budget: Budget) -> None:
        self.version, _, cursor = _header(data)
        self._budget = budget
        if self.version > max(Version):
            raise Foreign(f"it has version {self.version} of the format, and mlird reads up to {max(Version).value}")
        self._sections: dict[int, Cursor] = {}
        while cursor.left:
            number, content = read_section(cursor)
            if number in self._sections or number > max(Section):
                raise content.fault(f"it has a section {number} too many")
            self._sections[number] = content
        self._end = cursor
        self.strings = self._strings(self.section(Section.STRINGS))
        self.dialects: list[str] = []
        self.op_names = self._op_names(self.section(Section.DIALECTS))
        self.attributes, self.types = self._entries(self.section(Section.ENTRY_SIZES), self.section(Section.ENTRIES))
        self.resources = self._resources() if Section.RESOURCE_SIZES in self._sections else []
        self.handles = [each.key for each in self.resources if not each.is_external]
        listed = self._sections.get(Section.PROPERTIES)
        self._budget.reserve(listed.left * _TABLE_ROW if listed else 0)
        self.properties = listed.listed(lambda: listed.part(listed.number())) if listed and listed.left else []

    def section(self, wanted: Section) -> Cursor:
        if wanted not in self._sections:
            raise self._end.fault(f"it lacks its section of {wanted.name.lower().replace('_', ' ')}")
        return self._sections[wanted]

    def string(self, cursor: Cursor, index: int | None = None) -> str:
        return cursor.pick(self.strings, "string", index)

    def _strings(self, cursor: Cursor) -> list[str]:
        """Their sizes come first, from the last to the first. Each ends in a zero."""
        self._budget.reserve(cursor.left)
        sizes = cursor.listed(cursor.number)
        return [text_of(cursor.part(size).rest()[:-1]) for size in reversed(sizes)]

    def _op_names(self, cursor: Cursor) -> list[OpName]:
        def dialect() -> str:
            index, has_version = (
                cursor.flagged() if self.version >= Version.DIALECT_VERSIONS else (cursor.number(), False)
            )
            if has_version:
                read_section(cursor)
            return self.string(cursor, index)

        self.dialects = cursor.listed(dialect)
        if self.version >= Version.OPTIONAL_ARGUMENT_LOCATIONS:
            cursor.number()
        names = []
        while cursor.left:
            owner = cursor.pick(self.dialects, "dialect")
            for _ in range(cursor.bounded(cursor.number())):
                index, was_registered = (
                    cursor.flagged() if self.version >= Version.PROPERTIES else (cursor.number(), False)
                )
                mnemonic = self.string(cursor, index)
                self._budget.reserve(len(owner) + len(mnemonic) + _TABLE_ROW)
                names.append(OpName(f"{owner}.{mnemonic}" if mnemonic else owner, was_registered))
        return names

    def _entries(self, sizes: Cursor, content: Cursor) -> tuple[list[Stored], list[Stored]]:
        attributes, types = sizes.number(), sizes.number()
        self._budget.reserve(sizes.bounded(attributes + types) * _TABLE_ROW)
        found: list[Stored] = []
        while len(found) < attributes + types:
            owner = sizes.pick(self.dialects, "dialect")
            for size, is_binary in sizes.listed(sizes.flagged):
                if not size or len(found) == attributes + types:
                    raise sizes.fault("an attribute or a type is empty, or one too many")
                found.append(Stored(owner, is_binary, content.part(size)))
        return found[:attributes], found[attributes:]

    def _resources(self) -> list[Resource]:
        sizes, content, found = self.section(Section.RESOURCE_SIZES), self.section(Section.RESOURCES), []
        self._budget.reserve(sizes.left * _TABLE_ROW)
        external = sizes.number()
        while sizes.left:
            owner = self.string(sizes) if external else sizes.pick(self.dialects, "dialect")
            for _ in range(sizes.bounded(sizes.number())):
                key, size, kind = self.string(sizes), sizes.number(), sizes.byte()
                found.append(Resource(owner, external > 0, key, kind, content.part(size)))
            external = max(external - 1, 0)
        return found
