import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.text.diagnostics import Refusal
from mlird.view.generic import print_generic
from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid, errors, type_of

IMAGE = "!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>"
STORAGE_IMAGE = IMAGE.replace("NeedSampler", "NoSampler")
SAMPLED = f"!spirv.sampled_image<{IMAGE}>"
A, B, ACC = (
    f"!spirv.coopmatrix<{shape}xi32, Subgroup, Matrix{use}>"
    for shape, use in (("8x16", "A"), ("16x4", "B"), ("8x4", "Acc"))
)
M23, M32 = "!spirv.matrix<3 x vector<2xf32>>", "!spirv.matrix<2 x vector<3xf32>>"
SHARED = "!spirv.ptr<i32, Workgroup>"

OPS = f"""
%r = spirv.Undef : !spirv.array<4xvector<2xf16>,stride = 4>
%r = spirv.Undef : !spirv.struct<(f32 [0], !spirv.rtarray<i32, stride=4> [4, NonWritable]), Block>
%r = spirv.Undef : !spirv.struct<({M23} [0, MatrixStride=16, ColMajor], i1 [64])>
%r = spirv.Undef : !spirv.struct<node, (i32, !spirv.ptr<!spirv.struct<node>, StorageBuffer>)>
%r = spirv.Undef : !spirv.struct<(f32 [NonWritable], !spirv.struct<()>)>
%r = spirv.Undef : !spirv.ptr<!spirv.arm.tensor<2x3xi8>, UniformConstant>
%r = spirv.Undef {{a = !spirv.arm.tensor<*xf32>}} : !spirv.arm.tensor<?x?xbf16>
%r = spirv.Undef {{a = #spirv.interface_var_abi<(0, 1), StorageBuffer>}} : i32
%r = spirv.Constant true
%r = spirv.Constant 1.5 : f32
%r = spirv.Constant dense<[1, 2]> : vector<2xi32>
%r = spirv.Constant dense<1> : tensor<2x3xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
%r = spirv.Constant [dense<3.0> : vector<2xf32>] : !spirv.array<1xvector<2xf32>>
%r = spirv.Constant [1 : i32, 2 : i32] : !spirv.array<2 x i32>
%r = spirv.Constant dense<[1, 2]> : !spirv.arm.tensor<2xi32>
%r = spirv.Constant dense<1> : {A}
%r = spirv.EXT.ConstantCompositeReplicate [1 : i32] : !spirv.array<2 x vector<2xi32>>
%r = spirv.Variable : !spirv.ptr<f32, Function>
%c = spirv.Constant 1 : i32 %r = spirv.Variable init(%c) {{a}} : !spirv.ptr<i32, Function>
%r = spirv.Load "Function" %p ["Volatile|Aligned", 4] {{a}} : f32
spirv.Store "Workgroup" %p, %v ["Volatile"] : vector<4xf32>
spirv.CopyMemory "Function" %p, "Private" %q ["Aligned", 4], ["Aligned", 8] : f32 {{a}}
spirv.INTEL.SubgroupBlockWrite "StorageBuffer" %p, %v : vector<2xi32>
%r = spirv.INTEL.SubgroupBlockRead %p : {SHARED} -> vector<2xi32>
%r = spirv.AccessChain %p[%i, %i] : !spirv.ptr<{M23}, Function>, i32, i32 -> !spirv.ptr<f32, Function>
%c = spirv.Constant 1 : i32 %r = spirv.AccessChain %p[%c] : !spirv.ptr<!spirv.struct<(f32, i32)>, Workgroup>, i32 -> {SHARED}
%r = spirv.PtrAccessChain %p[%i] : {SHARED}, i64 -> {SHARED}
%r = spirv.AtomicIAdd <Device> <Acquire|UniformMemory> %p, %v : {SHARED}
%r = spirv.AtomicCompareExchange <Device> <Release> <Acquire> %p, %v, %w : {SHARED}
%r = spirv.EXT.AtomicFAdd <Device> <None> %p, %v : !spirv.ptr<f32, StorageBuffer>
spirv.ControlBarrier <Workgroup>, <Device>, <Acquire|UniformMemory>
%r = spirv.PtrCastToGeneric %p : {SHARED} to !spirv.ptr<i32, Generic>
%r = spirv.GenericCastToPtr %p : !spirv.ptr<i32, Generic> to {SHARED}
%r = spirv.Bitcast %v : vector<2xf32> to i64
%r = spirv.Bitcast %p : {SHARED} to !spirv.ptr<f32, Workgroup>
%r = spirv.FConvert %v : vector<2xf32> to vector<2xf16>
%r = spirv.SConvert %v : {A} to {A.replace("i32", "i16")}
%r = spirv.ConvertFToS %v : f32 to i32
%r = spirv.IAdd %v, %v : {A}
%r = spirv.CompositeExtract %v[1 : i32, 0 : i32] : !spirv.struct<(f32, !spirv.array<2 x i64>)>
%r = spirv.CompositeExtract %v[1 : i32] : {A}
%r = spirv.CompositeExtract %v[1 : i32] : !spirv.arm.tensor<2xi32>
%r = spirv.KHR.CooperativeMatrixLoad %p, %s, <RowMajor> {{alignment = 4 : i32}} : {SHARED}, i32 -> {A}
%r = spirv.CompositeInsert %x, %v[2 : i32] : vector<2xf32> into {M23}
%r = spirv.CompositeConstruct %x, %v : (f32, vector<2xf32>) -> vector<3xf32>
%r = spirv.CompositeConstruct %x, %i : (f32, i32) -> !spirv.struct<(f32, i32)>
%r = spirv.CompositeConstruct %i : (i32) -> {A}
%r = spirv.VectorShuffle [1 : i32, 4 : i32, 0xffffffff : i32] %v, %w : vector<2xf32>, vector<3xf32> -> vector<3xf32>
%r = spirv.VectorInsertDynamic %x, %v[%i] : vector<4xf32>, i32
%r = spirv.GL.Fma %x, %y, %z : vector<2xf32>
%r = spirv.GL.SClamp (%x, %y, %z) {{a}} : (i32, i32, i32) -> i32
%r = spirv.GL.Ldexp %x : vector<2xf32>, %e : vector<2xi32> -> vector<2xf32>
%r = spirv.GL.FrexpStruct %x : vector<2xf32> -> !spirv.struct<(vector<2xf32>, vector<2xi32>)>
%r = spirv.IAddCarry %x, %y : !spirv.struct<(i32, i32)>
%r = spirv.UMulExtended {{a}} %x, %y : !spirv.struct<(vector<2xi16>, vector<2xi16>)>
%r = spirv.ShiftLeftLogical %x, %y : i32, i16
%r = spirv.Select %c, %x, %y : vector<2xi1>, vector<2xf32>
%r = spirv.SDot %x, %y, <PackedVectorFormat4x8Bit> : i32 -> i32
%r = spirv.UDotAccSat %x, %y, %z : vector<4xi8> -> i32
%r = spirv.Transpose %m : {M23} -> {M32}
%r = spirv.MatrixTimesMatrix %m, %n : {M23}, {M32} -> !spirv.matrix<2 x vector<2xf32>>
%r = spirv.MatrixTimesVector %m, %v : {M23}, vector<3xf32> -> vector<2xf32>
%r = spirv.VectorTimesMatrix %v, %m : vector<2xf32>, {M23} -> vector<3xf32>
%r = spirv.MatrixTimesScalar %m, %x : {M23}, f32
%r = spirv.VectorTimesScalar %v, %x : (vector<2xf32>, f32) -> vector<2xf32>
%r = spirv.KHR.CooperativeMatrixLength : {A}
%r = spirv.KHR.CooperativeMatrixLoad %p, %s, <RowMajor>, <Aligned>, 16 : {SHARED}, i32 -> {A}
spirv.KHR.CooperativeMatrixStore %p, %m, %s, <ColumnMajor>, <Volatile> : {SHARED}, {A}, i32
%r = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned | AccSat> : {A}, {B} -> {ACC}
%r = spirv.GroupBroadcast <Workgroup> %v, %i : f32, vector<3xi32>
%r = spirv.GroupFAdd <Workgroup> <Reduce> %v : f32
%r = spirv.GroupNonUniformAll <Subgroup> %v : i1
%r = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %v : vector<4xi32> -> i32
%r = spirv.GroupNonUniformShuffleXor <Subgroup> %v, %i : f32, i32
%c = spirv.Constant 4 : i32 %r = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %v cluster_size(%c) : i32, i32 -> i32
%c = spirv.Constant 4 : i32 %r = spirv.GroupNonUniformRotateKHR <Subgroup> %v, %d, cluster_size(%c) : f32, i32, i32 -> f32
%r = spirv.Image %s : {SAMPLED}
%r = spirv.ImageQuerySize %s : {STORAGE_IMAGE} -> vector<2xi32>
%r = spirv.ImageRead %s, %c : {STORAGE_IMAGE}, vector<2xi32> -> vector<4xf32>
spirv.ImageWrite %s, %c, %v : {STORAGE_IMAGE}, vector<2xi32>, vector<4xf32>
%r = spirv.ImageFetch %s, %c : {IMAGE}, vector<2xi32> -> vector<4xf32>
%r = spirv.ImageDrefGather %s, %c, %d : {SAMPLED}, vector<4xf32>, f32 -> vector<4xf32>
%r = spirv.ImageSampleImplicitLod %s, %c ["Bias"], %b : {SAMPLED}, vector<2xf32>, f32 -> vector<4xf32>
%r = spirv.ImageSampleExplicitLod %s, %c ["Grad"], %c, %c : {SAMPLED}, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
%r = spirv.ImageSampleProjDrefImplicitLod %s, %c, %d : {SAMPLED}, vector<4xf32>, f32 -> f32
%c = spirv.Constant 1 : i32 %r = spirv.SpecConstantOperation wraps "spirv.IAdd"(%c, %c) : (i32, i32) -> i32
"""  # noqa: E501

