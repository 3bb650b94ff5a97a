"""The toy dialect. mlir-opt does not know it, so nothing here asks mlir-opt."""

import pytest

from mlird.toy.emit import emit
from mlird.view.generic import print_generic
from support.mlir import analyse, check_error, errors, type_of
from support.toy import FIXTURES, analyze, in_main

STRUCT = "!toy.struct<tensor<*xf64>, !toy.struct<tensor<2xf64>>>"


def function(body):
    return f"""toy.func private @same(%x: tensor<2x?xf64>) -> tensor<2x?xf64> {{ toy.return %x : tensor<2x?xf64> }}
toy.func @main(%a: tensor<2x3xf64>, %b: tensor<3x2xf64>, %u: tensor<*xf64>, %s: {STRUCT}) {{
{body}
  toy.return
}}
"""


def returning(results):
    return f"toy.func @f(%x: tensor<2xf64>) {results} {{ toy.return %x : tensor<2xf64> }}"


def generic(source, without=()):
    return print_generic(source, analyse(source, without).registry)


VALID = function(f"""
  %0 = toy.constant {{tag}} dense<1.5> : tensor<f64>
  %1 = toy.reshape(%0 : tensor<f64>) to tensor<2x3xf64>
  %2 = toy.add %1, %a {{tag}} : tensor<2x3xf64>
  %3 = toy.mul %2, %u : (tensor<2x3xf64>, tensor<*xf64>) -> tensor<*xf64>
  %4 = toy.transpose(%a : tensor<2x3xf64>) to tensor<3x2xf64>
  %5 = toy.cast %a : tensor<2x3xf64> to tensor<*xf64>
  %6 = toy.generic_call @same(%a) : (tensor<2x3xf64>) -> tensor<*xf64>
  %7 = toy.struct_constant [dense<1.0> : tensor<4xf64>, [dense<2.0> : tensor<2xf32>]] : {STRUCT}
  %8 = toy.struct_access %s[1] : {STRUCT} -> !toy.struct< tensor<2xf64> >
  toy.print %6 : tensor<*xf64>
""")


def test_valid_ops_print_in_a_generic_form_that_reads_back_alike():
    printed = generic(VALID)
    assert '%2 = "toy.add"(%1, %a) {tag} : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<2x3xf64>' in printed
    assert generic(printed) == printed


@pytest.mark.parametrize(
    ("name", "expected"), [("%0", "tensor<f64>"), ("%3", "tensor<*xf64>"), ("%8", "!toy.struct<tensor<2xf64>>")]
)
def test_types(name, expected):
    assert type_of(VALID, name) == expected


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("toy.add %a, %b : (tensor<2x3xf64>, tensor<3x2xf64>) -> tensor<*xf64>", "operands of one shape"),
        ("toy.mul %u, %a : (tensor<*xf64>, tensor<2x3xf64>) -> tensor<6xf64>", "shape of tensor<2x3xf64>"),
        ("toy.mul %a, %a : (tensor<2x3xf64>) -> tensor<*xf64>", "each of 2 values"),
        ("toy.transpose(%a : tensor<2x3xf64>) to tensor<2x3xf64>", "tensor<3x2xf64>"),
        ("toy.reshape(%a : tensor<2x3xf64>) to tensor<4xf64>", "6 elements"),
        ("toy.reshape(%a : tensor<2x3xf64>) to tensor<*xf64>", "tensor<*xf64>"),
        ("toy.cast %a : tensor<2x3xf64> to tensor<?x3xf64>", "equal types"),
        ('"toy.constant"() {value = dense<1.0> : tensor<2xf64>} : () -> tensor<3xf64>', "shape of tensor<3xf64>"),
        ("toy.generic_call @other(%a) : (tensor<2x3xf64>) -> tensor<*xf64>", "no function '@other'"),
        ("toy.generic_call @same() : () -> tensor<*xf64>", "1 argument"),
        ("toy.generic_call @same(%b) : (tensor<3x2xf64>) -> tensor<*xf64>", "argument #0"),
        (f"toy.generic_call @same(%s) : ({STRUCT}) -> tensor<*xf64>", "argument #0"),
        ("toy.generic_call @same(%u) : (tensor<*xf64>) -> tensor<2xf64>", "result #0"),
        (f"toy.struct_access %s[2] : {STRUCT} -> tensor<*xf64>", "from 0 to 1"),
        (f"toy.struct_access %s[0] : {STRUCT} -> tensor<2xf64>", "member's type tensor<*xf64>"),
        (f"toy.struct_constant [dense<1.0> : tensor<f64>] : {STRUCT}", "2 values"),
        ("toy.struct_constant [dense<1> : tensor<2xi32>] : !toy.struct<tensor<*xf64>>", "floats"),
        ("toy.struct_constant [dense<1.0> : tensor<3xf64>] : !toy.struct<tensor<2xf64>>", "shape of tensor<2xf64>"),
        ("toy.struct_constant [1.0] : !toy.struct<f64>", "a tensor or a struct"),
    ],
)
def test_faults(op, words):
    check_error(function(f"%0 = {op} // error: {words}"), oracle=None)


@pytest.mark.parametrize("results", ["-> tensor<2xf64>", "-> tensor<*xf64>"])
def test_return(results):
    assert errors(returning(results)) == []


@pytest.mark.parametrize(("results", "words"), [("-> tensor<3xf64>", "tensor<3xf64>"), ("", "found 1")])
def test_faulty_return(results, words):
    assert [code for _, code, _ in errors(returning(results))] == ["return-mismatch"]
    check_error(f"{returning(results)} // error: {words}", oracle=None)


@pytest.mark.parametrize("infer_shapes", [False, True])
@pytest.mark.parametrize(
    "program",
    [
        *(path.read_text("utf-8") for path in sorted(FIXTURES.glob("*.toy"))),
        in_main("var filled<2, 2> = 5.5; print(twice(filled)); print(twice([1]));", "def twice(x) { return x + x; }\n"),
    ],
)
def test_emitted_ir_is_valid(program, infer_shapes):
    assert errors(emit(analyze(program), infer_shapes=infer_shapes)) == []


def test_registration_reveals_three_faults():
    source = (FIXTURES / "errors" / "toy_unregistered.mlir").read_text("utf-8")
    assert sorted(code for _, code, _ in errors(source)) == ["missing-terminator", "operand-count", "result-count"]
    printed = generic(source, without=["toy"])
    assert '%0 = "toy.print"() : () -> tensor<2x3xf64>' in printed
    assert generic(printed, without=["toy"]) == printed


@pytest.mark.parametrize("without", [[], ["toy"]])
def test_an_extra_attribute_is_valid_either_way(without):
    source = (FIXTURES / "toy_generic.mlir").read_text("utf-8")
    assert '"toy.transpose"(%matrix) {inplace = true}' in generic(source, without)
