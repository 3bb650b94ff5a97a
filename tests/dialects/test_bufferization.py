from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid, type_of

VALID = """
bufferization.alloc_tensor(%n) size_hint = %i {memory_space = 1} : tensor<?x4xf32>
bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
bufferization.clone %m : memref<4xf32> to memref<4xf32>
bufferization.dealloc (%a, %b : memref<4xf32>, memref<*xi8>) if (%c, %d) retain (%k : memref<2xf32>)
bufferization.dealloc
bufferization.dealloc_tensor %t : tensor<4xf32>
bufferization.materialize_in_destination %s in %t : (tensor<?xf32>, tensor<4xf32>) -> tensor<4xf32>
bufferization.materialize_in_destination %s in restrict writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
bufferization.to_buffer %t read_only : tensor<4x?xf32> to memref<4x?xf32, strided<[?, 1]>>
bufferization.to_tensor %m restrict writable : memref<*xf32> to tensor<*xf32>
bufferization.to_tensor %m : memref<*xf32> to tensor<f32>
"""

FAULTS = """
bufferization.alloc_tensor() : tensor<?xf32> // error: expects 1 size operand
bufferization.alloc_tensor(%n) copy(%t) : tensor<?xf32> // error: no size operands
bufferization.dealloc (%a : memref<4xf32>) if (%c, %d) // error: expects 1 condition
bufferization.materialize_in_destination %s in %m : (tensor<4xf32>, memref<4xf32>) -> () // error: 'writable'
bufferization.materialize_in_destination %s in %t : (tensor<4xf32>, tensor<4xf32>) -> () // error: 1 result
bufferization.to_tensor %m : memref<4xf32> to tensor<?xf32> // error: the same shape
"""


def test_valid_ops():
    check_valid(in_functions(VALID))


@each_line(FAULTS)
def test_faults(op):
    check_error(in_function(op))


def test_dealloc_gives_a_condition_for_each_retained_memref():
    op = "%q, %r = bufferization.dealloc retain (%a, %b : memref<f32>, memref<i8>)"
    assert type_of(in_function(op), "%r") == "i1"
