"""Names, dominance, symbols and structure."""

import pytest

from mlird.text.diagnostics import Severity
from support.mlir import analyse, check_error, check_valid, errors, errors_of


def in_function(body):
    return f"func.func @f(%a: i32, %c: i1) {{\n{body}\n}}"


def test_valid_control_flow_and_symbols():
    check_valid("""
        %late_user = "acme.use"(%late) : (i8) -> i8
        %late = "acme.make"() : () -> i8
        module @inner attributes {acme.tag} {
          func.func private @f(i32 {acme.in}) -> (i32 {acme.out})
        }
        module {}
        func.func @f(%a: i32, %c: i1) -> i32 {
          cf.br ^define
        ^use:
          %p = constant @f : (i32, i1) -> i32
          %r = call_indirect %p(%x, %c) : (i32, i1) -> i32
          cf.switch %r : i32, [default: ^use, -1: ^end(%x : i32), 7: ^define]
        ^define:
          %x = call @f(%a, %c) : (i32, i1) -> i32
          cf.cond_br %c, ^use, ^end(%a : i32)
        ^dead:
          cf.br ^end(%r : i32)
        ^end(%e: i32):
          return %e : i32
        }
    """)


@pytest.mark.parametrize(
    "body",
    [
        "%0 = arith.addi %a, %b : i32 // error: no value '%b'\nreturn",
        "%a = arith.constant 1 : i32 // error: '%a' is already defined\nreturn",
        "scf.if %c {\n%a = arith.constant 1 : i32 // error: already defined\n}\nreturn",
        "%0 = arith.addi %a, %a : i64 // error: has type i32, but is used here as i64\nreturn",
        "%0 = arith.addi %1, %a : i32 // error: before it is defined\n%1 = arith.addi %a, %a : i32\nreturn",
        "%0 = arith.addi %0, %a : i32 // error: by the op that defines it\nreturn",
        "%0 = arith.addi %a#1, %a : i32 // error: there is no '%a#1'\nreturn",
        "%0, %1 = arith.addi %a, %a : i32 // error: has 1 result\nreturn",
        "scf.if %c {\n%0 = arith.addi %a, %a : i32\n}\n%1 = arith.addi %0, %a : i32 // error: no value\nreturn",
        "cf.cond_br %c, ^l, ^r\n^l:\n%0 = arith.addi %a, %a : i32\ncf.br ^r\n^r:\n"
        "%1 = arith.addi %0, %a : i32 // error: not defined on every path\nreturn",
        'builtin.module {\n"acme.use"(%a) : (i32) -> () // error: defined outside\n}\nreturn',
        "%0 = arith.addi %a, %a : i32 // error: must end with a terminator",
        "return // error: must be the last op\n%0 = arith.addi %a, %a : i32",
        "return\n^empty: // error: block is empty",
        "scf.yield // error: must stand directly in",
        "#inner = 1 // error: only at the top level\nreturn",
        "^b: // error: before the first label\n%0 = arith.addi %a, %a : i32\nreturn",
        "cf.br ^gone // error: no block '^gone'",
        "cf.br ^b\n^b:\nreturn\n^b: // error: already defined\nreturn",
        "cf.br ^b(%a : i32) // error: expects 0 values\n^b:\nreturn",
        "cf.br ^b(%a : i32) // error: to have type i1\n^b(%x: i1):\nreturn",
        "return %a : i32 // error: expects 0 operands",
        "call @g() : () -> () // error: no function '@g'\nreturn",
        "call @f(%a) : (i32) -> () // error: expects 2 arguments\nreturn",
        "%0 = call @f(%a, %c) : (i32, i1) -> i1 // error: expects 0 results\nreturn",
        "scf.if %c {\ncall @f(%a, %c) : (i32, i1) -> () // error: write 'func.call'\n}\nreturn",
        '%0 = "arith.addi"(%a) : (i32) -> i32 // error: operand\nreturn',
        '"scf.execute_region"() : () -> () // error: expects 1 region\nreturn',
        "func.func private @g() // error: must stand in a symbol table\nreturn",
    ],
)
def test_fault_in_a_function(body):
    check_error(in_function(body))


