func.func @f(%op: !transform.any_op) {
  transform.match.structured %op : !transform.any_op {
  ^bb0(%s: !transform.any_op):
    %r = "transform.match.structured.result"(%s) <{position = 0, any, single}> : (!transform.any_op) -> !transform.any_op // error: both 'any' and 'single'
    transform.match.structured.yield
  }
  return
}

// -----

func.func @f(%op: !transform.any_op) {
  transform.structured.fuse %op tile_sizes [4, 4] interchange [1, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op) // error: distinct loops
  return
}

// -----

func.func @f(%a: !transform.any_op, %b: !transform.any_op) {
  transform.structured.pack_transpose %a with_compute_op(%b) : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op) // error: has neither
  return
}

// -----

func.func @f(%op: !transform.any_op) {
  transform.match.structured %op : !transform.any_op {
  ^bb0(%s: !transform.any_op):
    %r = transform.match.structured.result %s[0] : (!transform.any_op) -> !transform.any_op // error: with 'any' or 'single'
    transform.match.structured.yield
  }
  return
}

// -----

func.func @f(%op: !transform.any_op) {
  "transform.structured.continuous_tile_sizes"(%op) <{dimension = 0, target_size = 4}> : (!transform.any_op) -> (!transform.any_op, !transform.param<i64>) // error: all results to have one type
  return
}

// -----

func.func @f(%op: !transform.any_op) {
  "transform.foreach_match"(%op) <{matchers = [], actions = []}> : (!transform.any_op) -> !transform.any_op // error: an action for each matcher
  return
}

// -----

func.func @f(%op: !transform.any_op) {
  transform.match.structured %op : !transform.any_op { // error: one block argument, an op handle
  ^bb0(%v: !transform.any_value):
    transform.match.structured.yield
  }
  return
}

// -----

transform.with_pdl_patterns { // error: also holds 'transform.print'
^bb0(%op: !transform.any_op):
  transform.print
}
