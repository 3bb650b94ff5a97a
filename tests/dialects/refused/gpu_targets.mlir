func.func @f(%b: !amdgpu.tdm_base<i32>) {
  amdgpu.make_dma_descriptor %b globalSize [8, 8] globalStride [8, 2] sharedSize [4, 4] : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor // error: a last stride of 1
  return
}

// -----

func.func @f(%a: vector<4xf16>, %b: vector<16xf16>, %c: vector<4xf32>, %i: vector<4xi8>) {
  amdgpu.sparse_mfma 16x16x32 %a * %b + %c sparse(%i : vector<4xi8>) : vector<4xf16>, vector<16xf16>, vector<4xf32> // error: twice the elements
  return
}

// -----

func.func @f(%a: vector<16xf16>, %b: vector<16xf16>, %c: vector<8xi32>) {
  amdgpu.wmma 16x16x16 %a * %b + %c : vector<16xf16>, vector<16xf16>, vector<8xi32> // error: only floats or only integers
  return
}

// -----

func.func @f(%x: i32) {
  amdgpu.permlane_swap %x 8 : i32 // error: a row length of 16 or 32
  return
}

// -----

func.func @f(%m: memref<16x16xf16, 3>, %i: index, %j: index) {
  nvgpu.ldmatrix %m[%i, %j] {transpose = false, numTiles = 4 : i32} : memref<16x16xf16, 3> -> vector<2x2xf16> // error: a result of shape 4x2
  return
}

// -----

func.func @f(%m: i32, %v: i32) {
  nvvm.match.sync all %m, %v : i32 -> i32 // error: struct<(i32, i1)>
  return
}

// -----

func.func @f(%d: !llvm.ptr<3>, %s: !llvm.ptr<1>) {
  nvvm.cp.async.shared.global %d, %s, 8, cache = cg : !llvm.ptr<3>, !llvm.ptr<1> // error: a size of 16 bytes
  return
}

// -----

func.func @f(%p: !llvm.ptr<3>, %a: i32) {
  nvvm.stmatrix %p, %a, %a, %a {layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : !llvm.ptr<3>, i32, i32, i32 // error: 1, 2 or 4 values
  return
}

// -----

func.func @f(%p: !llvm.ptr<5>, %s: i32) {
  nvvm.wmma.load %p, %s {eltype = #nvvm.mma_type<f16>, frag = #nvvm.mma_frag<c>, layout = #nvvm.mma_layout<row>, m = 16 : i32, n = 16 : i32, k = 16 : i32} : (!llvm.ptr<5>) -> !llvm.struct<(vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>)> // error: address space 0, 1 or 3
  return
}

// -----

func.func @f(%p: !ptr.ptr<#ptr.generic_space>, %o: vector<4xi32>) {
  "ptr.ptr_add"(%p, %o) : (!ptr.ptr<#ptr.generic_space>, vector<4xi32>) -> !ptr.ptr<#ptr.generic_space> // error: result #0
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  ptr.to_ptr %m : memref<4xf32> -> !ptr.ptr<#ptr.generic_space> // error: in the memory space of
  return
}

// -----

func.func @f(%p: vector<2x!ptr.ptr<#ptr.generic_space>>, %o: vector<4xi32>) {
  ptr.ptr_add %p, %o : vector<2x!ptr.ptr<#ptr.generic_space>>, vector<4xi32> // error: pointers and offsets of one shape
  return
}
