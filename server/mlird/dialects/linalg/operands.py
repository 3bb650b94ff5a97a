"""How a structured op sees its operands: as tensors and memrefs to loop over, or as scalars."""

from __future__ import annotations

from mlird.ir.form import Form, Unknown
from mlird.ir.types import DialectType, MemRefType, ShapedType, TensorType, Type, UnknownType, VectorType


def mnemonic_of(form: Form) -> str:
    """A project's own structured op has a syntax and a meaning that we don't know."""
    if form.definition is None or not form.definition.bundled:
        raise Unknown
    return form.name.removeprefix("linalg.")


def output_start(form: Form) -> int:
    """Where the outputs start among the operands of a structured op."""
    if form.operand_bounds is None or len(form.operand_bounds) != 3:
        raise Unknown
    return form.operand_bounds[1]


def scalar_of(operand: Type) -> Type:
    """The type that the body sees for an operand."""
    if isinstance(operand, TensorType | MemRefType) and operand.shape is not None:
        return operand.element
    return operand


def shape_of(operand: Type) -> tuple[int, ...]:
    """Empty for a scalar, which a vector is as well."""
    if isinstance(operand, DialectType | UnknownType):
        raise Unknown
    if not isinstance(operand, ShapedType) or isinstance(operand, VectorType):
        return ()
    if operand.shape is None:
        raise Unknown
    return operand.shape
