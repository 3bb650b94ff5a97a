func.func @f(%a: i32, %b: i64) {
  "llvm.icmp"(%a, %b) <{predicate = 0}> : (i32, i64) -> i1 // error: the same type
  return
}

// -----

func.func @f(%a: i32, %b: i64) {
  "arith.addi"(%a, %b) : (i32, i64) -> i32 // error: operands and results to have the same type
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  tosa.equal %a, %b : (tensor<2xf32>, tensor<2xf16>) -> tensor<2xi1> // error: operands to have the same element type
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  tosa.add %a, %a : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf16> // error: operands and results to have the same element type
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  memref.copy %a, %b : memref<2xf32> to memref<3xf32> // error: operands to have the same shape
  return
}

// -----

func.func @f(%a: vector<2xf16>) {
  arith.extf %a : vector<2xf16> to vector<3xf32> // error: operands and results to have the same shape
  return
}

// -----

func.func @f(%a: tensor<f32>, %b: tensor<3xf32>) {
  tosa.add %a, %b : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32> // error: the same rank
  return
}

// -----

func.func @f(%a: vector<2xf32>, %b: tensor<2xi32>) {
  math.fpowi %a, %b : vector<2xf32>, tensor<2xi32> // error: element by element
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  tosa.add %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32> // error: cannot broadcast
  return
}

// -----

func.func @f(%a: tensor<1x4x8xi32>) {
  tosa.rfft2d %a : (tensor<1x4x8xi32>) -> (tensor<1x4x5xi32>, tensor<1x4x5xi32>) // error: to be a float
  return
}

// -----

func.func @f(%a: f32, %b: f16) {
  "spirv.FOrdLessThan"(%a, %b) : (f32, f16) -> i1 // error: operands to have the same type
  return
}
