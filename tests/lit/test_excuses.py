"""Errors that a test has on purpose."""

import pytest

from mlird.text.diagnostics import Severity
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language
from mlird.workspace.project import Workspace

FAULT = "func.func @wide(%n: i8) -> i16 {\n  return %n : i8\n}\n"
EXPECTED = "// expected-error @+1 {{no such value}}\nfunc.func @lost() { return %gone : i1 }\n"
SPLIT = "// RUN: acme-opt %s --split-input-file --verify-diagnostics"


def errors(text):
    document = Document(Workspace(), text, Language.MLIR)
    document.refresh()
    return [each.code for each in document.diagnostics() if each.severity is Severity.ERROR]


@pytest.mark.parametrize(
    ("head", "is_excused"),
    [
        ("// RUN: acme-opt %s\n// UNSUPPORTED: true", True),
        ("// RUN: acme-opt %s\n// REQUIRES: false", True),
        ("// RUN: acme-opt %s\n// UNSUPPORTED: system-windows", False),
        ("// RUN: acme-opt %s\n// XFAIL: *", True),
        (f"{SPLIT} | filecheck %s\n// CHECK: Expected i16", True),
        (f"{SPLIT} | filecheck %s\n// CHECK: Expected i16\n// -----", False),
        (f"{SPLIT} | FileCheck %s\n// CHECK: the types do not match", True),
        (f"{SPLIT} | FileCheck %s\n// CHECK: shard.sum on @grid", False),
        ("// RUN: (acme-opt %s || true) 2>&1 | FileCheck %s\n// CHECK: error: wrong", True),
        ("// RUN: acme-opt %s | filecheck %s\n// CHECK: the types do not match", False),
    ],
)
def test_what_a_test_says_of_itself(head, is_excused):
    assert errors(f"{head}\n{FAULT}") == ([] if is_excused else ["return-mismatch"])


def test_an_expected_error_hides_the_other_faults_of_its_chunk_only():
    assert errors(f"{SPLIT}\n{FAULT}{EXPECTED}") == []
    assert errors(f"{SPLIT}\n{FAULT}// -----\n{EXPECTED}") == ["return-mismatch"]


def test_a_syntax_error_above_the_expected_one_comes_first():
    assert errors(f"{SPLIT}\n%0 = arith.constant 1 :: i8\n{EXPECTED}") == ["syntax"]


def test_an_editor_shows_why_a_test_under_not_fails():
    document = Document(workspace := Workspace(), f"// RUN: not acme-opt %s\n{FAULT}", Language.MLIR)
    workspace.in_editor = True
    document.refresh()
    assert [each.severity for each in document.diagnostics()] == [Severity.ERROR]
