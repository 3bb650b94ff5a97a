"""Newer syntax that is not a clause, and the mistakes that look like it."""

import pytest

from mlird.text.diagnostics import Severity
from support.lone_ops import table
from support.mlir import ORACLE, analyse, errors
from support.snapshots import check_edits, edits_of
from support.versions import NEWER, accepts, told

PARAMETERS = (
    "%s: i16, %a: i32, %l: i64, %f: f32, %i: index, %p: !llvm.ptr<1>, %h: vector<8xf16>, %c: vector<16xf32>, "
    "%m: memref<4xf32>, %u: memref<*xf32>, %row: memref<1x4xf32, strided<[9, 1]>>, %t: !transform.any_op"
)
PRODUCT = "(vector<8xf16>, vector<8xf16>, vector<16xf32>) -> vector<16xf32>"


def function(*lines):
    return f"func.func @f({PARAMETERS}) {{\n" + "".join(f"  {line}\n" for line in lines) + "  return\n}\n"


def check_unverified(op):
    source = function(op)
    assert [each[:2] for each in told(source)] == [(Severity.WARNING, "unlisted-syntax")]
    check_edits(analyse(source), edits_of(source, 2))


@pytest.mark.parametrize(
    "op",
    table(f"""
%r = rocdl.make.buffer.rsrc %p, %s, %a, %a : <1>, i32 to <7>
%r = rocdl.mfma.f32.32x32x16.f16 %h, %h, %c, 0, 0, none : {PRODUCT}
%r = vector.step : vector<4xi8>
%r = "vector.step"() : () -> vector<4xi8>
%r = memref.cast %u : memref<*xf32> to memref<*xf32>
%r = memref.cast %row : memref<1x4xf32, strided<[9, 1]>> to memref<1x4xf32>
nvvm.barrier number_of_threads = %a
"""),
)
def test_what_only_a_newer_version_accepts_is_a_warning(op):
    check_unverified(op)
    assert NEWER is None or accepts(NEWER, function(op))
    assert ORACLE is None or not accepts(ORACLE, function(op))


@pytest.mark.parametrize(
    "op",
    table("""
%r = vector.reduction <median>, %c : vector<16xf32> into f32
%r = memref.atomic_rmw exchange %f, %m[%i] : (f32, memref<4xf32>) -> f32
%r = gpu.subgroup_reduce median %f : (f32) -> f32
%r = ub.poison : memref<4xf32, #gpu.address_space<cluster>>
%r = "vector.reduction"(%c) <{kind = #vector.kind<median>}> : (vector<16xf32>) -> f32
%r = rocdl.readlane %a, %a, %a : (i32, i32) -> i32
%r, %loop = transform.structured.fuse %t tile_sizes *(%t) : (!transform.any_op, !transform.any_op) ->
    (!transform.any_op, !transform.any_op)
%more = rocdl.s.barrier
"""),
)
def test_a_new_case_operand_result_or_list_is_a_warning(op):
    check_unverified(op)


@pytest.mark.parametrize(
    "op",
    table(f"""
%r = vector.reduction <minimumff>, %c : vector<16xf32> into f32
%r = vector.reduction <ADD>, %c : vector<16xf32> into f32
%r = vector.reduction <mini>, %c : vector<16xf32> into f32
%r = arith.cmpi less, %a, %a : i32
%r = gpu.thread_id w
%r = ub.poison : memref<4xf32, #gpu.address_space<workgrup>>
%r = arith.addi %a, %a, %a : i32
%r, %more = arith.addi %a, %a : i32
%r = rocdl.mfma.f32.32x32x16.f16 %h, %h %c, 0, 0, 0 : {PRODUCT}
%r = rocdl.make.buffer.rsrc %p, %s, %gone, %a : <1>, i32 to <7>
%r = memref.cast %u : memref<*xf32> to memref<*xi32>
%r = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[2]>>
"""),
)
def test_a_mistake_stays_an_error(op):
    assert [line for line, _, _ in errors(function(op))] == [2]


def test_lines_of_one_shape_each_keep_their_own_names():
    product = f"rocdl.mfma.f32.32x32x16.f16 %h, %h, ~, 0, 0, none : {PRODUCT}"
    lines = [f"%{name} = {product.replace('~', total)}" for name, total in (("x", "%c"), ("yy", "%x"), ("z", "%gone"))]
    assert errors(function(*lines)) == [(4, "undefined-value", "%gone")]


def test_a_meshs_ids_may_be_in_the_default_order():
    assert told('sdy.mesh @m = <["a"=2], device_ids=[0, 1]>') == []
