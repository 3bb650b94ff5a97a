"""Barriers in memory, and the bulk copies that signal them."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import count_of, kind_of, parts_of
from mlird.dialects.tt.memory import (
    descriptor_holds_the_element,
    moved_group,
    one_row_for_each_offset,
    whole_block_moves,
)
from mlird.dialects.tt.shapes import check_shape
from mlird.dialects.tt.spreads import spread_of
from mlird.dialects.tt.types import descriptor_syntax, tile_of
from mlird.dialects.ttg.buffers import check_writable, result_is_writable
from mlird.ir.equality import differ
from mlird.ir.form import Finding, Form
from mlird.ir.types import I64, DialectType, FloatType
from mlird.text.plurals import counted

hooks = Hooks()

_IM2COL = "ttng.tensordesc_im2col"
_BLOCK_COPIES = ("ttng.async_tma_copy_global_to_local", "ttng.async_tma_copy_local_to_global", "ttng.async_tma_reduce")

hooks.type_syntax(_IM2COL, unlisted=True)(descriptor_syntax(_IM2COL, rank=2))


@hooks.rule("ttng.init_barrier", "ttng.inval_barrier", "ttng.barrier_expect", "ttng.wait_barrier")
@hooks.rule("ttng.arrive_barrier", "TMALoadLikeOpInterface")
def barrier_is_a_vector_of_words(form: Form) -> str | None:
    barrier = form.type("barrier" if form.has_trait("TMALoadLikeOpInterface") else "alloc")
    shape, element, layout = tile_of(barrier)
    if len(shape) != 1 or differ(element, I64):
        return f"expects a barrier that is a vector of i64, but found {barrier}"
    most = count_of(layout, "block")
    return None if shape[0] <= most else f"expects at most {counted(most, 'word')} in a barrier, one for each CTA"


@hooks.rule("ttng.init_barrier", "ttng.arrive_barrier")
def count_is_positive(form: Form) -> str | None:
    count = form.integer("count")
    return None if count > 0 else f"expects a count of at least 1, but found {count}"


hooks.rule("TMALoadLikeOpInterface")(result_is_writable)
hooks.rule("ttng.async_tma_gather", "ttng.async_tma_scatter")(one_row_for_each_offset)
hooks.rule("ttng.async_tma_gather", "ttng.async_tma_scatter")(descriptor_holds_the_element)


@hooks.rule("ttng.async_tma_copy_global_to_local")
def only_im2col_has_offsets(form: Form) -> str | None:
    is_im2col = form.type_as("desc", DialectType).name == _IM2COL
    wanted, found = form.count("coord") - 2 if is_im2col else 0, form.count("offsets")
    return None if wanted == found else f"expects {counted(max(wanted, 0), 'offset')} here, but found {found}"


@hooks.rule(*_BLOCK_COPIES)
def one_coordinate_for_each_dimension(form: Form) -> str | None:
    rank, found = len(tile_of(form.type("desc")).shape), form.count("coord")
    if found == rank or form.type_as("desc", DialectType).name == _IM2COL:
        return None
    return f"expects {counted(rank, 'coordinate')} for its descriptor, but found {found}"


@hooks.rule(*_BLOCK_COPIES)
def buffer_holds_one_block(form: Form) -> Finding | str | None:
    return None if form.type_as("desc", DialectType).name == _IM2COL else whole_block_moves(form)


@hooks.rule(*_BLOCK_COPIES, "ttng.async_tma_gather", "ttng.async_tma_scatter")
def buffer_is_laid_out_for_copies(form: Form) -> str | None:
    ours, theirs = (tile_of(form.type(each)).layout for each in (moved_group(form), "desc"))
    if kind_of(ours) == "swizzled_shared" and form.has_trait("TMALoadLikeOpInterface"):
        return "can't copy into a buffer with a swizzled_shared layout"
    if (found := parts_of(ours, "nvmma_shared"))["transposed"]:
        return "can't copy a buffer with a transposed layout"
    wanted = parts_of(theirs, "nvmma_shared")
    odd = next((key for key in ("swizzlingByteWidth", "elementBitWidth") if found[key] != wanted[key]), None)
    return odd and f"expects its descriptor's {odd} {wanted[odd]}, but found {found[odd]}"


@hooks.rule("ttng.async_tma_gather", "ttng.async_tma_scatter")
def all_lanes_hold_the_offsets(form: Form) -> str | None:
    lanes = spread_of(tile_of(form.type("x_offsets"))).lanes
    return "expects all threads of a warp to hold the same offsets" if any(map(any, lanes)) else None


@hooks.rule("ttng.async_tma_reduce")
def reduction_suits_the_element(form: Form) -> str | None:
    kind, element = form.keyword("kind"), tile_of(form.type("desc")).element
    is_wrong = isinstance(element, FloatType) and kind not in ("add", "min", "max")
    return f"can't do '{kind}' on {element}" if is_wrong or (kind, element.text) == ("add", "si64") else None


@hooks.rule("ttng.tmem_copy")
def target_is_writable(form: Form) -> str | None:
    return check_writable(form, "dst")


@hooks.rule("ttng.tmem_copy")
def source_suits_tensor_memory(form: Form) -> str | None:
    source, target = tile_of(form.type("src")), tile_of(form.type("dst"))
    if kind_of(source.layout) == "nvmma_shared" and parts_of(source.layout)["fp4Padded"]:
        return "can't copy from a buffer with an fp4Padded layout"
    if (rows := parts_of(target.layout, "tensor_memory_encoding")["blockM"]) != 128:
        return f"expects a target with blockM = 128, but found {rows}"
    return check_shape(form, source.shape, "dst", "a target")


@hooks.rule("ttng.tensormap_create")
def lists_have_one_rank(form: Form) -> str | None:
    rank = form.count("box_dim")
    for group, wanted in (("global_dim", rank), ("global_stride", rank - 1), ("element_stride", rank)):
        if form.count(group) != wanted:
            return f"expects {counted(wanted, 'value')} in '{group}' for rank {rank}, but found {form.count(group)}"
    return None
