import pytest

from mlird.ide.toy.definition import definition
from mlird.ide.toy.references import references
from mlird.ide.toy.rename import prepare_rename, rename
from mlird.text.diagnostics import Refusal
from mlird.toy.emit import emit
from support.toy import analyze, applied, at_cursor, in_main

# One word in all four name spaces.
SOURCE = "struct x { var x; }\ndef x(x x) { return x.x; }\ndef main() { x x = {1}; print(x(x)); }\n"
PLACES = [index for index, letter in enumerate(SOURCE) if letter == "x"]
GROUPS = [[0, 3, 7], [1, 6], [2, 9], [4, 5], [8, 10]]


@pytest.mark.parametrize("group", GROUPS)
def test_each_kind_of_name_has_its_own_space(group):
    analysis, starts = analyze(SOURCE), [PLACES[index] for index in group]
    for start in starts:
        assert definition(analysis, start) == definition(analysis, start + 1) == [(starts[0], starts[0] + 1)]
        found = [(each.start, each.is_declaration) for each in references(analysis, start)]
        assert found == [(each, each == starts[0]) for each in starts]


@pytest.mark.parametrize("group", GROUPS)
def test_rename_keeps_the_program(group):
    renamed = applied(SOURCE, rename(analyze(SOURCE), PLACES[group[-1]], "fresh"))
    assert renamed.count("fresh") == len(group)
    assert emit(analyze(renamed)).replace("@fresh", "@x") == emit(analyze(SOURCE))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (in_main("var value = 1;\nvar b = / $0value;"), "value ="),
        (in_main("var value = [1, ;\nprint($0value);"), "value ="),
        (in_main("S s = {1};\nprint(s.$0item +", "struct S { var item; }\n"), "item;"),
        (in_main("var a = $0twice(1,", "def twice(a) { return a + a; }\n"), "twice(a)"),
        ("def f(value, {\n  return $0value;\n}", "value,"),
        (in_main("var value = 1; return; print($0value);"), "value ="),
    ],
)
def test_definition_in_and_around_broken_lines(source, target):
    analysis, offset = at_cursor(source)
    assert [each.start for each in definition(analysis, offset)] == [analysis.buffer.text.index(target)]


def test_nothing_is_defined_at_punctuation_or_builtins():
    assert definition(*at_cursor(in_main("pr$0int(1);"))) == []
    assert prepare_rename(*at_cursor(in_main("print(1 $0+ 1);"))) is None


def test_prepare_gives_the_name():
    target = prepare_rename(*at_cursor("def f(val$0ue) {}"))
    assert (target.start, target.end, target.placeholder) == (6, 11, "value")


@pytest.mark.parametrize(
    ("source", "new_name", "reason"),
    [
        ("def f($0a) {}", "_a", "not a Toy name"),
        ("def f($0a) {}", "a\n", "not a Toy name"),
        ("def f($0a) {}", "var", "keyword"),
        ("def f($0a) {\n var b = 1; }", "b", "already exists, on line 2"),
        ("def f($0a) { print(b); }", "b", "capture"),
        ("def $0f() {} def g() {}", "g", "already exists"),
        ("def $0f() {}", "transpose", "builtin"),
        ("struct $0S { var a; } struct T { var a; }", "T", "already exists"),
        ("struct S { var $0a; var b; }", "b", "already exists"),
        ("def $0main() {}", "start", "must keep its name"),
        ("def f() { $0print(1); }", "show", "builtin"),
        ("def f() { print($0a); }", "b", "no definition"),
    ],
)
def test_rename_refuses(source, new_name, reason):
    with pytest.raises(Refusal, match=reason):
        rename(*at_cursor(source), new_name)
