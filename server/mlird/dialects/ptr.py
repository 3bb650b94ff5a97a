"""The ptr dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.llvm.instructions import atomic_access_is_complete
from mlird.dialects.shared.matching import mismatch
from mlird.ir.attributes import ArrayAttr, DialectAttr, UnknownAttr
from mlird.ir.form import Form, known
from mlird.ir.types import MemRefType, ShapedType, Type

hooks = Hooks()

hooks.rule("ptr.load", "ptr.store")(atomic_access_is_complete)


@hooks.infers("ptr.ptr_add")
def moved_pointers(form: Form) -> list[Type]:
    base, offset = form.type("base"), form.type("offset")
    return [offset.with_element(base) if isinstance(offset, ShapedType) and not isinstance(base, ShapedType) else base]


@hooks.rule("ptr.ptr_add")
def result_has_shape_of_operands(form: Form) -> str | None:
    return mismatch(form.result_types, moved_pointers(form) or (), "result", "its operands")


@hooks.rule("ptr.to_ptr", "ptr.from_ptr")
def cast_keeps_memory_space(form: Form) -> str | None:
    ends = known([form.operand_types[0], form.result_types[0]])
    for pointer, other in (ends, ends[::-1]):
        if isinstance(other, MemRefType) and not isinstance(other.space, DialectAttr | UnknownAttr):
            return f"expects a memref in the memory space of {pointer}, but found {other}"
    return None


@hooks.rule("ptr.ptr_add")
def offset_for_each_pointer(form: Form) -> str | None:
    base, offset = form.type_as("base", ShapedType), form.type_as("offset", ShapedType)
    if type(base) is type(offset) and base.shape == offset.shape:
        return None
    return f"expects pointers and offsets of one shape, but found {base} and {offset}"


@hooks.rule("ptr.load", "ptr.store", "ptr.gather", "ptr.scatter", "ptr.masked_load", "ptr.masked_store")
def alignment_is_power_of_two(form: Form) -> str | None:
    # The generic form holds an optional property as a list of at most one value.
    is_listed = isinstance(form.attributes.get("alignment"), ArrayAttr)
    for alignment in form.integers("alignment") if is_listed else [form.integer("alignment")]:
        if alignment <= 0 or alignment.bit_count() != 1:
            return f"expects a power of two as its alignment, but found {alignment}"
    return None
