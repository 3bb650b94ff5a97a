"""A dump that ends in the middle of a section."""

import pytest

from mlird.text.diagnostics import Severity
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language
from mlird.workspace.project import Workspace

BANNER = "// -----// IR Dump After CSE (cse) //----- //\n"
CODE = """\
module {
  func.func @f(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "acme.op"(%arg0) {name = "a b"} : (tensor<4xf32>) -> tensor<4xf32> loc(#loc)
    %1 = arith.addf %arg0, %0 : tensor<4xf32>
    return %1 : tensor<4xf32>
  }
}
#loc = loc("a":1:1)
"""


def errors(text):
    document = Document(Workspace(), text, Language.MLIR)
    document.refresh()
    return [each.message.partition(":")[0] for each in document.diagnostics() if each.severity is Severity.ERROR]


@pytest.mark.parametrize("rest", ["", "\r\n", f"\n{BANNER}{CODE}"], ids=["end", "line", "section"])
def test_a_cut_anywhere_is_one_error_that_names_it(rest):
    found = {end: errors(BANNER + CODE[:end] + rest) for end in range(len("module {"), CODE.rindex("}"), 3)}
    assert {CODE[:end][-20:]: each for end, each in found.items() if each != ["the dump is cut off here"]} == {}


def test_other_missing_braces_are_no_cut():
    assert errors("module {\n") == ["expected '}' to close the region of 'builtin.module'"]
    assert errors(BANNER + CODE.replace("  }\n", "")) == ["expected '}' to close the region of 'func.func'"]


@pytest.mark.parametrize("first_line", ["", "(callsite(#loc1 at #loc2))\n"])
def test_a_dump_may_start_anywhere_among_its_aliases(first_line):
    assert errors(first_line + CODE.replace('"a b"', "#lost") + BANNER + CODE) == []
