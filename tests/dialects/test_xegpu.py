"""xegpu and xevm."""

from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid

BLOCK = "!xegpu.tensor_desc<8x16xf16>"
CHUNKS = "!xegpu.tensor_desc<16x2xf32, #xegpu.scatter_tdesc_attr<chunk_size = 2>>"
LANES = "#xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>"
GROUPS = "#xegpu.layout<sg_layout = [2, 4], sg_data = [16, 16], inst_data = [8, 16], order = [1, 0]>"
SURFACE = "%p, %i, %i, %i, %i, %i"
SURFACE_TYPES = "!llvm.ptr<1>, i32, i32, i32, i32, i32"
TILE = "elem_size_in_bits = 16 : i32, tile_width = 16 : i32, tile_height = 8 : i32"
LOAD = f"xevm.blockload2d {SURFACE} <{{{TILE}, v_blocks = 1 : i32, transpose = false, pack_register = false}}>"
MMA = "xevm.mma %a, %b, %c {shape = <m = 8, n = 16, k = 16>, types = <d = f32, a = f16, b = f16, c = f32>}"

OPS = f"""
%r = xegpu.create_nd_tdesc %m : memref<24x32xf16> -> {BLOCK}
%r = xegpu.create_nd_tdesc %m[0, %i] : memref<24x32xf16> -> !xegpu.tensor_desc<8x16xf16, {LANES}>
%r = xegpu.create_nd_tdesc %m : memref<64x64xf32> -> !xegpu.tensor_desc<32x64xf32, {GROUPS}>
%r = xegpu.create_nd_tdesc %m, shape : [%h, 32], strides : [32, 1] : ui64 -> {BLOCK}
%r = xegpu.create_nd_tdesc %m[0, 0], shape : [%h, %w], strides : [%w, 1] : memref<?x?xf16> -> {BLOCK}
%r = xegpu.create_nd_tdesc %m[0] : memref<64xf32, 3> -> !xegpu.tensor_desc<16xf32, #xegpu.block_tdesc_attr<memory_space = slm>>
xegpu.prefetch_nd %t[0, %i] <{{l1_hint = #xegpu.cache_hint<cached>}}> : {BLOCK}
%r = xegpu.load_nd %t[%i, 0] <{{l2_hint = #xegpu.cache_hint<streaming>}}> : {BLOCK} -> vector<8x16xf16>
%r = xegpu.load_nd %t <{{packed}}> : {BLOCK} -> vector<4x16x2xf16>
%r = xegpu.load_nd %t <{{transpose = array<i64: 1, 0>}}> : {BLOCK} -> vector<16x8xf16>
%r = xegpu.load_nd %t[0, 0] : {BLOCK} -> vector<8xf16>
%r = xegpu.load_nd %t : !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2>> -> vector<2x8x16xf16>
xegpu.store_nd %v, %t[0, 0] <{{l1_hint = #xegpu.cache_hint<write_back>}}> : vector<8x16xf16>, {BLOCK}
xegpu.store_nd %v, %t : vector<8xf16>, {BLOCK}
xegpu.prefetch_nd %t : !xegpu.tensor_desc<2x2xf32, #xegpu.layout<sg_layout = [4, 8], sg_data = [2, 2]>>
%r = xegpu.update_nd_offset %t, [0, %i] : {BLOCK}
%r = xegpu.create_tdesc %m, %o : memref<?xf32>, vector<16xindex> -> {CHUNKS}
%r = xegpu.create_tdesc %m, %o : ui64, vector<4xindex> -> !xegpu.tensor_desc<4xf32, #xegpu.scatter_tdesc_attr<>>
%r = xegpu.update_offset %t, %o : {CHUNKS}, vector<16xindex>
xegpu.prefetch %t : {CHUNKS}
xegpu.prefetch %m[%o] : memref<?xf32>, vector<16xindex>
%r = xegpu.load %t, %k : {CHUNKS}, vector<16xi1> -> vector<16x2xf32>
%r = xegpu.load %t, %k : {CHUNKS}, vector<16xi1> -> vector<2xf32>
%r = xegpu.load %m[%o], %k <{{chunk_size = 2}}> : memref<?xf32>, vector<16xindex>, vector<16xi1> -> vector<16x2xf32>
%r = xegpu.load %m[%o], %k <{{chunk_size = 4}}> : ui64, vector<1xindex>, vector<1xi1> -> vector<4xf32>
%r = xegpu.load %m[%o], %k : memref<?xf32>, index, i1 -> f32
xegpu.store %v, %m[%o], %k : vector<16xf32>, memref<?xf32>, vector<16xindex>, vector<16xi1>
xegpu.store %v, %t, %k : vector<16x2xf32>, {CHUNKS}, vector<16xi1>
%r = xegpu.atomic_rmw addf %t, %k, %v : {CHUNKS}, vector<16xi1>, vector<16x2xf32> -> vector<16x2xf32>
%r = xegpu.dpas %a, %b, %c : vector<8x16xf16>, vector<8x32x2xf16>, vector<8x32xf32> -> vector<8x32xf32>
%r = xegpu.dpas %a, %b : vector<8xf16>, vector<16xf16> -> vector<8xf32>
%r = xegpu.convert_layout %v <{{input_layout = {LANES}, target_layout = {LANES}}}> : vector<8x16xf16>
xegpu.fence memory_kind = global, fence_scope = workgroup {{a = #xegpu.slice<{LANES}, dims = [0]>, b = #xegpu.range<[2, 4]>}}
%r = xegpu.create_mem_desc %m : memref<2048xi8, 3> -> !xegpu.mem_desc<16x64xf16, #xegpu.mem_layout<stride = [1, 16], block = [8, 8]>>
%r = xegpu.load_matrix %d[8, %i] : !xegpu.mem_desc<16x64xf16>, index -> vector<8x16xf16>
xegpu.store_matrix %v, %d[0, 0] : vector<8x16xf16>, !xegpu.mem_desc<16x64xf16>
%r = xegpu.init_nbarrier %a, %b : i8, i8 -> !xegpu.nbarrier
%r = xevm.blockload %p : (!llvm.ptr<1>) -> vector<4xi16>
xevm.blockstore %p, %v : (!llvm.ptr<1>, vector<16xi8>)
%r = {LOAD} : ({SURFACE_TYPES}) -> vector<8xi16>
xevm.blockstore2d {SURFACE}, %v <{{{TILE}}}> : ({SURFACE_TYPES}, vector<8xi16>)
xevm.blockprefetch2d {SURFACE} <{{{TILE}, v_blocks = 1 : i32}}> : ({SURFACE_TYPES})
%r = {MMA} : (vector<8xi16>, vector<8xi32>, vector<8xf32>) -> vector<8xf32>
xevm.memfence <{{scope = #xevm.mem_scope<workgroup>}}> {{a = #xevm.target<O = 3, chip = "pvc">, b = #xevm.target}}
%r = xevm.local_id.x range <i32, 0, 64> : i32
"""  # noqa: E501


