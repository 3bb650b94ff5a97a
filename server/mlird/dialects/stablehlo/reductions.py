"""StableHLO's ops that apply a region to elements: reductions, `scatter`'s update, `map` and `sort`."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash, sizes_text
from mlird.dialects.stablehlo.attributes import bounds_of
from mlird.dialects.stablehlo.compatibility import compatible, compatible_element, quantized
from mlird.dialects.stablehlo.elementwise import stored_width
from mlird.dialects.stablehlo.regions import Body, body_of, returns_truth, scalar_of, takes, takes_count
from mlird.dialects.stablehlo.spec import (
    Sizes,
    Steps,
    at_least,
    distinct,
    has_shape,
    in_rank,
    not_empty,
    numbered,
    numbered_in_context,
    one_each,
    one_shape,
    optional_integers,
    result_count,
    result_of,
    shape_of,
    shaped_like,
    shapes_clash,
    unless,
)
from mlird.dialects.stablehlo.windows import window_attributes_fit, windows_of
from mlird.ir.equality import differ
from mlird.ir.form import Form, known
from mlird.ir.tree import Op
from mlird.ir.types import FloatType, TensorType, Type, element_of, list_text
from mlird.sema.context import Context
from mlird.text.plurals import counted

hooks = Hooks()

_FACTORS = {"window_strides": 6, "base_dilations": 8, "window_dilations": 10}


def _both_floats(one: Type, other: Type) -> bool:
    """StableHLO's verifier lets a reduction mix precisions."""
    return isinstance(element_of(one), FloatType) and isinstance(element_of(other), FloatType)


def _unlike(one: Type, other: Type, any_float: bool) -> bool:
    if not isinstance(one, TensorType) or not isinstance(other, TensorType):
        return True
    if shapes_clash(shape_of(one), shape_of(other)):
        return True
    return differ(one.element, other.element) and not (any_float and _both_floats(one, other))


def _widens(source: Type, target: Type) -> bool:
    ours, theirs = quantized(source), quantized(target)
    if type(element_of(source)) is not type(element_of(target)):
        return False
    if ours and theirs and differ(ours.expressed, theirs.expressed):
        return False
    return _both_floats(source, target) or stored_width(source) <= stored_width(target)


def _is_part_of(shape: Sizes, whole: Sizes) -> bool:
    rest = iter(whole)
    return all(any(not clash(size, other) for other in rest) for size in shape)


def reducer_fault(body: Body, inputs: Sequence[Type], initial: Sequence[Type], kept: Sizes = ()) -> str | None:
    """The region takes an accumulator for each input, then an element of each, and returns the accumulators.

    It may also work on slices, whose sizes are among those `kept`.
    """
    count = len(inputs)
    if fault := takes_count(body, 2 * count, "two for each input"):
        return fault
    if len(body.returned) != count or not all(isinstance(each, TensorType) for each in body.returned):
        wanted = f"{counted(count, 'tensor')}, one for each input"
        return f"expects {body.title} to return {wanted}, but it returns ({list_text(body.returned)})"
    for index, (source, start, total) in enumerate(zip(inputs, initial, body.returned, strict=True)):
        for position in (index, count + index):
            if _unlike(body.arguments[position], total, any_float=position >= count):
                wanted = f"argument {position} of {body.title} to be {total}, which it returns"
                return f"expects {wanted}, but found {body.arguments[position]}"
        if shapes_clash(shape_of(start), shape_of(total)):
            return f"expects {body.title} to return the shape of the initial value, {start}, but it returns {total}"
        for each in (source, start):
            if not _widens(each, total):
                wanted = f"{body.title} to work on {element_of(each)} or a wider type of that kind"
                return f"expects {wanted}, but it works on {element_of(total)}"
        if not _is_part_of(shape_of(total), kept):
            return f"expects {body.title} to work on scalars, but it works on {total}"
    return None


def accumulated(form: Form, totals: Sequence[Type]) -> str | None:
    for index, (result, total) in enumerate(zip(known(form.result_types), totals, strict=False)):
        if fault := compatible_element(f"result {index}, like what its region returns,", result, total):
            return fault
    return None


def _one_result_each(form: Form) -> str | None:
    return not_empty(form, "inputs") or result_count(form, form.count("inputs"), "one for each input")


def _kept(form: Form, sizes: Sizes) -> list[int]:
    axes = form.integers("dimensions")
    return [size for axis, size in enumerate(sizes) if axis not in axes]


@hooks.rule("stablehlo.reduce")
@numbered
def dimensions_are_dropped(form: Form) -> Steps:
    yield 3, _one_result_each(form)
    yield 1, one_shape(form, "inputs")
    shape, axes = form.shape("inputs"), form.integers("dimensions")
    yield 4, in_rank("dimensions", axes, len(shape), "an input")
    yield 5, distinct(axes, "dimensions")
    for index, result in enumerate(form.result_types):
        yield 7, has_shape(f"result {index}", result, _kept(form, shape), _kept(form, bounds_of(form.type("inputs"))))
    if form.implied is not None:
        scalar, admitted = scalar_of(form.type("inputs")), form.implied.operands[0].constraint
        wanted = f"the operands of '{form.implied.name}' to be {admitted.summary}"
        yield 6, unless(admitted.check(scalar) is not False, f"expects {wanted}, but found {scalar}")


