"""Rules for the ops that move vectors to and from memrefs and tensors."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.memref.layouts import check_last_stride, check_spaces, contiguous
from mlird.dialects.shared.matching import mismatch
from mlird.dialects.shared.shapes import bit_width, check_elements, check_indices
from mlird.dialects.vector.geometry import transfer_mask, transfer_rank
from mlird.ir.affine import AffineMap, Dim
from mlird.ir.attributes import AffineMapAttr, ArrayAttr, StridedAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.types import ComplexType, MemRefType, ShapedType, TensorType, Type, VectorType, element_of
from mlird.text.plurals import counted

hooks = Hooks()

_TRANSFERS = ("vector.transfer_read", "vector.transfer_write")
_PLAIN = ("vector.load", "vector.store")
_MASKED = ("vector.maskedload", "vector.maskedstore")
_PACKED = ("vector.expandload", "vector.compressstore")
_INDEXED = ("vector.gather", "vector.scatter")
_WRITES = frozenset(family[1] for family in (_TRANSFERS, _PLAIN, _MASKED, _PACKED, _INDEXED))


def moved_vector(form: Form) -> VectorType:
    """The vector that is read or written."""
    read = "vector" if form.name == "vector.transfer_read" else "result"
    return form.type_as("valueToStore" if form.name in _WRITES else read, VectorType)


@hooks.rule(*_TRANSFERS, *_PLAIN, *_MASKED, *_PACKED, *_INDEXED)
def base_has_all_indices(form: Form) -> str | None:
    base = form.type_as("base", ShapedType)
    if base.shape is None or isinstance(base, VectorType):
        return f"expects a ranked memref or tensor, but found {base}"
    return check_indices(base, form.count("offsets" if form.name in _INDEXED else "indices"))


@hooks.rule(*_PLAIN)
def vector_fits_memref(form: Form) -> str | None:
    base, vector = form.type_as("base", MemRefType), moved_vector(form)
    if len(form.shape("base")) < len(vector.shape):
        return f"expects a memref of rank {len(vector.shape)} or more for {vector}, but found {base}"
    if not isinstance(base.element, VectorType):
        return check_elements(base, vector)
    if differ(base.element, vector):
        return f"expects {base.element}, the element type of {base}, but found {vector}"
    return None


@hooks.rule(*_PLAIN)
def innermost_stride_is_one(form: Form) -> str | None:
    base, vector = form.type_as("base", MemRefType), moved_vector(form)
    if vector.element_count == 1 and not any(vector.scalable):
        return None
    return check_last_stride(base)


@hooks.rule(*_MASKED, *_PACKED, *_INDEXED)
def lanes_agree(form: Form) -> str | None:
    vector = moved_vector(form)
    # Expanding and compressing ops look only at the first dimension.
    compared = 1 if form.name in _PACKED else None
    for group in ("mask", "indices") if form.name in _INDEXED else ("mask",):
        if form.shape(group)[:compared] != vector.shape[:compared]:
            return f"expects its {group} to have the shape of {vector}, but found {form.type(group)}"
    if form.name not in _WRITES and differ(form.type("pass_thru"), vector):
        return f"expects a pass-through value of the result's type {vector}, but found {form.type('pass_thru')}"
    return check_elements(form.type_as("base", ShapedType), vector)


@hooks.rule(*_TRANSFERS)
def permutation_map_fits(form: Form) -> str | None:
    base, vector = form.type_as("base", ShapedType), moved_vector(form)
    permutation = form.attribute("permutation_map", AffineMapAttr).value
    dims, results = len(form.shape("base")), transfer_rank(base, vector)
    if results < 0:
        return f"expects a vector with at least the rank of the elements of {base}, but found {vector}"
    if (permutation.dims, permutation.symbols, len(permutation.results)) != (dims, 0, results):
        wanted = f"a permutation map from {counted(dims, 'dimension')} to {counted(results, 'result')}"
        return f"expects {wanted}, without symbols, but found {permutation.text}"
    flags = len(form.attribute("in_bounds", ArrayAttr).elements)
    if flags != results:
        return f"expects {counted(results, 'entry', 'entries')} in 'in_bounds', but found {flags}"
    return _check_projection(permutation, may_broadcast=form.name not in _WRITES)


def _check_projection(permutation: AffineMap, may_broadcast: bool) -> str | None:
    walked = [expr for expr in permutation.results if expr != 0 or not may_broadcast]
    if all(isinstance(expr, Dim) for expr in walked) and len(set(walked)) == len(walked):
        return None
    wanted = f"each result of its permutation map to be a different dimension{' or 0' * may_broadcast}"
    return f"expects {wanted}, but found {permutation.text}"


@hooks.rule(*_TRANSFERS)
def mask_follows_map(form: Form) -> str | None:
    if "masked" in form.attributes:
        return "expects 'in_bounds', not the older attribute 'masked'"
    if not form.count("mask"):
        return None
    base = form.type_as("base", ShapedType)
    if isinstance(base.element, VectorType):
        return f"can't have a mask, because the elements of {base} are vectors"
    wanted = transfer_mask(moved_vector(form), form.attribute("permutation_map", AffineMapAttr).value)
    found = form.type("mask")
    return f"expects a mask of type {wanted}, but found {found}" if differ(wanted, found) else None


@hooks.rule("vector.transfer_read")
def padding_is_an_element(form: Form) -> str | None:
    base, padding = form.type_as("base", ShapedType), form.type("padding")
    if isinstance(padding, ComplexType):
        return f"expects elements that a vector can hold, but found {padding}"
    if differ(base.element, padding):
        return f"expects padding of type {base.element}, the element type of {base}, but found {padding}"
    return None


@hooks.rule("vector.transfer_write")
def result_is_the_written_tensor(form: Form) -> str | None:
    base = form.type_as("base", ShapedType)
    return mismatch(form.result_types, [base] if isinstance(base, TensorType) else [], "result", "its destination")


@hooks.rule(*_TRANSFERS)
def rows_hold_whole_elements(form: Form) -> str | None:
    base, vector = form.type_as("base", ShapedType), moved_vector(form)
    if base.element is vector.element:
        return None
    ours, theirs = _row_bits(vector), _row_bits(base.element)
    if theirs and ours % theirs:
        return f"expects the last dimension of {vector} to hold a multiple of {theirs} bits, but it holds {ours}"
    return None


def _row_bits(subject: Type) -> int:
    length = subject.shape[-1] if isinstance(subject, VectorType) and subject.shape else 1
    return length * bit_width(element_of(subject))


@hooks.rule("vector.type_cast")
def type_cast_keeps_shape(form: Form) -> str | None:
    source, result = form.type_as("memref", MemRefType), form.type_as("result", MemRefType)
    if differ(element_of(source.element), element_of(result.element)):
        return f"expects {source} and {result} to hold the same scalar type"
    if _full_shape(source) != _full_shape(result):
        return f"expects {source} and {result} to have the same sizes, counting those of their elements"
    for each in (source, result):
        if isinstance(each.layout, StridedAttr) and each.shape and not _is_dense(each.shape, each.layout):
            return f"expects memrefs whose elements lie one after another, but found {each}"
    return check_spaces(source, result)


def _is_dense(shape: tuple[int, ...], layout: StridedAttr) -> bool:
    return layout == StridedAttr(contiguous(shape, 1))


def _full_shape(memref: MemRefType) -> tuple[int, ...]:
    return (memref.shape or ()) + (memref.element.shape if isinstance(memref.element, VectorType) else ())
