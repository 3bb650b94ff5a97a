import re

import pytest

from mlird.ide.results import FoldKind, TokenKind, TokenModifier
from mlird.ide.toy.folding import folding
from mlird.ide.toy.formatting import formatting
from mlird.ide.toy.outline import outline
from mlird.ide.toy.selection import selection
from mlird.ide.toy.semantic_tokens import semantic_tokens
from support.toy import PROGRAMS, analyze, applied, at_cursor

TIDY = """# One.
# Two.
struct Box {
  var item;
  # Last.
}

def f(Box box,
      b)
{
  var m = [[1, 2],
           [3, 4]];
  Box c = {
    # Inside.
    [1]
  };
  return box.item +
    transpose(b);  # Kept  as is.
}
# End.
"""


def formatted(text, indent="  "):
    return applied(text, formatting(analyze(text), indent, range(len(text))).edits)


@pytest.mark.parametrize(
    "tidy", [TIDY, "\ufeff" + TIDY.replace("\n", "\r\n"), *(path.read_text() for path in PROGRAMS)]
)
@pytest.mark.parametrize("indent", ["", "\t   "])
def test_formatting_restores_the_indentation(tidy, indent):
    assert formatted(re.sub(r"(?m)^(\ufeff?) *(?=[^\s\ufeff])", rf"\1{indent}", tidy)) == tidy
    assert formatted(tidy) == tidy


def test_formatting_with_tabs():
    assert formatted("def f() {\nprint([[1],\n[2]]);\n}", "\t") == "def f() {\n\tprint([[1],\n\t       [2]]);\n}"


def test_outline():
    found = [(each.name, each.detail, [(c.name, c.detail) for c in each.children]) for each in outline(analyze(TIDY))]
    assert found == [("Box", "", [("item", "")]), ("f", "(Box box, b)", [("m", "tensor<2x2xf64>"), ("c", "Box")])]


def test_folding():
    analysis = analyze(TIDY)
    line = analysis.buffer.line_of
    assert [(line(fold.start), line(fold.end), fold.kind, fold.keep_last_line) for fold in folding(analysis)] == [
        (0, 1, FoldKind.COMMENT, False),
        (2, 5, None, True),
        (7, 18, None, True),
        (10, 11, None, False),
        (12, 15, None, True),
        (16, 17, None, False),
    ]


def test_selection_grows_by_syntax():
    analysis, offset = at_cursor("def f(a) { return a + transpose(a$0) * a; }\n")
    assert [analysis.buffer.slice(*each) for each in selection(analysis, offset)][:-1] == [
        "a",
        "transpose(a)",
        "transpose(a) * a",
        "a + transpose(a) * a",
        "return a + transpose(a) * a;",
        "def f(a) { return a + transpose(a) * a; }",
    ]


def test_semantic_tokens():
    text = "struct S { var m; }\ndef f(S p) { var v = p.m * 2; print(v); } # c"
    found = semantic_tokens(analyze(text), text.index("def"), len(text))
    assert [(text[start:end], kind, modifier) for start, end, kind, modifier in found] == [
        ("def", TokenKind.KEYWORD, 0),
        ("f", TokenKind.FUNCTION, TokenModifier.DECLARATION),
        ("S", TokenKind.STRUCT, 0),
        ("p", TokenKind.PARAMETER, TokenModifier.DECLARATION),
        ("var", TokenKind.KEYWORD, 0),
        ("v", TokenKind.VARIABLE, TokenModifier.DECLARATION),
        ("p", TokenKind.PARAMETER, 0),
        ("m", TokenKind.PROPERTY, 0),
        ("*", TokenKind.OPERATOR, 0),
        ("2", TokenKind.NUMBER, 0),
        ("print", TokenKind.FUNCTION, TokenModifier.DEFAULT_LIBRARY),
        ("v", TokenKind.VARIABLE, 0),
        ("# c", TokenKind.COMMENT, 0),
    ]