@hooks.context_rule("stablehlo.reduce")
@numbered_in_context
def reducer_fits_inputs(op: Op, context: Context) -> Steps:
    form, body = op.form, (yield from body_of(op))
    yield 6, reducer_fault(body, form.types("inputs"), form.types("init_values"), _kept(form, form.shape("inputs")))
    yield 8, accumulated(form, body.returned)


def _pooled(form: Form, shape: Sizes, whose: str) -> Steps:
    sizes = optional_integers(form, "window_dimensions")
    yield 4, one_each("window_dimensions", len(sizes), len(shape), whose)
    yield 5, at_least("window_dimensions", sizes, 1)


def _positions(form: Form, shape: Sizes) -> list[int]:
    windows = windows_of(form, optional_integers(form, "window_dimensions"), list(_FACTORS))
    return [window.positions(size) for window, size in zip(windows, shape, strict=True)]


@hooks.rule("stablehlo.reduce_window")
@numbered
def windows_give_results(form: Form) -> Steps:
    yield 1, _one_result_each(form)
    yield 2, one_shape(form, "inputs")
    shape = form.shape("inputs")
    yield from _pooled(form, shape, "an input")
    yield from window_attributes_fit(form, len(shape), _FACTORS, 12)
    for index, (source, result) in enumerate(zip(form.types("inputs"), form.result_types, strict=True)):
        yield (
            15,
            has_shape(
                f"result {index}", result, _positions(form, shape_of(source)), _positions(form, bounds_of(source))
            ),
        )


@hooks.context_rule("stablehlo.reduce_window")
@numbered_in_context
def window_reducer_fits_inputs(op: Op, context: Context) -> Steps:
    form, body = op.form, (yield from body_of(op))
    yield 13, reducer_fault(body, form.types("inputs"), form.types("init_values"), form.integers("window_dimensions"))
    yield 16, accumulated(form, body.returned)


@hooks.rule("stablehlo.select_and_scatter")
@numbered
def source_has_a_value_for_each_window(form: Form) -> Steps:
    operand, source, shape = form.type("operand"), form.type("source"), form.shape("operand")
    yield from _pooled(form, shape, "the operand")
    yield from window_attributes_fit(form, len(shape), {"window_strides": 6}, 8)
    if not _both_floats(operand, source):
        yield 1, compatible_element("'source'", source, operand)
    yield 2, has_shape("'source', with a value for each window,", source, _positions(form, shape))
    yield 11, shaped_like("its result", result_of(form), operand)


@hooks.context_rule("stablehlo.select_and_scatter")
@numbered_in_context
def regions_select_and_scatter(op: Op, context: Context) -> Steps:
    form, select = op.form, (yield from body_of(op, 0))
    scalar = scalar_of(form.type("operand"))
    if len(select.arguments) != 2 or any(_unlike(each, scalar, any_float=True) for each in select.arguments):
        yield 9, takes(select, [scalar] * 2)
    yield 9, returns_truth(select)
    scatter = yield from body_of(op, 1)
    yield 10, reducer_fault(scatter, form.types("source"), form.types("init_value"))
    yield 12, accumulated(form, scatter.returned)


@hooks.context_rule("stablehlo.scatter")
@numbered_in_context
def update_fits_elements(op: Op, context: Context) -> Steps:
    form, body = op.form, (yield from body_of(op))
    yield 23, reducer_fault(body, form.types("inputs"), [scalar_of(each) for each in form.types("updates")])
    yield 25, accumulated(form, body.returned)


@hooks.rule("stablehlo.map")
@numbered
def maps_all_dimensions(form: Form) -> Steps:
    yield 2, not_empty(form, "inputs")
    wanted, found = list(range(len(form.shape("inputs")))), list(form.integers("dimensions"))
    yield 3, unless(found == wanted, f"expects the dimensions {sizes_text(wanted)}, but found {sizes_text(found)}")


@hooks.context_rule("stablehlo.map")
@numbered_in_context
def computation_takes_elements(op: Op, context: Context) -> Steps:
    form, body = op.form, (yield from body_of(op))
    yield 4, takes(body, [scalar_of(each) for each in form.types("inputs")])
    wanted = scalar_of(result_of(form))
    if len(body.returned) != 1 or compatible("", body.returned[0], wanted):
        yield 4, f"expects {body.title} to return {wanted}, but it returns ({list_text(body.returned)})"


@hooks.rule("stablehlo.sort")
@numbered
def results_are_the_inputs(form: Form) -> Steps:
    yield 1, _one_result_each(form)
    rank, axis = len(form.shape("inputs")), form.integer("dimension") if "dimension" in form.attributes else -1
    yield (
        4,
        unless(-rank <= axis < rank, f"expects a dimension of its inputs, which have rank {rank}, but found {axis}"),
    )
    for index, (source, result) in enumerate(zip(form.types("inputs"), known(form.result_types), strict=True)):
        yield 2, compatible(f"result {index}", result, source)


@hooks.context_rule("stablehlo.sort")
@numbered_in_context
def comparator_takes_pairs(op: Op, context: Context) -> Steps:
    body = yield from body_of(op)
    yield 5, takes(body, [scalar_of(each) for each in op.form.types("inputs") for _ in range(2)]) or returns_truth(body)
