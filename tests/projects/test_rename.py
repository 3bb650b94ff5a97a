"""Renaming an op, a type or an attribute of a project, and finding those that nothing uses."""

import json
import os
from dataclasses import replace

import pytest

from mlird.cli.main import main
from mlird.ide.mentions import Mentions, Sense, Wanted, wanted
from mlird.ide.project_rename import own_file_of
from mlird.ir.definitions import Documentation
from mlird.ods.mnemonics import mnemonic_edit
from mlird.text.diagnostics import Refusal
from mlird.text.edits import edited
from support.lsp_client import LspClient, position, span
from support.mlir import analyse
from support.projects import codes, learnt, needs_llvm, write

# `~` stands for the mnemonic where a rename changes it.
OPS = """\
include "mlir/IR/OpBase.td"
include "mlir/IR/AttrTypeBase.td"
def D : Dialect { let name = "pix"; }
def Blur : Op<D, "~"> {
  let summary = "blur";
  let description = [{
    ```mlir
    pix.~
    ```
  }];
  let assemblyFormat = "attr-dict";
}
def Crop : Op<D, "crop"> { let assemblyFormat = "attr-dict"; }
def Idle : Op<D, "idle"> { let assemblyFormat = "attr-dict"; }
def BlurType : TypeDef<D, "Blur"> { let mnemonic = "blur"; }
def Edge : AttrDef<D, "Edge"> { let mnemonic = "edge"; }
"""
FILES = {
    "Ops.td": OPS,
    "test/a.mlir": '\ufeff// RUN: a\r\n// CHECK: pix.~\r\n// CHECK: pix.crop\r\n"pix.~"() : () -> !pix.blur\r\n',
    "docs/pix.md": "Use `pix.blur`, not pix.idle:\n\n```mlir\npix.~\n```\n",
    "lib/Lower.cpp": 'if (name == "pix.blur") {}\n',
    "vendor/mlird.toml": "",
    "vendor/b.mlir": "pix.blur\n",
}


def spelled(mnemonic):
    return {name: text.replace("~", mnemonic).encode() for name, text in FILES.items()}


def contents(root):
    return {name: (root / name).read_bytes() for name in FILES}


@pytest.fixture
def project(root, monkeypatch):
    monkeypatch.chdir(write(root, spelled("blur")))
    return root


def changed(name, text, holders=None, **facts):
    """With `~` for the mnemonic in each use, and `?` in each other mention."""
    what = Wanted(name, holders or {}, known_ops=frozenset([name, *(holders or ())]), **facts)
    for each in reversed(Mentions(what, text).all()):
        text = text[: each.mnemonic_start] + "~?"[each.sense in (Sense.OTHER, Sense.DOUBTFUL)] + text[each.end :]
    return text


@pytest.mark.parametrize(
    "text",
    [
        '%0 = pix.~ %a : !pix.blur\n"pix.~"() : () -> ()\npix.blur_x\npix.blur.x\nmy.pix.blur\n%pix.blur = a.b',
        'a.b {pix.? = 1, name = "pix.?"} loc("pix.?")\na.b {x, pix.?} loc("pix.?"("a":1:1))\na.c @"pix.?"()',
        "// Prose on pix.?.\n// CHECK-NEXT: %[[A:.*]] = pix.~{{.*}}\n// expected-error @+1 {{'pix.~' op is wrong}}",
        '// CHECK: %0 = "pix.~"\n// CHECK: {name = "pix.?"}\n// CHECK-NOT: ?\n// TODO: pix.?\npix.~',
        "// RUN: opt --pass-pipeline='builtin.module(pix.~(cse))'",
        '// RUN: opt --pass-pipeline="pix.~(cse)" --name="pix.?"',
        '%0 = transform.structured.match ops{["a",\n  "pix.~"]} in %r : (!t) -> !transform.op<"pix.~">',
        'transform.sequence failures(propagate) {\n  %0 = get_parent_op %a {op_name = "pix.~"}\n}',
        "// CHECK: %[[A:.*]] = pix.~ = 1\n%0 = pix.~ = 1 {pix.? = 2}",
        "// CHECK: blur = 1\n// expected-error {{the blur is no '?'}}\npix.~",
        '%0 = pdl.operation "pix.~"\nlinalg.map { pix.~ } ins(%a : i32)',
        '// CHECK: a.b {pix.?}\n// CHECK: {x, pix.?, "pix.?" = 1} ["pix.?"]\n// CHECK: linalg.map { pix.~ }',
        '// CHECK: a.b "see pix.? here" #a.b<pix.?>\n// CHECK: {{[^"]*}} = pix.~\na.b #a.c<pix.?>',
        "a.b attributes {\n  pix.?\n}\na.b {\n  pix.?,\n  x, // c\n  pix.?\n}\na.b {\n  pix.~\n}",
        "// CHECK-SAME: pix.?\n// CHECK: [[A:%.*]] = pix.~\n// CHECK: pix.~ %a\na.b {pix.? = 1}",
        "// RUN: opt %S/pix.? --pix=pix.?-all --check-prefix=Ir\n// Ir-NEXT: pix.~\n// Test: pix.? is pure",
    ],
)
def test_what_counts_as_a_use_of_an_op(text):
    assert changed("pix.blur", text.replace("~", "blur").replace("?", "blur")) == text


