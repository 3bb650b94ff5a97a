"""Triton's three dialects. Each line of a table is one op, in a kernel whose parameters are the values that it uses."""

import json
import re
import subprocess

import pytest

from mlird.ide.mlir.hover import hover
from mlird.view.generic import print_generic
from support.lone_ops import in_function, table
from support.mlir import analyse, at_cursor, check_error, errors, type_of
from support.oracles import python_with
from support.refusals import note_refusal
from support.xla import check_read_exactly, spelled_out

_READ_ALL = """
import json, sys, tempfile
from triton._C.libtriton import ir, nvidia

def read(source):
    context = ir.context()
    ir.load_dialects(context)
    nvidia.load_dialects(context)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(source)
        file.flush()
        try:
            return ir.parse_mlir_module(file.name, context).str_nodebug()
        except RuntimeError:
            return None

json.dump([read(source) for source in json.load(sys.stdin)], sys.stdout)
"""


def blocked(own, lanes, warps, order):
    return f"#ttg.blocked<{{sizePerThread = {own}, threadsPerWarp = {lanes}, warpsPerCTA = {warps}, order = {order}}}>"


WORDS = {
    "$LINE": blocked([1], [32], [4], [0]),
    "$PAIRS": blocked([2], [32], [4], [0]),
    "$ROWS": blocked([1, 128], [32, 1], [4, 1], [0, 1]),
    "$MMA": "#ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>",
    "$FLAT": "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory",
    "$PLAIN": "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>, #ttg.shared_memory",
    "$WIDE": "#ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>",
    "$SMEM": "#ttg.shared_memory",
    "$TMEM": "#ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>, #ttng.tensor_memory",
    "$COLUMNS": blocked([128, 1], [1, 32], [1, 4], [1, 0]),
    "$WMMA": "#ttg.amd_wmma<{version = 2, ctaLayout = {warp = [[0, 1], [1, 0]]}}>",
    "$ADD": "({ ^bb0(%x: f32, %y: f32): tt.reduce.return %x : f32 })",
}
WORDS = {
    "$BARRIER": "!ttg.memdesc<1xi64, $FLAT, mutable>",
    "$TILE": "!ttg.memdesc<128x128xf16, $WIDE, $SMEM, mutable>",
    "$DESC": "!tt.tensordesc<128x128xf16, $WIDE>",
    "$BYTES": "!ttg.memdesc<128x128xi8, $WIDE, $SMEM>",
    "$SCALES": "!ttg.memdesc<128x4xi8, #ttng.tensor_memory_scales_encoding<>, #ttng.tensor_memory>",
    "$SUMS": "!ttg.memdesc<128x128xf32, $TMEM, mutable>",
} | WORDS
LAUNCH = '{"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 32 : i32}'


def source_of(line):
    """A line with a CGALayout runs on as many CTAs as that needs."""
    blocks = re.search(r"CGALayout = \[(.*?\])\]", line.partition(" // ")[0])
    launch = LAUNCH
    if blocks:
        launch = LAUNCH.replace("= 1 : i32", f'= {2 ** blocks[1].count("[")} : i32, "ttng.two-ctas" = true')
    op, marker, words = line.partition(" // error: ")
    for word, text in WORDS.items():
        op = op.replace(word, text)
    kernel = in_function(spelled_out(op) + marker + words).replace("func.func", "tt.func")
    kernel = kernel.replace("\n  return\n", "\n  tt.return\n")
    return f"module attributes {launch} {{\ntt.func private @none()\n{kernel}}}\n"


