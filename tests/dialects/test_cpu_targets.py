"""arm_sme, arm_sve, arm_neon, amx, x86vector and vcix."""

from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid, type_of

TILE = "vector<[4]x[4]xf32>"
OPS = f"""
%r = arm_sme.zero : {TILE}
%r = arm_sme.copy_tile %t : {TILE}
%r = arm_sme.tile_load %m[%i, %j] layout<vertical> : memref<?x?xf32>, {TILE}
%r = arm_sme.tile_load %m[%i, %j], %pad, %mask : memref<?x?xf32>, {TILE}
arm_sme.tile_store %t, %m[%i, %j], %mask : memref<?x?xf32>, {TILE}
%r = arm_sme.load_tile_slice %m[%i, %j], %mask, %t, %k : memref<?x?xf32>, vector<[4]xi1>, {TILE}
arm_sme.store_tile_slice %t, %k, %mask, %m[%i] layout<vertical> : memref<?x?xf32>, vector<[4]xi1>, {TILE}
%r = arm_sme.insert_tile_slice %v, %t[%i] : vector<[4]xf32> into {TILE}
%r = arm_sme.extract_tile_slice %t[%i] : vector<[4]xf32> from {TILE}
%r = arm_sme.outerproduct %a, %b kind<sub> acc(%t) masks(%p, %q) : vector<[4]xf32>, vector<[4]xf32>
%r = arm_sme.outerproduct %a, %b : vector<[2]xf64>, vector<[2]xf64>
%r = arm_sme.fmopa_2way %a, %b acc(%t) masks(%p, %q) : vector<[8]xf16>, vector<[8]xf16> into {TILE}
%r = arm_sme.smopa_4way %a, %b : vector<[16]xi8>, vector<[16]xi8> into vector<[4]x[4]xi32>
%r = arm_sme.streaming_vl <byte>
"arm_sme.intr.zero"() <{{tile_mask = 3 : i32}}> : () -> ()
%r = arm_sve.convert_from_svbool %p : vector<2x[4]xi1>
%r = arm_sve.convert_to_svbool %p : vector<[8]xi1>
%r = arm_sve.dupq_lane %v[1] : vector<[4]xf32>
%r = arm_sve.masked.addf %p, %a, %b : vector<[4]xi1>, vector<[4]xf32>
%r = arm_sve.psel %p, %q[%i] : vector<[4]xi1>, vector<[8]xi1>
%r = arm_sve.sdot %c, %a, %b : vector<[16]xi8> to vector<[4]xi32>
%r = arm_sve.usmmla %c, %a, %b : vector<[16]xi8> to vector<[4]xi32>
%r = arm_sve.intr.bfmmla %c, %a, %b : vector<[8]xbf16> to vector<[4]xf32>
%r:2 = arm_sve.zip.x2 %a, %b : vector<[8]xi16>
%r = arm_neon.2d.sdot %a, %b, %c : vector<4x4xi8>, vector<4x4xi8> to vector<4xi32>
%r = arm_neon.intr.sdot %a, %b, %c : vector<8xi8>, vector<8xi8> to vector<2xi32>
%r = arm_neon.intr.smull %a, %b : vector<8xi8> to vector<8xi16>
%r = arm_neon.intr.smmla %c, %a, %b : vector<16xi8> to vector<4xi32>
%r = arm_neon.intr.bfmmla %c, %a, %b : vector<8xbf16> to vector<4xf32>
%r = amx.tile_zero : !amx.tile<16 x 16 x f32>
%r = amx.tile_load %m[%i, %j] : memref<?x?xi8> into !amx.tile<16x64xi8>
%r = amx.tile_load %m[%i], %s : memref<?xi8> into !amx.tile<16x64xi8>
amx.tile_store %m[%i, %j], %t : memref<32x32xi32, strided<[64, 1]>>, !amx.tile<16x16xi32>
%r = amx.tile_mulf %a, %b, %c : !amx.tile<8x32xbf16>, !amx.tile<16x8xbf16>, !amx.tile<8x4xf32>
%r = amx.tile_muli %a zext, %b, %c : !amx.tile<16x64xi8>, !amx.tile<16x64xi8>, !amx.tile<16x16xi32>
%r = x86vector.avx.bcst_to_f32.packed %m : memref<1xbf16> -> vector<8xf32>
%r = x86vector.avx.dot.i8 %w, %a, %b : vector<16xi8> -> vector<4xi32>
%r = x86vector.avx.intr.dot %a, %b : vector<8xf32>
%r = x86vector.avx512.dot %s, %a, %b : vector<8xbf16> -> vector<4xf32>
%r = x86vector.avx512.cvt.packed.f32_to_bf16 %a : vector<8xf32> -> vector<8xbf16>
%r = x86vector.avx512.mask.compress %k, %a, %s : vector<16xf32>, vector<16xf32>
%r = x86vector.avx512.mask.compress %k, %a {{constant_src = dense<1> : vector<8xi64>}} : vector<8xi64>
%r = x86vector.avx512.mask.rndscale %s, %k, %a, %imm, %k : vector<16xf32>
%r = x86vector.avx512.mask.scalef %s, %a, %b, %k, %i : vector<8xf64>
%r:2 = x86vector.avx512.vp2intersect %a, %b : vector<16xi32>
%r = "vcix.v.iv"(%v, %n) <{{opcode = 3 : i32, imm = 5 : i32}}> : (vector<[4]xf32>, i32) -> vector<[4]xf32>
%r = "vcix.v.sv"(%v, %x) <{{opcode = 1 : i64}}> : (vector<4xf32>, f32) -> vector<4xf32>
"""


def test_ops():
    check_valid(in_functions(OPS))


def test_types_that_the_text_leaves_out():
    source = """
    %tile = arm_sme.outerproduct %a, %b : vector<[4]xf32>, vector<[4]xf32>
    %mask = arm_sve.convert_to_svbool %p : vector<2x[8]xi1>
    %sum = amx.tile_muli %a, %b, %c : !amx.tile<16x64xi8>, !amx.tile<16x64xi8>, !amx.tile<16 x 16 x i32>
    """
    found = [type_of(source, name) for name in ("%tile", "%mask", "%sum")]
    assert found == [TILE, "vector<2x[16]xi1>", "!amx.tile<16x16xi32>"]


@each_line(f"""
%r = arm_sme.tile_load %m[%i, %j] : memref<?x?xf64>, {TILE} // error: element
%r = arm_sve.sdot %c, %a, %b : vector<[4]xi8> to vector<[4]xi32> // error: but found vector<[4]xi8>
%r = amx.tile_zero : !amx.tile<16x16xf64> // error: but found f64
%r = amx.tile_zero : !amx.tile<32x16xf32> // error: at most 16 rows
%r = amx.tile_zero : !amx.tile<16x32xf32> // error: has 128
%r = amx.tile_load %m[%i] : memref<?x?xi8> into !amx.tile<16x64xi8> // error: 2 indices
%r = amx.tile_load %m[%i] : memref<?xi8> into !amx.tile<16x64xi8> // error: expects a stride
%r = amx.tile_muli %a, %b, %c : !amx.tile<8x8xi8>, !amx.tile<8x8xi8>, !amx.tile<8x2xi32> // error: 8x2, 8x2 and 8x2
%r = amx.tile_mulf %a, %b, %c : !amx.tile<1x2xf16>, !amx.tile<1x2xf16>, !amx.tile<1x1xi32> // error: a tile of f32
%r = x86vector.avx512.mask.compress %k, %a, %s : vector<16xf32>, vector<8xf64> // error: the result's type
""")
def test_mistakes(op):
    check_error(in_function(op))
