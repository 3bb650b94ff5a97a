"""All that the text of an op says, apart from the names of its values and blocks, and its regions.

Ops whose own lines have the same templates share a form, and with it the verdict on their types. Their `Op`s hold what
differs: the names, the place and the regions.

Only the parser that makes a form fills it in. Once an `Op` has it, no part may change, nor any list, dictionary or mark
in it, but for what the checker notes in it.
"""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, TypeVar, cast

from mlird.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    ElementsAttr,
    IntegerAttr,
    TypeAttr,
    UnknownAttr,
)
from mlird.ir.definitions import OpDef, per_definition
from mlird.ir.types import ShapedType, Type, UnknownType
from mlird.text.diagnostics import Severity

_A = TypeVar("_A", bound=Attribute)
_T = TypeVar("_T", bound=Type)


class Unknown(Exception):
    """What was asked for is absent or can't be known. A rule that raises this says nothing."""


class Kind(Enum):
    """Block labels and the other statements of a file are held as ops, too."""

    OP = "op"
    LABEL = "label"
    ALIAS = "alias"
    METADATA = "metadata"
    JUNK = "junk"


class MarkKind(Enum):
    SYMBOL = "symbol"
    """One part of a reference. The value is the path up to and including this part."""
    SYMBOL_DEFINITION = "symbol definition"
    """The value is the name."""
    ALIAS = "alias"
    """A use or a definition. The value is the name with its sigil."""
    LOCATION_ALIAS = "location alias"
    """A use of an alias that may be defined further down."""
    FILE = "file"
    """`"path":line:column` in a location. The value holds those three, counted from 1."""
    DIALECT_NAME = "dialect name"
    """`!dialect.type` or `#dialect.attribute`. The value is that text."""
    DISTINCT = "distinct"
    """`distinct[n]<...>`. The value is the attribute."""
    MEMBER = "member"
    """A string that names a part of a symbol, such as an axis of a mesh. The value is a `Member`."""
    MEMBER_DEFINITION = "member definition"
    """Likewise, where the op declares it."""
    ANNOTATION = "annotation"
    """The name of an attribute that its dialect has a rule for. The value is that `Hook`."""
    OP_NAME = "op name"
    """What stands in a string that names an op. The value is that name."""
    FAULT = "fault"
    """The value is a `Finding`."""


ALIAS_MARKS = (MarkKind.ALIAS, MarkKind.LOCATION_ALIAS)


class Member(NamedTuple):
    name: str
    owner: str | None = None
    """The symbol, if the text around the name tells it."""


class Mark:
    """A stretch of an op's text, counted from the op's start as the form's first op spells it."""

    __slots__ = ("end", "kind", "start", "value")

    def __init__(self, kind: MarkKind, start: int, end: int, value: Any) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.value = value


@dataclass(frozen=True, slots=True)
class Finding:
    """Something wrong with a form. It is shown on the operand or result that it names, else on the op's name."""

    code: str
    message: str
    operand: int | None = None
    result: int | None = None
    severity: Severity = Severity.ERROR
    suggestion: str | None = None
    is_certain: bool = False
    """The suggestion is no guess."""


