func.func @f(%c: tensor<2xi1>) {
  "tosa.cond_if"(%c) ({ // error: a tensor of one i1
    "tosa.yield"() : () -> ()
  }, {
    "tosa.yield"() : () -> ()
  }) : (tensor<2xi1>) -> ()
  return
}

// -----

func.func @f(%a: tensor<i1>) {
  %r = "tosa.while_loop"(%a) ({ // error: its inputs
  ^bb0(%x: tensor<i1>):
    tosa.yield %x : tensor<i1>
  }, {
  ^bb0(%x: tensor<i1>):
    tosa.yield %x : tensor<i1>
  }) : (tensor<i1>) -> tensor<i32>
  return
}

// -----

func.func @f() {
  "tosa.const"() {values = dense<1> : tensor<2xi8>} : () -> tensor<2xi32> // error: the result's element type i32
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %z: tensor<1xf32>) {
  tosa.negate %a, %z, %z : (tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf16> // error: element type
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  %z = "tosa.const"() {values = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  tosa.negate %a, %z, %z : (tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32> // error: 'input1_zp'
  return
}

// -----

func.func @f(%c: tensor<2xi1>, %a: tensor<2xf32>, %b: tensor<2xf16>) {
  tosa.select %c, %a, %b : (tensor<2xi1>, tensor<2xf32>, tensor<2xf16>) -> tensor<2xf32> // error: 'input3'
  return
}

// -----

func.func @f(%a: tensor<2xi8>, %t: tensor<256xi8>) {
  tosa.table %a, %t : (tensor<2xi8>, tensor<256xi8>) -> tensor<3xi8> // error: to agree in dimension 0
  return
}

// -----

func.func @f(%a: tensor<1x2x2xf32>, %y: tensor<1xf16>, %z: tensor<1xf32>) {
  tosa.matmul %a, %a, %y, %z : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf16>, tensor<1xf32>) -> tensor<1x2x2xf32> // error: 'a_zp'
  return
}

// -----

func.func @f(%a: tensor<1x2x2xf32>) {
  %z = "tosa.const"() {values = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  tosa.matmul %a, %a, %z, %z : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32> // error: 'a_zp'
  return
}

// -----

func.func @f(%a: tensor<1x4x8xf32>) {
  tosa.rfft2d %a : (tensor<1x4x8xf32>) -> (tensor<1x4x8xf32>, tensor<1x4x8xf32>) // error: 5
  return
}

// -----

func.func @f(%a: tensor<2xi32>, %m: tensor<1xi32>, %s: tensor<1xi8>) {
  %z = "tosa.const"() {values = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  tosa.rescale %a, %m, %s, %z, %z {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32> // error: to be 0, but found 3
  return
}

// -----

func.func @f(%a: tensor<1x2x32xf8E4M3FN>, %s: tensor<1x2x1xf8E8M0FNU>) {
  tosa.matmul_t_block_scaled %a, %s, %a, %s {block_size = BLOCK_SIZE_32} : (tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>, tensor<1x2x32xf8E4M3FN>, tensor<1x2x1xf8E8M0FNU>) -> tensor<1x2x3xf32> // error: 'output_data'
  return
}

// -----

func.func @f() {
  %s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  tosa.add_shape %s, %s : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<3> // error: shapes of one rank
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  tosa.dim %a {axis = 2 : i32} : (tensor<2x3xf32>) -> !tosa.shape<1> // error: axis
  return
}

// -----

func.func @f() {
  %s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  tosa.concat_shape %s, %s : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<3> // error: 4
  return
}

// -----

func.func @f() {
  %s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %n = "tosa.const"() {values = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  tosa.slice_shape %s, %n, %n : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<2> // error: a slice within 2 sizes
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  tosa.reverse %a {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf16> // error: element type
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  tosa.reverse %a {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<6xf32> // error: the input's rank 2
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  tosa.reduce_sum %a {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf16> // error: element type
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  tosa.reverse %a {axis = 2 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32> // error: axis
  return
}

// -----

func.func @f(%v: tensor<1x2x4xf32>, %i: tensor<1x3xi32>, %a: tensor<1x3x4xf32>) {
  tosa.scatter %v, %i, %a : (tensor<1x2x4xf32>, tensor<1x3xi32>, tensor<1x3x4xf32>) -> tensor<1x2x4xf32> // error: at most 2 indices a batch
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %v: tensor<1xi8>) {
  %s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  tosa.pad %a, %s, %v : (tensor<2xf32>, !tosa.shape<2>, tensor<1xi8>) -> tensor<4xf32> // error: 'pad_const'
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %v: tensor<1xf32>) {
  %s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  tosa.pad %a, %s, %v : (tensor<2x2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<4x4xf32> // error: two entries for each dimension
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  tosa.slice %a, %s, %s : (tensor<4xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1xf32> // error: one entry for each dimension
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  tosa.tile %a, %s : (tensor<4xf32>, !tosa.shape<2>) -> tensor<4xf32> // error: one entry for each dimension
  return
}
