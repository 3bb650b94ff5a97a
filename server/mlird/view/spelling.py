"""One spelling for each type and attribute, as far as its definition tells which spellings mean the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any

from mlird.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    DictionaryAttr,
    DistinctAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    name_text,
)
from mlird.ir.definitions import Field, ParametricDef
from mlird.ir.formats import Custom, Directive, Element, OptionalGroup
from mlird.ir.registry import Registry
from mlird.ir.types import DialectType, FunctionType, MemRefType, TensorType, TupleType, Type, VectorType, shape_text
from mlird.skeleton.code import squeezed
from mlird.syntax.dialect_parser import ATTRIBUTE_SYNTAX, TYPE_SYNTAX
from mlird.view.numbers import literal_text, number_text


class Speller:
    """Its text is for comparing, and is no MLIR."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def types(self, types: Sequence[Type | None]) -> str:
        return ",".join([self.type(each) if each else "?" for each in types])

    def type(self, type: Type) -> str:
        text = type.text
        if "!" not in text and "#" not in text:
            return text
        if isinstance(type, FunctionType):
            return f"({self.types(type.inputs)})->({self.types(type.results)})"
        if isinstance(type, TupleType):
            return f"tuple<{self.types(type.elements)}>"
        if isinstance(type, TensorType | MemRefType):
            extras = (type.encoding,) if isinstance(type, TensorType) else (type.layout, type.space)
            parts = [shape_text(type.shape) + self.type(type.element), *(self._value(each) for each in extras if each)]
            return f"{text[:6]}<{','.join(parts)}>"
        if isinstance(type, VectorType):
            return text.removesuffix(f"{type.element.text}>") + f"{self.type(type.element)}>"
        if isinstance(type, DialectType):
            return self._by_parameters("!", self._registry.type(type.name), type.parameters) or squeezed(text)
        return squeezed(text)

    def attribute(self, attribute: Attribute) -> str:
        if isinstance(attribute, IntegerAttr):
            return f"{number_text(attribute.value, attribute.type)}:{self.type(attribute.type)}"
        if isinstance(attribute, StringAttr | SymbolRefAttr):
            return attribute.text
        if isinstance(attribute, FloatAttr):
            return f"{number_text(attribute.literal, attribute.type)}:{self.type(attribute.type)}"
        if isinstance(attribute, ArrayAttr):
            return f"[{','.join([self.attribute(each) for each in attribute.elements])}]"
        if isinstance(attribute, DictionaryAttr):
            return self.entries(attribute.entries)
        if isinstance(attribute, TypeAttr):
            return self.type(attribute.value)
        if isinstance(attribute, DenseArrayAttr):
            numbers = [number_text(each, attribute.element) for each in attribute.values]
            return f"array<{attribute.element.text}:{','.join(numbers)}>"
        if isinstance(attribute, ElementsAttr):
            return f"{attribute.kind}<{literal_text(attribute)}>:{self.type(attribute.type)}"
        if isinstance(attribute, DistinctAttr):
            return f"distinct[{attribute.identity}]<{self.attribute(attribute.value)}>"
        if isinstance(attribute, DialectAttr):
            values = attribute.parameters if attribute.body else {}
            found = self._by_parameters("#", self._registry.attribute(attribute.name), values)
            if found:
                return f"{found}:{self.type(attribute.type)}" if attribute.type else found
        return squeezed(attribute.text)

    def entries(self, entries: Mapping[str, Attribute]) -> str:
        return f"{{{','.join([f'{name_text(key)}={self.attribute(entries[key])}' for key in sorted(entries)])}}}"

    def _by_parameters(
        self, sigil: str, definition: ParametricDef | None, values: Mapping[str, Any] | None
    ) -> str | None:
        """None unless they hold all that the text says, which hand-written syntax does not promise."""
        if definition is None or definition.format is None or values is None or _has_custom_part(definition.format):
            return None
        if definition.hooks.one(TYPE_SYNTAX) or definition.hooks.one(ATTRIBUTE_SYNTAX):
            return None
        fields = [field for field in definition.parameters if field.name in values]
        if len(fields) != len(values):
            return None
        said = [(field, self._parameter(field, values[field.name])) for field in fields]
        parts = [f"{field.name}={text}" for field, text in said if text not in ("[]", self._default(field))]
        return sigil + definition.name + (f"<{','.join(parts)}>" if parts else "")

    def _default(self, field: Field) -> str | None:
        default = field.default
        if default is None or field.enum:
            return default and self._parameter(field, default)
        return {"true": "1", "false": "0"}.get(default, default)

    def _parameter(self, field: Field, value: object) -> str:
        if field.enum and isinstance(value, str) and all(case in field.enum.cases for case in value.split("|")):
            return str(reduce(or_, map(field.enum.cases.__getitem__, value.split("|"))))
        return self._value(value)

    def _value(self, value: object) -> str:
        if isinstance(value, Attribute):
            return self.attribute(value)
        if isinstance(value, Type):
            return self.type(value)
        if isinstance(value, list):
            return f"[{','.join(map(self._value, value))}]"
        return StringAttr(value).text if isinstance(value, str) else str(value)


def _has_custom_part(elements: Sequence[Element]) -> bool:
    return any(
        isinstance(each, Custom)
        or (isinstance(each, OptionalGroup) and _has_custom_part([*each.present, *each.absent]))
        or (isinstance(each, Directive) and _has_custom_part(each.arguments))
        for each in elements
    )
