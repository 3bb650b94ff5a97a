import random
import re
from pathlib import Path

import pytest

from mlird.ide.formatting import format_document
from mlird.skeleton.indentation import is_indented_as_printed
from support.mlir import needs_oracle, run_oracle
from support.mlir_features import SAMPLE, applied
from support.projects import learnt
from support.requests import opened
from support.toy import PROGRAMS

CUSTOMS = """\
// RUN: acme-opt %s | FileCheck %s --check-prefixes=CHECK,lower
module {

// A module's functions may stand at the margin.
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
// CHECK-LABEL: @f
     // Prose that lines up with a directive.
     //      CHECK: linalg.reduce
  %0 = linalg.reduce ins(%a : tensor<4xf32>) outs(%b : tensor<f32>) dimensions = [0]
    (%x: f32, %y: f32) {
      linalg.yield %x : f32
    }
       // lower: acme.map
  acme.map %0 {
    ^bb0(%x: f32):
      acme.yield %x
   // expected-remark @above {{yields}}
  }
  %table = arith.constant dense<[
[1, 2],
   [3, 4]]> : tensor<2x2xi8>
  return
}

}
"""
LOOP = "a.r {\n>a.r {\n>>a.b 1\n>>a.b 2\n>}\n}\n"


def formatted(text, name="a.mlir"):
    return applied(text, format_document(opened(text, name)).edits)


def obstacles(text, name="a.mlir"):
    return [(text.count("\n", 0, offset) + 1, cause) for offset, cause in format_document(opened(text, name)).obstacles]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "a.r {\n // c\n      a.b 1\n   ^x:\na.c\n // d\n   } {\na.d 1\n}",
            "a.r {\n  // c\n  a.b 1\n^x:\n  a.c\n  // d\n} {\n  a.d 1\n}",
        ),
        ("a.r {\na.b %x,\n    %y\n}", "a.r {\n  a.b %x,\n      %y\n}"),
        ("a.r {\r\n\t\t\ta.b 1\r\n\r\n}\r\n", "a.r {\r\n  a.b 1\r\n\r\n}\r\n"),
        ("\ufeff a.r {\ra.b 1\r}", "\ufeffa.r {\r  a.b 1\r}"),
        ("a.r {\na.b #a.c<x\n y>\n}", "a.r {\n  a.b #a.c<x\n y>\n}"),
        ("a.r {\n%y = arith.addi %x,\n}", "a.r {\n  %y = arith.addi %x,\n}"),
        ("a.r {\n      a.b 1\n// -----\na.r {\na.b 1\n}", "a.r {\n      a.b 1\n// -----\na.r {\n  a.b 1\n}"),
        ("a.r { a.r {\na.b 1\n} }", "a.r { a.r {\n  a.b 1\n} }"),
        ("module {\nfunc.func @f() {\nreturn\n}\n}", "module {\n  func.func @f() {\n    return\n  }\n}"),
        ("a.r {\n// off\n // CHECK: x\na.b 1\n}", "a.r {\n// off\n // CHECK: x\n  a.b 1\n}"),
        (
            "a.r {\n  a.b 1\n  } else {\n    a.b 2\n  }\na.r {\n  a.b 1\n}",
            "a.r {\n  a.b 1\n} else {\n  a.b 2\n}\na.r {\n  a.b 1\n}",
        ),
    ],
)
def test_formatting(before, after):
    assert formatted(before) == after
    assert formatted(after) == after


@pytest.mark.parametrize("text", [SAMPLE, CUSTOMS])
def test_what_is_tidy_by_custom_stays(text):
    assert formatted(text) == text


@pytest.mark.parametrize("step", ["  ", "   ", "    ", "\t"])
@pytest.mark.parametrize(
    ("name", "text"), [("a.mlir", LOOP * 2), ("a.toy", "def f() {\n" + ">print(1);\n" * 5 + "# Off.\n}\n")]
)
def test_a_file_keeps_the_width_that_it_clearly_uses(step, name, text):
    tidy = text.replace(">", step)
    assert formatted(re.sub(r"(?m)^\s+(?=a.b 2|print)", " " * 11, tidy, count=1), name) == tidy


def test_a_file_with_no_clear_width_gets_two_spaces():
    assert formatted(LOOP.replace(">", "    ") + LOOP.replace(">", "\t")) == LOOP.replace(">", "  ") * 2


