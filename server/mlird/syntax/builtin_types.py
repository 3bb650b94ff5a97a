"""The builtin types that start with a word."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Final, TypeAlias

from mlird.ir import types
from mlird.ir.attributes import (
    AffineMapAttr,
    Attribute,
    DialectAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StridedAttr,
    StringAttr,
    UnknownAttr,
)
from mlird.ir.hooks import HookKind, Subject
from mlird.ir.types import (
    DYNAMIC,
    FLOAT_WIDTHS,
    INDEX,
    NONE,
    ComplexType,
    DialectType,
    FloatType,
    IntegerType,
    MemRefType,
    Type,
    UnknownType,
    VectorType,
)
from mlird.syntax.foreign_types import builtin_name_for
from mlird.syntax.scanner import ParseError, Scanner
from mlird.syntax.terms import Terms
from mlird.text.regex import regex
from mlird.text.spelling import near_miss, nearest

EncodingCheck: TypeAlias = Callable[[DialectAttr, Sequence[int], Type], str | None]
ENCODING_CHECK: Final[HookKind[EncodingCheck]] = HookKind("encoding check", Subject.ATTRIBUTE)

_PLAIN_TENSOR = regex(r"(tensor|memref)<((?:(?:[0-9]{1,18}|\?)x)*+)(\w+)>")
_INTEGER_TYPE = regex(r"([su]?)i([0-9]{1,30})")
_SIZE = regex(r"[0-9]{1,40}|\?")
_COMMA_BEFORE_VALUE = regex(r",\s*%")
_TIMES = regex("x")
_COMPOSITES = frozenset({"tensor", "memref", "vector", "complex", "tuple"})
SCALARS: dict[str, Type] = {"index": INDEX, "none": NONE} | {name: types.floating(name) for name in FLOAT_WIDTHS}
_NEWER = frozenset({"token", "f8E5M3FNU"})
_SMALL_FLOAT = regex(r"f([0-9]{1,3})E([0-9]{1,2})M([0-9]{1,3})[A-Z0-9]*")
_NEW_WORD = regex(r"[a-z][a-z_]{3,}|(?:[a-z]{2,3}f|[a-z]{0,2}fp|[a-z]{3,})[0-9]{1,3}")
# Other languages' names for types that MLIR has, and the words that stand between types.
_FOREIGN = regex(r"u?int|float|double|half|bfloat|bool|char|long|short|void|string|ptr|array|from|fp(16|32|64)")
_MAX_INTEGER_WIDTH = 2**24 - 1
_OPEN_KINDS = (IntegerType, FloatType, DialectType, UnknownType)
_ELEMENT_KINDS: dict[str, tuple[type[Type], ...]] = {
    "vector": _OPEN_KINDS,
    "tensor": (*_OPEN_KINDS, ComplexType, VectorType),
    "memref": (*_OPEN_KINDS, ComplexType, VectorType, MemRefType),
}


def starts_type(word: str) -> bool:
    return word in _COMPOSITES or word in SCALARS or word in _NEWER or _INTEGER_TYPE.fullmatch(word) is not None


def plain_shaped_type(spelling: str, known: dict[str, Type]) -> Type | None:
    """A short cut for the commonest types of large files, whose element is among the known ones."""
    match = _PLAIN_TENSOR.fullmatch(spelling)
    element = known.get(match[3]) if match else None
    if match is None or element is None or element is NONE:
        return None
    shape = [DYNAMIC if size == "?" else int(size) for size in match[2].split("x")[:-1]]
    found = known[spelling] = types.tensor(shape, element) if match[1] == "tensor" else types.memref(shape, element)
    return found


def builtin_type(p: Scanner, terms: Terms) -> Type:
    start, word = p.pos, p.peek_keyword()
    if word in SCALARS:
        p.expect(word)
        return SCALARS[word]
    if match := _INTEGER_TYPE.fullmatch(word):
        p.expect(word)
        if int(match[2]) > _MAX_INTEGER_WIDTH:
            p.fail(f"an integer type has at most {_MAX_INTEGER_WIDTH} bits", start)
        return types.integer(int(match[2]), match[1])
    if word not in _COMPOSITES:
        return _of_another_version(p, terms, word)
    p.expect(word)
    if word == "tuple":
        return types.tuple_of(p.bracketed("<", terms.type))
    p.expect("<")
    found = _CONTAINERS[word](p, terms)
    if not p.accept(">"):
        p.expected(f"'>' to close '{word}<'")
    return found


def _has_more(p: Scanner) -> bool:
    """Takes a comma, unless a value follows it: then it belongs to a list around a type that lacks its `>`."""
    return not _COMMA_BEFORE_VALUE.match(p.text, p.pos) and p.accept(",")


def _of_another_version(p: Scanner, terms: Terms, word: str) -> Type:
    """Our definitions can't say where it is allowed, so it counts as unknown."""
    start = p.pos
    if (meant := builtin_name_for(word)) and not p.on_new_line():
        message = f"expected a type, but found '{word}'; did you mean '{meant}'?"
        raise ParseError(start, start + len(word), message, suggestion=meant)
    if word not in _NEWER and (p.on_new_line() or not _may_be_new(word)):
        p.expected("a type")
    p.expect(word)
    if word in _NEWER:
        return types.unknown(word)
    p.report_other_version(start, p.end, f"mlird knows no builtin type '{word}'")
    return types.unknown(word + (terms.balanced() if p.text.startswith("<", p.end) else ""))


