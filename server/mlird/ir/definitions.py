"""What a dialect declares: its ops, types, attributes and enums. Nothing here changes once it is loaded."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mlird.ir.attributes import Attribute
from mlird.ir.formats import Format
from mlird.ir.hooks import EMPTY_TABLE, NO_HOOKS, BoundHooks, HookTable
from mlird.ir.types import Type

if TYPE_CHECKING:
    from mlird.ir.form import Form

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True, eq=False)
class Constraint:
    name: str
    """The name of the ODS record, such as `AnyTensor`; empty if it has none."""
    summary: str
    """What it admits, to follow "expected": `a tensor of f64`."""
    check: Callable[[Any], bool | None]
    """Takes a type or an attribute. None means that we can't know."""
    buildable: Type | None = None
    """The only type that it admits, which the syntax may then leave out."""
    definition: str | None = None
    """The dialect type or attribute (`llvm.ptr`) that it names, whose prefix a format may then leave out."""
    may_parse_itself: bool = False
    """Its C++ class is unknown to us, and a format hands that class any text that lacks a `!` or `#`."""


class Arity(Enum):
    ONE = "one"
    OPTIONAL = "optional"
    VARIADIC = "variadic"


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    """A declared operand or result. Its name is unique in the op, and made up if ODS gives none."""

    name: str
    constraint: Constraint
    arity: Arity = Arity.ONE
    sizes_attribute: str | None = None
    """For a list of lists, the attribute that holds the length of each inner list."""


@dataclass(frozen=True, slots=True, eq=False)
class EnumDef:
    name: str
    cases: Mapping[str, int]
    """Each keyword and its value."""
    separator: str | None = None
    """For a set of flags, what stands between them: `|` or `,`."""
    width: int = 32


class Spelling(Enum):
    """How a format writes an attribute, a property or a parameter."""

    ATTRIBUTE = "attribute"
    """As any attribute; without `: type` if the field has a `value_type`."""
    DIALECT_ATTRIBUTE = "dialect-attribute"
    """The attribute `constraint.definition`, with or without its `#dialect.mnemonic`."""
    ENUM = "enum"
    """Keywords of the field's `enum`, or a string of them. An op stores an integer of `value_type`."""
    SYMBOL_NAME = "symbol-name"
    """`@name`, stored as a string."""
    UNIT = "unit"
    DENSE_ARRAY = "dense-array"
    """`[1, 2]`, stored as a dense array of `value_type`."""
    TYPE = "type"
    """A type. For a parameter, the prefix of `constraint.definition` may be left out."""
    INTEGER = "integer"
    BOOLEAN = "boolean"
    FLOAT = "float"
    STRING = "string"
    AFFINE_MAP = "affine-map"
    """A parameter written `affine_map<...>`."""
    UNKNOWN = "unknown"
    """Only the dialect's C++ can read it."""


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """An attribute or property of an op, or a parameter of a type or attribute."""

    name: str
    constraint: Constraint
    spelling: Spelling = Spelling.ATTRIBUTE
    optional: bool = False
    """It may be left out, perhaps because it has a default."""
    default: str | None = None
    """The default as a format would write it, if there is one and it is known."""
    value_type: Type | None = None
    enum: EnumDef | None = None
    repeated: bool = False
    """A parameter that is a comma-separated list of such values."""
    storage: str = ""
    """The builtin kind that the value must be, without `Attr`: `Integer`, `String`, `Array`, `SymbolRef`, ..."""
    is_property: bool = False
    """A native property: it has no place in the attribute dictionary."""
    is_boxed: bool = False
    """A property that may be `none`, whose value the generic form writes in a list: `[8]`."""


class RegionDef(NamedTuple):
    name: str
    variadic: bool = False
    min_blocks: int = 0
    max_blocks: int | None = None


class SuccessorDef(NamedTuple):
    name: str
    variadic: bool = False


class Relation(NamedTuple):
    """The types of the group `target` follow from the type of the group or attribute `source`."""

    source: str
    target: str
    derive: Callable[[Type], Sequence[Type] | None]
    """One type for each value of the target, or one for all of them; None if we can't know."""


class Condition(NamedTuple):
    """A predicate over a whole op."""

    summary: str
    """What must hold, to follow "requires that"."""
    holds: Callable[[Form], bool | None]


class EffectKind(Enum):
    READ = "read"
    WRITE = "write"
    ALLOCATE = "allocate"
    FREE = "free"


class Effect(NamedTuple):
    """Something that an op may do to memory."""

    kind: EffectKind
    on: str | None = None
    """The operand group, result group or symbol attribute whose memory it is. None if it may be any."""


class Documentation(NamedTuple):
    summary: str = ""
    description: str = ""
    path: str | None = None
    """The `.td` file that defines it."""
    line: int = 0
    """Counted from 0."""


