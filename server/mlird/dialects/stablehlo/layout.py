"""StableHLO's ops that move elements about, by sizes that their attributes give."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash, plus, size_text, sizes_text
from mlird.dialects.stablehlo.attributes import bounds_of
from mlird.dialects.stablehlo.spec import (
    Sizes,
    Steps,
    at_least,
    distinct,
    has_shape,
    in_rank,
    not_empty,
    numbered,
    one_each,
    result_of,
    result_shape,
    same_elements,
    shape_of,
    shaped_like,
    unless,
    within,
)
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import DYNAMIC, ShapedType, Type

hooks = Hooks()

PADDINGS = ("edge_padding_low", "edge_padding_high", "interior_padding")


def greatest_sizes(subject: Type) -> list[int]:
    """Each size, or its bound if it is dynamic."""
    return list(map(max, shape_of(subject), bounds_of(subject)))


@hooks.rule("stablehlo.reshape", "stablehlo.broadcast_in_dim")
@numbered
def result_is_static(form: Form) -> Steps:
    result = result_of(form)
    dynamic = shape_of(result).count(DYNAMIC)
    wanted = "a result with a static shape, or with one dynamic size that has a bound"
    yield 0, unless(dynamic <= 1 and DYNAMIC not in greatest_sizes(result), f"expects {wanted}, but found {result}")


@hooks.rule("stablehlo.reshape", "stablehlo.dynamic_reshape")
@numbered
def element_count_is_kept(form: Form) -> Steps:
    source, result = form.type_as("operand", ShapedType), form.type_as("result", ShapedType)
    if source.is_static and result.is_static and source.element_count != result.element_count:
        wanted = f"a result of {source.element_count} elements, like {sizes_text(shape_of(source))}"
        yield 2, f"expects {wanted}, but {sizes_text(shape_of(result))} has {result.element_count}"


@hooks.rule("stablehlo.transpose")
@numbered
def sizes_are_permuted(form: Form) -> Steps:
    shape, bounds, order = form.shape("operand"), bounds_of(form.type("operand")), form.integers("permutation")
    yield 2, one_each("permutation", len(order), len(shape))
    yield 2, in_rank("permutation", order, len(shape)) or distinct(order, "permutation")
    yield 3, result_shape(form, [shape[axis] for axis in order], [bounds[axis] for axis in order])


@hooks.rule("stablehlo.reverse")
@numbered
def reverses_its_own_dimensions(form: Form) -> Steps:
    axes = form.integers("dimensions")
    yield 2, distinct(axes, "dimensions")
    yield 3, in_rank("dimensions", axes, len(form.shape("operand")))
    yield 1, shaped_like("its result", result_of(form), form.type("operand"))


@hooks.rule("stablehlo.broadcast")
@numbered
def sizes_are_prepended(form: Form) -> Steps:
    sizes = form.integers("broadcast_sizes")
    yield 0, at_least("broadcast_sizes", sizes, 0)
    yield 0, result_shape(form, [*sizes, *form.shape("operand")])


@hooks.rule("stablehlo.broadcast_in_dim", "stablehlo.dynamic_broadcast_in_dim")
@numbered
def dimensions_map_to_result(form: Form) -> Steps:
    shape, result, axes = form.shape("operand"), form.shape("result"), form.integers("broadcast_dimensions")
    yield 2, one_each("broadcast_dimensions", len(axes), len(shape))
    yield 3, in_rank("broadcast_dimensions", axes, len(result), "its result")
    yield 4, distinct(axes, "broadcast_dimensions")
    yield 5, broadcasts_to(shape, axes, result)


def broadcasts_to(shape: Sizes, axes: Sizes, result: Sizes) -> str | None:
    for axis, (size, target) in enumerate(zip(shape, axes, strict=True)):
        if size != 1 and clash(size, result[target]):
            wanted = f"1 or {size_text(result[target])}, like dimension {target} of its result"
            return f"expects dimension {axis} of the operand to be {wanted}, but found {size}"
    return None


@hooks.rule("stablehlo.concatenate")
@numbered
def sizes_add_up(form: Form) -> Steps:
    yield 3, not_empty(form, "inputs")
    inputs, joined = form.types("inputs"), form.integer("dimension")
    shape = list(shape_of(inputs[0]))
    yield 4, in_rank("dimension", [joined], len(shape), "its inputs")
    shape[joined] = DYNAMIC
    for index, each in enumerate(inputs):
        yield 2, has_shape(f"input {index}, apart from dimension {joined},", each, shape)
        shape = [DYNAMIC if axis == joined else max(shape[axis], size) for axis, size in enumerate(shape_of(each))]
    bounds = [DYNAMIC] * len(shape)
    shape[joined] = reduce(plus, (shape_of(each)[joined] for each in inputs))
    bounds[joined] = reduce(plus, (greatest_sizes(each)[joined] for each in inputs))
    yield 6, result_shape(form, shape, bounds)


def padded(shape: Sizes, paddings: Sequence[Sizes]) -> list[int]:
    return [
        DYNAMIC if size == DYNAMIC else low + size + max(size - 1, 0) * interior + high
        for size, low, high, interior in zip(shape, *paddings, strict=True)
    ]


@hooks.rule("stablehlo.pad")
@numbered
def result_is_padded(form: Form) -> Steps:
    shape, paddings = form.shape("operand"), [form.integers(name) for name in PADDINGS]
    for name, padding in zip(PADDINGS, paddings, strict=True):
        yield 2, one_each(name, len(padding), len(shape))
    yield 3, at_least("interior_padding", paddings[2], 0)
    greatest = padded(greatest_sizes(form.type("operand")), paddings)
    for axis, size in enumerate(greatest):
        yield 4, unless(not DYNAMIC < size < 0, f"expects to leave dimension {axis} a size, but pads it to {size}")
    yield 4, result_shape(form, padded(shape, paddings), greatest)


@hooks.rule("stablehlo.slice")
@numbered
def ranges_give_result(form: Form) -> Steps:
    greatest = greatest_sizes(form.type("operand"))
    lists = {name: form.integers(name) for name in ("start_indices", "limit_indices", "strides")}
    for name, numbers in lists.items():
        yield 2, one_each(name, len(numbers), len(greatest))
    starts, limits, strides = lists.values()
    yield 3, at_least("start_indices", starts, 0) or within("the limit", limits, greatest)
    for axis, (start, limit) in enumerate(zip(starts, limits, strict=True)):
        yield (
            3,
            unless(start <= limit, f"expects a start up to the limit in dimension {axis}, but found {start}:{limit}"),
        )
    yield 4, at_least("strides", strides, 1)
    yield (
        5,
        result_shape(form, list(map(lambda start, limit, step: -((start - limit) // step), starts, limits, strides))),
    )


def _starts_fit(form: Form, numbers: tuple[int, int]) -> Steps:
    starts = form.types("start_indices")
    yield numbers[0], one_each("start_indices", len(starts), len(form.shape("operand")))
    for each in starts[1:]:
        if differ(each, starts[0]):
            yield numbers[1], f"expects all its start indices to have one type, but found {starts[0]} and {each}"


@hooks.rule("stablehlo.dynamic_slice")
@numbered
def slice_fits_operand(form: Form) -> Steps:
    shape, sizes = form.shape("operand"), form.integers("slice_sizes")
    yield 1, same_elements(form, "operand", "result")
    yield from _starts_fit(form, (2, 3))
    yield 2, one_each("slice_sizes", len(sizes), len(shape))
    yield 4, at_least("slice_sizes", sizes, 0) or within("the slice", sizes, shape)
    yield 5, result_shape(form, sizes)


@hooks.rule("stablehlo.dynamic_update_slice")
@numbered
def update_fits_operand(form: Form) -> Steps:
    shape, update = form.shape("operand"), form.shape("update")
    yield (
        1,
        shaped_like("its result", result_of(form), form.type("operand")) or same_elements(form, "operand", "result"),
    )
    yield 2, same_elements(form, "operand", "update")
    yield (
        3,
        unless(len(update) == len(shape), f"expects an update of rank {len(shape)}, but found {sizes_text(update)}"),
    )
    yield from _starts_fit(form, (4, 5))
    yield 6, within("the update", update, shape)
