import pytest

from mlird.ide.mlir.rename import rename
from support.lone_ops import each_line, in_function, in_functions
from support.mistakes import with_mistake
from support.mlir import at_cursor, check_error, check_valid, type_of
from support.mlir_features import applied

OPS = """
%r = emitc.add %p, %n : (!emitc.ptr<f32>, i32) -> !emitc.ptr<f32>
%r = emitc.sub %p, %q : (!emitc.ptr<f32>, !emitc.ptr<f32>) -> !emitc.ptrdiff_t
%r = emitc.sub %p, %n : (!emitc.ptr<f32>, !emitc.opaque<"int">) -> !emitc.ptr<f32>
%r = emitc.div %a, %b : (f32, i32) -> f32
%r = emitc.rem %a, %b : (i32, !emitc.size_t) -> i32
%r = emitc.apply "&"(%v) : (!emitc.lvalue<i32>) -> !emitc.ptr<i32>
%r = emitc.apply "*"(%p) : (!emitc.ptr<i32>) -> i32
%r = emitc.address_of %v : !emitc.lvalue<i32>
%r = emitc.dereference %p : !emitc.ptr<!emitc.opaque<"T">>
%r = emitc.load %v : <i32>
%r = emitc.cast %a : i32 to f32
%r = emitc.cast %a : !emitc.array<2xi8> to !emitc.ptr<i8>
%r = emitc.cmp three_way, %a, %b : (i32, tensor<2xf32>) -> i1
%r = emitc.conditional %c, %a, %b : tuple<i32, f32>
%r = emitc.logical_and %a, %b : i32, f64
%r = emitc.call_opaque "f"(%a, %b) {args = [1 : index, "x", 7 : i32], template_args = [i32, 2]} : (i32, f32) -> i8
%r = "emitc.constant"() {value = 4 : index} : () -> !emitc.size_t
%r = "emitc.constant"() {value = #emitc.opaque<"NULL">} : () -> !emitc.ptr<i8>
%r = "emitc.variable"() {value = 1.0 : f32} : () -> !emitc.lvalue<f32>
%r = "emitc.variable"() {value = #emitc.opaque<"">} : () -> !emitc.array<4xf32>
%r = "emitc.member"(%v) {member = "a"} : (!emitc.lvalue<!emitc.opaque<"S">>) -> !emitc.lvalue<i32>
%r = "emitc.variable"() {value = dense<0> : !emitc.array<2xi8>} : () -> !emitc.array<2xi8>
%r = emitc.literal "M_PI" : f32
%r = emitc.subscript %a[%i, %j] : (!emitc.array<2x3xf32>, index, i32) -> !emitc.lvalue<f32>
%r = emitc.subscript %p[%i] : (!emitc.ptr<f32>, !emitc.size_t) -> !emitc.lvalue<f32>
%r = emitc.subscript %m[%i] : (!emitc.opaque<"Map">, f32) -> !emitc.lvalue<f32>
emitc.verbatim "{{ {} + {}; }" args %a, %b : i32, f32
emitc.verbatim "struct S {"
"""
SYMBOLS = """
emitc.include <"math.h">
emitc.include "own.h"
emitc.global static const @table : !emitc.array<2xi32> = dense<[1, 2]>
emitc.global extern @count : i64
emitc.global @half : f32 = 0.5
emitc.global @none : !emitc.ptr<i8> = #emitc.opaque<"NULL">
emitc.declare_func @twice
emitc.func private @outside(i32) attributes {specifiers = ["extern"]}
emitc.func @twice(%a: i32) -> i32 {
  %t = get_global @table : !emitc.array<2xi32>
  %h = get_global @half : !emitc.lvalue<f32>
  %r = call @twice(%a) : (i32) -> i32
  return %r : i32
}
emitc.file "own" {
  emitc.class final @Model {
    emitc.field @weights : !emitc.array<1xf32> = dense<0.0> {note}
    emitc.field @size : i16
    emitc.func @run() {
      %w = get_field @weights : !emitc.array<1xf32>
      return
    }
  }
}
"""
STATEMENTS = """
func.func @f(%c: i1, %n: index, %k: i32) {
  %v = "emitc.variable"() {value = 0 : i32} : () -> !emitc.lvalue<i32>
  emitc.for %i = %n to %n step %n {
    emitc.assign %k : i32 to %v : <i32>
  }
  emitc.for %j = %k to %k step %k : i32 {
  } {note}
  emitc.if %c {
    verbatim "a();"
  } else {
    emitc.yield
  }
  emitc.if %c {
  }
  emitc.switch %k : i32
  case 1 {
    emitc.yield
  }
  case 2 {
    verbatim "b();"
    emitc.yield
  }
  default {
    verbatim "c();"
  }
  emitc.do {
    verbatim "d();"
  } while {
    %go = emitc.expression : () -> i1 {
      %yes = "emitc.constant"() {value = true} : () -> i1
      yield %yes : i1
    }
    emitc.yield %go : i1
  }
  return
}
"""
EXPRESSION = """
func.func @f(%a: i32, %v: !emitc.lvalue<f32>) -> f64 {
  %r = emitc.expression %a, %v noinline : (i32, !emitc.lvalue<f32>) -> f64 {
    %x = load %v : <f32>
    %s = add %a, %a : (i32, i32) -> i32
    %m = mul %s, %x : (i32, f32) -> f64
    yield %m : f64
  }
  return %r : f64
}
"""


