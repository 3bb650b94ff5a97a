"""The first mistakes that people make get a message that names the fix."""

import pytest

from mlird.ide.mlir.quick_fixes import quick_fixes
from support.mlir import analyse, check_error, check_valid, errors
from support.mlir_features import applied


@pytest.mark.parametrize(
    ("wrong", "right", "words"),
    [
        ("%a: int", "%a: i32", "did you mean 'i32'?"),
        ("%a: tensor<4xfloat>", "%a: tensor<4xf32>", "did you mean 'f32'?"),
        ("%a: memref<?xuint8_t>", "%a: memref<?xui8>", "did you mean 'ui8'?"),
        ("%a: float64", "%a: f64", "did you mean 'f64'?"),
        ("%a: tensor<4xf32", "%a: tensor<4xf32>", "expected '>' to close 'tensor<'"),
        ("%a: tensor<4xf32, %b: i1", "%a: tensor<4xf32>, %b: i1", "expected '>' to close 'tensor<'"),
        ("%a: memref<4xf32 , %b: i1", "%a: memref<4xf32> , %b: i1", "expected '>' to close 'memref<'"),
    ],
)
def test_a_wrong_type_is_explained_and_mended(wrong, right, words):
    check_error(f"func.func @f({wrong}) {{ // error: {words}\n  return\n}}")
    source = f"func.func @f({wrong}) {{\n  return\n}}"
    [fix] = quick_fixes(analyse(source), 0, len(source))
    assert applied(source, fix.edits) == source.replace(wrong, right)
    check_valid(source.replace(wrong, right))


def test_a_type_is_closed_at_the_end_of_its_line():
    source = "%m = memref.alloc() : memref<4xf32 // note\n%n = memref.alloc() : memref<f32>\n"
    [fix] = quick_fixes(analyse(source), 0, len(source))
    assert applied(source, fix.edits) == source.replace("4xf32", "4xf32>")


@pytest.mark.parametrize(
    "rest",
    [
        "{\n return %a : i32 // error: add '-> i32' after the function's parameters",
        "{\n return %a, %c : i32, i1 // error: add '-> (i32, i1)'",
        "i32 { // error: expected '->'\n return %a : i32",
        ": i32 { // error: expected '->'\n return %a : i32",
        "{\n scf.execute_region {\n scf.yield %a : i32 // error: add '-> i32' before its region\n }\n return",
        "{\n %r = scf.execute_region { // error: '-> type'\n scf.yield %a : i32\n }\n return",
        "{\n %r = linalg.abs ins(%t : tensor<f32>) outs(%t : tensor<f32>) // error: '-> type'\n return",
    ],
)
def test_a_missing_result_type(rest):
    check_error(f"func.func @f(%a: i32, %c: i1, %t: tensor<f32>) {rest}\n}}")


def test_an_op_that_can_have_no_result_is_not_told_to_declare_one():
    [error] = analyse("%m = memref.alloc() : memref<f32>\n%r = memref.dealloc %m : memref<f32>").diagnostics()[:1]
    assert error.code == "result-count" and "->" not in error.message


def test_an_unknown_op_may_have_its_own_names_for_types():
    assert errors("%r = acme.make : int\nacme.use %r : !acme.list<float>") == []
