func.func @f(%t: memref<1xi32>, %i: index, %j: index, %n: index) {
  memref.dma_wait %t[%i, %j], %n : memref<1xi32> // error: expects 1 index
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  "memref.distinct_objects"(%a) : (memref<4xf32>) -> memref<8xf32> // error: result #0
  return
}

// -----

func.func @f(%b: memref<64xi8>, %o: index) {
  memref.view %b[%o][] : memref<64xi8> to memref<?xf32> // error: expects 1 size operand
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<4xf32> to memref<4xf32, affine_map<(i) -> (i floordiv 2)>> // error: whose layout has strides
  return
}
