"""Reshapes of tensors and memrefs: by groups of dimensions, or by a shape given as a value."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mlird.dialects.shared.shapes import check_elements, check_mixed_list, size_text
from mlird.ir.attributes import ArrayAttr
from mlird.ir.form import Form, integers_in
from mlird.ir.types import DYNAMIC, ShapedType
from mlird.text.plurals import counted


def groups_of(form: Form) -> list[Sequence[int]]:
    return [integers_in(group) for group in form.attribute("reassociation", ArrayAttr).elements]


def check_collapse(form: Form) -> str | None:
    return _check_groups(form, "src", "result")


def check_expansion(form: Form) -> str | None:
    rank = len(form.shape("result"))
    message = _check_groups(form, "result", "src")
    return message or check_mixed_list(form, "static_output_shape", "output_shape", rank, "output size")


def _check_groups(form: Form, expanded: str, collapsed: str) -> str | None:
    wide, narrow = form.type_as(expanded, ShapedType), form.type_as(collapsed, ShapedType)
    many, few, groups = form.shape(expanded), form.shape(collapsed), groups_of(form)
    if len(many) < len(few):
        return f"expects the rank of {wide} to be at least that of {narrow}"
    if len(groups) != len(few):
        return f"expects {counted(len(few), 'group')}, one for each dimension of {narrow}, but found {len(groups)}"
    if groups and [dimension for group in groups for dimension in group] != list(range(len(many))):
        return f"expects its groups to list the dimensions 0 to {len(many) - 1} of {wide} in order, but found {groups}"
    for dimension, group in enumerate(groups):
        sizes = [many[each] for each in group]
        size = DYNAMIC if DYNAMIC in sizes else math.prod(sizes)
        if size != few[dimension]:
            return (
                f"expects dimension {dimension} of {narrow} to be {size_text(size)}, the product of the dimensions "
                f"{group} of {wide}, but found {size_text(few[dimension])}"
            )
    return check_elements(wide, narrow)


def check_reshape(form: Form) -> str | None:
    """For ops with a `source` and a one-dimensional `shape` operand."""
    source, result = form.type_as("source", ShapedType), form.type_as("result", ShapedType)
    length = form.shape("shape")[0]
    if result.shape is not None and length != len(result.shape):
        wanted = f"a shape operand of length {len(result.shape)}, the rank of {result}"
        return f"expects {wanted}, but found {form.type('shape')}"
    return check_elements(source, result)
