"""Hover reads an op by its format, around the directives that only the project's C++ has."""

import pytest

from mlird.cli.dialects import dialects
from mlird.ide.mlir.hover import hover
from mlird.ide.mlir.inlay_hints import inlay_hints
from mlird.text.diagnostics import Refusal
from mlird.view.generic import print_generic
from support.mlir import analyse, errors_of
from support.projects import dialect, learnt, needs_llvm, write

pytestmark = needs_llvm

DEFINITIONS = """
include "mlir/IR/AttrTypeBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
def Tile : TypeDef<D, "Tile"> { let mnemonic = "tile"; let parameters = (ins "int":$n); }
def Token : TypeDef<D, "Token"> { let mnemonic = "token"; }
class Make<string name, dag takes, dag gives, string format, list<Trait> traits = []> : Op<D, name, traits> {
  let arguments = takes; let results = gives; let assemblyFormat = format;
}
def : Make<"add", (ins Tile:$x, Tile:$y, OptionalAttr<I32Attr>:$mode), (outs Tile:$r),
           "$x `,` $y custom<Mode>($mode) attr-dict `:` custom<Short>(type($r))", [SameOperandsAndResultType]>;
def : Make<"wire", (ins AnyType:$x, StrAttr:$name), (outs AnyType:$r),
           "$x custom<Name>($name) attr-dict `:` type($x) `into` type($r)">;
def : Make<"read", (ins Tile:$x), (outs Tile:$r, Token:$t),
           "$x attr-dict `:` custom<Short>(type($x)) `->` custom<Short>(type($r)) `,` custom<Short>(type($t))">;
def : Make<"new", (ins), (outs Tile:$r), "attr-dict `:` custom<Element>(type($r))">;
def : Make<"both", (ins AnyType:$x), (outs AnyType:$r), "$x attr-dict `:` custom<Pair>(type($x), type($r))">;
def : Make<"sized", (ins Variadic<Index>:$sizes), (outs AnyType:$r), "attr-dict `of` custom<Sized>(type($r), $sizes)">;
let regions = (region AnyRegion:$body) in
def : Make<"scope", (ins), (outs AnyType:$r), "custom<Body>($body) attr-dict `gives` type($r)", [NoTerminator]>;
def : Op<D, "test"> { let arguments = (ins AnyType:$x); let results = (outs I1:$r); let hasCustomAssemblyFormat = 1; }
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    uses = "a.scope {\n  %0 = add %a, %b : tile<4>\n  %1 = a.add %a, %b : tile<4>\n  // a.test %a\n  a.test %a\n}"
    root = write(
        tmp_path_factory.mktemp("project"), {"A.td": dialect("a", DEFINITIONS), "a.mlir": uses, "mlird.toml": ""}
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        return root, learnt(root)


def read(project, line):
    return analyse(f'%a = "b.c"() : () -> i8\n{line}', registry=project[1].registry_for(None))


def shown(analysis, word):
    return hover(analysis, analysis.buffer.text.index(word) + 1).markdown


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%r = a.add %a, %a rounding<zero> flush {note} : tile<4xf32>", "%r : !a.tile<4xf32>"),
        ("%r = a.add %a, %a : !a.tile<4>", "%r : !a.tile<4>"),
        ('%r = a.wire %a name "w" : i8 into i16 loc("f":1:2)', "%r : i16"),
        ("%q, %r = a.read %a : tile<1> -> tile<2>, token", "%r : !a.token"),
        ("%r = a.sized of tensor<?xi8>{%a}", "%r : tensor<?xi8>"),
        ("%r = a.scope (%i: i8) {\n  b.use %i\n} gives f16", "%r : f16"),
        ("%r = a.test %a : f32", "%r : i1"),
        ("%r = a.new : f32", "%r  // type unknown"),
        ("%r = a.both %a : i8 -> i16", "%r : i16  // a guess"),
        ("%r = a.wire %a : i8 to i16", "%r : i16  // a guess"),
    ],
)
def test_type_of_a_result(project, line, expected):
    analysis = read(project, line)
    assert shown(analysis, "%r").split("\n")[1] == expected
    assert errors_of(analysis) == []


def test_hover_of_the_op_has_its_parts(project):
    text = shown(read(project, '%r = a.wire %a "w" : i8 into i16'), "a.wire")
    assert all(part in text for part in ("`x` = `%a : i8`", "`r` = `%r : i16`", '`name` = `"w"`'))
    assert "`x` = `%a : i8`" in shown(read(project, "a.wire %a : i8 into i16"), "a.wire")
    assert "`mode` = `?`" in shown(read(project, "%r = a.add %a, %a fast : tile<4>"), "a.add")


def test_a_type_that_the_text_leaves_out_gets_a_hint(project):
    analysis = read(project, "%r = a.add %a, %a : tile<4>")
    assert [each.label for each in inlay_hints(analysis, 0, 99)] == [": !a.tile<4>"]


def test_no_error_and_no_generic_form_rests_on_it(project):
    analysis = read(project, "%r = a.wire %a : f32 into i16\n%s = arith.negf %r : f32")
    assert errors_of(analysis) == []
    with pytest.raises(Refusal):
        print_generic(analysis.buffer.text, analysis.registry)


def test_obstacles_are_listed_by_their_uses(project, capsys):
    assert dialects(str(project[0]), project[1], as_json=False) == 0
    assert capsys.readouterr().out.splitlines()[-4:] == [
        "      2  custom<Mode> in a.add",
        "      2  custom<Short> in a.add",
        "      1  a.test: a parser in C++",
        "      1  custom<Body> in a.scope",
    ]
