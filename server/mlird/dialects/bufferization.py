"""The bufferization dialect."""

from __future__ import annotations

from mlird.ir.form import Form
from mlird.ir.types import I1, Type
from mlird.syntax.hooks import infers, syntax
from mlird.syntax.op_parser import OpParser


@syntax("bufferization.alloc_tensor")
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


@infers("bufferization.dealloc")
def condition_for_each_retained(form: Form) -> list[Type]:
    return [I1] * form.count("retained")
