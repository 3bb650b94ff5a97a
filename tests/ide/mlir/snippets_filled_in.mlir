// Each snippet of the core dialects, filled in. Ops with the same snippet need only one example.
#id = affine_map<(d0) -> (d0)>
#none = affine_map<(d0) -> ()>
#positive = affine_set<(d0) : (d0 >= 0)>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
!buffer = memref<4xf32>
!grid = memref<4x4xf32>
!row = tensor<4xf32>
!square = tensor<4x4xf32>
!lanes = vector<4xf32>
!mask = vector<4xi1>

module {
}
module @named {
}
memref.global @counter : memref<i32>
memref.global constant @table : !buffer = dense<1.0>
func.func private @declared(f32) -> f32
func.func @same(%x: f32) -> f32 {
  return %x : f32
}
func.func @sink(%x: f32) {
  return
}
func.func @nothing() {
  return
}

func.func @scalars(%x: f32, %c: i1, %i: i32, %n: index, %v: !lanes, %k: !mask, %scale: f8E8M0FNU, %h: f16) {
  %0 = builtin.unrealized_conversion_cast %x : f32 to i32
  func.call @sink(%x) : (f32) -> ()
  %1 = func.call @same(%x) : (f32) -> f32
  %2 = func.constant @same : (f32) -> f32
  %3 = func.call_indirect %2(%x) : (f32) -> f32
  %4 = arith.addf %x, %x : f32
  %5:2 = arith.addui_extended %i, %i : i32, i1
  %6 = arith.cmpf olt, %x, %x : f32
  %7 = arith.scaling_extf %h, %scale : f16, f8E8M0FNU to f32
  %8 = arith.constant 1 : i32
  %9 = arith.constant dense<1.0> : !row
  %10 = arith.constant true
  %11 = arith.constant false
  %12 = arith.select %c, %x, %x : f32
  %13 = arith.select %k, %v, %v : !mask, !lanes
  %14 = math.clampf %x to [%x, %x] : f32
  %15 = math.fma %x, %x, %x : f32
  %16 = math.sqrt %x : f32
  %17 = index.add %n, %n
  %18 = index.bool.constant true
  %19 = index.cmp eq(%n, %n)
  %20 = index.sizeof
  cf.assert %c, "holds"
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^right
^right:
  cf.switch %i : i32, [default: ^left, 1: ^last]
^last:
  cf.br ^exit(%x : f32)
^exit(%y: f32):
  return
}

func.func @loops(%x: f32, %c: i1, %n: index, %t: !row) {
  %0 = scf.execute_region -> (f32) {
    scf.yield %x : f32
  }
  scf.execute_region {
    scf.yield
  }
  scf.for %i = %n to %n step %n {
  }
  %1 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32) {
    scf.yield %a : f32
  }
  scf.forall (%i) in (4) {
  }
  scf.forall (%i) = (0) to (%n) step (2) {
  }
  %2 = scf.forall (%i) in (4) shared_outs(%out = %t) -> (!row) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[0][4][1] : !row into !row
    }
  }
  scf.if %c {
  }
  scf.if %c {
  } else {
  }
  %3 = scf.if %c -> (f32) {
    scf.yield %x : f32
  } else {
    scf.yield %x : f32
  }
  scf.index_switch %n
  case 1 {
    scf.yield
  }
  default {
  }
  %4 = scf.index_switch %n -> f32
  case 1 {
    scf.yield %x : f32
  }
  default {
    scf.yield %x : f32
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    scf.reduce
  }
  %5 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  %6 = scf.while (%a = %x) : (f32) -> (f32) {
    scf.condition(%c) %a : f32
  } do {
  ^bb0(%b: f32):
    scf.yield %b : f32
  }
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}

