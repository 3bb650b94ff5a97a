"""Rules for the ops that give another view of a memref: casts, subviews and reshapes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from mlird.dialects.hooks import Hooks
from mlird.dialects.memref.layouts import (
    check_same_storage,
    check_spaces,
    contiguous,
    has_identity_layout,
    is_plainly_not_strided,
    strided,
)
from mlird.dialects.shared.matching import mismatch
from mlird.dialects.shared.reshapes import check_collapse, check_expansion, check_reshape, groups_of
from mlird.dialects.shared.shapes import (
    check_compatible_shapes,
    check_dynamic_sizes,
    check_result,
    clash,
    plus,
    size_text,
    sizes_text,
    times,
)
from mlird.dialects.shared.slices import check_lists, check_signs, check_slice, drops_only
from mlird.ir import types
from mlird.ir.affine import Dim
from mlird.ir.attributes import AffineMapAttr, StridedAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Finding, Form, Unknown
from mlird.ir.types import DYNAMIC, INDEX, MemRefType
from mlird.sema.conformance import dropped_rule
from mlird.text.plurals import counted

hooks = Hooks()

hooks.rule("memref.collapse_shape")(check_collapse)
hooks.rule("memref.expand_shape")(check_expansion)
hooks.rule("memref.reshape")(check_reshape)


def _ends(form: Form) -> tuple[MemRefType, MemRefType]:
    """The memref that is viewed, and the view."""
    source, result = form.operand_types[0], form.result_types[0]
    if not isinstance(source, MemRefType) or not isinstance(result, MemRefType):
        raise Unknown
    return source, result


@hooks.rule("memref.cast")
def cast_is_compatible(form: Form) -> Finding | str | None:
    source, result = _ends(form)
    message = check_same_storage(source, result) or check_compatible_shapes(source, result)
    if source.shape is None and result.shape is None:
        return message or dropped_rule(form, "expects its source or its result to have a rank, but both are unranked")
    if message or source.shape is None or result.shape is None or not attributes_differ(source.layout, result.layout):
        return message
    if is_plainly_not_strided(source) or is_plainly_not_strided(result):
        return f"can only change a layout that has strides, but found {source} and {result}"
    ours, theirs = strided(source), strided(result)
    axes = [axis for axis, pair in enumerate(zip(ours.strides, theirs.strides, strict=True)) if clash(*pair)]
    message = f"expects layouts that agree where both are static, but found {ours.text} and {theirs.text}"
    if clash(ours.offset, theirs.offset) or any(1 not in (source.shape[axis], result.shape[axis]) for axis in axes):
        return message
    return dropped_rule(form, message) if axes else None


@hooks.rule("memref.memory_space_cast")
def only_the_space_changes(form: Form) -> str | None:
    source, result = _ends(form)
    if source.shape != result.shape or attributes_differ(source.layout, result.layout):
        return f"expects {source} and {result} to differ only in their memory space"
    return None


@hooks.rule("memref.subview")
def subview_fits(form: Form) -> str | None:
    source, result = _ends(form)
    if message := check_slice(form, source, result) or check_spaces(source, result):
        return message
    if is_plainly_not_strided(source) or is_plainly_not_strided(result):
        return f"expects layouts that have strides, but found {source} and {result}"
    layout, found, sizes = strided(source), strided(result), form.integers("static_sizes")
    offset = reduce(plus, map(times, form.integers("static_offsets"), layout.strides), layout.offset)
    strides = tuple(map(times, form.integers("static_strides"), layout.strides))
    full, kept = list(zip(sizes, strides, strict=True)), list(zip(result.shape or (), found.strides, strict=True))
    if offset == found.offset and drops_only(full, kept, [size == 1 for size in sizes]):
        return None
    wanted = types.memref(sizes, source.element, StridedAttr(strides, offset), source.space)
    less = ", less any dimensions of size 1" * (len(kept) < len(full))
    return f"expects its result to have type {wanted}{less}, but found {result}"


@hooks.rule("memref.reinterpret_cast")
def result_describes_the_view(form: Form) -> str | None:
    (source, result), shape = _ends(form), form.shape("result")
    offsets, sizes = form.integers("static_offsets"), form.integers("static_sizes")
    if message := check_lists(form, 1, len(shape)) or check_signs(offsets, sizes) or check_same_storage(source, result):
        return message

    def check(noun: str, given: Sequence[int], found: Sequence[int]) -> str | None:
        if all(theirs in (DYNAMIC, ours) for ours, theirs in zip(given, found, strict=True)):
            return None
        return f"is given the {noun} {sizes_text(given)}, but {result} has {sizes_text(found)}"

    return (
        check("sizes", sizes, shape)
        or check("offset", offsets, [strided(result).offset])
        or check("strides", form.integers("static_strides"), strided(result).strides)
    )


@hooks.rule("memref.collapse_shape", "memref.expand_shape")
def rank_zero_holds_one_element(form: Form) -> str | None:
    source, result = _ends(form)
    if not groups_of(form) and not source.element_count == result.element_count == 1:
        return f"expects only sizes of 1 opposite a memref of rank 0, but found {source} and {result}"
    return check_spaces(source, result)


@hooks.rule("memref.expand_shape")
def expanded_layout_follows(form: Form) -> str | None:
    (source, result), shape = _ends(form), form.shape("result")
    for dimension, (size, given) in enumerate(zip(shape, form.integers("static_output_shape"), strict=True)):
        if size not in (DYNAMIC, given):
            return f"expects output size #{dimension} to be {size}, as in {result}, but found {size_text(given)}"
    layout = None
    if not has_identity_layout(source):
        outer = strided(source)
        groups = zip(groups_of(form), outer.strides, strict=True)
        strides = [each for group, stride in groups for each in contiguous([shape[n] for n in group], stride)]
        layout = StridedAttr(tuple(strides) or (1,) * len(shape), outer.offset)
    return check_result(form, types.memref(shape, source.element, layout, source.space))


@hooks.rule("memref.collapse_shape")
def collapsed_layout_follows(form: Form) -> str | None:
    (source, result), shape = _ends(form), form.shape("src")
    layout = None
    if not has_identity_layout(source):
        inner, strides = strided(source), []
        for group in groups_of(form):
            if not group:
                raise Unknown
            # The stride of a dimension of size 1 means nothing.
            last = next((n for n in reversed(group) if shape[n] != 1), group[0])
            strides.append(inner.strides[last] if shape[last] != DYNAMIC or last == group[0] else DYNAMIC)
            needed = contiguous([shape[n] for n in group], strides[-1])
            if any(shape[n] != 1 and clash(inner.strides[n], each) for n, each in zip(group, needed, strict=True)):
                return f"can't collapse the dimensions {group} of {source}, because they are not contiguous"
        layout = StridedAttr(tuple(strides), inner.offset)
    return check_result(form, types.memref(result.shape, source.element, layout, source.space))


@hooks.rule("memref.reshape", "memref.view", "memref.realloc")
def layouts_are_identities(form: Form) -> str | None:
    for each in _ends(form):
        if not has_identity_layout(each):
            return f"expects memrefs without a layout, but found {each}"
    return None


@hooks.rule("memref.view")
def view_has_dynamic_sizes(form: Form) -> str | None:
    source, result = _ends(form)
    return check_spaces(source, result) or check_dynamic_sizes(result, form.count("sizes"))


@hooks.rule("memref.realloc")
def reallocation_has_dynamic_size(form: Form) -> str | None:
    source, result = _ends(form)
    return check_same_storage(source, result) or check_dynamic_sizes(result, form.count("dynamicResultSize"))


@hooks.rule("memref.transpose")
def transposed_layout_follows(form: Form) -> str | None:
    (source, result), shape = _ends(form), form.shape("in")
    permutation = form.attribute("permutation", AffineMapAttr).value
    order = [expr.position if isinstance(expr, Dim) else -1 for expr in permutation.results]
    if permutation.dims != len(shape) or sorted(order) != list(range(len(shape))):
        return (
            f"expects a permutation of the {counted(len(shape), 'dimension')} of {source}, but found {permutation.text}"
        )
    layout = strided(source)
    layout = StridedAttr(tuple(layout.strides[n] for n in order), layout.offset)
    wanted = types.memref([shape[n] for n in order], source.element, layout, source.space)
    if wanted.shape != result.shape or layout != strided(result):
        return check_result(form, wanted)
    return check_same_storage(source, result)


@hooks.rule("memref.extract_strided_metadata")
def metadata_types_follow(form: Form) -> str | None:
    source = form.type_as("source", MemRefType)
    wanted = [types.memref((), source.element, None, source.space), *[INDEX] * (1 + 2 * len(form.shape("source")))]
    return mismatch(form.result_types, wanted, "result", f"the buffer, offset, sizes and strides of {source}")


@hooks.rule("memref.extract_strided_metadata", "memref.reinterpret_cast")
def described_view_has_strides(form: Form) -> str | None:
    view = form.type_as("result" if form.name == "memref.reinterpret_cast" else "source", MemRefType)
    return f"expects a memref whose layout has strides, but found {view}" if is_plainly_not_strided(view) else None
