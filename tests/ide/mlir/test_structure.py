import re

import pytest

from mlird.ide.mlir.folding import folding
from mlird.ide.mlir.formatting import formatting
from mlird.ide.mlir.outline import outline
from mlird.ide.mlir.selection import selection
from mlird.ide.mlir.semantic_tokens import semantic_tokens
from mlird.ide.results import FormattingOptions, TokenKind
from support.mlir import analyse, at_cursor, needs_oracle, run_oracle
from support.mlir_features import SAMPLE, applied


def tree(symbols):
    return [(each.name, tree(each.children)) if each.children else each.name for each in symbols]


def formatted(text, **options):
    analysis = analyse(text)
    return applied(analysis.buffer.text, formatting(analysis, FormattingOptions(**options)))


def test_outline_nests_symbols():
    assert tree(outline(analyse(SAMPLE))) == ["#map", "!vec", ("@outer", ["@table", "@sum", '@"other one"'])]


def test_outline_of_chunks_dumps_unknown_dialects_and_broken_functions():
    source = """
        acme.func @a() {
          acme.call @elsewhere()
        }
        // -----
        func.func @broken(%x: ) {
        }
        // -----// IR Dump After CSE (cse) //----- //
        module { func.func private @c() }
    """
    assert tree(outline(analyse(source))) == [
        ("Chunk 1", ["@a"]),
        ("Chunk 2", ["@broken"]),
        ("1 After CSE module", [("module", ["@c"])]),
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_banner_lies_in_its_own_section_alone(newline):
    lines = [line for name in "AB" for line in (f"// -----// IR Dump After {name} (x) //----- //", "module {", "}", "")]
    analysis = analyse(newline.join(lines))
    position = analysis.buffer.position
    assert [(position(each.start), position(each.end)) for each in outline(analysis)] == [
        ((0, 0), (3, 0)),
        ((4, 0), (7, 0)),
    ]


def test_folds():
    analysis = analyse("// a\n// b\na.r { // c\n  // d\n  a.b\n^x:\n  a.c\n}\n// -----\na.d\n")
    line = analysis.buffer.line_of
    folds = [(line(each.start), line(each.end) - each.keep_last_line, each.kind) for each in folding(analysis)]
    assert folds == [(0, 1, "comment"), (2, 6, None), (5, 6, None), (8, 9, "region")]


def test_selection_grows():
    analysis, offset = at_cursor("a.r {\n  a.b\n  a.c(%x : tuple<i$01, f32>)\n}\n")
    assert [analysis.buffer.slice(*span) for span in selection(analysis, offset)][:8] == [
        "i1",
        "i1, f32",
        "tuple<i1, f32>",
        "%x : tuple<i1, f32>",
        "(%x : tuple<i1, f32>)",
        "a.c(%x : tuple<i1, f32>)",
        "a.b\n  a.c(%x : tuple<i1, f32>)",
        "{\n  a.b\n  a.c(%x : tuple<i1, f32>)\n}",
    ]


def test_tokens():
    analysis = analyse("#m = 1\nfunc.func @f(%a: tensor<4xi1>) { // i1\n  %b = a.c %a, #m\n^x:\n  a.c %b\n}")
    text = analysis.buffer.text
    tokens = semantic_tokens(analysis, 0, len(text))
    assert " ".join(f"{text[s:e]}/{TokenKind(kind).name.lower()}{'!' * (m & 1)}" for s, e, kind, m in tokens) == (
        "#m/macro! func.func/function @f/function! %a/parameter! tensor/type i1/type %b/variable! a.c/function "
        "%a/parameter #m/macro ^x/label! a.c/function %b/variable"
    )
    assert semantic_tokens(analysis, text.index("%b"), text.index("^x")) == tokens[6:10]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "a.r {\n// c\n      a.b 1\n   ^x:\na.c\n// d\n   } {\na.d 1\n}",
            "a.r {\n  // c\n  a.b 1\n^x:\n  a.c\n  // d\n} {\n  a.d 1\n}",
        ),
        ("a.r {\na.b %x,\n    %y\n}", "a.r {\n  a.b %x,\n      %y\n}"),
        ("a.r {\r\n\t\t\ta.b 1\r\n\r\n}\r\n", "a.r {\r\n  a.b 1\r\n\r\n}\r\n"),
        ("\ufeff a.r {\ra.b 1\r}", "\ufeffa.r {\r  a.b 1\r}"),
        ("a.r {\na.b #a.c<x\n y>\n}", "a.r {\n  a.b #a.c<x\n y>\n}"),
        ("a.r {\n%y = arith.addi %x,\n}", "a.r {\n  %y = arith.addi %x,\n}"),
        ("a.r {\n      a.b 1\n// -----\na.r {\na.b 1\n}", "a.r {\n      a.b 1\n// -----\na.r {\n  a.b 1\n}"),
    ],
)
def test_formatting(before, after):
    assert formatted(before) == after
    assert formatted(after) == after


def test_formatting_follows_the_options():
    assert formatted("a.r {\na.b 1\n}", insert_spaces=False) == "a.r {\n\ta.b 1\n}"
    assert formatted("a.r {\na.b 1\n}", tab_size=4) == "a.r {\n    a.b 1\n}"
    assert formatted(SAMPLE) == SAMPLE


@needs_oracle
@pytest.mark.parametrize("indent", ["", "\t   "])
def test_formatting_leaves_the_ir_unchanged(indent):
    source = re.sub(r"\n *", f"\n{indent}", SAMPLE + '"a.b"() {x = #acme.text<one\ntwo>} : () -> ()\n')
    expected = run_oracle(source).stdout
    assert expected and formatted(source) != source
    assert run_oracle(formatted(source)).stdout == expected
