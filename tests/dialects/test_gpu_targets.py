"""The nvvm, rocdl, amdgpu, nvgpu, dlti and ptr dialects."""

import pytest

from support.lone_ops import each_line
from support.mlir import check_error, check_valid, errors, type_of

POINTER = "!ptr.ptr<#ptr.generic_space>"
PAIR = "!llvm.struct<(vector<2xf16>, vector<2xf16>)>"
QUAD = "!llvm.struct<(f32, f32, f32, f32)>"
HALVES = "(vector<2xf16>, vector<2xf16>, vector<2xf16>)"
SCALING = (
    "multiplicandAPtxType = #nvvm.mma_type<e2m1>, multiplicandBPtxType = #nvvm.mma_type<e2m1>, "
    "scaleVecSize = #nvvm.scale_vec_size<x2>, blockScaleFormat = #nvvm.block_scale_format<ue8m0>, "
    "kind = #nvvm.block_scale_kind<mxf4>"
)


def in_function(body):
    return f"""
        func.func @f(%i: i32, %j: i16, %n: index, %f: f32, %c: i1, %h: vector<2xf16>, %r: vector<4xi32>,
            %v: vector<4xf32>, %m: memref<8xf32>, %s: memref<8xf32, 3>, %p: {POINTER}, %t: vector<2x2xf16>) {{
          {body}
          return
        }}
    """


@pytest.mark.parametrize(
    "body",
    [
        f"""
        %0 = nvvm.mma.sync A[%h, %h] B[%h] C[%h, %h] {{layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>,
          shape = #nvvm.shape<m = 16, n = 8, k = 8>}} : {HALVES} -> {PAIR}
        %1 = nvvm.mma.sp.sync A[%h, %h] B[%h, %h] C[%h, %h] sparseMetadata[%i] selector[%i]
          {{shape = #nvvm.shape<m = 16, n = 8, k = 16>}} : {HALVES} -> {PAIR}
        %2 = nvvm.mma.block_scale A[%i, %i, %i, %i] B[%i, %i] C[%f, %f, %f, %f] scaleA[%i, %j, %j] scaleB[%i, %j, %j]
          {{shape = #nvvm.shape<m = 16, n = 8, k = 64>, {SCALING}}} : (i32, i32, f32) -> {QUAD}
        %3 = nvvm.mma.sp.block_scale A[%i, %i, %i, %i] B[%i, %i, %i, %i] C[%f, %f, %f, %f] sparseMetadata[%i]
          selector[%i] scaleA[%i, %j, %j] scaleB[%i, %j, %j]
          {{shape = #nvvm.shape<m = 16, n = 8, k = 128>, {SCALING}}} : (i32, i32, f32) -> {QUAD}
        %4 = nvvm.shfl.sync bfly %i, %f, %i, %i {{return_value_and_is_valid}} : f32 -> !llvm.struct<(f32, i1)>
        %5 = nvvm.vote.sync ballot %i, %c -> i32
        %6 = nvvm.match.sync all %i, %i : i32 -> !llvm.struct<(i32, i1)>
        %7 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 32> : i32
        """,
        """
        %0 = rocdl.raw.buffer.load %r, %i, %i, %i : f32
        rocdl.raw.buffer.store %v, %r, %i, %i, %i : vector<4xf32>
        rocdl.raw.buffer.atomic.fadd %f, %r, %i, %i, %i : f32
        rocdl.raw.buffer.atomic.umin %i, %r, %i, %i, %i : i32
        """,
        """
        %0 = amdgpu.mfma 16x16x4 %f * %f + %v blgp = none : f32, f32, vector<4xf32>
        %1 = amdgpu.raw_buffer_load %m[%i] sgprOffset %i : memref<8xf32>, i32 -> f32
        %2 = amdgpu.fat_raw_buffer_cast %m resetOffset
          : memref<8xf32> to memref<8xf32, #amdgpu.address_space<fat_raw_buffer>>
        """,
        """
        %0 = nvgpu.device_async_copy %m[%n], %s[%n], 4 : memref<8xf32> to memref<8xf32, 3>
        %1 = nvgpu.device_async_create_group %0
        %2 = nvgpu.ldmatrix %s[%n] {numTiles = 4 : i32, transpose = false} : memref<8xf32, 3> -> vector<4x1xf32>
        %3 = nvgpu.mbarrier.create -> !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
        """,
        f"""
        %0 = ptr.ptr_add nusw %p, %r : {POINTER}, vector<4xi32>
        %1 = ptr.load volatile %p : {POINTER} -> i32
        %2 = ptr.ptr_add %p, %n : {POINTER}, index
        """,
        """
        builtin.module attributes {
          dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>, i64 = dense<64> : vector<2xi64>>,
          dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cache" = 4096>>,
          dlti.map = #dlti.map<"a" = #dlti.map<>>
        } {}
        """,
    ],
)
def test_valid(body):
    check_valid(in_function(body))


