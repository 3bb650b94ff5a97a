func.func @f(%a: memref<4xf32>, %b: memref<4xf32, 1>, %t: memref<1xi32>) {
  "affine.dma_start"(%a, %b, %t) {src_map = affine_map<() -> (0)>, dst_map = affine_map<() -> (0)>, tag_map = affine_map<() -> (0)>} : (memref<4xf32>, memref<4xf32, 1>, memref<1xi32>) -> () // error: expects 4 operands
  return
}

// -----

func.func @f() {
  "affine.if"() <{condition = affine_set<(d0) : (d0 >= 0)>}> ({ // error: expects 1 operand for (d0) : (d0 >= 0)
    affine.yield
  }, {}) : () -> ()
  return
}

// -----

func.func @f() {
  %r = affine.parallel (%i) = (0) to (4) reduce ("addf") -> f32 {
    affine.yield %i : index // error: f32
  }
  return
}
