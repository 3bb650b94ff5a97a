"""Ops with no definition raise no error, and their names resolve."""

import pytest

from mlird.sema.names import resolve
from mlird.text.diagnostics import Severity
from support.mlir import analyse, at_cursor, errors, type_of


def defining_line(source):
    analysis, offset = at_cursor(source)
    assert errors(analysis.buffer.text) == []
    op = analysis.op_at(offset)
    value = resolve(op, next(slot for slot in range(len(op.names)) if op.span(slot)[1] >= offset))
    return analysis.buffer.line_of(value.holder.span(value.slot)[0]) + 1


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("%n = a.n\na.for %i = %n to %n -> tensor<2xf32> {\n  a.use %$0i\n}", 2),
        ("%x = a.x\na.map ins(%x : f32) {\n  a.use %$0x\n}", 1),
        ("%x = a.x\na.func @f(%x: i32) {\n  a.use %$0x\n}", 2),
        ("a.forall (%i, %j) in (4, 4) {\n  a.use %$0j\n}\n%j = a.later", 1),
        ("%x = a.x\na.while(%it = %x) : i32\ncond {\n  a.use %it\n} do {\n  a.use %$0it\n}", 2),
        ("a.module @m {\n  a.out %$0late\n  %late = a.reg %late\n}", 3),
        ("%x = a.x\n%y = a.long %x,\n  %x : i32\n  -> i32 where a >= b\na.use %$0y", 2),
        ("a.pattern {\n  %root = operation\n  rewrite %$0root {\n    erase %root\n  }\n}", 2),
        ("%x = a.x {a.flag} %y = a.y %x\na.use %$0y", 1),
        ("%a,\n  %b = a.two\na.use %$0b", 2),
    ],
)
def test_definition(source, line):
    assert defining_line(source) == line


@pytest.mark.parametrize(
    "source",
    [
        "a.extern @f(%a: i1, %b: i1) -> (%a, %b as i8)",
        "a.extern private @f(%a[%b for %c]: !a.t)",
        "%n = a.n\n%t = a.launch @k (%x, %y) in (%w = %n, %h = %n)",
        "a.extern @f(in %a : i1, out b : i1)",
        "func.func @f() {\n  a.maybe_a_terminator\n}",
        "a.region {\n  %0 = arith.addi %1, %1 : i32\n  %1 = arith.addi %0, %0 : i32\n}",
        "a.func @f() {\n  return\n}",
        "a.outer {\na.inner\n}",
        "%0 = a.range [0, 4) : i32",
        "%x = a.x\n%0 = a.fill %x -> %ignored as !a.t",
        "%x = a.x\n%0 = a.map { arith.addf } ins(%x : f32)",
        "module attributes {transform.with_named_sequence} {\n  transform.acme.go\n}",
    ],
)
def test_no_error(source):
    assert errors(source) == []


def test_undefined_operand_is_still_an_error():
    source = "a.use %gone : i32\na.for %i = %lost to 4 {\n}"
    assert errors(source) == [(1, "undefined-value", "%gone"), (2, "undefined-value", "%lost")]


@pytest.mark.parametrize(
    ("tail", "guess"),
    [(": i8", "i8"), (": (i8, i8) -> f32", "f32"), (": i8 to i16", "i16"), (": i8 -> i1", "i1"), (": i8, i16", None)],
)
def test_result_type_is_guessed(tail, guess):
    assert type_of(f"%r = a.op {tail}", "%r") == guess


@pytest.mark.parametrize(
    ("op", "guess"),
    [
        ("a.fill %x : i32 -> tensor<?xi32>{%n} in !a.pool{%n}", "!a.pool"),
        ("a.update %x, %n : i32 -> %x as !a.pool{%n}", "!a.pool"),
        ("a.constant : !a.pool{%n} = dense<1> : tensor<2xi32>", "!a.pool"),
        ("a.free %x : !a.pool => !a.time", "!a.time"),
        ("a.region -> (i8 {a.note}) {\n  a.yield\n}", "i8"),
        ("a.move %x : i8 to #a.device", "i8"),
        ("a.const.i64 3", "i64"),
        ("a.global.load @g : !a.pool", "!a.pool"),
        ("a.length %x : index", "index"),
        ("a.load %x[%n] : tensor<2xi32>", None),
        ("a.cmp.eq %x, %n : i64", None),
        ("a.array [%x, %n] : i8", None),
        ("a.alias %x : i8 to %n : i16", None),
        ("a.table %x -> 6 : ui8", None),
        ("a.import %x : i8 -> ui8 as i16", None),
    ],
)
def test_only_a_kind_of_guess_that_is_nearly_always_right_is_made(op, guess):
    assert type_of(f"%r = {op}", "%r") == guess


def test_one_hint_for_each_unknown_dialect():
    found = analyse('// b.x\nb.x\na.x\n// -----\n"a.y"() : () -> ()\nb.y').diagnostics()
    assert [(each.code, each.severity, each.start) for each in found] == [
        ("unknown-dialect", Severity.HINT, 7),
        ("unknown-dialect", Severity.HINT, 11),
    ]


@pytest.mark.parametrize(
    ("text", "code", "severity"),
    [
        ("arith.adddi", "unknown-op", Severity.ERROR),
        ("arith.quantum_leap", "unlisted-op", Severity.WARNING),
        ("gpu.barrier newclause [1]", "unlisted-syntax", Severity.WARNING),
        ("gpu.barrier {a = 1 newclause = 2}", "syntax", Severity.ERROR),
        ("func.func private @f(!llvm.ptrr)", "unknown-type", Severity.ERROR),
        ("func.func private @f(memref<f32, #gpu.address_spac<global>>)", "unknown-attribute", Severity.ERROR),
        ("%0 = tensor.empty() : tensorx<2xf32>", "syntax", Severity.ERROR),
        ("%0 = tensor.empty() : tensor<2xf32>\n  outs(1)", "syntax", Severity.ERROR),
    ],
)
def test_what_the_catalog_lacks(text, code, severity):
    assert [(each.code, each.severity) for each in analyse(text).diagnostics()] == [(code, severity)]


@pytest.mark.parametrize(("name", "full"), [("addi", "arith.addi"), ("alloc", "memref.alloc"), ("br", "cf.br")])
def test_a_name_without_its_dialect_gets_one_suggested(name, full):
    (error,) = analyse(f"func.func @f() {{\n  {name}\n  return\n}}").diagnostics()
    assert (error.code, error.suggestion) == ("unknown-op", full)