def test_the_short_form_counts_where_the_dialect_is_the_default():
    text = "// CHECK: %0 = ~\npix.body {\n  %0 = ~ %a\n  pix.~\n}\n"
    assert changed("pix.blur", text.replace("~", "blur"), {"pix.body": "pix"}) == text
    text = "// CHECK: ?\npix.body {\n  ~\n}\nother.body {\n  blur %a\n}\n"
    assert changed("pix.blur", text.replace("~", "blur").replace("?", "blur"), {"pix.body": "pix"}) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pix.blur", '// CHECK: %0 = ~\n// CHECK: kind = ? {?} : ?\n// CHECK: "a: ?"\npix.body {\n  ~ %a\n}'),
        ("pix.blur", "// CHECK-SAME: ?\n// CHECK: [[A]] = ~\npix.body {\n  %0 = ~ %a\n  pix.crop ? %a\n}"),
        ("pix.return", "// CHECK: pix.body\n// CHECK: ~\npix.body {\n  ~ %a\n}"),
        ("pix.return", "// CHECK-LABEL: @lowered\n// CHECK: ?\npix.body {\n  ~ %a\n}"),
    ],
)
def test_a_short_form_in_a_check_is_changed_only_where_it_must_be_the_op(name, text):
    mnemonic = name.partition(".")[2]
    assert changed(name, text.replace("~", mnemonic).replace("?", mnemonic), {"pix.body": "pix"}) == text


@pytest.mark.parametrize(
    "body",
    [
        "testing @f() {\n    %0 = ? %a\n  }",
        '%0 = pix.crop\n  ~ "a"\n  ~<@a>()\n  ~ {}\n  ~',
        "pix.crop {\n  }\n    ~ @f()",
        "pix.crop %a,\n    ?\n  pix.crop : i1  ? %a\n  pix.crop {blur = 1}\n  other.op blur",
    ],
)
def test_a_short_form_is_changed_where_an_op_starts_and_else_listed(body):
    text = f"pix.body {{\n  {body}\n}}\n"
    assert changed("pix.blur", text.replace("~", "blur").replace("?", "blur"), {"pix.body": "pix"}) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("!pix.blur", "a.b : !pix.list<~<4x~<i1>>>\n// CHECK: !pix.list<~<i1>>"),
        ("!pix.blur", "a.b : !pix<list<~<i1>>>, !pix.list<{a: ~<i1>}>\n// CHECK: !pix.list<[[N]]x~<i1>>"),
        ("!pix.blur", "%0 = pix.crop %a {b = 1 : i1} : list<4x~<f32>> -> <~<f32>>\n// CHECK: pix.crop {{.*}} : ~<1>"),
        ("!pix.blur", "pix.crop ?<1 + x> : i1 {a = ?<1>}\npix.const : ?<1>\nother.variable : <?<4 x i32>>\n  ?<1>"),
        ("!pix.blur", "a.b : !pix.list<?>, !other.list<?<i1>>, !pix.list<tile<?<1>>>, !pix.text<?<1>> // On blur<i1>"),
        ("!pix.blur", "a.b : !twin.list<blur<i1>>\ntwin.variable : <blur<i1>>\na.b : !pix.list<!twin.list<blur<1>>>"),
        ("!pix.blur", 'a.b : !pix.list<"a ?<1>">\n// CHECK: !pix.list<"a ?<1>">\n// CHECK: !pix.list<{{.*}} ?<1>'),
        ("!pix.array", "a.b {c = array<i32: 1>} : !pix.list<~<4xi1>>"),
        ("!pix.tensor", "a.b : !pix.list<?<4xf32>>, tensor<4xf32>"),
    ],
)
def test_a_mnemonic_with_no_dialect_is_changed_where_it_must_be_the_type_and_else_listed(name, text):
    mnemonic, hosts = name.partition(".")[2], frozenset(["!pix.list", name, "pix.crop"])
    source = text.replace("~", mnemonic).replace("?", mnemonic)
    assert changed(name, source, hosts=hosts, namesakes=frozenset(["twin"])) == text


