"func.func"() <{sym_name = "f", function_type = (i32) -> ()}> ({ // error: its signature
^bb0(%a: f32):
  func.return
}) : () -> ()

// -----

func.func private @f(i32 {noalias}) // error: start with a dialect's name

// -----

"func.func"() <{sym_name = "f", function_type = () -> (), sym_visibility = "hidden"}> ({}) : () -> () // error: found 'hidden'

// -----

func.func @f() {
  func.func private @inner() // error: must stand in a symbol table
  return
}

// -----

module attributes {version = 1} {} // error: start with a dialect's name

// -----

func.func @f() {
  "builtin.unrealized_conversion_cast"() : () -> () // error: at least one result
  return
}

// -----

func.func @f(%a: i32) {
  "cf.switch"(%a)[^x, ^x] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi64>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: case values of type i32
^x:
  return
}

// -----

func.func @f(%a: i32) {
  func.call @f(%a) : (i32) -> f32 // error: result
  return
}

// -----

func.func @f() {
  func.constant @f : (i8) -> i8 // error: the function's type
  return
}