@dataclass(frozen=True, slots=True, eq=False)
class OpDef:
    name: str
    operands: Sequence[Group] = ()
    results: Sequence[Group] = ()
    fields: Mapping[str, Field] = field(default_factory=dict)
    regions: Sequence[RegionDef] = ()
    successors: Sequence[SuccessorDef] = ()
    traits: frozenset[str] = frozenset()
    """Traits and interfaces, with all that they imply, by their C++ names without namespaces.

    `Terminator`, `IsIsolatedFromAbove`, `SymbolTable`, `SymbolOpInterface`, `NoTerminator`, `SingleBlock`,
    `HasOnlyGraphRegion`, `RegionKindInterface`, `AttrSizedOperandSegments`, `InferTypeOpInterface`, and so on.
    `Pure` stands for having no side effects.
    """
    effects: Sequence[Effect] | None = None
    """All that it does to memory; None if only C++ says, or nothing does.

    With the trait `HasRecursiveMemoryEffects`, it has the effects of the ops in its regions as well.
    """
    parents: Sequence[str] = ()
    """The ops that it may stand in directly. Empty if any may, or if we can't know."""
    implicit_terminator: str | None = None
    """The op that its custom syntax adds to a block without a terminator; empty if we can't know which."""
    default_dialect: str | None = ""
    """The dialect of names without a prefix in its regions: empty for none, None if we can't know."""
    same_types: Sequence[Sequence[str]] = ()
    """Sets of groups and typed attributes that have one type."""
    relations: Sequence[Relation] = ()
    conditions: Sequence[Condition] = ()
    format: Format | None = None
    has_custom_syntax: bool = False
    """Its parser is written in C++."""
    record: str = ""
    """The name of its `def`."""
    source: str = ""
    """The `.td` file that holds that `def`: below the include folder for a bundled op, else in full."""
    documentation: Documentation | None = None
    """Bundled ops have none."""
    bundled: bool = True
    """It is the catalog's op of this name, or has that op's shape: what only its C++ says is known too."""
    hooks: BoundHooks = NO_HOOKS
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]


def per_definition(derive: Callable[[OpDef], _T]) -> Callable[[OpDef], _T]:
    """Remembers what a function works out from a definition alone, for as long as that definition lives."""

    def remembered(definition: OpDef) -> _T:
        try:
            found: _T = definition._derived[derive]
        except KeyError:
            found = definition._derived[derive] = derive(definition)
        return found

    return remembered


@dataclass(frozen=True, slots=True, eq=False)
class ParametricDef:
    """A dialect's type or attribute."""

    name: str
    parameters: Sequence[Field] = ()
    """Without an attribute's own type, which follows its body."""
    format: Format | None = None
    """Empty if nothing follows the mnemonic; None if its parser is written in C++."""
    traits: frozenset[str] = frozenset()
    record: str = ""
    source: str = ""
    documentation: Documentation | None = None
    bundled: bool = True
    hooks: BoundHooks = NO_HOOKS


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    """Its mappings are keyed by full names (`arith.addi`), and may build their values when first asked."""

    name: str
    ops: Mapping[str, OpDef]
    types: Mapping[str, ParametricDef] = field(default_factory=dict)
    attributes: Mapping[str, ParametricDef] = field(default_factory=dict)
    origin: str = ""
    """Where the definitions come from, for messages: `MLIR 22`, or a project's file."""
    extensible: bool = False
    """Others add ops to it, so an op that it lacks proves nothing."""
    bundled: bool = True
    """It is the catalog's dialect of this name, in some version."""
    hooks: HookTable = EMPTY_TABLE
    partial: bool = False
    """Some of its definitions could not be read, so not even a near miss of an op's name proves anything."""
    allows_unknown_ops: bool = False
    """MLIR accepts the generic form of an op that it lacks."""
    downstream: bool = False
    """It is bundled, but belongs to another project than LLVM."""


def group_bounds(groups: Sequence[Group], count: int, sizes: Attribute | Sequence[int] | None) -> list[int] | None:
    """Where each group starts in a list of `count` values, and where the last ends; None if they don't fit.

    Without `sizes`, all groups of variable length are equally long.
    """
    if sizes is None:
        variable = sum(group.arity is not Arity.ONE for group in groups)
        each = (count - len(groups) + variable) // variable if variable else 0
        lengths: Sequence[Any] = [1 if group.arity is Arity.ONE else each for group in groups]
    else:
        lengths = getattr(sizes, "values", ()) if isinstance(sizes, Attribute) else sizes
    if len(lengths) != len(groups) or not all(isinstance(length, int) and length >= 0 for length in lengths):
        return None
    for group, length in zip(groups, lengths, strict=True):
        if (group.arity is Arity.ONE and length != 1) or (group.arity is Arity.OPTIONAL and length > 1):
            return None
    return list(accumulate(lengths, initial=0)) if sum(lengths) == count else None