def test_valid_ops():
    check_valid(in_functions(OPS))


@pytest.mark.parametrize("source", [SYMBOLS, STATEMENTS], ids=["symbols", "statements"])
def test_valid_programs(source):
    check_valid(source)


def test_valid_expression():
    check_valid(EXPRESSION)


def test_renaming_an_operand_reaches_into_the_expression():
    analysis, offset = at_cursor(EXPRESSION.replace("(%a:", "(%$0a:"))
    text = analysis.buffer.text
    assert applied(text, rename(analysis, offset, "b")) == text.replace("%a", "%b")


@each_line("""
%r = emitc.add %p, %q : (!emitc.ptr<f32>, !emitc.ptr<f32>) -> !emitc.ptr<f32> // error: to add to a pointer
%r = emitc.sub %n, %p : (i32, !emitc.ptr<f32>) -> !emitc.ptr<f32> // error: a pointer to subtract a pointer from
%r = emitc.apply "&"(%v) : (i32) -> !emitc.ptr<i32> // error: to be an !emitc.lvalue
%r = emitc.cast %a : !emitc.array<2x3xi8> to !emitc.ptr<i8> // error: a cast between scalars
%r = emitc.call_opaque "f"(%a) {args = [1 : index]} : (i32) -> i8 // error: one of 1 operand
%r = "emitc.constant"() {value = 4 : i64} : () -> i32 // error: a value of type i32
%r = "emitc.constant"() {value = "NULL"} : () -> !emitc.ptr<i8> // error: #emitc.opaque<"NULL">
%r = emitc.literal "x" : !emitc.opaque<"int*"> // error: write a pointer as !emitc.ptr
%r = emitc.literal "x" : !emitc.array<?xi8> // error: static sizes
%r = emitc.literal "x" : !emitc.ptr<!emitc.lvalue<i8>> // error: a pointer can hold
%r = emitc.subscript %a[%i] : (!emitc.array<2x3xf32>, index) -> !emitc.lvalue<f32> // error: 2 indices
%r = emitc.subscript %p[%i] : (!emitc.ptr<f32>, index) -> !emitc.lvalue<i32> // error: !emitc.lvalue<f32>
emitc.verbatim "{} + {};" args %a : i32 // error: 2 arguments
emitc.assign %a : i32 to %v : !emitc.lvalue<i32> // error: is a block argument
""")
def test_errors(op):
    check_error(in_function(op))


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (SYMBOLS, ("@size : i16", "@size : i7", "a type that C has")),
        (SYMBOLS, ("extern @count", "extern static @count", "found both")),
        (SYMBOLS, ("@half : !emitc.lvalue<f32>", "@half : !emitc.lvalue<f64>", "!emitc.lvalue<f32>")),
        (SYMBOLS, ("declare_func @twice", "declare_func @thrice", "no function '@thrice'")),
        (SYMBOLS, ("return %r : i32", "return", "1 operand")),
        (SYMBOLS, ("@outside(i32)", "@outside(i32) -> (i8, i8)", "at most 1 result")),
        (SYMBOLS, ("get_field @weights", "get_field @size", "the field's type i16")),
        (STATEMENTS, ("%k : i32 to", "%c : i1 to", "the variable's type i32")),
        (STATEMENTS, ("case 2", "case 1", "each case value once", "emitc.switch")),
        (STATEMENTS, ("emitc.yield %go", "emitc.yield %c", "an 'emitc.yield' of that", "emitc.do")),
        (EXPRESSION, ("mul %s, %x", "mul %a, %x", "that the expression uses", "%s = add")),
        (EXPRESSION, ("%x = load %v : <f32>", '%x = literal "1" : f32', "no part of a C expression")),
    ],
    ids=lambda value: value[2] if isinstance(value, tuple) else "",
)
def test_mistakes_in_programs(source, mistake):
    check_error(with_mistake(source, *mistake))


def test_types_that_the_text_leaves_out():
    assert type_of("%r = emitc.address_of %v : !emitc.lvalue<i32>", "%r") == "!emitc.ptr<i32>"
    assert type_of(STATEMENTS, "%j") == "i32"
