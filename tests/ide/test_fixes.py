"""The fixes that have one certain answer."""

import json
import os

import pytest

from mlird.cli.main import main
from mlird.ide.fixes.certain import fix_all
from mlird.ide.fixes.tosa import UPGRADES
from mlird.ide.mlir.quick_fixes import quick_fixes
from mlird.syntax.old_forms import _data
from mlird.text.diagnostics import Severity
from mlird.text.edits import edited
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language
from mlird.workspace.project import Workspace
from support.lsp_client import LspClient, span
from support.mlir import ORACLE, analyse
from support.projects import program, write
from support.versions import OLDER, accepts, told

TYPES = {
    "T": "tensor<2x3xf32>",
    "B": "tensor<1x2x2xi8>",
    "I": "tensor<1x4x4x1xf32>",
    "W": "tensor<1x1x1x1xf32>",
    "S": "tensor<2x2xf32>",
    "V": "vector<4xf32>",
}
PARAMETERS = "%t: $T, %b: $B, %i: $I, %w: $W, %s: $S, %v: $V, %z: tensor<1xf32>, %n: i32, %f: f32, %shape: index"
WINDOW = "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
RESHAPE = "%r = tosa.reshape %t {new_shape = array<i64: 6>} : ($T) -> tensor<6xf32>"
RESCALE = (
    "%r = tosa.rescale %b {input_zp = 3 : i32, output_zp = 0 : i32, multiplier = array<i32: 1073741824>, "
    "shift = array<i8: 30>, scale32 = true, double_round = true, per_channel = false} : ($B) -> $B"
)
# Each with text that its fix must have.
OF_19 = [
    (RESHAPE, "tosa.reshape %t, %shape_1 : ($T, !tosa.shape<1>)"),
    (
        '%r = "tosa.reshape"(%z) <{new_shape = array<i64>}> {kept} : (tensor<1xf32>) -> tensor<f32>',
        "%shape_1) {kept} :",
    ),
    ("%r = tosa.mul %b, %b {shift = 0 : i8} : ($B, $B) -> tensor<1x2x2xi32>", "dense<0> : tensor<1xi8>"),
    ("%r = tosa.negate %t : ($T) -> $T", "tosa.negate %t, %zp, %zp :"),
    (
        "%r = tosa.matmul %b, %b {quantization_info = #tosa.matmul_quant<a_zp = 1, b_zp = -2>} : ($B, $B) -> "
        "tensor<1x2x2xi32>",
        '%zp_1 = "tosa.const"() <{values = dense<-2> : tensor<1xi8>}>',
    ),
    (
        '%p = "tosa.const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>\n'
        "%r = tosa.transpose %t, %p : ($T, tensor<2xi32>) -> tensor<3x2xf32>",
        "tosa.transpose %t {perms = array<i32: 1, 0>} : ($T) ->",
    ),
    (
        "%p = arith.constant dense<[[1, 0], [0, 2]]> : tensor<2x2xi32>\n%c = arith.constant dense<1.5> : tensor<f32>\n"
        "%r = tosa.pad %t, %p : ($T, tensor<2x2xi32>) -> tensor<3x5xf32>\n"
        "%q = tosa.pad %t, %p, %c : ($T, tensor<2x2xi32>, tensor<f32>) -> tensor<3x5xf32>",
        "dense<[1, 0, 0, 2]> : tensor<4xindex>",
    ),
    ("%r = tosa.slice %t {start = array<i64: 0, 1>, size = array<i64: 2, 2>} : ($T) -> $S", "%t, %shape_1, %shape_2 :"),
    ("%r = tosa.tile %t {multiples = array<i64: 2, 1>} : ($T) -> tensor<4x3xf32>", "dense<[2, 1]>"),
    (
        "%r = tosa.clamp %b {min_fp = 0.0 : f32, max_fp = 0.0 : f32, min_int = 0, max_int = 999} : ($B) -> $B\n"
        "%q = tosa.clamp %t {min_fp = 0.0 : f32, max_fp = 6.0 : f32, min_int = 0, max_int = 0} : ($T) -> $T",
        "{min_val = 0 : i8, max_val = 127 : i8}",
    ),
    *[
        (
            f"%r = tosa.{name} %i, %w, %z {{{WINDOW}, dilation = array<i64: 1, 1>}} : ($I, $W, tensor<1xf32>) -> $I",
            "f32}",
        )
        for name in ("conv2d", "depthwise_conv2d")
    ],
    (
        f"%r = tosa.transpose_conv2d %i, %w, %z {{out_{WINDOW}, out_shape = array<i64: 1, 4, 4, 1>}} : "
        "($I, $W, tensor<1xf32>) -> $I",
        "1>, acc_type = f32}",
    ),
    (f"%r = tosa.avg_pool2d %i {{{WINDOW}, kernel = array<i64: 1, 1>, acc_type = f32}} : ($I) -> $I", "%i, %zp, %zp {"),
    (
        '%r = tosa.resize %i {\n  scale = array<i64: 1, 1, 1, 1>,\n  mode = "BILINEAR",\n  offset = array<i64: 0, 0>,\n'
        "  border = array<i64: 0, 0>\n} : ($I) -> $I",
        "%i, %shape_1, %shape_2, %shape_2 {\n  mode = #tosa.resize_mode<BILINEAR>\n}",
    ),
    (RESCALE, "DOUBLE_ROUND"),
    (RESCALE.replace("= 3 :", "= -128 :").replace("= 0 :", "= 127 :"), "dense<-128> : tensor<1xi8>"),
    (RESCALE.replace("= 3 :", "= 128 :").replace("{", "{input_unsigned = true, "), "dense<128> : tensor<1xi8>"),
    *[
        (
            f"%h = ub.poison : tensor<4x{type}>\n%r = tosa.clamp %h {{min_int = 0, max_int = 0, min_fp = {low} : f32, "
            f"max_fp = {high} : f32}} : (tensor<4x{type}>) -> tensor<4x{type}>",
            part,
        )
        for type, low, high, part in [
            ("f16", "0.1", "3.4028235e+38", "min_val = 0.1 : f16, max_val = 0x7C00 : f16"),
            ("f16", "-65519.0", "1.00048828126", "min_val = -65519.0 : f16, max_val = 1.00000000e+00 : f16"),
            ("bf16", "0xFF800000", "0x40C00000", "min_val = 0xFF80 : bf16, max_val = 6.00000000e+00 : bf16"),
        ]
    ],
    ("%r = vector.extractelement %v[%n : i32] : $V", "vector.extract %v[%position] : f32 from $V"),
    ("%r = vector.insertelement %f, %v[%shape : index] : $V", "vector.insert %f, %v[%shape] : f32 into $V"),
    ("%r = vector.splat %f : $V", "vector.broadcast %f : f32 to $V"),
    ("%r = vector.flat_transpose %v {rows = 2 : i32, columns = 2 : i32} : $V -> $V", ": $V into $V"),
    (
        "%r = vector.matrix_multiply %v, %v {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : "
        "($V, $V) -> $V",
        "llvm.intr.matrix.multiply",
    ),
    (
        "%r = linalg.matmul_transpose_b ins(%t, %t : $T, $T) outs(%s : $S) -> $S",
        "(m, k)>, affine_map<(m, n, k) -> (n, k)",
    ),
    ("%r = linalg.batch_matmul_transpose_a ins(%b, %b : $B, $B) outs(%b : $B) -> $B", "-> (b, k, m)>"),
    (
        "%r = linalg.matmul_transpose_b {cast = #linalg.type_fn<cast_unsigned>} ins(%t, %t : $T, $T) "
        "outs(%s : $S) -> $S",
        "(m, n)>] {cast = #linalg.type_fn<cast_unsigned>} ins",
    ),
    (
        "%r = linalg.elemwise_binary {fun = #linalg.binary_fn<sub>} ins(%t, %t : $T, $T) outs(%t : $T) -> $T",
        "linalg.elementwise kind = #linalg.elementwise_kind<sub> ins",
    ),
    ("%r = linalg.elemwise_binary ins(%t, %t : $T, $T)\n  outs(%t : $T) -> $T", "kind<add> ins"),
    ("%r = linalg.elemwise_unary ins(%t : $T) outs(%t : $T) -> $T", "kind<exp> ins"),
    (
        "%m = bufferization.to_memref %t : memref<2x3xf32, affine_map<(i, j) -> (j, i)>, 1>\n"
        "%r = bufferization.to_tensor %m restrict : memref<2x3xf32, affine_map<(i, j) -> (j, i)>, 1>",
        "(j, i)>, 1> to $T",
    ),
    (
        "%c = arith.constant 3 : i8\n%r = tosa.apply_scale %n, %n, %c {double_round = true} : (i32, i32, i8) -> i32",
        "{rounding_mode = #tosa.rounding_mode<DOUBLE_ROUND>}",
    ),
    ("%splat = arith.negf %f : f32\n%r = vector.splat %splat : $V", "vector.broadcast %splat :"),
    ('gpu.printf "%d\\n" %n : i32', '", %n'),
]
OLDER_STILL = [
    ("%r = vector.extract %v[1] : $V", "%v[1] : f32 from $V"),
    ("%u = ub.poison : vector<2x3x4xf32>\n%r = vector.extract %u[1, 0] : vector<2x3x4xf32>", ": $V from"),
    ("%r = tensor.expand_shape %t [[0], [1, 2]] : $T into tensor<2x3x1xf32>", "output_shape [2, 3, 1] :"),
    (
        "%p = llvm.mlir.null : !llvm.ptr<f32>\n%u = llvm.mlir.undef : !llvm.struct<(ptr<f32>, i64)>\n"
        "%q = llvm.getelementptr %p[%n] : (!llvm.ptr<f32>, i32) -> !llvm.ptr<f32>\n"
        "%r = llvm.load %q : !llvm.ptr<f32>\nllvm.store %r, %p : !llvm.ptr<f32>",
        "(!llvm.ptr, i32) -> !llvm.ptr, f32",
    ),
    ("%r = arith.constant 0 : f32\n%q = arith.maxf %r, %r : f32", "0.0 : f32"),
    ("%r = arith.constant 127.0 : i8", "127 : i8"),
]


