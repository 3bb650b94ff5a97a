"""The dialects of scalar arithmetic: arith, math, complex, index and ub."""

import pytest

from support.mlir import check_error, check_valid, errors, type_of

HEADER = """func.func @f(%b: i1, %i: i32, %l: i64, %n: index, %h: f16, %x: f32, %c: complex<f32>, %v: vector<4xf32>,
    %m: vector<4xi1>, %t: tensor<?xf32>, %u: tensor<*xi32>, %r: memref<2xi32>) {
"""


def function(body):
    return f"{HEADER}{body}\n  return\n}}\n"


VALID = function("""
  %0 = arith.constant 1 : i32
  %1 = arith.constant {tag} true
  %2 = arith.constant dense<[2.0, 2.00]> : vector<[2]xf32>
  %3 = arith.addi %i, %i overflow<nsw, nuw> : i32
  %4 = arith.mulf %x, %x fastmath<nnan,ninf> : f32
  %5 = arith.divsi %i, %i exact : i32
  %6 = arith.cmpi slt, %u, %u : tensor<*xi32>
  %7 = arith.cmpf "olt", %v, %v : vector<4xf32>
  %8 = arith.select %b, %v, %v {tag} : vector<4xf32>
  %9 = arith.select %m, %v, %v : vector<4xi1>, vector<4xf32>
  %10:2 = arith.addui_extended %i, %i : i32, i1
  %11:2 = arith.mulsi_extended %i, %i : i32
  %12 = arith.extsi %i : i32 to i64
  %13 = arith.trunci %l overflow<nsw> : i64 to i32
  %14 = arith.truncf %t to_nearest_even : tensor<?xf32> to tensor<?xbf16>
  %15 = arith.extf %h fastmath<fast> : f16 to f32
  %16 = arith.index_cast %r : memref<2xi32> to memref<2xindex>
  %17 = arith.bitcast %x : f32 to i32
  %18 = arith.scaling_extf %h, %h : f16, f16 to f32
  %19 = math.fpowi %x, %i : f32, i32
  %20 = math.isnan %v : vector<4xf32>
  %21:2 = math.sincos %x : f32
  %22 = math.clampf %x to [%x, %x] : f32
  %23 = complex.constant [1.0 : f32, 0.5 : f32] : complex<f32>
  %24 = complex.create %x, %x : complex<f32>
  %25 = complex.abs %c : complex<f32>
  %26 = complex.bitcast %c : complex<f32> to i64
  %27 = complex.eq %c, %c {number = #complex.number<:f64 1.0, 0.0>} : complex<f32>
  %28 = complex.powi %c, %i : complex<f32>, i32
  %29 = index.constant -3
  %30 = index.bool.constant false
  %31 = index.cmp ule(%n, %n)
  %32 = index.casts %n : index to si8
  %33 = index.sizeof
  %34 = ub.poison : vector<2xi8>
  %35 = ub.poison <#ub.poison> : i32
""")


def test_valid_ops():
    check_valid(VALID)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("%1", "i1"),
        ("%6", "tensor<*xi1>"),
        ("%9", "vector<4xf32>"),
        ("%20", "vector<4xi1>"),
        ("%25", "f32"),
        ("%29", "index"),
        ("%31", "i1"),
    ],
)
def test_implied_types(name, expected):
    assert type_of(VALID, name) == expected


@pytest.mark.parametrize(
    "line",
    [
        "arith.constant 1 : si32 // error: signless",
        'arith.constant "one" : i32 // error: a string',
        "arith.constant 1.5 : i32 // error: i32",
        "arith.constant dense<[1, 2]> : vector<[2]xi32> // error: scalable",
        "arith.addi %x, %x : f32 // error: f32",
        "arith.select %b, %i : i32 // error: expected ','",
        "arith.select %m, %x, %x : vector<4xi1>, f32 // error: vector<4xi1>",
        "arith.select %m, %t, %t : vector<4xi1>, tensor<?xf32> // error: vector<4xi1>",
        "arith.extsi %l : i64 to i32 // error: wider than i64",
        "arith.extf %h : f16 to bf16 // error: wider than f16",
        "arith.trunci %i : i32 to i32 // error: narrower than i32",
        "arith.truncf %v : vector<4xf32> to vector<2xf16> // error: vector<2xf16>",
        "arith.truncf %v : vector<4xf32> to vector<[4]xf16> // error: vector<[4]xf16>",
        "arith.truncf %v : vector<4xf32> to tensor<4xf16> // error: tensor<4xf16>",
        "arith.truncf %t : tensor<?xf32> to tensor<4xf16> // error: tensor<4xf16>",
        "arith.sitofp %i : i32 to vector<4xf32> // error: arith.sitofp",
        'arith.truncf %t : tensor<?xf32> to tensor<?xf16, "packed"> // error: encoding',
        "arith.bitcast %x : f32 to i64 // error: 32 bits",
        "arith.bitcast %r : memref<2xi32> to f32 // error: memref<2xi32>",
        "arith.index_cast %i : i32 to i64 // error: between index and an integer",
        "index.castu %n : index to index // error: between index and an integer",
        "math.sqrt %i : i32 // error: i32",
        "complex.constant [1.0 : f32] : complex<f32> // error: 2 numbers",
        "complex.constant [1.0, 2.0] : complex<f32> // error: number of type f32",
        "complex.bitcast %x : f32 to i32 // error: exactly one side",
        "complex.bitcast %c : complex<f32> to i32 // error: 64 bits",
        "complex.bitcast %n : index to complex<f32> // error: found index",
    ],
)
def test_faults(line):
    check_error(function(f"%0 = {line}"))


def test_unknown_types_and_attributes_are_let_through():
    source = """
        func.func @f(%a: !acme.float) {
          %0 = arith.extf %a : !acme.float to f32
          %1 = arith.constant #acme.blob<1> : tensor<2xf32>
          return
        }
    """
    assert errors(source) == []
