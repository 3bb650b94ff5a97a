"""`#sparse_tensor.encoding`, which says how the dimensions of a tensor are stored as levels."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.ir.affine import Dim, Expr, Symbol, expr_text
from mlird.ir.attributes import Attribute, DialectAttr, FloatAttr, IntegerAttr, type_of
from mlird.ir.equality import differ
from mlird.ir.form import Unknown
from mlird.ir.types import INDEX, TensorType, Type, integer
from mlird.syntax import affine
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.literals import float_text
from mlird.syntax.scanner import OtherVersion
from mlird.text.plurals import counted
from mlird.text.spelling import near_miss

hooks = Hooks()

_ENCODING = "sparse_tensor.encoding"
_KEYS = ("map", "posWidth", "crdWidth", "explicitVal", "implicitVal")
_FORMATS = ("dense", "batch", "compressed", "loose_compressed", "singleton", "structured")
_PROPERTIES = ("nonunique", "nonordered", "soa")
_WIDTHS = (0, 8, 16, 32, 64)
_WHOLE = "#sparse_tensor<slice(0, ?, 1)>"


@dataclass(frozen=True, slots=True)
class _Level:
    index: Expr
    format: str
    sizes: Sequence[int]
    properties: Sequence[str]

    def __str__(self) -> str:
        sizes = str(list(self.sizes)) if self.sizes else ""
        properties = ", ".join(each for each in _PROPERTIES if each in self.properties)
        return f"{expr_text(self.index)} : {self.format}{sizes}{properties and f'({properties})'}"


@hooks.attribute_syntax(_ENCODING)
def encoding(p: DialectParser) -> Attribute:
    """`<{ map = ..., posWidth = 32, ... }>`. In place of the map, its parameters count `dimensions` and `levels`."""
    start, parameters, printed = p.pos, dict[str, Any](), dict[str, str | None]()
    p.expect("<")
    p.expect("{")
    while not p.at("}"):
        word = p.peek_keyword()
        if word and word not in _KEYS and not near_miss(word, _KEYS) and p.text.startswith(" =", p.pos + len(word)):
            raise OtherVersion(p.pos, p.pos + len(word), f"mlird knows no key '{word}' of '{_ENCODING}'")
        key = p.keyword(_KEYS)
        p.expect("=")
        if key == "map":
            parameters["dimensions"], parameters["levels"], printed[key] = _level_map(p)
        else:
            parameters[key], printed[key] = _setting(p, key)
        if not p.accept(","):
            break
    p.expect("}")
    p.expect(">")
    if "levels" not in parameters:
        p.fail("expected a 'map' from dimensions to levels in this encoding", start)
    entries = ", ".join(f"{key} = {printed[key]}" for key in _KEYS if printed.get(key))
    return DialectAttr(_ENCODING, f"<{{ {entries} }}>", parameters)


def _setting(p: DialectParser, key: str) -> tuple[Attribute, str | None]:
    """The value, and its text unless it is the default."""
    start, value = p.pos, p.attribute()
    if key.endswith("Width") and isinstance(value, IntegerAttr):
        if value.value not in _WIDTHS:
            p.fail(f"expected a width of 0, 8, 16, 32 or 64, but found {value.value}", start)
        return value, str(value.value) if value.value else None
    return value, f"{float_text(value.literal)} : {value.type}" if isinstance(value, FloatAttr) else value.text


def _level_map(p: DialectParser) -> tuple[int, int, str]:
    """`[symbols] {levels} (i = ... : slice, ...) -> (level = ... : format(properties), ...)`"""
    names: dict[str, Expr] = {}

    def declarations(opener: str, kind: type[Dim | Symbol], rest: Callable[[], str] = str) -> list[str]:
        positions = count()

        def declare() -> str:
            names[p.optional_keyword([p.peek_keyword()]) or p.expected("a name")] = kind(next(positions))
            return rest()

        return p.bracketed(opener, declare) if opener == "(" or p.at(opener) else []

    def variable() -> Expr:
        return names[p.keyword(names)]

    def slice_of_dimension() -> str:
        if p.accept("="):
            affine.expression(p, variable)
        return p.attribute().text if p.accept(":") else ""

    def level() -> _Level:
        if named_levels:
            variable()
            p.expect("=")
        return _level(p, affine.expression(p, variable))

    symbols, named_levels = declarations("[", Symbol), declarations("{", Dim)
    slices = declarations("(", Dim, slice_of_dimension)
    p.expect("->")
    start, levels = p.pos, p.bracketed("(", level)
    if problem := _check_levels(levels, len(slices)):
        p.fail(problem, start)
    head = f"[{', '.join(f's{n}' for n in range(len(symbols)))}]" if symbols else ""
    dimensions = (f"d{n} : {each or _WHOLE}" if any(slices) else f"d{n}" for n, each in enumerate(slices))
    return len(slices), len(levels), f"{head}({', '.join(dimensions)}) -> ({', '.join(map(str, levels))})"


def _level(p: DialectParser, index: Expr) -> _Level:
    """`: format[n, m](properties)`"""
    p.expect(":")
    kind, start = p.keyword(_FORMATS), p.pos
    sizes = p.bracketed("[", p.integer) if kind == "structured" else []
    if kind == "structured" and (len(sizes) != 2 or not 0 <= sizes[0] <= sizes[1]):
        p.fail("expected '[n, m]', for at most n entries out of every m", start)
    properties = p.bracketed("(", lambda: p.keyword(_PROPERTIES)) if p.at("(") else []
    if properties and kind in ("dense", "batch", "structured"):
        p.fail(f"expected no properties on a '{kind}' level", start)
    if "soa" in properties and kind != "singleton":
        p.fail(f"expected 'soa' only on a 'singleton' level, but found it on a '{kind}' one", start)
    return _Level(index, kind, sizes, properties)


def _check_levels(levels: Sequence[_Level], dimensions: int) -> str | None:
    if len(levels) < max(dimensions, 1):
        return f"expected at least {counted(max(dimensions, 1), 'level')}, but found {len(levels)}"
    formats = [each.format for each in levels]
    if "batch" in formats[formats.count("batch") :]:
        return "expected the 'batch' levels before all others"
    first = formats.index("singleton") if "singleton" in formats else None
    if first is not None and (first == 0 or not formats[first - 1].endswith("compressed")):
        return "expected a 'compressed' or 'loose_compressed' level before the first 'singleton'"
    return None


@hooks.encoding_check(_ENCODING)
def encoding_fits_tensor(encoding: DialectAttr, shape: Sequence[int], element: Type) -> str | None:
    parameters = encoding.parameters or {}
    if parameters["dimensions"] != len(shape):
        return f"this encoding is for rank {parameters['dimensions']}, but the tensor has rank {len(shape)}"
    for key in ("explicitVal", "implicitVal"):
        if differ(found := type_of(parameters.get(key)), element):
            return f"expected an '{key}' of the element type {element}, but found one of {found}"
    return None


@hooks.attribute_syntax("sparse_tensor.slice")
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
