"""StableHLO's ops that take sizes as operands. Where such an operand is a constant, its numbers are checked too."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.stablehlo.attributes import bounds_of
from mlird.dialects.stablehlo.compatibility import compatible_element, quantized
from mlird.dialects.stablehlo.layout import PADDINGS, broadcasts_to, greatest_sizes, padded
from mlird.dialects.stablehlo.spec import (
    Steps,
    at_least,
    distinct,
    in_rank,
    numbered,
    numbered_in_context,
    one_each,
    optional_integers,
    result_of,
    result_shape,
    same_elements,
    unless,
)
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, ShapedType
from mlird.sema.context import Context, sound

hooks = Hooks()

_SHAPE_OPERANDS = {
    "stablehlo.dynamic_iota": "output_shape",
    "stablehlo.dynamic_reshape": "output_shape",
    "stablehlo.dynamic_broadcast_in_dim": "output_dimensions",
    "stablehlo.rng": "shape",
}


def constant_numbers(op: Op, context: Context, group: str) -> Sequence[int]:
    """Raises `Unknown` unless the operand comes from a constant."""
    source = context.values(op, group)[0].defining_op
    if source is None or not sound(source).form.has_trait("ConstantLike"):
        raise Unknown
    numbers = source.form.integers("value")
    if len(numbers) != op.form.type_as(group, ShapedType).element_count:
        raise Unknown
    return numbers


def _length(form: Form, group: str) -> int:
    length = form.shape(group)[0]
    if length == DYNAMIC:
        raise Unknown
    return length


@hooks.rule("stablehlo.dynamic_reshape", "stablehlo.dynamic_broadcast_in_dim")
@numbered
def elements_are_kept(form: Form) -> Steps:
    if not (quantized(form.type("operand")) or quantized(result_of(form))):
        yield 1, compatible_element("its result", result_of(form), form.type("operand"))


@hooks.rule("stablehlo.dynamic_reshape")
@numbered
def shape_has_result_rank(form: Form) -> Steps:
    yield 4, one_each("output_shape", _length(form, "output_shape"), len(form.shape("result")), "its result")


@hooks.rule("stablehlo.dynamic_broadcast_in_dim")
@numbered
def hints_name_dimensions(form: Form) -> Steps:
    hints = {
        name: optional_integers(form, name) for name in (f"known_{kind}expanding_dimensions" for kind in ("", "non"))
    }
    yield 8, distinct([axis for axes in hints.values() for axis in axes], *hints)
    for number, (name, axes) in enumerate(hints.items(), 9):
        yield number, in_rank(name, axes, len(form.shape("operand")))


@hooks.context_rule(*_SHAPE_OPERANDS)
@numbered_in_context
def constant_shape_is_the_result(op: Op, context: Context) -> Steps:
    form, group = op.form, _SHAPE_OPERANDS[op.name]
    shape = constant_numbers(op, context, group)
    yield 0, at_least(group, shape, 0) or result_shape(form, shape)
    if op.name == "stablehlo.dynamic_broadcast_in_dim":
        yield 5, broadcasts_to(form.shape("operand"), form.integers("broadcast_dimensions"), shape)
    if op.name == "stablehlo.dynamic_reshape":
        count, found = form.type_as("operand", ShapedType).element_count, math.prod(shape)
        yield (
            2,
            unless(count in (None, found), f"expects a shape of {count} elements, but {sizes_text(shape)} has {found}"),
        )


@hooks.rule("stablehlo.dynamic_pad")
@numbered
def paddings_cover_operand(form: Form) -> Steps:
    rank = len(form.shape("operand"))
    yield 1, same_elements(form, "operand", "padding_value", "result")
    yield 2, one_each("edge_padding_low", _length(form, "edge_padding_low"), rank)
    yield 4, result_shape(form, [DYNAMIC] * rank)


@hooks.context_rule("stablehlo.dynamic_pad")
@numbered_in_context
def constant_paddings_give_result(op: Op, context: Context) -> Steps:
    yield 3, at_least("interior_padding", constant_numbers(op, context, "interior_padding"), 0)
    shape = op.form.shape("operand")
    if DYNAMIC not in (*shape, *op.form.shape("result")):
        yield 4, result_shape(op.form, padded(shape, [constant_numbers(op, context, name) for name in PADDINGS]))


@hooks.rule("stablehlo.real_dynamic_slice")
@numbered
def ranges_cover_operand(form: Form) -> Steps:
    yield 0, same_elements(form, "operand", "result")
    yield 0, one_each("start_indices", _length(form, "start_indices"), len(form.shape("operand")))


@hooks.rule("stablehlo.get_dimension_size", "stablehlo.set_dimension_size")
@numbered
def dimension_exists(form: Form) -> Steps:
    number = int(form.name == "stablehlo.get_dimension_size")
    yield number, in_rank("dimension", [form.integer("dimension")], len(form.shape("operand")))


@hooks.rule("stablehlo.set_dimension_size")
@numbered
def size_stays_within_bound(form: Form) -> Steps:
    source, axis = form.type("operand"), form.integer("dimension")
    shape, bounds = list(form.shape("operand")), list(bounds_of(source))
    shape[axis], bounds[axis] = DYNAMIC, greatest_sizes(source)[axis]
    yield 0, result_shape(form, shape, bounds) or compatible_element("its result", result_of(form), source)
