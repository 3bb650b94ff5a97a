"""Buffers in shared or tensor memory: their views, and the ops that fill and read them."""

from __future__ import annotations

import math

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, sizes_text
from mlird.dialects.tt.layouts import count_of, is_power_of_two, kind_of, parts_of, rank_of
from mlird.dialects.tt.shapes import (
    check_axis,
    check_element,
    check_shape,
    element_count_stays,
    order_permutes_the_shape,
)
from mlird.dialects.tt.types import is_pointer, tile_of
from mlird.dialects.ttg.memdesc import buffer_of
from mlird.ir import types
from mlird.ir.attributes import DenseArrayAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Form, Unknown
from mlird.ir.types import Type
from mlird.syntax.op_parser import OpParser

hooks = Hooks()

_TENSOR_AND_BUFFER = {
    "ttg.local_alloc": ("src", "result"),
    "ttg.local_load": ("result", "src"),
    "ttg.local_store": ("src", "dst"),
}


def check_writable(form: Form, group: str) -> str | None:
    return None if buffer_of(form.type(group)).is_mutable else f"writes to '{group}', so that must be mutable"


def check_same_tile(form: Form, source: str, target: str) -> str | None:
    wanted = tile_of(form.type(source)).shape
    return check_element(form, source, target) or check_shape(form, wanted, target, f"'{target}'")


@hooks.rule("ttg.local_alloc")
def allocation_can_be_filled(form: Form) -> str | None:
    if form.count("src"):
        return check_same_tile(form, "src", "result")
    return None if buffer_of(form.type("result")).is_mutable else "has no value to start with, so it must be mutable"


@hooks.rule("ttg.local_load")
def load_gives_the_tile(form: Form) -> str | None:
    return check_same_tile(form, "src", "result")


@hooks.rule("ttg.local_store")
def store_fills_the_tile(form: Form) -> str | None:
    return check_same_tile(form, "src", "dst") or check_writable(form, "dst")


@hooks.rule(*_TENSOR_AND_BUFFER)
def one_stage_moves_at_a_time(form: Form) -> str | None:
    tensor, buffer = _TENSOR_AND_BUFFER[form.name]
    wanted, found = rank_of(tile_of(form.type(buffer)).layout), len(tile_of(form.type(tensor)).shape)
    return None if wanted == found else f"expects a tensor of its buffer's layout's rank {wanted}, but found {found}"


@hooks.rule("ttg.local_alloc")
def allocation_is_whole(form: Form) -> str | None:
    buffer = buffer_of(form.type("result"))
    if buffer.whole != buffer.tile.shape:
        return f"makes a whole buffer, but its type is a part of {sizes_text(buffer.whole)}"
    other = "tensor_memory" if form.name == "ttg.local_alloc" else "shared_memory"
    return f"can't make a buffer in {buffer.space.text}" if kind_of(buffer.space) == other else None


@hooks.rule("ttg.local_gather", "ttg.local_scatter", "ttg.local_atomic_scatter_rmw")
def indices_fit_the_values(form: Form) -> str | None:
    buffer, moved = ("src", "result") if form.name == "ttg.local_gather" else ("dst", "values")
    values, rank = tile_of(form.type(moved)), len(tile_of(form.type(buffer)).shape)
    if len(values.shape) != rank:
        return f"expects '{moved}' of its buffer's rank, {rank}, but found {len(values.shape)}"
    if attributes_differ(values.layout, tile_of(form.type("indices")).layout):
        return f"expects 'indices' and '{moved}' to have one layout"
    return (
        check_axis(form.integer("axis"), rank)
        or check_element(form, moved, buffer)
        or check_shape(form, values.shape, "indices", "indices")
    )


@hooks.rule("ttg.local_atomic_scatter_rmw")
def scatter_changes_numbers(form: Form) -> str | None:
    element = tile_of(form.type("values")).element
    return f"expects integers or floats, but found {element}" if is_pointer(element) else check_writable(form, "dst")


@hooks.rule("ttg.fp4_to_fp")
def each_byte_gives_two_values(form: Form) -> str | None:
    shape, axis = tile_of(form.type("src")).shape, form.integer("axis")
    wanted = [size * (2 if each == axis else 1) for each, size in enumerate(shape)]
    return check_axis(axis, len(shape)) or check_shape(form, wanted)


@hooks.rule("ttg.async_copy_global_to_local")
def result_is_writable(form: Form) -> str | None:
    return check_writable(form, "result")


hooks.rule("ttg.memdesc_trans")(order_permutes_the_shape)
hooks.rule("ttg.memdesc_reshape")(element_count_stays)


@hooks.rule("ttg.memdesc_index")
def index_drops_the_first_size(form: Form) -> str | None:
    shape = tile_of(form.type("src")).shape
    # Older versions take one element of a vector as a vector.
    return check_element(form) or (check_shape(form, shape[1:]) if len(shape) > 1 else None)


@hooks.directive("Offsets")
def offsets(p: OpParser, name: str) -> None:
    p.attributes[name] = DenseArrayAttr(types.I32, [] if p.at("]") else p.separated(p.integer))


@hooks.rule("ttg.memdesc_subslice")
def one_offset_for_each_dimension(form: Form) -> str | None:
    shape, given = tile_of(form.type("src")).shape, form.integers("offsets")
    if len(given) != len(shape):
        return f"expects {len(shape)} offsets, one for each dimension, but found {len(given)}"
    return check_element(form)


@hooks.rule("ttg.memdesc_subslice")
def part_lies_inside(form: Form) -> str | None:
    source, part = tile_of(form.type("src")), tile_of(form.type("result"))
    if len(part.shape) != len(source.shape):
        return f"expects a result of rank {len(source.shape)}, but found rank {len(part.shape)}"
    stages = len(source.shape) - rank_of(source.layout)
    for axis, (offset, size, limit) in enumerate(zip(form.integers("offsets"), part.shape, source.shape, strict=True)):
        if part.shape != source.shape and not 0 <= offset <= limit - size:
            return f"can't take {size} from {offset} on, since dimension {axis} has size {limit}"
        if axis >= stages and is_power_of_two(size) and size < limit and offset % size:
            return f"expects the offset in dimension {axis} to be a multiple of {size}, but found {offset}"
    return None


@hooks.rule("ttg.memdesc_reinterpret")
def memory_space_stays(form: Form) -> str | None:
    old, new = (buffer_of(form.type(each)).space for each in ("src", "result"))
    return f"can't turn {old.text} into {new.text}" if attributes_differ(old, new) else None


@hooks.rule("ttg.memdesc_reinterpret")
def view_takes_no_more_room(form: Form) -> str | None:
    old, new = (_bits_in_shared_memory(form.type(each)) // 8 for each in ("src", "result"))
    return f"can't make a buffer of {new:,} bytes of one of {old:,}" if new > old else None


def _bits_in_shared_memory(subject: Type) -> int:
    (_, element, layout), _, _, whole = buffer_of(subject)
    parts = parts_of(layout, "swizzled_shared", "nvmma_shared", "shared_linear")
    if parts.get("fp4Padded") or count_of(layout, "block") > 1:
        raise Unknown
    return math.prod(whole) * bit_width(element)