def spelled(text):
    for letter, type in TYPES.items():
        text = text.replace(f"${letter}", type)
    return text


def function(body):
    return spelled(f"func.func @f({PARAMETERS}) {{\n{body}\nreturn\n}}\n")


def fixed(text):
    document = Document(Workspace(), text, Language.MLIR)
    document.refresh()
    return edited(text, fix_all(document).edits)


@pytest.mark.parametrize(("old", "part"), OF_19 + OLDER_STILL)
def test_an_older_form_becomes_todays(old, part):
    new = fixed(function(old))
    assert told(function(old)) and told(new) == [] and spelled(part) in new


@pytest.mark.skipif(not (OLDER and ORACLE), reason="needs mlir-opt-19 and mlir-opt-22")
@pytest.mark.parametrize("old", [old for old, _ in OF_19 + OLDER_STILL])
def test_mlir_22_takes_only_the_fixed_text(old):
    assert accepts(OLDER, function(old)) == (old in dict(OF_19))
    assert not accepts(ORACLE, function(old)) and accepts(ORACLE, fixed(function(old)))


@pytest.mark.parametrize("head", ["tosa.fully_connected %s, %s, %z", '"tosa.fully_connected"(%s, %s, %z)'])
def test_an_op_that_is_gone_is_named_as_an_older_form(head):
    [error] = analyse(function(f"%r = {head} : ($S, $S, tensor<1xf32>) -> $S")).diagnostics()
    assert error.severity is Severity.ERROR and "older form" in error.message and "tosa.conv2d" in error.message


