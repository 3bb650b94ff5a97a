"""What a hover says about a torch tensor, and about the call of PyTorch that an op stands for."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Final

from mlird.dialects.hooks import Hooks
from mlird.dialects.torch.types import TENSORS, element_bytes, tensor_of
from mlird.ir.attributes import FloatAttr, IntegerAttr, StringAttr
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, DialectType
from mlird.sema.context import Context
from mlird.text.markdown import code_block
from mlird.text.plurals import byte_size, counted

hooks = Hooks()

_MOST_ITEMS: Final = 12
_LONGEST_STRING: Final = 60
# By their numbers in `c10::ScalarType`.
_DTYPES: Final = (
    "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64", "complex32", "complex64", "complex128",
    "bool", "qint8", "quint8", "qint32", "bfloat16",
)  # fmt: skip


@hooks.explains_type(*TENSORS)
def tensor(subject: DialectType) -> str:
    shape, element = tensor_of(subject)
    facts = ["Unknown rank" if shape is None else f"Rank {len(shape)}"]
    if shape is not None and DYNAMIC in shape:
        facts.append(counted(shape.count(DYNAMIC), "dynamic size"))
    elif shape is not None and (count := math.prod(shape)) < 2**64:
        is_dense = subject.parameters is not None and subject.parameters["optionalSparsity"] is None
        size = element_bytes(element) if is_dense else None
        facts += [counted(count, "element"), *([byte_size(count * size)] if size else [])]
    facts += ["unknown element type"] * (element is None) + ["mutable"] * (subject.name == "torch.tensor")
    return ", ".join(facts)


@hooks.explains_op("")
def call(op: Op, context: Context) -> str | None:
    """With the constants and lists, which are ops of their own, in their places."""
    definition = op.form.definition
    if not op.name.startswith(("torch.aten.", "torch.prims.")) or definition is None or definition.format is not None:
        return None
    arguments = [
        f"{group.name}={_argument(op, index, context, group.name.endswith('dtype'))}"
        for index, group in enumerate(definition.operands)
    ]
    return code_block(f"{op.name.removeprefix('torch.')}({', '.join(arguments)})", "python")


def _argument(op: Op, index: int, context: Context, is_dtype: bool = False, is_item: bool = False) -> str:
    with suppress(Unknown):
        source = context.value(op, index).defining_op
        if source and source.name == "torch.prim.ListConstruct" and not is_item:
            count = len(source.form.operands)
            items = [_argument(source, each, context, is_item=True) for each in range(min(count, _MOST_ITEMS))]
            return f"[{', '.join(items + ['…'] * (count > _MOST_ITEMS))}]"
        if source and source.name.startswith("torch.constant."):
            return _constant(source, is_dtype)
    slot, numbers = op.form.operands[index], op.form.numbers or {}
    return op.names[slot] + (f"#{numbers[slot]}" if slot in numbers else "")


def _constant(op: Op, is_dtype: bool) -> str:
    value = op.form.attributes.get("value")
    if op.name == "torch.constant.none":
        return "None"
    if isinstance(value, IntegerAttr):
        if op.name == "torch.constant.bool":
            return str(bool(value.value))
        return f"torch.{_DTYPES[value.value]}" if is_dtype and 0 <= value.value < len(_DTYPES) else str(value.value)
    if isinstance(value, FloatAttr):
        return value.text.partition(" :")[0]
    if isinstance(value, StringAttr) and len(value.text) <= _LONGEST_STRING:
        return value.text
    raise Unknown
