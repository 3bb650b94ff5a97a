import pytest

from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid, errors, type_of

VALID = """
tensor.extract %t[%i, %j] : tensor<4x?xf32>
tensor.extract %t[] : tensor<i32>
tensor.insert %x into %t[%i] : tensor<4xf32>
tensor.extract_slice %t[0, %i, 2] [1, 4, %n] [1, 2, 1] : tensor<8x16x4xf32> to tensor<4x?xf32>
tensor.extract_slice %t[3, 1] [2, 3] [-1, 1] : tensor<4x4xf32> to tensor<2x3xf32>
tensor.extract_slice %t[2] [0] [1] : tensor<4xf32> to tensor<0xf32>
tensor.extract_slice %t[] [] [] : tensor<f32> to tensor<f32>
tensor.insert_slice %s into %t[1, 2] [1, 2] [1, 1] : tensor<2xf32> into tensor<2x4xf32>
tensor.empty(%n) : tensor<?x4xf32>
tensor.splat %x[%n] : tensor<2x?xf32>
tensor.from_elements %x, %y : tensor<2x1xi32>
tensor.from_elements %x : tensor<1xf32>
tensor.cast %t : tensor<4x?xf32> to tensor<?x8xf32>
tensor.cast %t : tensor<*xf32> to tensor<2xf32>
tensor.bitcast %t : tensor<4xf32> to tensor<?xi32>
tensor.dim %t, %i : tensor<4xf32>
tensor.rank %t : tensor<*xf32>
tensor.reshape %t(%s) : (tensor<4x2xf32>, tensor<1xi32>) -> tensor<8xf32>
tensor.reshape %t(%s) : (tensor<?xf32>, tensor<?xindex>) -> tensor<*xf32>
tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x4x?xf32> into tensor<8x?xf32>
tensor.collapse_shape %t [] : tensor<1x1xf32> into tensor<f32>
tensor.expand_shape %t [[0, 1], [2]] output_shape [%n, 4, 2] : tensor<?x2xf32> into tensor<?x4x2xf32>
tensor.expand_shape %t [] output_shape [1] : tensor<f32> into tensor<1xf32>
tensor.concat dim(1) %a, %b : (tensor<2x3xf32>, tensor<?x1xf32>) -> tensor<2x4xf32>
tensor.generate %n { ^bb0(%i: index, %j: index): tensor.yield %x : f32 } : tensor<?x2xf32>
tensor.pad %t nofold low[1, %n] high[2, 0] { ^bb0(%i: index, %j: index): tensor.yield %x : f32 } : tensor<1x2xf32> to tensor<4x8xf32>
tensor.gather %t[%c] gather_dims([0, 2]) : (tensor<4x8x2xf32>, tensor<3x2xindex>) -> tensor<3x1x8x1xf32>
tensor.scatter %s into %t[%c] scatter_dims([1]) unique : (tensor<3x4xf32>, tensor<4x8xf32>, tensor<3x1xi32>) -> tensor<4x8xf32>
"""  # noqa: E501

FAULTS = """
tensor.extract %t[%i] : tensor<4x?xf32> // error: expects 2 indices
tensor.insert %x into %t[%i, %j] : tensor<4xf32> // error: expects 1 index
tensor.extract_slice %t[0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32> // error: expects 2 offsets
tensor.extract_slice %t[4] [1] [1] : tensor<4xf32> to tensor<1xf32> // error: an offset below 4
tensor.extract_slice %t[-1] [1] [1] : tensor<4xf32> to tensor<1xf32> // error: offsets of at least 0
tensor.extract_slice %t[0] [3] [2] : tensor<4xf32> to tensor<3xf32> // error: reaches index 4
tensor.extract_slice %t[0] [%n] [1] : tensor<4xf32> to tensor<2xf32> // error: the shape [?]
tensor.insert_slice %s into %t[0] [2] [1] : tensor<2xi32> into tensor<4xf32> // error: same element type
tensor.parallel_insert_slice %s into %t[0] [2] [1] : tensor<2xf32> into tensor<4xf32> // error: must stand in
tensor.empty() : tensor<?x4xf32> // error: expects 1 size operand
tensor.splat %x[%n] : tensor<2xf32> // error: expects 0 size operands
tensor.from_elements %x, %y : tensor<1xi32> // error: element count
tensor.cast %t : tensor<4xf32> to tensor<8xf32> // error: agree in dimension 0
tensor.bitcast %t : tensor<4xf32> to tensor<4xi16> // error: same width
tensor.reshape %t(%s) : (tensor<4xf32>, tensor<1xi32>) -> tensor<2x2xf32> // error: shape operand of length 2
tensor.reshape %t(%s) : (tensor<4xf32>, tensor<1xi32>) -> tensor<8xf32> // error: a result of 4 elements
tensor.collapse_shape %t [[0, 1]] : tensor<2x4xf32> into tensor<6xf32> // error: to be 8, the product
tensor.collapse_shape %t [[1, 0]] : tensor<2x4xf32> into tensor<8xf32> // error: in order
tensor.expand_shape %t [[0, 1]] output_shape [2] : tensor<8xf32> into tensor<2x4xf32> // error: 2 output sizes
tensor.concat dim(0) %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<4xf32> // error: to be 5
tensor.concat dim(1) %a : (tensor<2xf32>) -> tensor<2xf32> // error: a dimension below 1
tensor.generate { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<2x2xf32> // error: 2 block arguments
tensor.generate { ^bb0(%i: index): tensor.yield %x : i32 } : tensor<2xf32> // error: yield f32
tensor.pad %t low[1] high[2] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<1xf32> to tensor<3xf32> // error: be 4
tensor.gather %t[%c] gather_dims([1]) : (tensor<4xf32>, tensor<3x1xindex>) -> tensor<3xf32> // error: ascending
tensor.gather %t[%c] gather_dims([0]) : (tensor<4xf32>, tensor<3x1xindex>) -> tensor<4xf32> // error: or tensor<3xf32>
tensor.pad %t low[1] high[1] { ^bb0: tensor.yield %x : f32 } : tensor<4xf32> to tensor<f32> // error: result of rank 1
"""


def test_valid_ops():
    check_valid(in_functions(VALID))


@each_line(FAULTS)
def test_faults(op):
    check_error(in_function(op))


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("tensor.extract %t[%i] : tensor<4xf16>", "f16"),
        ("tensor.insert_slice %s into %t[0] [2] [1] : tensor<2xf32> into tensor<4xf32>", "tensor<4xf32>"),
    ],
)
def test_result_types(op, expected):
    assert type_of(in_function(f"%r = {op}"), "%r") == expected


def test_unknown_element_types_are_not_compared():
    assert errors(in_function("tensor.bitcast %t : tensor<4x!acme.real> to tensor<4xi16>")) == []