VALID = table("""
%r = tt.make_range {end = 8 : i32, start = 4 : i32} : i32[4]
%r = tt.load %p, %m, %o : tensor<128x!tt.ptr<f32, "global">, $LINE>
%r = tt.unsplat %a : f32[1,1]
%r:2 = tt.split %a : f32[4,2] -> f32[4]
%r = tt.dot %a, %b, %c : f16[16,32] * f16[32,64] -> f32[16,64]
%r = tt.descriptor_load %d[%i, %i] : !tt.tensordesc<4x8xsi32> -> i32[4,8]
%r = "tt.reduce"(%a) <{axis = 0 : i32}> $ADD : (f32[4]) -> f32
%r = tt.expand_dims %a {axis = 1 : i32} : tensor<128xf32, #ttg.slice<{parent = $ROWS, dim = 1}>> ->
    tensor<128x1xf32, $ROWS>
%r = ttg.memdesc_subslice %a[64, 0] : $TILE -> !ttg.memdesc<64x128xf16, $WIDE, $SMEM, mutable, 128x128>
%r = tt.trans %a {order = array<i32: 1, 0>} : tensor<128x128xf32, $ROWS> -> tensor<128x128xf32, $COLUMNS>
%r = tt.splat %a : f32 -> tensor<32x32xf32, $WMMA>
%r = ttg.local_alloc : () -> !ttg.memdesc<3x8x64xf16, $WIDE, $SMEM, mutable>
%r = ttg.memdesc_subslice %a[0, 64] : $TILE -> !ttg.memdesc<128x64xf16, $WIDE, $SMEM, mutable, 128x128>
%r = ttg.local_alloc : () -> !ttg.memdesc<3x4x8xf16, #ttg.padded_shared<[8:+2] {order = [1, 0], shape = [4, 8]}>,
    $SMEM, mutable>
ttg.barrier local|global_read
%r = ttg.warp_specialize(%a) default { ttg.warp_yield %a : i32 } partition0(%b: i32) num_warps(1) {
    %c = tt.splat %b : i32 -> tensor<32xi32, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32],
    warpsPerCTA = [1], order = [0]}>> ttg.warp_return } : (i32) -> i32
ttg.warp_specialize() default { ttg.warp_yield } : () -> ()
%t = ttng.tc_gen5_mma %a, %a, %d[], %u, %u, %bar[%u] {is_async} : $TILE, $TILE, $SUMS, $BARRIER
%r, %t = ttng.tmem_load %d[%before] : $SUMS -> tensor<128x128xf32, $ROWS>
ttng.async_tma_copy_global_to_local %d[%i, %i] %to, %bar, %u : $DESC, $BARRIER -> $TILE
""")

