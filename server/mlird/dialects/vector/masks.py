"""Rules for the ops that make masks and apply them."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, mismatch
from mlird.dialects.vector.geometry import dimension_text, dimensions, transfer_mask, vector_of
from mlird.dialects.vector.memory import moved_vector
from mlird.dialects.vector.reductions import iteration_space
from mlird.ir.attributes import AffineMapAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import I1, VectorType
from mlird.sema.context import Context, entry_block, sound
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

_MASKED_GROUPS = {"vector.reduction": "vector", "vector.multi_reduction": "source", "vector.gather": "indices"}


def _result(form: Form) -> VectorType:
    result = form.result_types[0]
    if not isinstance(result, VectorType):
        raise Unknown
    return result


def _check_size_count(mask: VectorType, found: int) -> str | None:
    wanted = len(mask.shape) or 1
    return None if found == wanted else f"expects {counted(wanted, 'size')} for {mask}, but found {found}"


@hooks.rule("vector.create_mask")
def has_all_sizes(form: Form) -> str | None:
    return _check_size_count(_result(form), len(form.operand_types))


@hooks.rule("vector.constant_mask")
def sizes_fit_mask(form: Form) -> str | None:
    mask, sizes = _result(form), form.integers("mask_dim_sizes")
    if message := _check_size_count(mask, len(sizes)):
        return message
    for size, (limit, scalable) in zip(sizes, dimensions(mask) or [(1, False)], strict=True):
        if size not in ((0, limit) if scalable else range(limit + 1)):
            wanted = f"0 {'or' if scalable else 'to'} {limit}"
            return f"expects a size of {wanted} for the dimension {dimension_text((limit, scalable))}, but found {size}"
    if any(sizes) and not all(sizes):
        return f"expects all sizes to be 0 if one is, but found {sizes}"
    return None


@hooks.context_rule("vector.mask")
def region_holds_one_maskable_op(op: Op, context: Context) -> str | Problem | None:
    form = op.form
    if not op.regions[0].closed:
        raise Unknown
    ops = [sound(each) for each in entry_block(op.regions[0]).ops] if op.regions[0].blocks else []
    ending = ops.pop() if ops and ops[-1].name == "vector.yield" else None
    if len(ops) > 1:
        return f"expects 1 op to mask, but found {len(ops)}"
    yielded = ending.form.operand_types if ending else ops[0].form.result_types if ops else ()
    if len(yielded) != len(form.result_types):
        return blame(op, mismatch(form.result_types, yielded, "result", "what its region yields"), "yield-mismatch")
    if not ops:
        return None
    inner = ops[0].form
    if not inner.has_trait("MaskableOpInterface"):
        return f"can't mask '{inner.name}'" if inner.definition and inner.definition.bundled else None
    if message := mismatch(form.result_types, inner.result_types, "result", f"the results of '{inner.name}'"):
        return blame(op, message, "yield-mismatch")
    if ending and any(context.value(ending, index).owner is not ops[0] for index in range(len(yielded))):
        return f"expects its region to yield the results of '{inner.name}'"
    wanted, found = _mask_for(inner), form.type("mask")
    if differ(wanted, found):
        return f"expects a mask of type {wanted} for '{inner.name}', but found {found}"
    if form.count("passthru") and inner.name != "vector.transfer_read":
        return f"can't have a pass-through value for '{inner.name}'"
    return None


def _mask_for(form: Form) -> VectorType | None:
    if form.name in _MASKED_GROUPS:
        return form.type_as(_MASKED_GROUPS[form.name], VectorType).with_element(I1)
    if form.name == "vector.outerproduct":
        return _result(form).with_element(I1)
    if form.name == "vector.contract":
        return vector_of([size for _, size in sorted(iteration_space(form).items())], I1)
    if form.name in ("vector.transfer_read", "vector.transfer_write"):
        return transfer_mask(moved_vector(form), form.attribute("permutation_map", AffineMapAttr).value)
    raise Unknown
