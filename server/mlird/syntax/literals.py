"""Whether numbers and the literals of `dense<...>` and `sparse<...>` fit their types."""

from __future__ import annotations

import math
import re
from itertools import cycle

from mlird.ir.types import I1, I64, INDEX, ComplexType, FloatType, IntegerType, ShapedType, Type, shape_text
from mlird.skeleton.patterns import SLASHES, STRING
from mlird.syntax.scanner import integer_value, shown
from mlird.text.plurals import counted
from mlird.text.regex import regex

NUMBER = r"(?:-[ \t]*+)?(?:0x[0-9a-fA-F]++|[0-9]++(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?)?)"
LONG_LITERAL = 100_000
"""Longer literals are not copied, and only their length is checked."""

_TOKEN = regex(rf"{SLASHES}|({NUMBER}|\w+|{STRING}|\S)")
_NUMBER = regex(NUMBER)
_PLAIN_FLOAT = regex(r"-?+[0-9]++\.[0-9]*+(?:[eE][-+]?+[0-9]++)?+")
_PLAIN_INTEGER = regex(r"-?+[1-9][0-9]{0,40}+|0")
_HEX_DIGITS = regex(r"[0-9a-fA-F]*")
_MAX_DIGITS = 4000


class Misfit(Exception):
    """Holds the message, and the place in the literal if one part of it is to blame."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.message, self.span = message, span


def number_misfit(literal: str, type: Type) -> str | None:
    """Why a number can't have a type."""
    if isinstance(type, FloatType):
        if "." in literal:
            return None
        if "x" not in literal:
            return f"a constant of type {type} needs a decimal point: write {shown(literal + '.0')}"
        fits = literal[0] != "-" and integer_value(literal) >> max(type.width, 32 * (type.text == "tf32")) == 0
        return None if fits else f"{shown(literal)} is not a bit pattern of {type}"
    if not isinstance(type, IntegerType) and type is not INDEX:
        return f"a number can't have the type {type}" if type.exact else None
    if "." in literal:
        return f"a constant of type {type} must be an integer, but found {shown(literal)}"
    if len(literal) > _MAX_DIGITS:
        return None
    value = integer_value(literal)
    if not value and literal[0] == "-":
        return "an integer can't be a negative zero: write '0'"
    width, signedness = (type.width, type.signedness) if isinstance(type, IntegerType) else (64, "s")
    bits = (~value).bit_length() + 1 if value < 0 else value.bit_length() + (signedness == "s" and value > 0)
    return f"{shown(literal)} does not fit in {type}" if bits > width or (value < 0 and signedness == "u") else None


def check_hex(text: str, start: int, end: int, type: ShapedType) -> None:
    """`text[start:end]` holds the digits of `dense<"0x...">`."""
    element, count = type.element, type.element_count
    scalar = element.element if isinstance(element, ComplexType) else element
    width = 64 if scalar is INDEX else scalar.width if isinstance(scalar, (IntegerType, FloatType)) else None
    if width is None or count is None:
        return
    if (end - start) % 2 or (end - start < LONG_LITERAL and not _HEX_DIGITS.fullmatch(text, start, end)):
        raise Misfit("expected pairs of hexadecimal digits after '0x'")
    # Versions of MLIR pack odd widths differently.
    size, found = width // 8 * (1 if scalar is element else 2), (end - start) // 2
    if width % 8 == 0 and found not in (size, size * count):
        raise Misfit(f"{type} takes {size * count} bytes, but the literal has {found}")


def check_dense(literal: str, type: ShapedType) -> None:
    if _NUMBER.fullmatch(literal) and not isinstance(type.element, ComplexType):
        if problem := number_misfit(literal, type.element):
            raise Misfit(problem)
        return
    if _plainly_fits(literal, type):
        return
    reader = _DenseReader(literal, type.element)
    if reader.done():
        if type.element_count:
            raise Misfit(f"{type} has {type.element_count} elements, but the literal is empty")
        return
    shape = reader.value()
    if not reader.done():
        raise reader.unexpected("'>'")
    if shape and shape != type.shape:
        raise Misfit(f"the literal has the shape {shape_text(shape)[:-1]}, but its type is {type}")


