"""What a hover says about meshes and sharded values, and where Shardy's reference describes each op."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy.attributes import held
from mlird.dialects.sdy.lookup import MANUAL, manual_axes_at, manual_names
from mlird.dialects.sdy.model import Axis, Mesh, Sharding
from mlird.dialects.sdy.shardings import valid_sharding_of
from mlird.dialects.shared.shapes import bit_width, size_text
from mlird.ir import types
from mlird.ir.attributes import DialectAttr, quoted
from mlird.ir.form import Unknown
from mlird.ir.tree import Argument, Op, Value
from mlird.ir.types import DYNAMIC, I1, TensorType
from mlird.sema.context import Context
from mlird.text.markdown import inline_code, paragraphs
from mlird.text.plurals import byte_size, counted

hooks = Hooks()


@hooks.reference
def section_of(op: str) -> str:
    mnemonic = op.partition(".")[2]
    return f"https://openxla.org/shardy/sdy_dialect#sdy{mnemonic}_sdy{mnemonic.replace('_', '')}op"


@hooks.explains_op("sdy.mesh")
def devices_of_op(op: Op, context: Context) -> str:
    return _devices(held(op.form.attributes.get("mesh"), "mesh"))


@hooks.explains_attribute("sdy.mesh")
def devices_of_attribute(attribute: DialectAttr, tensor: TensorType | None) -> str:
    return _devices(held(attribute, "mesh"))


def _devices(mesh: Mesh) -> str:
    if not mesh.axes:
        return f"Just device {mesh.device_ids[0]}." if mesh.device_ids else "No devices: propagation chooses the mesh."
    axes = " × ".join(f"{inline_code(quoted(name))} ({size})" for name, size in mesh.axes)
    return f"**{counted(math.prod(mesh.sizes.values()), 'device')}**: {axes}."


@hooks.explains_value
def on_each_device(value: Value, context: Context) -> str | None:
    found, whole = valid_sharding_of(value, context), value.likely_type
    if found is None or not isinstance(whole, TensorType) or whole.shape is None:
        return None
    sharding, mesh = found
    if not mesh.axes:
        return f"**On device {mesh.device_ids[0]} alone**: {_sized(whole)}" if mesh.device_ids else None
    pieces = [mesh.size_of(*cut) for cut in sharding.cuts]
    shape = [size if size == DYNAMIC else -(-size // count) for size, count in zip(whole.shape, pieces, strict=True)]
    rows = [*_cuts(sharding, whole.shape, shape, pieces), *_other_axes(sharding, mesh, _manual_axes_of(value))]
    headline = f"**On each device**: {_sized(types.tensor(shape, whole.element))}"
    return paragraphs(headline, "\n".join(f"- {row}" for row in rows))


def _sized(tensor: TensorType) -> str:
    try:
        bits = 8 if tensor.element is I1 else bit_width(tensor.element)
    except Unknown:
        bits = None
    count = tensor.element_count
    if bits is None or count is None or count >= 2**64:
        return inline_code(tensor.text)
    return f"{inline_code(tensor.text)}, {byte_size(-(-count * bits // 8))}{' if packed' * bool(bits % 8)}"


def _listed(axes: Sequence[Axis]) -> str:
    return ", ".join(inline_code(str(axis)) for axis in axes)


def _cuts(sharding: Sharding, whole: Sequence[int], local: Sequence[int], pieces: Sequence[int]) -> Iterator[str]:
    for index, (each, size, piece, count) in enumerate(zip(sharding.dimensions, whole, local, pieces, strict=True)):
        if each.axes:
            padding = f", padded from {size} to {piece * count}" * (size != DYNAMIC and size != piece * count)
            cut = f"{counted(count, 'piece')} of {size_text(piece)} along {_listed(each.axes)}"
            yield f"Dimension {index}: {cut}{padding}"
    if opened := [str(index) for index, each in enumerate(sharding.dimensions) if each.is_open]:
        yield f"Propagation may cut dimension{'s' * (len(opened) > 1)} {', '.join(opened)} further"


def _manual_axes_of(value: Value) -> set[str]:
    owner = value.owner
    holder = owner.block.region.op if isinstance(owner, Argument) else None
    return {*manual_axes_at(value.holder), *(manual_names(holder) if holder and holder.name == MANUAL else ())}


def _other_axes(sharding: Sharding, mesh: Mesh, manual: set[str]) -> Iterator[str]:
    if own := [Axis(name) for name in mesh.sizes if name in manual]:
        yield f"Manual along {_listed(own)}: the type is already that of one piece"
    if sharding.unreduced:
        yield f"Unreduced along {_listed(sharding.unreduced)}: each device has one term of a {sharding.reduction}"
    used = mesh.size_of(*own, *sharding.cutting_axes, *sharding.unreduced)
    if (copies := math.prod(mesh.sizes.values()) // used) > 1:
        yield f"{counted(copies, 'device')} hold the same data"
