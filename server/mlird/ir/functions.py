"""The functions that predicate trees apply. Each answers None for arguments that it has no meaning for."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any, Final

from mlird.ir import types
from mlird.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    IntegerAttr,
    StridedAttr,
    StringAttr,
    TypeAttr,
    type_of,
)
from mlird.ir.equality import differ
from mlird.ir.types import (
    ComplexType,
    DialectType,
    FloatType,
    FunctionType,
    IntegerType,
    MemRefType,
    ShapedType,
    TensorType,
    Type,
    UnknownType,
    VectorType,
)

_LONGEST_LIST = 1 << 16


def equal(left: Any, right: Any) -> bool | None:
    if isinstance(left, Type) and isinstance(right, Type):
        return True if left is right else False if differ(left, right) else None
    if isinstance(left, tuple) and isinstance(right, tuple):
        verdicts = [equal(one, other) for one, other in zip(left, right, strict=False)]
        return False if len(left) != len(right) or False in verdicts else None if None in verdicts else True
    return left == right if type(left) is type(right) and isinstance(left, int | str) else None


def items(subject: Any) -> tuple[Any, ...] | None:
    if isinstance(subject, ArrayAttr):
        return tuple(subject.elements)
    if isinstance(subject, DenseArrayAttr):
        return tuple(subject.values)
    return tuple(subject) if isinstance(subject, tuple | list) else None


def element(subject: Any) -> Any:
    return subject.element if isinstance(subject, ShapedType | ComplexType | DenseArrayAttr) else None


def _unequal(left: Any, right: Any) -> bool | None:
    same = equal(left, right)
    return None if same is None else not same


def _parameter(subject: DialectType | DialectAttr, name: str, default: int | None = None) -> Any:
    if subject.parameters is None and subject.body:
        return None
    found = (subject.parameters or {}).get(name, default)
    return found.value if isinstance(found, TypeAttr | StringAttr) else items(found) or found


def _unsigned_value(number: IntegerAttr) -> int | None:
    width = 64 if number.type is types.INDEX else getattr(number.type, "width", 0)
    return number.value % (1 << width) if width else None


def _value(number: IntegerAttr) -> int | None:
    bits, width = _unsigned_value(number), getattr(number.type, "width", 64)
    if bits is None or width == 1 or getattr(number.type, "signedness", "") == "u":
        return bits
    return bits - (1 << width) if bits >> (width - 1) else bits


def _storage_width(quantized: DialectType) -> int | None:
    storage = re.match(r"<\s*[iu](\d{1,2})\b", quantized.body)
    return int(storage[1]) if storage else None


def _at(subject: Any, position: int) -> Any:
    listed = items(subject) or ()
    return listed[position] if -len(listed) <= position < len(listed) else None


def _is_shape(sizes: tuple[Any, ...]) -> bool:
    return all(isinstance(size, int) for size in sizes)


def _vector(shape: tuple[Any, ...], of: Type, scalable: tuple[bool, ...] = ()) -> Type | None:
    fits = _is_shape(shape) and len(scalable) in (0, len(shape))
    return types.vector(shape, of, scalable) if fits else None


def _with_size(vector: VectorType, position: int, size: int | None = None) -> Type | None:
    """Without a size, the dimension is dropped."""
    if not 0 <= position < len(vector.shape):
        return None
    shape, scalable = list(vector.shape), list(vector.scalable)
    if size is None:
        del shape[position], scalable[position]
    else:
        shape[position] = size
    return types.vector(shape, vector.element, scalable)


def _scale_element(vector: VectorType, factor: int) -> Type | None:
    old = vector.element
    return vector.with_element(types.integer(old.width * factor)) if isinstance(old, IntegerType) else None


def _inner_text(inner: Type | int, dialect: str) -> str:
    """The `llvm` and `pdl` dialects leave out their own prefix inside their types."""
    text = inner.text if isinstance(inner, Type) else str(inner)
    return text.removeprefix(f"!{dialect}.") if dialect in ("llvm", "pdl") else text


def _wrapped(name: str, parameter: str, inner: Type | int) -> Type:
    if name == "llvm.ptr":  # It has one spelling, which leaves out the default address space.
        return types.dialect_type(name, f"<{inner}>" if inner else "", {parameter: inner}, exact=True)
    return types.dialect_type(name, f"<{_inner_text(inner, name.partition('.')[0])}>", {parameter: inner})


def _llvm_struct(members: tuple[Type, ...]) -> Type:
    body = f"<({', '.join(_inner_text(each, 'llvm') for each in members)})>"
    return types.dialect_type("llvm.struct", body, {"name": None, "body": members}, all(each.exact for each in members))


def _typed(classes: tuple[Any, ...], function: Callable[..., Any], *arguments: Any) -> Any:
    """Classes past the arguments are those of optional parameters."""
    fits = len(arguments) <= len(classes) and all(map(isinstance, arguments, classes))
    return function(*arguments) if fits and not any(isinstance(each, UnknownType) for each in arguments) else None


def _on(*classes: Any, does: Callable[..., Any]) -> Callable[..., Any]:
    return partial(_typed, classes, does)


def _arithmetic(function: Callable[[int, int], Any]) -> Callable[..., Any]:
    return _on(int, int, does=function)


FUNCTIONS: Final[dict[str, Callable[..., Any]]] = {
    "==": equal,
    "!=": _unequal,
    "<": _arithmetic(operator.lt),
    "<=": _arithmetic(operator.le),
    ">": _arithmetic(operator.gt),
    ">=": _arithmetic(operator.ge),
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    # C++ rounds towards zero, so the two languages agree only on these.
    "/": _arithmetic(lambda left, right: left // right if left >= 0 < right else None),
    "%": _arithmetic(lambda left, right: left % right if left >= 0 < right else None),
    "list": lambda *members: members,
    "repeat": _on(int, Type, does=lambda count, each: (each,) * count if count <= _LONGEST_LIST else None),
    "at": _on(object, int, does=_at),
    "size": lambda subject: None if (listed := items(subject)) is None else len(listed),
    "elements": items,
    "drop_front": _on(tuple, does=lambda listed: listed[1:]),
    "drop_back": _on(tuple, does=lambda listed: listed[:-1]),
    "type_of": lambda subject: type_of(subject) if isinstance(subject, Attribute) else subject,
    "held_type": _on(TypeAttr, does=lambda holder: holder.value),
    "value": _on(IntegerAttr, does=_value),
    "unsigned_value": _on(IntegerAttr, does=_unsigned_value),
    "parameter": _on(DialectType | DialectAttr, str, int, does=_parameter),
    "kind": _on(ShapedType, does=lambda shaped: f"{type(shaped).__name__} {shaped.shape is None}"),
    "element": element,
    "width": _on(IntegerType | FloatType, does=lambda number: number.width),
    "storage_width": _on(DialectType, does=_storage_width),
    "shape": _on(ShapedType, does=lambda shaped: shaped.shape),
    "rank": _on(ShapedType, does=lambda shaped: None if shaped.shape is None else len(shaped.shape)),
    "element_count": _on(ShapedType, does=lambda shaped: shaped.element_count),
    "scalable": _on(VectorType, does=lambda vector: vector.scalable),
    # None would mean that we can't know.
    "encoding": _on(TensorType, does=lambda tensor: tensor.encoding or UNIT),
    "inputs": _on(FunctionType, does=lambda function: function.inputs),
    "results": _on(FunctionType, does=lambda function: function.results),
    "integer": _on(int, does=types.integer),
    "complex": _on(Type, does=types.complex_of),
    "vector": _on(tuple, Type, tuple, does=_vector),
    "tensor": _on(tuple, Type, does=lambda shape, of: types.tensor(shape, of) if _is_shape(shape) else None),
    "tensor_like": _on(MemRefType, does=lambda memref: types.tensor(memref.shape, memref.element)),
    "with_element": _on(ShapedType, Type, does=lambda shaped, of: shaped.with_element(of)),
    "with_scalar": _on(Type, Type, does=lambda old, of: old.with_element(of) if isinstance(old, ShapedType) else of),
    "with_size": _on(VectorType, int, int, does=_with_size),
    "drop_size": _on(VectorType, int, does=_with_size),
    "scale_element": _on(VectorType, int, does=_scale_element),
    "wrapped": _on(str, str, Type | int, does=_wrapped),
    "llvm_struct": _on(tuple, does=_llvm_struct),
}

QUALITIES: Final[dict[str, Callable[..., Any]]] = {
    "rank": _on(ShapedType, does=lambda shaped: shaped.shape is not None),
    "static_shape": _on(ShapedType, does=lambda shaped: shaped.is_static),
    "strides": _on(MemRefType, does=lambda memref: isinstance(memref.layout, StridedAttr | None) or None),
    "some_scalable": _on(VectorType, does=lambda vector: any(vector.scalable)),
    "all_scalable": _on(VectorType, does=lambda vector: bool(vector.scalable) and all(vector.scalable)),
    "one_bit": _on(int, does=lambda number: number > 0 and number.bit_count() == 1),
    "order": _on(tuple, does=lambda listed: all(a <= b for a, b in pairwise(listed)) if _is_shape(listed) else None),
}
"""What `["has", quality]` asks."""
