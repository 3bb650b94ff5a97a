import pytest

from mlird.ide.mlir.folding import folding
from mlird.ide.mlir.outline import outline
from mlird.ide.mlir.selection import selection
from mlird.ide.mlir.semantic_tokens import semantic_tokens
from mlird.ide.results import TokenKind
from support.mlir import analyse, at_cursor
from support.mlir_features import SAMPLE


def tree(symbols):
    return [(each.name, tree(each.children)) if each.children else each.name for each in symbols]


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
