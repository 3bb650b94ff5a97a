"""Writes raw numbers as MLIR's literals."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Sequence
from typing import Final

from mlird.bytecode.entries import Entry, Reader
from mlird.ir.types import FLOAT_WIDTHS
from mlird.text.regex import regex

LARGEST_SHOWN: Final = 64 * 1024
"""Bytes. More are weights."""

_MOST_LISTED: Final = 256
_DEEPEST_LIST: Final = 16
_INTEGER: Final = regex(r"[su]?i(\d{1,8})")
_FLOAT_CODES: Final = {"f16": "<e", "bf16": "<f", "f32": "<f", "f64": "<d"}


def width_of(scalar: str) -> int | None:
    match = _INTEGER.fullmatch(scalar)
    return int(match[1]) if match else 64 if scalar == "index" else FLOAT_WIDTHS.get(scalar)


def scalar_text(bits: int, scalar: str) -> str:
    width = width_of(scalar) or 0
    bits &= (1 << width) - 1
    if scalar in FLOAT_WIDTHS:
        return _decimal(bits, scalar) or f"0x{bits:X}"
    if scalar == "i1":
        return "true" if bits else "false"
    value = bits - (bits >> width - 1 << width) if width and scalar[0] != "u" else bits
    return str(value) if width <= 128 else hex(value)


def _decimal(bits: int, scalar: str) -> str | None:
    code = _FLOAT_CODES.get(scalar)
    if code is None:
        return None
    [value] = struct.unpack(code, (bits << 16 * (scalar == "bf16")).to_bytes(struct.calcsize(code), "little"))
    if not math.isfinite(value):
        return None
    # These many digits always give the number back.
    short, digits = f"{value:.6e}", {"f32": 8, "f64": 16}.get(scalar, 6)
    is_enough = float(short) == value or (scalar == "f32" and abs(value) < 1e38 and _as_f32(float(short)) == value)
    return short if is_enough else f"{value:.{digits}e}"


def _as_f32(value: float) -> float:
    return float(struct.unpack("<f", struct.pack("<f", value))[0])


def scalars(raw: memoryview, scalar: str, size: int) -> list[str]:
    return [scalar_text(int.from_bytes(raw[at : at + size], "little"), scalar) for at in range(0, len(raw), size)]


def count_of(shape: Sequence[int]) -> int:
    """It stops growing where no file could hold that many."""
    count = 1
    for size in shape:
        count = min(count * max(size, 0), 1 << 62)
    return count


def nested(items: Sequence[str], shape: Sequence[int]) -> str:
    for size in reversed(shape):
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return items[0]


def hexadecimal(reader: Reader, raw: memoryview) -> str:
    reader.entries.budget.reserve(len(raw))
    return raw.hex().upper()


def dense(reader: Reader) -> Entry:
    subject, raw = reader.type(), reader.blob()
    if subject.shape is None:
        raise reader.fault("expected a shaped type")
    if len(raw) > LARGEST_SHOWN and not reader.entries.keeps_weights:
        # The name tells a diff whether the weights are the same.
        return Entry(f"dense_resource<elided_{zlib.crc32(raw):08x}> : {subject.text}", "Elements")
    literal = _literal(raw, subject.shape, subject.element)
    literal = f'"0x{hexadecimal(reader, raw)}"' if literal is None else literal
    return Entry(f"dense<{literal}> : {subject.text}", "Elements", literal, subject.shape, subject.element)


def _literal(raw: memoryview, shape: Sequence[int], element: str) -> str | None:
    """None where the raw bytes say it better."""
    count, width = count_of(shape), width_of(element)
    if not count and not raw:
        return ""
    if width not in (1, 8, 16, 32, 64):
        return None
    size, is_short = -(-width // 8), count <= _MOST_LISTED and len(shape) <= _DEEPEST_LIST
    if width == 1:
        # They are packed, eight to a byte. One full or empty byte is a splat.
        if len(raw) == 1 and raw[0] in (0, 0xFF):
            return scalar_text(raw[0], element)
        is_packed = len(raw) == -(-count // 8)
        if is_packed and len(shape) <= _DEEPEST_LIST and len(raw) <= LARGEST_SHOWN:
            return nested([scalar_text(raw[at >> 3] >> (at & 7), element) for at in range(count)], shape)
        return None
    if len(raw) == size:
        return scalars(raw, element, size)[0]
    return nested(scalars(raw, element, size), shape) if is_short and len(raw) == size * count else None
