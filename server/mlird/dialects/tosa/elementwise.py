"""Ops that compute on the elements of tensors, and constants."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash, sizes_text
from mlird.dialects.tosa.tensors import (
    check_dimensions,
    check_same_elements,
    check_same_shape,
    check_same_storage,
    check_shape,
    check_zero_points,
    constant_scalar,
    element,
    is_integer,
)
from mlird.ir.attributes import Attribute, ElementsAttr, FloatAttr, IntegerAttr, type_of
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, DialectType, FloatType, IntegerType, ShapedType, TensorType
from mlird.sema.context import Context

hooks = Hooks()


@hooks.rule("tosa.const")
def constant_matches_result(form: Form) -> str | None:
    literal, result = form.attribute("values", ElementsAttr).type, element(form, "output")
    if not isinstance(literal, TensorType):
        return f"expects 'values' to be a tensor, but found {literal}" if isinstance(literal, ShapedType) else None
    if isinstance(result, DialectType) or not differ(literal.element, result):
        return None
    return f"expects 'values' to have the result's element type {result}, but found {literal.element}"


@hooks.rule("tosa.clamp")
def bounds_match_input(form: Form) -> str | None:
    bounds, expected = [form.attributes.get(name) for name in ("min_val", "max_val")], element(form, "input")
    for bound in bounds:
        if not isinstance(expected, DialectType) and differ(type_of(bound), expected):
            return f"expects 'min_val' and 'max_val' to have the element type {expected}, but found {type_of(bound)}"
    low, high = map(_number, bounds)
    # Floats that are close may round to one value, and a narrow float may not reach either.
    margin = max(abs(low) / 2, 0.5) if isinstance(expected, FloatType) else 0
    if isinstance(expected, DialectType) or low - margin <= high or (margin and min(abs(low), abs(high)) > 6):
        return None
    return f"expects 'min_val' to be at most 'max_val', but found {low} and {high}"


def _number(bound: Attribute | None) -> float:
    if isinstance(bound, IntegerAttr) and isinstance(bound.type, IntegerType) and 1 < bound.type.width <= 64:
        half = 0 if bound.type.signedness == "u" else 1 << (bound.type.width - 1)
        return (bound.value + half) % (1 << bound.type.width) - half
    if isinstance(bound, FloatAttr) and bound.value is not None:
        return bound.value
    raise Unknown


@hooks.rule("tosa.mul")
def product_holds_factors(form: Form) -> str | None:
    factor, product = element(form, "input1"), element(form, "output")
    if not isinstance(product, IntegerType):
        return check_same_elements(form, "input1", "output") or check_same_elements(form, "input2", "output")
    if isinstance(factor, FloatType) or (isinstance(factor, IntegerType) and factor.width > product.width):
        return f"expects inputs of an integer type no wider than the result's {product}, but found {factor}"
    return check_same_storage(form, "input1", "input2")


@hooks.rule("tosa.mul")
def factors_broadcast(form: Form) -> str | None:
    shapes = [form.type_as(group, ShapedType).shape for group in ("input1", "input2", "output")]
    ranks = [len(shape) for shape in shapes if shape is not None]
    if len(set(ranks)) > 1:
        return f"expects its inputs and its result to have one rank, but found {', '.join(map(str, ranks))}"
    left, right = form.shape("input1"), form.shape("input2")
    if any(clash(one, other) and 1 not in (one, other) for one, other in zip(left, right, strict=True)):
        return f"expects inputs that broadcast to one shape, but found {sizes_text(left)} and {sizes_text(right)}"
    return None


@hooks.context_rule("tosa.mul")
def floats_are_not_shifted(op: Op, context: Context) -> str | None:
    shift = isinstance(element(op.form, "output"), FloatType) and constant_scalar(op, context, "shift")
    return f"expects a shift of 0 for floats, but found {shift:g}" if shift else None


@hooks.rule("tosa.negate")
def negation_keeps_type(form: Form) -> str | None:
    pairs = ("input1", "output"), ("input1", "input1_zp"), ("output", "output_zp")
    message = check_same_shape(form, "input1", "output") or check_same_elements(form, "input1", "output")
    return message or next(filter(None, (check_same_storage(form, *pair) for pair in pairs)), None)


@hooks.context_rule("tosa.negate")
def negation_zero_points_are_zero(op: Op, context: Context) -> str | None:
    return check_zero_points(op, context, "input1_zp", "output_zp")


@hooks.rule("tosa.select")
def choices_match_result(form: Form) -> str | None:
    return check_same_elements(form, "input2", "output") or check_same_elements(form, "input3", "output")


@hooks.rule("tosa.table")
def lookup_keeps_shape(form: Form) -> str | None:
    return check_same_shape(form, "input1", "output")


@hooks.rule("tosa.matmul")
def matrices_agree(form: Form) -> str | None:
    left, right = element(form, "a"), element(form, "b")
    if isinstance(left, DialectType) != isinstance(right, DialectType) and "quant" in left.text + right.text:
        return f"expects 'a' and 'b' to be both quantized or both not, but found {left} and {right}"
    return check_same_storage(form, "a", "a_zp") or check_same_storage(form, "b", "b_zp")


@hooks.context_rule("tosa.matmul")
def matrix_zero_points_are_zero(op: Op, context: Context) -> str | None:
    return check_zero_points(op, context, "a_zp", "b_zp")


@hooks.rule("tosa.fft2d", "tosa.rfft2d")
def transform_has_powers_of_two(form: Form) -> str | None:
    for size in form.shape("input_real")[1:]:
        if size != DYNAMIC and size.bit_count() != 1:
            return f"expects a height and a width that are powers of two, but found {size}"
    return None


@hooks.rule("tosa.rfft2d")
def real_transform_halves_width(form: Form) -> str | None:
    if message := check_same_shape(form, "output_real", "output_imag"):
        return message
    *others, width = form.shape("input_real")
    return check_shape(form, "output_real", [*others, width if width == DYNAMIC else width // 2 + 1])


@hooks.rule("tosa.rescale")
def rescale_has_integers(form: Form) -> str | None:
    for group in ("input", "output"):
        if isinstance(element(form, group), FloatType):
            return f"expects '{group}' to hold integers, but found {element(form, group)}"
    width = 32 if form.integer("scale32") else 16
    if not is_integer(found := element(form, "multiplier"), width):
        return f"expects a multiplier of i{width}, as 'scale32' says, but found {found}"
    return check_same_storage(form, "input", "input_zp") or check_same_storage(form, "output", "output_zp")


@hooks.rule("tosa.rescale")
def rescale_covers_channels(form: Form) -> str | None:
    shape, per_channel = form.shape("input"), form.integer("per_channel")
    if per_channel and not shape:
        return "expects an input with a dimension for the channels, as 'per_channel' says, but found rank 0"
    channels = [shape[-1] if per_channel else 1]
    return check_shape(form, "multiplier", channels) or check_shape(form, "shift", channels)


@hooks.context_rule("tosa.rescale")
def rescale_zero_points_fit(op: Op, context: Context) -> str | None:
    for side in ("input", "output"):
        type, value = element(op.form, f"{side}_zp"), constant_scalar(op, context, f"{side}_zp")
        has_midpoint = is_integer(type, 16) and op.form.integer(f"{side}_unsigned")
        if value and not is_integer(type, 8) and not (has_midpoint and abs(value) == 32768):
            allowed = "0 or 32768" if has_midpoint else "0"
            return f"expects the zero point '{side}_zp' of type {type} to be {allowed}, but found {value:g}"
    return None


@hooks.rule("tosa.cast_from_block_scaled", "tosa.cast_to_block_scaled")
def each_block_has_a_scale(form: Form) -> str | None:
    scale = "input_scale" if form.name == "tosa.cast_from_block_scaled" else "output_scale"
    return check_same_shape(form, "input_data", "output_data") or _check_block_count(form, "input_data", scale)


@hooks.rule("tosa.matmul_t_block_scaled")
def scaled_matrices_agree(form: Form) -> str | None:
    message = check_same_elements(form, "a_data", "b_data")
    message = message or check_dimensions(form, a_data="NHC", a_scale="NHS", b_data="DWC", b_scale="DWS")
    message = message or check_dimensions(form, a_data="NH_", b_data="_W_", output_data="NHW")
    return message or _check_block_count(form, "a_data", "a_scale")


def _check_block_count(form: Form, data: str, scale: str) -> str | None:
    """The last dimension is cut into blocks, and there is a scale for each."""
    block, (*others, last) = int(form.keyword("block_size").rpartition("_")[2]), form.shape(data)
    if last != DYNAMIC and last % block:
        return f"expects a last dimension that is a multiple of the block size {block}, but found {last}"
    return check_shape(form, scale, [*others, last if last == DYNAMIC else last // block])
