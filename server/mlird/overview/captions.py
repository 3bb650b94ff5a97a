"""What a node says."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.attributes import FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr, name_text
from mlird.ir.tree import Op, Value
from mlird.overview.graphs import clipped
from mlird.sema.symbols import symbol_name

_MOST_VALUES = 3


def op_title(op: Op) -> str:
    """With its symbol, its callee or its small constant."""
    attributes, symbol = op.form.attributes, symbol_name(op)
    value = attributes.get("callee") or attributes.get("value")
    extra = f"@{name_text(symbol)}" if symbol else ""
    if isinstance(value, IntegerAttr | FloatAttr):
        extra = value.text.partition(" :")[0]
    elif isinstance(value, StringAttr | SymbolRefAttr):
        extra = value.text
    return clipped(f"{op.name} {extra}".rstrip())


def value_name(value: Value) -> str:
    return value.name + f"#{value.number}" * (value.count > 1)


def type_text(value: Value) -> str:
    found = value.likely_type
    return "?" if found is None else found.text if value.type else f"probably {found.text}"


def value_lines(values: Sequence[Value]) -> list[str]:
    lines = [clipped(f"{value_name(each)} : {type_text(each)}") for each in values[:_MOST_VALUES]]
    return lines + [f"and {len(values) - _MOST_VALUES:,} more"] * (len(values) > _MOST_VALUES)
