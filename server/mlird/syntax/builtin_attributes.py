"""The builtin attributes that are literals or start with a word."""

from __future__ import annotations

import re

from mlird.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    AffineMapAttr,
    Attribute,
    DenseArrayAttr,
    DistinctAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerSetAttr,
    LocationAttr,
    StridedAttr,
    StringAttr,
    TypeAttr,
    UnknownAttr,
)
from mlird.ir.form import MarkKind
from mlird.ir.types import DYNAMIC, F64, I64, NONE, DialectType, FloatType, IntegerType, ShapedType, Type
from mlird.skeleton.patterns import SLASHES, STRING
from mlird.syntax import affine
from mlird.syntax.literals import LONG_LITERAL, NUMBER, Misfit, check_dense, check_hex, check_sparse, number_misfit
from mlird.syntax.locations import optional_location
from mlird.syntax.scanner import ParseError, Scanner, TooDeep, integer_value
from mlird.syntax.terms import Terms
from mlird.text.limits import MAX_NESTING
from mlird.text.regex import regex
from mlird.text.spelling import nearest

ATTRIBUTE_WORDS = frozenset(
    "true false unit dense dense_resource sparse array affine_map affine_set strided distinct loc".split()  # noqa: SIM905
)

_NUMBER = regex(NUMBER)
_ELEMENTS = regex(rf"(?:[-+\w.,\s\[\]()]++|{STRING}|{SLASHES})*+", re.ASCII)
_DEEP_LIST = regex(rf"(?:\[\s*+){{{MAX_NESTING + 1}}}")
_CONSTANTS = {"true": TRUE, "false": FALSE, "unit": UNIT}
_LITERAL_CHECKS = {"dense": check_dense, "sparse": check_sparse}
_MAX_DIGITS = 4000


def number(p: Scanner, terms: Terms, type: Type | None) -> Attribute:
    match = p.take(_NUMBER)
    if match is None:
        p.expected("an attribute")
    literal = match[0]
    if type is None:
        type = terms.type() if p.accept(":") else F64 if "." in literal else I64
    if problem := number_misfit(literal, type):
        raise ParseError(*match.span(), problem, "invalid-literal")
    if isinstance(type, FloatType) or "." in literal:
        return FloatAttr("".join(literal.split()), type)
    if len(literal) > _MAX_DIGITS:
        return UnknownAttr(f"{literal} : {type}")
    return IntegerAttr(integer_value(literal), type)


def string(p: Scanner, terms: Terms, type: Type | None) -> Attribute:
    value = p.string()
    if type is None and p.accept(":"):
        type = terms.type()
    return StringAttr(value, None if type is NONE else type)


def keyword_attribute(p: Scanner, terms: Terms, type: Type | None, verbatim: bool) -> Attribute:
    word = p.peek_keyword()
    if word in ("dense", "sparse", "dense_resource"):
        return _elements(p, terms, word, type, verbatim)
    if word in _CONSTANTS:
        p.expect(word)
        return _CONSTANTS[word]
    if word == "loc":
        return LocationAttr(optional_location(p, terms) or "")
    if word == "distinct":
        return _distinct(p, terms)
    if word not in ("affine_map", "affine_set", "strided", "array"):
        return TypeAttr(terms.type()) if terms.at_type() else _of_another_version(p, terms, word, type)
    p.expect(word)
    p.expect("<")
    found: Attribute
    if word == "affine_map":
        found = AffineMapAttr(affine.affine_map(p))
    elif word == "affine_set":
        found = IntegerSetAttr(affine.integer_set(p))
    else:
        found = _strided(p) if word == "strided" else _array(p, terms)
    p.expect(">")
    return found


def _of_another_version(p: Scanner, terms: Terms, word: str, type: Type | None) -> Attribute:
    """`word<...>`, perhaps with a type."""
    start = p.pos
    is_slip = "." in word or nearest(word, [*ATTRIBUTE_WORDS, "tensor", "memref", "vector", "complex", "tuple"])
    if not word or is_slip or not p.text.startswith("<", start + len(word)):
        p.expected("an attribute")
    p.expect(word)
    p.report_other_version(start, p.end, f"mlird knows no builtin attribute '{word}'")
    literal = terms.balanced()[1:-1]
    if type is None and not p.accept(":"):
        return UnknownAttr(f"{word}<{literal}>")
    type = type or terms.type()
    return UnknownAttr(f"{word}<{literal}> : {type.text}", type)


