"""What tosa's rules ask of tensors and constants. Each `check_` function gives a rule's message, or None."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.quant import storage_of
from mlird.dialects.shared.shapes import check_compatible_shapes, clash, sizes_text
from mlird.ir import types
from mlird.ir.attributes import Attribute, ElementsAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, integers_in
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, FloatType, IntegerType, ShapedType, Type, element_of
from mlird.sema.context import Context
from mlird.text.regex import regex

_ONE_NUMBER = regex(r"\[?\s*(-?\d{1,18}(?:\.\d*(?:[eE][-+]?\d)?0?)?)\s*\]?")


def element(form: Form, group: str) -> Type:
    return element_of(form.type(group))


def stored(form: Form, group: str) -> Type:
    """The integer or float type that holds an element, which may be quantized."""
    found = element(form, group)
    return found if isinstance(found, IntegerType | FloatType) else types.integer(storage_of(found).width)


def is_integer(subject: Type, *widths: int) -> bool:
    return isinstance(subject, IntegerType) and subject.width in widths


def sizes(form: Form, group: str, rank: int) -> tuple[int, ...]:
    """The shape of a tensor whose definition gives it this rank, unless it is unranked."""
    shape = form.type_as(group, ShapedType).shape
    if shape is not None and len(shape) != rank:
        raise Unknown
    return (DYNAMIC,) * rank if shape is None else shape


def check_same_elements(form: Form, one: str, other: str) -> str | None:
    ours, theirs = element(form, one), element(form, other)
    if not (isinstance(ours, IntegerType | FloatType) or isinstance(theirs, IntegerType | FloatType)):
        return None
    return _unlike(one, other, ours, theirs)


def check_same_storage(form: Form, one: str, other: str) -> str | None:
    ours, theirs = stored(form, one), stored(form, other)
    is_quantized = ours is not element(form, one) or theirs is not element(form, other)
    if is_quantized and isinstance(ours, IntegerType) and is_integer(theirs, ours.width):
        return None
    return _unlike(one, other, ours, theirs)


def _unlike(one: str, other: str, ours: Type, theirs: Type) -> str | None:
    if not differ(ours, theirs):
        return None
    return f"expects '{one}' and '{other}' to have the same element type, but found {ours} and {theirs}"


def check_same_shape(form: Form, one: str, other: str) -> str | None:
    return check_compatible_shapes(form.type_as(one, ShapedType), form.type_as(other, ShapedType))


def check_shape(form: Form, group: str, expected: Sequence[int]) -> str | None:
    """A dynamic size fits any."""
    found = form.shape(group)
    if len(found) == len(expected) and not any(map(clash, found, expected)):
        return None
    return f"expects '{group}' to have the shape {sizes_text(expected)}, but found {sizes_text(found)}"


def check_dimensions(form: Form, **layouts: str) -> str | None:
    """Each group has a letter for each dimension, and one letter stands for one size. `_` stands for any."""
    seen: dict[str, tuple[str, int, int]] = {}
    for group, letters in layouts.items():
        for index, (letter, size) in enumerate(zip(letters, sizes(form, group, len(letters)), strict=True)):
            if size != DYNAMIC and letter != "_":
                source, position, expected = seen.setdefault(letter, (group, index, size))
                if size != expected:
                    like = f"like dimension {position} of '{source}'"
                    return f"expects dimension {index} of '{group}' to be {expected}, {like}, but found {size}"
    return None


def check_axis(axis: int, rank: int) -> str | None:
    return None if 0 <= axis < rank else f"expects an axis from 0 to {max(rank - 1, 0)}, but found {axis}"


def check_at_least(name: str, values: Sequence[int], least: int) -> str | None:
    if all(value >= least for value in values):
        return None
    return f"expects each entry of '{name}' to be at least {least}, but found {list(values)}"


def constant(op: Op, context: Context, group: str) -> Attribute | None:
    """The value of an operand that a constant op defines."""
    source = context.values(op, group)[0].defining_op
    if source is None or source.name not in ("tosa.const", "tosa.const_shape", "arith.constant"):
        return None
    return source.form.attributes.get("value" if source.name == "arith.constant" else "values")


def constant_integers(op: Op, context: Context, group: str) -> Sequence[int]:
    return integers_in(constant(op, context, group))


def constant_scalar(op: Op, context: Context, group: str) -> float | None:
    """The one number in a constant tensor; None if it is no such constant, or might round to zero."""
    found = constant(op, context, group)
    match = _ONE_NUMBER.fullmatch(found.literal or "") if isinstance(found, ElementsAttr) else None
    return float(match[1]) if match and not 0 < abs(float(match[1])) < 1 else None


def check_zero_points(op: Op, context: Context, *groups: str) -> str | None:
    for group in groups:
        type = element(op.form, group)
        if not is_integer(type, 8) and (value := constant_scalar(op, context, group)):
            return f"expects the zero point '{group}' to be 0, since it is {type} and not i8, but found {value:g}"
    return None
