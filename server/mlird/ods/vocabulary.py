"""What MLIR's C++ classes, methods and helper functions mean, in the words of `mlird.ir.predicates`."""

from __future__ import annotations

from typing import Final

from mlird.ir.kinds import KINDS
from mlird.ir.predicates import Tree
from mlird.ir.types import FLOAT_WIDTHS
from mlird.ods.trees import SELF, about, all_of, any_of, negated

DENSE_ARRAYS: Final = {
    "DenseBoolArrayAttr": "i1",
    **{f"Dense{text.upper()}ArrayAttr": text for text in ("i8", "i16", "i32", "i64", "f32", "f64")},
}

SCALAR_CLASSES: Final = {
    **{f"Float{text[1:]}Type": text for text in FLOAT_WIDTHS if text[0] == "f"},
    "BFloat16Type": "bf16", "FloatTF32Type": "tf32", "IndexType": "index", "NoneType": "none",
}  # fmt: skip
"""Each class that has one instance, and its text."""

CPP_DEFINED: Final = {
    "gpu::AsyncTokenType": "!gpu.async.token", "gpu::MMAMatrixType": "!gpu.mma_matrix",
    "gpu::SparseSpMatHandleType": "!gpu.sparse.spmat_handle",
    "gpu::SparseDnTensorHandleType": "!gpu.sparse.dntensor_handle",
    "gpu::SparseSpGEMMOpHandleType": "!gpu.sparse.spgemmop_handle",
    "LLVM::LLVMVoidType": "!llvm.void", "LLVM::LLVMTokenType": "!llvm.token", "LLVM::LLVMLabelType": "!llvm.label",
    "LLVM::LLVMMetadataType": "!llvm.metadata", "spirv::PointerType": "!spirv.ptr", "spirv::ArrayType": "!spirv.array",
    "spirv::RuntimeArrayType": "!spirv.rtarray", "spirv::StructType": "!spirv.struct",
    "spirv::MatrixType": "!spirv.matrix", "spirv::ImageType": "!spirv.image",
    "spirv::SampledImageType": "!spirv.sampled_image", "spirv::CooperativeMatrixType": "!spirv.coopmatrix",
    "spirv::TensorArmType": "!spirv.arm.tensor", "spirv::VerCapExtAttr": "#spirv.vce",
}  # fmt: skip
"""Upstream types and attributes that have no record."""

ACCESSORS: Final = {
    "getType": "type_of", "getTypes": "type_of", "getElementType": "element", "getShape": "shape", "getRank": "rank",
    "getNumElements": "element_count", "size": "size", "getInt": "value", "getSExtValue": "value", "getSInt": "value",
    "getUInt": "unsigned_value", "getZExtValue": "unsigned_value", "asArrayRef": "elements", "getWidth": "width",
    "getIntOrFloatBitWidth": "width", "getScalableDims": "scalable", "getInputs": "inputs", "getResults": "results",
    "getEncoding": "encoding", "drop_front": "drop_front", "drop_back": "drop_back", "getTypeID": "kind",
    "getStorageTypeIntegralWidth": "storage_width",
}  # fmt: skip
"""Methods without arguments."""

MODIFIERS: Final = {
    "clone": "with_element", "setElementType": "with_element", "dropDim": "drop_size", "setDim": "with_size",
    "scaleElementBitwidth": "scale_element",
}  # fmt: skip
"""Methods that give a changed type."""


def _kind(name: str) -> Tree:
    return ["is", name]


def _exactly(*texts: str) -> Tree:
    return any_of(["is_type", text] for text in texts)


def _named(*names: str) -> Tree:
    return any_of(["is_dialect", name] for name in names)


def _element(predicate: Tree) -> Tree:
    return about(["element", SELF], predicate)


def _typed(predicate: Tree) -> Tree:
    return about(["type_of", SELF], predicate)


def _value(operator: str, bound: int) -> Tree:
    return about(["value", SELF], ["compare", operator, bound])


_INDEX, _INTEGER, _FLOAT = _exactly("index"), _kind("IntegerType"), _kind("FloatType")
_SIGNLESS = ["is_integer", "", None]
_RANK_ONE = all_of([_kind("VectorType"), about(["rank", SELF], ["among", 1])])
_LLVM_FLOAT = _exactly("bf16", "f16", "f32", "f64", "f80", "f128")
_LLVM_POINTER = _named("!llvm.ptr", "!ptr.ptr")
_LLVM_TYPE = any_of([_SIGNLESS, _LLVM_FLOAT, _RANK_ONE, ["in_dialect", "!llvm"], _named("!ptr.ptr")])
_EMITC_FLOAT = _exactly("f16", "bf16", "f32", "f64")
_EMITC_INTEGER = any_of([
    *(["is_integer", None, width] for width in (1, 8, 16, 32, 64)), _INDEX,
    _named("!emitc.opaque", "!emitc.size_t", "!emitc.ssize_t", "!emitc.ptrdiff_t"),
])  # fmt: skip
_EMITC_COMPOUND = any_of([_named("!emitc.ptr", "!emitc.array"), _kind("TensorType"), _kind("TupleType")])
_SMT_VALUE = _named("!smt.bool", "!smt.bv", "!smt.array", "!smt.int", "!smt.sort")
# A dialect may attach these interfaces to any type from C++, but none does so to a plain number.
_NOT_A_NUMBER = all_of([negated(any_of([_INTEGER, _INDEX, _exactly(*FLOAT_WIDTHS)])), None])

