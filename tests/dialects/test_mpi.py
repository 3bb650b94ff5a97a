from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid


def test_valid_ops():
    check_valid(in_functions("""
%e = mpi.init : !mpi.retval
%c = mpi.comm_world : !mpi.comm
%e, %r = mpi.comm_rank(%c) : !mpi.retval, i32
%r = mpi.comm_size(%c) : i32
%r = mpi.comm_split(%c, %a, %b) : !mpi.comm
mpi.send(%m, %t, %d, %c) : memref<4xf32>, i32, i32
%e = mpi.recv(%m, %t, %d, %c) : memref<4xf32>, i32, i32 -> !mpi.retval
%q = mpi.isend(%m, %t, %d, %c) : memref<4xf32>, i32, i32 -> !mpi.request
%e, %q = mpi.irecv(%m, %t, %d, %c) : memref<4xf32>, i32, i32 -> !mpi.retval, !mpi.request
mpi.wait(%q) : !mpi.request
%e = mpi.allreduce(%m, %n, MPI_SUM, %c) : memref<4xf32>, memref<4xf32> -> !mpi.retval
mpi.barrier(%c)
%r = mpi.retval_check %e = <MPI_SUCCESS> : i1
%r = mpi.error_class %e : !mpi.retval
mpi.finalize
"""))  # fmt: skip


@each_line("""
mpi.send(%m, %t, %d, %c) : tensor<4xf32>, i32, i32 // error: memref
%r = mpi.comm_rank(%c) : i64 // error: i64
mpi.allreduce(%m, %n, MPI_ADD, %c) : memref<4xf32>, memref<4xf32> // error: MPI_ADD
""")
def test_errors(op):
    check_error(in_function(op))
