"""The builtin kinds of types and attributes that a predicate can ask for, by their names in MLIR's C++."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, NamedTuple

from mlird.ir import attributes, types


class BuiltinKind(NamedTuple):
    noun: str
    classes: type | tuple[type, ...]
    refinement: Callable[[Any], bool] | None = None
    interface: str | None = None
    """A dialect's type or attribute is of this kind if it implements this interface."""


def _ranked(subject: types.ShapedType) -> bool:
    return subject.shape is not None


def _unranked(subject: types.ShapedType) -> bool:
    return subject.shape is None


TYPE_KINDS: Final = {
    "IntegerType": BuiltinKind("an integer", types.IntegerType),
    "FloatType": BuiltinKind("a float", types.FloatType, interface="FloatType"),
    "ComplexType": BuiltinKind("a complex number", types.ComplexType),
    "TupleType": BuiltinKind("a tuple", types.TupleType),
    "FunctionType": BuiltinKind("a function type", types.FunctionType),
    "ShapedType": BuiltinKind("a shaped type", types.ShapedType, interface="ShapedType"),
    "ValueSemantics": BuiltinKind(
        "a vector or tensor", (types.VectorType, types.TensorType), interface="ValueSemantics"
    ),
    "TensorType": BuiltinKind("a tensor", types.TensorType),
    "RankedTensorType": BuiltinKind("a ranked tensor", types.TensorType, _ranked),
    "UnrankedTensorType": BuiltinKind("an unranked tensor", types.TensorType, _unranked),
    "BaseMemRefType": BuiltinKind("a memref", types.MemRefType),
    "MemRefType": BuiltinKind("a ranked memref", types.MemRefType, _ranked),
    "UnrankedMemRefType": BuiltinKind("an unranked memref", types.MemRefType, _unranked),
    "VectorType": BuiltinKind("a vector", types.VectorType),
    "FixedVectorType": BuiltinKind("a fixed-length vector", types.VectorType, lambda vector: not any(vector.scalable)),
    "ScalableVectorType": BuiltinKind("a scalable vector", types.VectorType, lambda vector: any(vector.scalable)),
}

_TYPED = (attributes.IntegerAttr, attributes.FloatAttr, attributes.StringAttr, attributes.ElementsAttr)

ATTRIBUTE_KINDS: Final = {
    "UnitAttr": BuiltinKind("a unit attribute", attributes.UnitAttr),
    "IntegerAttr": BuiltinKind("an integer", attributes.IntegerAttr),
    "BoolAttr": BuiltinKind("true or false", attributes.IntegerAttr, lambda number: number.type is types.I1),
    "FloatAttr": BuiltinKind("a float", attributes.FloatAttr),
    "StringAttr": BuiltinKind("a string", attributes.StringAttr),
    "TypeAttr": BuiltinKind("a type", attributes.TypeAttr),
    "ArrayAttr": BuiltinKind("an array", attributes.ArrayAttr),
    "DictionaryAttr": BuiltinKind("a dictionary", attributes.DictionaryAttr),
    "SymbolRefAttr": BuiltinKind("a symbol reference", attributes.SymbolRefAttr),
    "FlatSymbolRefAttr": BuiltinKind(
        "a symbol reference without '::'", attributes.SymbolRefAttr, lambda to: len(to.path) == 1
    ),
    "AffineMapAttr": BuiltinKind("an affine map", attributes.AffineMapAttr),
    "IntegerSetAttr": BuiltinKind("an integer set", attributes.IntegerSetAttr),
    "StridedLayoutAttr": BuiltinKind("a strided layout", attributes.StridedAttr),
    "DenseArrayAttr": BuiltinKind("a dense array", attributes.DenseArrayAttr),
    "ElementsAttr": BuiltinKind("an elements literal", attributes.ElementsAttr, interface="ElementsAttr"),
    "DenseElementsAttr": BuiltinKind(
        "a dense literal", attributes.ElementsAttr, lambda literal: literal.kind == "dense"
    ),
    "DenseResourceElementsAttr": BuiltinKind(
        "a dense resource", attributes.ElementsAttr, lambda literal: literal.kind == "dense_resource"
    ),
    "DistinctAttr": BuiltinKind("a distinct attribute", attributes.DistinctAttr),
    "LocationAttr": BuiltinKind("a location", attributes.LocationAttr),
    "FusedLoc": BuiltinKind("a fused location", attributes.LocationAttr),
    "TypedAttr": BuiltinKind("an attribute with a type", _TYPED, interface="TypedAttr"),
}

KINDS: Final = TYPE_KINDS | ATTRIBUTE_KINDS
