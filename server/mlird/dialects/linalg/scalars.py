"""Builds the scalar arithmetic of an implied body, choosing each op by the types that it meets."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from mlird.ir.attributes import Attribute, FloatAttr, IntegerAttr
from mlird.ir.form import Unknown
from mlird.ir.types import I1, INDEX, ComplexType, DialectType, FloatType, IntegerType, Type

UNARY = {name: f"math.{name}" for name in ("ceil", "erf", "exp", "floor", "log", "round", "rsqrt", "sqrt", "tanh")}
UNARY |= {"abs": "math.absf", "negf": "arith.negf", "reciprocal": "arith.divf", "square": "arith.mulf"}
BINARY = {
    # For floats, integers, `i1` and complex numbers.
    "add": ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
    "sub": ("arith.subf", "arith.subi", None, "complex.sub"),
    "mul": ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
    "div": ("arith.divf", "arith.divsi", None, "complex.div"),
    "div_unsigned": (None, "arith.divui", None, None),
    "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi", None),
    "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi", None),
    "max_unsigned": (None, "arith.maxui", None, None),
    "min_unsigned": (None, "arith.minui", None, None),
    "powf": ("math.powf", None, None, None),
}


class NoBody(Exception):
    """The types allow no such body. The message continues the op's name."""


class Scalar(NamedTuple):
    number: int
    """The block's arguments come first, then the result of each step."""
    type: Type


class Step(NamedTuple):
    op: str
    operands: tuple[Scalar, ...]
    attributes: Mapping[str, Attribute]
    result: Scalar


class Body:
    def __init__(self, types: list[Type], unsigned: bool) -> None:
        self.arguments = [Scalar(number, each) for number, each in enumerate(types)]
        self.steps: list[Step] = []
        self.unsigned = unsigned
        """How its casts treat integers."""

    def emit(
        self, op: str, result: Type, *operands: Scalar, attributes: Mapping[str, Attribute] | None = None
    ) -> Scalar:
        value = Scalar(len(self.arguments) + len(self.steps), result)
        self.steps.append(Step(op, operands, attributes or {}, value))
        return value

    def constant(self, value: IntegerAttr | FloatAttr) -> Scalar:
        return self.emit("arith.constant", value.type, attributes={"value": value})

    def index(self, loop: int) -> Scalar:
        return self.emit("linalg.index", INDEX, attributes={"dim": IntegerAttr(loop)})

    def unary(self, function: str, value: Scalar) -> Scalar:
        _require_builtin(value.type)
        if not isinstance(value.type, FloatType):
            raise NoBody(f"expects floating-point elements, but found {value.type}")
        if function == "reciprocal":
            return self.emit(UNARY[function], value.type, self.constant(FloatAttr("1.0", value.type)), value)
        return self.emit(UNARY[function], value.type, *[value] * (2 if function == "square" else 1))

    def binary(self, function: str, left: Scalar, right: Scalar) -> Scalar:
        kind = left.type
        _require_builtin(kind, right.type)
        if kind is not right.type:
            raise NoBody(f"expects its inputs to have one element type, but found {kind} and {right.type}")
        fits = (
            isinstance(kind, FloatType),
            _is_signless(kind) and kind is not I1,
            kind is I1,
            isinstance(kind, ComplexType) and isinstance(kind.element, FloatType),
        )
        op = BINARY[function][fits.index(True)] if any(fits) else None
        if op is None:
            raise NoBody(f"can't compute '{function}' on elements of type {kind}")
        return self.emit(op, kind, left, right)

    def select(self, condition: Scalar, left: Scalar, right: Scalar) -> Scalar:
        if not isinstance(condition.type, FloatType | IntegerType) or not (left.type.exact and right.type.exact):
            raise Unknown
        if condition.type is not I1:
            raise NoBody(f"expects a condition with elements of type i1, but found {condition.type}")
        if left.type is not right.type:
            raise NoBody(f"expects both choices to have one element type, but found {left.type} and {right.type}")
        return self.emit("arith.select", left.type, condition, left, right)

    def cast(self, value: Scalar, target: Type | None = None) -> Scalar:
        """To the element type of the output, unless another is given."""
        source, target = value.type, target or self.arguments[-1].type
        if source is target:
            return value
        _require_builtin(source, target)
        if isinstance(target, ComplexType) and isinstance(target.element, FloatType) and source is not INDEX:
            return self._to_complex(value, target)
        op = self._cast_op(source, target)
        if op is None:
            raise NoBody(f"can't convert elements of type {source} to {target}")
        return self.emit(f"arith.{op}", target, value)

    def _cast_op(self, source: Type, target: Type) -> str | None:
        sign = "u" if self.unsigned else "s"
        if source is INDEX:
            return "index_cast" if _is_signless(target) else None
        if not isinstance(source, FloatType | IntegerType) or not isinstance(target, FloatType | IntegerType):
            return None
        if _is_signless(source) and _is_signless(target):
            return f"ext{sign}i" if target.width > source.width else "trunci"
        if isinstance(source, FloatType) and isinstance(target, FloatType) and source.width != target.width:
            return "extf" if target.width > source.width else "truncf"
        if isinstance(source, FloatType) and _is_signless(target):
            return f"fpto{sign}i"
        return f"{sign}itofp" if _is_signless(source) and isinstance(target, FloatType) else None

    def _to_complex(self, value: Scalar, target: ComplexType) -> Scalar:
        if isinstance(value.type, ComplexType):
            parts = [self.emit(op, value.type.element, value) for op in ("complex.re", "complex.im")]
            parts = [self.cast(part, target.element) for part in parts]
        else:
            parts = [self.cast(value, target.element), self.constant(FloatAttr("0.0", target.element))]
        return self.emit("complex.create", target, *parts)


def _is_signless(subject: Type) -> bool:
    return isinstance(subject, IntegerType) and not subject.signedness


def _require_builtin(*types: Type) -> None:
    """A dialect's type may be a kind of float."""
    if any(isinstance(each, DialectType) or not each.exact for each in types):
        raise Unknown
