import pytest

from mlird.ide.mlir.cursor import Role, names_in
from mlird.ide.mlir.rename import prepare_rename, rename
from mlird.text.diagnostics import Refusal
from support.mlir import analyse, at_cursor, needs_oracle, run_oracle
from support.mlir_features import SAMPLE, applied


def renamed(source, new_name):
    analysis, offset = at_cursor(source)
    return applied(analysis.buffer.text, rename(analysis, offset, new_name))


@pytest.mark.parametrize(
    ("source", "new_name", "expected"),
    [
        ("%r:2 = a.b\na.c %$0r#1, %r#0 // %r", "pair", "%pair:2 = a.b\na.c %pair#1, %pair#0 // %r"),
        ("%$0a = a.b\na.if %a {\n  a.c\n}", "%7", "%7 = a.b\na.if %7 {\n  a.c\n}"),
        ("%$00 = a.b\na.c [%0-1]", "i", "%i = a.b\na.c [%i -1]"),
        ("a.r {\n  %b = a.b\n}\n%$0a = a.b", "b", "a.r {\n  %b = a.b\n}\n%b = a.b"),
        ("%b = a.r {\n  %$0a = a.b\n}", "b", "%b = a.r {\n  %b = a.b\n}"),
        ("a.r {\n^$0a:\n  a.br ^a\n}\na.r {\n^b:\n}", "b", "a.r {\n^b:\n  a.br ^b\n}\na.r {\n^b:\n}"),
        ("#$0m = 1\na.b #a.c<#m>, !m", "#n", "#n = 1\na.b #a.c<#n>, !m"),
        ('module @$0m {}\na.b @"m" loc("m")', '"x y"', 'module @"x y" {}\na.b @"x y" loc("m")'),
        ('"a.g"() {sym_name = "g"} : () -> ()\na.b(@$0g)', "@h", '"a.g"() {sym_name = "h"} : () -> ()\na.b(@h)'),
        ('module @$0a.b {}\n"a.b"() : () -> ()', "c", 'module @c {}\n"a.b"() : () -> ()'),
        ("module @$0a { module @b {} }\na.b @a::@b", "b", "module @b { module @b {} }\na.b @b::@b"),
        ("a.func @f(%a: i1) {\n  a.c %$0a\n}", "b", "a.func @f(%b: i1) {\n  a.c %b\n}"),
        (
            "a.func @f(%x: i1,\n  %$0a: i1) -> %a {\n  a.c %a\n}",
            "b",
            "a.func @f(%x: i1,\n  %b: i1) -> %b {\n  a.c %b\n}",
        ),
        ("a.func private @f() {\n  a.call @$0f()\n}", "g", "a.func private @g() {\n  a.call @g()\n}"),
    ],
)
def test_rename(source, new_name, expected):
    assert renamed(source, new_name) == expected


