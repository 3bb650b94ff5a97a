"""The quant dialect."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash, sizes_text
from mlird.ir import types
from mlird.ir.equality import IDENTITY, differ
from mlird.ir.form import Form, Unknown
from mlird.ir.types import DialectType, FloatType, IntegerType, TensorType, Type, element_of
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.literals import NUMBER, float_text
from mlird.syntax.scanner import Unsupported
from mlird.text.regex import regex

hooks = Hooks()

_STORAGE = regex(r"(u|[su]?i)(\d{1,9})\b")
_STORAGE_RANGE = regex(rf"<{_STORAGE.pattern} ?<(-?\d{{1,18}}) ?: ?(-?\d{{1,18}})>")
_SCALE = regex(r"(?<![\w.])(\d+\.\d*(?:[eE][-+]?\d+)?)(?: ?: ?0(?=[,}>]))?")
_NUMBER = regex(NUMBER)
_MAX_STORAGE_WIDTH = 32
_LARGEST = {"f16": 65504.0, "f32": 3.4028235e38}


@dataclass(slots=True)
class Quantization:
    storage: IntegerType | None = None
    expressed: Type | None = None
    axis: int | None = None
    """The dimension along which the scale changes."""
    blocks: dict[int, int] | None = None
    """The size of a block in each dimension that is cut into blocks with a scale each."""
    scales: list[int] = field(default_factory=list)
    """The shape of the list of scales."""
    limits: tuple[int, int] | None = None
    """The least and the greatest stored value."""
    points: list[tuple[float | None, int]] = field(default_factory=list)
    """Each scale, unless it is written as its bits, with its zero point."""


def quantization_of(subject: Type) -> Quantization:
    found = subject.parameters.get("quantization") if isinstance(subject, DialectType) and subject.parameters else None
    if not isinstance(found, Quantization):
        raise Unknown
    return found


def storage_of(subject: Type) -> IntegerType:
    """The integer type that holds the values of a quantized type."""
    storage = quantization_of(subject).storage
    if storage is None:
        raise Unknown
    return storage


def _quantized_type(name: str) -> Callable[[Callable[[DialectParser], Quantization]], None]:
    """Registers what reads between the angle brackets."""

    def register(read: Callable[[DialectParser], Quantization]) -> None:
        @hooks.type_syntax(name, unlisted=True)
        def whole(p: DialectParser) -> Type:
            start = p.pos
            p.expect("<")
            quantization = read(p)
            p.expect(">")
            parameters = {"quantization": quantization} | _identity(quantization)
            return types.dialect_type(name, _printed(p.tidied(start, p.end)), parameters)

    return register


def _identity(found: Quantization) -> dict[str, object]:
    storage, expressed = found.storage, found.expressed
    if not (storage and expressed and expressed.exact and found.points) or any(not each for each, _ in found.points):
        return {}
    return {IDENTITY: (storage.width, found.limits, expressed, found.axis, found.blocks, found.points)}


def _printed(body: str) -> str:
    """Without a zero point of 0 or the storage type's whole range, and with floats in MLIR's notation."""
    body = _SCALE.sub(lambda match: float_text(match[1]), body)
    match = _STORAGE_RANGE.match(body)
    if match and (int(match[3]), int(match[4])) == _whole_range(match[1], int(match[2])):
        return body[: match.end(2)] + body[match.end() :]
    return body


def _whole_range(prefix: str, width: int) -> tuple[int, int]:
    least = 0 if prefix[0] == "u" else -(1 << (width - 1))
    return least, least + (1 << width) - 1


@_quantized_type("quant.any")
def any_quantized(p: DialectParser) -> Quantization:
    """`i8<-8:7>:f32`"""
    found = _storage(p)
    found.expressed = _expressed(p) if p.accept(":") else None
    return found


@_quantized_type("quant.calibrated")
def calibrated(p: DialectParser) -> Quantization:
    """`f32<-1.0:1.0>`"""
    expressed = _expressed(p)
    p.expect("<")
    start, low = p.pos, _float(p)
    p.expect(":")
    high = _float(p)
    if low is not None and high is not None and low >= high:
        p.fail(f"expected a minimum below the maximum, but found {low} and {high}", start)
    p.expect(">")
    return Quantization(None, expressed)


@_quantized_type("quant.uniform")
def uniform(p: DialectParser) -> Quantization:
    """`i8:f32, scale:zero`, `i8:f32:axis, {scale:zero, ...}` or `i8:f32:{axis:block, ...}, {{scale:zero, ...}, ...}`"""

    def block() -> tuple[int, int]:
        axis = _at_least(p, 0, "an axis")
        p.expect(":")
        return axis, _at_least(p, 1, "a block size")

    found = _storage(p)
    p.expect(":")
    found.expressed = _expressed(p)
    if p.accept(":"):
        if p.at("{"):
            found.blocks = dict(p.bracketed("{", block))
        else:
            found.axis = _at_least(p, 0, "an axis")
    p.expect(",")
    if found.axis is None and found.blocks is None:
        _scale(p, found)
    else:
        found.scales = _scales(p, found)
    return found


def _storage(p: DialectParser) -> Quantization:
    match = p.take(_STORAGE)
    if match is None:
        if p.peek_keyword() in ("f16", "bf16", "f32", "f64", "index"):
            p.expected("an integer storage type such as 'i8'")
        # An alias, or one of the small floats that later versions allow.
        raise Unsupported
    width = int(match[2])
    if not 0 < width <= _MAX_STORAGE_WIDTH:
        p.fail(f"expected a storage type of 1 to {_MAX_STORAGE_WIDTH} bits, but found {width}", match.start())
    low, high = least, most = _whole_range(match[1], width)
    if p.accept("<"):
        start, low = p.pos, p.integer()
        p.expect(":")
        high = p.integer()
        if not least <= low < high <= most:
            p.fail(f"expected a rising range within {least}:{most}, but found {low}:{high}", start)
        p.expect(">")
    return Quantization(types.integer(width, match[1][:-1]), limits=(low, high))


def _expressed(p: DialectParser) -> Type:
    start, found = p.pos, p.type()
    if found.exact and not isinstance(found, FloatType | DialectType):
        p.fail(f"expected the float type that the values stand for, but found {found}", start)
    return found


def _at_least(p: DialectParser, least: int, what: str) -> int:
    start, found = p.pos, p.integer()
    if found < least:
        p.fail(f"expected {what} of at least {least}, but found {found}", start)
    return found


def _float(p: DialectParser) -> float | None:
    """None for one that is written as its bits."""
    match = p.take(_NUMBER) or p.expected("a float such as 1.0")
    if "x" in match[0]:
        return None
    if "." not in match[0]:
        p.fail(f"expected a float such as 1.0, but found {match[0]}", match.start())
    return float("".join(match[0].split()))


def _scale(p: DialectParser, found: Quantization) -> list[int]:
    start, scale = p.pos, _float(p)
    if scale is not None and scale <= 0:
        p.fail(f"expected a positive scale, but found {scale}", start)
    if scale is not None and scale > _LARGEST.get(str(found.expressed), sys.float_info.max):
        p.fail(f"this scale is too large for {found.expressed}", start)
    found.points.append((scale, p.integer() if p.accept(":") else 0))
    return []


def _scales(p: DialectParser, found: Quantization) -> list[int]:
    """Nested lists; gives their shape."""
    start = p.pos
    p.descend()
    shapes = p.bracketed("{", lambda: _scales(p, found) if p.at("{") else _scale(p, found))
    p.depth -= 1
    if not shapes or any(shape != shapes[0] for shape in shapes):
        p.fail("expected scales, or lists of them that all have one length", start)
    return [len(shapes), *shapes[0]]


def _sides(form: Form) -> tuple[Type, Type]:
    """The cast's quantized type, and its other type."""
    input, result = form.type("input"), form.type("result")
    return (input, result) if isinstance(element_of(input), DialectType) else (result, input)