HOSTS = """\
include "mlir/IR/OpBase.td"
include "mlir/IR/AttrTypeBase.td"
def Pix : Dialect { let name = "pix"; }
def Twin : Dialect { let name = "twin"; }
class T<Dialect d, string name> : TypeDef<d, name> { let hasCustomAssemblyFormat = 1; }
def Image : T<Pix, "Image"> { let mnemonic = "image"; }
def TwinImage : T<Twin, "TwinImage"> { let mnemonic = "image"; }
def Keyed : TypeDef<Pix, "Keyed"> {
  let mnemonic = "keyed";
  let parameters = (ins "int":$n);
  let assemblyFormat = "`<` `image` `<` $n `>` `>`";
}
def Dot : TypeDef<Pix, "Dot"> { let mnemonic = "dot"; }
def Row : T<Pix, "Row"> { let mnemonic = "row"; let parameters = (ins ArrayRefParameter<"Type">:$items); }
def DotOp : Op<Pix, "dot">;
def Pair : AttrDef<Pix, "Pair"> { let mnemonic = "pair"; let hasCustomAssemblyFormat = 1; }
def Raw : AttrDef<Pix, "Raw"> { let mnemonic = "param.verbatim"; let hasCustomAssemblyFormat = 1; }
class Reading<string name, Type type, string format> : Op<Pix, name> {
  let results = (outs type:$out);
  let assemblyFormat = "attr-dict `:` " # format;
}
def Own : Reading<"own", Image, "type($out)">;
def Borrow : Reading<"borrow", TwinImage, "type($out)">;
def Parse : Reading<"parse", Image, "custom<Text>() type($out)">;
def Const : Op<Pix, "const"> { let hasCustomAssemblyFormat = 1; }
"""


def left_places(capfd):
    return [line.partition(": ")[0] for line in capfd.readouterr().out.splitlines()]


@needs_llvm
def test_the_definitions_tell_where_a_mnemonic_alone_is_the_type(root, monkeypatch, capfd):
    certain = ["pix.own : <~<1>>", "a.b #pix.pair<~<1>> : !pix.~<~<1>>", "twin.a : <image<1>>"]
    unsure = ["pix.borrow : <image<1>>", "pix.parse : image<1>", "pix.const image<1>", "a.b : !pix.keyed<image<1>>"]
    text = "\n".join([*certain, *unsure, "a.b #pix.param.verbatim<pair<1>>"])
    monkeypatch.chdir(write(root, {"Ops.td": HOSTS, "a.mlir": text.replace("~", "image")}))
    assert main(["rename", "!pix.image", "pic"]) == 0
    assert left_places(capfd) == [f"a.mlir:{line}" for line in (4, 5, 6, 7)]
    assert (root / "a.mlir").read_text() == text.replace("~", "pic")
    assert main(["rename", "#pix.pair", "two"]) == 0 and left_places(capfd) == ["a.mlir:8"]
    assert main(["rename", "#pix.param.verbatim", "other.raw"]) == 1
    assert "write '#pix.other.raw'" in capfd.readouterr().err
    assert main(["rename", "#pix.param.verbatim", "param.raw"]) == 0
    assert (root / "a.mlir").read_text().endswith("#pix.param.raw<pair<1>>")


@needs_llvm
def test_a_mnemonic_with_no_brackets_is_the_type_where_only_types_stand(root, monkeypatch, capfd):
    certain = ["a.b : !pix.row<~, row<~>>", "// CHECK: !pix.row<~>", '"pix.dot"() : () -> !pix.~', "// CHECK: pix.dot"]
    text = "\n".join([*certain, "a.b : !pix.image<dot>", "a.b : !pix.row<image<dot>>", "a.b : !pix.row<dot: i1>"])
    monkeypatch.chdir(write(root, {"Ops.td": HOSTS, "a.mlir": text.replace("~", "dot")}))
    assert main(["rename", "!pix.dot", "spot"]) == 0
    assert left_places(capfd) == [f"a.mlir:{line}" for line in (5, 6, 7)]
    assert (root / "a.mlir").read_text() == text.replace("~", "spot")


