"""`convolution` and `dynamic_conv`."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash, sizes_text
from mlird.dialects.stablehlo.attributes import CONVOLVED, parameters
from mlird.dialects.stablehlo.compatibility import compatible_element, quantized
from mlird.dialects.stablehlo.dynamic import constant_numbers
from mlird.dialects.stablehlo.products import precision_count
from mlird.dialects.stablehlo.spec import (
    Steps,
    has_shape,
    multiple,
    numbered,
    numbered_in_context,
    result_shape,
    unless,
)
from mlird.dialects.stablehlo.windows import Window, one_for_each_side, window_attributes_fit, windows_of
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC
from mlird.sema.context import Context

hooks = Hooks()

_FACTORS = {"window_strides": 2, "lhs_dilation": 5, "rhs_dilation": 7}


def kernel_windows(form: Form) -> list[Window]:
    kernel, axes = form.shape("rhs"), parameters(form, "dimension_numbers")["kernel_spatial_dimensions"]
    return windows_of(form, [kernel[axis] for axis in axes], list(_FACTORS))


@hooks.rule("stablehlo.convolution", "stablehlo.dynamic_conv")
@numbered
def layouts_cover_tensors(form: Form) -> Steps:
    lhs, rhs, numbers = form.shape("lhs"), form.shape("rhs"), parameters(form, "dimension_numbers")
    rank, found = len(lhs), f"{sizes_text(lhs)} and {sizes_text(rhs)}"
    yield 1, unless(2 <= rank == len(rhs), f"expects an input and a kernel of one rank, at least 2, but found {found}")
    for number, (part, letters) in zip((12, 17, 19), CONVOLVED.items(), strict=True):
        spatial = numbers[f"{part}_spatial_dimensions"]
        wanted = f"{rank - 2} spatial dimensions for the {part}, since the input has rank {rank}"
        yield number, unless(len(spatial) == rank - 2, f"expects {wanted}, but found {len(spatial)}")
        axes = [*(numbers[name] for name in letters.values()), *spatial]
        wanted = f"the {part}'s dimensions to be each of 0 to {rank - 1} once"
        yield number + 1, unless(sorted(axes) == list(range(rank)), f"expects {wanted}, but found {sizes_text(axes)}")


@hooks.rule("stablehlo.convolution", "stablehlo.dynamic_conv")
@numbered
def groups_divide_features(form: Form) -> Steps:
    lhs, rhs, numbers = form.shape("lhs"), form.shape("rhs"), parameters(form, "dimension_numbers")
    batch, features = lhs[numbers["input_batch_dimension"]], lhs[numbers["input_feature_dimension"]]
    taken, given = (rhs[numbers[name]] for name in CONVOLVED["kernel"].values())
    groups, batch_groups = form.integer("feature_group_count"), form.integer("batch_group_count")
    found = f"{groups} feature groups and {batch_groups} batch groups"
    yield 23, unless(1 in (groups, batch_groups), f"expects groups of only one kind, but found {found}")
    yield 10, multiple("the input's batch", batch, "'batch_group_count'", batch_groups)
    yield 11, multiple("the input's features", features, "'feature_group_count'", groups)
    if features != DYNAMIC and clash(taken, features // groups):
        reason = f"the input's {features} over 'feature_group_count', {groups}"
        yield 14, f"expects the kernel to take {features // groups} features, {reason}, but it takes {taken}"
    yield 15, multiple("the kernel's output features", given, "'batch_group_count'", batch_groups)
    yield 16, multiple("the kernel's output features", given, "'feature_group_count'", groups)
    yield 24, precision_count(form)
    if not (quantized(form.type("lhs")) or quantized(form.type("rhs"))):
        yield 27, compatible_element("the kernel, like the input,", form.type("rhs"), form.type("lhs"))


@hooks.rule("stablehlo.dynamic_conv")
@numbered
def padding_covers_window(form: Form) -> Steps:
    yield 4, has_shape("'padding'", form.type("padding"), [len(form.shape("lhs")) - 2, 2])


def _window_fits(form: Form) -> Steps:
    count = len(form.shape("lhs")) - 2
    yield from window_attributes_fit(form, count, _FACTORS, 4)
    yield 9, one_for_each_side(form, "window_reversal", count)


@hooks.context_rule("stablehlo.dynamic_conv")
@numbered_in_context
def window_fits_once_padding_is_known(op: Op, context: Context) -> Steps:
    constant_numbers(op, context, "padding")
    yield from _window_fits(op.form)


@hooks.rule("stablehlo.convolution")
@numbered
def window_gives_result(form: Form) -> Steps:
    lhs, rhs, numbers = form.shape("lhs"), form.shape("rhs"), parameters(form, "dimension_numbers")
    yield from _window_fits(form)
    shape, batch = [DYNAMIC] * len(lhs), lhs[numbers["input_batch_dimension"]]
    if batch != DYNAMIC:
        shape[numbers["output_batch_dimension"]] = batch // form.integer("batch_group_count")
    shape[numbers["output_feature_dimension"]] = rhs[numbers["kernel_output_feature_dimension"]]
    spatial = zip(numbers["input_spatial_dimensions"], numbers["output_spatial_dimensions"], strict=True)
    for window, (source, target) in zip(kernel_windows(form), spatial, strict=True):
        yield 0, unless(window.size, f"expects a kernel with no empty spatial dimension, but found {sizes_text(rhs)}")
        shape[target] = window.positions(lhs[source])
    yield 25, result_shape(form, shape)
