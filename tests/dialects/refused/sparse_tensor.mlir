#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @f(%t: tensor<4x4xf32, #csr>, %i: !sparse_tensor.iterator<#csr, lvls = 0>) {
  sparse_tensor.extract_value %t at %i : tensor<4x4xf32, #csr>, !sparse_tensor.iterator<#csr, lvls = 0> // error: ends at level 2
  return
}

// -----

func.func @f(%t: tensor<4xf32, #sparse_tensor.encoding<{ map = (d0 : #sparse_tensor<slice(1, 4, 1)>) -> (d0 : compressed) }>>) {
  sparse_tensor.slice.offset %t at 1 : tensor<4xf32, #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(1, 4, 1)>) -> (i : compressed)}>> // error: dimension 1 of a tensor of rank 1
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @f(%v: memref<?xf32>, %f: memref<?xi1>, %a: memref<?xindex>, %n: index, %t: tensor<4x4xf32, #csr>) {
  sparse_tensor.compress %v, %f, %a, %n into %t[] : memref<?xf32>, memref<?xi1>, memref<?xindex>, tensor<4x4xf32, #csr> // error: expects 1 coordinate
  return
}
