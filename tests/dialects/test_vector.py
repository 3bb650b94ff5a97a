import pytest

from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid, type_of

MATMUL = (
    "{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,"
    ' affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}'
)
DOT = (
    "{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],"
    ' iterator_types = ["reduction"], kind = #vector.kind<maxnumf>}'
)

VALID = """
vector.extract %v[1, %i] : vector<[4]xf32> from vector<2x3x[4]xf32>
vector.extract %v[-1] : f32 from vector<2xf32>
vector.extract %v[] : f32 from vector<f32>
vector.insert %x, %v[1] : vector<4xf32> into vector<2x4xf32>
vector.insert %x, %v[%i, 3] : f32 into vector<2x4xf32>
vector.broadcast %x : f32 to vector<2xf32>
vector.broadcast %v : vector<1x[4]xf32> to vector<2x[8]x[4]xf32>
vector.shuffle %a, %b [0, 4, -1] : vector<2x4xf32>, vector<3x4xf32>
vector.shuffle %a, %b [1, 0] : vector<f32>, vector<f32>
vector.shape_cast %v : vector<2x[4]xf32> to vector<[8]xf32>
vector.bitcast %v : vector<2x4xf32> to vector<2x8xi16>
vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4x[8]xf32> to vector<2x[8]xf32>
vector.insert_strided_slice %a, %b {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
vector.scalable.extract %v[4] : vector<2xf32> from vector<[8]xf32>
vector.scalable.insert %a, %b[4] : vector<2xf32> into vector<[8]xf32>
vector.interleave %a, %b : vector<2x4xf32> -> vector<2x8xf32>
vector.deinterleave %v : vector<[8]xf32> -> vector<[4]xf32>
vector.from_elements %x, %y : vector<1x2xf32>
vector.to_elements %v : vector<2x2xf32>
vector.to_elements %v : vector<1xf32>
vector.fma %a, %b, %c : vector<4xf32>
vector.step : vector<4xindex>
vector.vscale
vector.print %v : vector<4xf32> punctuation <comma>
vector.print str "text"
vector.contract MATMUL %a, %b, %c : vector<2x4xf16>, vector<4x[8]xf16> into vector<2x[8]xf32>
vector.contract DOT %a, %b, %c : vector<4xf32>, vector<4xf32> into f32
vector.outerproduct %a, %b, %c {kind = #vector.kind<mul>} : vector<2xf32>, vector<[4]xf32>
vector.outerproduct %a, %x : vector<[2]xi32>, i32
vector.reduction <add>, %v, %x fastmath<fast> : vector<4xf32> into f32
vector.reduction <xor>, %v : vector<4xi32> into i32
vector.multi_reduction <add>, %v, %a [0, 2] : vector<2x[4]x8xf32> to vector<[4]xf32>
vector.scan <minsi>, %v, %a {inclusive = true, reduction_dim = 1} : vector<2x4xi32>, vector<2xi32>
vector.load %m[%i, %j] : memref<8x8xf32, strided<[16, 1]>>, vector<2x4xf32>
vector.store %v, %m[%i] : memref<8xvector<4xf32>>, vector<4xf32>
vector.load %m[] : memref<f32>, vector<f32>
vector.maskedload %m[%i], %k, %p : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
vector.maskedstore %m[%i], %k, %v : memref<?xf32>, vector<[4]xi1>, vector<[4]xf32>
vector.expandload %m[%i], %k, %p : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
vector.compressstore %m[%i], %k, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
vector.gather %t[%i] [%o], %k, %p : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
vector.scatter %m[%i] [%o], %k, %v : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
vector.transfer_read %m[%i, %j], %x, %k : memref<?x?xf32>, vector<[4]xf32>
vector.transfer_read %t[%i, %j], %x, %k {in_bounds = [true, true, false], permutation_map = affine_map<(i, j) -> (j, 0, i)>} : tensor<?x?xf32>, vector<2x3x4xf32>
vector.transfer_read %m[%i, %j], %x : memref<?x?xvector<4xf32>>, vector<1x4xf32>
vector.transfer_read %m[], %x, %k : memref<f32>, vector<f32>
vector.transfer_read %m[%i], %x : memref<?xi32>, vector<4xi8>
vector.transfer_write %v, %t[%i, %j], %k {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x4xf32>, tensor<?x?xf32>
vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<4xf32>, memref<8xf32>
vector.type_cast %m : memref<2x4xf32> to memref<vector<2x4xf32>>
vector.create_mask %i, %j : vector<2x4xi1>
vector.constant_mask [1, 4] : vector<2x[4]xi1>
vector.constant_mask [1] : vector<i1>
vector.mask %k { } : vector<4xi1>
vector.mask %k { vector.yield %x : f32 } : vector<4xi1> -> f32
vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
vector.mask %k { %r = vector.multi_reduction <add>, %v, %x [0] : vector<4xf32> to f32 vector.yield %r : f32 } : vector<4xi1> -> f32
vector.mask %k { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<8xf32> } : vector<4xi1>
vector.mask %k { vector.outerproduct %a, %b : vector<2xf32>, vector<4xf32> } : vector<2x4xi1> -> vector<2x4xf32>
vector.mask %k { vector.contract MATMUL %a, %b, %c : vector<2x4xf32>, vector<4x8xf32> into vector<2x8xf32> } : vector<2x8x4xi1> -> vector<2x8xf32>
vector.mask %k, %p { vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
vector.extract %v[0] : f32 from vector<4x1xf32>
vector.extract %v[0] : vector<1xf32> from vector<4xf32>
vector.type_cast %m : memref<4x4xf32, strided<[4, 1]>> to memref<vector<4x4xf32>>
vector.contract MATMUL %a, %b, %c : vector<2x3xf32>, vector<3x4xf32> into vector<[2]x4xf32>
vector.mask %k { vector.contract MATMUL %a, %b, %c : vector<2x3xf32>, vector<[3]x4xf32> into vector<2x4xf32> } : vector<2x4x[3]xi1> -> vector<2x4xf32>
"""  # noqa: E501