@pytest.mark.parametrize(("folder", "is_own"), [("mlir/include", True), ("third_party/llvm/mlir/include", False)])
def test_mlirs_own_names_are_renamed_only_in_a_checkout_of_llvm(root, folder, is_own):
    files = {"IR/OpBase.td": "", "Dialect/Arith/IR/ArithOps.td": 'def Arith_AddIOp : X<"addi">;'}
    write(root, {f"{folder}/mlir/{name}": text for name, text in files.items()})
    ops = (root / folder / "mlir/Dialect/Arith/IR/ArithOps.td").resolve()
    bundled = analyse("").registry.op("arith.addi")
    for definition in (bundled, replace(bundled, documentation=Documentation(path=str(ops)))):
        assert own_file_of(definition, root) == (ops if is_own else None)


@needs_llvm
def test_each_text_file_that_spells_the_name_is_changed_or_listed(project, capfd):
    run = "RUN: tool %s | FileCheck %s"
    tests = {
        "a.sv": f"// {run}\r\n// \u00e9\r\nwire a; // CHECK: pix.~\r\n",
        "a.fir": f";{run} --check-prefix=IR\n;IR: pix.~\n; IR-NEXT: pix.~\n; OTHER: pix.blur\n",
        "a.c": f"/* {run}\n */\n// CHECK: pix.~\n",
        "a.test": f"{run}\nCHECK: pix.~\n",
        "a.py": f"# {run}\n# CHECK: %0 = pix.~\n# CHECK: pix.blur\nprint(pix.blur)\n",
    }
    quoted = f"// {run}\n// CHECK: pix.blur\n"
    others = {
        ".github/a.mlir": "pix.blur",
        "a.patch": "@@ -1 +1 @@\n " + quoted.replace("\n", "\n "),
        "a.rst": quoted,
        "no_test.sv": "// CHECK: pix.blur",
        "script": "pix.blur",
    }
    unread = {"a.bin": b"\0pix.blur", ".git/a": b"pix.blur", "wide.txt": "pix.blur".encode("utf-16")}
    write(project, {name: text.replace("~", "blur").encode() for name, text in (tests | others).items()} | unread)
    assert main(["rename", "pix.blur", "smooth"]) == 0
    for name, text in (tests | others).items():
        assert (project / name).read_bytes() == text.replace("~", "smooth").encode()
    assert left_places(capfd) == [
        *(
            ".github/a.mlir:1",
            "a.fir:4",
            "a.patch:3",
            "a.py:3",
            "a.py:4",
            "a.rst:2",
            "docs/pix.md:1",
            "lib/Lower.cpp:1",
        ),
        *("no_test.sv:1", "script:1", "vendor/b.mlir:1", "wide.txt:1"),
    ]


def test_every_spelling_of_a_type():
    text = 'pix.blur : !pix.~<3>, !pix<~<3>>, !pix<"~">, #pix.blur\n// CHECK: tensor<4x!pix.~>'
    text += '\na.b "a !pix.?"\n// CHECK: a.b "a !pix.?"'
    assert changed("!pix.blur", text.replace("~", "blur").replace("?", "blur")) == text


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("!llvm.ptr", "// CHECK: llvm.ptr\n// CHECK: llvm.ptr<1>\na.b : !llvm.ptr", 1),
        ("!llvm.ptr", "// CHECK: a.b {llvm.ptr}\n// expected-error {{no llvm.ptr<T>}}", 0),
        ("!llvm.ptr", '// On llvm.ptr\n// CHECK: llvm.ptr = "llvm.ptr" #llvm.ptr llvm.ptrtoint', 0),
        ("!llvm.ptr", "// CHECK: llvm.ptr<1>\nllvm.ptrtoint %a", 0),
        ("!llvm.func", "// CHECK: llvm.func<void ()>", 0),
    ],
)
def test_a_check_may_leave_out_the_sigil_of_a_name_that_nothing_else_has(name, text, count):
    found = Mentions(wanted(name, analyse("").registry), text).all()
    assert sum(each.sense is Sense.DIRECTIVE for each in found) == count


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("old", "new", '// def A : Op<"old">\ndef B : X<"old">;\ndef A : X<"~", [Y<"old">]> { let summary = "old"; }'),
        ("old", "new", 'def A : Type<"old"> {\n  let description = [{ "old" }];\n  let mnemonic = "~";\n}'),
        ("intr.old", "intr.new", 'def A : Intrinsic<"~">;'),
    ],
)
def test_the_string_that_names_a_def(old, new, text):
    source = text.replace("~", "old")
    assert edited(source, [mnemonic_edit(source, "A", old, new)]) == text.replace("~", "new")