@pytest.mark.parametrize(("value", "step"), [("4", "    "), ('"tab"', "\t"), ("0", "  "), ("true", "  ")])
def test_the_project_decides_the_width_and_customs_follow_it(tmp_path, value, step):
    (tmp_path / "mlird.toml").write_text(f"indent = {value}")
    text = "a.r {\n>^x:\n>>a.b 1\n}\n"
    document = opened(text.replace(">", "  "), tmp_path / "a.mlir")
    document.workspace = learnt(tmp_path)
    assert applied(document.buffer.text, format_document(document).edits) == text.replace(">", step)


@pytest.mark.parametrize(
    "lines",
    [
        ["task @a() {", "  a.b 1", "}", "task @b(%x,", "        %y) {", "  a.b 2", "}"],
        ["task @a() {", "  a.b 1", "}", "// Next.", "other @b() {", "  a.b 2", "}"],
        ["emit %a", "store %b,", "  %c", "load %c"],
        ["a.b %a", "store %b", "load %c"],
    ],
)
def test_one_odd_line_does_not_move_the_ops_without_a_prefix_after_it(lines):
    tidy = "".join(["a.r @u {\n", *(f"  {line}\n" for line in lines), "}\n"])
    first_op = 3 if "{" in lines[0] else 1
    assert formatted(re.sub(r"(?m)^  ", "", tidy, count=first_op)) == tidy
    if lines[3:4] == ["task @b(%x,"]:
        assert formatted(tidy.replace("  task @b", "     task @b").replace("%y", "   %y")) == tidy


@pytest.mark.parametrize("place", ["a.mlir:3:1", '{{.*}}":3:1', "[[@LINE-1]]:1", "[[#@LINE - 1]]:1"])
def test_a_line_whose_column_the_test_checks_is_not_moved(place):
    text = f"// RUN: acme-opt %s | FileCheck %s\na.r {{\na.b 1\n// CHECK: {place}: error\n}}\n"
    assert formatted(text) == text
    assert obstacles(text) == [(4, "this test is not formatted, because it checks a column of line 3")]
    assert formatted(text.replace("a.b 1", "  a.b 1").replace("\n}", "\n }")).endswith("\n}\n")


def test_what_can_not_be_formatted_is_named():
    unmatched = "this part is not formatted, because its braces don't match"
    assert obstacles("a.b\n// -----\na.r {\na.b 1\n// -----\na.b\n}\n") == [(3, unmatched), (7, unmatched)]
    [(line, cause)] = obstacles("def f() {\n  var a = [1,\n2 3];\n}\n", "a.toy")
    assert line == 2 and "syntax error" in cause


@pytest.mark.parametrize("seed", range(20))
def test_formatting_twice_changes_nothing(seed):
    chance = random.Random(seed)
    for name, text in [("a.mlir", CUSTOMS), ("a.mlir", SAMPLE), ("a.toy", Path(chance.choice(PROGRAMS)).read_text())]:
        ragged = re.sub(r"(?m)^ *", lambda old: old[0] if chance.random() < 0.8 else " " * chance.randrange(9), text)
        once = formatted(ragged, name)
        assert once.split() == text.split()
        assert formatted(once, name) == once


@needs_oracle
@pytest.mark.parametrize("indent", ["", "\t   "])
def test_formatting_leaves_the_ir_unchanged(indent):
    source = re.sub(r"\n *", f"\n{indent}", SAMPLE + '"a.b"() {x = #acme.text<one\ntwo>} : () -> ()\n')
    expected = run_oracle(source).stdout
    assert expected and formatted(source) != source
    assert run_oracle(formatted(source)).stdout == expected


def test_only_a_section_that_is_as_printed_is_passed_over():
    section = "// IR\nx.a {\n  x.b {\n  ^bb0:  // no predecessors\n    x.c {d = {}}\n\n  } else {\n  }\n}\n"
    assert is_indented_as_printed(section) and is_indented_as_printed(section.replace("\n", "\r\n").rstrip())
    lines = section.split("\n")
    for number in (1, 2, 3, 4, 6, 7, 8):
        assert not is_indented_as_printed("\n".join([*lines[:number], f" {lines[number]}", *lines[number + 1 :]]))
    assert not is_indented_as_printed(section.removesuffix("}\n"))
