"""torch-mlir's two dialects."""

import shutil
import subprocess

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.ide.mlir.hover import hover
from mlird.text.diagnostics import Refusal
from mlird.view.generic import print_generic
from support.mlir import analyse, at_cursor, check_error, type_of

TORCH_OPT = shutil.which("torch-mlir-opt")
needs_torch = pytest.mark.skipif(TORCH_OPT is None, reason="needs torch-mlir-opt")

MODEL = """
func.func @main(%t: !torch.vtensor<[2, ?], f32>, %any: !torch.tensor<*,unk>) {
  %one = torch.constant.int 1
  %last = torch.constant.int -1
  %half = torch.constant.float 5.0e-01
  %yes = torch.constant.bool true
  %none = torch.constant.none
  %key = torch.constant.str "k"
  %n = torch.symbolic_int "s0" {min_val = 2, max_val = 9} : !torch.int
  torch.bind_symbolic_shape %t, [%n], affine_map<()[s0] -> (2, s0)> : !torch.vtensor<[2,?],f32>
  %w = torch.vtensor.literal(dense<1> : tensor<3xi64>) : !torch.vtensor<[3],si64>
  %sizes = torch.prim.ListConstruct %one, %last : (!torch.int, !torch.int) -> !torch.list<int>
  %flat = torch.aten.view %t, %sizes : !torch.vtensor<[2,?],f32>, !torch.list<int> -> !torch.vtensor<[1,?],f32>
  %sorted:2 = torch.aten.sort %w, %last, %yes : !torch.vtensor<[3],si64>, !torch.int, !torch.bool
    -> !torch.vtensor<[3],si64>, !torch.vtensor<[3],si64>
  %pair = torch.prim.TupleConstruct %one, %none : !torch.int, !torch.none -> !torch.tuple<int,none>
  %table = torch.prim.DictConstruct keys(%key : !torch.str) values(%half : !torch.float) -> !torch.dict<str,float>
  %copy = torch.copy.to_vtensor %any : !torch.vtensor
  %own = torch.operator "onnx.Relu"(%w) {torch.onnx.axis = 1 : si64} : (!torch.vtensor<[3],si64>) -> !torch.vtensor
  %picked = torch.prim.If %yes -> (!torch.int) {
    torch.prim.If.yield %one : !torch.int
  } else {
    torch.prim.If.yield %last : !torch.int
  }
  %sum = torch.prim.Loop %one, %yes, init(%half) {
  ^bb0(%i: !torch.int, %x: !torch.float):
    torch.prim.Loop.condition %yes, iter(%x : !torch.float)
  } : (!torch.int, !torch.bool, !torch.float) -> !torch.float
  %builtin = torch_c.to_builtin_tensor %w : !torch.vtensor<[3],si64> -> tensor<3xi64>
  %plain = torch_c.to_i64 %picked
  return
}
torch.global_slot "private" @slot : !torch.optional<list<vtensor<[],f16>>>
torch.global_slot.module_initializer {
  %nothing = torch.constant.none
  torch.initialize.global_slots [
    @slot(%nothing : !torch.none)
  ]
}
"""


def body(*lines):
    parameters = "%t: !torch.vtensor<[2],f32>, %i: !torch.int, %b: !torch.bool, %l: !torch.list<float>"
    return "\n".join([f"func.func @f({parameters}) {{", *lines, "return", "}"])


