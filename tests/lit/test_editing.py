"""FileCheck's directives in an editor."""

import pytest

from mlird.ide.mlir.features import MLIR
from mlird.ide.results import TokenKind
from mlird.text.diagnostics import Refusal
from support.mlir import analyse, at_cursor
from support.mlir_features import applied

TEST = """\
// RUN: mlir-opt %s | FileCheck %s -DWIDTH=32
// RUN: mlir-opt %s --cse | FileCheck %s --check-prefix=CSE
// CHECK-LABEL: @sum(
// CSE-LABEL: sum
// CHECK: %[[V:.*]] = arith.addi
// CSE: %[[V:.*]] = arith.addi
// CHECK: return %[[V]] : i[[WIDTH]]
// CSE: return %[[V]]
func.func @sum(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
"""


def at(old, new):
    return at_cursor(TEST.replace(old, new, 1))


def lines(analysis, spans):
    return [analysis.buffer.line_of(each.start) + 1 for each in spans]


def test_a_variable_stays_within_its_prefix():
    analysis, offset = at("return %[[V]] :", "return %[[$0V]] :")
    assert lines(analysis, MLIR.definition(analysis, offset)) == [5]
    assert lines(analysis, MLIR.references(analysis, offset)) == [5, 7]
    assert "Captured on line 5" in MLIR.hover(analysis, offset).markdown
    renamed = applied(TEST, MLIR.rename(analysis, offset, "SUM"))
    assert renamed == TEST.replace("CHECK: %[[V", "CHECK: %[[SUM").replace("[[V]] :", "[[SUM]] :")


@pytest.mark.parametrize(("name", "reason"), [("a b", "not a valid"), ("WIDTH", "already a variable on line 7")])
def test_a_rename_that_would_break_the_test_is_refused(name, reason):
    with pytest.raises(Refusal, match=reason):
        MLIR.rename(*at("%[[V:", "%[[$0V:"), name)


def test_completion_of_variables_and_ops():
    assert [each.label for each in MLIR.completion(*at("i[[WIDTH]]", "i[[$0]]")).items] == ["V", "WIDTH"]
    assert "arith.addf" in [each.label for each in MLIR.completion(*at("= arith.addi", "= arith.ad$0")).items]


def test_hover_on_an_op_in_a_pattern():
    assert "arith.addi" in MLIR.hover(*at("= arith.addi", "= arith.$0addi")).markdown


def test_renaming_a_function_renames_its_labels():
    assert applied(TEST, MLIR.rename(*at("func @sum", "func @$0sum"), "total")) == TEST.replace("sum", "total")


def test_directives_and_variables_have_their_own_colours():
    analysis = analyse(TEST)
    start, end = analysis.buffer.line_offset(6), analysis.buffer.line_offset(7)
    tokens = [(TEST[low:high], kind) for low, high, kind, _ in MLIR.semantic_tokens(analysis, start, end)]
    assert tokens == [("CHECK:", TokenKind.MACRO), ("V", TokenKind.ENUM_MEMBER), ("WIDTH", TokenKind.ENUM_MEMBER)]


@pytest.mark.parametrize("wrong", ["CHEKC: return", "CHECK return"])
def test_quick_fix_for_a_dead_directive(wrong):
    text = TEST.replace("CHECK: return", wrong)
    [fix] = MLIR.quick_fixes(analyse(text), text.index(wrong), text.index(wrong))
    assert applied(text, fix.edits) == TEST
