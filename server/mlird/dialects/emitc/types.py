"""The types of emitc. Each has one spelling, so that rules can compare them."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.types import is_a
from mlird.ir import types
from mlird.ir.attributes import quoted
from mlird.ir.form import Unknown
from mlird.ir.types import (
    DYNAMIC,
    INDEX,
    DialectType,
    FloatType,
    IntegerType,
    TensorType,
    TupleType,
    Type,
    UnknownType,
)
from mlird.syntax.dialect_parser import DialectParser

hooks = Hooks()

POINTER_WIDE = ("emitc.size_t", "emitc.ssize_t", "emitc.ptrdiff_t")


def inside(subject: Type) -> Type:
    """What a pointer points to, or what an lvalue or an array holds."""
    parameters = subject.parameters if isinstance(subject, DialectType) else None
    found = next((each for each in (parameters or {}).values() if isinstance(each, Type)), None)
    if found is None or isinstance(found, UnknownType):
        raise Unknown
    return found


def array_shape(array: Type) -> tuple[int, ...]:
    if not isinstance(array, DialectType) or not array.parameters:
        raise Unknown
    return tuple(array.parameters["shape"])


def is_integer_like(subject: Type) -> bool:
    if isinstance(subject, IntegerType):
        return subject.width in (1, 8, 16, 32, 64)
    return subject is INDEX or is_a(subject, "emitc.opaque", *POINTER_WIDE)


def is_scalar(subject: Type) -> bool:
    is_float = isinstance(subject, FloatType) and subject.text in ("f16", "bf16", "f32", "f64")
    return is_float or is_integer_like(subject) or is_a(subject, "emitc.ptr")


def is_supported(subject: Type) -> bool:
    """Whether the type has a counterpart in C or C++."""
    if isinstance(subject, TensorType | TupleType):
        parts = [subject.element] if isinstance(subject, TensorType) else subject.elements
        is_static = isinstance(subject, TupleType) or subject.is_static
        return is_static and all(is_supported(part) and not is_a(part, "emitc.array") for part in parts)
    return is_supported(inside(subject)) if is_a(subject, "emitc.ptr", "emitc.array") else is_scalar(subject)


def _held_type(p: DialectParser, holder: str, *refused: str) -> Type:
    """`type>`"""
    start, found = p.pos, p.type()
    try:
        fits = not is_a(found, *refused) and (holder == "a pointer" or is_supported(found))
    except Unknown:
        fits = True
    if not fits:
        p.fail(f"expected a type that {holder} can hold in C, but found {found}", start)
    p.expect(">")
    return found


@hooks.type_syntax("emitc.ptr")
def pointer(p: DialectParser) -> Type:
    p.expect("<")
    held = _held_type(p, "a pointer", "emitc.lvalue")
    return types.dialect_type("emitc.ptr", f"<{held}>", {"pointee": held}, held.exact)


@hooks.type_syntax("emitc.lvalue")
def lvalue(p: DialectParser) -> Type:
    p.expect("<")
    held = _held_type(p, "an lvalue", "emitc.array")
    return types.dialect_type("emitc.lvalue", f"<{held}>", {"valueType": held}, held.exact)


@hooks.type_syntax("emitc.array")
def array(p: DialectParser) -> Type:
    """`<2x3xi32>`"""
    p.expect("<")
    start, shape = p.pos, p.dimensions()
    if not shape or DYNAMIC in shape:
        p.fail("expected the static sizes of an array, as in '2x3xi32'", start if shape else None)
    held = _held_type(p, "an array", "emitc.array")
    body = f"<{types.shape_text(shape)}{held}>"
    return types.dialect_type("emitc.array", body, {"shape": shape, "elementType": held}, held.exact)


@hooks.type_syntax("emitc.opaque")
def opaque(p: DialectParser) -> Type:
    p.expect("<")
    start, name = p.pos, p.string()
    if not name or name.endswith("*"):
        hint = "; write a pointer as !emitc.ptr<...>" if name else ""
        p.fail(f"expected the name of a C type, but found {quoted(name)}{hint}", start)
    p.expect(">")
    return types.dialect_type("emitc.opaque", f"<{quoted(name)}>", {"value": name}, exact=True)
