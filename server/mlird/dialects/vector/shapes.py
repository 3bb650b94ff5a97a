"""Rules for the ops that take vectors apart, put them together or change their shape."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import bit_width, check_elements, check_mixed_list, check_result
from mlird.dialects.vector.geometry import Dimension, dimension_text, dimensions, shuffled, vector_of
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import DYNAMIC, MemRefType, TensorType, Type, VectorType
from mlird.text.plurals import counted

hooks = Hooks()

_POISON = -1


@hooks.rule("vector.extract")
def extracted_part_fits(form: Form) -> str | None:
    return _check_part(form, form.type_as("source", VectorType), form.type("result"), exact=True)


@hooks.rule("vector.insert")
def inserted_part_fits(form: Form) -> str | None:
    return _check_part(form, form.type_as("dest", VectorType), form.type("valueToStore"), exact=False)


def _check_part(form: Form, whole: VectorType, part: Type, exact: bool) -> str | None:
    """MLIR compares only the rank of an inserted vector, so `exact` is for extracted ones."""
    position = form.integers("static_position")
    if len(position) > len(whole.shape):
        return (
            f"expects at most {counted(len(whole.shape), 'index', 'indices')} into {whole}, but found {len(position)}"
        )
    for dimension, (index, size) in enumerate(zip(position, whole.shape, strict=False)):
        if index != DYNAMIC and not _POISON <= index < size:
            return f"expects an index below {size} in dimension {dimension} of {whole}, but found {index}"
    rest = dimensions(whole)[len(position) :]
    wanted = vector_of(rest, whole.element) if rest else whole.element
    if exact:
        fits = not differ(part, wanted) or _holds_only(part, wanted) or _holds_only(wanted, part)
    else:
        fits = len(part.shape) == len(rest) > 0 if isinstance(part, VectorType) else not rest
    if not fits:
        return f"expects {wanted} at {counted(len(position), 'index', 'indices')} into {whole}, but found {part}"
    return check_mixed_list(form, "static_position", "dynamic_position", len(position), "index") if exact else None


def _holds_only(vector: Type, element: Type) -> bool:
    """A scalar and a vector of one such element may stand for each other as the result of an extraction."""
    return isinstance(vector, VectorType) and vector.shape == (1,) and not differ(vector.element, element)


@hooks.rule("vector.broadcast")
def source_stretches_to_result(form: Form) -> str | None:
    if isinstance(form.type("source"), TensorType | MemRefType):
        return f"expects a scalar or a vector as its source, but found {form.type('source')}"
    source, result = form.type_as("source", VectorType), form.type_as("vector", VectorType)
    lead = len(result.shape) - len(source.shape)
    if lead < 0:
        return f"expects a source of rank {len(result.shape)} or less for {result}, but found {source}"
    for ours, theirs in zip(dimensions(source), dimensions(result)[lead:], strict=True):
        if ours not in (theirs, (1, False)):
            sizes = f"{dimension_text(ours)} to {dimension_text(theirs)}"
            return f"can only stretch dimensions of size 1, but {source} to {result} would stretch {sizes}"
    return None


@hooks.rule("vector.shuffle")
def mask_picks_rows(form: Form) -> str | None:
    first, second, mask = form.shape("v1"), form.shape("v2"), form.integers("mask")
    if len(first) != len(second) or first[1:] != second[1:]:
        return f"expects {form.type('v1')} and {form.type('v2')} to differ only in their first size"
    if not mask:
        return "expects at least 1 index in its mask, but found none"
    rows = first[0] + second[0] if first else 2
    for index in mask:
        if not _POISON <= index < rows:
            return f"expects mask indices below {rows}, but found {index}"
    return check_result(form, shuffled(form.type_as("v1", VectorType), len(mask)))


@hooks.rule("vector.shape_cast")
def shape_cast_keeps_elements(form: Form) -> str | None:
    source, result = form.type_as("source", VectorType), form.type_as("result", VectorType)
    if source.element_count != result.element_count:
        return f"expects a result of {source.element_count} elements, but {result} has {result.element_count}"
    if sum(source.scalable) != sum(result.scalable):
        return f"expects {source} and {result} to have as many scalable dimensions"
    return check_elements(source, result)


@hooks.rule("vector.bitcast")
def bitcast_keeps_bits(form: Form) -> str | None:
    source, result = form.type_as("source", VectorType), form.type_as("result", VectorType)
    if source.shape[:-1] != result.shape[:-1]:
        return f"expects {source} and {result} to differ only in their last size"
    ours, theirs = (bit_width(each.element) * (each.shape or (1,))[-1] for each in (source, result))
    if ours != theirs:
        return (
            f"expects the last dimensions of {source} and {result} to hold as many bits, but found {ours} and {theirs}"
        )
    return None


@hooks.rule("vector.transpose")
def result_is_permuted(form: Form) -> str | None:
    source, order = form.type_as("vector", VectorType), form.integers("permutation")
    if sorted(order) != list(range(len(source.shape))):
        return f"expects a permutation of the {counted(len(source.shape), 'dimension')} of {source}, but found {order}"
    wanted = vector_of([dimensions(source)[n] for n in order], source.element)
    return None if wanted.shape == form.shape("result") else check_result(form, wanted)


@hooks.rule("vector.extract_strided_slice")
def extracted_slice_fits(form: Form) -> str | None:
    source = form.type_as("source", VectorType)
    offsets, sizes, strides = (form.integers(name) for name in ("offsets", "sizes", "strides"))
    if not len(offsets) == len(sizes) == len(strides) <= len(source.shape):
        found = f"{len(offsets)}, {len(sizes)} and {len(strides)}"
        return f"expects as many offsets, sizes and strides, at most {len(source.shape)}, but found {found}"
    part = [*zip(sizes, source.scalable, strict=False), *dimensions(source)[len(sizes) :]]
    return _check_slice(source, offsets, part, strides) or check_result(form, vector_of(part, source.element))


@hooks.rule("vector.insert_strided_slice")
def inserted_slice_fits(form: Form) -> str | None:
    part, whole = form.type_as("valueToStore", VectorType), form.type_as("dest", VectorType)
    offsets, strides = form.integers("offsets"), form.integers("strides")
    lead = len(whole.shape) - len(part.shape)
    if lead < 0:
        return f"expects a slice of rank {len(whole.shape)} or less for {whole}, but found {part}"
    for noun, numbers, vector in (("offset", offsets, whole), ("stride", strides, part)):
        if len(numbers) != len(vector.shape):
            return f"expects {counted(len(vector.shape), noun)} for {vector}, but found {len(numbers)}"
    return _check_slice(whole, offsets, [None] * lead + [*dimensions(part)], strides)


def _check_slice(
    whole: VectorType, offsets: Sequence[int], part: Sequence[Dimension | None], strides: Sequence[int]
) -> str | None:
    """None stands for a dimension that the slice lacks."""
    if any(stride != 1 for stride in strides):
        return f"expects strides of 1, but found {strides}"
    for index, (offset, ours, theirs) in enumerate(zip(offsets, part, dimensions(whole), strict=False)):
        size = ours[0] if ours else 1
        if offset < 0 or size < 1 or offset + size > theirs[0]:
            return f"expects a slice within dimension {index} of {whole}, but found size {size} at offset {offset}"
        if ours and ours != theirs and (ours[1] or theirs[1]):
            wanted = f"dimension {index} of the slice to be {dimension_text(theirs)}, as in {whole}"
            return f"expects {wanted}, because one of them is scalable, but found {dimension_text(ours)}"
    return None


@hooks.rule("vector.scalable.extract", "vector.scalable.insert")
def position_is_aligned(form: Form) -> str | None:
    length = form.shape("result" if form.name.endswith("extract") else "valueToStore")[0]
    position = form.integer("pos")
    if position > 0 and position % length:
        return f"expects a position that is a multiple of {length}, but found {position}"
    return None


@hooks.rule("vector.deinterleave")
def last_size_is_even(form: Form) -> str | None:
    return f"expects an even last size, but found {form.type('source')}" if form.shape("source")[-1] % 2 else None


@hooks.rule("vector.print")
def string_stands_alone(form: Form) -> str | None:
    if "stringLiteral" in form.attributes and (form.operands or form.keyword("punctuation") != "newline"):
        return "prints a string, so it can't have a value or a punctuation as well"
    return None
