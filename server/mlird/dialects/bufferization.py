"""The bufferization dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import mismatch
from mlird.dialects.shared.shapes import check_compatible_shapes, check_dynamic_sizes
from mlird.ir.form import Form
from mlird.ir.types import I1, MemRefType, ShapedType, TensorType, Type
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()


@hooks.syntax("bufferization.alloc_tensor")
def alloc_tensor(p: OpParser) -> None:
    """`(sizes) copy(%tensor) size_hint = %count {...} : type`"""
    p.add("dynamic_sizes", p.operands("("))
    copied = []
    if p.accept("copy"):
        p.expect("(")
        copied.append(p.operand())
        p.expect(")")
    if p.accept("size_hint"):
        p.expect("=")
        p.add("size_hint", [p.operand()])
    p.attr_dict()
    result = p.colon_type()
    p.add("copy", copied, result)
    p.typed["result"] = [result]


@hooks.infers("bufferization.dealloc")
def condition_for_each_retained(form: Form) -> list[Type]:
    return [I1] * form.count("retained")


@hooks.rule("bufferization.alloc_tensor")
def sizes_come_from_one_place(form: Form) -> str | None:
    result, sizes = form.type_as("result", TensorType), form.count("dynamic_sizes")
    if not form.count("copy"):
        return check_dynamic_sizes(result, sizes)
    if sizes:
        return f"takes its sizes from the copied tensor, so it expects no size operands, but found {sizes}"
    return mismatch([result], form.types("copy"), "result", "the copied tensor")


@hooks.rule("bufferization.dealloc")
def conditions_pair_with_memrefs(form: Form) -> str | None:
    memrefs, conditions = form.count("memrefs"), form.count("conditions")
    if memrefs != conditions:
        return f"expects {counted(memrefs, 'condition')}, one for each memref, but found {conditions}"
    return mismatch(form.result_types, [I1] * form.count("retained"), "result", "the retained memrefs")


@hooks.rule("bufferization.materialize_in_destination")
def destination_fits(form: Form) -> str | None:
    source, dest = form.type_as("source", TensorType), form.type_as("dest", ShapedType)
    is_memref = isinstance(dest, MemRefType)
    if not is_memref and not isinstance(dest, TensorType):
        return f"expects a tensor or a memref as its destination, but found {dest}"
    if is_memref and "writable" not in form.attributes:
        return "needs the keyword 'writable' before a memref destination"
    for keyword in ("restrict", "writable"):
        if not is_memref and keyword in form.attributes:
            return f"expects '{keyword}' only before a memref destination, but found {dest}"
    if (source.shape is None) != (dest.shape is None):
        return f"expects {source} and {dest} to have the same rank"
    message = mismatch(form.result_types, [] if is_memref else [dest], "result", f"the destination {dest}")
    return message or check_compatible_shapes(source, dest)


@hooks.rule("bufferization.to_buffer", "bufferization.to_tensor")
def tensor_matches_buffer(form: Form) -> str | None:
    """MLIR takes an unranked shape for that of rank 0 here."""
    source, result = form.operand_types[0], form.result_types[0]
    if (
        isinstance(source, ShapedType)
        and isinstance(result, ShapedType)
        and (source.shape or ()) != (result.shape or ())
    ):
        return f"expects {source} and {result} to have the same shape"
    return None
