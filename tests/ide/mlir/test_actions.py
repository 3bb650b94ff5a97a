"""The op that a code action is about."""

import pytest

from mlird.ide.mlir import sections, slicing
from support.dumps import ONCE, after, line_of
from support.mlir import analyse


@pytest.mark.parametrize("actions", [sections.actions, slicing.actions])
@pytest.mark.parametrize("column", [0, 1, 2, 9])
def test_the_indentation_belongs_to_the_op_on_its_line(actions, column):
    text = after("A", ONCE)
    analysis, line = analyse(text), line_of(text, "arith.muli")
    offset = analysis.buffer.offset(line, column)
    assert {each.arguments[0] for each in actions(analysis, None, offset, offset)} == {line}
