"""Matrix products."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.tt.layouts import kind_of, parts_of
from mlird.dialects.tt.shapes import check_shape
from mlird.dialects.tt.types import tile_of
from mlird.ir.attributes import Attribute, IntegerAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Form

hooks = Hooks()


def check_product(form: Form, total: str, left: Sequence[int], right: Sequence[int]) -> str | None:
    """`total` is the accumulator's group, and the shapes count values, where an element may hold two."""
    if len(left) != len(right) or len(left) not in (2, 3):
        return f"expects two matrices, or two batches of them, but found {sizes_text(left)} and {sizes_text(right)}"
    if left[:-2] != right[:-2] or left[-1] != right[-2]:
        return f"can't multiply {sizes_text(left)} by {sizes_text(right)}"
    # In a fork, each of two CTAs has half of the second factor.
    is_paired = "two_ctas" in form.attributes
    return None if is_paired else check_shape(form, [*left[:-1], right[-1]], total, "an accumulator")


def unpacked(form: Form, factor: str, kind: str, along_k: bool) -> list[int]:
    """The shape of `a` or `b` in values. The attribute `kind` says whether a byte holds two."""
    shape = list(tile_of(form.type(factor)).shape)
    if form.keyword(kind) == "e2m1" and len(shape) > 1:
        shape[-1 if along_k == (factor == "a") else -2] *= 2
    return shape


@hooks.rule("tt.dot")
def product_has_the_accumulators_shape(form: Form) -> str | None:
    return check_product(form, "c", tile_of(form.type("a")).shape, tile_of(form.type("b")).shape)


@hooks.rule("tt.dot")
def factors_are_alike(form: Form) -> str | None:
    left, right, total = (tile_of(form.type(each)) for each in "abc")
    if bit_width(left.element) != bit_width(right.element):
        return f"expects factors of one width, but found {left.element} and {right.element}"
    if (left.layout or right.layout) and not (left.layout and right.layout and total.layout):
        return "expects a layout on all of its operands, or on neither factor"
    operands = [parts_of(each.layout, "dot_op") for each in (left, right)]
    for index, parts in enumerate(operands):
        if parts["opIdx"] != index:
            return f"expects opIdx = {index} in the layout of operand #{index}, but found {parts['opIdx']}"
        if _is_unlike(parts["parent"], total.layout):
            return f"expects the layout of operand #{index} to have the result's layout as its parent"
    widths = [parts["kWidth"] for parts in operands]
    return None if widths[0] == widths[1] else f"expects factors of one kWidth, but found {widths[0]} and {widths[1]}"


def _is_unlike(parent: Attribute, result: Attribute | None) -> bool:
    """For a matrix unit, a factor's layout may differ in its warps or its instruction's shape."""
    if kind_of(result) == "blocked" or not kind_of(parent):
        return bool(kind_of(parent)) and attributes_differ(parent, result)
    if kind_of(result) not in ("nvidia_mma", "amd_mfma", "amd_wmma"):
        return False
    return kind_of(parent) != kind_of(result) or parts_of(parent).get("version") != parts_of(result).get("version")


@hooks.rule("tt.dot_scaled")
def packed_factors_fit(form: Form) -> str | None:
    def values(factor: str, side: str) -> list[int]:
        along_k = form.attributes.get(f"{side}_k_pack")
        return unpacked(form, factor, f"{factor}_elem_type", not isinstance(along_k, IntegerAttr) or along_k.value != 0)

    left, right = values("a", "lhs"), values("b", "rhs")
    if message := check_product(form, "c", left, right):
        return message
    for group, rows in (("a_scale", left[-2]), ("b_scale", right[-1])):
        scales = tile_of(form.type(group)).shape if form.count(group) else ()
        if len(scales) != len(left) or math.prod(scales) == 1:
            continue
        if left[-1] not in (16 * scales[-1], 32 * scales[-1]):
            return f"expects one scale for each 16 or 32 of {left[-1]} values in a row, but found {scales[-1]}"
        if scales[-2] != rows:
            return f"expects {rows} rows in '{group}', but found {scales[-2]}"
    return None
