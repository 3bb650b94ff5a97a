from textwrap import dedent

import pytest

from mlird.ide.mlir.definition import definition
from mlird.ide.mlir.links import links
from mlird.ide.mlir.references import references
from mlird.ide.results import FileLocation
from support.mlir import analyse, at_cursor


def check_definition(source):
    """The definition is what stands between « and »."""
    marked = dedent(source).lstrip("\n")
    start, end = (marked.replace("$0", "").index(mark) for mark in "«»")
    assert definition(*at_cursor(marked.replace("«", "").replace("»", ""))) == [(start, end - 1)]


def found(source):
    analysis, offset = at_cursor(source)
    buffer = analysis.buffer
    return [
        f"{buffer.line_of(each.start) + 1}{'=' if each.is_declaration else ' '}{buffer.slice(each.start, each.end)}"
        for each in references(analysis, offset)
    ]


@pytest.mark.parametrize(
    "source",
    [
        "«%x» = acme.source : i32\nacme.sink %x$0 : i32",
        "%a = a.b\n%longer = a.c %a\n«%c» = a.c %longer\n%d = a.c %$0c",
        "acme.loop «%i» = 0 to 4 {\n  acme.sink %$0i\n}",
        "func.func @f(«%a»: i32) {\n  %b = arith.addi %$0a, : i32\n  return\n}",
        "func.func @f() {\n  cf.br ^$0next\n«^next»:\n  return\n}",
        "module «@a» { func.func private @b() }\nacme.use @$0a::@b",
        "module @a { func.func private «@b»() }\nacme.use @a::@$0b",
        '"func.func"() <{sym_name = «"a b"», function_type = () -> ()}> ({}) : () -> ()\nacme.use @"a $0b"',
        "«#m» = 1\nacme.use : !acme.box<#$0m>",
        "acme.op loc(#$0l)\n«#l» = loc(unknown)",
        "%x = a.b\n// -----\n«%x» = a.b\na.c %$0x",
    ],
)
def test_definition(source):
    check_definition(source)


def test_location_leads_to_its_file():
    source = 'acme.op loc("dir/mo$0del.py":12:3)'
    assert definition(*at_cursor(source)) == [FileLocation("dir/model.py", 11, 2)]
    (link,) = links(analyse(source.replace("$0", "")))
    assert (link.start, link.end, link.target) == (12, 31, FileLocation("dir/model.py", 11, 2))


def test_results_of_one_name_are_told_apart():
    source = "%r:2 = a.b\na.c %r#0, %r\na.c %r#1"
    assert found(source.replace("%r#0", "%$0r#0")) == ["1=%r", "2 %r#0", "2 %r"]
    assert found(source.replace("%r#1", "%r#$01")) == ["1=%r", "3 %r#1"]
    assert found(source.replace("%r:", "%$0r:")) == ["1=%r", "2 %r#0", "2 %r", "3 %r#1"]


def test_references_keep_to_scope_and_skip_comments_and_strings():
    assert found("""
        func.func @f(%$0a: i32) {
          // %a
          acme.say "%a", %a, %a.b
          return
        }
        func.func @g(%a: i32) {
          acme.use %a
        }
    """) == ["1=%a", "3 %a"]


def test_symbol_references_in_every_spelling():
    assert found("""
        module @m {
          func.func private @$0f()
          acme.use @"f", @"\\66", #acme.ref<@f>
        }
        func.func private @f()
        acme.use @m::@f, @f
    """) == ["2=@f", '3 @"f"', '3 @"\\66"', "3 @f", "6 @f"]


def test_use_on_a_very_long_line_is_found():
    assert found(f'%$0a = a.b\na.c "{"x" * 100_000}", %a\na.d %a') == ["1=%a", "2 %a", "3 %a"]


def test_only_places_in_code_are_links():
    source = 'a.b {s = "\\"in.py\\":1:1"} loc(callsite("a.py":2:3 to :9 at "b.py":4)) // loc("c.py":1:1)'
    found = [(source[each.start : each.end], each.target) for each in links(analyse(source))]
    assert found == [('"a.py":2:3 to :9', FileLocation("a.py", 1, 2)), ('"b.py":4', FileLocation("b.py", 3, 0))]
