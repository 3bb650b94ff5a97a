"""A declarative assembly format, as a tree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Literal:
    """A keyword or punctuation."""

    text: str


@dataclass(frozen=True, slots=True)
class Space:
    """A hint for printing: an empty text joins two tokens, else it is a space or a line break."""

    text: str


@dataclass(frozen=True, slots=True)
class Variable:
    """An operand, attribute, result, region, successor or parameter, without its `$`."""

    name: str


@dataclass(frozen=True, slots=True)
class Directive:
    """`attr-dict`, `type(...)`, `functional-type(...)`, `operands`, `ref(...)`, `struct(...)` and their kin."""

    name: str
    arguments: tuple[Element, ...] = ()


@dataclass(frozen=True, slots=True)
class Custom:
    """`custom<name>(arguments)`. A string argument is a `Literal`, empty unless it is one plain word."""

    name: str
    arguments: tuple[Element, ...]


@dataclass(frozen=True, slots=True)
class OptionalGroup:
    """`(present)?` or `(present):(absent)?`. The first element of `present` decides which is read."""

    present: tuple[Element, ...]
    absent: tuple[Element, ...]
    anchor: Element
    """The element that carries the `^`."""
    inverted: bool = False
    """The anchor is in `absent`."""


@dataclass(frozen=True, slots=True)
class Clauses:
    """`oilist(...)`: clauses in any order, each at most once, each starting with a `Literal`."""

    clauses: tuple[tuple[Element, ...], ...]


Element: TypeAlias = Literal | Space | Variable | Directive | Custom | OptionalGroup | Clauses
Format: TypeAlias = tuple[Element, ...]