FAULTY = table("""
%r = tt.splat %a : f32 -> tensor<4x4xf32, $LINE> // error: a layout of rank 1
%r = tt.splat %a : f32 -> tensor<64xf32, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [2],
    order = [0]}>> // error: num-warps = 4, but has a layout for 2 warps
%r = tt.bitcast %a : tensor<256xf32, $LINE> -> tensor<256xi32, $PAIRS> // error: expects one layout
%r = tt.make_range {end = 8 : i32, start = 0 : i32} : i32[4] // error: shape [8], but found [4]
%r = tt.unsplat %a : f32[2] // error: 1 element
%r = tt.broadcast %a : f32[2,1] -> f32[4,4] // error: only stretch sizes of 1
%r = tt.expand_dims %a {axis = 1 : i32} : f32[4] -> f32[1,4] // error: shape [4, 1]
%r = tt.reshape %a : f32[4] -> f32[2,4] // error: 8 elements of 4
%r = tt.trans %a {order = array<i32: 1, 0>} : f32[2,4] -> f32[2,4] // error: shape [4, 2]
%r = tt.join %a, %a : f32[4] -> f32[8] // error: shape [4, 2]
%r:2 = tt.split %a : f32[4,4] -> f32[4] // error: last size of 2
%r = tt.gather %a[%i] {axis = 0 : i32} : (f32[4,4], i32[2,8]) -> f32[2,8] // error: indices of shape [2, 4]
%r = tt.bitcast %a : f32 -> i16 // error: one width
%r = tt.fp_to_fp %a : f32 -> f16 // error: needs 'rounding'
%r = tt.dot %a, %b, %c : f16[16,32] * f16[16,64] -> f32[16,64] // error: multiply [16, 32] by [16, 64]
%r = tt.dot %a, %b, %c : f16[16,16] * f32[16,16] -> f32[16,16] // error: factors of one width
%r = tt.dot_scaled %a scale %s, %b, %c lhs = e2m1 rhs = bf16 {fastMath = false} : i8[32,32], i8[32,8] * bf16[64,32]
    -> f32[32,32] // error: one scale for each 16 or 32
%r = tt.descriptor_load %d[%i] : !tt.tensordesc<8xf16> -> f32[8] // error: elements of f16
%r = tt.descriptor_load %d[%i] : !tt.tensordesc<8xf16> -> f16[4] // error: the 8 elements
%r = tt.descriptor_gather %d[%x, %y] : (!tt.tensordesc<1x64xf16>, i32[8], i32) -> f16[16,64] // error: shape [8, 64]
%r = tt.call @none() : () -> i32 // error: expects 0 results
%c = arith.constant 0 : i32 tt.return %c : i32 ^next: // error: expects 0 operands
%r = "tt.reduce"(%a) <{axis = 0 : i32}> $ADD : (f32[4,8]) -> f32[4] // error: shape [8]
%r = "tt.reduce"(%a) <{axis = 0 : i32}> $ADD : (f16[4]) -> f16 // error: block argument #0 to have type f16
%r = "tt.map_elementwise"(%a) <{pack = 2 : i32}> ({ ^bb0(%x: f32): tt.map_elementwise.return %x : f32 })
    : (f32[4]) -> f32[4] // error: 2 block arguments
%r = "tt.map_elementwise"(%a) <{pack = 1 : i32}> ({ ^bb0(%x: f32): tt.store %p, %x : !tt.ptr<f32>
    tt.map_elementwise.return %x : f32 }) : (f32[4]) -> f32[4] // error: inside 'tt.map_elementwise'
%r = ttg.local_alloc : () -> !ttg.memdesc<4xf32, $FLAT> // error: must be mutable
%r = ttg.local_load %a : !ttg.memdesc<256xf32, $FLAT> -> tensor<128xf32, $LINE> // error: shape [256]
ttg.local_store %a, %b : tensor<128xf32, $LINE> -> !ttg.memdesc<128xf32, $FLAT> // error: writes to 'dst'
%r = ttg.local_atomic_scatter_rmw fadd, %b[%i], %a {axis = 0 : i32} : (!ttg.memdesc<128xf32, $FLAT>,
    tensor<128xf32, $LINE>, tensor<128xi32, $LINE>) -> tensor<128xf32, $LINE> // error: writes to 'dst'
%t = ttg.async_copy_global_to_local %p, %b : tensor<128x!tt.ptr<f32>, $LINE> -> <128xf32, $FLAT>
    // error: writes to 'result'
%r = ttg.memdesc_index %a[%i] : !ttg.memdesc<2x8xf32, $FLAT> -> !ttg.memdesc<4xf32, $FLAT> // error: shape [8]
%r = ttg.memdesc_subslice %a[0] : $TILE -> $TILE // error: 2 offsets
%r = ttg.memdesc_reinterpret %a : $TILE -> $SUMS // error: can't turn #ttg.shared_memory
ttg.warp_specialize() default { ttg.warp_yield } partition0() num_warps(3) { ttg.warp_return } : () -> ()
    // error: power of two
%r = ttg.warp_specialize() default { ttg.warp_yield } : () -> i32 // error: expects 1 operand
ttng.inval_barrier %b : !ttg.memdesc<1xi32, $FLAT, mutable> // error: vector of i64
ttng.init_barrier %b, 0 : $BARRIER // error: at least 1
ttng.async_tma_copy_global_to_local %d[%i, %i] offsets = [%o] %to, %bar, %u : $DESC, $BARRIER -> $TILE
    // error: 0 offsets
ttng.async_tma_copy_global_to_local %d[%i] %to, %bar, %u : $DESC, $BARRIER -> $TILE // error: 2 coordinates
ttng.async_tma_copy_global_to_local %d[%i, %i] %to, %bar, %u : $DESC, $BARRIER ->
    !ttg.memdesc<128x128xf16, $PLAIN, mutable> // error: swizzled_shared
ttng.async_tma_reduce inc, %d[%i, %i] %from : $DESC, $TILE // error: 'inc' on f16
ttng.cluster_barrier // error: needs a cluster
ttng.tmem_copy %a, %b : $TILE, !ttg.memdesc<128x128xf16, $TMEM> // error: writes to 'dst'
ttng.tc_gen5_mma %a, %b, %d, %u, %u : $TILE, !ttg.memdesc<64x128xf16, $WIDE, $SMEM>, $SUMS // error: can't multiply
ttng.tc_gen5_mma %a, %a, %d, %u, %u : !ttg.memdesc<128x128xbf16, $WIDE, $SMEM>, !ttg.memdesc<128x128xbf16, $WIDE,
    $SMEM>, !ttg.memdesc<128x128xf16, $TMEM, mutable> // error: accumulator of f32
%r = ttng.warp_group_dot %a, %b, %c : tensor<128x128xf16, #ttg.dot_op<{opIdx = 0, parent = $MMA, kWidth = 1}>> *
    $TILE -> tensor<128x128xf32, $MMA> // error: kWidth = 2
%r = ttng.tmem_load %d {abs = true} : $SUMS -> tensor<128x128xf32, $ROWS> // error: needs 'redOp'
%r = ttng.packed_arith add %a : (tensor<256xf32, $PAIRS>) -> tensor<256xf32, $PAIRS> // error: 2 operands
""")


