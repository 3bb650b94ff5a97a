"""Prints Toy's literals as MLIR prints dense attributes of f64."""

from __future__ import annotations

import math
import struct

from mlird.toy.literals import flattened
from mlird.toy.tree import Node, StructLiteral
from mlird.toy.types import StructType, TensorType, Type, spell

_MAX_DECIMAL_ELEMENTS = 100
_SHORT_DIGITS = 6
_FULL_DIGITS = 17
_MAX_PADDING_ZEROS = 3


def attribute(literal: Node, of: Type) -> str:
    if isinstance(of, StructType):
        assert isinstance(literal, StructLiteral)
        members = [attribute(element, member) for element, member in zip(literal.elements, of.members, strict=True)]
        return f"[{', '.join(members)}]"
    return f"dense<{_elements(flattened(literal), of)}> : {spell(of, None)}"


def _elements(values: list[float], of: TensorType) -> str:
    if len(set(values)) == 1:
        return format_float(values[0])
    if len(values) > _MAX_DECIMAL_ELEMENTS:
        return f'"0x{struct.pack(f"<{len(values)}d", *values).hex().upper()}"'
    rows = [format_float(value) for value in values]
    for size in reversed(of.shape or ()):
        rows = [f"[{', '.join(rows[first : first + size])}]" for first in range(0, len(rows), size)]
    return rows[0]


def format_float(value: float) -> str:
    """Six digits if those read back as `value`, else seventeen, and the bits if that would look like an integer."""
    if value == 0:
        return "0.000000e+00"
    if math.isfinite(value):
        digits, power = _leading_digits(value, _SHORT_DIGITS)
        short = f"{digits[0]}.{digits[1:]:0<6}e{power:+03}"
        if float(short) == value:
            return short
        digits, power = _leading_digits(value, _FULL_DIGITS)
        zeros = power + 1 - len(digits)
        if zeros > _MAX_PADDING_ZEROS or not -_MAX_PADDING_ZEROS <= power < _FULL_DIGITS:
            return f"{digits[0]}.{digits[1:] or '0'}E{power:+}"
        if power < 0:
            return f"0.{'0' * (-power - 1)}{digits}"
        if zeros < 0:
            return f"{digits[: power + 1]}.{digits[power + 1 :]}"
    return f"0x{struct.pack('>d', value).hex().upper()}"


def _leading_digits(value: float, precision: int) -> tuple[str, int]:
    """The significant digits of `value`, and the power of ten of the first.

    MLIR cuts the exact expansion to about `precision` digits before it rounds, so 0.7 has the six digits 699999.
    """
    numerator, denominator = value.as_integer_ratio()
    places = denominator.bit_length() - 1
    exact = numerator * 5**places
    # 196/59 is a little more than the number of bits in a decimal digit.
    spare_bits = exact.bit_length() - math.ceil(precision * 196 / 59)
    cut = max(0, spare_bits * 59 // 196)
    kept = exact // 10**cut
    excess = max(0, len(str(kept)) - precision)
    rounded = str((kept + 10**excess // 2) // 10**excess)
    return rounded.rstrip("0"), len(rounded) - 1 + excess + cut - places
