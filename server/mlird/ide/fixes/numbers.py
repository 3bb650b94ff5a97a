"""Moves a number into another type. Each function raises `Unknown` if it would then mean something else."""

from __future__ import annotations

import math
import struct

from mlird.ir.attributes import FloatAttr
from mlird.ir.form import Unknown
from mlird.ir.types import FloatType

# The bits of the significand, and the least exponent that overflows.
_FORMATS = {"f32": (24, 128), "bf16": (8, 128), "f16": (11, 16)}
_INFINITIES = {"f32": ("0x7F800000", "0xFF800000"), "bf16": ("0x7F80", "0xFF80"), "f16": ("0x7C00", "0xFC00")}


def integer_range(width: int, is_unsigned: bool = False) -> range:
    return range(1 << width) if is_unsigned else range(-(1 << width) // 2, (1 << width) // 2)


def fitting(number: int, width: int, is_unsigned: bool = False) -> int:
    """MLIR takes `128 : i8`, but whoever extends its sign reads -128."""
    if number not in integer_range(width, is_unsigned):
        raise Unknown
    return number


def narrowed(given: FloatAttr, type: FloatType) -> str:
    """The literal of an `f32` once it is rounded to the type, as a lowering does."""
    if given.type is type:
        return given.literal
    if given.type.text != "f32" or type.text not in _FORMATS:
        raise Unknown
    written = given.value
    old = struct.unpack("f", struct.pack("I", int(given.literal, 16)))[0] if written is None else written
    if math.isnan(old):
        raise Unknown
    new = _rounded(_rounded(old, "f32"), type.text)
    if math.isinf(new):
        return _INFINITIES[type.text][new < 0]
    # Rounding once may give another number than rounding twice.
    return given.literal if written is not None and _rounded(written, type.text) == new else f"{new:.8e}"


def _rounded(number: float, type: str) -> float:
    bits, limit = _FORMATS[type]
    size = min(abs(number), 2.0**limit)
    step = 2.0 ** (max(math.frexp(size)[1], 3 - limit) - bits)
    size = round(size / step) * step
    return math.copysign(size if size < 2.0**limit else math.inf, number)
