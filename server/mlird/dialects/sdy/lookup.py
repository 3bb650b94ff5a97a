"""Finds the mesh that a sharding names, the sharding that a value has, and the axes that are manual at an op."""

from __future__ import annotations

from contextlib import suppress

from mlird.dialects.sdy.attributes import held
from mlird.dialects.sdy.faults import Found
from mlird.dialects.sdy.model import Dimension, Mesh, Sharding
from mlird.dialects.shared.annotations import part_attributes
from mlird.dialects.shared.origins import find_referent
from mlird.ir.attributes import Attribute
from mlird.ir.form import Unknown
from mlird.ir.tree import Argument, Op, Value
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.sema.symbols import symbol_scopes

MANUAL = "sdy.manual_computation"
_COMPUTATIONS = (MANUAL, "sdy.named_computation")


def mesh_of(sharding: Sharding, op: Op, context: Context) -> Mesh:
    if isinstance(sharding.mesh, Mesh):
        return sharding.mesh
    # Shardy looks in the nearest module, past other symbol tables.
    if (scope := next(symbol_scopes(op), None)) is None or (scope.block and scope.name != "builtin.module"):
        raise Unknown
    found = find_referent(op, context, sharding.mesh, "sdy.mesh", noun="mesh")
    if isinstance(found, Problem):
        raise Found(found)
    mesh: Mesh = held(found.form.attributes.get("mesh"), "mesh")
    return mesh


def manual_axes_at(op: Op) -> dict[str, Op]:
    """Each with the computation around the op that made it manual."""
    found: dict[str, Op] = {}
    for each in op.ancestors():
        if each.name == MANUAL:
            with suppress(Unknown):
                found |= dict.fromkeys(manual_names(each), each)
    return found


def manual_names(computation: Op) -> set[str]:
    return {axis.name for axis in held(computation.form.attributes.get("manual_axes"), "manual_axes")}


def sharding_of(value: Value) -> Sharding | None:
    """As the op that defines the value writes it; None if that surely gives it none."""
    owner = value.owner
    if isinstance(owner, Argument):
        return _of_argument(owner, value.index)
    form = owner.form
    if form.name in _COMPUTATIONS:
        return _nth(form.attributes.get("out_shardings"), value.index, owner)
    if form.name.startswith("sdy.") and form.definition:
        for name in form.definition.fields.keys() & {"sharding", "out_sharding"}:
            return _one(form.attributes.get(name), owner)
    return _nth(form.attributes.get("sdy.sharding"), value.index, owner)


def _of_argument(argument: Argument, index: int) -> Sharding | None:
    region = argument.block.region
    holder, form = region.op, region.op.form
    if not argument.certain or argument.block is not region.blocks[0]:
        raise Unknown
    if form.has_trait("FunctionOpInterface"):
        entries = [*part_attributes(form, "arg_attrs")][index : index + 1]
        return _one(entries[0].get("sdy.sharding") if entries else None, holder)
    if form.name not in _COMPUTATIONS:
        raise Unknown
    outer = _nth(form.attributes.get("in_shardings"), index, holder)
    if outer is None or form.name != MANUAL:
        return outer
    return _without_axes(outer, manual_names(holder))


def _without_axes(sharding: Sharding, names: set[str]) -> Sharding:
    dimensions = [
        Dimension(axes, each.is_open, each.priority if axes or each.is_open else None)
        for each in sharding.dimensions
        for axes in [tuple(axis for axis in each.axes if axis.name not in names)]
    ]
    replicated, unreduced = (
        tuple(axis for axis in axes if axis.name not in names) for axes in (sharding.replicated, sharding.unreduced)
    )
    return Sharding(sharding.mesh, tuple(dimensions), replicated, unreduced, sharding.reduction)


def _one(attribute: Attribute | None, holder: Op) -> Sharding | None:
    if attribute is None and holder.form.certain:
        return None
    found: Sharding = held(attribute, "sharding")
    return found


def _nth(attribute: Attribute | None, index: int, holder: Op) -> Sharding | None:
    if attribute is None and holder.form.certain:
        return None
    found: list[Sharding] = held(attribute, "sharding_per_value")
    if index >= len(found):
        raise Unknown
    return found[index]
