"""What a Toy file means: its structs and functions, their names, and each body as a list of operations."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from mlird.toy.findings import ToyFinding
from mlird.toy.tree import Call, Context, Node, Piece, Token
from mlird.toy.types import StructType, Type

BUILTINS = ("print", "transpose")


class Kind(Enum):
    UNKNOWN = auto()
    PARAMETER = auto()
    CONSTANT = auto()
    ADD = auto()
    MUL = auto()
    TRANSPOSE = auto()
    RESHAPE = auto()
    ACCESS = auto()
    CALL = auto()
    PRINT = auto()
    EXPECT_STRUCT = auto()
    """Passes its operand on, if that has the layout that a declaration names."""


@dataclass(eq=False, slots=True, repr=False)
class Op:
    kind: Kind
    node: Node
    """The expression or declaration that it comes from."""
    operands: tuple[Op, ...] = ()
    type: Type | None = None
    """The type that the text gives to a parameter, constant, reshape or expected struct."""
    position: int = 0
    """Which parameter or member."""


@dataclass(eq=False, slots=True, repr=False)
class Slot:
    """A name that holds a value."""

    name: Token
    struct: Struct | None
    unsure: bool
    """Its declaration is faulty, so it may be a struct even though `struct` is None."""


@dataclass(eq=False, slots=True, repr=False)
class Variable(Slot):
    value: Op
    declaration: Node
    is_parameter: bool = False


@dataclass(eq=False, slots=True, repr=False)
class Member(Slot):
    owner: Struct
    position: int


@dataclass(eq=False, repr=False)
class Definition:
    pieces: list[Piece]
    """From the header to the closing brace, if it has one."""
    name: Token | None = None
    names: dict[Token, Symbol] = field(default_factory=dict)
    """What each name in the definition stands for, where it is declared too."""
    findings: list[ToyFinding] = field(default_factory=list)

    @property
    def header(self) -> Node:
        return self.pieces[0].node

    @property
    def start(self) -> int:
        return self.header.start

    @property
    def end(self) -> int:
        return self.pieces[-1].end

    @property
    def is_closed(self) -> bool:
        return self.pieces[-1].after is Context.TOP

    @property
    def title(self) -> str:
        return self.name.text if self.name else "?"


@dataclass(eq=False, repr=False)
class Struct(Definition):
    members: dict[str, Member] = field(default_factory=dict)
    layout: StructType | None = None
    is_damaged: bool = False


@dataclass(eq=False, repr=False)
class Function(Definition):
    structs_above: int = 0
    parameters: list[Variable] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    """The parameters, then the locals."""
    ops: list[Op] = field(default_factory=list)
    """What runs, in order. Damaged and unreachable statements add nothing."""
    values: dict[Node, Op] = field(default_factory=dict)
    calls: list[tuple[Call, Op | None]] = field(default_factory=list)
    """Every call of a user's function, with its op if it runs."""
    exit: Node | None = None
    """The first `return`."""
    result: Op | None = None
    may_return_value: bool = False
    """It has a result, or a fault that may hide one."""
    callees: dict[Op, Function] = field(default_factory=dict)
    """The calls that shape inference can follow."""
    specializations: dict[Arguments, Specialization] = field(default_factory=dict)

    @property
    def generic_arguments(self) -> Arguments:
        return tuple(parameter.value.type for parameter in self.parameters)

    @property
    def generic(self) -> Specialization:
        """What holds for every caller."""
        return self.specializations[self.generic_arguments]


@dataclass(eq=False, slots=True, repr=False)
class Specialization:
    """A function's types for one list of argument types."""

    function: Function
    arguments: Arguments
    types: dict[Op, Type | None] = field(default_factory=dict)
    callees: dict[Op, Specialization] = field(default_factory=dict)
    faults: dict[Op, ToyFinding] = field(default_factory=dict)
    causes: dict[Op, ToyFinding] = field(default_factory=dict)
    """For a faulty call, the fault that its arguments lead to in the end."""

    @property
    def result(self) -> Type | None:
        return self.types.get(self.function.result) if self.function.result else None


Arguments = tuple[Type | None, ...]
Symbol = Variable | Member | Struct | Function
