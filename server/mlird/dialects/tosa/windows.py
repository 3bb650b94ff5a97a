"""Convolutions, pools and resizing: ops that move a window over the spatial dimensions of a tensor."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash
from mlird.dialects.tosa.tensors import (
    check_at_least,
    check_same_elements,
    check_same_storage,
    check_zero_points,
    constant_integers,
    element,
    sizes,
    stored,
)
from mlird.ir.attributes import TypeAttr
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, FloatType, IntegerType
from mlird.sema.context import Context

hooks = Hooks()

_FIRST_KERNEL_DIMENSION = {"tosa.conv2d": 1, "tosa.conv3d": 1, "tosa.depthwise_conv2d": 0}
_CONVOLUTIONS = (*_FIRST_KERNEL_DIMENSION, "tosa.transpose_conv2d")
_POOLS = ("tosa.avg_pool2d", "tosa.max_pool2d")
_LEAST = {"kernel": 1, "stride": 1, "dilation": 1, "pad": 0}
_FLOAT_ACCUMULATORS = {"f16": ("f16", "f32"), "bf16": ("f32",), "f32": ("f32",)}
_FLOAT8 = ("f8E5M2", "f8E4M3FN")
_CONVOLUTION_ACCUMULATORS = {"i8": ("i32",), "i16": ("i48",), **dict.fromkeys(_FLOAT8, ("f16",)), **_FLOAT_ACCUMULATORS}


@hooks.rule(*_CONVOLUTIONS, *_POOLS)
def window_is_positive(form: Form) -> str | None:
    declared = form.definition.fields if form.definition else ()
    found = (check_at_least(name, form.integers(name), least) for name, least in _LEAST.items() if name in declared)
    return next(filter(None, found), None)


@hooks.rule(*_CONVOLUTIONS)
def convolution_elements_agree(form: Form) -> str | None:
    input, weight = stored(form, "input"), stored(form, "weight")
    if isinstance(input, FloatType) != isinstance(weight, FloatType):
        return f"expects 'input' and 'weight' to be both floats or both integers, but found {input} and {weight}"
    pairs = [("input", "input_zp"), ("weight", "weight_zp")]
    if input.text in _FLOAT8 or weight.text in _FLOAT8:
        pairs.append(("input", "weight"))
    if all(isinstance(element(form, group), FloatType) for group in ("bias", "output")):
        pairs.append(("bias", "output"))
    return next(filter(None, (check_same_storage(form, *pair) for pair in pairs)), None)


@hooks.rule(*_CONVOLUTIONS, "tosa.avg_pool2d")
def accumulator_fits_input(form: Form) -> str | None:
    input, found = stored(form, "input"), form.attribute("acc_type", TypeAttr).value
    if form.name in _CONVOLUTIONS:
        allowed = _CONVOLUTION_ACCUMULATORS.get(input.text.lstrip("su"))
    else:
        allowed = ("i32",) if isinstance(input, IntegerType) else _FLOAT_ACCUMULATORS.get(input.text)
    if allowed is None or found.text in allowed or not found.exact:
        return None
    return f"expects 'acc_type' to be {' or '.join(allowed)} for an input of {input}, but found {found}"


@hooks.rule(*_FIRST_KERNEL_DIMENSION)
def convolution_gives_output(form: Form) -> str | None:
    dilations = form.integers("dilation")
    kernel = form.shape("weight")[_FIRST_KERNEL_DIMENSION[form.name] :]
    reaches = [size if size == DYNAMIC else (size - 1) * by + 1 for size, by in zip(kernel, dilations, strict=False)]
    return _check_window_count(form, reaches)


@hooks.rule(*_CONVOLUTIONS)
def bias_covers_channels(form: Form) -> str | None:
    (bias,), channels = sizes(form, "bias", 1), form.shape("output")[-1]
    if bias == 1 or not clash(bias, channels):
        return None
    return f"expects 'bias' to have 1 element, or one for each of the {channels} output channels, but found {bias}"


@hooks.rule("tosa.transpose_conv2d")
def transposed_convolution_gives_output(form: Form) -> str | None:
    pads, kernel = form.integers("out_pad"), form.shape("weight")[1:3]
    for index, pad in enumerate(pads):
        if kernel[index // 2] != DYNAMIC and pad <= -kernel[index // 2]:
            return f"expects entry {index} of 'out_pad' to be greater than {-kernel[index // 2]}, but found {pad}"
    spatial = zip(form.shape("input")[1:3], kernel, form.integers("stride"), strict=False)
    for index, (size, reach, stride) in enumerate(spatial):
        expected = (size - 1) * stride + pads[2 * index] + pads[2 * index + 1] + reach
        if DYNAMIC not in (size, reach) and (message := _check_output_size(form, index + 1, expected)):
            return message
    return None


@hooks.rule(*_POOLS)
def pool_gives_output(form: Form) -> str | None:
    kernel, pads = form.integers("kernel"), form.integers("pad")
    if any(pad >= kernel[index // 2] for index, pad in enumerate(pads)):
        return f"expects the padding to be smaller than the kernel {list(kernel)}, but found {list(pads)}"
    return _check_window_count(form, kernel)


@hooks.rule("tosa.max_pool2d")
def pool_keeps_elements(form: Form) -> str | None:
    return check_same_elements(form, "input", "output")


@hooks.rule("tosa.avg_pool2d")
def zero_points_match_pool(form: Form) -> str | None:
    return check_same_storage(form, "input", "input_zp") or check_same_storage(form, "output", "output_zp")


@hooks.context_rule(*_CONVOLUTIONS, "tosa.avg_pool2d")
def zero_points_are_zero(op: Op, context: Context) -> str | None:
    return check_zero_points(op, context, "input_zp", "weight_zp" if op.name in _CONVOLUTIONS else "output_zp")


@hooks.context_rule("tosa.resize")
def resize_gives_output(op: Op, context: Context) -> str | None:
    form, scale = op.form, constant_integers(op, context, "scale")
    if message := check_at_least("scale", scale, 1):
        return message
    offsets, borders = constant_integers(op, context, "offset"), constant_integers(op, context, "border")
    spatial = zip(form.shape("input")[1:3], scale[::2], scale[1::2], offsets, borders, strict=False)
    for dimension, (size, numerator, denominator, offset, border) in enumerate(spatial, 1):
        # A size of 1 may be broadcast.
        span = (size - 1) * numerator - offset + border
        if size not in (DYNAMIC, 1) and (message := _check_steps(form, dimension, span, denominator)):
            return message
    return None


def _check_window_count(form: Form, reaches: Sequence[int]) -> str | None:
    pads, strides = form.integers("pad"), form.integers("stride")
    spatial = zip(form.shape("input")[1:], reaches, pads[::2], pads[1::2], strides, strict=False)
    for dimension, (size, reach, before, after, stride) in enumerate(spatial, 1):
        span = size + before + after - reach
        if DYNAMIC not in (size, reach) and (message := _check_steps(form, dimension, span, stride)):
            return message
    return None


def _check_steps(form: Form, dimension: int, span: int, step: int) -> str | None:
    """The output has one element for each position from 0 to `span`."""
    if message := _check_output_size(form, dimension, DYNAMIC if span % step else span // step + 1):
        return message
    if span % step == 0:
        return None
    return f"expects the window's travel in dimension {dimension} to be a multiple of its step {step}, but found {span}"


def _check_output_size(form: Form, dimension: int, expected: int) -> str | None:
    found = form.shape("output")[dimension]
    if not clash(found, expected):
        return None
    return f"expects dimension {dimension} of 'output' to be {expected} for this input and window, but found {found}"
