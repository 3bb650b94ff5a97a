"""What goes wrong only when a transform script runs, and the strings that name ops."""

import re
import subprocess

import pytest

from mlird.dialects.transform.names import PASSES
from mlird.ide.mlir.features import MLIR
from mlird.text.diagnostics import Severity
from mlird.text.spelling import nearest
from support.mlir import ORACLE, analyse, at_cursor, needs_oracle
from support.projects import needs_llvm
from support.refusals import note_refusal
from support.snapshots import check_edits, edits_of
from support.versions import told

ONE = "(!transform.any_op) -> !transform.any_op"
MATCH = f'%m = transform.structured.match ops{{["linalg.matmul"]}} in %root : {ONE}'
CONSUME = f"%g = transform.structured.generalize %m : {ONE}"
USE = "transform.print %m : !transform.any_op"
LABEL = "^bb0(%x: !transform.any_op):"
PAYLOAD = """
func.func @f(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.matmul ins(%a, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}"""


def script(*lines):
    body = "\n    ".join(lines)
    return f"""\
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @eat(%op: !transform.any_op {{transform.consumed}}) {{
    %0 = transform.structured.generalize %op : {ONE}
    transform.yield
  }}
  transform.named_sequence @__transform_main(%root: !transform.any_op) {{
    {body}
    transform.yield
  }}{PAYLOAD}
}}
"""


HANDLES = [
    ([MATCH, USE, CONSUME], False),
    ([MATCH, CONSUME, USE], True),
    ([MATCH, "transform.include @eat failures(propagate) (%m) : (!transform.any_op) -> ()", USE], True),
    ([MATCH, CONSUME, "transform.foreach %g : !transform.any_op {", LABEL, USE, "}"], True),
    (["transform.sequence %root : !transform.any_op failures(propagate) {", LABEL, MATCH, CONSUME, USE, "}"], True),
]


@pytest.mark.parametrize(("lines", "is_late"), HANDLES)
def test_a_handle_that_is_used_after_it_was_consumed(lines, is_late):
    source = script(*lines)
    assert told(source) == [(Severity.WARNING, "consumed-handle", "%m")] * is_late
    analysis = analyse(source)
    for warning in analysis.diagnostics():
        note_refusal(analysis, warning)
    check_edits(analysis, edits_of(source, 3))
    if ORACLE:
        run = subprocess.run([ORACLE, "--transform-interpreter"], input=source, capture_output=True, text=True)
        assert ("invalidated" in run.stderr) == is_late


@pytest.mark.parametrize(
    ("line", "wrong", "right"),
    [
        (MATCH.replace('"linalg.matmul"', '"acme.op", "some_op", "~"'), "linalg.matmull", "linalg.matmul"),
        (f'%m = "transform.structured.match"(%root) <{{ops = ["~"]}}> : {ONE}', "tensor.pack", "linalg.pack"),
        ('transform.match.operation_name %root ["~"] : !transform.any_op', "func.fnuc", "func.func"),
        (f'%p = transform.get_parent_op %root {{op_name = "~"}} : {ONE}', "scf.forr", "scf.for"),
        (f'%p = transform.apply_registered_pass "~" to %root : {ONE}', "canonicalise", "canonicalize"),
    ],
)
def test_a_misspelt_name(line, wrong, right):
    source = script(line.replace("~", wrong))
    assert told(source) == [(Severity.WARNING, "unmatched-name", wrong)]
    assert [each.suggestion for each in analyse(source).diagnostics() if each.suggestion] == [right]
    assert told(script(line.replace("~", right))) == []


@needs_oracle
def test_the_listed_passes_exist_and_no_other_is_a_near_miss():
    real = set(re.findall(r"--([\w-]+)", subprocess.check_output([ORACLE, "--help"], text=True)))
    assert real >= set(PASSES) and [each for each in real - set(PASSES) if nearest(each, PASSES, 1)] == []


@pytest.mark.parametrize(
    ("line", "label"),
    [
        (MATCH.replace("linalg.matmul", "linalg.mat$0"), "linalg.matmul"),
        (MATCH.replace("linalg.matmul", "$0"), "linalg"),
        ('%m = transform.structured.match ops{["scf.for", "linalg.$0', "linalg.generic"),
        ('%m = transform.structured.match ops{["linalg.$0"]}', "linalg.generic"),
    ],
)
def test_the_strings_complete(line, label):
    assert label in [each.label for each in MLIR.completion(*at_cursor(script(line))).items]


@needs_llvm
def test_a_string_leads_to_its_op():
    place = at_cursor(script(MATCH.replace("linalg.matmul", "scf.f$0or")))
    assert [each.path.rpartition("/")[2] for each in MLIR.definition(*place)] == ["SCFOps.td"]
    assert "scf.for" in MLIR.hover(*place).markdown and MLIR.shared_name(*place) == "scf.for"
