import pytest

from mlird.ide.toy.hover import hover
from mlird.ide.toy.inlay_hints import inlay_hints
from support.toy import analyze, at_cursor

SOURCE = """struct Box { var item; }
# Turns *a* over.
def flip(a) { return transpose(a); }
def once(b) { return b; }
def unused(c) { return c; }
def main() {
  Box box = {[1, 2, 3]};
  var m<1, 2> = [1, 2];
  var r = flip(m) * [[1], [2]];
  print(once(flip(box.item)));
}
"""


def shown(marked):
    return hover(*at_cursor(SOURCE.replace(marked.replace("$0", ""), marked, 1))).markdown


def test_a_variable():
    assert shown("var $0r") == "```mlir\nr : tensor<2x1xf64>\n```\n\nVariable of `main`"


def test_a_function_with_no_parameter_and_no_known_result_shows_no_type():
    assert hover(*at_cursor("def ma$0in() { var a = 1 }")).markdown == "```toy\ndef main()\n```"


def test_a_function_lists_its_specializations():
    assert shown("$0flip(box") == (
        "```toy\ndef flip(a)\n```\n\nTurns \\*a\\* over.\n\nUsed at 2 sets of shapes:\n\n```mlir\n"
        "(tensor<3xf64>) -> tensor<3xf64>  // this call\n(tensor<1x2xf64>) -> tensor<2x1xf64>\n```"
    )


@pytest.mark.parametrize(
    ("marked", "part"),
    [
        ("flip($0a)", "tensor<3xf64>    // in flip(tensor<3xf64>)"),
        ("return $0b", "b : tensor<3xf64>"),
        ("return $0c", "c : tensor<*xf64>"),
        ("box.$0item", "item : tensor<3xf64>"),
        ("var $0item", "Member 0 of `Box`"),
        ("$0Box box", "struct Box {\n  var item;\n}"),
        ("Box $0box", "box : !toy.struct<tensor<3xf64>>"),
        (") $0* [", "tensor<2x1xf64>\n```\n\nMultiplies"),
        ("[[$01], [2]]", "tensor<2x1xf64>"),
        ("$0transpose", "Reverses"),
        ("$0print", "standard output"),
    ],
)
def test_other_hovers(marked, part):
    assert part in shown(marked)


@pytest.mark.parametrize("source", ["$0def f() {}", "def f() { # a$0b\n}", "def f() { print($0x); }", "$0"])
def test_no_hover(source):
    assert hover(*at_cursor(source)) is None


def test_inlay_hints_show_shapes_that_the_text_does_not():
    analysis = analyze(SOURCE)
    hints = inlay_hints(analysis, 0, len(SOURCE))
    assert [(SOURCE[hint.offset - 5 : hint.offset], hint.label) for hint in hints] == [
        ("nce(b", ": tensor<3xf64>"),
        ("ce(b)", "-> tensor<3xf64>"),
        ("var r", ": tensor<2x1xf64>"),
    ]
    assert inlay_hints(analysis, SOURCE.index("def main"), len(SOURCE)) == hints[2:]
