"""The tensor dialect."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, mismatch, required_terminator
from mlird.dialects.shared.reshapes import check_collapse, check_expansion, check_reshape
from mlird.dialects.shared.shapes import (
    bit_width,
    check_compatible_shapes,
    check_dynamic_sizes,
    check_elements,
    check_indices,
    check_mixed_list,
    clash,
    plus,
    size_text,
)
from mlird.dialects.shared.slices import check_slice
from mlird.ir import types
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, INDEX, TensorType
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem

hooks = Hooks()

hooks.rule("tensor.collapse_shape")(check_collapse)
hooks.rule("tensor.expand_shape")(check_expansion)
hooks.rule("tensor.reshape")(check_reshape)


@hooks.rule("tensor.extract")
def extract_has_all_indices(form: Form) -> str | None:
    return check_indices(form.operand_types[0], len(form.operand_types) - 1)


@hooks.rule("tensor.insert")
def insert_has_all_indices(form: Form) -> str | None:
    return check_indices(form.operand_types[1], len(form.operand_types) - 2)


@hooks.rule("tensor.extract_slice")
def extracted_slice_fits(form: Form) -> str | None:
    whole, part = form.operand_types[0], form.result_types[0]
    return check_slice(form, whole, part) if isinstance(whole, TensorType) and isinstance(part, TensorType) else None


@hooks.rule("tensor.insert_slice", "tensor.parallel_insert_slice")
def inserted_slice_fits(form: Form) -> str | None:
    part, whole = form.operand_types[:2]
    return check_slice(form, whole, part) if isinstance(whole, TensorType) and isinstance(part, TensorType) else None


@hooks.context_rule("tensor.parallel_insert_slice")
def stands_in_parallel_terminator(op: Op, context: Context) -> str | None:
    parent = context.parent(op)
    definition = parent.form.definition
    if parent.form.has_trait("InParallelOpInterface") or not (definition and definition.bundled):
        return None
    return f"must stand in an op such as 'scf.forall.in_parallel', not in '{parent.name}'"


@hooks.rule("tensor.empty", "tensor.generate")
def operands_give_dynamic_sizes(form: Form) -> str | None:
    return check_dynamic_sizes(form.type_as("result", TensorType), len(form.operand_types))


@hooks.rule("tensor.splat")
def splat_has_dynamic_sizes(form: Form) -> str | None:
    return check_dynamic_sizes(form.type_as("aggregate", TensorType), form.count("dynamicSizes"))


@hooks.rule("tensor.cast")
def cast_is_compatible(form: Form) -> str | None:
    source, result = form.type_as("source", TensorType), form.type_as("dest", TensorType)
    return check_elements(source, result) or check_compatible_shapes(source, result)


@hooks.rule("tensor.bitcast")
def bitcast_is_compatible(form: Form) -> str | None:
    source, result = form.type_as("source", TensorType), form.type_as("dest", TensorType)
    if bit_width(source.element) != bit_width(result.element):
        return f"expects the elements of {source} and {result} to have the same width"
    return check_compatible_shapes(source, result)


@hooks.rule("tensor.reshape")
def reshape_keeps_element_count(form: Form) -> str | None:
    source, result = form.type_as("source", TensorType), form.type_as("result", TensorType)
    if source.is_static and result.is_static and source.element_count != result.element_count:
        return f"expects a result of {source.element_count} elements, but {result} has {result.element_count}"
    return None


@hooks.rule("tensor.concat")
def inputs_add_up(form: Form) -> str | None:
    result, shape, axis = form.type_as("result", TensorType), form.shape("result"), form.integer("dim")
    inputs = [each for each in form.types("inputs") if isinstance(each, TensorType)]
    if not inputs:
        return "expects at least 1 input, but found none"
    for each in inputs:
        if len(each.shape or ()) != len(shape):
            return f"expects inputs with the rank of {result}, but found {each}"
        if message := check_elements(each, result):
            return message
    if not 0 <= axis < len(shape):
        return f"expects a dimension below {len(shape)}, the rank of {result}, but found {axis}"
    for dimension, sizes in enumerate(zip(*(each.shape or () for each in inputs), strict=True)):
        static = [size for size in sizes if size != DYNAMIC]
        if dimension == axis:
            wanted = sum(static) if len(static) == len(sizes) else DYNAMIC
        elif len(set(static)) > 1:
            return f"expects its inputs to agree in dimension {dimension}, but found the sizes {static}"
        else:
            wanted = static[0] if static else DYNAMIC
        if clash(wanted, shape[dimension]):
            return f"expects dimension {dimension} of its result to be {wanted}, but found {result}"
    return None


@hooks.rule("tensor.pad")
def padding_adds_up(form: Form) -> str | None:
    source, result = form.shape("source"), form.shape("result")
    low, high = form.integers("static_low"), form.integers("static_high")
    for side, amounts in (("low", low), ("high", high)):
        if len(amounts) != len(source):
            return check_mixed_list(form, f"static_{side}", side, len(source), f"{side} padding")
    if len(result) < len(source):
        return f"expects a result of rank {len(source)}, like its source, but found {form.type('result')}"
    for dimension, (size, before, after, found) in enumerate(zip(source, low, high, result, strict=False)):
        wanted = plus(size, plus(before, after))
        if wanted not in (DYNAMIC, found):
            reason = f"{wanted} ({before} + {size} + {after})"
            return f"expects dimension {dimension} of its result to be {reason}, but found {size_text(found)}"
    return None


@hooks.context_rule("tensor.generate", "tensor.pad")
def body_maps_indices_to_element(op: Op, context: Context) -> Problem | None:
    result, block = op.form.type_as("result", TensorType), entry_block(op.regions[0])
    indices = [INDEX] * len(op.form.shape("result"))
    if message := mismatch(block.argument_types, indices, "block argument", f"the dimensions of {result}"):
        return blame(op, message, "block-arguments")
    last = required_terminator(block)
    if last is None:
        return blame(op, "needs its region to end with a 'tensor.yield' of an element", "yield-mismatch")
    if last.name == "tensor.yield" and differ(found := last.form.type("value"), result.element):
        return blame(op, f"expects its region to yield {result.element}, but found {found}", "yield-mismatch")
    return None


@hooks.rule("tensor.gather")
def gathered_shape_follows(form: Form) -> str | None:
    return _check_coordinates(form, "gather_dims", "source", "result")


@hooks.rule("tensor.scatter")
def scattered_shape_follows(form: Form) -> str | None:
    if "unique" not in form.attributes:
        return "needs the keyword 'unique'"
    return _check_coordinates(form, "scatter_dims", "dest", "source")


def _check_coordinates(form: Form, attribute: str, whole: str, part: str) -> str | None:
    """The last dimension of the indices holds one coordinate for each of the listed dimensions of `whole`."""
    dimensions, shape, indices = form.integers(attribute), form.shape(whole), form.shape("indices")
    if not dimensions or not _ascending([-1, *dimensions, len(shape)]):
        return f"expects '{attribute}' to be ascending dimensions of {form.type(whole)}, but found {dimensions}"
    if indices[-1:] != (len(dimensions),):
        wanted = f"the last dimension of its indices to be {len(dimensions)}, the length of '{attribute}'"
        return f"expects {wanted}, but found {form.type('indices')}"
    source = form.type_as(whole, TensorType)
    kept = [1 if dimension in dimensions else size for dimension, size in enumerate(shape)]
    dropped = [size for dimension, size in enumerate(shape) if dimension not in dimensions]
    full, reduced = (types.tensor([*indices[:-1], *rest], source.element, source.encoding) for rest in (kept, dropped))
    if differ(form.type(part), full) and differ(form.type(part), reduced):
        return f"expects its {part} to have type {full} or {reduced}, but found {form.type(part)}"
    return None


def _ascending(numbers: Sequence[int]) -> bool:
    return all(one < other for one, other in pairwise(numbers))
