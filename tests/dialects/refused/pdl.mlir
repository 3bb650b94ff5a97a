pdl.pattern : benefit(1) {
  "pdl.apply_native_constraint"() {name = "c"} : () -> () // error: at least one argument
  %o = operation
  rewrite %o with "r"
}

// -----

pdl.pattern : benefit(1) {
  %t = type
  %a = attribute : %t = 1 // error: a type or a value
  %o = operation {"a" = %a}
  rewrite %o with "r"
}

// -----

pdl.pattern : benefit(1) {
  %o = "pdl.operation"() <{attributeValueNames = ["a"], operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> !pdl.operation // error: 0 attribute names
  rewrite %o with "r"
}

// -----

pdl.pattern : benefit(1) {
  %v = operand
  %o = operation(%v : !pdl.value)
  rewrite %o {
    replace %o with (%v : !pdl.value) %o // error: an op or values
  }
}

// -----

pdl.pattern : benefit(1) {
  %o = operation
  rewrite %o {
    %v = "pdl.results"(%o) : (!pdl.operation) -> !pdl.value // error: has no index
  }
}

// -----

func.func @f(%t: !pdl.type) {
  "pdl_interp.create_operation"(%t) <{name = "a.b", inferredResultTypes, inputAttributeNames = [], operandSegmentSizes = array<i32: 0, 0, 1>}> : (!pdl.type) -> !pdl.operation // error: can't also list them
  return
}

// -----

pdl_interp.func @f(%r: !pdl.range<value>) {
  "pdl_interp.foreach"(%r)[^end] ({ // error: the elements of its range
  ^bb0(%t: !pdl.type):
    pdl_interp.continue
  }) : (!pdl.range<value>) -> ()
^end:
  pdl_interp.finalize
}
