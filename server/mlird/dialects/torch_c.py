"""The torch_c dialect of torch-mlir, which converts between its types and MLIR's."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.torch.types import tensor_of
from mlird.ir.form import Form
from mlird.ir.types import FloatType, IntegerType, TensorType

hooks = Hooks()


@hooks.rule("torch_c.to_builtin_tensor", "torch_c.from_builtin_tensor")
def keeps_shape_and_width(form: Form) -> str | None:
    ours, theirs = ("operand", "result") if form.name == "torch_c.to_builtin_tensor" else ("result", "operand")
    (shape, element), builtin = tensor_of(form.type(ours)), form.type_as(theirs, TensorType)
    if shape != builtin.shape:
        return f"expects one shape on both sides, but found {form.type(ours)} and {builtin}"
    if isinstance(element, IntegerType) and isinstance(builtin.element, IntegerType):
        is_wrong = element.width != builtin.element.width
    else:
        is_wrong = isinstance(element, IntegerType | FloatType) and builtin.exact and element is not builtin.element
    return f"expects one element type on both sides, but found {element} and {builtin.element}" if is_wrong else None