@pytest.mark.parametrize(
    "source",
    [
        "func.func private @f()\nfunc.func private @f() // error: '@f' is already defined",
        "func.func @f() // error: must be declared private",
        "func.func private @f(i32 {plain}) // error: start with a dialect's name",
        "func.func @f() {} // error: can't be empty",
        "func.func private @f(!gone, !gone) // error: no alias",
        "#a = 1\n#a = 2 // error: already defined",
        '"acme.op"() : () -> () loc(#gone) // error: no alias',
        '"acme.op"() {a = #late} : () -> () // error: no alias\n#late = 1',
        '"acme.op"() ({\n^b:\n"acme.br"()[^b] : () -> () // error: entry block\n}) : () -> ()',
    ],
)
def test_fault_at_the_top(source):
    check_error(source)


def test_related_places():
    analysis = analyse("func.func private @g(i8)\n" + in_function("%c = acme.x\ncall @g(%a) : (i32) -> ()\nreturn"))
    text = analysis.buffer.text
    assert [[text[r.start : r.end] for r in error.related] for error in errors_of(analysis)] == [["%c"], ["@g"]]


def test_units_are_separate():
    source = '%a = acme.x\n// -----\n%a = acme.x "// -----"\n// ----------\nacme.y %a\n// -----\nacme.y %a'
    assert errors(source) == [(7, "undefined-value", "%a")]


def test_a_dump_may_call_what_it_does_not_show():
    part = "// -----// IR Dump After CSE (cse) //----- //\n" + in_function("call @g() : () -> ()\nreturn") + "\n"
    analysis = analyse(part * 2)
    assert errors_of(analysis) == []
    assert [tree.banner for tree in analysis.trees if tree.ops] == ["IR Dump After CSE (cse)"] * 2


@pytest.mark.parametrize(
    "source",
    [
        "acme.use %x // expected-error {{x}}",
        "// expected-error @+2 {{x}}\n\nacme.use %x",
        "acme.use %x\n// expected-error@-1 {{x}}",
        "// expected-error-re @below {{x}}\n// expected-note @below {{y}}\nacme.use %x",
        "acme.use %x\n// expected-error @above {{x}}",
        '// expected-error @+1 {{x}}\n"acme.use"(\n  %x) : (i1) -> ()',
    ],
)
def test_expected_error_is_no_error(source):
    assert errors(source + "\nacme.gap\nacme.use %other")[0][2] == "%other"


def test_faded_hints():
    body = "%used = arith.addi %a, %a : i32\n%idle = arith.addi %used, %a : i32\nreturn\n^dead:\nreturn"
    analysis = analyse("#spare = 1\n" + in_function(body))
    found = [(each.code, analysis.buffer.slice(each.start, each.end)) for each in analysis.diagnostics()]
    assert found == [("unused-alias", "#spare"), ("unused-value", "%idle"), ("unreachable-block", "^dead")]
    assert all(each.faded and each.severity is Severity.HINT for each in analysis.diagnostics())


def test_the_block_that_a_misspelled_branch_meant_is_not_faded():
    analysis = analyse(in_function("cf.br ^exti\n^exit:\nreturn"))
    assert [each.code for each in analysis.diagnostics()] == ["undefined-block"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("acme-opt %s | FileCheck %s", []),
        ("acme-opt %s \\\n// RUN:   -split-input-file", ["undefined-alias"]),
        ("%acme_opt %s", ["undefined-alias"]),
    ],
)
def test_a_test_file_is_split_as_its_commands_split_it(command, expected):
    source = f'// RUN: {command}\n!t = i1\n// -----\n"a.b"() : () -> !t\n'
    assert [code for _, code, _ in errors(source)] == expected


def test_parts_in_other_languages_are_not_read():
    source = "// RUN: split-file %s %t\n//--- a.mlir\n!t = i1\n//--- b.c\nint x;\n//--- c.mlir\n!t = i2\nacme.use %x\n"
    assert errors(source) == [(8, "undefined-value", "%x")]