def test_moved_pointers_take_the_shape_of_the_offsets():
    assert type_of(in_function(f"%0 = ptr.ptr_add %p, %r : {POINTER}, vector<4xi32>"), "%0") == f"vector<4x{POINTER}>"


@pytest.mark.parametrize(
    "line",
    [
        "%0 = nvvm.mma.sync A[%f] B[%f] C[%f] : (f32, f32) -> f32 // error: each of A, B and C",
        "%0 = nvvm.vote.sync any %i, %c -> i32 // error: i1",
        "%0 = nvvm.shfl.sync bfly %i, %f, %i, %i : f32 -> i32 // error: f32",
        "nvvm.setmaxregister increase 30 // error: multiple of 8",
        "%0 = rocdl.raw.buffer.load %r, %i, %i : f32 // error: 3 values",
        "%0 = amdgpu.raw_buffer_load %m[%i, %i] : memref<8xf32>, i32, i32 -> f32 // error: 1 index",
        "%0 = amdgpu.raw_buffer_load %s[%i] : memref<8xf32, 3>, i32 -> f32 // error: global memory",
        "%0 = amdgpu.mfma 32x32x2 %f * %f + %v blgp = none : f32, f32, vector<4xf32> // error: 16 values",
        "%0 = nvgpu.device_async_copy %m[%n], %m[%n], 4 : memref<8xf32> to memref<8xf32> // error: shared memory",
        "%0 = nvgpu.mma.sync (%t, %t, %t) {mmaShape = [16, 8, 16]} "
        ": (vector<2x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<2x2xf16> // error: 8 elements",
        f"%0 = ptr.load %p alignment = 3 : {POINTER} -> i32 // error: power of two",
        '"a.b"() {map = #dlti.map<"a" 1>} : () -> () // error: expected \'=\'',
    ],
)
def test_mistakes(line):
    check_error(in_function(line))


@each_line("""
nvvm.convert.f32x2.to.f6x2 %f, %f : i16 (f8E5M2) // error: f6E2M3FN or f6E3M2FN
nvvm.barrier #nvvm.reduction<and> // error: a kind of reduction and a predicate
amdgpu.fat_raw_buffer_cast %m : memref<8xf32> to memref<8xf32> // error: fat_raw_buffer
amdgpu.gather_to_lds %m[%n], %m[%n] : f32, memref<8xf32>, memref<8xf32> // error: shared memory
""")
def test_unsupported_variants(op):
    check_error(in_function(op))


def test_registers_hold_the_matrices():
    layout = "layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>"
    op = f"nvvm.mma.sync A[%h, %h] B[%h] C[%h, %h] {{{layout}, shape = #nvvm.shape<m = 16, n = 8, k = 16>}}"
    check_error(in_function(f"{op} : {HALVES} -> {PAIR} // error: 4 registers in 'A'"))


@pytest.mark.parametrize(("count", "words"), [(2, "struct<(i32, i32)>"), (3, "1, 2 or 4")])
def test_a_matrix_is_loaded_into_its_registers(count, words):
    check_error(f"""
        func.func @f(%p: !llvm.ptr<3>) {{
          nvvm.ldmatrix %p {{num = {count} : i32, layout = #nvvm.mma_layout<row>, // error: {words}
              eltType = #nvvm.ld_st_matrix_elt_type<b16>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>}}
              : (!llvm.ptr<3>) -> i32
          return
        }}
    """)


def test_a_scheduling_mask_is_a_number_or_a_later_versions_word():
    check_valid("rocdl.sched.barrier 8")
    assert errors("rocdl.sched.barrier none") == []


def test_transfers_through_workgroup_memory_have_fixed_sizes():
    gather = "amdgpu.gather_to_lds %m[%n], %s[%n] : {}, memref<8xf32>, memref<8xf32, 3>"
    check_valid(in_function(gather.format("vector<4xf32>")))
    check_error(in_function(gather.format("vector<2xf32>") + " // error: has 64"))
    load = "amdgpu.transpose_load %s[%n] : memref<8xf32, 3> -> {}"
    check_valid(in_function(load.format("vector<4xf16>")))
    check_error(in_function(load.format("vector<8xf16>") + " // error: expects 4 elements"))
