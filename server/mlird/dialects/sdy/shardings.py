"""A sharding must fit its mesh and its value, wherever it stands."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, pairwise

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy.attributes import held
from mlird.dialects.sdy.faults import Fault, held_as, raising, reported_elsewhere, require
from mlird.dialects.sdy.lookup import manual_axes_at, mesh_of, sharding_of
from mlird.dialects.sdy.model import Axes, Axis, Mesh, Sharding, axes_text
from mlird.ir.attributes import quoted
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op, Value
from mlird.ir.types import DialectType, ShapedType, TupleType, Type, UnknownType
from mlird.sema.annotations import Annotation
from mlird.sema.context import Context, declared_here, sound
from mlird.text.plurals import counted
from mlird.text.spelling import nearest

hooks = Hooks()

_MOST_LISTED = 8


def check_known(axes: Sequence[Axis], mesh: Mesh, what: str) -> None:
    names = mesh.sizes
    for axis in axes:
        if axis.name not in names:
            guess = nearest(axis.name, names) if len(axis.name) > 2 else None
            listed = ", ".join(map(quoted, list(names)[:_MOST_LISTED])) + ", ..." * (len(names) > _MOST_LISTED)
            hint = f"; did you mean {quoted(guess)}?" if guess else f", which has {listed or 'none'}"
            message = f"has {quoted(axis.name)} in {what}, but that is no axis of the mesh{hint}"
            raise Fault(message, axis, suggestion=guess and quoted(guess))


def check_lists(lists: Sequence[Axes], mesh: Mesh, what: str) -> None:
    """Each axis is the mesh's, is in the lists once, and is written in one piece."""
    seen: set[Axis] = set()
    for axes in lists:
        check_known(axes, mesh, what)
        for axis in axes:
            require(axis not in seen, f"expects each axis at most once in {what}, but found {axis} twice", axis)
            seen.add(axis)
        for first, second in pairwise(axes):
            if first.runs_into(second):
                whole = mesh.merged([first, second])[0]
                raise Fault(f"expects {first} and {second} in {what} to be written as one, {whole}", first)


def check_order(axes: Axes, mesh: Mesh, what: str) -> None:
    if axes != (ordered := mesh.in_order(axes)):
        raise Fault(f"expects {what} in the order of the mesh, {axes_text(ordered)}", axes[0])


def check_not_manual(axes: Sequence[Axis], op: Op, what: str) -> None:
    manual = manual_axes_at(op) if axes else {}
    for axis in axes:
        if owner := manual.get(axis.name):
            message = f"has {quoted(axis.name)} in {what}, but a computation around it has made that axis manual"
            raise Fault(message, axis, [declared_here(owner, "it is manual from here on")])


def _check_sub_axes(axes: Axes, mesh: Mesh, what: str) -> None:
    for axis in axes:
        if axis.size is None:
            continue
        whole, end, lead = mesh.sizes[axis.name], axis.before * axis.size, f"has the sub-axis {axis} in {what}, but"
        require(axis.before >= 1, f"{lead} its pre-size must be at least 1", axis)
        require(axis.size >= 2, f"{lead} its size must be at least 2", axis)
        require(whole % end == 0, f"{lead} {axis.before}×{axis.size} does not divide the axis's size, {whole}", axis)
        require(axis.size != whole, f"{lead} that is the whole axis; write {quoted(axis.name)}", axis)
    for first, second in combinations(axes, 2):
        if first.overlaps(second):
            raise Fault(f"has {first} and {second} in {what}, but they overlap", second)


def _rank_of(subject: Type | None, what: str) -> int | None:
    """None for a value without a shape, such as a token."""
    if isinstance(subject, TupleType):
        require(len(subject.elements) == 1, f"can have {what} for a tuple of 1 element only, but found {subject}")
        subject = subject.elements[0]
    # Another dialect's type may have a shape that only its C++ knows.
    is_foreign = isinstance(subject, DialectType) and not subject.name.endswith(".token")
    if subject is None or is_foreign or isinstance(subject, UnknownType):
        raise Unknown
    if not isinstance(subject, ShapedType):
        return None
    if subject.shape is None:
        raise Fault(f"can't have {what}, since {subject} is unranked")
    return len(subject.shape)


def _check_bare(sharding: Sharding, what: str, reason: str) -> None:
    is_bare = not sharding.dimensions and not sharding.all_axes
    require(is_bare, f"expects {what} to have no dimensions and no axes, since {reason}")


