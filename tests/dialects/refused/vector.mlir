func.func @f(%m: memref<8xf32>, %i: index, %p: f32, %k: vector<2xi1>) {
  "vector.transfer_read"(%m, %i, %p, %k) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 1>, permutation_map = affine_map<(i) -> (i)>}> : (memref<8xf32>, index, f32, vector<2xi1>) -> vector<4xf32> // error: a mask of type vector<4xi1>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %p: i32) {
  "vector.transfer_read"(%m, %i, %p) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (memref<8xf32>, index, i32) -> vector<4xf32> // error: padding of type f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %t: tensor<8xf32>, %i: index) {
  "vector.transfer_write"(%v, %t, %i) <{in_bounds = [false], operandSegmentSizes = array<i32: 1, 1, 1, 0>, permutation_map = affine_map<(i) -> (i)>}> : (vector<4xf32>, tensor<8xf32>, index) -> tensor<4xf32> // error: its destination
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32> // error: 4
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  vector.deinterleave %v : vector<3xf32> -> vector<1xf32> // error: an even last size
  return
}
