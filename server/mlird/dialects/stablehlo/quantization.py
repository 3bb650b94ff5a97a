"""What StableHLO asks of quantized tensors, and of ops on them."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.quant import Quantization
from mlird.dialects.shared.shapes import clash
from mlird.dialects.stablehlo.attributes import parameters
from mlird.dialects.stablehlo.compatibility import quantized
from mlird.dialects.stablehlo.spec import Steps, has_element, numbered, result_of, shape_of, unless
from mlird.ir.equality import differ
from mlird.ir.form import Form, known
from mlird.ir.types import DYNAMIC, DialectType, TensorType, Type, element_of
from mlird.sema.traits import shown, value_name

hooks = Hooks()

_WIDTHS = (2, 4, 8, 16, 32)
# The ops that allow a scale for each slice along an axis, on any value but the `lhs` of a product.
_PER_AXIS = {
    "add", "bitcast_convert", "broadcast_in_dim", "case", "composite", "constant", "convolution", "custom_call", "dot",
    "dot_general", "dynamic_broadcast_in_dim", "dynamic_reshape", "get_dimension_size", "get_tuple_element", "if",
    "infeed", "outfeed", "recv", "reshape", "return", "send", "transpose", "tuple", "uniform_dequantize",
    "uniform_quantize", "while",
}  # fmt: skip
_PRODUCTS = ("convolution", "dot", "dot_general")


@hooks.rule()
def quantized_types_are_valid(form: Form) -> str | None:
    mnemonic = form.name.partition(".")[2]
    for is_result, listed in enumerate((form.operand_types, form.result_types)):
        for index, each in enumerate(listed):
            if isinstance(each, TensorType) and isinstance(each.element, DialectType) and (found := quantized(each)):
                per_axis = mnemonic in _PER_AXIS and not (mnemonic in _PRODUCTS and (is_result, index) == (0, 0))
                if wanted := _lacking(found, each, per_axis):
                    name = value_name(form, (bool(is_result), index))
                    return f"expects {name} to have {wanted}, but found {shown(each)}"
    return None


def _lacking(found: Quantization, subject: TensorType, per_axis: bool) -> str | None:
    if found.storage is None or found.limits is None:
        return None
    if found.storage.width not in _WIDTHS:
        return "a storage type of 2, 4, 8, 16 or 32 bits"
    low, high = found.limits
    if not all(low <= zero <= high for _, zero in found.points):
        return f"zero points from {low} to {high}"
    if found.blocks is not None or (found.axis is not None and not per_axis):
        return "one scale for the whole tensor" + ", or scales along one axis" * per_axis
    if found.axis is None or subject.shape is None:
        return None
    if found.axis >= len(subject.shape):
        return f"a quantized dimension below its rank, {len(subject.shape)}"
    size = subject.shape[found.axis]
    return f"{size} scales, one for each index of dimension {found.axis}" if clash(size, len(found.points)) else None


def _alike(aspect: str, found: Sequence[Type | None]) -> str | None:
    other = next((each for each in found if differ(each, found[0])), None)
    return unless(other is None, f"expects one {aspect} type, but found {found[0]} and {other}")


def _axis(subject: Quantization, name: str, wanted: int, reason: str) -> str | None:
    fits = subject.axis in (None, wanted)
    return unless(fits, f"expects {name} to be quantized along dimension {wanted}, {reason}, but found {subject.axis}")


def _elements(form: Form) -> str:
    return ", ".join(shown(element_of(each)) for each in known([*form.operand_types[:2], *form.result_types]))


@hooks.rule("stablehlo.add")
@numbered
def sum_is_quantized_alike(form: Form) -> Steps:
    found = [each for each in map(quantized, known([*form.operand_types, *form.result_types])) if each]
    if not found:
        return
    yield 2, unless(len(found) == 3, f"expects all its values to be quantized or none, but found {_elements(form)}")
    lhs, rhs, result = found
    yield 3, _alike("storage", [each.storage for each in found])
    yield 4, _alike("expressed", [each.expressed for each in found])
    fits = (lhs.axis is None and rhs.axis is None) == (result.axis is None)
    yield 5, unless(fits, "expects a result that is quantized along an axis just where an operand is")
    if result.axis is not None:
        yield 6, _axis(lhs, "'lhs'", result.axis, "like its result")
        yield 7, _axis(rhs, "'rhs'", result.axis, "like its result")


@hooks.rule("stablehlo.uniform_quantize")
@numbered
def expressed_type_is_kept(form: Form) -> Steps:
    source, result = quantized(form.type("operand")), quantized(result_of(form))
    if result:
        yield (
            2,
            _alike("expressed", [source.expressed if source else element_of(form.type("operand")), result.expressed]),
        )


@hooks.rule("stablehlo.uniform_dequantize")
@numbered
def result_has_expressed_type(form: Form) -> Steps:
    source = quantized(form.type("operand"))
    if source and source.expressed:
        yield 2, has_element("its result", result_of(form), source.expressed)


def _same_points(source: Quantization, result: Quantization) -> str | None:
    for ours, theirs in zip(source.points, result.points, strict=False):
        if ours[1] != theirs[1] or (None not in (ours[0], theirs[0]) and ours[0] != theirs[0]):
            wanted = f"its result to keep the scale and zero point {ours[0]}:{ours[1]}"
            return f"expects {wanted}, but found {theirs[0]}:{theirs[1]}"
    return None


@hooks.rule("stablehlo.transpose")
@numbered
def axis_is_permuted(form: Form) -> Steps:
    source, result = quantized(form.type("operand")), quantized(result_of(form))
    if source and result:
        yield 1, _same_points(source, result)
        if source.axis is not None:
            wanted = form.integers("permutation").index(source.axis)
            yield 4, _axis(result, "its result", wanted, f"where dimension {source.axis} goes")


@hooks.rule("stablehlo.reshape", "stablehlo.dynamic_reshape")
@numbered
def axis_keeps_its_slices(form: Form) -> Steps:
    source, result = quantized(form.type("operand")), quantized(result_of(form))
    if source and result and (source.axis is None) == (result.axis is None):
        yield 1, _same_points(source, result)
        before, after = form.shape("operand"), shape_of(result_of(form))
        if source.axis is not None and result.axis is not None and DYNAMIC not in (*before, *after):
            ours, theirs = (
                (math.prod(shape[:axis]), shape[axis]) for shape, axis in ((before, source.axis), (after, result.axis))
            )
            wanted = f"a quantized dimension of size {ours[1]} after {ours[0]} slices, as in its operand"
            yield 3, unless(ours == theirs, f"expects {wanted}, but found size {theirs[1]} after {theirs[0]}")


@hooks.rule("stablehlo.broadcast_in_dim", "stablehlo.dynamic_broadcast_in_dim")
@numbered
def axis_is_broadcast(form: Form) -> Steps:
    source, result = quantized(form.type("operand")), quantized(result_of(form))
    if not source or not result:
        return
    if source.axis is not None and result.axis is not None:
        wanted = form.integers("broadcast_dimensions")[source.axis]
        yield 6, _axis(result, "its result", wanted, f"where dimension {source.axis} goes")
        if form.shape("operand")[source.axis] == 1:
            yield 6, _same_points(Quantization(points=source.points * len(result.points)), result)
    elif form.name == "stablehlo.broadcast_in_dim":
        yield 1, _same_points(source, result)


def _product(form: Form, first: int, rest: int) -> Steps:
    """Products share one constraint with the number `first`, and four more from `rest`."""
    lhs, rhs, result = map(quantized, (form.type("lhs"), form.type("rhs"), result_of(form)))
    if lhs and rhs and result:
        yield rest, _alike("storage", [lhs.storage, rhs.storage])
        yield rest + 1, _alike("expressed", [lhs.expressed, rhs.expressed, result.expressed])
        yield (
            rest + 2,
            unless(rhs.axis is not None or result.axis is None, "expects a result with one scale, like 'rhs'"),
        )
    elif rhs and not lhs and not result:
        yield rest + 3, _alike("float", [rhs.expressed, element_of(form.type("lhs")), element_of(result_of(form))])
    elif lhs or rhs or result:
        yield first, f"expects only 'rhs' to be quantized, or all its values, but found {_elements(form)}"


@hooks.rule("stablehlo.dot_general")
@numbered
def product_is_quantized_alike(form: Form) -> Steps:
    if rhs := quantized(form.type("rhs")):
        zero = next((zero for _, zero in rhs.points if zero), 0)
        yield 15, unless(zero == 0, f"expects the zero points of 'rhs' to be 0, but found {zero}")
        contracted = rhs.axis in parameters(form, "dot_dimension_numbers")["rhs_contracting_dimensions"]
        yield 16, unless(not contracted, f"expects not to contract dimension {rhs.axis} of 'rhs', which has the scales")
    yield from _product(form, 14, 17)


@hooks.rule("stablehlo.convolution", "stablehlo.dynamic_conv")
@numbered
def convolution_is_quantized_alike(form: Form) -> Steps:
    numbers = parameters(form, "dimension_numbers")
    if rhs := quantized(form.type("rhs")):
        yield 29, _axis(rhs, "the kernel", numbers["kernel_output_feature_dimension"], "its output features")
    if result := quantized(result_of(form)):
        yield 30, _axis(result, "its result", numbers["output_feature_dimension"], "its features")
    yield from _product(form, 28, 31)
