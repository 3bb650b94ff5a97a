from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid, type_of


def test_valid_ops():
    check_valid(in_functions("""
%r = math.sqrt %a fastmath<fast> : vector<[4]xf32>
%r = math.fma %a, %b, %c : tensor<2x?xf64>
%r = math.absi %a : i32
%r = math.ipowi %a, %b : vector<2xi8>
%r = math.fpowi %a, %n : vector<2xf32>, vector<2xi32>
%r = math.fpowi %a, %n fastmath<nnan, ninf> : f32, i64
%r = math.isnan %a : tensor<2x3xf16>
%r = math.isinf %a {fastmath = #arith.fastmath<afn>} : f32
%s, %c = math.sincos %a : vector<4xf32>
%r = math.clampf %a to [%b, %c] : f32
%r = "math.isfinite"(%a) : (vector<2xf32>) -> vector<2xi1>
%r = "math.fpowi"(%a, %n) : (f32, i32) -> f32
"""))  # fmt: skip


@each_line("""
%r = math.sqrt %a : i32 // error: i32
%r = math.fpowi %a, %n : vector<2xf32>, i32 // error: the same shape
%r = "math.isnan"(%a) : (f32) -> f32 // error: i1
""")
def test_errors(op):
    check_error(in_function(op))


def test_classification_gives_flags():
    assert type_of("%r = math.isnan %a : tensor<2x3xf16>", "%r") == "tensor<2x3xi1>"
