"""One spelling for each number and each dense literal, whichever way it was written."""

from __future__ import annotations

import math
import struct
from typing import Final

from mlird.ir.attributes import ElementsAttr
from mlird.ir.types import INDEX, ComplexType, FloatType, IntegerType, ShapedType, Type
from mlird.skeleton.aliases import digest
from mlird.skeleton.code import squeezed, without_comments
from mlird.syntax.literals import NUMBER
from mlird.syntax.scanner import integer_value
from mlird.text.regex import regex

_ELEMENT: Final = regex(rf"{NUMBER}|true|false")
# The bits of the exponent and of the fraction, and the bias.
_FLOATS: Final = {
    "f16": (5, 10, 15), "bf16": (8, 7, 127), "tf32": (8, 10, 127), "f32": (8, 23, 127), "f8E5M2": (5, 2, 15),
    "f8E4M3": (4, 3, 7), "f8E3M4": (3, 4, 3), "f8E4M3FN": (4, 3, 7), "f8E5M2FNUZ": (5, 2, 16), "f8E4M3FNUZ": (4, 3, 8),
    "f8E4M3B11FNUZ": (4, 3, 11), "f4E2M1FN": (2, 1, 1), "f6E2M3FN": (2, 3, 1), "f6E3M2FN": (3, 2, 3),
}  # fmt: skip
_LONGEST_SHOWN: Final = 32
_MOST_DIGITS: Final = 4000


def width_of(type: Type) -> int | None:
    return 64 if type is INDEX else type.width if isinstance(type, IntegerType | FloatType) else None


def bits_of(literal: str | int, type: Type) -> int | None:
    """None if we can't tell."""
    width = width_of(type)
    if width is None or (isinstance(literal, str) and len(literal) > _MOST_DIGITS):
        return None
    if isinstance(literal, str) and "." in literal:
        return _float_bits(float("".join(literal.split())), type.text)
    if isinstance(literal, str):
        literal = int(literal == "true") if literal[0] in "tf" else integer_value(literal)
    return literal & ((1 << width) - 1)


def number_text(literal: str | int, type: Type) -> str:
    bits = bits_of(literal, type)
    if bits is not None:
        return hex(bits)
    # MLIR reads every decimal as a double first.
    return repr(float(literal)) if isinstance(literal, str) and "." in literal else str(literal)


def _float_bits(value: float, name: str) -> int | None:
    if name == "f64":
        return int.from_bytes(struct.pack(">d", value))
    if name not in _FLOATS or not math.isfinite(value):
        return None
    exponent_bits, fraction_bits, bias = _FLOATS[name]
    exponent = max(math.frexp(value)[1] - 1, 1 - bias) if value else 1 - bias
    # A fraction that is rounded up carries into the exponent.
    bits = ((exponent + bias - 1) << fraction_bits) + round(math.ldexp(abs(value), fraction_bits - exponent))
    if bits >> exponent_bits + fraction_bits or ("FN" not in name and bits >> fraction_bits == 2**exponent_bits - 1):
        return None
    return bits | (math.copysign(1, value) < 0) << exponent_bits + fraction_bits


def literal_text(attribute: ElementsAttr) -> str:
    literal, type = attribute.literal or "", attribute.type
    data = _dense_bytes(literal, type) if attribute.kind == "dense" and isinstance(type, ShapedType) else None
    if data is not None:
        return data.hex() if len(data) <= _LONGEST_SHOWN else digest(data)
    code = squeezed(without_comments(literal))
    if attribute.kind == "sparse" and '"' not in code:
        code = _ELEMENT.sub(lambda found: repr(float(found[0])) if "." in found[0] else found[0], code)
    return f"as written {code if len(code) <= _LONGEST_SHOWN else digest(code)}"


def _dense_bytes(literal: str, type: ShapedType) -> bytes | None:
    """Of a splat, only one element."""
    element = type.element
    scalar, parts = (element.element, 2) if isinstance(element, ComplexType) else (element, 1)
    width, count = width_of(scalar), type.element_count
    if not width or count is None:
        return None
    size = -(-width // 8)
    if literal.startswith('"0x'):
        try:
            data = bytes.fromhex(literal[3:-1])
        except ValueError:
            return None
        if width == 1 and count > 1 and len(data) == -(-count // 8):
            data = bytes(data[at >> 3] >> (at & 7) & 1 for at in range(count))
    else:
        encoded: dict[str, bytes] = {}
        words = _ELEMENT.findall(without_comments(literal))
        for word in set(words):
            if (bits := bits_of(word, scalar)) is None:
                return None
            encoded[word] = bits.to_bytes(size, "little")
        data = b"".join(map(encoded.__getitem__, words))
    first = data[: size * parts]
    if len(data) not in (size * parts, size * parts * count):
        return None
    return b"" if not count else first if data[len(first) :] == data[: -len(first)] else data
