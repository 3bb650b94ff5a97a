"""Barriers in memory, and the bulk copies that signal them."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import kind_of, parts_of
from mlird.dialects.tt.memory import descriptor_holds_the_element, one_row_for_each_offset
from mlird.dialects.tt.tensors import launch_size
from mlird.dialects.tt.types import descriptor_syntax, tile_of
from mlird.dialects.ttg.buffers import check_writable, result_is_writable
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import I64, DialectType, FloatType
from mlird.sema.context import Context
from mlird.text.plurals import counted

hooks = Hooks()

_IM2COL = "ttng.tensordesc_im2col"

hooks.type_syntax(_IM2COL, unlisted=True)(descriptor_syntax(_IM2COL, rank=2))


@hooks.rule("ttng.init_barrier", "ttng.inval_barrier", "ttng.barrier_expect", "ttng.wait_barrier")
@hooks.rule("ttng.arrive_barrier", "TMALoadLikeOpInterface")
def barrier_is_a_vector_of_words(form: Form) -> str | None:
    barrier = form.type("barrier" if form.has_trait("TMALoadLikeOpInterface") else "alloc")
    shape, element, _ = tile_of(barrier)
    return (
        f"expects a barrier that is a vector of i64, but found {barrier}"
        if len(shape) != 1 or differ(element, I64)
        else None
    )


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


@hooks.rule("ttng.async_tma_copy_global_to_local", "ttng.async_tma_copy_local_to_global", "ttng.async_tma_reduce")
def one_coordinate_for_each_dimension(form: Form) -> str | None:
    rank, found = len(tile_of(form.type("desc")).shape), form.count("coord")
    if found == rank or form.type_as("desc", DialectType).name == _IM2COL:
        return None
    return f"expects {counted(rank, 'coordinate')} for its descriptor, but found {found}"


@hooks.rule("ttng.async_tma_copy_global_to_local")
def buffer_is_laid_out_for_copies(form: Form) -> str | None:
    ours, theirs = (tile_of(form.type(each)).layout for each in ("result", "desc"))
    if kind_of(ours) == "swizzled_shared":
        return "can't copy into a buffer with a swizzled_shared layout"
    found, wanted = (parts_of(each, "nvmma_shared")["swizzlingByteWidth"] for each in (ours, theirs))
    return None if found == wanted else f"expects its descriptor's swizzlingByteWidth {wanted}, but found {found}"


@hooks.rule("ttng.async_tma_reduce")
def reduction_suits_the_element(form: Form) -> str | None:
    kind, element = form.keyword("kind"), tile_of(form.type("desc")).element
    is_wrong = isinstance(element, FloatType) and kind not in ("add", "min", "max")
    return f"can't do '{kind}' on {element}" if is_wrong or (kind, element.text) == ("add", "si64") else None


@hooks.context_rule("ttng.cluster_barrier", "ttng.async_shared_store")
def cluster_has_several_blocks(op: Op, context: Context) -> str | None:
    # A fork sizes its clusters with attributes of its own.
    has_others = any("cluster" in key for each in op.ancestors() for key in each.form.attributes)
    return (
        "needs a cluster, but ttg.num-ctas is 1"
        if launch_size(op, context, "num-ctas") == 1 and not has_others
        else None
    )


@hooks.rule("ttng.tmem_copy")
def target_is_writable(form: Form) -> str | None:
    return check_writable(form, "dst")
