func.func @f(%n: i32) {
  "omp.canonical_loop"(%n) ({ // error: its trip count
  ^bb0(%i: i64):
    omp.terminator
  }) : (i32) -> ()
  return
}

// -----

func.func @f(%n: i32) {
  %c = omp.new_cli
  omp.canonical_loop(%c) %i : i32 in range(%n) {
    omp.terminator
  }
  omp.tile <- (%c) sizes(%n, %n : i32, i32) // error: expects 1 size
  return
}

// -----

func.func @f(%p: !llvm.ptr) {
  omp.map.info var_ptr(%p : !llvm.ptr, i32) map_clauses(to) capture(ByRef) mapper(@gone) -> !llvm.ptr // error: '@gone'
  return
}

// -----

omp.declare_reduction @r : f32 init { // error: 2 block arguments
^bb0(%a: f32):
  omp.yield(%a : f32)
} combiner {
^bb0(%a: f32):
  omp.yield(%a : f32)
}