@hooks.rule("quant.dcast", "quant.qcast")
def floats_are_the_expressed_type(form: Form) -> str | None:
    quantized, floats = map(element_of, _sides(form))
    expected = quantization_of(quantized).expressed
    return f"expects the expressed type {expected}, but found {floats}" if differ(expected, floats) else None


@hooks.rule("quant.scast")
def integers_are_the_storage_type(form: Form) -> str | None:
    quantized, integers = map(element_of, _sides(form))
    expected = storage_of(quantized)
    return f"expects the storage type {expected}, but found {integers}" if differ(expected, integers) else None


@hooks.rule("quant.dcast", "quant.qcast", "quant.scast")
def scales_fit_tensor(form: Form) -> str | None:
    container = _sides(form)[0]
    found = quantization_of(element_of(container))
    if found.axis is None and found.blocks is None:
        return None
    if not isinstance(container, TensorType):
        return f"expects a tensor for a type with several scales, but found {container}"
    if container.shape is None:
        return None if found.blocks is None else f"expects a ranked tensor to cut into blocks, but found {container}"
    shape, blocks = container.shape, {found.axis: 1} if found.axis is not None else found.blocks or {}
    expected = [1] * len(shape)
    for axis, block in blocks.items():
        if axis >= len(shape):
            return f"expects a quantized axis below the rank {len(shape)}, but found {axis}"
        if shape[axis] > 0 and shape[axis] % block:
            return f"expects dimension {axis} to be a multiple of the block size {block}, but found {shape[axis]}"
        expected[axis] = shape[axis] // block if shape[axis] > 0 else types.DYNAMIC
    expected = expected if found.axis is None else [expected[found.axis]]
    if len(expected) == len(found.scales) and not any(map(clash, expected, found.scales)):
        return None
    return f"expects scales in the shape {sizes_text(expected)}, but found {found.scales}"
