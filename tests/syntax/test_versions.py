"""Text of other versions of MLIR than the catalog's."""

import re

import pytest

from mlird.ide.mlir.quick_fixes import quick_fixes
from mlird.syntax.old_forms import _data
from mlird.text.diagnostics import Refusal, Severity
from mlird.view.generic import print_generic
from support.mlir import analyse, check_valid, errors, type_of
from support.mlir_features import applied
from support.projects import codes, dialect, learnt, needs_llvm, write
from support.snapshots import check_edits, edits_of
from support.versions import NEWER, OLDER, accepts, told

PARAMETERS = (
    "%a: i32, %f: f32, %i: index, %p: !llvm.ptr, %m: memref<4xf32>, %t: tensor<4xf32>, %v: vector<4xf32>, "
    "%w: vector<2xf32>"
)
BANNER = "// -----// IR Dump After Lower (lower) //----- //\n"


def function(*lines):
    return f"func.func @f({PARAMETERS}) {{\n" + "".join(f"  {line}\n" for line in lines) + "  return\n}\n"


@pytest.mark.parametrize(
    "clause",
    ["hint<dense>", "lanes(8)", "tiling = 64", "order = [1, 0]", "<width = 4>", "<{width = 4 : i64}>", "nneg",
     "mode = #acme.mode<fast>", 'label = "a : b"', "span = 4 : i64"],
)  # fmt: skip
@pytest.mark.parametrize(
    ("op", "result"),
    [
        ("%r = arith.addi %a, %a ~ : i32", "i32"),
        ("%r = arith.addi %a, %a ~ {kept} : i32", "i32"),
        ("%r = arith.cmpi slt, %a, ~ %a : i32", "i1"),
        ("%r = memref.load %m[%i] ~ : memref<4xf32>", "f32"),
        ("%r = scf.for %k = %i to %i step %i ~ iter_args(%x = %f) -> f32 {\n    scf.yield %x : f32\n  }", "f32"),
        ("%r = scf.execute_region -> i32 {\n    scf.yield %a : i32\n  } ~", "i32"),
    ],
)
def test_a_new_clause_is_skipped(op, result, clause):
    source = function(op.replace("~", clause))
    assert told(source) == [(Severity.WARNING, "unlisted-syntax", clause)]
    assert type_of(source, "%r") == result
    check_edits(analyse(source), edits_of(source, 2))


@pytest.mark.parametrize(
    ("op", "code"),
    [
        ("%r = arith.addi %f, %f hint<x> : f32", "operand-type"),
        ("%r = arith.addi %a, %f hint<x> : i32", "type-mismatch"),
        ("%r = arith.addi %a, %gone hint<x> : i32", "undefined-value"),
        ("%r = arith.extsi %a hint<x> : i32 to i8", "op-rule"),
        ("%r = arith.addi %a, %a hint<x> : i32 ->", "syntax"),
        ("%r = arith.addi %a, %a overflw<nsw> : i32", "syntax"),
        ("%r = arith.addi %a, %a overflow<nsx> : i32", "syntax"),
        ("%r = arith.addi %a, %a hint<x : i32", "syntax"),
        ("%r = arith.addi %a, %a i32 : i32", "syntax"),
        ("%r = llvm.load %p <alignmnt = 4> : !llvm.ptr -> f32", "syntax"),
        ("scf.for %k = %i to %i stepp %i {}", "syntax"),
    ],
)
def test_other_checks_and_near_misses_stay(op, code):
    assert [each[1] for each in errors(function(op))] == [code]


@pytest.mark.parametrize(
    "head",
    [
        "affine.for %k = 0 to step 32",
        "affine.for %k = 0 step 2 to 32",
        "affine.for %k = step 0 to 32",
        "affine.for %k = 0 to iter_args 32",
        "scf.for %k = %n to step %n step %n",
    ],
)
def test_a_word_of_the_ops_own_syntax_is_no_clause(head):
    found = analyse(f"func.func @f(%n: index) {{\n  {head} {{\n  }}\n  return\n}}\n").diagnostics()
    assert [(each.code, each.severity) for each in found] == [("syntax", Severity.ERROR)]


def test_an_unread_clause_may_stand_for_a_required_attribute():
    source = function("%r = vector.extract_strided_slice %v window(0, 2) : vector<4xf32> to vector<2xf32>")
    assert errors(source) == []
    with pytest.raises(Refusal, match="has a clause"):
        print_generic(source, analyse("").registry)


def test_a_clause_may_declare_values():
    assert errors(function("scf.for %k = %i to %i step %i private(%x = %a) {\n    acme.use %x\n  }")) == []


