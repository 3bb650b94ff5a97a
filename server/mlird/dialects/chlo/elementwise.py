"""CHLO's ops that work element by element, with and without broadcasting, its constants, and `top_k`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.stablehlo import elementwise
from mlird.dialects.stablehlo.compatibility import compatible_element
from mlird.dialects.stablehlo.spec import (
    Sizes,
    Steps,
    has_element,
    has_shape,
    numbered,
    result_of,
    result_shape,
    same_elements,
    shape_of,
    unless,
    within,
)
from mlird.ir import types
from mlird.ir.attributes import type_of
from mlird.ir.form import Form, Unknown, known
from mlird.ir.types import DYNAMIC, I32, Type, element_of

hooks = Hooks()

hooks.rule("CompatibleOperandsAndResultType")(elementwise.types_are_compatible)
hooks.rule("CompatibleOperandsAndResultElementType")(elementwise.elements_are_compatible)
hooks.rule("chlo.constant")(elementwise.value_has_result_type)


@hooks.infers("chlo.constant")
def type_of_value(form: Form) -> list[Type | None]:
    return [type_of(form.attributes.get("value"))]


def _broadcast(shapes: Sequence[Sizes]) -> list[int]:
    """Raises `Unknown` if they don't fit: CHLO leaves that to run time."""
    shape = []
    for sizes in zip_longest(*map(reversed, shapes), fillvalue=1):
        static = set(sizes) - {1, DYNAMIC}
        if len(static) > 1:
            raise Unknown
        shape.append(static.pop() if static else DYNAMIC if DYNAMIC in sizes else 1)
    return shape[::-1]


def _aligned(form: Form) -> list[Sizes]:
    """The shapes of the operands, the smaller one spread over the dimensions that it is mapped to."""
    shapes: list[Sizes] = [shape_of(each) for each in known(form.operand_types)]
    if "broadcast_dimensions" not in form.attributes:
        return shapes
    (small, large), axes = sorted(shapes, key=len), form.integers("broadcast_dimensions")
    if len(axes) != len(small) or not all(0 <= axis < len(large) for axis in axes):
        raise Unknown
    placed = dict(zip(axes, small, strict=True))
    return [large, [placed.get(axis, 1) for axis in range(len(large))]]


@hooks.rule("Broadcasting")
@numbered
def result_has_broadcast_type(form: Form) -> Steps:
    if form.name == "chlo.constant_like":
        return
    if form.name == "chlo.broadcast_select":
        yield 0, same_elements(form, "on_true", "on_false")
    *_, left, right = known(form.operand_types)
    yield 0, compatible_element("its last operand, like the one before,", right, left)
    if form.name != "chlo.broadcast_compare":
        element = types.complex_of(element_of(left)) if form.name == "chlo.broadcast_complex" else left
        yield 0, compatible_element("its result", result_of(form), element)
    yield 0, result_shape(form, _broadcast(_aligned(form)))


@hooks.rule("chlo.constant_like")
@numbered
def value_is_an_element(form: Form) -> Steps:
    value = type_of(form.attributes["value"])
    if value is not None:
        yield 0, has_element("its result, like its value,", result_of(form), value)


@hooks.rule("chlo.top_k")
@numbered
def results_hold_k_elements(form: Form) -> Steps:
    yield 0, compatible_element("'values'", form.type("values"), form.type("operand"))
    yield 0, has_element("'indices'", form.type("indices"), I32)
    shape = form.shape("operand")
    yield 0, unless(shape, f"expects an operand of rank 1 or more, but found {sizes_text(shape)}")
    wanted = [*shape[:-1], form.integer("k")]
    yield 0, within("'k'", wanted, shape)
    for name in ("values", "indices"):
        yield 0, has_shape(f"'{name}'", form.type(name), wanted)
