import pytest

from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid, errors

VALID = """
memref.alloc(%n)[%s] {alignment = 8} : memref<?x4xf32, strided<[4, 1], offset: ?>>
memref.alloca()[%s] : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
memref.realloc %m(%n) : memref<4xf32> to memref<?xf32>
memref.dealloc %m : memref<*xf32>
memref.load %m[%i, %j] : memref<4x?xf32>
memref.store %x, %m[%i] : memref<4xf32, 1>
memref.copy %a, %b : memref<4xf32> to memref<?xf32>
memref.dim %m, %i : memref<4xf32>
memref.prefetch %m[%i], write, locality<2>, instr : memref<4xf32>
memref.dma_start %a[%i, %j], %b[%i], %n, %tag[%i] : memref<4x4xf32>, memref<8xf32, 1>, memref<1xi32>
memref.dma_start %a[%i], %b[], %n, %tag[], %s, %p : memref<4xf32>, memref<f32, 2>, memref<i32>
memref.dma_wait %tag[%i], %n : memref<1xi32>
memref.assume_alignment %m, 16 : memref<4xf32>
memref.distinct_objects %a, %b : memref<4xf32>, memref<?xi32>
memref.atomic_rmw addf %x, %m[%i] : (f32, memref<4xf32>) -> f32
memref.atomic_rmw maxs %x, %m[%i] : (i32, memref<4xi32>) -> i32
memref.generic_atomic_rmw %m[%i] : memref<4xf32> { ^bb0(%old: f32): memref.atomic_yield %old : f32 } {note = 1}
memref.alloca_scope { }
memref.alloca_scope -> (f32) { memref.alloca_scope.return %x : f32 }
memref.cast %m : memref<4x2xf32> to memref<?x2xf32, strided<[2, 1], offset: ?>>
memref.cast %m : memref<1x2xf32, strided<[8, 1]>> to memref<1x2xf32, strided<[?, 1]>>
memref.cast %m : memref<4xf32, 1> to memref<*xf32, 1>
memref.memory_space_cast %m : memref<4xf32, 1> to memref<4xf32>
memref.subview %m[1, 2] [2, 2] [1, 2] : memref<4x8xf32> to memref<2x2xf32, strided<[8, 2], offset: 10>>
memref.subview %m[%i, 0, 0] [1, 1, %n] [1, 1, 1] : memref<4x2x8xf32, 1> to memref<1x?xf32, strided<[8, 1], offset: ?>, 1>
memref.subview %m[0, 0] [1, 4] [1, 1] : memref<?x?xf32> to memref<4xf32>
memref.subview %m[2] [2] [1] : memref<4xf32, affine_map<(i)[s] -> (i * 2 + s)>> to memref<2xf32, strided<[2], offset: ?>>
memref.reinterpret_cast %m to offset: [2], sizes: [4, %n], strides: [8, 1] : memref<*xf32> to memref<4x?xf32, strided<[8, 1], offset: 2>>
memref.reinterpret_cast %m to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<4xf32> to memref<2x2xf32>
memref.collapse_shape %m [[0, 1], [2]] : memref<2x4x?xf32> into memref<8x?xf32>
memref.collapse_shape %m [[0, 1, 2]] : memref<2x4x1xf32, strided<[8, 2, 1], offset: 1>> into memref<8xf32, strided<[2], offset: 1>>
memref.collapse_shape %m [[0, 1]] : memref<2x?xf32, strided<[?, 1]>> into memref<?xf32, strided<[?]>>
memref.collapse_shape %m [] : memref<1xf32, strided<[2]>> into memref<f32, strided<[]>>
memref.expand_shape %m [[0, 1]] output_shape [%n, 4] : memref<?xf32, strided<[2]>> into memref<?x4xf32, strided<[8, 2]>>
memref.expand_shape %m [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
memref.reshape %m(%s) : (memref<4x2xf32>, memref<1xi32>) -> memref<8xf32>
memref.view %m[%i][%n] : memref<64xi8> to memref<?x4xf32>
memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
memref.transpose %m (i, j) -> (j, i) : memref<?x4xf32, strided<[1, 8]>> to memref<4x?xf32, strided<[8, 1]>>
memref.extract_strided_metadata %m : memref<4xf32, 1> -> memref<f32, 1>, index, index, index
memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
memref.view %m[%i][] : memref<8xi8, strided<[1]>> to memref<2xf32>
memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<8xf32, strided<[1]>> into memref<2x4xf32>
memref.cast %m : memref<4xf32, affine_map<(i) -> (i floordiv 2 * 2 + i mod 2)>> to memref<4xf32, strided<[?]>>
"""  # noqa: E501