FAULTS = """
vector.extract %v[2] : f32 from vector<2xf32> // error: an index below 2
vector.extract %v[0] : f32 from vector<2x4xf32> // error: expects vector<4xf32>
vector.insert %x, %v[0, 0] : f32 into vector<2xf32> // error: at most 1 index
vector.broadcast %v : vector<2xf32> to vector<4xf32> // error: stretch 2 to 4
vector.shuffle %a, %b [4] : vector<2xf32>, vector<2xf32> // error: indices below 4
vector.shape_cast %v : vector<2x4xf32> to vector<6xf32> // error: a result of 8 elements
vector.bitcast %v : vector<4xf32> to vector<4xi16> // error: found 128 and 64
vector.transpose %v, [1, 1] : vector<2x2xf32> to vector<2x2xf32> // error: a permutation
vector.transpose %v, [1, 0] : vector<2x4xf32> to vector<2x4xf32> // error: vector<4x2xf32>
vector.insert_strided_slice %a, %b {offsets = [3], strides = [1]} : vector<2xf32> into vector<4xf32> // error: offset 3
vector.scalable.extract %v[3] : vector<2xf32> from vector<[8]xf32> // error: a multiple of 2
vector.contract DOT %a, %b, %c : vector<4xf32>, vector<8xf32> into f32 // error: along iterator d0
vector.contract DOT %a, %b, %c : vector<4xi32>, vector<4xi32> into i32 // error: floats for 'maxnumf'
vector.contract DOT %a, %b, %c : vector<4x4xf32>, vector<4xf32> into f32 // error: indexing map #0
vector.contract MATMUL %a, %b, %c : vector<2x4xf32>, vector<4x8xf32> into vector<8x2xf32> // error: vector<2x8xf32>
vector.outerproduct %a, %b : vector<2x2xf32>, vector<2xf32> // error: factors of rank 1
vector.reduction <and>, %v : vector<4xf32> into f32 // error: integers for 'and'
vector.reduction <add>, %v : vector<4x4xf32> into f32 // error: rank 0 or 1
vector.multi_reduction <add>, %v, %a [0] : vector<2x4xf32> to vector<2xf32> // error: type vector<4xf32>
vector.scan <add>, %v, %a {inclusive = true, reduction_dim = 1} : vector<2x4xi32>, vector<4xi32> // error: shape [2]
vector.load %m[%i] : memref<8x8xf32>, vector<4xf32> // error: expects 2 indices
vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32> // error: last stride
vector.store %v, %m[%i] : memref<8xf32>, vector<4xi32> // error: same element type
vector.maskedstore %m[%i], %k, %v : memref<?xf32>, vector<2xi1>, vector<4xf32> // error: its mask to have the shape
vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4x4xf32> // error: needs a 'permutation_map'
vector.transfer_read %m[%i], %x {in_bounds = []} : memref<?xf32>, vector<4xf32> // error: 1 entry in 'in_bounds'
vector.transfer_read %m[%i], %x : memref<?xf32>, vector<3xi8> // error: a multiple of 32 bits
vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<4xf32>, memref<8xf32> // error: different dimension
vector.transfer_write %v, %m[%i] : memref<8xf32>, vector<4xf32> // error: expected a vector type
vector.type_cast %m : memref<2x4xf32> to memref<vector<8xf32>> // error: the same sizes
vector.create_mask %i : vector<2x4xi1> // error: expects 2 sizes
vector.constant_mask [5] : vector<4xi1> // error: 0 to 4
vector.constant_mask [0, 1] : vector<2x4xi1> // error: all sizes to be 0
vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<2xi1> -> f32 // error: vector<4xi1>
vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> // error: expects 1 result
vector.mask %k { vector.vscale } : vector<4xi1> -> index // error: can't mask 'vector.vscale'
vector.print %x : f32 str "a" // error: prints a string
vector.broadcast %t : tensor<4xf32> to vector<4xf32> // error: a scalar or a vector
vector.reduction <add>, %v : vector<4xf32> into vector<4xf32> // error: to have type f32
vector.type_cast %m : memref<4x4xf32, strided<[8, 1]>> to memref<vector<4x4xf32>> // error: one after another
"""  # noqa: E501


def with_traits(text):
    return text.replace("MATMUL", MATMUL).replace("DOT", DOT)


def test_valid_ops():
    check_valid(in_functions(with_traits(VALID)))


@each_line(FAULTS)
def test_faults(op):
    check_error(in_function(with_traits(op)))


@pytest.mark.parametrize(
    ("op", "name", "expected"),
    [
        ("%r = vector.outerproduct %a, %b : vector<2xf32>, vector<[4]xf32>", "%r", "vector<2x[4]xf32>"),
        ("%r = vector.shuffle %a, %b [0, 1, 2] : vector<2x4xf32>, vector<2x4xf32>", "%r", "vector<3x4xf32>"),
        ("%r = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<?xf32>", "%r", "tensor<?xf32>"),
        ("%q, %r = vector.to_elements %v : vector<2xi8>", "%r", "i8"),
        (
            "vector.transfer_read %m[%i, %j], %x, %k {permutation_map = affine_map<(i, j) -> (j, 0, i)>}"
            " : memref<?x?xf32>, vector<2x3x[4]xf32>",
            "%k",
            "vector<[4]x2xi1>",
        ),
    ],
)
def test_types_that_the_text_leaves_out(op, name, expected):
    assert type_of(in_function(op), name) == expected
