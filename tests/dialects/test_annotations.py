from support.lone_ops import each_line
from support.mlir import check_error, check_valid


def test_valid_annotations():
    check_valid("""
        module attributes {gpu.container_module, llvm.data_layout = "e", dlti.map = #dlti.map<"a" = 1, "b" = 1>} {
          func.func @f(%t: tensor<4xf32> {bufferization.writable = true, bufferization.access = "read"}) { return }
          func.func private @g(memref<f32> {llvm.noalias, llvm.align = 8}) -> (i8 {bufferization.any, llvm.noundef})
          llvm.func @k() attributes {nvvm.kernel, nvvm.maxntid = array<i32: 1, 2>}
        }
    """)


@each_line("""
func.func @f(%t: tensor<f32> {bufferization.writeable = true}) { return } // error: found 'bufferization.writeable'
func.func @f(%t: tensor<f32> {bufferization.writable = 1}) { return } // error: true or false
func.func @f(%t: tensor<f32> {bufferization.access = "all"}) { return } // error: "read-write"
func.func private @f(tensor<f32> {bufferization.writable = true}) // error: has no body
func.func private @f(!llvm.ptr {llvm.byval}) // error: to be a type
func.func private @f() -> (memref<f32> {llvm.readonly}) // error: not on its result
func.func private @f() attributes {nvvm.kernel} // error: belongs on 'llvm.func'
func.func private @f() attributes {gpu.known_block_size = array<i32: 1, 2>} // error: 3 sizes
module attributes {dlti.dl_specs = #dlti.dl_spec<>} {} // error: found 'dlti.dl_specs'
module attributes {dlti.map = #dlti.map<"a" = 1, #dlti.dl_entry<"a", 2>>} {} // error: a key that is new
""")
def test_faulty_annotations(op):
    check_error(op)
