"""The complex dialect."""

from __future__ import annotations

from mlird.dialects.arith import width_of
from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import ArrayAttr, FloatAttr, IntegerAttr, UnknownAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import ComplexType, DialectType, FloatType, IntegerType, Type

hooks = Hooks()


@hooks.rule("complex.constant")
def parts_fit_type(form: Form) -> str | None:
    parts, element = form.attribute("value", ArrayAttr).elements, form.type_as("complex", ComplexType).element
    if len(parts) != 2:
        return f"expects 2 numbers, the real and the imaginary part, but found {len(parts)}"
    for part in parts:
        if isinstance(part, UnknownAttr):
            continue
        if not isinstance(part, FloatAttr | IntegerAttr) or differ(part.type, element):
            return f"expects each part to be a number of type {element}, but found {part.text}"
    return None


@hooks.rule("complex.bitcast")
def cast_keeps_bits(form: Form) -> str | None:
    source, target = form.type("operand"), form.type("result")
    if not differ(source, target):
        return None
    for side in (source, target):
        if not isinstance(side, IntegerType | FloatType | ComplexType | DialectType):
            return f"expects integers, floats or complex numbers, but found {side}"
    if isinstance(source, ComplexType) == isinstance(target, ComplexType):
        return f"expects exactly one side to be complex, but found {source} to {target}"
    if _bits(source) != _bits(target):
        return f"expects a result of {_bits(source)} bits, like {source}, but {target} has {_bits(target)}"
    return None


def _bits(number: Type) -> int:
    return 2 * width_of(number.element) if isinstance(number, ComplexType) else width_of(number)
