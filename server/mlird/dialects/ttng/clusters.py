"""What ops ask of the cluster of thread blocks that runs them, and of how their buffers are spread over it."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.tt.layouts import blocks_of
from mlird.dialects.tt.tensors import launch_size
from mlird.dialects.tt.types import tile_of
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import I64
from mlird.sema.context import Context

hooks = Hooks()


@hooks.context_rule("ttng.cluster_barrier", "ttng.async_shared_store")
def cluster_has_several_blocks(op: Op, context: Context) -> str | None:
    # A fork sizes its clusters with attributes of its own.
    has_others = any("cluster" in key for each in op.ancestors() for key in each.form.attributes)
    return (
        "needs a cluster, but ttg.num-ctas is 1"
        if launch_size(op, context, "num-ctas") == 1 and not has_others
        else None
    )


def _one_each(count: int) -> list[list[int]]:
    return [[1 << bit] for bit in range(count)]


@hooks.rule("ttng.tc_gen5_commit", "ttng.tc_gen5_mma", "ttng.tc_gen5_mma_scaled", "ttng.clc_try_cancel")
def each_block_has_its_own_barrier(form: Form) -> str | None:
    group = {"ttng.tc_gen5_commit": "barrier", "ttng.clc_try_cancel": "mbarrier"}.get(form.name, "barriers")
    for barrier in form.types(group):
        found = blocks_of(tile_of(barrier).layout)
        # A fork also takes one barrier that all blocks repeat.
        if any(map(any, found)) and found != (wanted := _one_each(len(found))):
            return f"expects a barrier with CGALayout = {wanted}, but found {found}"
    return None


@hooks.context_rule("TMALoadLikeOpInterface")
def barrier_serves_a_block_or_a_pair(op: Op, context: Context) -> str | None:
    found = blocks_of(tile_of(op.form.type("barrier")).layout)
    wanted = [_one_each(len(found)), [[0], *_one_each(len(found) - 1)]]
    if found in wanted:
        return None
    while "ttng.two-ctas" not in op.form.attributes:
        op = context.parent(op)
    return f"expects a barrier with CGALayout = {wanted[0]} or {wanted[1]}, but found {found}"


@hooks.rule("TMALoadLikeOpInterface")
def multicast_has_several_targets(form: Form) -> str | None:
    if "multicast" in form.attributes and all(map(any, blocks_of(tile_of(form.type("result")).layout))):
        return "has 'multicast', so its buffer needs a CGALayout that repeats it, with a basis of zeros"
    return None


@hooks.rule("ttng.async_tma_gather", "ttng.async_tma_scatter")
def offsets_follow_the_rows(form: Form) -> str | None:
    buffer = tile_of(form.type("result" if form.has_trait("TMALoadLikeOpInterface") else "src"))
    wanted, found = [basis[:1] for basis in blocks_of(buffer.layout)], blocks_of(tile_of(form.type("x_offsets")).layout)
    return None if found == wanted else f"expects its offsets to be split like its rows, by {wanted}, but found {found}"


@hooks.rule("ttng.clc_try_cancel", "ttng.clc_load_result")
def all_blocks_get_the_answer(form: Form) -> str | None:
    buffer = form.type("result" if form.name == "ttng.clc_try_cancel" else "src")
    shape, element, layout = tile_of(buffer)
    if shape != (2,) or differ(element, I64):
        return f"expects a buffer of 2xi64 for the answer, but found {buffer}"
    found = blocks_of(layout)
    return f"expects only zeros in the CGALayout of its answer, but found {found}" if any(map(any, found)) else None
