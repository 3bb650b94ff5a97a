func.func @f(%n: index, %x: f32) {
  %r = "scf.for"(%n, %n, %n, %x) ({ // error: result #0
  ^bb0(%i: index, %a: f32):
    scf.yield %a : f32
  }) : (index, index, index, f32) -> i32
  return
}

// -----

func.func @f(%n: index) {
  "scf.parallel"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({ // error: its bounds
  ^bb0(%i: i32):
    scf.reduce
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f() {
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4>}> ({ // error: its bounds and shared outputs
  ^bb0(%i: i32):
    scf.forall.in_parallel {}
  }) : () -> ()
  return
}
