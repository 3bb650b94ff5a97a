"""Writes the ops that `[reshaped]` in `old_forms.toml` knows as TOSA 1.0 has them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from mlird.ide.fixes.numbers import fitting, integer_range, narrowed
from mlird.ide.fixes.rewrite import Rewrite
from mlird.ir.attributes import Attribute, ElementsAttr, FloatAttr, IntegerAttr, StringAttr
from mlird.ir.form import Unknown, integers_in
from mlird.ir.types import INDEX, FloatType, IntegerType, ShapedType, Type
from mlird.sema.names import operand_value

_DYNAMIC_SIZE = -(2**63)
# For `f16` there are two.
_ACCUMULATORS = {"f32": "f32", "bf16": "f32", "i8": "i32", "i16": "i48"}
_POOL_ACCUMULATORS = _ACCUMULATORS | {"i16": "i32"}


def _element(type: Type | None) -> IntegerType | FloatType:
    """A quantized type holds a zero point of its own, which may or may not be meant."""
    if not (isinstance(type, ShapedType) and isinstance(type.element, IntegerType | FloatType)):
        raise Unknown
    return type.element


def _add_shape(op: Rewrite, sizes: Sequence[int]) -> None:
    literal = str([-1 if each == _DYNAMIC_SIZE else each for each in sizes]) if sizes else ""
    type = f"!tosa.shape<{len(sizes)}>"
    definition = f"tosa.const_shape {{values = dense<{literal}> : tensor<{len(sizes)}xindex>}} : () -> {type}"
    op.add_operand(op.define("shape", definition), type)


def _add_constant(op: Rewrite, stem: str, literal: object, element: Type | str, size: int = 1) -> None:
    type = f"tensor<{size}x{element}>"
    op.add_operand(op.define(stem, f'"tosa.const"() <{{values = dense<{literal}> : {type}}}> : () -> {type}'), type)


def _add_zero_point(op: Rewrite, name: str, of: Type | None) -> None:
    element, info = _element(of), op.form.attributes.get("quantization_info")
    given = info and re.search(rf"\b{name}\s*=\s*(-?\d+)", info.text)
    if info and not given:
        raise Unknown
    number = int(given[1]) if given else op.form.integer(name) if name in op.form.attributes else 0
    if isinstance(element, FloatType):
        if number:
            raise Unknown
        _add_constant(op, "zp", 0.0, element)
    else:
        # Whatever its type, a zero point is read with a sign unless a flag of `tosa.rescale` says otherwise.
        flag = op.form.attributes.get(name.replace("_zp", "_unsigned"))
        is_unsigned = isinstance(flag, IntegerAttr) and bool(flag.value)
        _add_constant(op, "zp", fitting(number, element.width, is_unsigned), element)
    op.remove_attributes("quantization_info", name)


def _constant_operand(op: Rewrite, index: int) -> ElementsAttr:
    value = operand_value(op.op, index)
    source = value and value.defining_op
    attributes = source.form.attributes if source and source.name in ("tosa.const", "arith.constant") else {}
    found: Attribute | None = attributes.get("values") or attributes.get("value")
    if not isinstance(found, ElementsAttr):
        raise Unknown
    return found


def _constant_integers(op: Rewrite, index: int) -> list[int]:
    found = _constant_operand(op, index)
    is_index = isinstance(found.type, ShapedType) and found.type.element is INDEX
    return [fitting(each, 64 if is_index else _element(found.type).width) for each in integers_in(found)]


def _shapes(names: Sequence[str], op: Rewrite) -> None:
    for name in names:
        _add_shape(op, op.form.integers(name))
    op.remove_attributes(*names)


def _resize(op: Rewrite) -> None:
    _shapes(("scale", "offset", "border"), op)
    op.remove_attributes("mode")
    op.add_attribute("mode", f"#tosa.resize_mode<{op.form.attribute('mode', StringAttr).value}>")


def _transpose(op: Rewrite) -> None:
    op.add_attribute("perms", f"array<i32: {', '.join(map(str, _constant_integers(op, 1)))}>")
    op.keep_operands(1)


def _mul(op: Rewrite) -> None:
    _add_constant(op, "shift", fitting(op.form.integer("shift"), 8) if "shift" in op.form.attributes else 0, "i8")
    op.remove_attributes("shift")


def _matmul(op: Rewrite) -> None:
    for name, type in zip(("a_zp", "b_zp"), op.form.operand_types, strict=True):
        _add_zero_point(op, name, type)


def _unary(op: Rewrite) -> None:
    _add_zero_point(op, "input1_zp" if "input1_zp" in op.form.attributes else "input_zp", op.form.operand_types[0])
    _add_zero_point(op, "output_zp", op.form.result_types[0])


def _add_accumulator(op: Rewrite, by_input: Mapping[str, str]) -> None:
    if "acc_type" not in op.form.attributes:
        if (accumulator := by_input.get(_element(op.form.operand_types[0]).text)) is None:
            raise Unknown
        op.add_attribute("acc_type", accumulator)


def _average_pool(op: Rewrite) -> None:
    _unary(op)
    _add_accumulator(op, _POOL_ACCUMULATORS)


def _convolution(op: Rewrite) -> None:
    for name, type in zip(("input_zp", "weight_zp"), op.form.operand_types, strict=False):
        _add_zero_point(op, name, type)
    _add_accumulator(op, _ACCUMULATORS)
    op.remove_attributes("out_shape")


def _pad(op: Rewrite) -> None:
    padded = op.form.operand_types[0]
    _add_shape(op, _constant_integers(op, 1))
    if len(op.form.operands) == 2:
        _add_zero_point(op, "input_zp", padded)
    elif (
        (filler := _constant_operand(op, 2)).kind == "dense"
        and filler.literal
        and _element(filler.type) is _element(padded)
    ):
        _add_constant(op, "pad", filler.literal, _element(padded))
        op.remove_attributes("quantization_info")
    else:
        raise Unknown
    op.keep_operands(1)


def _clamp(op: Rewrite) -> None:
    """The bounds now have the type of the elements. One beyond that type's range clamped nothing."""
    element = _element(op.form.operand_types[0])
    for bound in ("min", "max"):
        if isinstance(element, FloatType):
            value = narrowed(op.form.attribute(f"{bound}_fp", FloatAttr), element)
        else:
            held = integer_range(element.width, element.signedness == "u")
            value = str(min(max(op.form.integer(f"{bound}_int"), held[0]), held[-1]))
        op.add_attribute(f"{bound}_val", f"{value} : {element}")
        op.remove_attributes(f"{bound}_fp", f"{bound}_int")


