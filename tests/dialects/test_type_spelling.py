"""Dialects' types and attributes: their one spelling, and their misspelt names."""

import pytest

from support.mlir import ORACLE, analyse, check_error, check_valid, errors, errors_of, run_oracle, type_of


def defining(written):
    return f'%x = "a.b"() : () -> {written}'


def sparse(shape, body):
    return f"tensor<{shape}, #sparse_tensor.encoding<{{ {body} }}>>"


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        (
            sparse("?x?xf64", "crdWidth = 8, posWidth = 0, map = (r, c) -> (c : dense, r : compressed),"),
            sparse("?x?xf64", "map = (d0, d1) -> (d1 : dense, d0 : compressed), crdWidth = 8"),
        ),
        (
            sparse("?x?xf32", "map = (r, c) -> (r : compressed(nonordered, nonunique), c : singleton(soa))"),
            sparse("?x?xf32", "map = (d0, d1) -> (d0 : compressed(nonunique, nonordered), d1 : singleton(soa))"),
        ),
        (
            sparse(
                "8xf32", "map = {a, b} (i = a * 4 + b) -> (a = i floordiv 4 : dense, b = i mod 4 : structured[2,4])"
            ),
            sparse("8xf32", "map = (d0) -> (d0 floordiv 4 : dense, d0 mod 4 : structured[2, 4])"),
        ),
        (
            sparse("8xf32", "map = [n](i) -> (i + n : dense, i : dense), explicitVal = 0.5 : f32"),
            sparse("8xf32", "map = [s0](d0) -> (d0 + s0 : dense, d0 : dense), explicitVal = 5.000000e-01 : f32"),
        ),
        ("!quant.uniform<i8<-128:127>:f32, 0.25:0>", "!quant.uniform<i8:f32, 2.500000e-01>"),
        (
            "!quant.uniform<u4<1:15>:f32:0, {2.0:3,0.1234567}>",
            "!quant.uniform<u4<1:15>:f32:0, {2.000000e+00:3,0.1234567}>",
        ),
        (
            "!xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<memory_space = global, array_length = 1>>",
            "!xegpu.tensor_desc<8x16xf16>",
        ),
        (
            "!xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<boundary_check = true, array_length = 2>>",
            "!xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2 : i64>>",
        ),
        (
            "!xegpu.tensor_desc<16xf16, #xegpu.layout<lane_data = [1], lane_layout = [16]>>",
            "!xegpu.tensor_desc<16xf16, #xegpu.layout<lane_layout = [16], lane_data = [1]>>",
        ),
        ("!nvgpu.mbarrier.group<num_barriers = 1, memorySpace = 3>", "!nvgpu.mbarrier.group<memorySpace = 3 : i64>"),
    ],
)
def test_types_are_spelled_as_mlir_prints_them(written, printed):
    source = defining(written)
    assert type_of(source, "%x") == printed
    check_valid(f'{source}\n"a.c"(%x) : ({printed}) -> ()')
    if ORACLE:
        assert printed in run_oracle(source).stdout


@pytest.mark.parametrize(
    ("shape", "body", "words"),
    [
        ("4x4xf32", "map = (i) -> (i : dense)", "is for rank 1"),
        ("4xf32", "map = (i) -> (i : dense), explicitVal = 1 : i32", "of the element type f32"),
        ("4xf32", "map = (i) -> (i : singleton)", "before the first 'singleton'"),
        ("4xf32", "map = (i) -> (i : dense(nonunique))", "no properties"),
        ("4xf32", "map = (i) -> (i : compressed(soa))", "'soa' only"),
        ("4x4xf32", "map = (i, j) -> (i : dense, j : batch)", "before all others"),
    ],
)
def test_faulty_sparse_encodings(shape, body, words):
    check_error(f"{defining(sparse(shape, body))} // error: {words}")


@pytest.mark.parametrize(
    ("written", "marked", "suggestion"),
    [
        ("!llvm.structx<(i32)>", "!llvm.structx", "!llvm.struct"),
        ("!llvm.vodi", "!llvm.vodi", "!llvm.void"),
        ("!transform.anyop", "!transform.anyop", "!transform.any_op"),
        ("!gpu.async.tokn", "!gpu.async.tokn", "!gpu.async.token"),
        ("tensor<f32, #arith.fastmth<fast>>", "#arith.fastmth", "#arith.fastmath"),
        ("tensor<f32, #gpu<dims x>>", "dims", "dim"),
    ],
)
def test_a_near_miss_is_one_error_with_a_fix(written, marked, suggestion):
    source = f'{defining(written)} // error: did you mean\n"a.c"(%x) : ({written.replace(marked, suggestion)}) -> ()'
    check_error(source)
    assert errors(source)[0][2] == marked
    assert errors_of(analyse(source))[0].suggestion == suggestion


@pytest.mark.parametrize("written", ["!llvm.vec<4 x ptr>", "!transform.my_handle", "!mine.ptrx", "!llvm.x87_amx"])
def test_a_name_of_another_version_or_project_is_no_error(written):
    assert errors(defining(written)) == []


@pytest.mark.parametrize(
    "attribute",
    ["array<i1: 1> // error: 'true' or 'false'", "array<i8: true> // error: a number", "array<i4: 1> // error: bytes"],
)
def test_faulty_dense_arrays(attribute):
    check_error(f'"a.b"() {{a = {attribute}\n}} : () -> ()')