def shared(size, blocks):
    layout = f"#ttg.swizzled_shared<{{vec = 1, perPhase = 1, maxPhase = 1, order = [0], CGALayout = {blocks}}}>"
    return f"!ttg.memdesc<{size}xi64, {layout}, $SMEM, mutable>"


def wide(blocks):
    return WORDS["$WIDE"].replace("}>", f", CGALayout = {blocks}}}>")


def sums(shape, keys):
    return f"!ttg.memdesc<{shape}, #ttng.tensor_memory_encoding<{keys}>, #ttng.tensor_memory, mutable>"


GATHER = "ttng.async_tma_gather %d[%x, %i] %to, %bar, %u"
FAULTY += table(f"""
%r = tt.splat %a : f32 -> tensor<0xf32, $LINE> // error: no elements
%r = tt.expand_dims %a {{axis = 0 : i32}} : tensor<128xf32, #ttg.slice<{{parent = $ROWS, dim = 1}}>> ->
    tensor<1x128xf32, $ROWS> // error: slice<{{dim = 0
%r = tt.trans %a {{order = array<i32: 1, 0>}} : tensor<128x128xf32, $ROWS> -> tensor<128x128xf32, $ROWS>
    // error: the lanes of its result must step by [[0, 1], [0, 2]
%r:2 = tt.split %a : tensor<128x2xf32, $ROWS> -> tensor<128xf32, $PAIRS> // error: keeps each element in its thread
%r = tt.cat %a, %a : f32[4] -> f32[4] // error: 8 elements
%r = tt.dot_scaled %a scale %s, %b, %c lhs = e2m1 rhs = bf16 {{fastMath = false}} : i8[32,32], i8[16,2] * bf16[64,32]
    -> f32[32,32] // error: 32 rows in 'a_scale'
%r = tt.descriptor_gather %d[%x, %y] : (!tt.tensordesc<1x64xf16>, i32[4], i32) -> f16[4,64] // error: at least 8
%r = ttg.local_load %a : !ttg.memdesc<128x128xf32, $FLAT> -> tensor<128x128xf32, $ROWS> // error: layout's rank 1
%r = ttg.local_alloc : () -> !ttg.memdesc<4xf32, $FLAT, mutable, 8> // error: a part of [8]
%r = ttg.local_gather %b[%i] {{axis = 1 : i32}} : !ttg.memdesc<128xf32, $FLAT>, tensor<128xi32, $LINE> ->
    tensor<128xf32, $LINE> // error: an axis from 0 to 0
%r = ttg.fp4_to_fp %a {{axis = 0 : i32}} : i8[4] -> f16[4] // error: shape [8]
%r = ttg.memdesc_subslice %a[32, 0] : $TILE -> !ttg.memdesc<64x128xf16, $WIDE, $SMEM, mutable, 128x128>
    // error: a multiple of 64
%r = ttg.memdesc_subslice %a[128, 0] : $TILE -> !ttg.memdesc<64x128xf16, $WIDE, $SMEM, mutable, 128x128>
    // error: take 64 from 128 on
%r = ttg.memdesc_reinterpret %a : !ttg.memdesc<8xf16, $FLAT> -> !ttg.memdesc<8xf32, $FLAT>
    // error: 32 bytes of one of 16
ttng.inval_barrier %b : !ttg.memdesc<2xi64, $FLAT, mutable> // error: at most 1 word
ttng.tc_gen5_commit %b : {shared(1, [[2], [1]])} // error: CGALayout = [[1], [2]]
ttng.clc_try_cancel %r, %b : {shared(2, [[1]])}, {shared(1, [[1]])} // error: only zeros
ttng.clc_try_cancel %r, %b : {shared(2, [[0]])}, $BARRIER // error: num-ctas = 2, but has a layout for 1 CTA
ttng.async_tma_copy_global_to_local %d[%i, %i] %to, %bar, %u : !tt.tensordesc<128x128xf16>, {shared(1, [[0], [0]])} ->
    !ttg.memdesc<128x128xf16, {wide([[1, 0], [2, 0]])}, $SMEM, mutable> // error: [[1], [2]] or [[0], [1]]
ttng.async_tma_copy_global_to_local %d[%i, %i] %to, %bar, %u {{multicast}} : $DESC, $BARRIER -> $TILE
    // error: a CGALayout that repeats it
ttng.async_tma_copy_local_to_global %d[%i, %i] %from : !tt.tensordesc<64x128xf16, $WIDE>, $TILE
    // error: the 8,192 elements
{GATHER} : !tt.tensordesc<1x128xf16, $WIDE>, tensor<128xi32, $LINE>, i32, $BARRIER, $TILE, i1 // error: same offsets
{GATHER} : !tt.tensordesc<1x128xf16>, tensor<128xi32, #ttg.slice<{{dim = 0, parent =
    {blocked([1, 4], [32, 1], [1, 4], [1, 0]).replace("}>", ", CGALayout = [[0, 1]]}>")}}}>>, i32, {shared(1, [[1]])},
    !ttg.memdesc<128x128xf16, {wide([[0, 1]])}, $SMEM, mutable>, i1 // error: split like its rows
ttng.tmem_copy %a, %b : !ttg.memdesc<128x64xf32, $WIDE, $SMEM>, $SUMS // error: a target of shape [128, 64]
ttng.tensormap_create %p, %p, [%i], [%i, %i], [], [%i] {{elem_type = 1 : i32, fill_mode = 0 : i32,
    interleave_layout = 0 : i32, swizzle_mode = 0 : i32}} : (!tt.ptr<i8>, !tt.ptr<i8>, i32, i32, i32, i32) -> ()
    // error: 1 value in 'global_dim'
ttng.tc_gen5_mma %a, %a, %d, %u, %u : $TILE, $TILE, !ttg.memdesc<128x128xf16, $TMEM, mutable> // error: colStride = 2
ttng.tc_gen5_mma %a, %a, %d, %u, %u : $TILE, $TILE, !ttg.memdesc<128x256xf32, $TMEM, mutable>
    // error: accumulator of shape [128, 128]
ttng.tc_gen5_mma %a, %b, %d, %u, %u : $TILE, !ttg.memdesc<128x128xf16, $PLAIN>, $SUMS // error: read 'b' from
ttng.tc_gen5_mma_scaled %a, %a, %d, %s, %s, %u, %u lhs = e2m1 rhs = e4m3 : $BYTES, $BYTES, $SUMS, $SCALES, $SCALES
    // error: multiply [128, 256] by [128, 128]
ttng.tc_gen5_mma_scaled %a, %a, %d, %s, %s, %u, %u lhs = e4m3 rhs = e4m3 : $BYTES, $BYTES,
    {sums("128x128xf32", "blockM = 64, blockN = 128, colStride = 1")}, $SCALES, $SCALES // error: blockM = 128
%r = ttng.warp_group_dot %a, %b, %c : !ttg.memdesc<32x128xf16, $WIDE, $SMEM> * $TILE -> tensor<32x128xf32, $MMA>
    // error: a multiple of [64, 8]
%r = ttng.tmem_load %d : !ttg.memdesc<2x128x128xf32, $TMEM> -> f32[2,128,128] // error: of rank 2
%r = ttng.tmem_subslice %d {{offset = 128 : i32}} : $SUMS -> !ttg.memdesc<128x64xf32, $TMEM, mutable, 128x128>
    // error: take 64 from 128 on
%r = ttng.packed_arith add %a, %b : (tensor<256xf32, $PAIRS>, tensor<512xf32, $PAIRS>) -> tensor<256xf32, $PAIRS>
    // error: operand #1 to have the shape [256]
""")