_FROM_A_DIALECT = all_of([["in_dialect", "!"], None])
_HW_INTEGER = ["called", "a signless integer", any_of([_SIGNLESS, all_of([["in_dialect", "!hw"], None])])]

CIRCT_ALIAS: Final = ["called", "an alias of that", all_of([_named("!hw.typealias", "!firrtl.alias"), None])]
"""What CIRCT's `type_isa` looks through."""

CLASSES: Final[dict[str, Tree]] = {
    **{name: _kind(name) for name in KINDS},
    **{name: _exactly(text) for name, text in SCALAR_CLASSES.items()},
    **{name: all_of([_kind("DenseArrayAttr"), _element(_exactly(text))]) for name, text in DENSE_ARRAYS.items()},
    **{name: _named(text) for name, text in CPP_DEFINED.items()},
    "Type": True,
    "Attribute": True,
    "DenseIntElementsAttr": all_of([_kind("DenseElementsAttr"), _typed(_element(any_of([_INTEGER, _INDEX])))]),
    "DenseFPElementsAttr": all_of([_kind("DenseElementsAttr"), _typed(_element(_FLOAT))]),
    "PtrLikeTypeInterface": any_of([_kind("BaseMemRefType"), ["implements", "PtrLikeTypeInterface", True]]),
    "quant::QuantizedType": ["called", "a quantized type", ["in_dialect", "!quant"]],
    "quant::UniformQuantizedType": all_of([_named("!quant.uniform"), None]),
    "quant::UniformQuantizedPerAxisType": all_of([_named("!quant.uniform"), None]),
    "pdl::PDLType": ["in_dialect", "!pdl"],
    "bufferization::TensorLikeType": ["called", "a tensor-like type", any_of([_kind("TensorType"), _FROM_A_DIALECT])],
    "bufferization::BufferLikeType": [
        "called",
        "a buffer-like type",
        any_of([_kind("BaseMemRefType"), _FROM_A_DIALECT]),
    ],
    "omp::PointerLikeType": ["called", "a pointer-like type", _NOT_A_NUMBER],
    "acc::MappableType": ["called", "a mappable type", _NOT_A_NUMBER],
    "LLVM::PointerElementTypeInterface": ["called", "a type with an LLVM size", _FROM_A_DIALECT],
    "transform::TransformHandleTypeInterface": [
        "called",
        "a handle to ops",
        any_of([["implements", "TransformHandleTypeInterface", True], _named("!pdl.operation")]),
    ],
    "transform::TransformValueHandleTypeInterface": [
        "called",
        "a handle to values",
        ["implements", "TransformValueHandleTypeInterface", True],
    ],
    "transform::TransformParamTypeInterface": [
        "called",
        "a transform parameter",
        ["implements", "TransformParamTypeInterface", True],
    ],
    "acc::PointerLikeType": ["called", "a pointer-like type", _NOT_A_NUMBER],
}
"""What `isa<...>` asks, by the name below `mlir::`."""

CLOSED_BASES: Final = {"torch::Torch::BaseTensorType": "BaseTensorType"}
"""Base classes whose `classof` claims just the definitions that name them as their base. Others may claim anything."""

TESTS: Final[dict[str, Tree]] = {
    **{f"is{text.upper()}": _exactly(text) for text in ("bf16", "f16", "tf32", "f32", "f64", "f80", "f128")},
    **{f"is{name.removesuffix('Type')}": _exactly(text) for name, text in SCALAR_CLASSES.items()},
    "isFloat": _FLOAT,
    "isIntOrIndex": any_of([_INTEGER, _INDEX]),
    "isIntOrFloat": any_of([_INTEGER, _FLOAT]),
    "isIntOrIndexOrFloat": any_of([_INTEGER, _INDEX, _FLOAT]),
    "isSignlessIntOrIndex": any_of([_SIGNLESS, _INDEX]),
    "isSignlessIntOrFloat": any_of([_SIGNLESS, _FLOAT]),
    "isSignlessIntOrIndexOrFloat": any_of([_SIGNLESS, _INDEX, _FLOAT]),
    "hasRank": ["has", "rank"],
    "hasStaticShape": ["has", "static_shape"],
    "isStrided": ["has", "strides"],
    "isScalable": ["has", "some_scalable"],
    "allDimsScalable": ["has", "all_scalable"],
    "isNegative": _value("<", 0),
    "isNonNegative": _value(">=", 0),
    "isStrictlyPositive": _value(">", 0),
    "isPowerOf2": about(["unsigned_value", SELF], ["has", "one_bit"]),
    "empty": about(["size", SELF], ["among", 0]),
}
"""Methods without arguments that answer yes or no."""