MODULE = """
spirv.module @m Physical64 OpenCL requires #spirv.vce<v1.3, [Kernel, Addresses], [SPV_KHR_8bit_storage]> {
  spirv.SpecConstant @one spec_id(5) = 1 : i32
  spirv.SpecConstant @half = 0.5 : f32
  spirv.SpecConstantComposite @pair (@one, @half) : !spirv.struct<(i32, f32)>
  spirv.EXT.SpecConstantCompositeReplicate @ones (@one) : !spirv.array<3 x i32>
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @out initializer(@one) bind(0, 1) {aliased} : !spirv.ptr<i32, StorageBuffer>
  spirv.func @twice(%x: i32) -> i32 "Inline|Pure" {
    %y = spirv.IAdd %x, %x : i32
    spirv.ReturnValue %y : i32
  }
  spirv.func @main() "None" attributes {note} {
    %p = spirv.mlir.addressof @out : !spirv.ptr<i32, StorageBuffer>
    %n = spirv.mlir.referenceof @one : i32
    %m = spirv.FunctionCall @twice(%n) : (i32) -> i32
    %a = spirv.ConvertPtrToU %p : !spirv.ptr<i32, StorageBuffer> to i64
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main, @id, @out
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}
"""

CONTROL_FLOW = """
spirv.func @f(%n: i32, %c: i1) -> i32 "None" {
  spirv.mlir.loop control(Unroll) {
    spirv.Branch ^header(%n : i32)
  ^header(%i: i32):
    spirv.BranchConditional %c [5, 1], ^body, ^merge
  ^body:
    spirv.Branch ^continue
  ^continue:
    spirv.Branch ^header(%i : i32)
  ^merge:
    spirv.mlir.merge
  }
  %r = spirv.mlir.selection -> i32 {
    spirv.Switch %n : i32, [
      default: ^end(%n : i32),
      -1: ^case
    ]
  ^case:
    spirv.BranchConditional %c, ^end(%n : i32), ^end(%n : i32)
  ^end(%v: i32):
    spirv.mlir.merge %v : i32
  }
  spirv.ReturnValue %r : i32
}
"""

