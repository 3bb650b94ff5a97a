import pytest

from mlird.text.diagnostics import Severity
from support.toy import FIXTURES, analyze, in_main, problems, variable_types

GOOD_PROGRAMS = sorted(FIXTURES.glob("*.toy"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "def main(){}",
        in_main("; var a = [1, 2];; (a + a); [3, 4] * a; transpose(a); (print(a)); return;"),
        in_main("var a<> = 1.; var b<3 1> = [007, 2, 3]; var c<1, 3,> = b;"),
        in_main("var print = 1; var transpose = print; print(transpose(transpose));"),
        in_main("s s = {1}; print((s).(s)); print(s(s));", "struct s { var s<>; }\ndef s(s s) { return s.s; }\n"),
    ],
)
def test_valid_programs_have_no_diagnostics(text):
    assert problems(text) == []


@pytest.mark.parametrize("path", GOOD_PROGRAMS, ids=lambda path: path.name)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t").replace(";\n", "; # größe 😀\n").rstrip(),
    ],
)
def test_files_as_users_save_them(path, saved):
    text = path.read_text()
    assert problems(saved(text)) == []
    assert variable_types(saved(text)) == variable_types(text)


@pytest.mark.parametrize(
    ("line", "marked", "message"),
    [
        ("var b = [1, 2]", "]", "expected ';' after ']'"),
        ("var b;", ";", "expected '=', found ';'"),
        ("var b<2>;", ";", "expected '=', found ';'"),
        ("var b + 3;", "+", "expected '=', found '+'"),
        ("var b = ;", ";", "expected an expression, found ';'"),
        ("var b = 1 +;", ";", "expected an expression, found ';'"),
        ("var b = a / a;", "/", "Toy has no division"),
        ("var b = [1, -2];", "-", "Toy has no negative numbers"),
        ("var b = [a];", "a", "only numbers and other literals"),
        ("var b = [];", "]", "expected a number or '['"),
        ("var b = [1, 2,];", "]", "expected a number or '['"),
        ("var b = [1; 2];", ";", "expected ',' or ']'"),
        ("var b = transpose(a;", ";", "expected ')'"),
        ("var b = {[1], [2];", ";", "expected ',' or '}'"),
        ("var b = 1e5;", "e5", "expected ';'"),
        ("var b = é;", "é", "only comments may hold"),
        ("var b =", "=", "expected an expression after '='"),
        ("b = 1;", "=", "Toy has no assignment"),
        ("var b = a[0];", "[", "Toy has no indexing"),
        ("var b = 1; print a;", "a", "expected '(' after 'print', found 'a'"),
        ("for (var i = 0; i < 3; i++) {\n print(a);\n}\nvar b = 1;", "for", "no branches or loops"),
        ("if (a) {\n var b = 1;\n} else {\n if (a) { var b = 2; }\n}", "if", "no branches or loops"),
        ("varb = 1;", "=", "expected ';'"),
        ("vra b<1> = 1;", "vra", "expected 'var', found 'vra'"),
        ("def b = 1;", "def", "expected a statement"),
        ("struct Pair b = {1};", "struct", "expected a statement"),
        ("var b = [[1, }2],\n [3, 4]];", "}", "expected a number or '['"),
    ],
)
def test_one_typo_gives_one_error(line, marked, message):
    text = in_main(f"var a = 1;\n{line}\nvar c = transpose(b);\nprint(c);")
    [error] = analyze(text).diagnostics()
    assert (error.code, text[error.start : error.end]) == ("toy-syntax", marked)
    assert message in error.message


@pytest.mark.parametrize(
    "header",
    ["def f(a, b)", "def f(a, b {", "def f(a b,) {", "def f a, b) {", "def f(1, a) {", "def f(var a) {", "dfe f(a) {",
     "f(a) {", "deff(a) {", "def f(a<2>) {", "def f({a) {"],
)  # fmt: skip
def test_a_damaged_header_still_defines_its_function(header):
    found = problems(f"{header}\n  return a;\n}}\n" + in_main("print(f(1, 2));"))
    assert [code for code, _ in found] == ["toy-syntax"]


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("def main() {\n  print(1);\n", ";"),
        ("def f() {\n  return 1;\ndef main() {\n  print(f());\n}", ";"),
        ("def main() {\n  var a = 1;\n  }\n  print(a);\n}", "print"),
        ("def f() {\n  return 1;\n  def main() {\n  print(f());\n}", ";"),
        ("def main() {\n  def f(a) {\n    return a;\n  }\n  print(f(1));\n}", "def"),
        ("def main() {\n  struct S { var a; }\n  S s = {1};\n  print(s.a);\n}", "struct"),
        ("def main() {}\n;", ";"),
        ("var a = 1;\nvar b = 2;\ndef main() {}", "var"),
        ("struct S {}", "}"),
        ("struct = S { var a; }\ndef f(S s) { return s.a; }", "="),
        ("struct S { var a = 1; }\ndef f(S s) { return s.a; }", "="),
        ("struct S {\n  var a\n  var b;\n}\ndef f(S s) { return s.a + s.b; }", "a"),
        ("strcut S { var a; }\ndef f(S s) { return s.a; }", "strcut"),
        ("def f(a) {\n  retrun a;\n}\ndef main() { print(f(1)); }", "retrun"),
        ("struct S { var a; }\ndef f(S s) { s.a; }", "s.a"),
    ],
)
def test_faults_around_definitions(text, marked):
    assert problems(text) == [("toy-syntax", marked)]


