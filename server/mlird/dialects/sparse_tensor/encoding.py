"""`#sparse_tensor.encoding`, which says how the dimensions of a tensor are stored as levels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mlird.ir.affine import Dim, Expr, Symbol
from mlird.ir.attributes import Attribute, DialectAttr, IntegerAttr
from mlird.ir.form import Unknown
from mlird.ir.types import INDEX, TensorType, Type, integer
from mlird.sema.problems import counted
from mlird.syntax import affine
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.hooks import attribute_syntax
from mlird.syntax.scanner import Unsupported

_ENCODING = "sparse_tensor.encoding"
_KEYS = ("map", "posWidth", "crdWidth", "explicitVal", "implicitVal")
_FORMATS = ("dense", "batch", "compressed", "loose_compressed", "singleton", "structured")
_PROPERTIES = ("nonunique", "nonordered", "soa")
_WIDTHS = (0, 8, 16, 32, 64)


@attribute_syntax(_ENCODING)
def encoding(p: DialectParser) -> Attribute:
    """`<{ map = ..., posWidth = 32, ... }>`. In place of the map, its parameters count `dimensions` and `levels`."""
    start, parameters = p.pos, dict[str, Any]()
    p.expect("<")
    p.expect("{")
    while not p.at("}"):
        if p.peek_keyword() in ("lvlTypes", "dimLevelType"):
            raise Unsupported  # The syntax of older versions.
        key = p.keyword(_KEYS)
        p.expect("=")
        if key == "map":
            parameters["dimensions"], parameters["levels"] = _level_map(p)
        else:
            value_start, value = p.pos, p.attribute()
            parameters[key] = value
            if key.endswith("Width") and isinstance(value, IntegerAttr) and value.value not in _WIDTHS:
                p.fail(f"expected a width of 0, 8, 16, 32 or 64, but found {value.value}", value_start)
        if not p.accept(","):
            break
    p.expect("}")
    p.expect(">")
    if "levels" not in parameters:
        p.fail("expected a 'map' from dimensions to levels in this encoding", start)
    return DialectAttr(_ENCODING, p.tidied(start, p.end), parameters)


def _level_map(p: DialectParser) -> tuple[int, int]:
    """`[symbols] {levels} (i = ... : slice, ...) -> (level = ... : format(properties), ...)`"""
    names: dict[str, Expr] = {}

    def declare(value: Expr) -> None:
        names[p.optional_keyword([p.peek_keyword()]) or p.expected("a name")] = value

    def variable() -> Expr:
        return names[p.keyword(names)]

    def dimension() -> None:
        declare(Dim(len(names)))
        if p.accept("="):
            affine.expression(p, variable)
        if p.accept(":"):
            p.attribute()

    def level() -> None:
        if named_levels:
            variable()
            p.expect("=")
        affine.expression(p, variable)
        p.expect(":")
        if p.keyword(_FORMATS) == "structured":
            start, sizes = p.pos, p.bracketed("[", p.integer)
            if len(sizes) != 2 or not 0 <= sizes[0] <= sizes[1]:
                p.fail("expected '[n, m]', for at most n entries out of every m", start)
        if p.at("("):
            p.bracketed("(", lambda: p.keyword(_PROPERTIES))

    if p.at("["):
        p.bracketed("[", lambda: declare(Symbol(len(names))))
    named_levels = p.bracketed("{", lambda: declare(Dim(len(names)))) if p.at("{") else []
    dimensions = p.bracketed("(", dimension)
    p.expect("->")
    start, levels = p.pos, p.bracketed("(", level)
    if len(levels) < max(len(dimensions), 1):
        p.fail(f"expected at least {counted(max(len(dimensions), 1), 'level')}, but found {len(levels)}", start)
    return len(dimensions), len(levels)


@attribute_syntax("sparse_tensor.slice")
def dimension_slice(p: DialectParser) -> Attribute:
    """`(offset, size, stride)`, each a number or `?`"""
    start, parts = p.pos, p.bracketed("(", lambda: None if p.accept("?") else p.integer())
    if len(parts) != 3 or any(part is not None and part < least for part, least in zip(parts, (0, 1, 1), strict=True)):
        p.fail("expected an offset from 0, a size from 1 and a stride from 1, or '?' for any of them", start)
    return DialectAttr("sparse_tensor.slice", p.tidied(start, p.end))


def overhead_type(tensor: Type, key: str) -> Type:
    """The type in which a tensor stores its positions (`posWidth`) or coordinates (`crdWidth`)."""
    width = _parameters(tensor.encoding if isinstance(tensor, TensorType) else None).get(key, IntegerAttr(0))
    if not isinstance(width, IntegerAttr):
        raise Unknown
    return integer(width.value) if width.value else INDEX


def level_count(tensor: Type) -> int:
    """A tensor without an encoding has a level for each dimension."""
    if not isinstance(tensor, TensorType) or tensor.shape is None:
        raise Unknown
    return len(tensor.shape) if tensor.encoding is None else count_in(tensor.encoding, "levels")


def count_in(attribute: Attribute | None, parts: str) -> int:
    """How many `dimensions` or `levels` an encoding has."""
    return int(_parameters(attribute)[parts])


def _parameters(attribute: Attribute | None) -> Mapping[str, Any]:
    if not isinstance(attribute, DialectAttr) or attribute.name != _ENCODING or not attribute.parameters:
        raise Unknown
    return attribute.parameters