def _may_be_new(word: str) -> bool:
    if small := _SMALL_FLOAT.fullmatch(word):
        width, exponent, mantissa = map(int, small.groups())
        alike = [name for name in FLOAT_WIDTHS if name.startswith(word[: small.end(3)])]
        return 0 <= width - exponent - mantissa <= 1 and not near_miss(word, alike)
    known = [*_COMPOSITES, *SCALARS, *_NEWER]
    is_half_typed = any(name.startswith(word) for name in known)
    return bool(_NEW_WORD.fullmatch(word)) and not (is_half_typed or _FOREIGN.match(word) or nearest(word, known))


def dimensions(p: Scanner) -> list[int]:
    """`(size x)*`, where a size may be `?`."""
    sizes: list[int] = []
    while match := p.take(_SIZE):
        sizes.append(_size(p, match))
        times(p)
    return sizes


def times(p: Scanner) -> None:
    """The `x` of a shape, which needs no blank after it."""
    if not p.take(_TIMES):
        p.expected("'x'")


def _size(p: Scanner, match: re.Match[str]) -> int:
    size = DYNAMIC if match[0] == "?" else int(match[0])
    if size >= 2**63:
        p.fail("this size does not fit in 64 bits", match.start())
    return size


def _shape(p: Scanner) -> list[int] | None:
    if not p.accept("*"):
        return dimensions(p)
    times(p)
    return None


def _element(p: Scanner, terms: Terms, container: str) -> Type:
    start, element = p.pos, terms.type()
    if element is not INDEX and not isinstance(element, _ELEMENT_KINDS[container]):
        p.fail(f"a {container} can't have elements of type {element}", start)
    return element


def _tensor(p: Scanner, terms: Terms) -> Type:
    shape, element = _shape(p), _element(p, terms, "tensor")
    if shape is None or not _has_more(p):
        return types.tensor(shape, element)
    start, encoding = p.pos, None if p.at(">") else terms.attribute()
    if isinstance(encoding, DialectAttr) and encoding.parameters:
        definition = terms.registry.attribute(encoding.name)
        check = definition.hooks.one(ENCODING_CHECK) if definition else None
        if check and (problem := check(encoding, shape, element)):
            p.report(start, p.end, "syntax", problem)
    return types.tensor(shape, element, encoding)


def _memref(p: Scanner, terms: Terms) -> Type:
    shape, element = _shape(p), _element(p, terms, "memref")
    layout: Attribute | None = None
    space: Attribute | None = None
    while space is None and _has_more(p):
        start, extra = p.pos, terms.attribute()
        if isinstance(extra, (AffineMapAttr, StridedAttr)):
            rank = extra.value.dims if isinstance(extra, AffineMapAttr) else len(extra.strides)
            if shape is None:
                p.fail("an unranked memref can't have a layout", start)
            if rank != len(shape):
                p.fail(f"this layout is for rank {rank}, but the memref has rank {len(shape)}", start)
            layout = extra
        elif isinstance(extra, (DialectAttr, UnknownAttr)) and p.at(","):
            layout = extra
        else:
            space = extra
            _check_memory_space(p, start, space)
    return types.memref(shape, element, layout, space)


def _check_memory_space(p: Scanner, start: int, space: Attribute) -> None:
    if isinstance(space, (IntegerAttr, StringAttr, DictionaryAttr, DialectAttr, UnknownAttr)):
        return
    message = "a memory space is an integer, a string, a dictionary or a dialect's attribute"
    if isinstance(space, FloatAttr):
        p.fail(f"{message}, not a float", start)
    # Versions after 22 leave the choice to the dialects that use the memref.
    p.report_other_version(start, p.end, f"{message} in MLIR 22")


def _vector(p: Scanner, terms: Terms) -> Type:
    shape: list[int] = []
    scalable: list[bool] = []
    while (bracketed := p.accept("[")) or _SIZE.match(p.text, p.pos):
        match = p.take(_SIZE)
        if match is None:
            p.expected("a size")
        shape.append(_size(p, match))
        scalable.append(bracketed)
        if shape[-1] <= 0:
            p.fail("the sizes of a vector must be positive numbers", match.start())
        if bracketed:
            p.expect("]")
        times(p)
    return types.vector(shape, _element(p, terms, "vector"), scalable)


def _complex(p: Scanner, terms: Terms) -> Type:
    start, element = p.pos, terms.type()
    if not isinstance(element, _OPEN_KINDS):
        p.fail(f"a complex number is made of integers or floats, not of {element}", start)
    return types.complex_of(element)


_CONTAINERS = {"tensor": _tensor, "memref": _memref, "vector": _vector, "complex": _complex}
