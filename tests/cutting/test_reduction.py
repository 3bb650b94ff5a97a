"""Reduction, with a function in the place of the compiler."""

import re
import threading
from itertools import cycle

import pytest

from mlird.cutting.reducing.failures import INPUT, Outcome, failure_of
from mlird.cutting.reducing.judge import Judge, Options
from mlird.cutting.reducing.search import Search
from mlird.dialects.bundled import bundled_registry
from mlird.text.diagnostics import Refusal
from mlird.view.generic import print_generic
from support.cutting import program, text, viewer
from support.mlir import check_valid

PASSED = Outcome(0, "")
CRASHED = Outcome(-11, "Stack dump:")
FILLER = "".join(f"  %v{n + 1} = arith.addf %v{n}, %v{n} : f32\n" for n in range(100))
LONG = f"""\
func.func private @unused() {{ return }}
func.func @f(%v0: f32, %c: i1) -> f32 attributes {{acme.entry}} {{
{FILLER}\
  %r = scf.if %c -> f32 {{
    // The cause.
    %root = math.sqrt %v50 : f32 loc(#here)
    %log = math.log %root : f32
    scf.yield %log : f32
  }} else {{
    scf.yield %v100 : f32
  }}
  return %r : f32
}}
#here = loc("model.py":3:4)
"""


class Compiler:
    def __init__(self, verdict):
        self.verdict, self.words, self.inputs = verdict, ["acme-opt", "{}"], []

    def run(self, text, timeout, stop):
        self.inputs.append(text)
        return self.verdict(text)


def reduced(source, verdict, **options):
    compiler = verdict if isinstance(verdict, Compiler) else Compiler(verdict)
    judge, saved = Judge(compiler, Options(**options), threading.Event(), lambda: None), [source]
    judge.learn(source)
    Search(source, judge, viewer(), saved.append).run()
    return saved[-1], compiler.inputs


def crash_on(pattern):
    return lambda text: CRASHED if re.search(pattern, text, re.DOTALL) else PASSED


@pytest.mark.parametrize("jobs", [1, 4])
def test_shrinks_to_the_ops_that_matter_and_runs_nothing_invalid(jobs):
    small, inputs = reduced(LONG, crash_on(r"%root = math.sqrt.*math.log %root"), jobs=jobs)
    assert small == text("""
        func.func @f(%v50: f32) -> f32 {
          // The cause.
          %root = math.sqrt %v50 : f32
          %log = math.log %root : f32
          return %log : f32
        }
    """)
    assert len(inputs) < 60 and not any(program(each).faults for each in inputs)


@pytest.mark.parametrize("place", [f"{INPUT}:105:5", "model.py:3:4"])
def test_starts_from_the_op_that_the_error_names(place):
    _, inputs = reduced(LONG, lambda text: Outcome(1, f"{place}: error: no") if "sqrt" in text else PASSED)
    assert "math.sqrt" in inputs[3] and "arith.addf" not in inputs[3]


def test_keeps_to_the_first_failure():
    def verdict(text):
        found = re.search(r"math\.(log|sqrt) (%\w+)", text[text.find("math.log") :] if "math.log" in text else text)
        return Outcome(1, f"x:{len(text)}:1: error: can't lower 'math.{found[1]}' of {found[2]}") if found else PASSED

    small, _ = reduced(LONG, verdict)
    assert "math.log" in small and "math.sqrt" not in small


@pytest.mark.parametrize("is_generic", [False, True])
def test_unknown_dialects(is_generic):
    source = LONG
    if is_generic:
        source = print_generic(source, bundled_registry())
    source = re.sub(r"\b(arith|math|func)\.", "acme.", source).replace(" return", " acme.return")
    source = source.replace("scf.", "zoo.") if is_generic else source
    small, _ = reduced(source, crash_on(r"%root = .?acme.sqrt.*acme.log\W+%root"))
    names = [op.name for op in program(small).ops]
    assert names == ["acme.func", "acme.sqrt", "acme.log", "acme.return"] and not program(small).faults


