"""Syntax that lives in a project's C++ is never an error, and the rest is still checked."""

import pytest

from mlird.sema.analysis import MlirAnalysis
from mlird.text.buffer import Buffer
from support.projects import codes, dialect, learnt, needs_llvm, write

pytestmark = needs_llvm

DEFINITIONS = """
include "mlir/IR/AttrTypeBase.td"
def Word : DialectType<D, CPred<"::llvm::isa<::a::WordType>($_self)">, "word", "::a::WordType">;
def Bits : TypeDef<D, "Bits", [], "::a::WordType">;
def Row : TypeDef<D, "Row"> {
  let mnemonic = "row"; let parameters = (ins "WordType":$word); let assemblyFormat = "`<` $word `>`";
}
def Tag : AttrDef<D, "Tag"> { let mnemonic = "tag"; let parameters = (ins "int":$n); let hasCustomAssemblyFormat = 1; }
def Tags : AttrDef<D, "Tags"> {
  let mnemonic = "tags"; let parameters = (ins ArrayRefParameter<"TagAttr">:$all);
  let assemblyFormat = "`<` `[` $all `]` `>`";
}
def Hidden : Attr<CPred<"true">> { let storageType = "::a::HiddenAttr"; }
class Sink<string name, dag ins, string format> : Op<D, name> { let arguments = ins; let assemblyFormat = format; }
def : Sink<"word", (ins Word:$x), "$x attr-dict `:` type($x)">;
def : Sink<"tagged", (ins OptionalAttr<Tag>:$tag), "(`as` $tag^)? attr-dict">;
def : Sink<"hidden", (ins Hidden:$h), "$h attr-dict">;
def : Sink<"maybe", (ins OptionalProp<I64Prop>:$n), "`of` $n attr-dict">;
def : Sink<"tail", (ins I32:$x, I32:$y), "$x `,` $y custom<Tail>(attr-dict)">;
def : Sink<"rare", (ins I32:$x, OptionalAttr<I32Attr>:$n), "$x (`at` custom<Place>($n)^)? attr-dict">;
def : Op<D, "cases"> { let regions = (region VariadicRegion<AnyRegion>:$all); let hasCustomAssemblyFormat = 1; }
def : Op<D, "scope", [NoTerminator]> {
  let regions = (region AnyRegion:$body); let assemblyFormat = "$body attr-dict";
  let extraClassDeclaration = "static StringRef getDefaultDialect() { return ::a::D::getDialectNamespace(); }";
}
def : Op<D, "declare"> { let arguments = (ins SymbolNameAttr:$sym_name); let hasCustomAssemblyFormat = 1; }
def : Op<D, "tied"> {
  let arguments = (ins AnyType:$x); let results = (outs AnyType:$y); let hasCustomAssemblyFormat = 1;
}
def : Op<D, "abs"> {
  let arguments = (ins AnyFloat:$x); let results = (outs AnyFloat:$y);
  let assemblyFormat = "$x attr-dict `:` custom<SameOperandsAndResultType>(type($x), type($y))";
}
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        return learnt(write(tmp_path_factory.mktemp("project"), {"A.td": dialect("a", DEFINITIONS)}))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a.word %w : i8", []),
        ("a.word %w : !a.i16", ["type-mismatch"]),
        ("builtin.unrealized_conversion_cast to !a.row<string>", []),
        ("a.tagged as @name", []),
        ("a.tagged {t = #a.tags<[[1, 2], [3]]>}", []),
        ("a.hidden <x y>", []),
        ("a.maybe of none", []),
        ("a.maybe of 4", []),
        ("a.tail %i, %i any ? thing", []),
        ("a.tail %i %i", ["syntax"]),
        ("a.tail %i, %gone any", ["undefined-value"]),
        ("a.rare %f", ["type-mismatch"]),
        ("a.rare %i at 1 ~ 2", []),
        ("a.cases {\n    case one(%v) {\n      a.rare %v\n    }\n    ro %i[%i]\n  }", []),
        ("a.scope {\n    rare %f\n  }", ["type-mismatch"]),
        ("a.declare @g(%p[%q for %r]: i32)", []),
        ("%t = a.tied %i : i32 -> i32 in %any as i32", []),
        ("%r = a.abs %f : f32\n  %s = a.abs %r : (f32) -> f64", []),
        ("%r = a.abs %f : f64", ["type-mismatch"]),
        ("%r = a.abs %i : (i32) -> f32", ["operand-type"]),
    ],
)
def test_line(workspace, line, expected):
    text = f"func.func @f(%w: !a.i8, %i: i32, %f: f32) {{\n  {line}\n  return\n}}"
    assert codes(workspace, text) == expected


def test_alike_ops_share_their_reading(workspace):
    analysis = MlirAnalysis(Buffer("a.tail %a, %b any\n" * 5), workspace.registry_for(None))
    analysis.refresh()
    forms = [op.form for op in analysis.trees[0].root.walk() if op.name == "a.tail"]
    assert len(forms) == 5 and forms[2] is forms[3]