def _rounding(op: Rewrite, may_round_twice: bool = True) -> None:
    mode = "DOUBLE" if op.form.integer("double_round") and may_round_twice else "SINGLE"
    op.remove_attributes("double_round")
    op.add_attribute("rounding_mode", f"#tosa.rounding_mode<{mode}_ROUND>")


def _rescale(op: Rewrite) -> None:
    form = op.form
    is_wide = form.integer("scale32")
    # Only these flags tell today that the elements have no sign.
    if any(_element(each).text[0] != "i" for each in (*form.operand_types, *form.result_types)):
        raise Unknown
    for name, width in (("multiplier", 32 if is_wide else 16), ("shift", 8)):
        numbers = [fitting(each, width) for each in form.integers(name)]
        _add_constant(op, name, numbers, f"i{width}", len(numbers))
    _unary(op)
    op.remove_attributes("multiplier", "shift")
    _rounding(op, may_round_twice=bool(is_wide))
    for name in ("input_unsigned", "output_unsigned"):
        if name not in form.attributes:
            op.add_attribute(name, "false")


UPGRADES: Mapping[str, Callable[[Rewrite], None]] = {
    "tosa.apply_scale": _rounding,
    "tosa.avg_pool2d": _average_pool,
    "tosa.clamp": _clamp,
    "tosa.const": lambda op: op.rename_attribute("value", "values"),
    "tosa.const_shape": lambda op: op.rename_attribute("value", "values"),
    "tosa.conv2d": _convolution,
    "tosa.conv3d": _convolution,
    "tosa.depthwise_conv2d": _convolution,
    "tosa.matmul": _matmul,
    "tosa.mul": _mul,
    "tosa.negate": _unary,
    "tosa.pad": _pad,
    "tosa.rescale": _rescale,
    "tosa.reshape": partial(_shapes, ["new_shape"]),
    "tosa.resize": _resize,
    "tosa.slice": partial(_shapes, ["start", "size"]),
    "tosa.tile": partial(_shapes, ["multiples"]),
    "tosa.transpose": _transpose,
    "tosa.transpose_conv2d": _convolution,
}