def _plainly_fits(literal: str, type: ShapedType) -> bool:
    """A quick test for lists as MLIR prints them: without their numbers, they are the brackets of the shape."""
    element, shape = type.element, type.shape
    if not shape or not 0 < (type.element_count or 0) < len(literal):
        return False
    frame = "#"
    for size in shape[::-1]:
        frame = f"[{', '.join([frame] * size)}]"
    if isinstance(element, FloatType):
        return _PLAIN_FLOAT.sub("#", literal) == frame
    if isinstance(element, ComplexType) or _PLAIN_INTEGER.sub("#", literal) != frame:
        return False
    numbers = list(map(int, _PLAIN_INTEGER.findall(literal)))
    return not (number_misfit(str(min(numbers)), element) or number_misfit(str(max(numbers)), element))


def check_sparse(literal: str, type: ShapedType) -> None:
    """`indices, values`. A single number in either place stands for all of its kind."""
    reader = _DenseReader(literal, I64)
    if reader.done():
        return
    rank = len(type.shape or ())
    indices, numbers = reader.value_and_scalars()
    reader.expect(",")
    reader.element = type.element
    values = () if reader.accept_hex() else reader.value()
    if not reader.done():
        raise reader.unexpected("'>'")
    if indices and indices[1:] != (rank,) and not (rank == len(indices) == 1):
        raise Misfit(f"{type} needs a list of indices with {counted(rank, 'coordinate')} each")
    count = indices[0] if indices else 1
    if values and values != (count,):
        raise Misfit(f"expected a flat list of {counted(count, 'value')}, one for each index")
    for number, size in zip(numbers if indices else numbers * rank, cycle(type.shape or ())):
        if len(number[0]) < _MAX_DIGITS and not 0 <= integer_value(number[0]) < size:
            raise Misfit(f"{shown(number[0])} lies outside a dimension of size {size} in {type}", number.span())


class _DenseReader:
    def __init__(self, literal: str, element: Type) -> None:
        self._tokens = [match for match in _TOKEN.finditer(literal) if match[1]]
        self._tokens.reverse()
        self.element = element

    def done(self) -> bool:
        return not self._tokens

    def accept_hex(self) -> bool:
        return not self.done() and self._tokens[-1][0].startswith('"0x') and bool(self._tokens.pop())

    def unexpected(self, what: str) -> Misfit:
        if self.done():
            return Misfit(f"expected {what} before the end of the literal")
        return Misfit(f"expected {what}, but found {shown(self._tokens[-1][0])}", self._tokens[-1].span())

    def value(self) -> tuple[int, ...]:
        """Reads an element or a list, and gives its shape."""
        if not self._accept("["):
            self._whole_element()
            return ()
        if self._accept("]"):
            return (0,)
        count, shape = 1, self.value()
        while self._accept(","):
            first = self._tokens[-1:]
            if self.value() != shape:
                raise Misfit("this element has another shape than the first of its list", first[0].span())
            count += 1
        self.expect("]")
        return (count, *shape)

    def value_and_scalars(self) -> tuple[tuple[int, ...], list[re.Match[str]]]:
        before = self._tokens.copy()
        shape = self.value()
        return shape, [token for token in reversed(before[len(self._tokens) :]) if token[0] not in ("[", "]", ",")]

    def _accept(self, token: str) -> bool:
        found = not self.done() and self._tokens[-1][0] == token
        if found:
            self._tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self._accept(token):
            raise self.unexpected("',' or ']'" if token == "]" else f"'{token}'")

    def _whole_element(self) -> None:
        element = self.element
        if isinstance(element, ComplexType):
            if not self._accept("("):
                raise self.unexpected("a complex number such as '(1, 0)'")
            self._scalar(element.element)
            self.expect(",")
            self._scalar(element.element)
            self.expect(")")
        else:
            self._scalar(element)

    def _scalar(self, type: Type) -> None:
        token = "" if self.done() else self._tokens[-1][0]
        if token in ("true", "false"):
            one_bit = type is I1 or (isinstance(type, IntegerType) and type.width == 1) or not type.exact
            problem = None if one_bit else f"'{token}' can't have the type {type}"
        elif _NUMBER.fullmatch(token):
            problem = number_misfit(token, type)
        elif token.startswith('"') and not isinstance(type, (IntegerType, FloatType)):
            problem = None
        else:
            raise self.unexpected("an element")
        span = self._tokens.pop().span()
        if problem:
            raise Misfit(problem, span)


def float_text(literal: str) -> str:
    """As MLIR prints a float that six digits give exactly, `2.500000e-01`. Any other stays as it is written."""
    if "x" in literal:
        return literal
    value = float(literal)
    return f"{value:.6e}" if math.isfinite(value) and float(f"{value:.5e}") == value else literal
