import pytest

from support.mlir import check_error, check_valid, errors, type_of


def function(body):
    return f"func.func @f(%b: i1, %i: i32, %n: index, %x: f32, %t: tensor<8xf32>) {{\n{body}\n  return\n}}\n"


VALID = function("""
  scf.for %a = %n to %n step %n {}
  %0:2 = scf.for unsigned %narrow = %i to %i step %i iter_args(%sum loc("s") = %x, %flag = %b) -> (f32, i1) : i32 {
    scf.yield %sum, %flag : f32, i1
  } {tag}
  scf.if %b {} else {}
  scf.if %b { scf.yield } {tag}
  %1 = scf.if %b -> f32 { scf.yield %x : f32 } else { scf.yield %x : f32 }
  %2 = scf.execute_region -> i32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %i : i32
  }
  %3 = scf.while (%count = %i) : (i32) -> f32 {
    scf.condition(%b) %x : f32
  } do {
  ^body(%value: f32):
    scf.yield %i : i32
  } attributes {tag}
  scf.while : () -> () { scf.condition(%b) } do { scf.yield }
  scf.parallel (%p, %q) = (%n, %n) to (%n, %n) step (%n, %n) {}
  %4 = scf.parallel (%p) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^merge(%left: f32, %right: f32):
      scf.reduce.return %left : f32
    }
  }
  scf.forall (%p, %q) in (4, %n) {} {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  scf.forall (%p loc("p")) in (4) { scf.forall.in_parallel {} }
  %5 = scf.forall (%p) = (%n) to (8) step (2) shared_outs(%out = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %out[0] [8] [1] : tensor<8xf32> into tensor<8xf32>
    }
  }
  %6 = scf.index_switch %n {tag} -> i32
  case -2 { scf.yield %i : i32 }
  case 5 { scf.yield %i : i32 }
  default { scf.yield %i : i32 }
  scf.index_switch %n default {}
""")


def test_valid_ops():
    check_valid(VALID)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("%a", "index"), ("%narrow", "i32"), ("%flag", "i1"), ("%count", "i32"), ("%3", "f32"), ("%out", "tensor<8xf32>")],
)
def test_implied_types(name, expected):
    assert type_of(VALID, name) == expected


FOR = "%0 = scf.for %a = %n to %n step %n iter_args(%s = %x)"
PARALLEL = "%0 = scf.parallel (%p) = (%n) to (%n) step (%n) init (%x) -> f32 {\n"
WHILE = "%0 = scf.while (%a = %i) : (i32) -> f32 {"


@pytest.mark.parametrize(
    "body",
    [
        "scf.for %a = %n to %n {} // error: expected 'step'",
        "scf.for %a = %n to %i step %n {} // error: i32",
        "scf.for %a = %x to %x step %x : f32 {} // error: f32",
        FOR + " { scf.yield %s : f32 } // error: '->'",
        FOR + " -> (f32, f32) { scf.yield %s : f32 } // error: 2 types",
        FOR + " -> f32 { // error: yield 1 value\n}",
        FOR + " -> f32 { scf.yield %i : i32 } // error: type f32",
        '"scf.for"(%n, %n, %n) ({ // error: type index\n^a(%a: i32): scf.yield }) : (index, index, index) -> ()',
        "%0 = scf.if %b -> f32 { scf.yield %x : f32 } // error: 'else'",
        "%0 = scf.if %b -> f32 { scf.yield %x : f32 } else {} // error: yield 1 value",
        "scf.if %b { scf.yield %x : f32 } // error: 0 operands",
        "scf.execute_region {} // error: empty",
        "scf.execute_region { ^a(%a: i32): scf.yield } // error: no block arguments",
        "%0 = scf.execute_region -> i32 { scf.yield } // error: 1 operand",
        WHILE + " scf.yield } do { scf.yield } // error: 'scf.condition'",
        WHILE + " scf.condition(%b) } do { ^a(%v: f32): scf.yield %i : i32 } // error: 1 forwarded value",
        WHILE + " scf.condition(%b) %x : f32 } do { scf.yield %i : i32 } // error: 1 block argument",
        WHILE + " scf.condition(%b) %x : f32 } do { ^a(%v: f32): scf.yield %v : f32 } // error: type i32",
        "scf.parallel (%p, %q) = (%n) to (%n) step (%n) {} // error: 2 values",
        "scf.parallel () = () to () step () {} // error: at least 1 step",
        "%z = arith.constant 0 : index\nscf.parallel (%p) = (%n) to (%n) step (%z) {} // error: positive",
        PARALLEL + "scf.reduce(%x : f32) // error: a region for each\n}",
        PARALLEL + "scf.reduce(%x : f32) { // error: 2 block arguments\n^a(%l: f32): scf.reduce.return %l : f32 } }",
        PARALLEL + "scf.reduce(%x : f32) { ^a(%l: f32, %r: f32):\nscf.reduce.return %i : i32 // error: type f32\n} }",
        "scf.forall (%p, %q) in (4) {} // error: 2 upper bounds",
        "scf.forall (%p, %q) in (4, 4) {} {mapping = [#gpu.thread<x>]} // error: each of 2 loops",
        "scf.forall (%p) in (4) { scf.forall.in_parallel {\n%0 = arith.constant 1 : i32 // error: can't stand\n} }",
        """%0 = scf.forall (%p) in (4) shared_outs(%o = %t) -> tensor<8xf32> { scf.forall.in_parallel {
          tensor.parallel_insert_slice %t into %t[0] [8] [1] : tensor<8xf32> into tensor<8xf32> // error: shared output
        } }""",
        "scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default {} // error: 1 twice",
        "scf.index_switch %n case 1 {} default {} // error: each case to end with 'scf.yield'",
        "scf.while : () -> () { scf.condition(%b) } do { // error: 'scf.yield'\n%0 = arith.constant 1 : i32 }",
        "scf.forall (%p) in (4) {} {mapping = [1]} // error: a mapping such as",
        "%0 = scf.index_switch %n -> i32 default { scf.yield } // error: 1 operand",
    ],
)
def test_faults(body):
    check_error(function(body))


def test_unknown_ops_may_end_a_loop_or_combine_results():
    body = FOR + " -> f32 { acme.yield %s }\nscf.forall (%p) in (4) { scf.forall.in_parallel { acme.merge %t } }"
    assert errors(function(body)) == []


def test_an_unknown_op_does_not_stand_in_for_a_yield():
    check_error("""
        func.func @f(%c: i1, %x: i32) {
          %0 = scf.if %c -> i32 { // error: to yield 1 value
            %1 = "acme.make"() : () -> i32
          } else {
            scf.yield %x : i32
          }
          return
        }
    """)


def test_an_unknown_op_does_not_stand_in_for_a_condition():
    check_error("""
        scf.while : () -> () { // error: to end with 'scf.condition'
          "acme.test"() : () -> ()
        } do {
          scf.yield
        }
    """)
