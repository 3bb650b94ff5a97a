"""Ops that rearrange, select or reduce the elements of a tensor."""

from __future__ import annotations

from functools import reduce
from math import prod

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import check_elements, clash, plus, sizes_text
from mlird.dialects.tosa.shapes import rank_of
from mlird.dialects.tosa.tensors import (
    check_axis,
    check_dimensions,
    check_same_elements,
    check_shape,
    constant_integers,
    element,
    sizes,
)
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, FloatType, ShapedType
from mlird.sema.context import Context
from mlird.text.plurals import counted

hooks = Hooks()

_REDUCTIONS = [f"tosa.reduce_{kind}" for kind in ("all", "any", "max", "min", "product", "sum")]


@hooks.rule(*(f"tosa.{name}" for name in ("pad", "reshape", "reverse", "slice", "tile", "transpose")))
def elements_are_kept(form: Form) -> str | None:
    return check_same_elements(form, "input1", "output")


@hooks.rule("tosa.pad", "tosa.reverse", "tosa.slice", "tosa.tile")
def rank_is_kept(form: Form) -> str | None:
    expected, found = len(form.shape("input1")), len(form.shape("output"))
    return None if expected == found else f"expects a result of the input's rank {expected}, but found rank {found}"


@hooks.rule(*_REDUCTIONS)
def reduction_leaves_one(form: Form) -> str | None:
    axis = form.integer("axis")
    shapes = [shape for group in ("input", "output") if (shape := form.type_as(group, ShapedType).shape) is not None]
    if message := next(filter(None, (check_axis(axis, len(shape) or 1) for shape in shapes)), None):
        return message
    shape = form.shape("input" if len(shapes) == 2 else "output")
    expected = [1 if index == axis else size for index, size in enumerate(shape)]
    return check_shape(form, "output", expected)


@hooks.rule(*_REDUCTIONS)
def reduction_keeps_elements(form: Form) -> str | None:
    return check_same_elements(form, "input", "output")


@hooks.rule("tosa.argmax")
def argmax_drops_axis(form: Form) -> str | None:
    if isinstance(found := element(form, "output"), FloatType):
        return f"expects a result that holds integers, but found {found}"
    axis, shape = form.integer("axis"), form.shape("input")
    return check_axis(axis, len(shape)) or check_shape(form, "output", shape[:axis] + shape[axis + 1 :])


@hooks.rule("tosa.reverse")
def reversed_axis_exists(form: Form) -> str | None:
    return check_axis(form.integer("axis"), len(form.shape("input1")) or 1)


@hooks.rule("tosa.concat")
def parts_add_up(form: Form) -> str | None:
    parts = [each for each in form.types("input1") if isinstance(each, ShapedType)]
    if not form.count("input1"):
        return "expects at least 1 operand, but found none"
    if message := next(
        filter(None, (check_elements(part, form.type_as("output", ShapedType)) for part in parts)), None
    ):
        return message
    axis, shapes = form.integer("axis"), [part.shape for part in parts if part.shape is not None]
    if not shapes:
        raise Unknown
    expected = list(shapes[0])
    for shape in shapes:
        if len(shape) != len(expected) or any(clash(size, expected[i]) for i, size in enumerate(shape) if i != axis):
            found = f"{sizes_text(expected)} and {sizes_text(shape)}"
            return f"expects shapes that differ only along axis {axis}, but found {found}"
        expected = list(map(max, expected, shape))
    if message := check_axis(axis, len(expected)):
        return message
    expected[axis] = reduce(plus, [shape[axis] for shape in shapes]) if len(shapes) == len(parts) else DYNAMIC
    return check_shape(form, "output", expected)