func.func @affine(%x: f32, %n: index, %m: !buffer, %far: memref<4xf32, 1>, %tag: memref<1xi32>, %v: !lanes) {
  %0 = affine.apply #id(%n)
  %1:2 = affine.delinearize_index %n into (2, 4) : index, index
  %2 = affine.linearize_index [%n, %n] by (2, 4) : index
  affine.dma_start %m[0], %far[0], %tag[0], %n : !buffer, memref<4xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  affine.for %i = 0 to 4 {
  }
  affine.for %i = 0 to 4 step 2 {
  }
  %3 = affine.for %i = 0 to 4 iter_args(%a = %x) -> (f32) {
    affine.yield %a : f32
  }
  affine.if #positive(%n) {
  }
  affine.if #positive(%n) {
  } else {
  }
  %4 = affine.if #positive(%n) -> (f32) {
    affine.yield %x : f32
  } else {
    affine.yield %x : f32
  }
  affine.parallel (%i) = (0) to (4) {
  }
  %5 = affine.parallel (%i) = (0) to (4) reduce ("addf") -> (f32) {
    affine.yield %x : f32
  }
  affine.prefetch %m[%n], read, locality<3>, data : !buffer
  %6 = affine.vector_load %m[%n] : !buffer, !lanes
  affine.vector_store %v, %m[%n] : !buffer, !lanes
  return
}

func.func @memrefs(%x: f32, %c: i1, %n: index, %m: !buffer, %g: !grid, %tag: memref<1xi32>, %bytes: memref<16xi8>) {
  %0 = memref.alloc() : !buffer
  memref.alloca_scope {
  }
  %1 = memref.alloca_scope -> (f32) {
    memref.alloca_scope.return %x : f32
  }
  %2 = memref.assume_alignment %m, 16 : !buffer
  %3 = memref.atomic_rmw addf %x, %m[%n] : (f32, !buffer) -> f32
  %4 = memref.collapse_shape %g [[0, 1]] : !grid into memref<16xf32>
  %5 = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : !buffer into memref<2x2xf32>
  memref.copy %m, %0 : !buffer to !buffer
  memref.dma_start %m[%n], %0[%n], %n, %tag[%n] : !buffer, !buffer, memref<1xi32>
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  %6 = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %7 = memref.generic_atomic_rmw %m[%n] : !buffer {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  }
  %8 = memref.load %m[%n] : !buffer
  memref.store %x, %m[%n] : !buffer
  memref.prefetch %m[%n], write, locality<0>, data : !buffer
  %9 = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : !buffer to !buffer
  %10 = memref.reshape %m(%tag) : (!buffer, memref<1xi32>) -> !buffer
  %11 = memref.subview %m[0][2][1] : !buffer to memref<2xf32, strided<[1]>>
  %12 = memref.transpose %g (i, j) -> (j, i) : !grid to memref<4x4xf32, strided<[1, 4]>>
  %13 = memref.view %bytes[%n][] : memref<16xi8> to !buffer
  bufferization.dealloc (%m : !buffer) if (%c)
  %14 = bufferization.dealloc (%m : !buffer) if (%c) retain (%0 : !buffer)
  return
}

func.func @tensors(%x: f32, %n: index, %t: !row, %m: !buffer, %where: tensor<4x1xindex>) {
  %0 = tensor.concat dim(0) %t, %t : (!row, !row) -> tensor<8xf32>
  %1 = tensor.gather %t[%where] gather_dims([0]) : (!row, tensor<4x1xindex>) -> !row
  %2 = tensor.scatter %t into %t[%where] scatter_dims([0]) unique : (!row, !row, tensor<4x1xindex>) -> !row
  %3 = tensor.insert %x into %t[%n] : !row
  %4 = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : !row
  %5 = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : !row to tensor<6xf32>
  %6 = bufferization.alloc_tensor() copy(%t) : !row
  %7 = bufferization.materialize_in_destination %t in %6 : (!row, !row) -> !row
  bufferization.materialize_in_destination %t in writable %m : (!row, !buffer) -> ()
  return
}