@pytest.mark.parametrize(
    ("newer", "ours"),
    [
        ("llvm.load %p <alignment = 4> : !llvm.ptr -> f32", "llvm.load %p {alignment = 4} : !llvm.ptr -> f32"),
        ("llvm.fadd %f, %f fastmath<nnan> : f32", "llvm.fadd %f, %f {fastmathFlags = #llvm.fastmath<nnan>} : f32"),
        ("memref.alloc() alignment = 64 : memref<f32>", "memref.alloc() {alignment = 64} : memref<f32>"),
        (
            "vector.insert_strided_slice %w, %v offsets = [0], strides = [1] : vector<2xf32> into vector<4xf32>",
            "vector.insert_strided_slice %w, %v {offsets = [0], strides = [1]} : vector<2xf32> into vector<4xf32>",
        ),
        (
            "linalg.elementwise <exp> ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>",
            "linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) "
            "-> tensor<4xf32>",
        ),
    ],
)
def test_attributes_in_clauses_are_read_for_real(newer, ours):
    newer, ours, registry = function(f"%r = {newer}"), function(f"%r = {ours}"), analyse("").registry
    assert all(severity is Severity.HINT for severity, _, _ in told(newer))
    assert print_generic(newer, registry) == print_generic(ours, registry)
    assert NEWER is None or accepts(NEWER, newer)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("func.func private @f(token, f8E5M3FNU)", []),
        ("func.func private @f(tensor<4xf6E4M1FN>)", ["f6E4M1FN"]),
        ("func.func private @f(channel<4 x i8>)", ["channel"]),
        ("%r = arith.constant dense<tensor<2xi32> : [1 : i32, 2 : i32]>", []),
        ("%r = arith.constant splat<1> : tensor<2xi32>", ["splat"]),
        ('#a = #llvm.di_file<"a" in "b">\n#b = #llvm.di_basic_type<name = "x", origin = 1>', ["origin"]),
        ("#a = #llvm.di_basic_type<sizeInBits = 8>", ["sizeInBits = 8"]),
        ("tosa.const values([1])", ["tosa.const"]),
    ],
)
def test_new_types_literals_keys_and_forms(text, marked):
    assert [(severity, text) for severity, _, text in told(text)] == [(Severity.WARNING, each) for each in marked]


@pytest.mark.parametrize("word", ["f33", "indx", "tensr<4xf32>", "int", "float32", "double", "f8E4M3FM", "llvm.ptr"])
def test_a_near_miss_of_a_type_is_an_error(word):
    assert [code for _, code, _ in errors(f"func.func private @f({word})")] == ["syntax"]


def test_it_is_said_once_for_each_op_name():
    lines = ["arith.addi %a, %a lanes(2) : i32", "arith.addi %a, %a hint : i32", "arith.muli %a, %a hint : i32"]
    assert [text for _, _, text in told(f"{function(*lines)}// -----\n{function(*lines)}")] == ["lanes(2)", "hint"]


def test_in_a_section_a_disagreement_is_a_hint():
    body = function("arith.addi %f, %f : f32", "arith.addi %f, %f : f32", "arith.muli %a, %gone : i32")
    assert told(BANNER + body) == [(Severity.HINT, "operand-type", "%f"), (Severity.ERROR, "undefined-value", "%gone")]
    assert told(BANNER.replace("Lower", "Lower Failed") + body)[0][:2] == (Severity.WARNING, "operand-type")


@pytest.mark.parametrize(
    ("old", "today"),
    [
        ("%r = linalg.init_tensor [%i, 4, %i] : tensor<?x4x?xf32>", "%r = tensor.empty(%i, %i) : tensor<?x4x?xf32>"),
        ("%r = linalg.init_tensor [4] : tensor<4xf32>", "%r = tensor.empty() : tensor<4xf32>"),
        ("%r = arith.maxf %f, %f : f32", "%r = arith.maximumf %f, %f : f32"),
        ("%r = vector.splat %f : vector<4xf32>", "%r = vector.broadcast %f : f32 to vector<4xf32>"),
        (
            "%r = bufferization.to_memref %t : memref<4xf32>",
            "%r = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>",
        ),
        (
            "%r = bufferization.to_tensor %m : memref<4xf32>",
            "%r = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>",
        ),
        ("%r = ub.poison : !llvm.ptr<struct<(i8, i8)>, 3>", "%r = ub.poison : !llvm.ptr<3>"),
        ("%r = ub.poison : !llvm.ptr<i8>", "%r = ub.poison : !llvm.ptr"),
        ('%r = ub.poison : !llvm<"i16*">', "%r = ub.poison : !llvm.ptr"),
        ("%r = ub.poison : !llvm.float", "%r = ub.poison : f32"),
        (
            '%r = ub.poison : tensor<4x4xf32, #sparse_tensor.encoding<{ dimLevelType = ["dense", "compressed"], '
            "pointerBitWidth = 32 }>>",
            "%r = ub.poison : tensor<4x4xf32, #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : dense, d1 : compressed)"
            ", posWidth = 32 }>>",
        ),
    ],
)
def test_old_text_is_mended(old, today):
    source = function(old)
    analysis = analyse(source)
    [fix] = quick_fixes(analysis, 0, len(source))
    assert re.search("older (form|name)", fix.diagnostic.message)
    assert applied(source, fix.edits) == function(today)
    check_valid(function(today))


