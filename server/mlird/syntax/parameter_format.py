"""Reads the body of a dialect's type or attribute by its declarative format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Final

from mlird.ir.attributes import AffineMapAttr
from mlird.ir.definitions import Field, ParametricDef, Spelling
from mlird.ir.formats import Custom, Directive, Element, Literal, OptionalGroup, Space, Variable, argument_name
from mlird.ir.hooks import HookKind, Subject
from mlird.skeleton.patterns import BARE_ID
from mlird.syntax import affine
from mlird.syntax.literals import NUMBER
from mlird.syntax.scanner import OtherVersion, Scanner, Unsupported
from mlird.syntax.terms import Terms
from mlird.text.regex import regex
from mlird.text.spelling import near_miss

PARAMETER_DIRECTIVE: Final[HookKind[Callable[..., bool | None]]] = HookKind("parameter directive", Subject.DIRECTIVE)

_NUMBER = regex(NUMBER)
_KEY = regex(rf"{BARE_ID}\s*=")


def read_parameters(p: Scanner, terms: Terms, definition: ParametricDef) -> dict[str, Any]:
    reader = _Reader(p, terms, definition)
    reader.elements(definition.format or ())
    return reader.values


def starts_body(p: Scanner, terms: Terms, definition: ParametricDef) -> bool:
    return _Reader(p, terms, definition).starts(definition.format or ())


def is_bare_enum(definition: ParametricDef) -> bool:
    """Whether the catalog has it as one enum with no brackets around it."""
    is_lone = definition.bundled and len(definition.format or ()) == len(definition.parameters) == 1
    return is_lone and definition.parameters[0].enum is not None


class _Reader:
    def __init__(self, p: Scanner, terms: Terms, definition: ParametricDef) -> None:
        self.p = p
        self.terms = terms
        self.definition = definition
        self.fields = {field.name: field for field in definition.parameters}
        self.values: dict[str, Any] = {}

    def elements(self, elements: Sequence[Element]) -> None:
        for element in elements:
            if isinstance(element, Literal):
                self.p.expect(element.text)
            elif isinstance(element, OptionalGroup):
                self._optional(element)
            elif isinstance(element, Custom):
                self._custom(element)
            elif isinstance(element, Directive) and element.name == "struct":
                self._struct(self._listed(element.arguments))
            elif isinstance(element, (Variable, Directive)):
                self._sequence(self._listed([element]))
            elif not isinstance(element, Space):
                raise Unsupported

    def starts(self, elements: Sequence[Element]) -> bool:
        first = next((element for element in elements if not isinstance(element, Space)), None)
        if isinstance(first, Literal):
            return self.p.at(first.text)
        if isinstance(first, OptionalGroup):
            return self.starts(first.present)
        if isinstance(first, Directive) and first.name == "struct":
            return _KEY.match(self.p.text, self.p.pos) is not None
        if isinstance(first, (Variable, Directive)):
            return any(self._at_value(field) for field in self._listed([first])[:1] if isinstance(field, Field))
        raise Unsupported

    def _optional(self, group: OptionalGroup) -> None:
        first, *rest = (element for element in group.present if not isinstance(element, Space))
        if isinstance(first, Custom):
            self.elements(group.absent if self._custom(first) is False else rest)
        else:
            self.elements(group.present if self.starts([first]) else group.absent)

    def _custom(self, element: Custom) -> bool | None:
        hook = self.definition.hooks.named(PARAMETER_DIRECTIVE, element.name)
        if hook is None:
            raise Unsupported
        return hook(self.p, self.values, *map(argument_name, element.arguments))

    def _listed(self, elements: Sequence[Element]) -> list[Field | Custom]:
        listed: list[Field | Custom] = []
        for element in elements:
            if isinstance(element, Directive) and element.name == "params":
                listed += self.definition.parameters
            elif isinstance(element, Custom):
                listed.append(element)
            elif argument_name(element) in self.fields:
                listed.append(self.fields[argument_name(element)])
            else:
                raise Unsupported
        return listed

    def _sequence(self, items: list[Field | Custom]) -> None:
        """Parameters in order, with commas between them."""
        for index, item in enumerate(items):
            omissible = all(isinstance(rest, Field) and rest.optional for rest in items[index:])
            if index and omissible and not self.p.at(","):
                return
            if index:
                self.p.expect(",")
            if not (isinstance(item, Field) and item.optional) or self._at_value(item):
                self._item(item)

    def _struct(self, items: list[Field | Custom]) -> None:
        """`name = value` in any order."""
        p = self.p
        pending = {item.name if isinstance(item, Field) else argument_name(item.arguments[0]): item for item in items}
        start = p.pos
        while pending and _KEY.match(p.text, p.pos):
            self._tolerate_new_key()
            item = pending.pop(p.keyword(pending))
            p.expect("=")
            # Versions after 22 put a list in brackets, unless it comes last.
            if isinstance(item, Field) and item.repeated and p.at("[") and item.spelling is not Spelling.ATTRIBUTE:
                self.values[item.name] = p.bracketed("[", partial(self._value, item))
            else:
                self._item(item)
            before = p.end
            goes_on = p.accept(",") and _KEY.match(p.text, p.pos)
            if goes_on and not pending and self._ends_with_struct():
                self._tolerate_new_key()
            if not (pending and goes_on):
                p.advance(before)
                break
        missing = [name for name in pending if name in self.fields and not self.fields[name].optional]
        if missing and p.pos > start and p.peek() in ">)]}":
            if self.definition.bundled:
                raise OtherVersion(start, p.end, f"'{self.definition.name}' lacks '{missing[0]} = ...' here")
            p.fail(f"'{self.definition.name}' also needs '{missing[0]} = ...'", start)
        if missing:
            p.expected(f"'{missing[0]} = ...'" if p.pos == start or p.accept(",") else "','")

    def _ends_with_struct(self) -> bool:
        """No comma of the format's own can follow."""
        return Literal(",") not in (self.definition.format or ())[-3:]

    def _tolerate_new_key(self) -> None:
        p, key = self.p, self.p.peek_keyword()
        if self.definition.bundled and key not in self.fields and not near_miss(key, self.fields):
            raise OtherVersion(p.pos, p.pos + len(key), f"mlird knows no key '{key}' of '{self.definition.name}'")

    def _item(self, item: Field | Custom) -> None:
        if isinstance(item, Custom):
            self._custom(item)
        elif not item.repeated:
            self.values[item.name] = self._value(item)
        else:
            self.values[item.name] = self.p.separated(lambda: self._value(item)) if self._at_value(item) else []

    def _at_value(self, field: Field) -> bool:
        p, terms, spelling = self.p, self.terms, field.spelling
        if p.peek() in ">)]},":
            return False
        if spelling is Spelling.ENUM and field.enum:
            return p.at_enum(field.enum)
        if self._only_cpp_reads(field):
            raise Unsupported
        if spelling is Spelling.DIALECT_ATTRIBUTE:
            return terms.at_stripped_attribute(field.constraint.definition)
        if spelling in (Spelling.INTEGER, Spelling.FLOAT):
            return _NUMBER.match(p.text, p.pos) is not None
        if spelling is Spelling.UNKNOWN:
            raise Unsupported
        return terms.at_attribute() or p.at("<")

    def _only_cpp_reads(self, field: Field) -> bool:
        """Whether a value without its prefix goes to a parser in the project's C++, which may take any text."""
        if self.definition.bundled or self.p.peek() in "!#":
            return False
        name = field.constraint.definition
        if name is None or self.p.at("<"):
            return field.constraint.may_parse_itself
        named = (self.terms.registry.type if field.spelling is Spelling.TYPE else self.terms.registry.attribute)(name)
        return named is None or named.format is None

    def _value(self, field: Field) -> Any:
        p, terms, spelling = self.p, self.terms, field.spelling
        if self._only_cpp_reads(field):
            raise Unsupported
        if spelling is Spelling.ENUM and field.enum:
            return "|".join(p.enum(field.enum))
        if spelling in (Spelling.INTEGER, Spelling.BOOLEAN):
            word = p.optional_keyword(("true", "false"))
            return p.integer() if word is None else int(word == "true")
        if spelling is Spelling.FLOAT:
            return (p.take(_NUMBER) or p.expected("a number"))[0]
        if spelling is Spelling.STRING:
            return p.keyword_or_string()
        if spelling is Spelling.TYPE:
            return terms.stripped_type(field.constraint.definition)
        if spelling is Spelling.DIALECT_ATTRIBUTE:
            return terms.stripped_attribute(field.constraint.definition)
        if spelling is Spelling.DENSE_ARRAY and field.value_type:
            return terms.dense_array(field.value_type)
        if spelling is Spelling.AFFINE_MAP and p.at("("):
            return AffineMapAttr(affine.affine_map(p))
        # A class of attribute or a parser that the importer did not recognise may have a syntax of its own.
        if spelling in (Spelling.ATTRIBUTE, Spelling.AFFINE_MAP, Spelling.SYMBOL_NAME) and terms.at_attribute():
            return terms.attribute()
        if spelling is Spelling.ATTRIBUTE and p.at("loc"):
            return terms.attribute()
        raise Unsupported
