"""Printing in the generic form."""

import pytest

from mlird.dialects.bundled import bundled_registry
from mlird.text.diagnostics import Refusal
from mlird.view.generic import generic_line, print_generic
from support.mlir import analyse, check_valid

SOURCE = """\
!t = i32
func.func @id(%x: !t) -> !t attributes {acme.tag} {
  return %x : !t loc(#there)
}
#there = loc("id.py":7:1)
"""


def test_prints_inside_a_module_without_locations():
    assert print_generic(SOURCE, bundled_registry()).splitlines() == [
        '"builtin.module"() ({',
        '  "func.func"() <{function_type = (i32) -> i32, sym_name = "id"}> ({',
        "  ^bb0(%x: i32):",
        '    "func.return"(%x) : (i32) -> ()',
        "  }) {acme.tag} : () -> ()",
        "}) : () -> ()",
    ]


def test_debuginfo_gives_the_own_location_or_the_place_in_the_source():
    lines = print_generic(SOURCE, bundled_registry(), debuginfo=True, path="in.mlir").splitlines()
    assert lines[0] == '#there = loc("id.py":7:1)'
    assert [line.partition(" loc")[2] for line in lines[3:6]] == ['("in.mlir":2:15)):', "(#there)", '("in.mlir":2:1)']


@pytest.mark.parametrize(("text", "blamed"), [("acme.custom 3", "acme.custom"), ('"a.b"(%x) : (i1) -> ()', "%x")])
def test_refuses_what_it_does_not_know(text, blamed):
    with pytest.raises(Refusal) as refusal:
        print_generic(text, bundled_registry())
    assert text[refusal.value.start : refusal.value.end] == blamed


def test_one_op_keeps_the_users_names():
    op = analyse("%lo:2 = acme.x\n%sum = arith.addi %lo#1, %lo : i8").trees[0].ops[1]
    assert generic_line(op) == '%sum = "arith.addi"(%lo#1, %lo) : (i8, i8) -> i8'


def test_a_name_that_hides_an_outer_value_gets_a_fresh_one():
    check_valid("""
        %a = arith.constant 1 : i32
        %b = arith.constant 2 : i32
        %c = emitc.expression %a : (i32) -> i32 {
          %b = emitc.add %a, %a : (i32, i32) -> i32
          emitc.yield %b : i32
        }
        %d = arith.addi %a, %b : i32
    """)
