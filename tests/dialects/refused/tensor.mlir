func.func @f(%s: tensor<3x4xf32>, %t: tensor<4x8xf32>, %c: tensor<3x1xi32>) {
  tensor.scatter %s into %t[%c] scatter_dims([1]) : (tensor<3x4xf32>, tensor<4x8xf32>, tensor<3x1xi32>) -> tensor<4x8xf32> // error: needs the keyword 'unique'
  return
}
