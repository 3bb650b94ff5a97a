"""A declarative assembly format, as a tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Final, TypeAlias

from mlird.ir.records import Record

# The names under which the `operands` directive and its kin store what they read. No group can have these.
ALL_OPERANDS: Final = "*operands"
ALL_RESULTS: Final = "*results"
ALL_REGIONS: Final = "*regions"
ALL_SUCCESSORS: Final = "*successors"


class Literal(Record):
    """A keyword or punctuation."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text: Final = text

    def parts(self) -> tuple[object, ...]:
        return (self.text,)


class Space(Record):
    """A hint for printing: an empty text joins two tokens, else it is a space or a line break."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text: Final = text

    def parts(self) -> tuple[object, ...]:
        return (self.text,)


class Variable(Record):
    """An operand, attribute, result, region, successor or parameter, without its `$`."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name: Final = name

    def parts(self) -> tuple[object, ...]:
        return (self.name,)


class Directive(Record):
    """`attr-dict`, `type(...)`, `functional-type(...)`, `operands`, `ref(...)`, `struct(...)` and their kin."""

    __slots__ = ("arguments", "name")

    def __init__(self, name: str, arguments: tuple[Element, ...] = ()) -> None:
        self.name: Final = name
        self.arguments: Final = arguments

    def parts(self) -> tuple[object, ...]:
        return self.name, self.arguments


class Custom(Record):
    """`custom<name>(arguments)`. A string argument is a `Literal`, empty unless it is one plain word."""

    __slots__ = ("arguments", "name")

    def __init__(self, name: str, arguments: tuple[Element, ...]) -> None:
        self.name: Final = name
        self.arguments: Final = arguments

    def parts(self) -> tuple[object, ...]:
        return self.name, self.arguments


class OptionalGroup(Record):
    """`(present)?` or `(present):(absent)?`. The first element of `present` decides which is read."""

    __slots__ = ("absent", "anchor", "inverted", "present")

    def __init__(
        self, present: tuple[Element, ...], absent: tuple[Element, ...], anchor: Element, inverted: bool = False
    ) -> None:
        self.present: Final = present
        self.absent: Final = absent
        self.anchor: Final = anchor
        """The element that carries the `^`."""
        self.inverted: Final = inverted
        """The anchor is in `absent`."""

    def parts(self) -> tuple[object, ...]:
        return self.present, self.absent, self.anchor, self.inverted


class Clauses(Record):
    """`oilist(...)`: clauses in any order, each at most once, each starting with a `Literal`."""

    __slots__ = ("clauses",)

    def __init__(self, clauses: tuple[tuple[Element, ...], ...]) -> None:
        self.clauses: Final = clauses

    def parts(self) -> tuple[object, ...]:
        return (self.clauses,)


Element: TypeAlias = Literal | Space | Variable | Directive | Custom | OptionalGroup | Clauses
Format: TypeAlias = tuple[Element, ...]


def argument_name(element: Element) -> str:
    """What an element stands for: `x` for `$x`, `type($x)` and `ref($x)`; the text of a literal."""
    while isinstance(element, Directive) and element.arguments:
        element = element.arguments[0]
    if isinstance(element, Directive) and element.name in ("operands", "results", "regions", "successors"):
        return f"*{element.name}"
    if isinstance(element, (Variable, Directive)):
        return element.name
    return element.text if isinstance(element, Literal) else ""


def flattened(elements: Sequence[Element]) -> Iterator[Element]:
    """The elements and all inside them, in order."""
    for element in elements:
        yield element
        if isinstance(element, (Directive, Custom)):
            yield from flattened(element.arguments)
        elif isinstance(element, OptionalGroup):
            yield from flattened(element.present + element.absent)
        elif isinstance(element, Clauses):
            for clause in element.clauses:
                yield from flattened(clause)