WRONG_SPELLINGS = {
    "!ttg.memdesc<64x16xf16, $WIDE, $SMEM>": "a swizzle of 128 bytes needs 64 elements, but found rows of 16",
    f"!ttg.memdesc<64x64xf16, {wide([[0, 1]])}, $SMEM>": "rows of 32",
    "!ttg.memdesc<0xf32, $FLAT>": "above 0",
    "!ttg.memdesc<4x3xf32, $PLAIN>": "powers of two after the first",
    "!ttg.memdesc<8xf32, $FLAT, 4>": "a part of the allocation [4]",
    "!ttg.memdesc<8xf32, $LINE, $SMEM>": "found a blocked one",
    "!ttg.memdesc<64x64xf16, $WIDE, #ttng.tensor_memory>": "expected #ttg.shared_memory",
    "!ttg.memdesc<64x128xf32, $TMEM>": "at least blockM = 128 rows",
    sums("128x128xf32", "blockM = 128, blockN = 128, colStride = 2"): "at most 32 bits",
    "!ttg.memdesc<128x4xf32, #ttng.tensor_memory_scales_encoding<>, #ttng.tensor_memory>": "scales of 8 bits",
    "!ttg.memdesc<8xf32, #ttg.shared_linear<{offset = [[1], [2]]}, alignment = 16>, $SMEM>": "its layout, [4]",
    "#ttg.shared_linear<{offset = [[1]]}, alignment = 3>": "an alignment that is a power of two",
    "#ttg.padded_shared<[4:+2, 4:+4] {order = [0], shape = [8]}>": "only once",
    "#ttg.padded_shared<[4:+2] {order = [0], shape = [8, 8]}>": "one length",
    "#ttg.padded_shared<[4:+2] {offset = [[1], [0]], block = []}>": "no basis of zeros",
    "#ttg.dot_op<{opIdx = 1, parent = $MMA, kWidth = 2}>": "opIdx = 0",
    "#ttg.dot_op<{opIdx = 0, parent = $MMA}>": "expected a kWidth",
    "#ttg.dot_op<{opIdx = 0, parent = $WMMA, kWidth = 2}>": "among [4, 8, 16]",
    "#ttg.amd_wmma<{version = 1, ctaLayout = {warp = [[0, 1]]}, instrShape = [16, 16, 32]}>": "for version 1",
    "#ttg.amd_mfma<{version = 3, warpsPerCTA = [1, 1], instrShape = [8, 8, 8]}>": "but found [8, 8]",
    "#ttng.tensor_memory_encoding<blockM = 64, blockN = 8, colStride = 3>": "among [1, 2, 4]",
    "!tt.ptr<index>": "integers or floats",
    "!ttng.tensordesc_im2col<4xf16>": "rank 2",
    "!ttg.memdesc<2x2x4xf32, $FLAT>": "rank 1 or 2",
    blocked([3], [32], [4], [0]): "powers of two in 'sizePerThread'",
    blocked([1], [32], [4], [1]): "each of 1 dimensions once",
    blocked([1, 1], [32], [4], [0]): "one length",
    "#ttg.blocked<{sizePerThred = [1]}>": "did you mean 'sizePerThread'",
    "#ttg.slice<{dim = 2, parent = $ROWS}>": "drop dimension 2",
    "#ttg.dot_op<{opIdx = 2, parent = $ROWS}>": "0 or 1",
    "#ttg.dot_op<{parent = $ROWS}>": "'opIdx = ...'",
    "#ttg.linear<{register = [[1], [1]], lane = [], warp = [], block = []}>": "but found [1, 1]",
    "#ttg.nvmma_shared<{swizzlingByteWidth = 16, elementBitWidth = 8}>": "0, 32, 64 or 128",
    "#ttg.padded_shared<[3:+2] {order = [0], shape = [8]}>": "powers of two",
    "#ttng.tensor_memory_encoding<blockM = 32, blockN = 8, colStride = 1>": "64 or 128",
}
FAULTY += [f"%r = arith.constant {{a = {text}}} true // error: {words}" for text, words in WRONG_SPELLINGS.items()]


