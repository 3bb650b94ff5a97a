func.func @f(%a: tensor<1x6x6x2xf32>, %b: tensor<6x6x2x2x1x2xf32>) {
  linalg.winograd_input_transform fmr(F_4_3) ins(%a : tensor<1x6x6x2xf32>) outs(%b : tensor<6x6x2x2x1x2xf32>) -> tensor<6x6x2x2x1x2xf32> // error: [6, 6, 1, 1, 1, 2]
  return
}

// -----

func.func @f(%a: tensor<5x6x1x1x1x2xf32>, %b: tensor<1x4x4x2xf32>) {
  linalg.winograd_output_transform fmr(F_4_3) ins(%a : tensor<5x6x1x1x1x2xf32>) outs(%b : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32> // error: tiles of size 6 or 1
  return
}