def test_blocks_go_unless_they_matter():
    source = text("""
        func.func @f(%c: i1, %a: i32) -> i32 {
          cf.cond_br %c, ^one, ^two(%a : i32)
        ^one:
          %0 = arith.addi %a, %a : i32
          cf.br ^two(%0 : i32)
        ^two(%b: i32):
          %1 = arith.muli %b, %b : i32
          cf.cond_br %c, ^two(%1 : i32), ^out
        ^out:
          return %1 : i32
        }
    """)
    assert "^" not in reduced(source, crash_on("muli"))[0]
    small, _ = reduced(source, crash_on(r"muli[^^]*cond_br"))
    assert "addi" not in small and small.count("cond_br") == 1
    check_valid(small, round_trip=False)


def test_a_callee_keeps_its_signature_and_a_chain_loses_its_middle():
    source = text("""
        func.func private @g(%x: f32) -> f32 {
          %0 = math.exp %x : f32
          return %0 : f32
        }
        func.func @f(%x: f32) -> f32 {
          %0 = call @g(%x) : (f32) -> f32
          %1 = math.absf %0 : f32
          %2 = math.log %1 : f32
          return %2 : f32
        }
    """)
    small, _ = reduced(source, crash_on(r"%0 = call.*(absf %0.*log %1|log %0)"))
    assert "exp" not in small and "absf" not in small and "return %x : f32" in small


def test_constants_attributes_and_resources_shrink():
    source = text(f"""
        func.func @f(%idle: i8) attributes {{acme.a, acme.cause = 1, acme.b = "x"}} {{
          %0 = arith.constant {{acme.c}} dense<{list(range(30))}> : tensor<30xi32>
          %1 = arith.constant dense_resource<blob> : tensor<1xf32>
          return
        }}
        {{-# dialect_resources: {{ builtin: {{ blob: "0x0400000000000000" }} }} #-}}
    """)
    assert reduced(source, crash_on("acme.cause.*30xi32.*1xf32"))[0] == text("""
        func.func @f() attributes {acme.cause = 1} {
          %0 = arith.constant dense<1> : tensor<30xi32>
          %1 = arith.constant dense<1.0> : tensor<1xf32>
          return
        }
    """)


def test_only_the_chunks_that_matter_stay():
    source = "\n// -----\n".join(['"a.a"() : () -> ()', '"a.b"() : () -> ()\n"a.c"() : () -> ()', '"a.d"() : () -> ()'])
    assert reduced(source, crash_on("a.c"))[0] == '// -----\n"a.c"() : () -> ()\n'


def test_an_input_that_mlird_finds_faulty_is_reduced_too():
    small, _ = reduced(LONG.replace("%root : f32", "%root : i7"), crash_on("i7"))
    assert "i7" in small and "arith.addf" not in small


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [([PASSED], "does not fail"), ([CRASHED, PASSED], "at random"), ([Outcome(1, "no such flag")], "no such flag")],
)
def test_a_command_that_is_of_no_use(outcomes, message):
    turns = cycle(outcomes)
    with pytest.raises(Refusal, match=message):
        reduced(LONG, lambda text: next(turns))


def test_a_reproducer_runs_its_own_pipeline():
    source = LONG + '{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse)" } } #-}\n'
    compiler = Compiler(lambda text: crash_on("sqrt.*cse")(text) if "--run-reproducer" in compiler.words else PASSED)
    small, _ = reduced(source, compiler)
    assert "builtin.module(cse)" in small and "arith.addf" not in small


def test_what_tells_failures_apart():
    def failure(status, output):
        return failure_of(Outcome(status, output), None)

    assert failure(1, "a:1:2: error: bad %0 of @f: 4x2") == failure(1, "b:7:1: error: bad %x of @g: 16x8")
    assert failure(1, "a:1:2: error: bad 'a.b'") != failure(1, "a:1:2: error: bad 'a.c'")
    assert failure(-6, "x.cpp:4: Assertion `a' failed") == failure(134, "Assertion `a' failed")
    assert failure(-6, "Assertion `a' failed") != failure(-6, "Assertion `b' failed")
    assert failure(None, "") not in (None, failure(1, "")) and failure(0, "error: x") is None
