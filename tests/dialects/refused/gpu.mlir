func.func @f(%n: index) {
  "gpu.launch"(%n, %n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0>}> ({}) : (index, index, index, index, index, index, index) -> () // error: 3 cluster sizes or none
  return
}

// -----

func.func @f(%d: memref<4xf32>, %s: memref<8xf32>) {
  gpu.memcpy %d, %s : memref<4xf32>, memref<8xf32> // error: dimension 0
  return
}

// -----

func.func @f(%a: !gpu.mma_matrix<16x16xf16, "AOp">, %m: memref<16x16xf16>, %i: index, %j: index) {
  gpu.subgroup_mma_store_matrix %a, %m[%i, %j] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf16, "AOp">, memref<16x16xf16> // error: expects a "COp" matrix
  return
}
