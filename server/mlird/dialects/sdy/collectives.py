"""A collective's `out_sharding` must be what its axes make of the operand's sharding."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy.attributes import held
from mlird.dialects.sdy.faults import Fault, raising, require
from mlird.dialects.sdy.model import Axes, Axis, Dimension, Mesh, Move, Sharding, axes_text
from mlird.dialects.sdy.shardings import check_lists, check_order, check_sharding, valid_sharding_of
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.sema.context import Context
from mlird.text.plurals import counted

hooks = Hooks()

# They take an operand without a sharding as one that every device has whole.
_NEED_NO_SHARDING = ("sdy.all_slice", "sdy.all_reduce", "sdy.reduce_scatter")
_PERMUTE = "sdy.collective_permute"


class _Change(NamedTuple):
    before: Sharding
    after: Sharding
    mesh: Mesh
    mesh_before: Mesh


def _change_of(op: Op, context: Context) -> _Change:
    after: Sharding = held(op.form.attributes.get("out_sharding"), "sharding")
    mesh = check_sharding(after, op.form.result_types[0], op, context, "'out_sharding'")
    value = context.value(op, 0)
    found = valid_sharding_of(value, context)
    if found is None:
        require(op.name in _NEED_NO_SHARDING, f"expects its operand to have a sharding, but '{value.name}' has none")
        found = Sharding(after.mesh, (Dimension(),) * len(after.dimensions)), mesh
    if op.name != _PERMUTE:
        require(found[1] == mesh, f"expects 'out_sharding' to have the mesh of '{value.name}'")
    if len(found[0].dimensions) != len(after.dimensions):
        raise Unknown
    return _Change(found[0], after, mesh, found[1])


def _listed(op: Op, mnemonic: str) -> Any:
    """The op's own axes, under whichever name it has them."""
    names = ("gathering_axes", "slicing_axes", "reduce_scatter_axes", "reduction_axes", "params", "axes")
    assert op.form.definition is not None
    return held(op.form.attributes.get(next(filter(op.form.definition.fields.__contains__, names))), mnemonic)


def _axes_of_dimensions(op: Op, change: _Change) -> list[Axes]:
    lists: list[Axes] = _listed(op, "list_of_axis_ref_lists")
    check_lists(lists, change.mesh, "its axes")
    wanted = f"{counted(len(change.after.dimensions), 'list')} of axes, one for each dimension"
    require(len(lists) == len(change.after.dimensions), f"expects {wanted}, but found {len(lists)}")
    return lists


def _ordered_axes(op: Op, change: _Change) -> Axes:
    axes: Axes = _listed(op, "axis_ref_list")
    check_lists([axes], change.mesh, "its axes")
    check_order(axes, change.mesh, "its axes")
    return axes


def _gathered(change: _Change, dimension: int, axes: Axes) -> Axes:
    cut = change.before.cuts[dimension]
    rest = change.mesh.without_suffix(cut, axes)
    if rest is None:
        wanted = f"the axes of its operand's dimension {dimension} to end in {axes_text(axes)}"
        raise Fault(f"expects {wanted}, but they are {axes_text(cut)}", axes[0])
    return rest


def _sliced(change: _Change, dimension: int, axes: Axes) -> Axes:
    return change.mesh.merged([*change.before.cuts[dimension], *axes])


def _check_cuts(change: _Change, wanted: Sequence[Axes]) -> None:
    for dimension, (ours, theirs) in enumerate(zip(change.after.cuts, wanted, strict=True)):
        if ours != theirs:
            message = f"expects {axes_text(theirs)} as dimension {dimension} of 'out_sharding'"
            raise Fault(f"{message}, but found {axes_text(ours)}", ours[0] if ours else None)


def _check_apart(axes: Axes, others: Sequence[Axis], where: str) -> None:
    for axis in axes:
        if other := next(filter(axis.overlaps, others), None):
            raise Fault(f"can't work along {axis}, since {where} {other}", axis)


def _check_unreduced(change: _Change, added: Sequence[Axis]) -> None:
    after, mesh = change.after, change.mesh
    require(after.reduction == "sum", f"expects the unreduced axes to await a sum, but found '{after.reduction}'")
    wanted = mesh.merged(mesh.in_order([*change.before.unreduced, *added]))
    message = f"expects 'unreduced={axes_text(wanted)}' in 'out_sharding', but found {axes_text(after.unreduced)}"
    require(after.unreduced == wanted, message)


