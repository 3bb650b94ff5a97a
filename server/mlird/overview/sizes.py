"""Shapes, sizes in bytes, and constant integers. Each function raises `Unknown` if it can't tell."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeVar

from mlird.dialects.torch.types import TENSORS, element_bytes, tensor_of
from mlird.ir.attributes import DialectAttr, IntegerAttr
from mlird.ir.form import Unknown, integers_in
from mlird.ir.tree import Value
from mlird.ir.types import DYNAMIC, INDEX, DialectType, ShapedType, TensorType, Type, UnknownType, VectorType

_T = TypeVar("_T")


class Uncounted(Unknown):
    """The message says why, for the user."""


def at(items: Sequence[_T], index: int) -> _T:
    """The op may be wrong, and lack what it should have."""
    if not -len(items) <= index < len(items):
        raise Unknown
    return items[index]


def is_tensor(subject: Type | None) -> bool:
    return isinstance(subject, ShapedType) or (isinstance(subject, DialectType) and subject.name in TENSORS)


def element_type(subject: Type | None) -> Type:
    """A scalar is its own."""
    if isinstance(subject, ShapedType):
        subject = subject.element
    elif is_tensor(subject):
        subject = tensor_of(subject).element
    if subject is None or isinstance(subject, UnknownType):
        raise Uncounted("a type is not known")
    return subject


def shape_of(subject: Type | None) -> tuple[int, ...]:
    """Empty for a scalar."""
    if subject is None or isinstance(subject, UnknownType):
        raise Uncounted("a type is not known")
    if not is_tensor(subject):
        return ()
    if _is_sparse(subject):
        raise Uncounted("a tensor is sparse")
    shape = subject.shape if isinstance(subject, ShapedType) else tensor_of(subject).shape
    if shape is None or (isinstance(subject, VectorType) and any(subject.scalable)):
        raise Uncounted("a size is dynamic")
    return shape


def _is_sparse(subject: Type) -> bool:
    if isinstance(subject, TensorType):
        return isinstance(subject.encoding, DialectAttr) and subject.encoding.name.startswith("sparse_tensor.")
    return isinstance(subject, DialectType) and bool((subject.parameters or {}).get("optionalSparsity"))


def product(sizes: Sequence[int]) -> int:
    if DYNAMIC in sizes:
        raise Uncounted("a size is dynamic")
    if any(size < 0 for size in sizes):
        raise Unknown
    return math.prod(sizes)


def elements(subject: Type | None) -> int:
    return product(shape_of(subject))


def bytes_of(subject: Type | None) -> int:
    element = element_type(subject)
    size = 8 if element is INDEX else element_bytes(element)
    if size is None:
        raise Uncounted("the bytes of an element are not known")
    return elements(subject) * size


def constant(value: Value | None) -> int:
    """An integer, a boolean, or a tensor of one of these."""
    op = value.defining_op if value else None
    if op is None or not (op.form.has_trait("ConstantLike") or op.name.startswith("torch.constant.")):
        raise Unknown
    found = op.form.attributes.get("value") or op.form.attributes.get("values")
    if isinstance(found, IntegerAttr):
        return found.value
    numbers = integers_in(found)
    if len(numbers) != 1:
        raise Unknown
    return numbers[0]