GRAPH = """
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [], []>, api=Vulkan,
    ARM:IntegratedGPU:7, #spirv.resource_limits<subgroup_size = 16, max_compute_workgroup_size = [8, 8, 1]>>} {
  spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<4xi8>, UniformConstant>
  spirv.ARM.GraphEntryPoint @graph, @in, @in
  spirv.ARM.Graph @graph(%x: !spirv.arm.tensor<4xi8>) -> !spirv.arm.tensor<4xi8> attributes {entry_point = true} {
    %c = spirv.ARM.GraphConstant {graph_constant_id = 1 : i32} : !spirv.arm.tensor<2xi8>
    spirv.ARM.GraphOutputs %x : !spirv.arm.tensor<4xi8>
  }
}
"""
PROGRAMS = [MODULE, CONTROL_FLOW, GRAPH]


def test_ops():
    check_valid(in_functions(OPS))


@pytest.mark.parametrize("source", PROGRAMS, ids=["module", "control flow", "graph"])
def test_programs(source):
    check_valid(source, round_trip=source is not GRAPH)


def test_types_that_the_text_leaves_out():
    source = f"""
    %member = spirv.CompositeExtract %v[1 : i32, 0 : i32] : !spirv.struct<(f32, {M23})>
    %old = spirv.AtomicIAdd <Device> <None> %p, %x : {SHARED}
    %image = spirv.Image %s : {SAMPLED}
    """
    assert [type_of(source, name) for name in ("%member", "%old", "%image")] == ["vector<2xf32>", "i32", IMAGE]


