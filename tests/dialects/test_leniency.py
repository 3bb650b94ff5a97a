"""Odd text that MLIR accepts all the same."""

import pytest

from support.mlir import analyse, check_error, check_valid


@pytest.mark.parametrize(
    "source",
    [
        'spirv.func @f(%a: ui8) "None" { spirv.Switch %a : ui8, [default: ^b, -1: ^b]\n^b: spirv.Return }',
        "func.func @f(%a: i8) { cf.switch %a : i8, [default: ^b, 300: ^b, -200: ^b]\n^b: return }",
        "func.func @f(%a: si8) { cf.switch %a : si8, [default: ^b, 200: ^b]\n^b: return }",
        "%0 = complex.constant [1 : i32, 2 : i32] : complex<i32>",
        """
        func.func @f(%a: index) {
          "scf.parallel"(%a, %a, %a, %a) <{operandSegmentSizes = array<i32: 2, 1, 1, 0>}> ({
          ^bb0(%i: index):
            scf.reduce
          }) : (index, index, index, index) -> ()
          return
        }
        """,
        """
        #k = affine_map<(k) -> (k)>
        #dot = {indexing_maps = [#k, #k, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
        func.func @f(%a: vector<4xf32>, %sum: f32) {
          %0 = vector.contract #dot %a, %a, %sum : vector<4xf32>, vector<4xf32>, f32 into f32
          return
        }
        """,
        """
        llvm.func @f(%a: i32) {
          %0 = llvm.add %a, %a {overflowFlags = #llvm.overflow<nsw>} : i32
          %1 = "llvm.add"(%a, %a) {overflowFlags = 1 : i32} : (i32, i32) -> i32
          llvm.return
        }
        """,
        """
        func.func @f(%op: !transform.any_op) {
          transform.func.cast_and_call @f before %op {} : (!transform.any_op) -> !transform.any_op
          return
        }
        """,
    ],
)
def test_is_read_and_printed_as_mlir_does(source):
    check_valid(source)


@pytest.mark.parametrize(
    "source",
    ['llvm.func @f() attributes {target_features = "+a"}', "func.func private @f() attributes {arg_attrs = 3}"],
)
def test_a_function_attribute_that_mlir_drops_is_a_warning(source):
    check_valid(source)
    assert [(each.severity.name, each.code) for each in analyse(source).diagnostics()] == [
        ("WARNING", "attribute-value")
    ]


@pytest.mark.parametrize(("written", "ignored"), [("#gpu<dim x,>", ","), ("!llvm<ptr and<more>>", "and<more>")])
def test_text_that_mlir_ignores_is_a_warning(written, ignored):
    source = f"module attributes {{a.b = {written}}} {{}}"
    check_valid(source)
    (found,) = analyse(source).diagnostics()
    assert (found.severity.name, found.code, source[found.start : found.end]) == ("WARNING", "ignored-text", ignored)


def test_an_unclosed_attribute_is_still_an_error():
    check_error("module attributes {a.b = #gpu<dim x} {} // error: expected '>'")
