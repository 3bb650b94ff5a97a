"""Constraints, enums, attributes, properties and parameters, from records to dialect data."""

from __future__ import annotations

import json
import re
from typing import Any, TypeAlias

from mlird.ir.definitions import Spelling
from mlird.ir.kinds import ATTRIBUTE_KINDS
from mlird.ir.predicates import Tree
from mlird.ods.classes import Classes, dialect_name, full_name, last_part
from mlird.ods.records import Record
from mlird.ods.translation import Translator, enum_width
from mlird.ods.vocabulary import DENSE_ARRAYS
from mlird.text.regex import regex

Data: TypeAlias = dict[str, Any]

_INTEGER = regex(r"(?:unsigned|signed)(?: int| long)?|int|long|short|u?int\d+_t|size_t|APInt")
_PLAIN_SPELLINGS = {
    "bool": Spelling.BOOLEAN, "float": Spelling.FLOAT, "double": Spelling.FLOAT, "string": Spelling.STRING,
    "AffineMap": Spelling.AFFINE_MAP, "Type": Spelling.TYPE, "Attribute": Spelling.ATTRIBUTE,
}  # fmt: skip
_STORAGE = {
    "Bool": "Integer", "FlatSymbolRef": "SymbolRef", "DenseIntElements": "Elements", "DenseFPElements": "Elements",
    "DenseElements": "Elements",
}  # fmt: skip


def compact(**entries: Any) -> Data:
    """Leaves out the entries that are None, False or empty, which the loader takes as the default."""
    return {key: value for key, value in entries.items() if not (value is None or value is False or value in ("", []))}


class Table:
    """Holds each distinct row once, so that ops can share it by its position."""

    def __init__(self) -> None:
        self.rows: list[Data] = []
        self._positions: dict[str, int] = {}

    def add(self, row: Data) -> int:
        position = self._positions.setdefault(json.dumps(row), len(self.rows))
        if position == len(self.rows):
            self.rows.append(row)
        return position


