"""An error's suggestion is the fix that works at its place."""

import pytest

from mlird.ide.mlir.quick_fixes import quick_fixes
from support.mlir import analyse, check_valid, errors_of
from support.mlir_features import applied

LOOP = "scf.for %k = %n to %n step %n"


def in_function(body):
    return f"func.func @f(%n: index, %i: i32, %x: f32, %m: memref<4x4xf32>) {{\n  {body}\n  return\n}}\n"


def only_error(source):
    analysis = analyse(source)
    (error,) = errors_of(analysis)
    return analysis, error


def fixes(source):
    analysis, error = only_error(source)
    return {fix.title: applied(source, fix.edits) for fix in quick_fixes(analysis, error.start, error.start)}


@pytest.mark.parametrize(
    ("source", "suggestion"),
    [
        (in_function(f"{LOOP} {{\n    yield\n  }}"), "scf.yield"),
        (in_function(f"{LOOP} {{\n    return\n  }}"), "scf.yield"),
        (in_function(f"{LOOP} {{\n    func.return\n  }}"), "scf.yield"),
        (in_function("affine.for %k = 0 to 4 {\n    yield\n  }"), "affine.yield"),
        (in_function("affine.for %k = 0 to 4 {\n    scf.yield\n  }"), "affine.yield"),
        ("llvm.func @f() {\n  return\n}", "llvm.return"),
        ("llvm.func @f(%p: !llvm.ptr) {\n  %0 = load %p : !llvm.ptr -> i32\n  llvm.return\n}", "llvm.load"),
        (in_function("%y = load %m[%n, %n] : memref<4x4xf32>"), "memref.load"),
        (in_function("%y = arith.add %i, %i : i32"), "arith.addi"),
        (in_function("%y = arith.add %x, %x : f32"), "arith.addf"),
        (in_function("%y = add %i, %i : i32"), "arith.addi"),
        (in_function("%y = arith.cmp slt, %i, %i : i32"), "arith.cmpi"),
        (in_function("%y = constant 7 : i64"), "arith.constant"),
        (in_function("%y = memref.load %m[%n, n] : memref<4x4xf32>"), "%n"),
        (in_function("%y = memref.load %m[n, %n] : memref<4x4xf32>"), "%n"),
        (in_function("%y = arith.cmpi stl, %i, %i : i32"), "slt"),
        (in_function(f"%r = {LOOP} iter_arg(%a = %x) -> f32 {{\n    scf.yield %a : f32\n  }}"), "iter_args"),
        ("func.func private @“my f”()", '@"my f"'),
        (in_function("%c = arith.constant true\n  cf.assert %c, “it holds”"), '"it holds"'),
        (in_function("%y = arith.constant 0 : f32"), "0.0"),
        (in_function("%y = arith.constant dense<[1.0, 2]> : tensor<2xf32>"), "2.0"),
    ],
)
def test_the_suggested_text_is_named_and_makes_the_file_valid(source, suggestion):
    _, error = only_error(source)
    assert error.suggestion == suggestion and f"'{suggestion}'" in error.message
    check_valid(fixes(source)[f"Change to '{suggestion}'"], round_trip=False)


def test_only_the_ops_that_fit_are_offered():
    assert list(fixes(in_function("%y = arith.div %i, %i : i32"))) == [
        "Change to 'arith.divsi'",
        "Change to 'arith.divui'",
    ]


def test_a_whole_float_is_offered_as_an_integer():
    assert list(fixes(in_function("%y = arith.constant 2.0 : i32"))) == ["Change to '2'"]


@pytest.mark.parametrize(
    ("body", "constant", "mended"),
    [
        (
            "%y = memref.load %m[0, 0] : memref<4x4xf32>",
            "0 : index",
            "%c0 = arith.constant 0 : index\n  %y = memref.load %m[%c0, %c0] : memref<4x4xf32>",
        ),
        (
            "%c0 = arith.constant 0 : index\n  %c1 = arith.constant 1 : i8\n  scf.for %k = 0 to %n step 1 {\n  }",
            "0 : index",
            "%c0 = arith.constant 0 : index\n  %c1 = arith.constant 1 : i8\n  %c1_1 = arith.constant 1 : index\n"
            "  scf.for %k = %c0 to %n step %c1_1 {\n  }",
        ),
        (
            "%y = arith.mulf %x, 2 : f32",
            "2.0 : f32",
            "%cst = arith.constant 2.0 : f32\n  %y = arith.mulf %x, %cst : f32",
        ),
    ],
)
def test_a_number_in_the_place_of_a_value_gets_a_constant(body, constant, mended):
    _, error = only_error(in_function(body))
    assert error.message.startswith("expected a value") and f"'arith.constant {constant}'" in error.message
    assert list(fixes(in_function(body)).values()) == [in_function(mended)]
    check_valid(in_function(mended), round_trip=False)


@pytest.mark.parametrize(
    "line",
    [
        "%y = arith.addi %i, %i 3 : i32",
        "%y = arith.addi %i, %i : 3",
        "%y = arith.addi %i, q : i32",
        "12 | a line of a log",
    ],
)
def test_no_advice_is_made_up(line):
    _, error = only_error(in_function(line))
    assert error.suggestion is None and "define" not in error.message