def test_all_uses_of_an_old_name_are_mended_at_once():
    pack = "tensor.pack %t inner_dims_pos = [0] inner_tiles = [4] into %t : tensor<4xf32> -> tensor<1x4xf32>"
    source = function(pack, pack)
    *_, fix = quick_fixes(analyse(source), 0, len(source))
    assert applied(source, fix.edits) == source.replace("tensor.pack", "linalg.pack")


def test_each_new_name_exists():
    registry = analyse("").registry
    assert [new for old, new in _data()["renamed"].items() if not registry.op(new) or registry.op(old)] == []


@pytest.mark.parametrize(
    ("tool", "op"),
    [
        (OLDER, "%r = vector.extractelement %v[%a : i32] : vector<4xf32>"),
        (OLDER, "%r = bufferization.to_memref %t : memref<4xf32>"),
        (NEWER, "%r:2 = arith.subui_extended %a, %a : i32, i1"),
        (NEWER, "%r = vector.step : vector<4xi8>"),
        (NEWER, "%r = arith.extui %a nneg : i32 to i64"),
    ],
)
def test_what_other_versions_accept_is_no_error(tool, op):
    assert errors(function(op)) == []
    assert tool is None or accepts(tool, function(op))


@needs_llvm
def test_newer_formats_of_a_project(tmp_path):
    definitions = dialect(
        "acme",
        'include "mlir/IR/EnumAttr.td"',
        'def Mode : I32Enum<"Mode", "", [I32EnumCase<"Fast", 0, "fast">]> { let cppNamespace = "::acme"; }',
        'def ModeAttr : EnumAttr<D, Mode, "mode"> { let assemblyFormat = "`<` $value `>`"; }',
        'def Tile : AttrDef<D, "Tile"> { let mnemonic = "tile"; let assemblyFormat = "`<` struct(params) `>`";'
        '  let parameters = (ins ArrayRefParameter<"int64_t">:$sizes, "int64_t":$depth); }',
        'def A : Op<D, "a"> { let arguments = (ins I64Prop:$n, ModeAttr:$mode, UnitProp:$flag);'
        '  let assemblyFormat = "enum($mode) $flag prop-dict attr-dict"; }',
    )
    workspace = learnt(write(tmp_path, {"Acme.td": definitions}))
    assert codes(workspace, "acme.a fast unit_absent <n = 1> {t = #acme.tile<sizes = [1, 2], depth = 3>}") == []
    assert codes(workspace, "acme.a fast unit <{n = 1}> {t = #acme.tile<depth = 3, sizes = 1, 2>}") == []
    assert codes(workspace, "acme.a slow unit <n = 1>") == ["syntax"]
    assert codes(workspace, "acme.a fast unit <m = 1>") == ["syntax"]


def test_an_address_space_of_a_newer_version_is_no_error():
    assert errors("func.func private @f(memref<4xf32, #gpu.address_space<constant>>)") == []


@pytest.mark.parametrize(
    ("op", "severity"),
    [
        ("%r = llvm.intr.masked.load(%p, %k, %v), alignment(4) : TYPES", Severity.WARNING),
        ('%r = "llvm.intr.masked.load"(%p, %k, %v) <{alignment = 4 : i64}> : TYPES', Severity.WARNING),
        ('%r = "llvm.intr.masked.load"(%p, %k, %v) <{alignment = 4 : i16}> : TYPES', Severity.ERROR),
    ],
)
def test_the_masked_accesses_of_a_newer_llvm(op, severity):
    types = "(!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>"
    source = function("%k = llvm.mlir.undef : vector<4xi1>", op.replace("TYPES", types))
    assert [each[0] for each in told(source)] == [severity]