class FieldImporter:
    """Works for one dialect, whose tables it fills."""

    def __init__(self, classes: Classes, scope: str) -> None:
        self.classes = classes
        self.scope = scope
        self.translator = Translator(classes, scope)
        self.constraints = Table()
        self.enums = Table()

    def type_constraint(self, record: Record) -> int:
        base = record
        while base.is_a("Variadic", "Optional") and (inner := base.record("baseType")):
            base = inner
        cpp_type = base.text("cppType") or base.text("cppClassName")
        row = compact(
            name=base.given_name,
            buildable=self.buildable(base),
            definition=self._definition(cpp_type),
            may_parse_itself=self._may_parse_itself(cpp_type),
        )
        return self.constraints.add(row | {"predicate": self.translator.predicate(base.record("predicate"))})

    def buildable(self, record: Record | None) -> Tree:
        call = record.text("builderCall") if record else ""
        return self.translator.expression(call) if call else None

    def attribute(self, name: str, record: Record) -> Data:
        base = record.innermost("baseAttr")
        storage = record.text("storageType") or "::mlir::Attribute"
        definition = self.classes.definitions.find(storage, self.scope)
        dialect_attribute = self._definition(storage)
        enum = base if base.is_a("EnumAttrInfo") else definition.record("enum") if definition else None
        value_type = self.buildable(record.record("valueType"))
        kind = last_part(storage).removesuffix("Attr")
        if base.is_a("EnumAttrInfo") and value_type:
            spelling, kind = Spelling.ENUM, "Integer"
        elif dialect_attribute:
            spelling, kind = Spelling.DIALECT_ATTRIBUTE, ""
        elif base.name == "SymbolNameAttr":
            spelling = Spelling.SYMBOL_NAME
        elif f"{kind}Attr" in DENSE_ARRAYS:
            spelling, kind, value_type = Spelling.DENSE_ARRAY, "DenseArray", ["type", DENSE_ARRAYS[f"{kind}Attr"]]
        else:
            spelling = {"Unit": Spelling.UNIT, "Type": Spelling.TYPE}.get(kind, Spelling.ATTRIBUTE)
        kind = _STORAGE.get(kind, kind)
        default = _default(record.text("defaultValue"), enum, kind) if spelling is not Spelling.UNIT else None
        if default and definition and dialect_attribute:
            default = _enum_body(definition, default)
        predicate = self.translator.predicate(record.record("predicate"))
        if enum and spelling is Spelling.ENUM and record.text("summary") == base.text("summary"):
            predicate = ["called", f"an i{enum_width(enum)} value of {enum.text('className')}", predicate]
        row = compact(
            name=record.given_name or base.given_name,
            definition=dialect_attribute,
            may_parse_itself=spelling is Spelling.ATTRIBUTE and self._may_parse_itself(storage),
        )
        return compact(
            name=name,
            constraint=self.constraints.add(row | {"predicate": predicate}),
            spelling=spelling.value,
            optional=bool(record.number("isOptional") or record.text("defaultValue")),
            default=default,
            value_type=value_type,
            enum=self._enum(enum),
            storage=kind if f"{kind}Attr" in ATTRIBUTE_KINDS else "",
        )

    def native_property(self, name: str, record: Record) -> Data:
        base = record.innermost("baseProperty")
        enum = base.record("enum")
        if base.name in ("UnitProp", "UnitProperty"):
            spelling = Spelling.UNIT
        elif enum and (base.text("mnemonic") or "FieldParser" in base.text("parser")):
            spelling = Spelling.ENUM
        elif number := re.fullmatch(r"(?:std::optional<)?(bool|u?int\d+_t)>?", record.text("storageType")):
            spelling = Spelling.BOOLEAN if number[1] == "bool" else Spelling.INTEGER
        else:
            spelling = Spelling.STRING if record.name == "StringProp" else Spelling.UNKNOWN
        return compact(
            name=name,
            constraint=self.constraints.add(compact(name=record.given_name or base.given_name) | {"predicate": None}),
            spelling=spelling.value,
            optional=bool(record.text("defaultValue")),
            default=_default(record.text("defaultValue"), enum) if spelling is not Spelling.UNIT else None,
            value_type=["type", f"i{enum_width(enum)}"] if enum else None,
            enum=self._enum(enum),
            is_property=True,
            is_boxed=record.is_a("OptionalProp"),
        )

    def parameter(self, name: str, declared: Record | str) -> Data:
        record = declared if isinstance(declared, Record) else None
        cpp_type = (record.text("cppStorageType") or record.text("cppType")) if record else str(declared).strip()
        wrapper = re.fullmatch(r"(?:\w*::)*(ArrayRef|SmallVector|vector|optional)<(.+?)(?:, *\d+)?>", cpp_type)
        cpp_type = wrapper[2].strip() if wrapper else cpp_type
        enum = self.classes.enums.find(cpp_type, self.scope) or self.classes.enums.below(cpp_type, self.scope)
        spelling = Spelling.ENUM if enum else self._parameter_spelling(cpp_type)
        if record and record.text("parser") and not record.is_a("EnumParameter"):
            spelling = Spelling.UNKNOWN
        default = record.text("defaultValue") if record else ""
        element = DENSE_ARRAYS.get(last_part(cpp_type))
        has_class = spelling.value.endswith(("type", "attribute"))
        row = compact(
            definition=self._definition(cpp_type), may_parse_itself=has_class and self._may_parse_itself(cpp_type)
        )
        predicate = self.translator.instance_of(cpp_type) if has_class else None
        return compact(
            name=name,
            constraint=self.constraints.add(row | {"predicate": predicate}),
            spelling=spelling.value,
            optional=bool(default),
            default=_default(default, enum),
            value_type=["type", element] if element else None,
            enum=self._enum(enum),
            repeated=bool(wrapper and wrapper[1] != "optional"),
        )

    def _parameter_spelling(self, cpp_type: str) -> Spelling:
        name = last_part(cpp_type)
        if "<" in cpp_type:
            return Spelling.UNKNOWN
        if _INTEGER.fullmatch(name):
            return Spelling.INTEGER
        if name in DENSE_ARRAYS:
            return Spelling.DENSE_ARRAY
        found = self.classes.definitions.find(cpp_type, self.scope) or self.classes.interfaces.find(
            cpp_type, self.scope
        )
        if name in _PLAIN_SPELLINGS and not found:
            return _PLAIN_SPELLINGS[name]
        if found and found.is_a("TypeDef", "TypeInterface"):
            return Spelling.TYPE
        if found:
            return Spelling.DIALECT_ATTRIBUTE if self._definition(cpp_type) else Spelling.ATTRIBUTE
        if name in self.classes.derived or self.translator.instance_of(cpp_type) is not None:
            return Spelling.TYPE if name.endswith("Type") else Spelling.ATTRIBUTE
        return Spelling.UNKNOWN

    def _definition(self, cpp_type: str) -> str:
        found = self.classes.definitions.find(cpp_type, self.scope)
        return full_name(found) if found and dialect_name(found) != "builtin" else ""

    def _may_parse_itself(self, cpp_type: str) -> bool:
        # A template, such as a choice between types, only wraps other classes.
        if not cpp_type or "<" in cpp_type:
            return False
        if found := self.classes.definitions.find(cpp_type, self.scope):
            return dialect_name(found) != "builtin" and not full_name(found)
        return self.translator.instance_of(cpp_type) is None

    def _enum(self, record: Record | None) -> int | None:
        if record is None:
            return None
        separator = record.text("separator") if record.is_a("BitEnumBase", "BitEnumAttr") else ""
        cases = {case.text("str"): case.number("value") for case in record.records("enumerants")}
        row = compact(name=record.text("className"), cases=cases, separator=separator, width=enum_width(record))
        return self.enums.add(row)


def _default(cpp: str, enum: Record | None, kind: str = "") -> str | None:
    cpp = re.sub(r"static_cast<\w+>\((-?\d+)\)", r"\1", cpp)
    if enum:
        symbol = re.fullmatch(r"[\w:]*::(\w+)", cpp)
        cases = [case for case in enum.records("enumerants") if symbol and case.text("symbol") == symbol[1]]
        cases += [case for case in enum.records("enumerants") if cpp == "{}" and case.number("value") == 0]
        return cases[0].text("str") if cases else None
    if cpp == "{}":
        return {"Array": "[]", "DenseArray": "[]", "Dictionary": "{}", "Integer": "0"}.get(kind)
    if kind == "Elements" and re.fullmatch(r"\{ ?(-?\d+)(?:, \1)* ?\}", cpp):
        return f"dense<{cpp.strip('{ }').partition(',')[0]}> : tensor<{cpp.count(',') + 1}xi64>"
    return cpp if re.fullmatch(r'true|false|-?\d+|0x[0-9a-f]+|"[^"\\]*"', cpp) else None


def _enum_body(definition: Record, keyword: str) -> str | None:
    written = re.sub(r"[`\s]", "", definition.text("assemblyFormat"))
    return written.replace("$value", keyword) if written in ("$value", "<$value>") else None