@pytest.mark.parametrize(
    ("old", "text", "cause"),
    [
        ("old", 'def A : X<"old", "old">;', "more than once"),
        ("old", 'def A : X<"Old">;\ndef B : X<"old">;', "does not spell out"),
        ("old", 'defm A : X<"old">;', "no 'def' of its own"),
        ("intr.old", 'def A : X<"old">;', "starts each name with 'intr.'"),
    ],
)
def test_a_def_whose_name_is_not_clear_is_refused(old, text, cause):
    with pytest.raises(Refusal, match=cause):
        mnemonic_edit(text, "A", old, "new")


@needs_llvm
def test_the_command_changes_all_uses_and_lists_the_rest(project, capfd):
    assert main(["rename", "pix.blur", "pix.smooth", "--check"]) == 1
    assert "-pix.blur\n+pix.smooth\n" in capfd.readouterr().out and contents(project) == spelled("blur")
    assert main(["rename", "pix.blur", "smooth"]) == 0
    assert contents(project) == spelled("smooth")
    assert left_places(capfd) == ["docs/pix.md:1", "lib/Lower.cpp:1", "vendor/b.mlir:1"]
    assert main(["rename", "pix.blur", "!pix.haze"]) == 0
    assert b'mnemonic = "haze"' in contents(project)["Ops.td"] and b"-> !pix.haze" in contents(project)["test/a.mlir"]


@needs_llvm
def test_hard_links_share_one_change(project):
    os.link("test/a.mlir", "test/b.mlir")
    assert main(["rename", "pix.blur", "smooth"]) == 0
    assert contents(project) == spelled("smooth") and os.path.samefile("test/a.mlir", "test/b.mlir")


@needs_llvm
def test_keys_and_ops_that_share_an_attributes_name_are_not_listed(project, capfd):
    lines = [
        'a.b {pix.edge = #pix.edge, "pix.edge" = 1} {pix.edge}',
        "pix.edge",
        "// CHECK: a.b {pix.edge = #pix.edge} edge=<1>",
        "// expected-error {{the edge is wrong}}",
        "// CHECK-NOT: pix.edge",
        "a.b {c = #pix.pair<pix.edge>}",
    ]
    write(project, {"test/b.mlir": "\n".join(lines), "a.py": 'f("{pix.edge = 1}")\nf("{pix.edge = #pix.edge}")\n'})
    assert main(["rename", "#pix.edge", "rim"]) == 0
    assert left_places(capfd) == ["a.py:2", "test/b.mlir:5", "test/b.mlir:6"]


@needs_llvm
def test_a_long_list_gives_the_line_numbers_of_a_file_that_has_many(project, capfd):
    write(project, {"a.py": "pix.crop\n" * 60 + "\npix.crop\n", "b.cpp": '"pix.crop"\n' * 2})
    assert main(["rename", "pix.crop", "trim"]) == 0
    assert capfd.readouterr().out.splitlines() == [
        "a.py:1: left as it is: pix.crop",
        "  and 60 more, on lines 2-60, 62",
        *(f'b.cpp:{line}: left as it is: "pix.crop"' for line in (1, 2)),
    ]


@needs_llvm
def test_a_refusal_changes_nothing(project, capfd):
    for old, new, cause in [
        ("pix.blur", "pix.crop", "exists already"),
        ("pix.blur", "arith.blur", "another dialect"),
        ("pix.blur", 'a"b', "not a valid name"),
        ("arith.addi", "arith.plus", "not defined in this project"),
    ]:
        assert main(["rename", old, new]) == 1 and cause in capfd.readouterr().err
    os.chmod("test/a.mlir", 0o444)
    assert main(["rename", "pix.blur", "smooth"]) == 2 and "read-only" in capfd.readouterr().err
    assert contents(project) == spelled("blur")


@needs_llvm
def test_ops_that_no_file_uses(project, capfd):
    write(project, {"prose.mlir": "// We may use pix.idle\n"})
    assert main(["dialects", "--unused", "--format", "json"]) == 0
    assert json.loads(capfd.readouterr().out)["unused"] == [{"name": "pix.idle", "file": "Ops.td", "line": 14}]