FAULTS = """
memref.alloc() : memref<?xf32> // error: expects 1 size operand
memref.alloc() : memref<4xf32, strided<[?]>> // error: expects 1 symbol operand
memref.realloc %m : memref<4xf32> to memref<8xf32, 1> // error: same memory space
memref.load %m[%i] : memref<4x4xf32> // error: expects 2 indices
memref.store %x, %m[] : memref<4xf32> // error: expects 1 index
memref.prefetch %m[%i], red, locality<2>, data : memref<4xf32> // error: 'read'
memref.dma_start %a[%i], %b[], %n, %t[] : memref<4xf32>, memref<4xf32>, memref<i32> // error: expects 1 index
memref.assume_alignment %m, 12 : memref<4xf32> // error: power of 2
memref.atomic_rmw addi %x, %m[] : (f32, memref<f32>) -> f32 // error: an integer for 'addi'
memref.generic_atomic_rmw %m[] : memref<f32> { ^bb0(%x: i32): memref.atomic_yield %y : f32 } // error: argument #0
memref.generic_atomic_rmw %m[] : memref<f32> { ^bb0(%x: f32): memref.atomic_yield %y : i32 } // error: operand #0
memref.alloca_scope -> (f32) { memref.alloca_scope.return } // error: expects 1 operand
memref.cast %m : memref<4xf32> to memref<4xf32, strided<[2]>> // error: layouts that agree
memref.cast %m : memref<4xf32> to memref<4xi32> // error: same element type
memref.memory_space_cast %m : memref<4xf32, 1> to memref<?xf32> // error: only in their memory space
memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32> // error: memref<2xf32, strided<[1], offset: 1>>
memref.subview %m[0, 0] [2, 1] [1, 1] : memref<4x4xf32> to memref<2xf32> // error: less any dimensions of size 1
memref.reinterpret_cast %m to offset: [1], sizes: [2], strides: [1] : memref<4xf32> to memref<2xf32> // error: offset
memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32> // error: not contiguous
memref.collapse_shape %m [] : memref<2xf32> into memref<f32> // error: only sizes of 1
memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<8xf32> into memref<2x4xf32> // error: size #1 to be 4
memref.view %m[%i][] : memref<64xi8> to memref<4xf32, strided<[2]>> // error: without a layout
memref.transpose %m (i, j) -> (i, i) : memref<4x4xf32> to memref<4x4xf32> // error: a permutation
memref.transpose %m (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32> // error: strided<[1, 8]>
memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index // error: expects 4 results
memref.get_global @missing : memref<4xf32> // error: no global '@missing'
memref.get_global @f : memref<4xf32> // error: it is a 'func.func'
memref.subview %m[0] [4] [1] : memref<8xf32, affine_map<(i) -> (i floordiv 2)>> to memref<4xf32> // error: have strides
"""

GLOBALS = """
memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 16}
memref.global @scratch : memref<2xi32, 1> = uninitialized
memref.global @outside : memref<f32>
%table = memref.get_global @table : memref<2xf32>
"""


def test_valid_ops():
    check_valid(in_functions(VALID) + GLOBALS)


@each_line(FAULTS)
def test_faults(op):
    check_error(in_function(op))


@pytest.mark.parametrize(
    "source",
    [
        "memref.global @g : memref<?xf32> // error: static shape",
        'memref.global @g : memref<2xf32> = "text" // error: a literal such as',
        "memref.global @g : memref<2xf32>\nmemref.get_global @g : memref<4xf32> // error: the type of '@g'",
        "memref.alloca() : memref<f32> // error: must stand inside a function",
    ],
)
def test_faults_outside_functions(source):
    check_error(source)


def test_an_unknown_attribute_may_be_a_layout():
    op = "memref.subview %m[1] [2] [1] : memref<4xf32, #acme.tiled<2>> to memref<2xf32, strided<[7]>>"
    assert errors(in_function(op)) == []
