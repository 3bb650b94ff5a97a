import re
from pathlib import Path

import pytest

import mlird.toy
from mlird.toy.codes import CODES
from support.toy import FIXTURES, analyze, in_main, problems, variable_types

ABOVE = """struct Pair { var left; var right; }
struct Box { Pair pair; }
def sum(a, b) { return a + b; }
def first(Pair p) { return p.left; }
def show(a) { print(a); }
"""


@pytest.mark.parametrize(
    ("body", "code", "marked"),
    [
        ("print(x);", "toy-unknown-variable", "x"),
        ("var x = x;", "toy-unknown-variable", "x"),
        ("var x = 1; var x = 2;", "toy-redefinition", "x"),
        ("print(nothing(1));", "toy-unknown-function", "nothing"),
        ("Pear p = {1, 2}; print(p.left);", "toy-unknown-struct", "Pear"),
        ("Pair p = {1, 2}; print(p.middle);", "toy-unknown-member", "middle"),
        ("Pair p = {1, 2}; var q = p; print(q.left);", "toy-member-access", "left"),
        ("Pair p = {1, 2}; print(p.left.left);", "toy-member-access", "left"),
        ("print({1}.left);", "toy-member-access", "left"),
        ("Pair p = {1, 2}; print(p.(1));", "toy-member-access", "."),
        ("print(1 - 1);", "toy-subtraction", "-"),
        ("main();", "toy-recursion", "main"),
        ("print(sum(1));", "toy-argument-count", "sum"),
        ("print();", "toy-argument-count", "print"),
        ("print(transpose(1, 2));", "toy-argument-count", "transpose"),
        ("var a = print(1);", "toy-no-value", "print"),
        ("show(1);", "toy-no-value", "show"),
        ("print({1});", "toy-type-mismatch", "print"),
        ("print({1} * {1});", "toy-type-mismatch", "*"),
        ("print(transpose({1}));", "toy-type-mismatch", "transpose"),
        ("var a<1> = {1};", "toy-type-mismatch", "<1>"),
        ("Pair p = {1}; print(p.right);", "toy-type-mismatch", "Pair"),
        ("print(first([1]));", "toy-type-mismatch", "[1]"),
        ("print(first({{1}, 2}));", "toy-type-mismatch", "{{1}, 2}"),
        ("print(sum(1, {2}));", "toy-type-mismatch", "{2}"),
        ("print([1, 2] + [1, 2, 3] + [1]);", "toy-shape-mismatch", "+"),
        ("print([1, 2] * 2);", "toy-shape-mismatch", "*"),
        ("print(sum([1], [1, 2]));", "toy-shape-mismatch", "sum([1], [1, 2])"),
        ("var a<2, 2> = [1, 2, 3];", "toy-element-count", "<2, 2>"),
        ("var a = [[1], 2];", "toy-ragged-literal", "2"),
        ("var a = [[1, 2], [3], [4]];", "toy-ragged-literal", "[1, 2]"),
        (f"var a<{'9' * 5000}> = 1;", "toy-size-too-large", "9" * 5000),
    ],
    ids=lambda value: value[:40],
)
def test_errors_in_a_body(body, code, marked):
    assert problems(in_main(body, ABOVE)) == [(code, marked)]


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        ("def f(a, a) {}", "toy-redefinition", "a"),
        ("def f() {} def f() {}", "toy-redefinition", "f"),
        ("struct S { var a; } struct S { var a; }", "toy-redefinition", "S"),
        ("struct S { S inner; }", "toy-unknown-struct", "S"),
        ("def f(S s) { return s.a; } struct S { var a; }", "toy-unknown-struct", "S"),
        ("struct S { var a<2>; }", "toy-member-shape", "<2>"),
        ("def f() { return g(); } def g() { return f(); }", "toy-recursion", "g"),
        ("def f(a) { returna; } def g() { return f(1); }", "toy-unknown-variable", "returna"),
    ],
)
def test_errors_between_definitions(text, code, marked):
    assert [each for each in problems(text) if each[0] != "toy-earlier-chapter"] == [(code, marked)]


def test_shapes_follow_each_call():
    body = """
    var row = sum([1, 2, 3], [4, 5, 6]);
    var grid<2, 3, 1> = 7;
    var turned = transpose(sum(grid, grid));
    Box real = {{[[1, 2]], 1}};
    var left = first(real.pair);
    var right = real.pair.right;
    """
    assert variable_types(in_main(body, ABOVE)) == {
        "row": "tensor<3xf64>",
        "grid": "tensor<2x3x1xf64>",
        "turned": "tensor<1x3x2xf64>",
        "real": "!toy.struct<!toy.struct<tensor<1x2xf64>, tensor<f64>>>",
        "left": "tensor<1x2xf64>",
        "right": "tensor<f64>",
    }


def test_structs_of_one_layout_are_one_type():
    above = ABOVE + "struct Range { var low; var high; }\n"
    assert problems(in_main("Range r = {1, 2}; Pair p = r; print(first(r));", above)) == []


def test_a_mismatch_from_arguments_is_shown_at_the_outermost_call():
    text = in_main("print(outer([1], [1, 2]));", ABOVE + "def outer(a, b) { return sum(a, b); }\n")
    [error] = analyze(text).diagnostics()
    assert text[error.start : error.end] == "outer([1], [1, 2])"
    assert "tensor<1xf64> and tensor<2xf64>" in error.message
    assert [text[each.start : each.end] for each in error.related] == ["+", "sum(a, b)"]


def test_a_fault_for_any_caller_is_shown_once_where_it_is():
    text = in_main("print(f(1)); print(f([2]));", "def f(a) { print([1] + [1, 2]); return a; }\n")
    assert problems(text) == [("toy-shape-mismatch", "+")]


def test_misspelled_names_get_suggestions():
    text = in_main("Piar p = {1, 2}; Pair pair = {1, 2}; print(frist(pari) + pair.lfet); prnit(1);", ABOVE)
    assert [each.suggestion for each in analyze(text).diagnostics()] == ["Pair", "first", "pair", "left", "print"]


def test_every_code_is_listed_and_documented():
    sources = "".join(path.read_text() for path in Path(mlird.toy.__file__).parent.glob("*.py") if path.stem != "codes")
    assert set(re.findall(r'"(toy-[a-z-]+)"', sources)) == set(CODES)
    assert set(re.findall(r"`(toy-[a-z-]+)`", (FIXTURES.parent / "docs" / "toy.md").read_text())) == set(CODES)
