"""What MLIR's parser refuses in builtin literals, locations and resources, and odd text that it accepts."""

import subprocess

import pytest

from mlird.sema.names import resolve
from mlird.text.diagnostics import Severity
from support.mlir import ORACLE, analyse, check_error, check_valid, errors, needs_oracle, type_of


def with_attribute(text):
    return f'"acme.op"() {{x = {text}}} : () -> ()'


@pytest.mark.parametrize(
    ("attribute", "words"),
    [
        ("array<i8: 1, 256>", "does not fit in i8"),
        ("array<si16: 40000>", "does not fit in si16"),
        ("-0 : i32", "negative zero"),
        ("dense<1.0> : tensor<2xcomplex<f32>>", "a complex number"),
        ("dense<[(1, 2), 3]> : tensor<2xcomplex<i8>>", "a complex number"),
        ("strided<[9223372036854775808]>", "must lie between"),
        ("affine_map<(i) -> (i + 9223372036854775808)>", "64 bits"),
        ("distinct[-1]<>", "must lie between"),
        ('[distinct[3]<"a">, distinct[3]<"b">]', 'already stands for "a"'),
        ('loc("a.py":-1:2)', "a line or a column"),
        ('loc("a.py":1:2 to 3:4294967296)', "a line or a column"),
        ('loc("a.py":1 to 2:3)', "expected ')'"),
    ],
)
def test_refused_attributes(attribute, words):
    check_error(f"{with_attribute(attribute)} // error: {words}")


@pytest.mark.parametrize(
    "attribute",
    [
        "array<i8: 255, -128>",
        "array<ui8: -1>",
        "[distinct[3]<1>, distinct[3]<1 : i64>, distinct[4]<2>]",
        "#acme.link<https://a.example/b>",
        "#acme.ratio<a // b>",
        "!acme.path<[//]>",
    ],
)
def test_accepted_attributes(attribute):
    check_valid(with_attribute(attribute))


def test_slashes_in_an_attribute_of_an_unknown_op():
    assert errors("acme.get {from = #acme.link<ftp://a.example/b>, n = #acme.ratio<1 // 2>}\nacme.end\n") == []


@pytest.mark.parametrize(
    "source",
    [
        '#two = 2\n"acme.op"() : () -> () loc(#two) // error: not a location',
        '"acme.op"() : () -> () loc(#name) // error: not a location\n#name = "x"',
        '"acme.op"() : () -> () loc(fused[#late]) // error: defined above\n#late = loc(unknown)',
        '#outer = loc("f"(#late)) // error: defined above\n#late = loc(unknown)',
        "{-# dialect_resource: {} #-} // error: no section",
        "{-# external_resources: { tool: true } #-} // error: expected '{'",
        '{-# dialect_resources: { builtin: { w: "0x04000000F" } } #-} // error: pairs',
        '{-# dialect_resources: { builtin: { w: "0x04" } } #-} // error: four bytes',
        '{-# dialect_resources: { builtin: { w: "0x0600000000" } } #-} // error: 6 is no power of two',
    ],
)
def test_refused_locations_and_resources(source):
    check_error(source)


def test_a_sum_of_any_length_is_no_error():
    terms = " + ".join(f"i mod {n}" for n in range(2, 3000))
    assert errors(f"#long = affine_map<(i) -> ({terms})>\n{with_attribute('#long')}\n") == []


def test_each_region_of_an_unknown_op_declares_its_own_name():
    analysis = analyse("acme.pair first(%v: i8) {\n  acme.use %v\n} second(%v: f32) {\n  acme.use %v\n}\n")
    uses = [op for op in analysis.trees[0].root.walk() if op.name == "acme.use"]
    assert [resolve(op, 0).likely_type.text for op in uses] == ["i8", "f32"]


@pytest.mark.parametrize(
    "branch", ["acme.pick %c, [\n^a(%x : i32),\n^a(%x : i32)\n]", "cf.cond_br %c,\n^a(%x : i32),\n^a(%x : i32)"]
)
def test_successors_at_the_start_of_a_line(branch):
    assert errors(f"func.func @f(%c: i1, %x: i32) {{\n{branch}\n^a(%y: i32):\nreturn\n}}\n") == []


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("arth.addi %a, %a : i32", "arith.addi"),
        ("sfc.yield", "scf.yield"),
        ('"memrf.alloc"() : () -> ()', "memref.alloc"),
        ('"acme.op"() : () -> !lllvm.ptr', "!llvm.ptr"),
        ("arth.frobnicate", None),
        ("linalgx.matmul", None),
        ("tpu.barrier", None),
        ("xmath.exp %a", None),
    ],
)
def test_a_near_miss_of_a_dialect(text, meant):
    found = analyse(f'%a = "acme.source"() : () -> i32\n{text}\n').diagnostics()
    typos = [(each.severity, each.suggestion) for each in found if each.code == "misspelt-dialect"]
    assert typos == ([(Severity.WARNING, meant)] if meant else [])


def test_regions_that_the_printer_left_out():
    assert errors('func.func @f(%a: f32) -> f32 {...}\n"builtin.module"() ({...}) : () -> ()\nmodule {...}\n') == []


PRETTY = """
    #loc1 = "x"(net.py:1:2)
    #loc2 = #loc1
     at <"why">[net.py:3:4 to :9, [unknown]]
    func.func @f(%a: f32 <stdin>:2:14, %b: f32 "b") -> f32 {
      %sum = arith.addf %a, %b : f32 "add"(my net.py:5:6) at /lib/ops.py:7:8
      %product = arith.mulf %sum, %b : f32 #loc2
      return %product : f32 [unknown]
    } net.py:1:1
"""


def test_pretty_locations():
    assert errors(PRETTY) == []
    assert type_of(PRETTY, "%sum") == "f32"
    (function,) = [op for op in analyse(PRETTY).trees[0].ops if op.regions]
    assert [op.form.location for op in function.walk()] == [
        '"net.py":1:1',
        'callsite("add"("my net.py":5:6) at "/lib/ops.py":7:8)',
        "#loc2",
        "unknown",
    ]


@needs_oracle
@pytest.mark.parametrize("scope", [[], ["--mlir-print-local-scope"], ["--mlir-print-op-generic"]])
def test_pretty_locations_as_mlir_opt_prints_them(scope):
    source = """
        func.func @f(%n: index loc("n")) {
          scf.for %i = %n to %n step %n {
            %0 = arith.addi %i, %n : index loc(callsite("g"("a.py":1:2) at callsite("b" at fused["c.py":3:4, "d"])))
          } loc(unknown)
          cf.br ^next(%n : index) loc(fused<{k = 1}>["e"])
        ^next(%m: index loc("m"("a.py":5:6))):
          return loc("end")
        }
    """
    command = [ORACLE, "--mlir-print-debuginfo", "--mlir-pretty-debuginfo", *scope]
    assert errors(subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout) == []
