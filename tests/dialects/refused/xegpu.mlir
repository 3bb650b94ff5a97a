func.func @f(%d: !xegpu.tensor_desc<8x16xf16>) {
  xegpu.update_nd_offset %d, [0] : !xegpu.tensor_desc<8x16xf16> // error: expects 2 offsets
  return
}

// -----

func.func @f(%p: ui64, %o: vector<8xindex>) {
  xegpu.create_tdesc %p, %o : ui64, vector<8xindex> -> !xegpu.tensor_desc<16xf32, #xegpu.scatter_tdesc_attr<>> // error: offsets
  return
}

// -----

func.func @f(%m: memref<16xf32>, %k: vector<16xi1>) {
  xegpu.load %m, %k : memref<16xf32>, vector<16xi1> -> vector<16xf32> // error: since it has no descriptor
  return
}

// -----

func.func @f(%v: vector<8x8xf16>) {
  xegpu.convert_layout %v <{input_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>, target_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [2, 1]>}> : vector<8x8xf16> // error: expects
  return
}

// -----

func.func @f(%m: memref<128xi8, 3>) {
  xegpu.create_mem_desc %m : memref<128xi8, 3> -> !xegpu.mem_desc<8x16xf16> // error: the source's 1024 bits
  return
}

// -----

func.func @f(%p: !llvm.ptr<1>, %i: i32) {
  xevm.blockprefetch2d %p, %i, %i, %i, %i, %i <{elem_size_in_bits = 16 : i32, tile_width = 16 : i32, tile_height = 3 : i32, v_blocks = 1 : i32}> : (!llvm.ptr<1>, i32, i32, i32, i32, i32) // error: 'tile_height'
  return
}
