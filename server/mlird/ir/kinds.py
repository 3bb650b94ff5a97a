"""The builtin kinds of types and attributes that a predicate can ask for, by their names in MLIR's C++."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from mlird.ir import attributes, types


@dataclass(frozen=True, slots=True)
class Kind:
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
    "IntegerType": Kind("an integer", types.IntegerType),
    "FloatType": Kind("a float", types.FloatType, interface="FloatType"),
    "ComplexType": Kind("a complex number", types.ComplexType),
    "TupleType": Kind("a tuple", types.TupleType),
    "FunctionType": Kind("a function type", types.FunctionType),
    "ShapedType": Kind("a shaped type", types.ShapedType, interface="ShapedType"),
    "ValueSemantics": Kind("a vector or tensor", (types.VectorType, types.TensorType), interface="ValueSemantics"),
    "TensorType": Kind("a tensor", types.TensorType),
    "RankedTensorType": Kind("a ranked tensor", types.TensorType, _ranked),
    "UnrankedTensorType": Kind("an unranked tensor", types.TensorType, _unranked),
    "BaseMemRefType": Kind("a memref", types.MemRefType),
    "MemRefType": Kind("a ranked memref", types.MemRefType, _ranked),
    "UnrankedMemRefType": Kind("an unranked memref", types.MemRefType, _unranked),
    "VectorType": Kind("a vector", types.VectorType),
    "FixedVectorType": Kind("a fixed-length vector", types.VectorType, lambda vector: not any(vector.scalable)),
    "ScalableVectorType": Kind("a scalable vector", types.VectorType, lambda vector: any(vector.scalable)),
}

_TYPED = (attributes.IntegerAttr, attributes.FloatAttr, attributes.StringAttr, attributes.ElementsAttr)

ATTRIBUTE_KINDS: Final = {
    "UnitAttr": Kind("a unit attribute", attributes.UnitAttr),
    "IntegerAttr": Kind("an integer", attributes.IntegerAttr),
    "BoolAttr": Kind("true or false", attributes.IntegerAttr, lambda number: number.type is types.I1),
    "FloatAttr": Kind("a float", attributes.FloatAttr),
    "StringAttr": Kind("a string", attributes.StringAttr),
    "TypeAttr": Kind("a type", attributes.TypeAttr),
    "ArrayAttr": Kind("an array", attributes.ArrayAttr),
    "DictionaryAttr": Kind("a dictionary", attributes.DictionaryAttr),
    "SymbolRefAttr": Kind("a symbol reference", attributes.SymbolRefAttr),
    "FlatSymbolRefAttr": Kind(
        "a symbol reference without '::'", attributes.SymbolRefAttr, lambda to: len(to.path) == 1
    ),
    "AffineMapAttr": Kind("an affine map", attributes.AffineMapAttr),
    "IntegerSetAttr": Kind("an integer set", attributes.IntegerSetAttr),
    "StridedLayoutAttr": Kind("a strided layout", attributes.StridedAttr),
    "DenseArrayAttr": Kind("a dense array", attributes.DenseArrayAttr),
    "ElementsAttr": Kind("an elements literal", attributes.ElementsAttr, interface="ElementsAttr"),
    "DenseElementsAttr": Kind("a dense literal", attributes.ElementsAttr, lambda literal: literal.kind == "dense"),
    "DenseResourceElementsAttr": Kind(
        "a dense resource", attributes.ElementsAttr, lambda literal: literal.kind == "dense_resource"
    ),
    "DistinctAttr": Kind("a distinct attribute", attributes.DistinctAttr),
    "LocationAttr": Kind("a location", attributes.LocationAttr),
    "FusedLoc": Kind("a fused location", attributes.LocationAttr),
    "TypedAttr": Kind("an attribute with a type", _TYPED, interface="TypedAttr"),
}

KINDS: Final = TYPE_KINDS | ATTRIBUTE_KINDS