@pytest.mark.parametrize(
    ("source", "new_name", "reason"),
    [
        ("%$0a = a.b", "1x", "not a valid value name"),
        ("%$0a = a.b", "", "not a valid value name"),
        ("#$0a = 1", "a.b", "not a valid alias name"),
        ("module @$0m {}", "a b", "needs quotes"),
        ("a.$0b", "c", "no value, block, symbol or alias"),
        ("a.b %$0a", "c", "has no definition"),
        ("%$0a = a.b\n%b = a.b", "b", "already defined, on line 2"),
        ("%$0a = a.b\na.r {\n  %b = a.b\n}", "b", "already defined, on line 3"),
        ("%b = a.b\nfunc.func @f(%$0a: i1) {\n  return\n}", "b", "already defined, on line 1"),
        ("func.func @f(%$0a: i1, %b: i1) {\n  return\n}", "b", "already defined"),
        ("a.c %b\na.r {\n  %$0a = a.b\n}\n%b = a.b", "b", "already defined, on line 5"),
        ("%$0a = a.b\na.c %b", "b", "capture the undefined '%b' on line 2"),
        ("a.r {\n^$0a:\n  a.br ^b\n^b:\n}", "b", "already defined"),
        ("#$0a = 1\n#b = 2", "b", "already defined"),
        ("module @$0a {}\nmodule @b {}", "b", "already defined"),
        ("module @b {}\nmodule {\n  module @$0a {}\n  a.b(@b)\n}", "b", "already defined, on line 1"),
        ("module @$0a {}\nmodule {\n  module @b {}\n  a.b(@a)\n}", "b", "already defined, on line 3"),
        ("a.loop %i = 0 {\n  a.c %$0i\n}", "j", "is a guess"),
        ("%$0i = a.b\na.loop %i = 0 {\n  a.c %i\n}", "j", "is a guess"),
        ("%$0i = a.b\na.with(%i) {\n  a.c %i\n}", "j", "is a guess"),
        ("%a = a.b\na.launch @f(%$0a: i1) {\n  a.c %a\n}", "b", "is a guess"),
        ("a.launch @f(%$0a: i1) {\n  a.c %a\n}\n%a = a.b", "b", "is a guess"),
        ("a.circuit @f(in %$0a: i1) {\n  a.c %a\n}", "b", "is a guess"),
        ("a.func @f(%$0a: i1, %b: i1) {\n  a.c %a\n}", "b", "already defined"),
        ("a.func @f(%$0a: i1) {\n  %b = a.c %a\n}", "b", "already defined"),
        ("a.func @$0f() {\n  a.c\n}", "g", "is a guess"),
        ('module @$0m {}\na.b {entry = "m"}', "n", "line 2 may refer to it"),
        ('emitc.func private @$0f()\nemitc.call_opaque "f"() : () -> ()', "g", "line 2 may refer to it"),
        ('module @$0m {}\na.b(%x: i1 loc(callsite("a" at "b"))) {entry = "m"}', "n", "line 2 may refer to it"),
        pytest.param(
            f'module @$0m {{}}\na.b {{data = "{"0" * 100_000}", entry = "m"}}', "n", "line 2 may refer", id="long line"
        ),
    ],
)
def test_refusal(source, new_name, reason):
    with pytest.raises(Refusal, match=reason):
        renamed(source, new_name)


def test_argument_of_a_function_without_a_body():
    source = "func.func private @f(%$0a: i1, %b: i1)"
    assert renamed(source, "c") == "func.func private @f(%c: i1, %b: i1)"
    with pytest.raises(Refusal, match="already a parameter"):
        renamed(source, "b")


def test_prepare_gives_the_name_without_its_number_and_refuses_a_guess():
    target = prepare_rename(*at_cursor("%r:2 = a.b\na.c %r#$01"))
    assert (target.start, target.end, target.placeholder) == (15, 17, "%r")
    assert prepare_rename(*at_cursor("a.$0b")) is None
    with pytest.raises(Refusal, match="guess"):
        prepare_rename(*at_cursor("a.loop %$0i = 0 {\n  a.c %i\n}"))


@needs_oracle
def test_no_rename_changes_the_ir():
    """Each name gets a fresh name, and each value also those of some others, unless that is refused."""
    analysis = analyse(SAMPLE)
    names = [name for op in analysis.trees[0].root.walk() if op.block for name in names_in(op)]
    firsts = {name.text: name for name in names if name.role in (Role.VALUE, Role.BLOCK, Role.SYMBOL, Role.ALIAS)}
    expected = run_oracle(SAMPLE).stdout
    assert expected
    for text, name in firsts.items():
        printed = run_oracle(applied(SAMPLE, rename(analysis, name.start, "fresh"))).stdout
        if name.role is Role.SYMBOL:
            printed = printed.replace('"fresh"', f'"{text[1:]}"').replace(
                "@fresh", f'@"{text[1:]}"' if " " in text else text
            )
        assert printed == expected, text
    values, accepted = [text for text in firsts if text[0] == "%"], []
    for old in values:
        for new in {"%x", "%r", "%t", "%m"} - {old}:
            try:
                accepted.append(applied(SAMPLE, rename(analysis, firsts[old].start, new)))
            except Refusal:
                continue
    assert accepted
    assert {run_oracle(text).stdout for text in accepted} == {expected}
