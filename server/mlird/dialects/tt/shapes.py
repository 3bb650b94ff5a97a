"""The ops that make tensors, or change their shape or their type."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.tt.layouts import kind_of, parts_of
from mlird.dialects.tt.spreads import check_spread, spread_of
from mlird.dialects.tt.types import is_pointer, tile_of
from mlird.ir.equality import attributes_differ, differ
from mlird.ir.form import Form
from mlird.ir.types import I32, Type, element_of

hooks = Hooks()


def check_shape(form: Form, wanted: Sequence[int], group: str = "result", noun: str = "a result") -> str | None:
    found = tile_of(form.type(group)).shape
    return (
        None
        if found == tuple(wanted)
        else f"expects {noun} of shape {sizes_text(wanted)}, but found {sizes_text(found)}"
    )


def check_element(form: Form, source: str = "src", target: str = "result") -> str | None:
    one, other = (tile_of(form.type(each)).element for each in (source, target))
    return (
        f"expects '{source}' and '{target}' to hold one type, but found {one} and {other}"
        if differ(one, other)
        else None
    )


def check_axis(axis: int, rank: int) -> str | None:
    return None if 0 <= axis < rank else f"expects an axis from 0 to {rank - 1}, but found {axis}"


@hooks.rule("tt.make_range")
def range_fills_its_tensor(form: Form) -> str | None:
    start, end, element = form.integer("start"), form.integer("end"), tile_of(form.type("result")).element
    if start >= end:
        return f"expects its start to be below its end, but found {start} and {end}"
    return f"expects a result of i32, but found {element}" if differ(element, I32) else check_shape(form, [end - start])


@hooks.infers("tt.unsplat")
def only_element(form: Form) -> list[Type]:
    return [element_of(form.type("src"))]


@hooks.rule("tt.unsplat")
def source_has_one_element(form: Form) -> str | None:
    count = math.prod(tile_of(form.type("src")).shape)
    return None if count == 1 else f"expects a tensor of 1 element, but found {count}"


@hooks.rule("tt.broadcast")
def only_unit_sizes_grow(form: Form) -> str | None:
    source, result = (tile_of(form.type(each)).shape for each in ("src", "result"))
    if len(source) == len(result) and all(old in (1, new) for old, new in zip(source, result, strict=True)):
        return None
    return f"can only stretch sizes of 1, so it can't make {sizes_text(result)} of {sizes_text(source)}"


@hooks.rule("tt.expand_dims")
def unit_size_is_inserted(form: Form) -> str | None:
    shape, axis = tile_of(form.type("src")).shape, form.integer("axis")
    return check_axis(axis, len(shape) + 1) or check_shape(form, [*shape[:axis], 1, *shape[axis:]])


@hooks.rule("tt.expand_dims")
def source_is_a_slice_of_the_result(form: Form) -> str | None:
    source, result, axis = tile_of(form.type("src")).layout, tile_of(form.type("result")).layout, form.integer("axis")
    if kind_of(source) == "blocked" or (parts := parts_of(source, "slice"))["dim"] != axis:
        return f"expects a source with the layout #ttg.slice<{{dim = {axis}, ...}}>"
    if kind_of(result) == kind_of(parts["parent"]) and attributes_differ(result, parts["parent"]):
        return "expects its result's layout to be the parent of its source's"
    return None


@hooks.rule("tt.reshape")
def element_count_stays(form: Form) -> str | None:
    old, new = (math.prod(tile_of(form.type(each)).shape) for each in ("src", "result"))
    return None if old == new else f"can't make {new:,} elements of {old:,}"


@hooks.rule("tt.cat")
def result_holds_both(form: Form) -> str | None:
    wanted, found = (math.prod(tile_of(form.type(each)).shape) for each in ("lhs", "result"))
    return None if 2 * wanted == found else f"expects a result of {2 * wanted:,} elements, but found {found:,}"


@hooks.rule("tt.trans")
def order_permutes_the_shape(form: Form) -> str | None:
    shape, order = tile_of(form.type("src")).shape, form.integers("order")
    if sorted(order) != list(range(len(shape))):
        return f"expects 'order' to name each of {len(shape)} dimensions once, but found {list(order)}"
    return check_shape(form, [shape[axis] for axis in order])


@hooks.rule("tt.trans")
def layout_is_permuted_too(form: Form) -> str | None:
    order = form.integers("order")
    wanted = spread_of(tile_of(form.type("src"))).mapped(lambda step: [step[axis] for axis in order])
    return check_spread(tile_of(form.type("result")), wanted, "its result")


@hooks.rule("tt.join")
def join_adds_a_pair(form: Form) -> str | None:
    source = tile_of(form.type("lhs"))
    if source.layout and not tile_of(form.type("result")).layout:
        return "expects its result to have a layout, as its operands do"
    return check_element(form, "lhs") or check_shape(form, [*source.shape, 2])


@hooks.rule("tt.split")
def split_takes_a_pair(form: Form) -> str | None:
    shape = tile_of(form.type("src")).shape
    if shape[-1:] != (2,):
        return f"expects a last size of 2, but found the shape {sizes_text(shape)}"
    return check_element(form, target="outLHS") or check_shape(form, shape[:-1], "outLHS", "results")


@hooks.rule("tt.join", "tt.split")
def each_pair_is_in_one_thread(form: Form) -> str | None:
    pairs, halves = ("result", "lhs") if form.name == "tt.join" else ("src", "outLHS")
    wanted = spread_of(tile_of(form.type(halves))).mapped(lambda step: [*step, 0])
    return check_spread(tile_of(form.type(pairs)), wanted, f"'{pairs}'")


@hooks.rule("tt.gather")
def indices_shape_the_result(form: Form) -> str | None:
    source, indices, result = (tile_of(form.type(each)) for each in ("src", "indices", "result"))
    axis = form.integer("axis")
    if attributes_differ(indices.layout, result.layout):
        return "expects its indices and its result to have one layout"
    wanted = [*source.shape[:axis], *indices.shape[axis : axis + 1], *source.shape[axis + 1 :]]
    return (
        check_axis(axis, len(source.shape))
        or check_shape(form, indices.shape)
        or check_shape(form, wanted, "indices", "indices")
        or check_element(form)
    )


@hooks.rule("tt.bitcast")
def bits_stay(form: Form) -> str | None:
    old, new = element_of(form.type("src")), element_of(form.type("result"))
    if is_pointer(old) or is_pointer(new):
        return (
            None if is_pointer(old) == is_pointer(new) else f"can't cast between a pointer and a number: {old}, {new}"
        )
    return None if bit_width(old) == bit_width(new) else f"expects types of one width, but found {old} and {new}"


@hooks.rule("tt.fp_to_fp")
def narrowing_says_how_to_round(form: Form) -> str | None:
    old, new = element_of(form.type("src")), element_of(form.type("result"))
    is_silent = bit_width(new) < bit_width(old) and "rounding" not in form.attributes
    return f"needs 'rounding' to narrow {old} to {new}" if is_silent else None
