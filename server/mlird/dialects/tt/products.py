"""Matrix products."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.tt.layouts import kind_of, parts_of
from mlird.dialects.tt.shapes import check_shape
from mlird.dialects.tt.types import tile_of
from mlird.ir.attributes import IntegerAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Form

hooks = Hooks()


def check_factors(form: Form, packing: tuple[int, int] = (1, 1)) -> str | None:
    """`packing` tells how many values each element of `a` and of `b` holds along the contracted dimension."""
    left, right = tile_of(form.type("a")).shape, tile_of(form.type("b")).shape
    if len(left) != len(right) or len(left) not in (2, 3):
        return f"expects two matrices, or two batches of them, but found {sizes_text(left)} and {sizes_text(right)}"
    if left[:-2] != right[:-2] or left[-1] * packing[0] != right[-2] * packing[1]:
        return f"can't multiply {sizes_text(left)} by {sizes_text(right)}"
    return None


@hooks.rule("tt.dot")
def product_has_the_accumulators_shape(form: Form) -> str | None:
    left, right = tile_of(form.type("a")).shape, tile_of(form.type("b")).shape
    return check_factors(form) or check_shape(form, [*left[:-1], right[-1]], "c", "an accumulator")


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
        if kind_of(total.layout) == "blocked" and attributes_differ(parts["parent"], total.layout):
            return f"expects the layout of operand #{index} to have the result's layout as its parent"
    widths = [parts["kWidth"] for parts in operands]
    return None if widths[0] == widths[1] else f"expects factors of one kWidth, but found {widths[0]} and {widths[1]}"


@hooks.rule("tt.dot_scaled")
def packed_factors_fit(form: Form) -> str | None:
    def packing(factor: str, side: str) -> int:
        along_k = form.attributes.get(f"{side}_k_pack")
        is_packed = form.keyword(f"{factor}_elem_type") == "e2m1"
        return 2 if is_packed and not (isinstance(along_k, IntegerAttr) and not along_k.value) else 1

    if message := check_factors(form, (packing("a", "lhs"), packing("b", "rhs"))):
        return message
    depth, scales = tile_of(form.type("a")).shape[-1] * packing("a", "lhs"), tile_of(form.type("a_scale")).shape
    is_plain = len(scales) == len(tile_of(form.type("a")).shape)
    if is_plain and depth not in (16 * scales[-1], 32 * scales[-1]):
        return f"expects one scale for each 16 or 32 of {depth} values in a row, but found {scales[-1]}"
    return None