class Form:
    __slots__ = (
        "attributes", "bodies", "broken", "certain", "context_rules", "definition", "generic", "has_fault",
        "has_location_alias", "has_unread_clause", "implied", "kind", "located_in", "location",
        "loose", "marks", "name", "name_end", "name_start", "names", "numbers", "operand_bounds",
        "operand_types", "operands", "original", "plain", "properties", "repeats", "result_bounds", "result_counts",
        "result_types", "shareable", "spots", "successors", "symbol", "verdict",
    )  # fmt: skip

    def __init__(self, kind: Kind = Kind.OP) -> None:
        self.kind = kind
        self.name = ""
        """With its dialect, even where the text leaves that out. For an alias, with the sigil."""
        self.name_start = 0
        self.name_end = 0
        self.definition: OpDef | None = None
        self.generic = False
        self.certain = False
        """It was read by its real syntax. Otherwise its operands and types are guesses, and it has no attributes."""
        self.broken = False
        """It has a syntax error."""
        self.has_unread_clause = False
        """A clause of another version was skipped. It may stand for any attribute that seems absent."""
        self.names: list[str] = []
        """The `%names` and `^names` in the text of the form's first op, results first. An index here is a slot."""
        self.spots: list[int] = []
        """Where each of those starts."""
        self.bodies: Sequence[tuple[int, int]] = ()
        """For each region of that op, where its last character stands, and its width."""
        self.numbers: dict[int, int] | None = None
        """For each slot that is written `%name#number`, the number."""
        self.result_counts: Sequence[int] = ()
        """How many results each of the first slots stands for."""
        self.operands: Sequence[int] = ()
        """The slot of each operand, in the order of the generic form."""
        self.loose: Sequence[int] = ()
        """Slots that may be uses or may declare something, and so need no definition."""
        self.repeats: Sequence[int] = ()
        """Slots that name an operand once more, as the second `%i` in `[%i, %i]`."""
        self.shareable = True
        """Its meaning does not depend on the names."""
        self.operand_types: Sequence[Type | None] = ()
        self.result_types: Sequence[Type | None] = ()
        """If the form is not certain, there may be more or fewer of these than results."""
        self.operand_bounds: Sequence[int] | None = None
        """Where each declared group starts and the last ends; None if the operands don't fit the definition."""
        self.result_bounds: Sequence[int] | None = None
        self.attributes: dict[str, Attribute] = {}
        """Properties too. Custom syntax stores no `operandSegmentSizes`: the bounds say that."""
        self.properties: Attribute | None = None
        """What the generic form has in `<...>`."""
        self.successors: Sequence[int] = ()
        """The slot of each."""
        self.marks: Sequence[Mark] = ()
        self.symbol: Mark | None = None
        """The symbol that it defines, or may define if it is not certain."""
        self.implied: Any = None
        """What its custom syntax says about a region that it leaves out."""
        self.location: str | None = None
        """What its trailing `loc(...)` holds."""
        self.original: Form | None = None
        """The form that says the same but for that location."""
        # The rest belongs to the checker.
        self.verdict: Sequence[Finding] | None = None
        """What the verifier found, once it has looked."""
        self.plain = False
        """The verifier found nothing, and nothing but its names and locations depends on where it stands."""
        self.context_rules: Sequence[Any] = ()
        self.has_fault = False
        self.has_location_alias = False
        self.located_in: object = None
        """The reading in which those aliases were last found to be right."""

    def copy_head(self, other: Form) -> None:
        """Takes what the text of the other says up to the end of the op's name."""
        self.name, self.name_start, self.name_end = other.name, other.name_start, other.name_end
        self.definition, self.generic, self.broken = other.definition, other.generic, other.broken
        self.result_counts = counts = other.result_counts
        self.names, self.spots = other.names[: len(counts)], other.spots[: len(counts)]

    def at_location(self, location: str | None, marks: Sequence[Mark]) -> Form:
        other = self._copy()
        other.location, other.marks, other.original = location, marks, self.original or self
        return other

    def without_operands(self) -> Form:
        other = self._copy()
        other.operands, other.operand_types = (), ()
        return other

    def with_absent_unknown(self) -> Form:
        """A copy in which each declared attribute that is absent might be anything."""
        twin = self._copy()
        twin.attributes = {name: UnknownAttr("?") for name in (self.definition.fields if self.definition else ())}
        twin.attributes.update(self.attributes)
        twin.has_unread_clause = False
        return twin

    def _copy(self) -> Form:
        """It has no verdict."""
        other = Form(self.kind)
        other.name, other.name_start, other.name_end = self.name, self.name_start, self.name_end
        other.definition, other.generic, other.certain = self.definition, self.generic, self.certain
        other.broken, other.has_unread_clause, other.shareable = self.broken, self.has_unread_clause, self.shareable
        other.names, other.spots, other.bodies, other.numbers = self.names, self.spots, self.bodies, self.numbers
        other.operands, other.loose, other.repeats = self.operands, self.loose, self.repeats
        other.operand_types, other.operand_bounds = self.operand_types, self.operand_bounds
        other.result_counts, other.result_types = self.result_counts, self.result_types
        other.result_bounds, other.successors, other.symbol = self.result_bounds, self.successors, self.symbol
        other.attributes, other.properties, other.implied = self.attributes, self.properties, self.implied
        other.marks, other.location = self.marks, self.location
        return other

    def has_trait(self, trait: str) -> bool:
        """Whether it is known to have the trait."""
        return self.definition is not None and not self.broken and trait in self.definition.traits

    # What follows is for rules, which need not test for the unknown: each raises `Unknown` instead.

    def span(self, group: str) -> tuple[bool, int, int]:
        """Whether a declared group is one of results, and where it starts and ends among those or the operands."""
        definition = self.definition
        if definition is None:
            raise Unknown
        is_result, position = _group_positions(definition)[group]
        bounds = self.result_bounds if is_result else self.operand_bounds
        if bounds is None:
            raise Unknown
        return is_result, bounds[position], bounds[position + 1]

    def count(self, group: str) -> int:
        _, start, end = self.span(group)
        return end - start

    def types(self, group: str) -> Sequence[Type]:
        is_result, start, end = self.span(group)
        return known((self.result_types if is_result else self.operand_types)[start:end])

    def type(self, group: str) -> Type:
        """The type of the group's first value."""
        is_result, start, end = self.span(group)
        found = (self.result_types if is_result else self.operand_types)[start] if start < end else None
        if found is None or isinstance(found, UnknownType):
            raise Unknown
        return found

    def type_as(self, group: str, kind: builtins.type[_T]) -> _T:
        found = self.type(group)
        if not isinstance(found, kind):
            raise Unknown
        return found

    def shape(self, group: str) -> tuple[int, ...]:
        """The shape of a ranked tensor, memref or vector."""
        shape = self.type_as(group, ShapedType).shape
        if shape is None:
            raise Unknown
        return shape

    def attribute(self, name: str, kind: builtins.type[_A]) -> _A:
        found = self.attributes.get(name)
        if not isinstance(found, kind):
            raise Unknown
        return found

    def integer(self, name: str) -> int:
        return self.attribute(name, IntegerAttr).value

    def integers(self, name: str) -> Sequence[int]:
        return integers_in(self.attributes.get(name))

    def type_attribute(self, name: str, kind: builtins.type[_T]) -> _T:
        found = self.attribute(name, TypeAttr).value
        if not isinstance(found, kind):
            raise Unknown
        return found

    def keyword(self, name: str) -> str:
        """The case of an enum, whether it is stored as an integer or as a dialect attribute."""
        found = self.attributes.get(name)
        if isinstance(found, DialectAttr) and found.parameters:
            return str(next(iter(found.parameters.values())))
        declared = self.definition.fields.get(name) if self.definition else None
        cases: Mapping[str, int] = declared.enum.cases if declared and declared.enum else {}
        for case, value in cases.items():
            if isinstance(found, IntegerAttr) and found.value == value:
                return case
        raise Unknown


def known(types: Sequence[Type | None]) -> Sequence[Type]:
    for each in types:
        if each is None or isinstance(each, UnknownType):
            raise Unknown
    return cast("Sequence[Type]", types)


def integers_in(attribute: Attribute | None) -> Sequence[int]:
    """The numbers of a dense array, an array of integers, or a dense literal."""
    if isinstance(attribute, DenseArrayAttr) and not (attribute.values and isinstance(attribute.values[0], str)):
        return cast("Sequence[int]", attribute.values)
    if isinstance(attribute, ArrayAttr):
        values = [each.value for each in attribute.elements if isinstance(each, IntegerAttr)]
        if len(values) == len(attribute.elements):
            return values
    if isinstance(attribute, ElementsAttr) and isinstance(attribute.type, ShapedType):
        numbers, count = attribute.integers, attribute.type.element_count
        if numbers is not None and count is not None and count <= max(len(numbers), 4096):
            return numbers * count if len(numbers) == 1 else numbers
    raise Unknown


@per_definition
def _group_positions(definition: OpDef) -> dict[str, tuple[bool, int]]:
    results = {each.name: (True, position) for position, each in enumerate(definition.results)}
    return results | {each.name: (False, position) for position, each in enumerate(definition.operands)}