@needs_llvm
def test_an_editor_renames_from_a_use_or_from_the_def(project):
    with LspClient() as client:
        client.initialize({"workspace": {"workspaceEdit": {"documentChanges": True}}}, rootUri=project.as_uri())
        unsaved = client.open((project / "new.mlir").as_uri(), "\n  pix.blur\n")
        client.diagnostics(unsaved)
        ops = client.open((project / "Ops.td").as_uri(), OPS.replace("~", "blur"), "tablegen")
        for uri, place in ((unsaved, position(1, 4)), (ops, position(3, 5))):
            assert client.ask("prepareRename", uri, position=place)["placeholder"] == "pix.blur"
            changes = client.ask("rename", uri, position=place, newName="pix.smooth")["documentChanges"]
            found = {
                (each["textDocument"]["uri"].rpartition("/")[2], each["textDocument"].get("version")): [
                    tuple(edit["range"]["start"][key] for key in ("line", "character")) for edit in each["edits"]
                ]
                for each in changes
            }
            assert found == {
                ("Ops.td", 1): [(3, 18), (7, 8)],
                ("new.mlir", 1): [(1, 6)],
                ("a.mlir", None): [(1, 14), (3, 5)],
                ("pix.md", None): [(3, 4)],
            }
        client.wait_for_method("window/showMessage", lambda params: "lib/Lower.cpp:1" in params["message"])
        client.change(ops, 2, span(7, 4, 12), "arith.addii")
        assert [each["range"] for each in client.diagnostics(ops, 2)] == [span(7, 4, 15)]
        symbols = client.request("workspace/symbol", {"query": "pix.blur"})
        assert {each["name"]: each["location"]["range"]["start"]["line"] for each in symbols} == {
            "pix.blur": 3,
            "!pix.blur": 14,
        }


TENSORS = """\
include "mlir/IR/OpBase.td"
include "mlir/IR/AttrTypeBase.td"
def Torch : Dialect { let name = "torch"; let cppNamespace = "::mlir::torch::Torch"; }
class Tensor<string name, string word> : TypeDef<Torch, name, [], "::mlir::torch::Torch::BaseTensorType"> {
  let mnemonic = word;
}
def Value : Tensor<"ValueTensor", "value">;
def Third : Tensor<"Third", "third">;
def Int : TypeDef<Torch, "Int"> { let mnemonic = "int"; }
def Use : Op<Torch, "use"> {
  let arguments = (ins Type<CPred<"isa<::mlir::torch::Torch::BaseTensorType>($_self)">>:$x);
}
def Triton : Dialect { let name = "tt"; let cppNamespace = "::mlir::triton"; }
def Pointer : TypeDef<Triton, "Pointer"> {
  let mnemonic = "pointer";
  let parameters = (ins "Type":$pointeeType);
  let assemblyFormat = "`<` $pointeeType `>`";
}
def Store : Op<Triton, "put", [TypesMatchWith<"", "x", "to", "getPointerTypeSameShape($_self)">]> {
  let arguments = (ins AnyType:$x, AnyType:$to);
  let assemblyFormat = "$x `,` $to attr-dict `:` type($x)";
}
def HW : Dialect { let name = "hw"; let cppNamespace = "::circt::hw"; }
def Alias : TypeDef<HW, "TypeAlias"> { let mnemonic = "synonym"; }
def Take : Op<HW, "take"> { let arguments = (ins Type<CPred<"::circt::hw::type_isa<IntegerType>($_self)">>:$x); }
"""


@needs_llvm
def test_what_mlird_knows_of_a_cpp_class_follows_the_projects_own_names(root):
    workspace = learnt(write(root, {"Ops.td": TENSORS}))

    def faults(op, type):
        return codes(workspace, f'func.func @f(%x: {type}) {{\n  "{op}"(%x) : ({type}) -> ()\n  return\n}}')

    assert faults("torch.use", "!torch.value") == faults("torch.use", "!torch.third") == []
    assert faults("torch.use", "!torch.int") == ["operand-type"]
    assert faults("hw.take", "!hw.synonym") == [] and faults("hw.take", "f32") == ["operand-type"]
    text = "func.func @f(%x: f32, %p: !tt.pointer<~>) {\n  tt.put %x, %p : f32\n  return\n}"
    assert codes(workspace, text.replace("~", "f32")) == []
    assert codes(workspace, text.replace("~", "i32")) == ["type-mismatch"]