def test_each_reshaped_op_has_its_rewrite():
    assert UPGRADES.keys() == _data()["reshaped"].keys()


@pytest.mark.parametrize(
    "text",
    [
        function("%r = arith.addii %n, %n : i32\n%q = arith.addi %n, %shap : i32"),
        function(RESHAPE.replace("i64: 6", "i64: 7")),
        function("%r = linalg.elemwise_binary ins(%t, %f : $T, f32) outs(%t : $T) -> $T"),
        function(
            "%r = linalg.batch_matmul_transpose_a {cast = #linalg.type_fn<cast_unsigned>} ins(%b, %b : $B, $B) "
            "outs(%b : $B) -> $B"
        ),
        function(RESHAPE.replace("{new", "{ // flat\nnew")),
        function("%p = ub.poison : tensor<2xi32>\n%r = tosa.transpose %s, %p : ($S, tensor<2xi32>) -> $S"),
        function("%r = vector.extract %v[1] : $V\n%q = arith.addf %r, %v : $V"),
        function(f"// expected-error @+1 {{{{operands}}}}\n{RESHAPE}"),
        "// RUN: mlir-opt %s\n// XFAIL: *\n" + function(RESHAPE),
        "// -----// IR Dump After CSE (cse) //----- //\n" + function(RESHAPE),
        function("%p = llvm.mlir.null : !llvm.ptr<f32>\n%q = arith.addf %p, %p : f32"),
        "!p = !llvm.ptr<f32>\n" + function("%p = ub.poison : !p\n%r = llvm.load %p : !p"),
    ],
)
def test_what_is_not_certain_stays(text):
    assert fixed(text) == text


