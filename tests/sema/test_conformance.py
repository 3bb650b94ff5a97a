"""Ops in the generic form, against their definitions."""

import pytest

from support.mlir import ORACLE, analyse, errors_of, run_oracle


def source(name, operands, results, attributes=""):
    arguments = ", ".join(f"%a{index}: {each}" for index, each in enumerate(operands))
    uses = ", ".join(f"%a{index}" for index in range(len(operands)))
    op = f'"{name}"({uses}) {{{attributes}}} : ({", ".join(operands)}) -> ({", ".join(results)})'
    return f"func.func @f({arguments}) {{\n  {op}\n  return\n}}\n"


FAULTS = [
    (("arith.addi", ["i32"], ["i32"]), "operand-count", "expects 2 operands, but found 1"),
    (("arith.addi", ["i32", "i32"], []), "result-count", "expects 1 result, but found 0"),
    (("memref.load", [], ["f32"]), "operand-count", "expects at least 1 operand, but found 0"),
    (
        ("memref.alloc", ["index"], ["memref<?xf32>"], "operandSegmentSizes = array<i32: 1, 1>"),
        "operand-count",
        "'operandSegmentSizes' to divide its 1 operand among 'dynamicSizes' and 'symbolOperands'",
    ),
    (("arith.cmpi", ["i32", "i32"], ["i1"]), "missing-attribute", "needs the attribute 'predicate'"),
    (
        ("arith.addf", ["i32", "i32"], ["i32"]),
        "operand-type",
        "expects operand 'lhs' to be a float or a vector or tensor of that, but found i32",
    ),
    (("memref.load", ["memref<2xf32>", "i32"], ["f32"]), "operand-type", "operand #1 (in 'indices') to be index"),
    (("index.add", ["index", "index"], ["i64"]), "result-type", "result 'result' to be index, but found i64"),
    (("nvvm.mbarrier.inval", ["!llvm.ptr<1>"], []), "operand-type", "address space 0 or 3, but found !llvm.ptr<1>"),
    (("transform.verify", ["!transform.any_value"], []), "operand-type", "a handle to ops"),
    (("arith.cmpi", ["i32", "i32"], ["i1"], "predicate = 10"), "attribute-value", "an i64 value of CmpIPredicate"),
    (("memref.alloca", [], ["memref<f32>"], "alignment = -8"), "attribute-value", "a power of two, but found -8"),
    (
        ("arith.cmpi", ["vector<2xi8>", "vector<2xi8>"], ["i1"], "predicate = 0"),
        "type-relation",
        "to have type vector<2xi1>, since operand 'lhs' has type vector<2xi8>, but found i1",
    ),
    (("arith.constant", [], ["i8"], "value = 1 : i32"), "type-relation", "the type of attribute 'value', i32"),
    (("tensor.from_elements", ["i8"], ["tensor<2xi8>"]), "type-relation", "the number of values in 'elements'"),
    (("vector.interleave", ["vector<2xi8>"] * 2, ["vector<2xi8>"]), "type-relation", "to have type vector<4xi8>"),
    (("arith.addi", ["i32", "i64"], ["i32"]), "type-relation", "operand 'lhs' is i32 and operand 'rhs' is i64"),
    (("arith.extf", ["vector<2xf16>"], ["vector<3xf32>"]), "type-relation", "the same shape"),
    (("math.fpowi", ["vector<2xf32>", "tensor<2xi32>"], ["vector<2xf32>"]), "type-relation", "element by element"),
    (("tosa.add", ["tensor<2xf32>", "tensor<3xf32>"], ["tensor<3xf32>"]), "type-relation", "cannot broadcast"),
    (("tosa.add", ["tensor<1xf32>", "tensor<3xf32>"], ["tensor<2xf32>"]), "type-relation", "operands, [3], but"),
    (("tosa.add", ["tensor<f32>", "tensor<3xf32>"], ["tensor<3xf32>"]), "type-relation", "the same rank"),
]


@pytest.mark.parametrize(("op", "code", "words"), FAULTS)
def test_fault(op, code, words):
    [error] = errors_of(analyse(source(*op)))
    assert error.code == code
    assert error.message.startswith(f"'{op[0]}' ")
    assert words in error.message
    if ORACLE:
        assert run_oracle(source(*op)).returncode == 1


def test_every_wrong_count_is_reported():
    found = errors_of(analyse(source("arith.cmpi", ["i32"], [])))
    assert sorted(each.code for each in found) == ["missing-attribute", "operand-count", "result-count"]


@pytest.mark.parametrize(
    "op",
    [
        ("math.absf", ["tensor<?xf32>"], ["tensor<?xf32>"]),
        ("math.fpowi", ["tensor<?xf32>", "tensor<2xi32>"], ["tensor<?xf32>"]),
        ("tosa.add", ["tensor<?x1xf32>", "tensor<2x3xf32>"], ["tensor<2x?xf32>"]),
        ("tosa.add", ["tensor<*xf32>", "tensor<3xf32>"], ["tensor<*xf32>"]),
        ("memref.alloc", [], ["memref<f32>"], "operandSegmentSizes = 1"),
        ("transform.verify", ["!pdl.operation"], []),
    ],
)
def test_valid(op):
    assert errors_of(analyse(source(*op))) == []
    if ORACLE:
        assert run_oracle(source(*op)).stderr == ""


@pytest.mark.parametrize(
    "op",
    [
        ("arith.addf", ["!acme.real"] * 2, ["!acme.real"]),
        ("arith.extf", ["!acme.narrow"], ["vector<2xf32>"]),
        ("transform.verify", ["!acme.handle"], []),
        ("arith.constant", [], ["f32"], "value = #acme.number<1>"),
    ],
)
def test_unknown_dialects_may_implement_any_interface(op):
    assert errors_of(analyse(source(*op))) == []