def test_spellings_of_one_type_agree():
    check_valid("""
    !node = !spirv.struct<node, (!spirv.ptr<!spirv.struct<node>, Generic>)>
    func.func @f(%a: !spirv.array<4xf32,stride=4>, %b: !spirv.struct<(f32 [0, NonWritable, Flat])>, %c: !node) {
      "use"(%a, %b) : (!spirv.array<4 x f32, stride = 4>, !spirv.struct<(f32 [0, Flat, NonWritable])>) -> ()
      %next = "spirv.CompositeExtract"(%c) {indices = [0 : i32]} : (!node) -> !spirv.ptr<!node, Generic>
      return
    }
    """)


def test_what_mlir_prints_but_does_not_read():
    write = "spirv.INTEL.SubgroupBlockWrite %p, %v : i32"
    assert errors(f"func.func @f(%p: {SHARED}, %v: i32) {{\n{write}\nreturn\n}}") == []
    assert errors(in_function('spirv.CopyMemory "Function" %p, "Function" %q {a} : f32')) == []
    assert errors(in_function('spirv.Store "Function" %p, %v : f32 {a}')) == []


def test_graph_has_no_generic_form():
    with pytest.raises(Refusal, match="function_type"):
        print_generic(GRAPH, bundled_registry())


@each_line(f"""
%r = spirv.Undef : !spirv.ptr<f32, Functon> // error: did you mean 'Function'
%r = spirv.Undef : !spirv.ptr<index, Function> // error: inside a spirv type, but found index
%r = spirv.Undef : !spirv.array<0 x f32> // error: length above 0
%r = spirv.Undef : !spirv.matrix<2 x vector<2xi32>> // error: vector of floats
%r = spirv.Undef : !spirv.struct<(f32 [0], i32)> // error: offset on every member
%r = spirv.Constant dense<1> : tensor<3xi32> : !spirv.array<2 x i32> // error: 2 elements of type i32
%r = spirv.Constant dense_resource<blob> : vector<2xi32> // error: found a resource
%r = spirv.Constant [1.0 : f32] : !spirv.array<1 x i32> // error: a value of type i32, but found f32
%r = spirv.Variable : !spirv.ptr<f32, Private> // error: storage class 'Function'
%r = spirv.Variable init(%v) : !spirv.ptr<f32, Function> // error: comes from a block argument
%r = spirv.Load Function %p : f32 // error: expected a string
%r = spirv.Load "Function" %p ["Aligned"] : f32 // error: expected ','
%r = spirv.AccessChain %p[%i] : {SHARED}, i32 -> {SHARED} // error: a composite for index #0
%r = spirv.AccessChain %p[%i] : !spirv.ptr<vector<2xi32>, Input>, i32 -> {SHARED} // error: !spirv.ptr<i32, Input>
spirv.MemoryBarrier <Device>, <Acquire|Release> // error: at most one memory ordering
%r = spirv.Bitcast %v : f32 to i64 // error: f32 has 32 bits
%r = spirv.SConvert %v : i32 to si32 // error: different widths
%r = spirv.CompositeExtract %v[4 : i32] : vector<4xf32> // error: index below 4
%r = spirv.CompositeInsert %x, %v[0 : i32] : i32 into vector<4xf32> // error: inserted value to have type f32
%r = spirv.CompositeConstruct %x, %x : (f32, f32) -> vector<3xf32> // error: 3 elements in all
%r = spirv.IAddCarry %x, %y : i32 // error: struct of two members
%r = spirv.SDot %x, %y : i32 -> i32 // error: a packed vector format
%r = spirv.Transpose %m : {M23} -> {M23} // error: {M32}
%r = spirv.MatrixTimesVector %m, %v : {M23}, vector<2xf32> -> vector<2xf32> // error: vector<3xf32>
%r = spirv.KHR.CooperativeMatrixMulAdd %b, %a, %c : {B}, {A} -> {ACC} // error: for use as 'MatrixA'
%r = spirv.GroupNonUniformElect <Device> : i1 // error: 'Workgroup' or 'Subgroup'
%r = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %v : i32 -> i32 // error: a cluster_size
%r = spirv.ImageRead %s, %c : {IMAGE}, i32 -> f32 // error: but found 'NeedSampler'
%r = spirv.ImageQuerySize %s : {STORAGE_IMAGE} -> i32 // error: 2 elements
%r = spirv.SpecConstantOperation wraps "spirv.Undef"() : () -> i32 // error: specialization constant
spirv.ExecutionMode @f "ContractionOff" // error: directly in a module
""")
def test_mistakes(op):
    check_error(in_function(op))