def check_sharding(sharding: Sharding, subject: Type | None, op: Op, context: Context, what: str) -> Mesh:
    """`subject` is the type of the value, if that is known."""
    mesh = mesh_of(sharding, op, context)
    if mesh.is_one_device:
        _check_bare(sharding, what, "its mesh is one device")
        return mesh
    check_lists([*sharding.cuts, sharding.replicated, sharding.unreduced], mesh, what)
    for index, each in enumerate(sharding.dimensions):
        if each.priority is not None and not each.axes and not each.is_open:
            raise Fault(f"can't have a priority on dimension {index} of {what}, which is closed and has no axes")
    check_order(sharding.replicated, mesh, f"the replicated axes of {what}")
    check_order(sharding.unreduced, mesh, f"the unreduced axes of {what}")
    _check_sub_axes(sharding.all_axes, mesh, what)
    check_not_manual(sharding.all_axes, op, what)
    try:
        rank = _rank_of(subject, what)
    except Unknown:
        return mesh
    if rank is None:
        _check_bare(sharding, what, f"{subject} has no shape")
    elif rank != len(sharding.dimensions):
        wanted = f"{counted(rank, 'dimension')}, like {subject}"
        raise Fault(f"expects {what} to have {wanted}, but it has {len(sharding.dimensions)}")
    return mesh


def check_shardings(
    shardings: Sequence[Sharding], subjects: Sequence[Type | None], op: Op, context: Context, noun: str
) -> None:
    """One for each operand, or for each result."""
    if not subjects and len(shardings) == 1 and not shardings[0].cutting_axes:
        # It says where an op without values runs.
        mesh_of(shardings[0], op, context)
        _check_bare(shardings[0], "its sharding", f"it has no {noun}")
        return
    wanted = f"{counted(len(subjects), 'sharding')}, one for each {noun}"
    require(len(shardings) == len(subjects), f"expects {wanted}, but found {len(shardings)}")
    for index, (sharding, subject) in enumerate(zip(shardings, subjects, strict=True)):
        check_sharding(sharding, subject, op, context, f"the sharding of {noun} #{index}")


def valid_sharding_of(value: Value, context: Context) -> tuple[Sharding, Mesh] | None:
    """With its mesh. Raises `Unknown` for one that is wrong."""
    sharding = sharding_of(value)
    if sharding is None:
        return None
    with reported_elsewhere():
        return sharding, check_sharding(sharding, value.likely_type, value.holder, context, "")


@hooks.annotation_rule("sdy.sharding")
@raising
def annotated_sharding_fits(annotation: Annotation, context: Context) -> None:
    op, part = annotation.op, annotation.part
    if part is not None:
        sharding = held_as(annotation.value, "sharding", f"'sdy.sharding' on {part}")
        check_sharding(sharding, annotation.type, op, context, f"the sharding of {part}")
    elif op.form.certain:
        shardings = held_as(annotation.value, "sharding_per_value", "'sdy.sharding'")
        check_shardings(shardings, op.form.result_types, op, context, "result")
    else:
        # Its types are guesses, and it may have results without names.
        shardings = held(annotation.value, "sharding_per_value")
        check_shardings(shardings, [None] * (sum(op.form.result_counts) or len(shardings)), op, context, "result")


@hooks.context_rule("sdy.sharding_constraint", "sdy.reshard", "sdy.data_flow_edge")
@raising
def own_sharding_fits(op: Op, context: Context) -> None:
    sharding = held(op.form.attributes.get("sharding"), "sharding")
    check_sharding(sharding, op.form.result_types[0], op, context, "its sharding")


@hooks.rule("sdy.propagation_barrier")
def barrier_blocks_something(form: Form) -> str | None:
    if form.keyword("allowed_direction") != "BOTH":
        return None
    return "can't allow BOTH directions, for then it would block nothing"


@hooks.rule("sdy.data_flow_edge", "sdy.func_data_flow_edge")
def edge_is_static(form: Form) -> str | None:
    subject = form.type_as("result", ShapedType)
    return None if subject.is_static else f"expects a static shape, but found {subject}"


@hooks.context_rule("sdy.data_flow_edge")
def edge_follows_its_owner(op: Op, context: Context) -> str | None:
    source = context.value(op, 0).defining_op
    if source is None or not sound(source).name.startswith("sdy.") or source.regions:
        return None
    return f"can't take a result of '{source.name}': of Shardy's ops, only those with a body have edges"


@hooks.context_rule("sdy.func_data_flow_edge")
def edge_follows_function(op: Op, context: Context) -> str | None:
    value = context.value(op, 0)
    source = value.defining_op
    if source is None:
        assert value.owner.block is not None
        holder = sound(value.owner.block.region.op)
        found = None if holder.name == "func.func" else f"an argument of '{holder.name}'"
    else:
        found = None if sound(source).name == "func.call" else f"a result of '{source.name}'"
    return found and f"expects an argument of a 'func.func' or a result of a 'func.call', but found {found}"
