"""A declarative assembly format, as a tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

# The names under which the `operands` directive and its kin store what they read. No group can have these.
ALL_OPERANDS: Final = "*operands"
ALL_RESULTS: Final = "*results"
ALL_REGIONS: Final = "*regions"
ALL_SUCCESSORS: Final = "*successors"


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


def argument_name(element: Element) -> str:
    """What an element stands for: `x` for `$x`, `type($x)` and `ref($x)`; the text of a literal."""
    while isinstance(element, Directive) and element.arguments:
        element = element.arguments[0]
    if isinstance(element, Directive) and element.name in ("operands", "results", "regions", "successors"):
        return f"*{element.name}"
    if isinstance(element, Variable | Directive):
        return element.name
    return element.text if isinstance(element, Literal) else ""


def flattened(elements: Sequence[Element]) -> Iterator[Element]:
    """The elements and all inside them, in order."""
    for element in elements:
        yield element
        if isinstance(element, Directive | Custom):
            yield from flattened(element.arguments)
        elif isinstance(element, OptionalGroup):
            yield from flattened(element.present + element.absent)
        elif isinstance(element, Clauses):
            for clause in element.clauses:
                yield from flattened(clause)
