"""Slices and subviews: offsets, sizes and strides against the whole and the part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from mlird.dialects.shared.shapes import check_elements, check_mixed_list, sizes_text
from mlird.ir.form import Form
from mlird.ir.types import DYNAMIC, ShapedType

_T = TypeVar("_T")


def check_slice(form: Form, whole: ShapedType, part: ShapedType) -> str | None:
    shape = whole.shape
    if shape is None or part.shape is None:
        return None
    offsets, sizes = form.integers("static_offsets"), form.integers("static_sizes")
    strides = form.integers("static_strides")
    # Custom syntax pairs the operands with the dynamic entries by itself.
    doubtful = form.generic or not len(shape) == len(offsets) == len(sizes) == len(strides)
    if doubtful and (message := check_lists(form, len(shape), len(shape))):
        return message
    for dimension, (extent, offset, size, stride) in enumerate(zip(shape, offsets, sizes, strides, strict=True)):
        if DYNAMIC < offset < 0 or DYNAMIC < size < 0:
            return check_signs(offsets, sizes)
        if extent == DYNAMIC or offset == DYNAMIC:
            continue
        if offset >= extent:
            return f"expects an offset below {extent} in dimension {dimension} of {whole}, but found {offset}"
        if size != DYNAMIC and stride != DYNAMIC and (last := offset + (size - 1) * stride) >= extent:
            return f"reaches index {last} in dimension {dimension} of {whole}, which has only {extent} elements there"
    if part.shape != tuple(sizes) and not drops_only(sizes, part.shape, [size == 1 for size in sizes]):
        return f"expects the slice to have the shape {sizes_text(sizes)}, less any sizes of 1, but found {part}"
    return None if whole.element is part.element else check_elements(whole, part)


def check_lists(form: Form, offsets: int, rank: int) -> str | None:
    return (
        check_mixed_list(form, "static_offsets", "offsets", offsets, "offset")
        or check_mixed_list(form, "static_sizes", "sizes", rank, "size")
        or check_mixed_list(form, "static_strides", "strides", rank, "stride")
    )


def check_signs(offsets: Sequence[int], sizes: Sequence[int]) -> str | None:
    for noun, numbers in (("offsets", offsets), ("sizes", sizes)):
        for number in numbers:
            if DYNAMIC < number < 0:
                return f"expects {noun} of at least 0, but found {number}"
    return None


def drops_only(full: Sequence[_T], reduced: Sequence[_T], droppable: Sequence[bool]) -> bool:
    """Whether leaving out some droppable entries of `full` gives `reduced`."""
    kept = 0
    for entry, may_go in zip(full, droppable, strict=True):
        if kept < len(reduced) and entry == reduced[kept]:
            kept += 1
        elif not may_go:
            return False
    return kept == len(reduced)