SIGNEDNESS_TESTS: Final = {"isInteger": None, "isSignlessInteger": "", "isSignedInteger": "s", "isUnsignedInteger": "u"}

FUNCTION_TESTS: Final[dict[str, Tree]] = {
    "LLVM::isCompatibleOuterType": ["called", "an LLVM-compatible type", _LLVM_TYPE],
    "LLVM::isCompatibleType": ["called", "an LLVM-compatible type", _LLVM_TYPE],
    "LLVM::isLoadableType": [
        "called",
        "an LLVM-compatible type with a size",
        all_of([_LLVM_TYPE, negated(_named("!llvm.void", "!llvm.func"))]),
    ],
    "LLVM::isCompatibleFloatingPointType": [
        "called",
        "an LLVM-compatible float",
        any_of([_LLVM_FLOAT, _named("!llvm.ppc_fp128")]),
    ],
    "LLVM::isCompatibleVectorType": [
        "called",
        "an LLVM-compatible vector",
        all_of([_RANK_ONE, _element(any_of([_SIGNLESS, _LLVM_FLOAT, _LLVM_POINTER]))]),
    ],
    "LLVM::isScalableVectorType": _kind("ScalableVectorType"),
    "emitc::isSupportedEmitCType": [
        "called",
        "a type that EmitC supports",
        any_of([_EMITC_INTEGER, _EMITC_FLOAT, all_of([_EMITC_COMPOUND, None])]),
    ],
    "emitc::isSupportedFloatType": _EMITC_FLOAT,
    "emitc::isIntegerIndexOrOpaqueType": ["called", "an EmitC integer, index or opaque type", _EMITC_INTEGER],
    "smt::isAnySMTValueType": any_of([_SMT_VALUE, _named("!smt.func")]),
    "smt::isAnyNonFuncSMTValueType": _SMT_VALUE,
    "tosa::isa_tosa_shape_type": _named("!tosa.shape"),
    "sparse_tensor::getSparseTensorEncoding": [
        "called",
        "a sparse tensor",
        any_of([
            all_of([_kind("RankedTensorType"), about(["encoding", SELF], _named("#sparse_tensor.encoding"))]),
            _named("!sparse_tensor.storage_specifier"),
        ]),
    ],
    "circt::hw::isHWIntegerType": _HW_INTEGER,
    "hw::isHWIntegerType": _HW_INTEGER,
    "is_sorted": ["has", "order"],
    "isPowerOf2_32": ["has", "one_bit"],
    "isPowerOf2_64": ["has", "one_bit"],
}  # fmt: skip
"""Functions of one argument that answer yes or no."""

_LAST_SIZE = ["at", ["shape", SELF], -1]
_LAST_POSITION = ["-", ["rank", SELF], 1]

TRANSFORMERS: Final[dict[str, Tree]] = {
    "ResultIsDoubleSourceVectorType": [
        "if",
        ["==", ["rank", SELF], 0],
        ["vector", ["list", 2], ["element", SELF]],
        ["with_size", SELF, _LAST_POSITION, ["*", _LAST_SIZE, 2]],
    ],
    "ResultIsHalfSourceVectorType": ["with_size", SELF, _LAST_POSITION, ["/", _LAST_SIZE, 2]],
}
"""The `TypesMatchWith` records and classes whose C++ is more than an expression."""

_SCALAR = ["element_or_self", SELF]
TYPE_FUNCTIONS: Final[dict[str, Tree]] = {
    "getPointeeType": ["with_scalar", SELF, ["parameter", _SCALAR, ["text", "pointeeType"]]],
}
"""Functions of one type that give another. This is Triton's."""

WRAPPING_FUNCTIONS: Final = {"getPointerTypeSameShape": "triton::PointerType"}
"""Functions that put a scalar, or the element of a shaped type, into the first parameter of a class."""

FUNCTIONS: Final = {
    "getElementTypeOrSelf": "element_or_self", "getI1SameShape": "booleans_like",
    "spirv::getUnaryOpResultType": "booleans_like", "getTensorTypeFromMemRefType": "tensor_like",
    "memref::getTensorTypeFromMemRefType": "tensor_like", "ComplexType::get": "complex",
    "VectorType::get": "vector", "RankedTensorType::get": "tensor", "LLVM::LLVMStructType::getLiteral": "llvm_struct",
}  # fmt: skip
"""Functions that give a type."""
