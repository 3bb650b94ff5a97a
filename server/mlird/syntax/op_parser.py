"""What hand-written syntax and the format interpreter read an op with.

They store what they read under the names of the op's definition: value names in `uses`, the types of operands and
results in `typed`, and so on. Types that the definition implies need not be stored.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Protocol

from mlird.ir.affine import AffineMap, Dim, Expr, Symbol
from mlird.ir.attributes import FALSE, TRUE, UNIT, Attribute, DialectAttr, IntegerAttr, StringAttr, TypeAttr
from mlird.ir.definitions import Field, OpDef, Spelling
from mlird.ir.form import Form, MarkKind
from mlird.ir.formats import Literal, Space
from mlird.ir.registry import Registry
from mlird.ir.tree import Argument, Block, Region, Setting
from mlird.ir.types import F64, I64, NONE, Type, integer
from mlird.skeleton.patterns import BLANK, STATEMENT_START, SUFFIX_ID
from mlird.syntax import affine
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Scanner, Unsupported
from mlird.syntax.shared import Shared
from mlird.text.plurals import counted
from mlird.text.regex import regex

_OPERAND = regex(rf"((%{SUFFIX_ID})(?:[ \t]*+#([0-9]{{1,18}}+))?){BLANK}")
_VALUE_NAME = regex(rf"%{SUFFIX_ID}")
_BLOCK_NAME = regex(rf"\^{SUFFIX_ID}")
_FIRST_KEY = regex(rf"<{BLANK}(\w*+)")
_FIRST_CHARACTERS = {"Array": "[#", "String": '"#', "SymbolRef": "@#", "FlatSymbolRef": "@#", "Dictionary": "{#"}


class Blocks(Protocol):
    """What an op's parser may ask of the loop over blocks, which made it."""

    def read_region(self, p: OpParser, braced: bool) -> Region:
        """Reads `{ ... }` where `p` stands, and moves it on. Unless `braced`, the text has lost the `{`."""

    def balance(self, position: int) -> int:
        """Opening less closing braces in the chunk. Only if that is not 0 may indentation overrule a brace there."""