@hooks.context_rule("sdy.all_gather", "sdy.sharded_to_unreduced")
@raising
def axes_leave_dimensions(op: Op, context: Context) -> None:
    change = _change_of(op, context)
    lists = _axes_of_dimensions(op, change)
    _check_cuts(change, [_gathered(change, dimension, axes) for dimension, axes in enumerate(lists)])
    if op.name == "sdy.sharded_to_unreduced":
        _check_unreduced(change, list(chain(*lists)))


@hooks.context_rule("sdy.all_slice", "sdy.reduce_scatter")
@raising
def axes_join_dimensions(op: Op, context: Context) -> None:
    change = _change_of(op, context)
    lists = _axes_of_dimensions(op, change)
    _check_cuts(change, [_sliced(change, dimension, axes) for dimension, axes in enumerate(lists)])


@hooks.context_rule("sdy.all_to_all")
@raising
def axes_move_between_dimensions(op: Op, context: Context) -> None:
    change = _change_of(op, context)
    moves: list[Move] = _listed(op, "all_to_all_param_list")
    require(moves, 'expects at least 1 move, such as {"x"}: 0->1')
    check_lists([each.axes for each in moves], change.mesh, "its moves")
    wanted, seen = change.before.cuts, set[int]()
    for dimension in chain(*((each.source, each.target) for each in moves)):
        require(
            0 <= dimension < len(wanted), f"expects dimensions below its rank, {len(wanted)}, but found {dimension}"
        )
        require(dimension not in seen, f"expects each dimension at most once in its moves, but found {dimension} twice")
        seen.add(dimension)
    for first, second in pairwise(each.source for each in moves):
        require(first < second, f"expects its moves in the order of their sources, but {second} follows {first}")
    for axes, source, target in moves:
        wanted[source], wanted[target] = _gathered(change, source, axes), _sliced(change, target, axes)
    _check_cuts(change, wanted)


@hooks.context_rule(_PERMUTE)
@raising
def pieces_keep_their_size(op: Op, context: Context) -> None:
    before, after, mesh, mesh_before = _change_of(op, context)
    require(mesh.axes == mesh_before.axes, "expects the meshes of its operand and its result to have the same axes")
    is_renamed = before.mesh != after.mesh and mesh == mesh_before
    require(not is_renamed, "expects another mesh than its operand's only if that orders the devices in another way")
    for dimension, (old, new) in enumerate(zip(before.cuts, after.cuts, strict=True)):
        wanted, found = mesh.size_of(*old), mesh.size_of(*new)
        message = (
            f"expects dimension {dimension} to stay in {counted(wanted, 'piece')}, but {axes_text(new)} makes {found}"
        )
        require(wanted == found, message, new[0] if new else None)


@hooks.context_rule("sdy.all_reduce")
@raising
def reduced_axes_cut_nothing(op: Op, context: Context) -> None:
    change = _change_of(op, context)
    before, after = change.before, change.after
    _check_cuts(change, before.cuts)
    require(before.mesh == after.mesh or not before.cutting_axes, "expects 'out_sharding' to name its operand's mesh")
    axes = _ordered_axes(op, change)
    _check_apart(axes, before.cutting_axes, "its operand is cut along")
    _check_apart(axes, before.replicated, "its operand is replicated along")
    _check_apart(axes, after.unreduced, "its result is still unreduced along")


@hooks.context_rule("sdy.replicated_to_unreduced")
@raising
def free_axes_become_unreduced(op: Op, context: Context) -> None:
    change = _change_of(op, context)
    before = change.before
    _check_cuts(change, before.cuts)
    require(before.dimensions == change.after.dimensions, "expects 'out_sharding' to keep each '?' and each priority")
    axes = _ordered_axes(op, change)
    require(axes, "expects at least 1 axis")
    _check_apart(axes, before.cutting_axes, "its operand is cut along")
    _check_apart(axes, before.unreduced, "its operand is already unreduced along")
    _check_unreduced(change, axes)
