import pytest

from mlird.ide.toy.completion import completion
from mlird.ide.toy.quick_fixes import quick_fixes
from mlird.ide.toy.signature_help import signature_help
from support.toy import analyze, applied, at_cursor, in_main

ABOVE = "struct In { var x; var y; }\nstruct Out { In inner; }\ndef mix(a, In b) { return a; }\n"
OPERANDS = ["out", "first", "transpose", "mix"]
STATEMENTS = ["var", "return", "print", "transpose", "mix", "In", "Out"]


def in_program(line):
    return in_main(
        f"  var first = 1 / 2;\n  Out out = {{{{1, 2}}}};\n  {line}\n  print(first);\n  var last = 1;", ABOVE
    )


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        (in_program("var v = $0"), OPERANDS),
        (in_program("var v = fi$0rst;"), OPERANDS),
        (in_program("print(first + $0"), OPERANDS),
        (in_program("return $0"), OPERANDS),
        (in_program("var v = mix([1], $0);"), OPERANDS),
        (in_program("$0"), STATEMENTS),
        (in_program("pr$0"), STATEMENTS),
        (in_program("var v = 1\n  $0"), STATEMENTS),
        (in_program("var v = out.$0"), ["inner"]),
        (in_program("print((out.inner).$0"), ["x", "y"]),
        (in_program("var v = out.inner.x$0y + ;"), ["x", "y"]),
        (in_program("var v = first.$0"), []),
        (in_program("var $0"), []),
        (in_program("var v = [1, $0"), []),
        (in_program("var v<1, $0"), []),
        (in_program("var v = 1$0"), []),
        (in_program("# v = $0"), []),
        (ABOVE + "def f(a, $0", ["In", "Out"]),
        (ABOVE + "struct S {\n  $0\n}", ["var", "In", "Out"]),
        (ABOVE + "d$0", ["def", "struct"]),
        ("$0", ["def", "struct"]),
    ],
)
def test_completion(source, labels):
    assert [item.label for item in completion(*at_cursor(source)).items] == labels


def test_completion_replaces_the_whole_word_and_adds_arguments_once():
    analysis, offset = at_cursor(in_program("var v = mi$0xer"))
    found = completion(analysis, offset)
    assert analysis.buffer.slice(found.start, found.end) == "mixer"
    assert (found.items[-1].detail, found.items[-1].snippet) == ("mix(a, In b)", "mix(${1:a}, ${2:b})")
    assert completion(*at_cursor(in_program("var v = mi$0(1);"))).items[-1].snippet is None


@pytest.mark.parametrize(
    ("line", "active"),
    [
        ("mix($0", "a"),
        ("var v = mix([1, 2$0], out);", "a"),
        ("var v = mix([1, 2], $0", "In b"),
        ("var v = mix(transpose(first), (ou$0t));", "In b"),
        ("var v = mix(transpose($0", "value"),
        ("var v = mix(1, out)$0;", None),
        ("var v = unknown($0", None),
    ],
)
def test_signature_help(line, active):
    found = signature_help(*at_cursor(in_program(line)))
    parameter = found and found.parameters[found.active_parameter]
    assert (found and found.label[parameter.start : parameter.end]) == active


@pytest.mark.parametrize(
    ("before", "title", "after"),
    [
        ("def f(value) { print(vlaue); }", "Change to 'value'", "def f(value) { print(value); }"),
        ("def f() {\n  print(1)\n}", "Insert ';'", "def f() {\n  print(1);\n}"),
        ("def f()\n  print(1);\n}", "Insert '{'", "def f() {\n  print(1);\n}"),
        ("dfe f() {}", "Change to 'def'", "def f() {}"),
        ("def f() { print(.5); }", "Change to '0.5'", "def f() { print(0.5); }"),
        ("struct S { var a<2>; }", "Remove the shape", "struct S { var a; }"),
        ("def f() {\n  return;\n  print(1);\n}", "Remove the unreachable statements", "def f() {\n  return;\n}"),
    ],
)
def test_quick_fixes(before, title, after):
    [fix] = quick_fixes(analyze(before), 0, len(before))
    assert (fix.title, applied(before, fix.edits)) == (title, after)
    assert analyze(after).diagnostics() == []
