spirv.module Logical GLSL450 {
  spirv.Return // error: inside a function
}

// -----

spirv.ARM.Graph @g(%a: i32, %t: !spirv.arm.tensor<2xi8>) -> !spirv.arm.tensor<2xi8> { // error: to be !spirv.arm.tensor
  spirv.ARM.GraphOutputs %t : !spirv.arm.tensor<2xi8>
}

// -----

spirv.func @f() -> (i32, i32) "None" // error: at most 1 result

// -----

!sampled = !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @f(%s: !sampled, %c: vector<2xf32>) {
  spirv.ImageSampleImplicitLod %s, %c ["Bias"] : !sampled, vector<2xf32> -> vector<4xf32> // error: 1 operand for its flags
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Function>) {
  "spirv.Load"(%p) : (!spirv.ptr<f32, Function>) -> i32 // error: the pointer's type f32
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Function>) {
  "spirv.Load"(%p) <{alignment = 4 : i32}> : (!spirv.ptr<f32, Function>) -> f32 // error: 'Aligned' among the flags
  return
}

// -----

func.func @f(%p: !spirv.ptr<i32, StorageBuffer>, %s: i32) {
  spirv.KHR.CooperativeMatrixLoad %p, %s, <RowMajor>, <MakePointerAvailable> : !spirv.ptr<i32, StorageBuffer>, i32 -> !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA> // error: the flag 'MakePointerAvailable'
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Function>) {
  spirv.PtrCastToGeneric %p : !spirv.ptr<f32, Function> to !spirv.ptr<i32, Generic> // error: pointers to one type
  return
}

// -----

func.func @f(%p: !spirv.ptr<f32, Workgroup>) {
  spirv.GenericCastToPtr %p : !spirv.ptr<f32, Workgroup> to !spirv.ptr<f32, Function> // error: a cast from 'Generic'
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<i32, Generic>) "None" {
    %u = spirv.ConvertPtrToU %p : !spirv.ptr<i32, Generic> to i32 // error: a physical pointer
    spirv.Return
  }
}

// -----

spirv.func @f(%n: i32, %p: !spirv.ptr<i32, Private>) "None" {
  spirv.EXT.EmitMeshTasks %n, %n, %n, %p : i32, i32, i32, !spirv.ptr<i32, Private> // error: a payload in 'TaskPayloadWorkgroupEXT'
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v initializer(@gone) : !spirv.ptr<f32, Private> // error: '@gone'
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @v : !spirv.ptr<f32, Input>
  spirv.func @f() "None" {
    %p = spirv.mlir.addressof @v : !spirv.ptr<i32, Input> // error: !spirv.ptr<f32, Input>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @c = 1 : i4 // error: 1, 8, 16, 32 or 64 bits
}

// -----

func.func @f() {
  spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xf32> // error: is made of, but found i32
  return
}

// -----

func.func @f(%c: vector<2xi1>, %a: vector<3xf32>, %b: vector<3xf32>) {
  spirv.Select %c, %a, %b : vector<2xi1>, vector<3xf32> // error: vectors of 2 elements
  return
}

// -----

func.func @f(%a: i32) {
  "spirv.IAddCarry"(%a, %a) : (i32, i32) -> !spirv.struct<(i32, i64)> // error: result member #1
  return
}

// -----

func.func @f(%x: vector<2xf32>, %e: i32) {
  spirv.GL.Ldexp %x : vector<2xf32>, %e : i32 -> vector<2xf32> // error: one exponent for each element
  return
}

// -----

func.func @f(%x: f32) {
  spirv.GL.FrexpStruct %x : f32 -> !spirv.struct<(f32, i64)> // error: one 32-bit integer exponent
  return
}

// -----

func.func @f(%a: vector<2xf32>) {
  spirv.VectorShuffle [0 : i32, 4 : i32] %a, %a : vector<2xf32>, vector<2xf32> -> vector<2xf32> // error: indices below 4
  return
}

// -----

func.func @f(%a: !spirv.matrix<2 x vector<3xf32>>) {
  spirv.MatrixTimesMatrix %a, %a : !spirv.matrix<2 x vector<3xf32>>, !spirv.matrix<2 x vector<3xf32>> -> !spirv.matrix<2 x vector<3xf32>> // error: the right matrix to have 2 rows
  return
}

// -----

func.func @f(%v: vector<2xf32>, %s: f16) {
  spirv.VectorTimesScalar %v, %s : (vector<2xf32>, f16) -> vector<2xf32> // error: its scalar
  return
}

// -----

func.func @f(%v: f32, %l: si32) {
  spirv.GroupNonUniformShuffle <Subgroup> %v, %l : f32, si32 // error: a signless or unsigned lane
  return
}

// -----

func.func @f(%v: f32, %l: vector<4xi32>) {
  spirv.GroupBroadcast <Workgroup> %v, %l : f32, vector<4xi32> // error: at most 3 elements
  return
}