@pytest.mark.parametrize(
    ("source", "old", "new", "words"),
    [
        (MODULE, "@main, @id", "@main, @one", "to be a 'spirv.GlobalVariable'"),
        (MODULE, "Kernel, Addresses", "Kernel, Adresses", "'Adresses'"),
        (MODULE, "(@one, @half)", "(@half, @one)", "constituent #0 to have type i32"),
        (MODULE, "spirv.SpecConstant @half", "builtin.module {} spirv.SpecConstant @half", "only spirv ops"),
        (MODULE, "<vector<3xi32>, Input>", "<vector<3xi32>, Function>", "global storage class"),
        (MODULE, "spirv.ExecutionMode", 'spirv.func @other() "None" spirv.ExecutionMode', "has no body"),
        (MODULE, "spirv.ReturnValue %y : i32", "spirv.Unreachable", "first block"),
        (MODULE, "@twice(%n)", "@thrice(%n)", "no function '@thrice'"),
        (MODULE, "spirv.ReturnValue %y : i32", "spirv.Return", "1 operand to match"),
        (MODULE, "%a = ", "%b = spirv.mlir.referenceof @half : i32 %a = ", "the type of '@half', f32"),
        (MODULE, "%a = ", '%b = spirv.SpecConstantOperation wraps "spirv.Not"(%z) : (i32) -> i32 %a = ', "'%z'"),
        (CONTROL_FLOW, "[5, 1]", "[0, 0]", "not both 0"),
        (CONTROL_FLOW, "%c, ^end(%n : i32)", "%c, ^end", "1 value to match"),
        (GRAPH, "GraphOutputs %x : !spirv.arm.tensor<4xi8>", "GraphOutputs %c : !spirv.arm.tensor<2xi8>", "4xi8"),
    ],
    ids=lambda value: "" if "\n" in value else value[:20],
)
def test_mistakes_in_programs(source, old, new, words):
    lines = [line.replace(old, new) + f" // error: {words}" * (old in line) for line in source.splitlines()]
    check_error("\n".join(lines))


def test_loop_needs_its_back_edge():
    source = CONTROL_FLOW.replace("Branch ^header(%i : i32)", "Branch ^merge")
    check_error(source.replace("(Unroll) {", "(Unroll) { // error: branch back"))