class OpParser(DialectParser):
    """All the state of one attempt to read one statement. The ops in its regions get parsers of their own."""

    def __init__(self, outer: Scanner, source: Shared, blocks: Blocks, setting: Setting, indent: int) -> None:
        super().__init__(outer.text, source, outer)
        self.depth = setting.depth
        self.blocks = blocks
        self.setting = setting
        """Of the region that the op stands in."""
        self.indent = indent
        self.regions_read: dict[int, Region] = {}
        """By their start, so that a later attempt need not read them again."""
        self.form = Form()
        self.attributes = self.form.attributes
        self.uses: dict[str, Sequence[int]] = {}
        """The slots of each operand group."""
        self.typed: dict[str, Sequence[Type | None]] = {}
        """The types of each operand or result group. None stands for a type that we can't know."""
        self.regions: dict[str, list[Region]] = {}
        self.successors: dict[str, list[int]] = {}

    @property
    def definition(self) -> OpDef:
        assert self.form.definition is not None
        return self.form.definition

    def again(self) -> OpParser:
        """For another attempt at this op. It stands after the op's name, and knows only what stands up to there."""
        p = OpParser(self, self.source, self.blocks, self.setting, self.indent)
        p.origin = self.origin
        return self.after_head(p)

    def after_head(self, p: OpParser) -> OpParser:
        """Moves a new parser, whose origin is this op's start in its own text, past the op's name."""
        head = self.form
        p.regions_read = self.regions_read
        p.marks = [mark for mark in self.marks if mark.end <= head.name_end]
        p.form.copy_head(head)
        p.advance(p.origin + head.name_end)
        return p

    def balance(self) -> int:
        return self.blocks.balance(self.pos)

    def read_region(self, arguments: Sequence[Argument] = ()) -> Region:
        region = self.blocks.read_region(self, True)
        declare(region, arguments)
        return region

    def add(self, group: str, uses: Sequence[int], types: Type | Sequence[Type | None] | None = None) -> None:
        """Stores an operand group, with one type for each or for all, or with none if the definition implies them."""
        self.uses[group] = uses
        if types is not None:
            self.typed[group] = [types] * len(uses) if isinstance(types, Type) else types

    def slot(self, name: str, start: int) -> int:
        form = self.form
        form.names.append(name)
        form.spots.append(start - self.origin)
        return len(form.spots) - 1

    def at_operand(self) -> bool:
        return self.text.startswith("%", self.pos) and not self.at_statement()

    def operand(self) -> int:
        """`%name` or `%name#1`; gives its slot."""
        text, start = self.text, self.pos
        match = _OPERAND.match(text, start)
        if match is None or (text.find("\n", self.end, start) >= 0 and STATEMENT_START.match(text, start)):
            self.expected("a value such as '%name'")
        self.end, self.pos = match.end(1), match.end()
        form = self.form
        slot = len(form.spots)
        form.names.append(match[2])
        form.spots.append(start - self.origin)
        if match[3]:
            form.numbers = form.numbers or {}
            form.numbers[slot] = int(match[3])
        return slot

    def operands(self, opener: str = "") -> list[int]:
        """A comma-separated list, perhaps empty; in brackets if `opener` is given."""
        if opener:
            return self.bracketed(opener, self.operand)
        return self.separated(self.operand) if self.at_operand() else []

    def typed_operands(self, group: str) -> None:
        """`%a, %b : type, type`, or nothing."""
        uses = self.operands()
        if uses:
            self.expect(":")
        self.add(group, uses, self.types() if uses else [])

    def argument(self, type: Type | None = None) -> Argument:
        """A `%name`, perhaps with a location, that declares an argument of a region. Its type may be set later."""
        match = self.take(_VALUE_NAME)
        if match is None:
            self.expected("a name such as '%name'")
        argument = Argument(match[0], self.slot(match[0], match.start()), type)
        argument.location = self.optional_location()
        return argument

    def typed_argument(self) -> Argument:
        """`%name : type loc(...)`"""
        argument = self.argument()
        argument.type = self.colon_type()
        argument.location = self.optional_location()
        return argument

    def assignments(self) -> tuple[list[Argument], list[int]]:
        """`(%argument = %operand, ...)`"""

        def assignment() -> tuple[Argument, int]:
            argument = self.argument()
            self.expect("=")
            return argument, self.operand()

        pairs = self.bracketed("(", assignment)
        return [argument for argument, _ in pairs], [use for _, use in pairs]

    def region(self, name: str, arguments: Sequence[Argument] = ()) -> Region:
        """`{ ... }` as the declared region `name`, or as one more of them if that is variadic."""
        region = self.read_region(arguments)
        self.regions.setdefault(name, []).append(region)
        return region

    def at_successor(self) -> bool:
        return self.at("^") and not self.at_statement()

    def block_name(self) -> int:
        """`^name`; gives its slot."""
        match = self.take(_BLOCK_NAME)
        if match is None:
            self.expected("a block such as '^name'")
        return self.slot(match[0], match.start())

    def successor(self, name: str) -> None:
        """`^name` as the declared successor `name`, or as one more of them if that is variadic."""
        self.successors.setdefault(name, []).append(self.block_name())

    def successor_with_operands(self, name: str) -> tuple[list[int], list[Type]]:
        """`^name`, perhaps with `(%a, %b : type, type)`."""
        self.successor(name)
        if not self.accept("("):
            return [], []
        start, uses = self.pos, self.operands()
        types = self.types() if self.accept(":") else []
        self.match_counts(len(uses), len(types), start)
        self.expect(")")
        return uses, types

    def match_counts(self, values: int, types: int, start: int | None = None) -> None:
        """Gives up on the op unless there is a type for each value. Blames the text from `start`, or the op's name."""
        if values != types:
            if start is None:
                start, self.end = self.origin + self.form.name_start, self.origin + self.form.name_end
            self.fail(
                f"expected a type for each of {counted(values, 'value')}, but found {counted(types, 'type')}", start
            )

    def attr_dict(self) -> None:
        """`{...}`, if it is there."""
        if self.text.startswith("{", self.pos) and self.at("{"):
            self.attributes.update(self.dictionary(self.note_entry))

    def attr_dict_with_keyword(self) -> None:
        """`attributes {...}`, if it is there."""
        if self.accept("attributes"):
            self.attributes.update(self.dictionary(self.note_entry))

    def prop_dict(self) -> None:
        """`<{...}>` or `<name = value, flag>`, if it is there."""
        key = _FIRST_KEY.match(self.text, self.pos) if self.at("<") else None
        if key and (not key[1] or key[1] in self.definition.fields or not self.definition.bundled):
            self.attributes.update(self.properties())

    def properties(self) -> dict[str, Attribute]:
        """`<{...}>`; or `<name = value, flag>`, as versions after 22 print the declared attributes."""
        fields, entries = self.definition.fields, dict[str, Attribute]()

        def entry() -> None:
            name = self.keyword(fields)
            if fields[name].spelling is Spelling.UNIT and not self.at("="):
                entries[name] = UNIT
            else:
                self.expect("=")
                entries[name] = self.field_value(name)
                if self.at(":") and fields[name].value_type:
                    self.colon_type()

        self.expect("<")
        if self.at("{"):
            entries = self.dictionary(self.note_entry)
        else:
            self.separated(entry)
        self.expect(">")
        return entries

    def symbol_name(self, attribute: str = "sym_name") -> None:
        """`@name`, stored as a string."""
        mark = self.symbol_part()
        self.attributes[attribute] = StringAttr(mark.value[0])
        if attribute == "sym_name":
            mark.kind, mark.value = MarkKind.SYMBOL_DEFINITION, mark.value[0]
            self.form.symbol = mark

    def at_field(self, name: str) -> bool:
        """Whether the next token can start the declared attribute, as a format would write it."""
        field = self.definition.fields[name]
        spelling = field.spelling
        if spelling is Spelling.ENUM and field.enum:
            return self.at_enum(field.enum)
        if spelling is Spelling.DIALECT_ATTRIBUTE:
            return self.at_stripped_attribute(field.constraint.definition)
        if spelling is Spelling.SYMBOL_NAME:
            return self.at("@")
        if spelling is Spelling.UNIT:
            return self.at("unit") or self.at("unit_absent")
        if spelling is Spelling.UNKNOWN:
            raise Unsupported
        return self.at_attribute() and self.peek() in _FIRST_CHARACTERS.get(field.storage, self.peek())

    def field(self, name: str) -> None:
        """Reads and stores the declared attribute, as a format would write it."""
        field = self.definition.fields[name]
        if field.spelling is Spelling.SYMBOL_NAME:
            self.symbol_name(name)
        elif not (field.spelling is Spelling.UNIT and field.is_property and self.accept("unit_absent")):
            start = self.pos
            self.attributes[name] = value = self._field_value(field)
            self.note_entry(name, value, start)

    def field_value(self, name: str) -> Attribute:
        """Reads the declared attribute. An enum that is a dialect's attribute may stand without its brackets."""
        field = self.definition.fields[name]
        if field.enum and self.at_enum(field.enum):
            return self._enum_value(field, self.enum(field.enum))
        return self._field_value(field)

    def set_enum(self, name: str, *cases: str) -> None:
        """Stores cases of the declared enum attribute, in whichever way the definition holds it."""
        self.attributes[name] = self._enum_value(self.definition.fields[name], cases)

    def affine_map_of_values(self, opener: str = "[") -> tuple[AffineMap, list[int]]:
        """`[%i + 1, symbol(%n)]`; gives the map and its operands, dimensions first."""
        form = self.form
        dims: list[int] = []
        symbols: list[int] = []
        seen: dict[tuple[str, int], Expr] = {}

        def leaf() -> Expr:
            is_symbol = self.accept("symbol")
            if is_symbol:
                self.expect("(")
            elif not self.at("%"):
                self.expected("an affine expression")
            slot = self.operand()
            if is_symbol:
                self.expect(")")
            key = form.names[slot], form.numbers.get(slot, 0) if form.numbers else 0
            # Which names repeat shapes the map, so lines that differ in their names can't share this form.
            form.shareable = form.shareable and not seen
            if key in seen:
                form.repeats = [*form.repeats, slot]
            else:
                seen[key] = Symbol(len(symbols)) if is_symbol else Dim(len(dims))
                (symbols if is_symbol else dims).append(slot)
            return seen[key]

        results = self.bracketed(opener, lambda: affine.expression(self, leaf))
        return AffineMap(len(dims), len(symbols), tuple(results)), dims + symbols

    def note_entry(self, name: str, value: Attribute, start: int) -> None:
        if name == "sym_name" and isinstance(value, StringAttr):
            self.form.symbol = self.mark(MarkKind.SYMBOL_DEFINITION, start, self.end, value.value)

    def _field_value(self, field: Field) -> Attribute:
        spelling, value_type = field.spelling, field.value_type
        if spelling in (Spelling.ATTRIBUTE, Spelling.AFFINE_MAP):
            return self.attribute(value_type)
        if spelling is Spelling.DIALECT_ATTRIBUTE:
            return self.stripped_attribute(field.constraint.definition)
        if spelling is Spelling.ENUM and field.enum:
            return self._enum_value(field, self.enum(field.enum))
        if spelling is Spelling.DENSE_ARRAY:
            return self.dense_array(value_type or I64)
        if spelling is Spelling.TYPE:
            return TypeAttr(self.stripped_type(field.constraint.definition))
        if spelling is Spelling.UNIT:
            self.expect("unit")
            return UNIT
        if spelling is Spelling.BOOLEAN:
            word = self.optional_keyword(("true", "false"))
            return TRUE if (word == "true" if word else self.integer()) else FALSE
        if spelling is Spelling.INTEGER:
            return IntegerAttr(self.integer(), value_type or I64)
        if spelling in (Spelling.FLOAT, Spelling.STRING):
            return self.attribute(value_type or (F64 if spelling is Spelling.FLOAT else NONE))
        raise Unsupported

    def _enum_value(self, field: Field, cases: Sequence[str]) -> Attribute:
        name = field.constraint.definition
        if field.spelling is Spelling.DIALECT_ATTRIBUTE and name:
            return enum_attribute(self.registry, name, cases)
        if field.enum is None:
            raise Unsupported
        value = reduce(or_, (field.enum.cases[case] for case in cases), 0)
        return IntegerAttr(value, field.value_type or integer(field.enum.width))


def declare(region: Region, arguments: Sequence[Argument]) -> None:
    """Gives the region's entry block the arguments that the op's own text declares."""
    if arguments and (not region.blocks or region.blocks[0].label):
        region.blocks.insert(0, Block(region))
    if region.blocks and not region.blocks[0].label:
        region.blocks[0].arguments = list(arguments)
        for argument in arguments:
            argument.block = region.blocks[0]


def enum_attribute(registry: Registry, name: str, cases: Sequence[str]) -> Attribute:
    """The dialect attribute `name`, whose one parameter is an enum, with these cases."""
    definition = registry.attribute(name)
    if definition is None or not definition.format or not definition.parameters:
        raise Unsupported
    parameter = definition.parameters[0]
    words = ((parameter.enum and parameter.enum.separator) or "|").join(cases)
    parts = (
        each.text if isinstance(each, Literal) else words for each in definition.format if not isinstance(each, Space)
    )
    body = "".join(parts)
    return DialectAttr(name, body if body[0] == "<" else f" {body}", {parameter.name: "|".join(cases)})
