import pytest

from support.mlir import check_error, check_valid, errors, type_of

A, B, C = (f'!gpu.mma_matrix<16x16xf16, "{role}Op">' for role in "ABC")
SIZES = "blocks in (%n, %n, %n) threads in (%n, %n, %n)"
IDS = "blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)"


def in_host(body):
    return f"""
        module attributes {{gpu.container_module}} {{
          gpu.module @kernels [#nvvm.target<chip = "sm_80">] {{
            gpu.func @scale(%x: f32 {{acme.note}})
                workgroup(%w: memref<4xf32, #gpu.address_space<workgroup>> {{llvm.align = 16}})
                private(%p: memref<1xf32>) kernel attributes {{known_block_size = array<i32: 1, 1, 1>}} {{
              %id = gpu.thread_id x upper_bound 4
              gpu.return
            }}
            gpu.func @helper() -> i1 {{
              %t = arith.constant true
              gpu.return %t : i1
            }}
          }}
          gpu.binary @built [#gpu.object<#nvvm.target, bin = "a">, #gpu.object<#rocdl.target, "b">]
          gpu.binary @picked <#gpu.select_object<0>> [#gpu.object<#nvvm.target, properties = {{O = 2}}, "a">]
          func.func @host(%n: index, %i: i32, %f: f32, %m: memref<?xf32>, %v: vector<4xf32>, %a: {A}, %b: {B}) {{
            {body}
            return
          }}
        }}
    """


def test_ops():
    check_valid(
        in_host(f"""
            %t = gpu.wait async
            gpu.wait [%t]
            gpu.wait
            %buffer, %u = gpu.alloc async [%t] (%n) : memref<?xf32>
            %moved = gpu.alloc ()[%n, %n] : memref<4xf32, strided<[?], offset: ?>>
            %fixed = gpu.alloc host_shared () : memref<4xf32>
            gpu.memcpy %buffer, %fixed : memref<?xf32>, memref<4xf32>
            %l = gpu.launch_func async [%t, %u] @kernels::@scale clusters in (%n, %n, %n) {SIZES}
              dynamic_shared_memory_size %i args(%f : f32)
            gpu.launch_func <%n : index> @built::@any blocks in (%i, %i, %i) threads in (%i, %i, %i) : i32
            %k = gpu.launch async [%l] clusters(%cx, %cy, %cz) in (%dx = %n, %dy = %n, %dz = %n) {IDS}
                dynamic_shared_memory_size %i module(@a) function(@b)
                workgroup(%shared: memref<2xi8, 3>) private(%own: memref<1xi8>) {{
              "a.use"(%bx, %gy, %tz, %sx, %cx, %dz, %own)
                : (index, index, index, index, index, index, memref<1xi8>) -> ()
              gpu.printf "%d", %i : i32
              gpu.terminator
            }} {{acme.note}}
            gpu.launch {IDS} {{
              gpu.terminator
            }}
            %0 = gpu.all_reduce add %f uniform {{}} : (f32) -> f32
            %1 = gpu.all_reduce %f {{
            ^bb0(%x: f32, %y: f32):
              gpu.yield %x : f32
            }} : (f32) -> f32
            %2 = gpu.subgroup_reduce maxsi %i cluster(size = 4, stride = 2) : (i32) -> i32
            %3, %valid = gpu.shuffle xor %f, %i, %i : f32
            %c = gpu.subgroup_mma_load_matrix %m[%n] {{leadDimension = 16 : index}} : memref<?xf32> -> {C}
            %4 = gpu.subgroup_mma_compute %a, %b, %c : {A}, {B} -> {C}
            %5 = gpu.warp_execute_on_lane_0(%n)[32] args(%v : vector<4xf32>) -> (vector<4xf32>) {{
            ^bb0(%whole: vector<128xf32>):
              gpu.yield %whole : vector<128xf32>
            }}
            gpu.warp_execute_on_lane_0(%n)[32] {{}}
            %dense, %t1 = gpu.create_dn_tensor async [%t] %m, %n : index into memref<?xf32>
            %sparse, %t2 = gpu.create_coo async [%t] %n, %n, %n, %m, %m, %m
              : memref<?xf32>, memref<?xf32>, memref<?xf32>
            %size, %t3 = gpu.spmv_buffer_size async [%t] %sparse{{TRANSPOSE}}, %dense, %dense into f32
            %s2, %t4 = gpu.spmm_buffer_size async [%t] %sparse, %dense, %dense : index into f32
        """)
    )


def test_types_left_out():
    source = in_host(f"%token = gpu.launch async {IDS} {{ gpu.terminator }}")
    assert (type_of(source, "%token"), type_of(source, "%sy")) == ("!gpu.async.token", "index")


@pytest.mark.parametrize(
    "line",
    [
        f"gpu.launch_func @kernels::@scale {SIZES} args(%i : i32) // error: argument #0",
        f"gpu.launch_func @kernels::@scales {SIZES} // error: no kernel",
        f"gpu.launch_func @kernels::@helper {SIZES} // error: marked as a kernel",
        f"gpu.launch {IDS} private(%x: f32) {{ gpu.terminator }} // error: memref",
        f"gpu.launch {IDS.replace(', %gz = %n', '')} {{ gpu.terminator }} // error: 3 sizes",
        "gpu.wait async // error: name for its token",
        "%0 = gpu.alloc () : memref<?xf32> // error: 1 size",
        "%0 = gpu.alloc () : memref<4xf32, strided<[?]>> // error: 1 symbol",
        "%0 = gpu.all_reduce xor %f {} : (f32) -> f32 // error: integers",
        "%0 = gpu.all_reduce %f {} : (f32) -> f32 // error: either",
        "%0 = gpu.subgroup_reduce add %f cluster(size = 3) : (f32) -> f32 // error: power of two",
        "%0 = gpu.dynamic_shared_memory : memref<?xi8> // error: workgroup",
        "%0, %1 = gpu.rotate %f, 4, 4 : f32 // error: below the width",
        "%0 = gpu.subgroup_broadcast %f, specific_lane : f32 // error: lane",
        f"%0 = gpu.subgroup_mma_compute %b, %a, %a : {B}, {A} -> {A} // error: in this order",
        '%0 = ub.poison : !gpu.mma_matrix<16xf16, "AOp"> // error: two sizes',
        "%0 = gpu.warp_execute_on_lane_0(%n)[32] -> (vector<1xf32>) { gpu.yield %v : vector<4xf32> } // error: lanes",
    ],
)
def test_mistakes(line):
    check_error(in_host(line))


@pytest.mark.parametrize(
    "function",
    [
        "gpu.func @f(i32) { gpu.return } // error: need names",
        "gpu.func @f(%x: i32) -> i32 kernel { gpu.return %x : i32 } // error: can't have results",
        "gpu.func @f() -> i32 { gpu.return } // error: 1 operand",
        "gpu.func @f() private(%x: memref<i8, #gpu.address_space<global>>) { gpu.return } // error: 'private'",
    ],
)
def test_mistakes_in_functions(function):
    check_error(f"gpu.module @m {{\n{function}\n}}")


def test_a_launch_may_name_fewer_ids():
    assert errors(in_host(f"gpu.launch {IDS.replace(', %bz', '')} {{ gpu.terminator }}")) == []


def test_a_module_lists_targets():
    check_error("gpu.module @m [1] {} // error: expects a target")
