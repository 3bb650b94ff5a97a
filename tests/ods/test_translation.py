"""C++ predicates, from their text to their verdicts and descriptions."""

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.ir import types
from mlird.ir.attributes import ArrayAttr, DenseArrayAttr, IntegerAttr, StringAttr, UnknownAttr
from mlird.ir.descriptions import describe_constraint
from mlird.ir.predicates import Compiler
from mlird.ir.types import DYNAMIC, F32, F64, I1, I8, I32, I64, INDEX, dialect_type, memref, tensor, vector
from mlird.ods.classes import Classes
from mlird.ods.translation import Translator

FOREIGN = dialect_type("acme.thing")
SHAPED = "::llvm::isa<::mlir::ShapedType>($_self)"
OF_F32 = "[](::mlir::Type t) { return t.isF32(); }(::llvm::cast<::mlir::ShapedType>($_self).getElementType())"
STRINGS = "::llvm::all_of(cast<ArrayAttr>($_self), [&](Attribute a) { return a && (isa<StringAttr>(a)); })"


def translate(cpp):
    return Translator(Classes([]), "::acme").expression(cpp)


@pytest.mark.parametrize(
    ("cpp", "subject", "verdict"),
    [
        ("$_self.isSignlessInteger(32)", I32, True),
        ("$_self.isSignlessInteger(32)", types.integer(32, "u"), False),
        ("$_self.isInteger(32)", types.integer(32, "u"), True),
        ("$_self.isSignlessIntOrIndex()", INDEX, True),
        ("$_self.isF32()", types.unknown("!missing"), None),
        ("$_self.isF32()", FOREIGN, False),
        ("isa<FloatType>($_self)", FOREIGN, None),
        (SHAPED, FOREIGN, None),
        (SHAPED, dialect_type("llvm.ptr"), False),
        (SHAPED, dialect_type("xegpu.tensor_desc", "<8xf32>"), True),
        (f"{SHAPED} && {OF_F32}", tensor([2], F32), True),
        (f"{SHAPED} && {OF_F32}", tensor([2], F64), False),
        (f"{SHAPED} && {OF_F32}", tensor([2], types.unknown("!missing")), None),
        ("isa<MemRefType>($_self)", memref(None, F32), False),
        ("cast<ShapedType>($_self).hasStaticShape()", tensor([DYNAMIC], F32), False),
        ("cast<ShapedType>($_self).getRank() >= 2", tensor([2], F32), False),
        ("cast<ShapedType>($_self).getRank() >= 2", tensor(None, F32), None),
        ("cast<VectorType>($_self).getShape() == ArrayRef<int64_t>({2, 4})", vector([2, 4], F32), True),
        ("mlir::LLVM::isCompatibleVectorType($_self)", vector([2, 4], F32), False),
        ("cast<IntegerAttr>($_self).getValue().isNegative()", IntegerAttr(255, I8), True),
        ("cast<IntegerAttr>($_self).getValue().isPowerOf2()", IntegerAttr(12), False),
        ("llvm::is_contained({1, 2}, cast<IntegerAttr>($_self).getInt())", IntegerAttr(3), False),
        ("!(cast<IntegerAttr>($_self).getValue().getZExtValue() & (~(1u|4u)))", IntegerAttr(5), True),
        ("!(cast<IntegerAttr>($_self).getValue().getZExtValue() & (~(1u|4u)))", IntegerAttr(2), False),
        ("isa<DenseI64ArrayAttr>($_self)", DenseArrayAttr(I32, [1]), False),
        (STRINGS, ArrayAttr([StringAttr("a"), IntegerAttr(1)]), False),
        (STRINGS, ArrayAttr([StringAttr("a"), UnknownAttr("#missing")]), None),
        ("acme::isNice($_self)", I32, None),
        ("!acme::isNice($_self)", I32, None),
        ("acme::isNice($_self) && $_self.isF32()", I32, False),
        ("acme::isNice($_self) || $_self.isF32()", I32, None),
        ("acme::isNice($_self) || $_self.isF32()", F32, True),
        ("for (;;) {}", I32, None),
    ],
)
def test_verdict(cpp, subject, verdict):
    assert Compiler(bundled_registry()).constraint(translate(cpp))(subject) is verdict


@pytest.mark.parametrize(
    ("cpp", "source", "derived"),
    [
        ("::getI1SameShape($_self)", vector([4], F32, [True]), [vector([4], I1, [True])]),
        ("::getI1SameShape($_self)", dialect_type("llvm.ptr"), [I1]),
        ("::getI1SameShape($_self)", FOREIGN, None),
        ("::llvm::cast<MemRefType>($_self).getElementType()", memref([2], F64), [F64]),
        ("::llvm::cast<MemRefType>($_self).getElementType()", F64, None),
        ("cast<FunctionType>($_self).getInputs()", types.function([I32, I64], []), [I32, I64]),
        ("VectorType(VectorType::Builder(cast<VectorType>($_self)).dropDim(0))", vector([2, 3], I8), [vector([3], I8)]),
        ("IntegerType::get($_self.getContext(), cast<VectorType>($_self).getShape()[0])", vector([8], F32), [I8]),
    ],
)
def test_derived_types(cpp, source, derived):
    found = Compiler(bundled_registry()).derivation(translate(cpp))(source)
    assert (found and list(found)) == derived


@pytest.mark.parametrize(
    ("cpp", "words"),
    [
        ("$_self.isF16() || $_self.isF32() || $_self.isIndex()", "f16, f32 or index"),
        ("$_self.isInteger(8) || $_self.isInteger(16)", "an integer of 8 or 16 bits"),
        (f"isa<TensorType>($_self) && {OF_F32} && $_self.getRank() == 2", "a tensor of f32 with rank 2"),
        (f"isa<ArrayAttr>($_self) && {STRINGS}", "an array of strings"),
        ("acme::isNice($_self)", "a valid Acme_Nice"),
    ],
)
def test_description(cpp, words):
    assert describe_constraint(translate(cpp), "Acme_Nice") == words
