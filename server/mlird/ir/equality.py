"""Whether two types or attributes are certainly different, whatever spellings a dialect may allow."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.affine import AffineMap, evaluate
from mlird.ir.attributes import (
    AffineMapAttr,
    Attribute,
    DialectAttr,
    IntegerAttr,
    StridedAttr,
    StringAttr,
    UnknownAttr,
)
from mlird.ir.types import (
    ComplexType,
    DialectType,
    FunctionType,
    MemRefType,
    ShapedType,
    TensorType,
    TupleType,
    Type,
    UnknownType,
    VectorType,
)
from mlird.skeleton.patterns import STRING
from mlird.text.regex import regex

IDENTITY = "*identity"
"""A parameter that a syntax hook may set to a value that is equal for all spellings, and for no other type."""

_TOKEN = regex(rf"{STRING}|\d+(?=x)|(?<=[\d?])x|[\w.$]+|\S")
_SCALAR_TYPE = regex(r"[su]?i[1-9]\d*|b?f(?:16|32|64)|index")
_PLAIN_NUMBER = regex(r"0|[1-9]\d*")


def differ(left: Type | None, right: Type | None) -> bool:
    """None stands for a type that is not known."""
    if left is right or left is None or right is None:
        return False
    if left.exact and right.exact:
        return left.text != right.text
    if isinstance(left, UnknownType) or isinstance(right, UnknownType):
        return False
    if type(left) is not type(right):
        return True
    if isinstance(left, ShapedType) and isinstance(right, ShapedType):
        return left.shape != right.shape or differ(left.element, right.element) or _extras_differ(left, right)
    if isinstance(left, ComplexType) and isinstance(right, ComplexType):
        return differ(left.element, right.element)
    if isinstance(left, TupleType) and isinstance(right, TupleType):
        return lists_differ(left.elements, right.elements)
    if isinstance(left, FunctionType) and isinstance(right, FunctionType):
        return lists_differ(left.inputs, right.inputs) or lists_differ(left.results, right.results)
    return isinstance(left, DialectType) and isinstance(right, DialectType) and _dialect_parts_differ(left, right)


def lists_differ(left: Sequence[Type | None], right: Sequence[Type | None]) -> bool:
    return len(left) != len(right) or any(differ(one, other) for one, other in zip(left, right, strict=True))


def attributes_differ(left: Attribute | None, right: Attribute | None) -> bool:
    """None stands for an attribute that is absent."""
    if left == right or isinstance(left, UnknownAttr) or isinstance(right, UnknownAttr):
        return False
    if isinstance(left, DialectAttr) and isinstance(right, DialectAttr):
        if left.exact and right.exact:
            return left.text != right.text
        # A dialect's own parser may accept two mnemonics for one attribute.
        synonyms = left.name != right.name and left.name.partition(".")[0] == right.name.partition(".")[0]
        return not (synonyms and None in (left.parameters, right.parameters)) and _dialect_parts_differ(left, right)
    if isinstance(left, AffineMapAttr) and isinstance(right, AffineMapAttr):
        return _maps_differ(left.value, right.value)
    return type(left) is not type(right) or isinstance(left, (IntegerAttr, StringAttr, StridedAttr))


def _extras_differ(left: ShapedType, right: ShapedType) -> bool:
    if isinstance(left, TensorType) and isinstance(right, TensorType):
        return attributes_differ(left.encoding, right.encoding)
    if isinstance(left, MemRefType) and isinstance(right, MemRefType):
        if isinstance(left.space, UnknownAttr) or isinstance(right.space, UnknownAttr):
            return False
        # An unknown dialect's lone attribute could be either the layout or the memory space.
        return attributes_differ(left.layout, right.layout) or attributes_differ(left.space, right.space)
    return isinstance(left, VectorType) and isinstance(right, VectorType) and left.scalable != right.scalable


def _maps_differ(left: AffineMap, right: AffineMap) -> bool:
    """MLIR simplifies more than we do, so only a different value proves a different map."""
    if (left.dims, left.symbols, len(left.results)) != (right.dims, right.symbols, len(right.results)):
        return True
    dims = [1009 * (n + 1) ** 2 + 7 for n in range(left.dims)]
    symbols = [101 * (n + 1) ** 2 + 2 for n in range(left.symbols)]
    pairs = zip(left.results, right.results, strict=True)
    return any(evaluate(one, dims, symbols) != evaluate(other, dims, symbols) for one, other in pairs)


def _dialect_parts_differ(left: DialectType | DialectAttr, right: DialectType | DialectAttr) -> bool:
    """Bodies may leave out defaults or reorder fields, but one changed number or scalar type is a real change."""
    if left.name != right.name:
        return True
    if left.parameters and right.parameters and IDENTITY in left.parameters and IDENTITY in right.parameters:
        return bool(left.parameters[IDENTITY] != right.parameters[IDENTITY])
    ours, theirs = _TOKEN.findall(left.body), _TOKEN.findall(right.body)
    if len(ours) != len(theirs):
        return False
    changed = [(one, other) for one, other in zip(ours, theirs, strict=True) if one != other]
    if len(changed) != 1:
        return False
    if left.parameters is not None and right.parameters is not None and changed[0][0].isidentifier():
        return bool(changed[0][1].isidentifier())
    return any(all(map(kind.fullmatch, changed[0])) for kind in (_SCALAR_TYPE, _PLAIN_NUMBER))