@pytest.mark.parametrize("line", VALID, ids=lambda line: line[:40])
def test_valid(line):
    check_read_exactly(source_of(line))


@pytest.mark.parametrize("line", FAULTY, ids=lambda line: line.partition("// error: ")[2])
def test_faulty(line):
    check_error(source_of(line), oracle=None)


@pytest.mark.skipif(not python_with("triton"), reason="needs MLIRD_ORACLE_PYTHON, with the triton of oracles.txt")
def test_triton_agrees():
    valid = list(map(source_of, VALID))
    printed = [print_generic(source, analyse("").registry) for source in valid]
    sources = json.dumps([*valid, *printed, *map(source_of, FAULTY)])
    done = subprocess.run([python_with("triton"), "-c", _READ_ALL], input=sources, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    answers, count = json.loads(done.stdout), len(valid)
    assert [line for line, answer in zip(VALID, answers, strict=False) if answer is None] == []
    assert answers[:count] == answers[count : 2 * count]
    assert [line for line, answer in zip(FAULTY, answers[2 * count :], strict=True) if answer] == []


def test_a_load_gives_what_its_pointers_point_to():
    assert type_of(source_of("%r = tt.load %p : tensor<128x!tt.ptr<f16>, $LINE>"), "%r") == (
        f"tensor<128xf16, {WORDS['$LINE']}>"
    )


@pytest.mark.parametrize(
    "line",
    table("""
%r = tt.load %p {boundaryCheck = array<i32: 0>} : !tt.ptr<f16[64,64], 1>
%r = tt.load %p evictionPolicy = evict_last : !tt.ptr<f32>
%r = tt.descriptor_load %d[%i] : !tt.tensordesc<f16[8]> -> f16[8]
%r = tt.splat %a : f32 -> tensor<128xf32, #ttg.blocked<{sizePerThread = [1], CTAsPerCGA = [1], order = [0]}>>
%r = tt.trans %a {order = array<i32: 1, 0>} : !tt.memdesc<8x4xf16, $PLAIN> -> !tt.memdesc<4x8xf16, $PLAIN>
%r = ttg.async_commit_group %t
%r = ttng.tmem_subslice %a {N = 0 : i32} : $SUMS -> $SUMS
%t = ttng.async_tma_copy_local_to_global %d[%i, %i] %from : $DESC, $TILE -> !ttg.async.token
%r = tt.fp_to_fp %a, rbits = %b : i32, rounding = rs : f32 -> f16
"""),
)
def test_text_of_another_version_or_a_fork_is_no_error(line):
    source = source_of(line)
    # The parameters' types are guesses where the op is not read, so the values come from nowhere instead.
    unbound = re.sub(r"@f\(.*", "@f() {", source)
    assert {code for _, code, _ in errors(unbound)} == {"undefined-value"}


def test_an_odd_size_is_a_warning_since_forks_allow_it():
    analysis = analyse(source_of("%r = tt.splat %a : f32 -> f32[48]"))
    [warning] = [each for each in analysis.diagnostics() if each.code == "op-rule"]
    assert (warning.severity.name, "48 elements" in warning.message) == ("WARNING", True)
    note_refusal(analysis, warning)


def test_hover_explains_a_blocked_layout():
    layout = blocked([1, 4], [8, 4], [4, 1], [1, 0])
    text = hover(*at_cursor(f"tt.func @f(%$0a: tensor<64x16xf32, {layout}>) {{\n  tt.return\n}}")).markdown
    assert "**Tile 32×16**" in text and "**8 elements**, as the tile repeats 2×1 times" in text
    assert "\n T0  T1  T2  T3\n T4  T5  T6  T7\n" in text


def test_can_be_turned_off():
    source = "tt.func @f() {\n  %r = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<4xi32>\n  tt.return\n}"
    assert (len(errors(source)), errors(source, without=["tt"])) == (1, [])