def test_ops():
    check_valid(in_functions(OPS))


@each_line(f"""
%r = xegpu.create_nd_tdesc %m : memref<24x32xf32> -> {BLOCK} // error: the source's f32
%r = xegpu.create_nd_tdesc %m[0] : memref<24x32xf16> -> {BLOCK} // error: 2 offsets
%r = xegpu.create_nd_tdesc %m : memref<24x32xf16, 3> -> {BLOCK} // error: memory space 0
%r = xegpu.create_nd_tdesc %m : ui64 -> {BLOCK} // error: a shape and strides
xegpu.prefetch_nd %t : !xegpu.tensor_desc<8x8xf16, {LANES}> // error: divides [8, 8] evenly
xegpu.prefetch_nd %t {{a = #xegpu.layout<inst_data = [8], sg_data = [8]>}} : {BLOCK} // error: 'sg_layout' to go with
xegpu.prefetch_nd %t : {CHUNKS} // error: a descriptor without
xegpu.prefetch_nd %t <{{l1_hint = #xegpu.cache_hint<write_back>}}> : {BLOCK} // error: a hint for reading
%r = xegpu.load_nd %t : {BLOCK} -> vector<16x8xf16> // error: shape [8, 16]
%r = xegpu.load_nd %t : {BLOCK} -> vector<8x16xf32> // error: its descriptor's f16
%r = xegpu.load_nd %t : {BLOCK} -> vector<3xf16> // error: divide 128 elements
%r = xegpu.load %t, %k : {CHUNKS}, vector<8xi1> -> vector<16x2xf32> // error: a mask of shape [16]
%r = xegpu.dpas %a, %b : vector<8x16xf16>, vector<8x16xf16> -> vector<8x16xf32> // error: MxK, KxN and MxN
%r = xegpu.load_matrix %d[0, 0] : !xegpu.mem_desc<16x16xf16> -> vector<32x16xf16> // error: fits in [16, 16]
%r = xevm.blockload %p : (!llvm.ptr<1>) -> vector<16xi16> // error: 2, 4 or 8, but found 16
%r = {LOAD} : ({SURFACE_TYPES}) -> vector<4xi16> // error: 128 bits
%r = {MMA} : (vector<8xi16>, vector<8xi32>, vector<4xf32>) -> vector<8xf32> // error: an accumulator
""")
def test_mistakes(op):
    check_error(in_function(op))
