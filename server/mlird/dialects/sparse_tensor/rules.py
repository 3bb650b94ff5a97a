"""The levels, shapes and regions of the ops on sparse tensors."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, mismatch
from mlird.dialects.sparse_tensor.encoding import count_in, level_count, overhead_type
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, I1, INDEX, ShapedType, element_of
from mlird.sema.context import Context, entry_block, terminator
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

# For each region, the groups whose types its arguments have.
_REGION_ARGUMENTS = {
    "sparse_tensor.binary": (("x", "y"), ("x",), ("y",)),
    "sparse_tensor.unary": (("x",), ()),
    "sparse_tensor.reduce": (("x", "y"),),
    "sparse_tensor.select": (("x",),),
}
_BUFFER_WIDTHS = {
    "sparse_tensor.positions": "posWidth",
    "sparse_tensor.coordinates": "crdWidth",
    "sparse_tensor.coordinates_buffer": "crdWidth",
}


@hooks.context_rule(*_REGION_ARGUMENTS)
def regions_compute_output(op: Op, context: Context) -> Problem | None:
    form = op.form
    output = I1 if op.name == "sparse_tensor.select" else form.type("output")
    for region, groups in zip(op.regions, _REGION_ARGUMENTS[op.name], strict=True):
        if not region.blocks:
            continue
        block, expected = entry_block(region), [form.type(group) for group in groups]
        if message := mismatch(block.argument_types, expected, "block argument", "its operands"):
            return blame(op, message, "block-arguments")
        last = terminator(block)
        if last and (message := mismatch(last.form.operand_types, [output], "yielded value", "what it computes")):
            return blame(op, message, "yield-mismatch")
    return None


@hooks.context_rule("sparse_tensor.foreach")
def body_takes_each_element(op: Op, context: Context) -> Problem | None:
    form, carried = op.form, op.form.types("initArgs")
    if message := mismatch(form.result_types, carried, "result", "its initial values"):
        return blame(op, message)
    # MLIR does not compare the types of the carried values.
    expected = [*[INDEX] * len(form.shape("tensor")), element_of(form.type("tensor")), *[None] * len(carried)]
    found, source = entry_block(op.regions[0]).argument_types, "the coordinates, the element and its initial values"
    return blame(op, mismatch(found, expected, "block argument", source), "block-arguments")


@hooks.rule("sparse_tensor.positions", "sparse_tensor.coordinates")
def level_exists(form: Form) -> str | None:
    level, levels = form.integer("level"), level_count(form.type("tensor"))
    return None if 0 <= level < levels else f"asks for level {level} of a tensor with {counted(levels, 'level')}"


@hooks.rule("sparse_tensor.slice.offset", "sparse_tensor.slice.stride")
def dimension_exists(form: Form) -> str | None:
    axis, rank = form.integer("dim"), len(form.shape("slice"))
    return None if 0 <= axis < rank else f"asks for dimension {axis} of a tensor of rank {rank}"


@hooks.rule(*_BUFFER_WIDTHS, "sparse_tensor.values")
def buffer_has_stored_type(form: Form) -> str | None:
    found, tensor = element_of(form.type("result")), form.type("tensor")
    expected = overhead_type(tensor, _BUFFER_WIDTHS[form.name]) if form.name in _BUFFER_WIDTHS else element_of(tensor)
    return f"expects a result with elements of type {expected}, but found {found}" if differ(found, expected) else None


@hooks.rule("sparse_tensor.convert")
def conversion_keeps_shape(form: Form) -> str | None:
    source, target = form.shape("source"), form.shape("dest")
    if len(source) == len(target) and all(new in (old, DYNAMIC) for old, new in zip(source, target, strict=True)):
        return None
    return f"expects a result with the shape of {form.type('source')}, but found {form.type('dest')}"


@hooks.rule("sparse_tensor.compress")
def coordinates_lead_to_last_level(form: Form) -> str | None:
    expected, found = level_count(form.type("tensor")) - 1, form.count("lvlCoords")
    return None if found == expected else f"expects {counted(expected, 'coordinate')}, but found {found}"


@hooks.rule("sparse_tensor.crd_translate")
def coordinates_fit_encoding(form: Form) -> str | None:
    expected = [count_in(form.attributes.get("encoder"), parts) for parts in ("dimensions", "levels")]
    if form.keyword("direction") == "lvl_to_dim":
        expected.reverse()
    found = [len(form.operands), len(form.result_types)]
    return (
        None
        if found == expected
        else "expects to map {} coordinates to {}, but maps {} to {}".format(*expected, *found)
    )


@hooks.rule("sparse_tensor.concatenate")
def inputs_add_up(form: Form) -> str | None:
    axis, result, inputs = form.integer("dimension"), form.shape("result"), form.types("inputs")
    if len(inputs) < 2:
        return f"expects 2 or more inputs, but found {len(inputs)}"
    if not 0 <= axis < len(result):
        return f"expects a dimension of a result of rank {len(result)}, but found {axis}"
    shapes = [each.shape for each in inputs if isinstance(each, ShapedType) and each.shape is not None]
    if len(shapes) != len(inputs):
        raise Unknown
    for each, shape in zip(inputs, shapes, strict=True):
        if len(shape) != len(result) or DYNAMIC in shape:
            return f"expects inputs of rank {len(result)} with static sizes, but found {each}"
    for position, size in enumerate(result):
        sizes = [shape[position] for shape in shapes]
        if size != DYNAMIC and (sum(sizes) != size if position == axis else set(sizes) != {size}):
            return f"can't make dimension {position} of size {size} from inputs with the sizes {sizes}"
    return None
