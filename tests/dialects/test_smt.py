import pytest

from support.lone_ops import each_line, in_function, in_functions
from support.mistakes import with_mistake
from support.mlir import check_error, check_valid, type_of

OPS = """
%r = smt.bv.constant #smt.bv<15> : !smt.bv<4>
%r = smt.bv.constant #smt.bv<-8> : !smt.bv<4> {note}
%r = smt.int.constant 0
%r = smt.int.constant -128 {note}
%r = smt.int.constant 0xFF
%r = smt.int.constant 123456789012345678901234567890
%r = smt.constant true
%r = smt.eq %a, %b : !smt.bv<8>
%r = smt.distinct %a, %b, %c {note} : !smt.int
%r = smt.and %a, %b
%r = smt.int.add %a, %b, %c
%r = smt.int.cmp lt %a, %b
%r = smt.bv.cmp ult %a, %b : !smt.bv<8>
%r = smt.bv.add %a, %b : !smt.bv<8>
%r = smt.bv.concat %a, %b : !smt.bv<8>, !smt.bv<3>
%r = smt.bv.extract %a from 5 : (!smt.bv<8>) -> !smt.bv<3>
%r = smt.bv.repeat 3 times %a : !smt.bv<2>
%r = "smt.bv.repeat"(%a) : (!smt.bv<3>) -> !smt.bv<6>
%r = smt.bv2int %a signed : !smt.bv<2>
%r = smt.ite %c, %a, %b : !smt.sort<"List"[!smt.int, !smt.bool]>
%r = smt.declare_fun "f" : !smt.func<(!smt.int, !smt.bv<2>) !smt.bool>
%r = smt.apply_func %f(%a, %b) : !smt.func<(!smt.int, !smt.bv<2>) !smt.bool>
%r = smt.array.select %a[%i] : !smt.array<[!smt.int -> !smt.bv<4>]>
%r = smt.array.store %a[%i], %v : !smt.array<[!smt.int -> !smt.bool]>
%r = smt.array.broadcast %v : !smt.array<[!smt.int -> !smt.bool]>
smt.push 1
"""
SOLVER = """
func.func @f(%n: i8) {
  %r = smt.solver(%n) : (i8) -> i32 {
  ^bb0(%m: i8):
    smt.set_logic "LIA"
    %all = smt.forall ["x", "y"] weight 2 {
    ^bb0(%x: !smt.int, %y: !smt.int):
      %same = smt.eq %x, %y : !smt.int
      smt.yield %same : !smt.bool
    } patterns {
    ^bb0(%p: !smt.int, %q: !smt.int):
      smt.yield %p : !smt.int
    }
    %some = smt.exists no_pattern {
    ^bb0(%b: !smt.bool):
      smt.yield %b : !smt.bool
    }
    smt.assert %all
    smt.check sat {} unknown {} unsat {}
    %one = arith.constant 1 : i32
    %found = smt.check sat {
      smt.yield %one : i32
    } unknown {
      smt.yield %one : i32
    } unsat {
      smt.yield %one : i32
    } -> i32
    smt.yield %found : i32
  }
  smt.solver() : () -> () {}
  return
}
"""


def test_valid_ops():
    check_valid(in_functions(OPS))


def test_valid_solver():
    check_valid(SOLVER)


@each_line("""
%r = smt.bv.constant #smt.bv<16> : !smt.bv<4> // error: fits in 4 bits
%r = smt.bv.constant #smt.bv<1> // error: a type after its value
%r = "smt.bv.constant"() {value = #smt.bv<1> : !smt.bv<4>} : () -> !smt.bv<6> // error: to match its value
%r = smt.declare_fun : !smt.bv<0> // error: a positive width
%r = smt.eq %a : !smt.int // error: 2 or more operands
%r = smt.bv.extract %a from 6 : (!smt.bv<8>) -> !smt.bv<3> // error: below the input's width 8
%r = "smt.bv.repeat"(%a) : (!smt.bv<4>) -> !smt.bv<6> // error: a multiple of 4
%r = "smt.bv.concat"(%a, %a) : (!smt.bv<4>, !smt.bv<4>) -> !smt.bv<6> // error: !smt.bv<8>
""")
def test_errors(op):
    check_error(in_function(op))


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (SOLVER, ('["x", "y"]', '["x"]', "2 names")),
        (SOLVER, ("weight 2", "no_pattern", "found both")),
        (SOLVER, ("%same : !smt.bool", "%x : !smt.int", "the formula")),
        (SOLVER, ("%m: i8", "%m: i16", "block argument #0", "smt.solver")),
        (SOLVER, ("yield %one : i32", "yield %m : i8", "the results of 'smt.check'")),
    ],
    ids=lambda value: value[2] if isinstance(value, tuple) else "",
)
def test_mistakes_in_programs(source, mistake):
    check_error(with_mistake(source, *mistake))


def test_widths_are_inferred():
    assert type_of("%r = smt.bv.concat %a, %b : !smt.bv<8>, !smt.bv<3>", "%r") == "!smt.bv<11>"
    assert type_of("%r = smt.bv.repeat 3 times %a : !smt.bv<2>", "%r") == "!smt.bv<6>"
