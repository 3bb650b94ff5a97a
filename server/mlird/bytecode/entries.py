"""Turns the attributes and types of a bytecode file into text, each once and only if it is used."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from mlird.bytecode.container import Container, Stored
from mlird.bytecode.cursor import Budget, Cursor, Foreign, text_of
from mlird.text.regex import regex

_DISTINCT = regex(r"\bdistinct\[\d+\]<")


class Entry(NamedTuple):
    text: str
    kind: str = ""
    """A builtin attribute's class without `Attr`, or a dialect's `#name`. Empty if it is not known."""
    bare: str = ""
    """How it is written inside another of its family."""
    shape: Sequence[int] | None = None
    element: str = ""


Decoders: TypeAlias = Mapping[int, Callable[["Reader"], Entry]]
"""By the code that an entry starts with."""


class Encodings(NamedTuple):
    """Those of one dialect."""

    attributes: Decoders
    types: Decoders


class Entries:
    def __init__(
        self, file: Container, budget: Budget, encodings: Mapping[str, Encodings], keeps_weights: bool
    ) -> None:
        self.file, self.budget, self.keeps_weights = file, budget, keeps_weights
        self.locations: list[str] = []
        """The definitions of their aliases, each after those that it uses."""
        self.has_location_attribute = False
        self._encodings = encodings
        self._known: dict[int, Entry] = {}
        self._unnumbered = 0

    def entry(self, stored: Stored, is_type: bool) -> Entry:
        found = self._known.get(stored.data.position)
        if found is None:
            with self.budget:
                found = self._decoded(stored, is_type) if stored.is_binary else self._written(stored)
            self._known[stored.data.position] = found
        self.budget.spend(found.text)
        return found

    def _decoded(self, stored: Stored, is_type: bool) -> Entry:
        reader, encodings = Reader(stored.data, self), self._encodings.get(stored.dialect)
        decode = encodings and (encodings.types if is_type else encodings.attributes).get(reader.number())
        found = decode(reader) if decode else None
        if found is None or reader.left:
            raise Foreign(
                f"the dialect '{stored.dialect}' encodes {'a type' if is_type else 'an attribute'} in its own way"
            )
        return found

    def _written(self, stored: Stored) -> Entry:
        self.budget.reserve(stored.data.left)
        text = text_of(stored.data.copy().rest()[:-1])
        # Each such entry counts from 0, so MLIR itself reads equal numbers in two of them as one attribute.
        self._unnumbered += bool(_DISTINCT.search(text))
        if self._unnumbered > 1:
            raise Foreign(f"the dialect '{stored.dialect}' holds distinct attributes that can't be told apart")
        if text.startswith("loc("):
            return self.location(text[4:-1])
        return Entry(text, bare=text)

    def location(self, inner: str) -> Entry:
        alias = f"#loc{len(self.locations)}"
        self.locations.append(f"{alias} = loc({inner})")
        return Entry(alias, "Location", inner if inner == "unknown" else alias)


class Reader(Cursor):
    """A cursor that can follow references."""

    def __init__(self, at: Cursor, entries: Entries) -> None:
        super().__init__(at.data, at.position, at.end)
        self.entries = entries

    def string(self) -> str:
        return self.entries.budget.spend(self.entries.file.string(self))

    def blob(self) -> memoryview:
        return self.part(self.number()).rest()

    def numbers(self) -> list[int]:
        return self.listed(self.signed)

    def type(self, index: int | None = None) -> Entry:
        return self.entries.entry(self.pick(self.entries.file.types, "type", index), is_type=True)

    def attribute(self, index: int | None = None) -> Entry:
        found = self._any_attribute(index)
        self.entries.has_location_attribute |= found.kind == "Location"
        return found

    def optional_attribute(self) -> Entry | None:
        index, is_there = self.flagged()
        if index and not is_there:
            raise self.fault("an absent attribute has a number")
        return self.attribute(index) if is_there else None

    def attribute_of(self, kind: str) -> Entry:
        found = self._any_attribute(None)
        if found.kind != kind:
            raise self.fault(f"expected an attribute of the kind {kind}")
        return found

    def location(self) -> str:
        return self.attribute_of("Location").bare

    def _any_attribute(self, index: int | None) -> Entry:
        return self.entries.entry(self.pick(self.entries.file.attributes, "attribute", index), is_type=False)