func.func @vectors(%x: f32, %n: index, %m: !buffer, %t: !row, %v: !lanes, %k: !mask, %at: vector<4xi32>) {
  vector.compressstore %m[%n], %k, %v : !buffer, !mask, !lanes
  %0 = vector.constant_mask [2] : !mask
  %1 = vector.expandload %m[%n], %k, %v : !buffer, !mask, !lanes into !lanes
  %2 = vector.extract %v[0] : f32 from !lanes
  %3 = vector.gather %m[%n][%at], %k, %v : !buffer, vector<4xi32>, !mask, !lanes into !lanes
  %4 = vector.insert %x, %v[0] : f32 into !lanes
  %5 = vector.interleave %v, %v : !lanes -> vector<8xf32>
  %6 = vector.multi_reduction <add>, %v, %x [0] : !lanes to f32
  %7 = vector.reduction <add>, %v : !lanes into f32
  %8 = vector.outerproduct %v, %v : !lanes, !lanes
  %9 = vector.outerproduct %v, %v, %8 : !lanes, !lanes
  %10:2 = vector.scan <add>, %8, %v {reduction_dim = 0, inclusive = true} : vector<4x4xf32>, !lanes
  vector.scatter %m[%n][%at], %k, %v : !buffer, vector<4xi32>, !mask, !lanes
  %11 = vector.scatter %t[%n][%at], %k, %v : !row, vector<4xi32>, !mask, !lanes -> !row
  %12 = vector.shuffle %v, %v [0, 5] : !lanes, !lanes
  %13 = vector.step : vector<4xindex>
  %14 = vector.transpose %8, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  %15 = vector.contract {indexing_maps = [#id, #id, #none], iterator_types = ["reduction"]} %v, %v, %x
    : !lanes, !lanes into f32
  %16 = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : !lanes to vector<2xf32>
  %17 = vector.insert_strided_slice %16, %v {offsets = [0], strides = [1]} : vector<2xf32> into !lanes
  %18 = vector.mask %k { vector.transfer_read %m[%n], %x : !buffer, !lanes } : !mask -> !lanes
  vector.mask %k { vector.transfer_write %v, %m[%n] : !lanes, !buffer } : !mask
  return
}

func.func @structured(%m: !buffer, %g: !grid, %t: !row, %s: !square, %tiles: tensor<2x2xf32>,
                      %filter: tensor<2x3x3x5xf32>, %transformed: tensor<6x6x5x2xf32>) {
  linalg.abs ins(%m : !buffer) outs(%m : !buffer)
  %0 = linalg.matmul ins(%s, %s : !square, !square) outs(%s : !square) -> !square
  %1 = linalg.broadcast ins(%t : !row) outs(%s : !square) dimensions = [0]
  linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%g, %g : !grid, !grid) outs(%g : !grid)
  %2 = linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%s, %s : !square, !square) outs(%s : !square) -> !square
  linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%m : !buffer) outs(%m : !buffer)
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%t : !row) outs(%t : !row) -> !row
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%m : !buffer) outs(%m : !buffer) {
  ^bb0(%in: f32, %out: f32):
    %i = linalg.index 0 : index
    linalg.yield %in : f32
  }
  %4 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%t : !row) outs(%t : !row) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> (!row)
  %5 = linalg.map { arith.addf } ins(%t, %t : !row, !row) outs(%t : !row)
  %6 = linalg.reduce { arith.addf } ins(%s : !square) outs(%t : !row) dimensions = [1]
  %7 = linalg.transpose ins(%s : !square) outs(%s : !square) permutation = [1, 0]
  %8 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %tiles : !row -> tensor<2x2xf32>
  linalg.softmax dimension(0) ins(%m : !buffer) outs(%m : !buffer)
  %9 = linalg.softmax dimension(0) ins(%t : !row) outs(%t : !row) -> !row
  %10 = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<2x3x3x5xf32>)
    outs(%transformed : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return
}
