"""Types and attributes whose body is `<name = value, ...>`, spelled in the one way that MLIR prints them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mlird.ir.attributes import Attribute, DenseArrayAttr, DialectAttr
from mlird.ir.definitions import Field, ParametricDef, Spelling
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import Unsupported


def read_struct(
    p: DialectParser, definition: ParametricDef | None, defaults: Mapping[str, str]
) -> tuple[str, dict[str, Any]]:
    """The body, in declared order and without default values, and the parameters.

    `defaults` has the text of those that only C++ knows.
    """
    if definition is None:
        raise Unsupported
    parameters = p.parameters(definition)
    entries = [
        f"{each.name} = {text}"
        for each in definition.parameters
        if each.name in parameters
        and (text := _text(each, parameters[each.name])) != defaults.get(each.name, each.default)
    ]
    return f"<{', '.join(entries)}>", parameters


def _text(declared: Field, value: Any) -> str:
    if isinstance(value, DialectAttr) and declared.spelling is Spelling.DIALECT_ATTRIBUTE and value.body:
        return value.body.strip()
    if isinstance(value, DenseArrayAttr) and declared.spelling is Spelling.DENSE_ARRAY:
        return str(list(value.values))
    return value.text if isinstance(value, Attribute) else str(value)