@pytest.mark.parametrize(
    "body",
    [
        RESCALE.replace("= 3 :", "= 128 :"),
        RESCALE.replace("= 0 :", "= 255 :"),
        RESCALE.replace("= 3 :", "= -1 :").replace("{", "{input_unsigned = true, "),
        RESCALE.replace("1073741824", "40000").replace("true", "false"),
        "%r = tosa.matmul %b, %b {quantization_info = #tosa.matmul_quant<a_zp = 128, b_zp = 1>} : ($B, $B) -> "
        "tensor<1x2x2xi32>",
        "%r = tosa.negate %b {quantization_info = #tosa.unary_quant<input_zp = 200, output_zp = 3>} : ($B) -> $B",
        "%p = arith.constant dense<0> : tensor<2x2xi32>\n"
        "%r = tosa.pad %t, %p {quantization_info = #tosa.pad_quant<input_zp = 4>} : ($T, tensor<2x2xi32>) -> $T",
        "%u = ub.poison : tensor<i32>\n"
        "%r = tosa.mul %u, %u {shift = 200 : i32} : (tensor<i32>, tensor<i32>) -> tensor<i32>",
        "%r = arith.constant 200.0 : i8",
    ],
)
def test_a_number_that_would_change_its_meaning_stays(body):
    assert told(function(body)) and fixed(function(body)) == function(body)


def test_a_fix_that_fails_does_not_hold_up_the_others():
    wrong = RESHAPE.replace("i64: 6", "i64: 7").replace("%r", "%wrong")
    new = fixed(function(f"{wrong}\n{RESHAPE}\n{RESHAPE.replace('%r', '%again')}"))
    assert spelled(wrong) in new and new.count("new_shape") == new.count("tosa.const_shape") == 1


def test_one_error_names_todays_form_and_has_a_quick_fix():
    text = function(RESHAPE)
    [fix] = quick_fixes(analyse(text), 0, len(text))
    assert "older form" in fix.diagnostic.message and edited(text, fix.edits) == fixed(text)


def test_the_command_keeps_the_files_bytes(tmp_path, capfd):
    def as_saved(text):
        return b"\xef\xbb\xbf// \xff\r\n" + text.replace("\n", "\r\n").encode()

    path = write(tmp_path, {"a.mlir": as_saved(function(RESHAPE))}) / "a.mlir"
    os.chmod(path, 0o444)
    assert main(["check", "--fix", str(path)]) == 2 and "read-only" in capfd.readouterr().err
    os.chmod(path, 0o644)
    assert main(["check", "--fix", "--format", "json", str(path)]) == 0
    assert json.loads(capfd.readouterr().out)["fixed"] == 1
    assert path.read_bytes() == as_saved(fixed(function(RESHAPE)))


def test_a_file_of_another_kind_is_fixed_only_on_request(tmp_path):
    path = write(tmp_path, {"notes.txt": function(RESHAPE)}) / "notes.txt"
    assert main(["check", "--fix", str(path)]) == 1 and path.read_text() == function(RESHAPE)
    assert main(["check", "--fix", "--language", "mlir", str(path)]) == 0


def test_a_project_on_an_older_llvm_keeps_its_text(tmp_path):
    text, path = function("%r = vector.splat %f : $V"), tmp_path / "a.mlir"
    write(tmp_path, {"a.mlir": text})
    tool = program(tmp_path / "old-opt", "sys.exit('broadcast' in sys.stdin.read())")
    main(["check", "--fix", "--trust", "--opt-tool", str(tool), str(path)])
    write(tmp_path, {"mlird.toml": '[severity]\nunlisted-syntax = "off"\n'})
    main(["check", "--fix", str(path)])
    assert path.read_text() == text


def test_an_editor_gets_all_fixes_in_one_action():
    with LspClient() as client:
        client.initialize()
        uri = client.open("untitled:a", function(RESHAPE), "mlir")
        context = {"diagnostics": [], "only": ["source.fixAll"]}
        [action] = client.ask("codeAction", uri, range=span(0, 0, 0), context=context)
        assert action["kind"] == "source.fixAll" and "tosa.const_shape" in str(action["edit"])
