"""`mlird stats`, and its figures in hovers and lenses."""

import json

import pytest

from mlird.cli.main import main
from mlird.lsp import features
from support.lsp_client import position
from support.requests import ask, opened, query_for


@pytest.fixture
def stats(tmp_path, capsys):
    def run(text, *options, line="", status=0):
        (tmp_path / "a.mlir").write_bytes(text.encode())
        assert main(["stats", f"{tmp_path / 'a.mlir'}{line}", *(options or ["--format", "json"])]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out if options else json.loads(printed.out)

    return run


def generic(name, operands, result, attributes="", before=""):
    """`%n` is the argument of that number, unless an operand is written `%name: type`."""
    names = [each.partition(":")[0] if each[0] == "%" else f"%{n}" for n, each in enumerate(operands)]
    types = [each.partition(": ")[2] or each for each in operands]
    arguments = ", ".join(f"%{n}: {each}" for n, each in enumerate(operands) if each[0] != "%")
    op = f'%r = "{name}"({", ".join(names)}) {{{attributes}}} : ({", ".join(types)}) -> {result}'
    return f"func.func @f({arguments}) {{\n{before}\n{op}\nreturn\n}}"


def t(shape):
    return f"tensor<{shape}xf32>"


def v(shape):
    return f"!torch.vtensor<[{shape}],f32>"


def reasons(report):
    return {(each["op"], each["reason"]) for each in report["notCounted"]}


LIST, NONE, INT = "!torch.list<int>", "!torch.none", "!torch.int"
ZEROS = [t(1), t(1)]


@pytest.mark.parametrize(
    ("name", "operands", "result", "products", "others"),
    [
        ("torch.aten.mm", [v("2,3"), v("3,5")], v("2,5"), 60, 0),
        ("torch.aten.matmul", [v("2,3"), v("7,3,5")], v("7,2,5"), 420, 0),
        ("torch.aten.linear", [v("2,3"), v("5,3"), v(5)], v("2,5"), 60, 10),
        ("torch.aten.linear", [v("2,3"), v("5,3"), NONE], v("2,5"), 60, 0),
        ("torch.aten.addmm", [v(5), v("2,3"), v("3,5"), INT, INT], v("2,5"), 60, 10),
        ("torch.aten.conv1d", [v("1,4,9"), v("6,2,3"), NONE, LIST, LIST, LIST, INT], v("1,6,7"), 504, 0),
        ("torch.aten.add.Tensor", [v("2,3"), v(3), INT], v("2,3"), 0, 6),
        ("torch.aten.sum", [v("2,3"), NONE], v(""), 0, 6),
        ("torch.aten.view", [v("?,3"), LIST], v("?"), 0, 0),
        ("tosa.matmul", [t("7x2x3"), t("7x3x5"), *ZEROS], t("7x2x5"), 420, 0),
        ("tosa.conv2d", [t("1x5x5x2"), t("4x3x3x2"), t(4), *ZEROS], t("1x3x3x4"), 1296, 36),
        ("tosa.depthwise_conv2d", [t("1x5x5x2"), t("3x3x2x4"), t(8), *ZEROS], t("1x3x3x8"), 1296, 72),
        ("tosa.transpose_conv2d", [t("1x3x3x2"), t("4x3x3x2"), t(4), *ZEROS], t("1x5x5x4"), 1296, 100),
        ("tosa.add", [t("2x3"), t("1x3")], t("2x3"), 0, 6),
        ("stablehlo.dot", [t("2x3"), t(3)], t(2), 12, 0),
        ("stablehlo.dot", ["tensor<3xcomplex<f32>>"] * 2, "tensor<complex<f32>>", 24, 0),
        ("stablehlo.add", ["tensor<?xi32>"] * 2, "tensor<?xi32>", 0, 0),
        ("stablehlo.convert", ["tensor<3xi32>"], t(3), 0, 0),
        ("math.fma", ["vector<4xf32>"] * 3, "vector<4xf32>", 0, 8),
    ],
)
def test_the_cost_of_one_op(stats, name, operands, result, products, others):
    report = stats(generic(name, operands, result))
    assert (report["productFlops"], report["otherFlops"], report["notCounted"]) == (products, others, [])


@pytest.mark.parametrize(("flag", "flops"), [("false", 2 * 28 * 12), ("true", 2 * 36 * 12)])
def test_a_torch_convolution_may_be_transposed(stats, flag, flops):
    operands = [v("1,4,9"), v("4,4,3"), NONE, LIST, LIST, LIST, "%t: !torch.bool", LIST, INT]
    text = generic("torch.aten.convolution", operands, v("1,4,7"), before=f"%t = torch.constant.bool {flag}")
    assert stats(text)["productFlops"] == flops


def test_attention_is_counted_in_part_and_says_so(stats):
    operands = [v("2,5,4"), v("2,7,4"), v("2,7,3"), NONE, "!torch.float", "!torch.bool", NONE, "!torch.bool"]
    report = stats(generic("torch.aten.scaled_dot_product_attention", operands, v("2,5,3")))
    assert report["productFlops"] == 2 * 2 * 5 * 7 * (4 + 3)
    assert report["notCounted"][0]["reason"] == "only its two products are counted"


@pytest.mark.parametrize(
    ("name", "operands", "result", "reason"),
    [
        ("torch.aten.mm", [v("?,3"), v("3,5")], v("?,5"), "a size is dynamic"),
        ("torch.aten.mm", [], v("2,5"), "its cost is not known"),
        ("stablehlo.cholesky", [t("3x3")], t("3x3"), "its cost is not known"),
        ("torch.prim.CallMethod", [v("3,3")], v("3,3"), "its cost is not known"),
        ("acme.matmul", [t("3x3")], t("3x3"), "its cost is not known"),
        ("arith.addf", ["vector<[4]xf32>"] * 2, "vector<[4]xf32>", "a size is dynamic"),
    ],
)
def test_what_is_not_counted_is_said(stats, name, operands, result, reason):
    report = stats(generic(name, operands, result))
    assert report["productFlops"] == report["otherFlops"] == 0
    assert report["notCounted"] == [{"op": name, "reason": reason, "lines": [3]}]


def test_linalg_counts_a_product_however_it_is_spelled(stats):
    report = stats("""
        func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x5xf32>, %c: tensor<2x5xf32>) {
          %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x5xf32>) outs(%c: tensor<2x5xf32>) -> tensor<2x5xf32>
          %1 = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
              affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
              ins(%a, %b : tensor<2x3xf32>, tensor<3x5xf32>) outs(%c : tensor<2x5xf32>) {
          ^bb0(%x: f32, %y: f32, %sum: f32):
            %p = arith.mulf %x, %y : f32
            %s = arith.addf %sum, %p : f32
            linalg.yield %s : f32
          } -> tensor<2x5xf32>
          %2 = linalg.add ins(%0, %1 : tensor<2x5xf32>, tensor<2x5xf32>) outs(%c : tensor<2x5xf32>) -> tensor<2x5xf32>
          return
        }""")
    assert (report["productFlops"], report["otherFlops"]) == (120, 10)
    assert [(each["line"], each["flops"]) for each in report["heaviestOps"]] == [(3, 60), (4, 60), (12, 10)]


SCAN = """\
func.func public @main(%x: tensor<2x3xf32>, %w: tensor<3x3xf32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %h = %x) : tensor<i32>, tensor<2x3xf32>
  cond {
    %limit = stablehlo.constant dense<7> : tensor<i32>
    %less = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  } do {
    %step = stablehlo.constant dense<2> : tensor<i32>
    %next = stablehlo.add %i, %step : tensor<i32>
    %y = func.call @layer(%h, %w) : (tensor<2x3xf32>, tensor<3x3xf32>) -> tensor<2x3xf32>
    stablehlo.return %next, %y : tensor<i32>, tensor<2x3xf32>
  }
  %nil = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%r#1 init: %nil) applies stablehlo.add across dimensions = [0]
    : (tensor<2x3xf32>, tensor<f32>) -> tensor<3xf32>
  return
}
func.func private @layer(%x: tensor<2x3xf32>, %w: tensor<3x3xf32>) -> tensor<2x3xf32> {
  %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]
    : (tensor<2x3xf32>, tensor<3x3xf32>) -> tensor<2x3xf32> loc(#at)
  return %y : tensor<2x3xf32>
}
#at = loc(callsite("/lib/site-packages/jax/dot.py":1:1 at "model.py":9:1))
"""


@pytest.mark.parametrize("text", [SCAN, "\ufeff" + SCAN.replace("\n", "\r\n")])
def test_calls_and_loops_count_as_often_as_they_run(stats, text):
    report = stats(text)
    assert (report["entries"], report["productFlops"], report["otherFlops"]) == (["main"], 4 * 36, 6)
    assert report["heaviestOps"][0] == {"op": "stablehlo.dot_general", "line": 20, "runs": 4, "flops": 144}
    assert report["heaviestSourceLines"] == [{"file": "model.py", "line": 9, "flops": 144}]
    assert report["opsByKind"]["stablehlo.constant"] == 4


def test_a_line_chooses_its_function(stats):
    assert stats(SCAN, line=":19")["productFlops"] == 36
    assert "there is no line 99" in stats(SCAN, line=":99", status=2)


@pytest.mark.parametrize(("old", "new"), [("LT", "NE"), ("%i, %step", "%i, %i"), ("dense<2>", "dense<0>")])
def test_a_loop_of_unknown_length_is_not_guessed(stats, old, new):
    report = stats(SCAN.replace(old, new))
    assert (report["productFlops"], reasons(report)) == (0, {("stablehlo.while", "its length is not known")})
    assert "stablehlo.while, line 3: its length is not known" in stats(SCAN.replace(old, new), "--top", "3")


LOOP = """\
func.func @f(%x: f32, %n: index, %flag: i1) {{
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  {} {{
    %m = memref.alloc() : memref<2x5xf16>
    %y = arith.mulf %x, %x : f32
  }}
  return
}}"""


@pytest.mark.parametrize(
    ("head", "runs"),
    [
        ("scf.for %i = %c1 to %c8 step %c3", 3),
        ("scf.for %i = %c8 to %c1 step %c3", 0),
        ("scf.parallel (%i, %j) = (%c1, %c1) to (%c8, %c3) step (%c1, %c1)", 14),
        ("scf.forall (%i, %j) in (%c3, 5)", 15),
        ("affine.for %i = 2 to 9 step 2", 4),
        ("affine.parallel (%i, %j) = (0, 0) to (4, 6) step (1, 2)", 12),
        ("scf.for %i = %c1 to %n step %c1", None),
        ("affine.for %i = 0 to %n", None),
        ("scf.if %flag", None),
        ("acme.repeat", None),
    ],
)
def test_the_length_of_a_loop(stats, head, runs):
    report = stats(LOOP.format(head))
    assert (report["otherFlops"], report["allocatedBytes"]) == (runs or 0, 20 * (runs or 0))
    assert [each["lines"] for each in report["notCounted"]] == [[5]] * (runs is None)


def test_recursion_branches_and_dead_functions_are_not_counted(stats):
    report = stats("""
        func.func private @outside()
        func.func private @dead(%x: f32) {
          %y = arith.negf %x : f32
          return
        }
        func.func @f(%x: f32) {
          %y = arith.negf %x : f32
          call @f(%y) : (f32) -> ()
          call @outside() : () -> ()
          cf.br ^again
        ^again:
          %z = arith.negf %x : f32
          cf.br ^again
        }""")
    assert report["otherFlops"] == 1
    assert sorted(line for each in report["notCounted"] for line in each["lines"]) == [3, 7, 9, 10]


def test_each_resource_counts_once_and_a_splat_is_no_weight(stats):
    report = stats("""
        acme.global @g = dense_resource<c> : tensor<5xi8>
        %0 = arith.constant dense_resource<a> : tensor<4xf32>
        %1 = arith.constant dense_resource<a> : tensor<4xf32>
        %2 = arith.constant dense_resource<__elided__> : tensor<50xbf16>
        %3 = arith.constant dense_resource<__elided__> : tensor<50xbf16>
        %4 = arith.constant dense<[1, 2, 3]> : tensor<3xi16>
        %5 = arith.constant dense<1> : tensor<300xi16>
        %6 = arith.constant dense_resource<b> : tensor<4xi4>""")
    assert (report["resourceBytes"], report["constantBytes"]) == (5 + 16 + 200, 6)
    assert ("arith.constant", "the bytes of its constant are not known") in reasons(report)


def test_the_chunks_of_a_test_add_up_but_not_the_sections_of_a_dump(stats):
    assert stats(f"{SCAN}// -----\n{SCAN}")["productFlops"] == 288
    dump = f"// -----// IR Dump After CSE (cse) //----- //\n{SCAN}" * 2
    assert "name a line" in stats(dump, status=2)
    assert stats(dump, line=":1")["productFlops"] == 144


def test_figures_too_large_to_print_are_refused(stats):
    huge = t("x".join(["9" * 18] * 300))
    assert "over 10^30" in stats(generic("math.exp", [huge], huge), status=2)


def hover(text, line, column):
    return ask(features.hover, opened(text, "a.mlir"), position=position(line, column))[0]["contents"]["value"]


def test_hovers():
    assert "Cost: 144 FLOPs, all in products." in hover(SCAN, 2, 12)
    assert "Cost: 36 FLOPs, all in products.\n\nIt runs 4 times in each call" in hover(SCAN, 10, 12)
    assert "Its length is not known. Cost of one pass: 36 FLOPs" in hover(SCAN.replace("LT", "NE"), 2, 12)
    assert hover(SCAN, 19, 12).count("36 FLOPs") == 1


def test_a_lens_on_each_function():
    found, _ = ask(features.lenses, opened(SCAN, "a.mlir"))
    assert [(each["range"]["start"]["line"], each["command"]["title"]) for each in found] == [
        (0, "12 ops · 150 FLOPs, 144 FLOPs in products"),
        (18, "2 ops · 36 FLOPs, all in products"),
    ]
    found, _ = ask(features.lenses, opened(SCAN.replace("LT", "NE"), "a.mlir"))
    assert found[0]["command"]["title"] == "12 ops · 6 FLOPs · 1 op not counted"


def test_in_a_large_function_the_lens_gives_way_to_edits_and_the_hover_gives_up(monkeypatch):
    monkeypatch.setattr("mlird.tasks.slices.SLICE_SECONDS", 0)
    body = "".join(f"  %v{n} = arith.mulf %x, %x : f32\n" for n in range(2500))
    text = f"func.func @f(%x: f32) {{\n{body}  return\n}}"
    found, slices = ask(features.lenses, document := opened(text, "a.mlir"))
    assert found[0]["command"]["title"] == "2,501 ops · 2.5 kFLOPs"
    assert slices > 2500
    dropped = features.lenses(query_for(document), None)
    next(dropped), next(dropped)
    dropped.close()
    assert "Cost" not in hover(text, 0, 2)