@hooks.rule("tosa.transpose")
def dimensions_are_permuted(form: Form) -> str | None:
    order = list(form.integers("perms"))
    if sorted(order) != list(range(len(order))):
        return f"expects 'perms' to hold each number from 0 to {len(order) - 1} once, but found {order}"
    for group in ("input1", "output"):
        if (shape := form.type_as(group, ShapedType).shape) is not None and len(shape) != len(order):
            return f"expects 'perms' to have the length {len(shape)}, the rank of '{group}', but found {len(order)}"
    return check_shape(form, "output", [form.shape("input1")[index] for index in order])


@hooks.rule("tosa.gather")
def gathered_sizes_agree(form: Form) -> str | None:
    message = check_same_elements(form, "values", "output")
    return message or check_dimensions(form, values="NKC", indices="NW", output="NWC")


@hooks.rule("tosa.scatter")
def scattered_sizes_agree(form: Form) -> str | None:
    message = check_same_elements(form, "values_in", "values_out") or check_same_elements(form, "input", "values_out")
    message = message or check_dimensions(form, values_in="NKC", indices="NW", input="NWC", values_out="NKC")
    places, written = sizes(form, "values_in", 3)[1], sizes(form, "indices", 2)[1]
    if not message and DYNAMIC != places < written:
        return f"expects at most {counted(places, 'index', 'indices')} a batch, one for each place, but found {written}"
    return message


def _check_length(form: Form, group: str, expected: int, reason: str) -> str | None:
    found = rank_of(form.type(group))
    return (
        None if found == expected else f"expects '{group}' to be !tosa.shape<{expected}>, {reason}, but found {found}"
    )


@hooks.rule("tosa.pad")
def padding_value_matches(form: Form) -> str | None:
    return check_same_elements(form, "pad_const", "output")


@hooks.rule("tosa.pad")
def padding_covers_dimensions(form: Form) -> str | None:
    form.shape("output")  # MLIR checks nothing more for an unranked result.
    return _check_length(form, "padding", 2 * len(form.shape("input1")), "two entries for each dimension")


@hooks.context_rule("tosa.pad")
def padding_gives_output(op: Op, context: Context) -> str | None:
    pads = constant_integers(op, context, "padding")
    if min(pads, default=0) < -1:
        return f"expects padding that is not negative, or -1 where it is dynamic, but found {list(pads)}"
    dimensions = zip(op.form.shape("input1"), pads[::2], pads[1::2], strict=False)
    return check_shape(op.form, "output", [DYNAMIC if min(each) < 0 else sum(each) for each in dimensions])


@hooks.rule("tosa.slice")
def slice_covers_dimensions(form: Form) -> str | None:
    rank, reason = len(form.shape("input1")), "one entry for each dimension"
    return _check_length(form, "start", rank, reason) or _check_length(form, "size", rank, reason)


@hooks.rule("tosa.tile")
def multiples_cover_dimensions(form: Form) -> str | None:
    shape = form.type_as("input1", ShapedType).shape
    rank = len(form.shape("output") if shape is None else shape)
    return _check_length(form, "multiples", rank, "one entry for each dimension")


@hooks.context_rule("tosa.tile")
def multiples_are_positive(op: Op, context: Context) -> str | None:
    multiples = list(constant_integers(op, context, "multiples"))
    if all(each > 0 or each == -1 for each in multiples):
        return None
    return f"expects multiples that are positive, or -1 where they are dynamic, but found {multiples}"


@hooks.context_rule("tosa.reshape")
def new_shape_holds_elements(op: Op, context: Context) -> str | None:
    form, shape = op.form, list(constant_integers(op, context, "shape"))
    if shape.count(-1) > 1:
        return f"expects at most one -1 in the new shape, but found {shape}"
    if message := check_shape(form, "output", [DYNAMIC if size == -1 else size for size in shape]):
        return message
    count = form.type_as("input1", ShapedType).element_count
    found = form.type_as("output", ShapedType).element_count or prod(size for size in shape if size > 0)
    is_complete = min(shape, default=1) > 0 or DYNAMIC not in form.shape("output")
    if count is None or found == count or (found < count and not is_complete):
        return None
    return f"expects a new shape with the input's {counted(count, 'element')}, but found {found}"
