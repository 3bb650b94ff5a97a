"""Constants, and the ops with a body: named and manual computations."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy.attributes import held
from mlird.dialects.sdy.faults import Fault, raising, require
from mlird.dialects.sdy.lookup import MANUAL, manual_names, mesh_of
from mlird.dialects.sdy.model import Axes, Sharding, axes_text
from mlird.dialects.sdy.shardings import check_known, check_not_manual, check_shardings
from mlird.dialects.shared.matching import Types, blame, check_yield, mismatch, required_terminator
from mlird.dialects.stablehlo.syntax import constant
from mlird.ir import types
from mlird.ir.attributes import type_of
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Argument, Op
from mlird.ir.types import DYNAMIC, ShapedType
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

hooks.syntax("sdy.constant")(constant)


@hooks.rule("sdy.constant")
def constant_has_type_of_value(form: Form) -> str | None:
    wanted, found = type_of(form.attributes.get("value")), form.type("output")
    return (
        f"expects its result to have the type of its value, {wanted}, but found {found}"
        if differ(wanted, found)
        else None
    )


@hooks.directive("SingleBlockRegionNoBlockId")
def body(p: OpParser, name: str) -> None:
    """`(%argument: type, ...) { ... }`"""

    def argument() -> Argument:
        found = p.argument()
        found.type = p.colon_type()
        if p.at("{"):
            p.dictionary()
        found.location = p.optional_location()
        return found

    p.region(name, p.bracketed("(", argument))


def _shardings(op: Op, name: str) -> list[Sharding]:
    found: list[Sharding] = held(op.form.attributes.get(name), "sharding_per_value")
    return found


@hooks.context_rule("sdy.named_computation")
def body_is_like_a_callee(op: Op, context: Context) -> Problem | None:
    block = entry_block(op.regions[0])
    message = mismatch(block.argument_types, op.form.operand_types, "block argument", "its operands")
    return blame(op, message, "block-arguments") or check_yield(
        block, op.form.result_types, f"the results of '{op.name}'"
    )


@hooks.context_rule("sdy.named_computation", MANUAL)
@raising
def listed_shardings_fit(op: Op, context: Context) -> None:
    form = op.form
    if "in_shardings" in form.attributes:
        check_shardings(_shardings(op, "in_shardings"), form.operand_types, op, context, "operand")
    if "out_shardings" in form.attributes:
        check_shardings(_shardings(op, "out_shardings"), form.result_types, op, context, "result")


@hooks.context_rule(MANUAL)
@raising
def manual_axes_are_free_axes_of_one_mesh(op: Op, context: Context) -> None:
    axes: Axes = held(op.form.attributes.get("manual_axes"), "manual_axes")
    check_not_manual(axes, op, "its manual axes")
    meshes = [
        mesh_of(each, op, context) for each in (*_shardings(op, "in_shardings"), *_shardings(op, "out_shardings"))
    ]
    real = {mesh for mesh in meshes if not mesh.is_placeholder}
    require(len(real) < 2 or not axes, f"expects all its shardings to have one mesh, but they have {len(real)}")
    if meshes:
        check_known(axes, next(iter(real), meshes[0]), "its manual axes")


@hooks.context_rule(MANUAL)
@raising
def body_has_local_shapes(op: Op, context: Context) -> None:
    form, block = op.form, entry_block(op.regions[0])
    _check_local(op, context, "in_shardings", form.operand_types, block.argument_types)
    last = required_terminator(block)
    _check_local(op, context, "out_shardings", form.result_types, last.form.operand_types if last else ())


def _check_local(op: Op, context: Context, name: str, outer: Types, inner: Types) -> None:
    """The body sees each value cut along the manual axes."""
    noun, verb = ("operand", "take") if name == "in_shardings" else ("result", "return")
    wanted = f"its body to {verb} {counted(len(outer), 'value')}, one for each {noun}"
    require(len(inner) == len(outer), f"expects {wanted}, but it {verb}s {len(inner)}")
    manual = manual_names(op)
    for index, (sharding, whole, local) in enumerate(zip(_shardings(op, name), outer, inner, strict=False)):
        what = f"{noun} #{index}"
        _check_manual_first(sharding.cuts, manual, what)
        if not isinstance(whole, ShapedType) or whole.shape is None or len(whole.shape) != len(sharding.dimensions):
            continue
        mesh, shape = mesh_of(sharding, op, context), list(whole.shape)
        for dimension, (size, cut) in enumerate(zip(whole.shape, sharding.cuts, strict=True)):
            axes = [axis for axis in cut if axis.name in manual]
            if size != DYNAMIC and axes:
                shape[dimension], rest = divmod(size, pieces := mesh.size_of(*axes))
                divisor = f"{pieces}, the size of its manual axes {axes_text(axes)}"
                require(
                    not rest, f"expects dimension {dimension} of {what}, {size}, to be a multiple of {divisor}", axes[0]
                )
        if differ(local, piece := types.tensor(shape, whole.element)):
            reason = f"{what} is {whole}, and the manual axes cut it"
            raise Fault(f"expects its body to {verb} {piece}, since {reason}, but it {verb}s {local}")


def _check_manual_first(cuts: Sequence[Axes], manual: set[str], what: str) -> None:
    for cut in cuts:
        for first, second in pairwise(cut):
            if first.name not in manual and second.name in manual:
                message = f"expects the manual axis {second} before the free axis {first} in the sharding of {what}"
                raise Fault(message, second)