MISTAKES = [
    body(each.replace("$T", "!torch.vtensor<[2],f32>"))
    for each in (
        "%0 = torch.aten.relu %i : !torch.int -> $T  // error: a torch tensor",
        "%0 = torch.aten.view %t, %l : $T, !torch.list<float> -> $T  // error: !torch.list<int>",
        "%0 = torch.aten.relu %t : !torch.vtensor<[3],f32> -> $T  // error: !torch.vtensor<[3],f32>",
        "%0 = torch.aten.relu %t : $T -> !torch.vtensor<[2],i32>  // error: si32 or ui32",
        "%0 = torch.aten.rellu %t : $T -> $T  // error: did you mean 'torch.aten.relu'",
        "%0 = torch.aten.mm %t, %t : $T -> $T  // error: a type for each of 2 values",
        "%0 = torch.derefine %i : !torch.int to !torch.optional<int, int>  // error: one type",
        "%0 = torch.vtensor.literal(dense<1.0> : tensor<3xf32>) : $T  // error: the shape of its value",
        "%0 = torch.vtensor.literal(dense<1.0> : tensor<2xf16>) : $T  // error: the element type of its value",
        "%0 = torch_c.to_builtin_tensor %t : $T -> tensor<?xf32>  // error: one shape",
        "%0 = torch_c.to_builtin_tensor %t : $T -> tensor<2xf16>  // error: one element type",
        "%0 = torch.prim.If %b -> (!torch.int) {\ntorch.prim.If.yield  // error: expects 1 operand\n"
        "} else {\ntorch.prim.If.yield %i : !torch.int\n}",
    )
]


def run_torch(text):
    return subprocess.run([TORCH_OPT], input=text, capture_output=True, text=True, check=False)


def test_a_model_is_read_exactly():
    analysis = analyse(MODEL)
    assert {each.code for each in analysis.diagnostics()} <= {"unused-value"}
    assert [op.name for op in analysis.trees[0].root.walk() if op.form.definition and not op.form.certain] == []
    assert [type_of(MODEL, name) for name in ("%t", "%any", "%half", "%pair", "%plain")] == [
        "!torch.vtensor<[2,?],f32>",
        "!torch.tensor",
        "!torch.float",
        "!torch.tuple<int, none>",
        "i64",
    ]


@needs_torch
def test_torch_mlir_reads_the_generic_form_alike():
    expected, found = run_torch(MODEL), run_torch(print_generic(MODEL, bundled_registry()))
    assert (expected.stderr, found.stderr) == ("", "")
    assert found.stdout == expected.stdout


@pytest.mark.parametrize("source", MISTAKES)
def test_mistake(source):
    check_error(source, oracle=None)


@needs_torch
def test_torch_mlir_refuses_each_mistake():
    assert [source for source in MISTAKES if run_torch(source).returncode == 0] == []


def test_another_number_of_operands_may_be_another_release():
    source = body("%0 = torch.aten.relu %t, %b : !torch.vtensor<[2],f32>, !torch.bool -> !torch.vtensor<[2],f32>")
    (found,) = analyse(source).diagnostics()
    assert (found.code, found.severity.name) == ("unlisted-syntax", "WARNING")
    assert "has 1 operand in torch-mlir of October 2026, but 2 here" in found.message
    with pytest.raises(Refusal):
        print_generic(source, bundled_registry())


@pytest.mark.parametrize(
    ("written", "facts"),
    [
        ("vtensor<[16,64],f32>", "Rank 2, 1,024 elements, 4 KiB"),
        ("vtensor<[3],i1>", "Rank 1, 3 elements, 3 bytes"),
        ("vtensor<[2],complex<f32>>", "Rank 1, 2 elements, 16 bytes"),
        ("vtensor<[?,4],bf16>", "Rank 2, 1 dynamic size"),
        ("vtensor<[8],si4>", "Rank 1, 8 elements"),
        ("tensor", "Unknown rank, unknown element type, mutable"),
    ],
)
def test_hover_of_a_tensor(written, facts):
    for source in (f"%$0t: !torch.{written}", f"%t: !tor$0ch.{written}"):
        assert facts in hover(*at_cursor(f"func.func @f({source}) {{ return }}")).markdown.split("\n")


def test_hover_names_operands_as_pytorch_does():
    assert "aten.view(self=%t, size=[1, -1])" in hover(*at_cursor(MODEL.replace("aten.view", "aten.$0view"))).markdown
    text = hover(*at_cursor(MODEL.replace("aten.sort", "aten.$0sort"))).markdown
    assert "aten.sort(self=%w, dim=-1, descending=True)" in text
    assert "*result* `indices` = `%sorted#1 : !torch.vtensor<[3],si64>`" in text
