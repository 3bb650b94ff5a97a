func.func @f() {
  emitc.literal "" : i32 // error: an empty string
  return
}

// -----

func.func @f(%c: i1, %x: i32) {
  emitc.if %c {
    emitc.yield %x : i32 // error: the results of 'emitc.if'
  }
  return
}

// -----

func.func @f(%a: index) {
  "emitc.for"(%a, %a, %a) ({ // error: its bounds
  ^bb0(%i: i32):
    emitc.yield
  }) : (index, index, index) -> ()
  return
}

// -----

emitc.func @f(%a: i32) {
  emitc.call @f() : () -> () // error: 1 argument
  emitc.return
}

// -----

emitc.field @x : i32 // error: directly in 'emitc.class'