def test_each_nested_definition_gets_one_error():
    text = in_main("  def f() { return 1; }\n  def g() { return 2; }\n  print(f() + g() + x);")
    assert problems(text) == [("toy-syntax", "def"), ("toy-syntax", "def"), ("toy-unknown-variable", "x")]


def test_a_nested_definition_keeps_its_calls_and_leaves_outer_variables_alone():
    analysis = analyze(in_main("var a = 1;\n  def f(a) { return g(a); }", "def g(b) { return b; }\n"))
    callee, main = analysis.functions
    assert [(name.text, meant) for name, meant in main.names.items() if name.start > main.pieces[1].end] == [
        ("g", callee)
    ]


def test_all_faults_show_at_once():
    analysis = analyze((FIXTURES / "errors" / "mistakes.toy").read_text())
    assert [(analysis.buffer.line_of(each.start) + 1, each.code) for each in analysis.diagnostics()] == [
        (12, "toy-ragged-literal"),
        (13, "toy-element-count"),
        (14, "toy-shape-mismatch"),
        (15, "toy-syntax"),
        (16, "toy-type-mismatch"),
        (17, "toy-unknown-member"),
        (18, "toy-argument-count"),
        (19, "toy-unknown-variable"),
    ]


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        (in_main("var a = .5;"), "toy-earlier-chapter", ".5"),
        (in_main("var a = 1; a + a;"), "toy-earlier-chapter", "a + a"),
        (in_main("var a = 1; a;"), "toy-earlier-chapter", "a"),
        (in_main("var struct = 1;"), "toy-earlier-chapter", "struct"),
        (in_main("print(f());") + "def f() { return 1; }", "toy-earlier-chapter", "f"),
        (in_main("var a = 1.2.3;"), "toy-odd-number", "1.2.3"),
        (in_main("var a<2.9> = [1, 2];"), "toy-odd-number", "2.9"),
        (in_main("var a<0> = 1;"), "toy-odd-number", "0"),
        (in_main("return; print(x); f(1 - 1);"), "toy-unreachable", "print(x); f(1 - 1);"),
        ("def print(a) { return a; }", "toy-builtin-name", "print"),
        ("def main(a) {}", "toy-main-signature", "main"),
        ("def main() { return 1; }", "toy-main-signature", "main"),
        ("struct S { var a; var a; }", "toy-duplicate-member", "a"),
        ("def main() {}\0 ???", "toy-ignored-text", "\0"),
    ],
)
def test_warnings(text, code, marked):
    [found] = analyze(text).diagnostics()
    assert (found.code, text[found.start : found.end], found.severity) == (code, marked, Severity.WARNING)
    assert found.faded == (code == "toy-unreachable")


@pytest.mark.parametrize(
    ("text", "advice"), [(in_main("let a = 1;"), "with 'var'"), ("def f(int a) { return a; }", "by its name alone")]
)
def test_a_type_name_from_another_language_gets_advice(text, advice):
    [error] = analyze(text).diagnostics()
    assert error.code == "toy-unknown-struct" and error.message.endswith(advice)


@pytest.mark.parametrize(
    ("text", "words", "suggestion"),
    [
        (in_main("float a = 1;", "struct Flat { var x; }\n"), "with 'var'", "var"),
        ("struct S { var x; }\ndef f(int a) { return a; }", "by its name alone", None),
        (in_main("var a<2, 1 = [1, 2];"), "expected '>' after '1'", "1>"),
        (in_main("var a: int = 1;"), "has no type", None),
        ("def f(a) -> tensor { return a; }", "none for its result", None),
    ],
)
def test_the_types_of_other_languages_get_the_fix_named(text, words, suggestion):
    [found] = analyze(text).diagnostics()
    assert words in found.message and found.suggestion == suggestion
