"""Toy's syntax tree.

A file is a flat run of pieces: the header of a definition, a statement, a member or a closing brace. Nodes count
their offsets from their piece, so an edit moves a piece by changing one number.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlird.toy.findings import ToyFinding


class Context(Enum):
    TOP = auto()
    BODY = auto()
    MEMBERS = auto()


@dataclass(eq=False, slots=True, repr=False)
class Piece:
    """The unit of parsing. It starts where the one before it ends, so it owns the blanks and comments above it."""

    start: int
    context: Context
    node: Node = field(init=False)
    after: Context = field(init=False)
    length: int = 0
    lookahead: int = 0
    """How far from `start` the parser looked. An edit up to there may change the piece."""
    fault: ToyFinding | None = None
    is_damaged: bool = False
    """Its node was salvaged. A piece that lacks only its terminator has a fault, but is not damaged."""
    doubts: frozenset[str] = frozenset()
    """Names that a damaged piece may have been meant to declare."""

    @property
    def end(self) -> int:
        return self.start + self.length


@dataclass(eq=False, slots=True, repr=False)
class Node:
    piece: Piece
    begin: int
    finish: int

    @property
    def start(self) -> int:
        return self.piece.start + self.begin

    @property
    def end(self) -> int:
        return self.piece.start + self.finish

    def children(self) -> Iterator[Node]:
        for slot in fields(self):
            value = getattr(self, slot.name)
            if isinstance(value, Node):
                yield value
            elif isinstance(value, list):
                yield from value


@dataclass(eq=False, slots=True, repr=False)
class Token(Node):
    """Names and numbers are also the leaves of expressions."""

    type: str
    text: str
    starts_line: bool = False


@dataclass(eq=False, slots=True, repr=False)
class Binary(Node):
    left: Node
    operator: Token
    right: Node


@dataclass(eq=False, slots=True, repr=False)
class Call(Node):
    callee: Token
    arguments: list[Node]


@dataclass(eq=False, slots=True, repr=False)
class Group(Node):
    inner: Node


@dataclass(eq=False, slots=True, repr=False)
class TensorLiteral(Node):
    elements: list[Node]


@dataclass(eq=False, slots=True, repr=False)
class StructLiteral(Node):
    elements: list[Node]


@dataclass(eq=False, slots=True, repr=False)
class Shape(Node):
    sizes: list[Token]


@dataclass(eq=False, slots=True, repr=False)
class Declaration(Node):
    """A local variable or, with no initializer, a parameter or a member."""

    struct: Token | None
    name: Token
    shape: Shape | None = None
    initializer: Node | None = None


@dataclass(eq=False, slots=True, repr=False)
class Return(Node):
    value: Node | None


@dataclass(eq=False, slots=True, repr=False)
class Evaluation(Node):
    """An expression that stands as a statement."""

    value: Node


@dataclass(eq=False, slots=True, repr=False)
class FunctionHeader(Node):
    name: Token | None
    parameters: list[Declaration]


@dataclass(eq=False, slots=True, repr=False)
class StructHeader(Node):
    name: Token | None


@dataclass(eq=False, slots=True, repr=False)
class Damaged(Node):
    """What is left of text that does not parse: the name that it declares, and the names that it uses."""

    declaration: Declaration | None
    mentions: list[Node]


class NestedDefinition(Damaged):
    """A whole function or struct that stands inside a function."""

    __slots__ = ()


def span(first: Node, last: Node) -> tuple[Piece, int, int]:
    """The leading fields of a node that runs from `first` to `last`."""
    return first.piece, first.begin, last.finish


def walk(root: Node, *, into_literals: bool = True) -> Iterator[Node]:
    """`root` and all nodes below it, in no particular order."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, Token) and (into_literals or not isinstance(node, TensorLiteral)):
            pending += node.children()


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.inner
    return node


def is_name(node: Node) -> bool:
    return isinstance(node, Token) and node.type == "NAME"