def _typed_elements(p: Scanner, terms: Terms) -> Attribute:
    """The rest of `dense<type : elements>`, as versions after 22 write elements that are attributes."""
    type = terms.type()
    p.expect(":")
    literal = terms.balanced() if p.at("[") else terms.attribute().text
    p.expect(">")
    return UnknownAttr(f"dense<{type.text} : {literal}>", type)


def _distinct(p: Scanner, terms: Terms) -> Attribute:
    start = p.pos
    p.expect("distinct")
    p.expect("[")
    identity = p.integer_between(0, 2**64 - 1, "the number of a distinct attribute")
    p.expect("]")
    p.expect("<")
    value = UNIT if p.at(">") else terms.attribute()
    p.expect(">")
    found = DistinctAttr(identity, value)
    p.mark(MarkKind.DISTINCT, start, p.end, found)
    return found


def _stride(p: Scanner) -> int:
    return DYNAMIC if p.accept("?") else p.integer_between(1 - 2**63, 2**63 - 1, "a stride or an offset")


def _strided(p: Scanner) -> Attribute:
    strides = tuple(p.bracketed("[", lambda: _stride(p)))
    if not p.accept(","):
        return StridedAttr(strides)
    p.expect("offset")
    p.expect(":")
    return StridedAttr(strides, _stride(p))


def _array(p: Scanner, terms: Terms) -> Attribute:
    start, element = p.pos, terms.type()
    if element.exact and not isinstance(element, (IntegerType, FloatType)):
        p.fail(f"an array holds integers or floats, not {element}", start)
    if isinstance(element, (IntegerType, FloatType)) and element.width % 8 and element.width != 1:
        p.fail(f"an array holds booleans or whole bytes, but {element} has {element.width} bits", start)
    values = p.separated(lambda: array_element(p, element)) if p.accept(":") else []
    return DenseArrayAttr(element, values)


def array_element(p: Scanner, element: Type, bracketed: bool = False) -> int | str:
    if not element.exact or (isinstance(element, IntegerType) and element.width == 1):
        if word := p.optional_keyword(("true", "false")):
            return int(word == "true")
        if element.exact and not bracketed:
            p.expected("'true' or 'false'")
    match = p.take(_NUMBER)
    if match is None or len(match[0]) > _MAX_DIGITS:
        p.expected("a number")
    literal = match[0]
    # Unlike other integer attributes, an unsigned element may be written as a negative number.
    is_unsigned = isinstance(element, IntegerType) and element.signedness == "u" and literal[0] == "-"
    is_lenient = "." not in literal and (is_unsigned or (bracketed and not isinstance(element, FloatType)))
    if not is_lenient and (problem := number_misfit(literal, element)):
        raise ParseError(*match.span(), problem, "invalid-literal")
    return literal if isinstance(element, FloatType) or "." in literal else integer_value(literal)


def _elements(p: Scanner, terms: Terms, kind: str, type: Type | None, verbatim: bool) -> Attribute:
    """`dense<...> : type`, and `sparse` and `dense_resource` alike."""
    text, keyword_start = p.text, p.pos
    p.expect(kind)
    p.expect("<")
    if kind == "dense" and not p.at("(") and terms.at_type():
        return _typed_elements(p, terms)
    start, is_hex = p.pos, kind == "dense" and text.startswith('"0x', p.pos)
    if is_hex:
        p.skip_string()
    elif kind == "dense_resource":
        p.keyword_or_string()
    elif _DEEP_LIST.match(text, start):
        raise TooDeep(start)
    else:
        p.take(_ELEMENTS)
    end = p.end
    if not p.accept(">"):
        while end > start and text[end - 1].isspace():
            end -= 1
        p.advance(end)
        p.expected("'>'")
    if type is None:
        type = terms.colon_type()
    literal = text[start:end].rstrip(" \t") if end - start < LONG_LITERAL or verbatim else None
    try:
        if type.exact and not isinstance(type, (ShapedType, DialectType)):
            raise Misfit(f"the type of '{kind}' must be a tensor, vector or memref, but is {type}")
        if isinstance(type, ShapedType) and kind != "dense_resource" and not type.is_static:
            raise Misfit(f"the type of '{kind}' needs a static shape, but is {type}")
        if isinstance(type, ShapedType) and is_hex:
            check_hex(text, start + 3, end - 1, type)
        elif isinstance(type, ShapedType) and kind in _LITERAL_CHECKS and end - start < LONG_LITERAL:
            _LITERAL_CHECKS[kind](literal or "", type)
    except Misfit as misfit:
        span = (start + misfit.span[0], start + misfit.span[1]) if misfit.span else None
        p.report(*span or (keyword_start, keyword_start + len(kind)), "invalid-literal", misfit.message)
    return ElementsAttr(kind, literal, type)
