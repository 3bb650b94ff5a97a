"""Renaming an op, a type or an attribute of a project, and finding those that nothing uses."""

import json
import os

import pytest

from mlird.cli.main import main
from mlird.ide.mentions import Mentions, Sense, Wanted, wanted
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


def changed(name, text, holders=None):
    """With `~` for the mnemonic in each use, and `?` in each other mention."""
    what = Wanted(name, holders or {}, known_ops=frozenset([name, *(holders or ())]))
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
        '%0 = transform.structured.match ops{["a",\n  "pix.~"]} in %r : (!t) -> !transform.op<"pix.~">',
        'transform.sequence failures(propagate) {\n  %0 = get_parent_op %a {op_name = "pix.~"}\n}',
        "// CHECK: %[[A:.*]] = pix.~ = 1\n%0 = pix.~ = 1 {pix.? = 2}",
        "// CHECK: blur = 1\n// expected-error {{the blur is no '?'}}\npix.~",
        '%0 = pdl.operation "pix.~"\nlinalg.map { pix.~ } ins(%a : i32)',
    ],
)
def test_what_counts_as_a_use_of_an_op(text):
    assert changed("pix.blur", text.replace("~", "blur").replace("?", "blur")) == text


def test_the_short_form_counts_where_the_dialect_is_the_default():
    text = "// CHECK: %0 = ~\npix.body {\n  %0 = ~ %a\n  pix.~\n}\n"
    assert changed("pix.blur", text.replace("~", "blur"), {"pix.body": "pix"}) == text
    text = "// CHECK: ?\npix.body {\n  ~\n}\nother.body {\n  blur %a\n}\n"
    assert changed("pix.blur", text.replace("~", "blur").replace("?", "blur"), {"pix.body": "pix"}) == text


def test_a_short_form_in_an_op_that_is_not_known_is_listed():
    text = "pix.body {\n  testing @f() {\n    %0 = ? %a\n  }\n}\n"
    assert changed("pix.blur", text.replace("?", "blur"), {"pix.body": "pix"}) == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("!pix.blur", "a.b : !pix.list<~<4x~<i1>>>\n// CHECK: !pix.list<~<i1>>"),
        ("!pix.blur", "pix.crop %a : tile<4x~<f32>> -> ~<f32>"),
        ("!pix.blur", "a.b : !pix.list<?>, !other.list<blur<i1>> // On blur<i1>"),
        ("!pix.array", "a.b {c = array<i32: 1>} : !pix.list<~<4xi1>>"),
        ("!pix.tensor", "a.b : !pix.list<?<4xf32>>, tensor<4xf32>"),
        ("#pix.blur", "pix.crop ?<zero> {blur = #pix.pair<?<1>, blur = 2>}"),
    ],
)
def test_a_mnemonic_with_no_dialect_is_changed_where_it_must_be_the_type_and_else_listed(name, text):
    mnemonic = name.partition(".")[2]
    assert changed(name, text.replace("~", mnemonic).replace("?", mnemonic)) == text


def test_every_spelling_of_a_type():
    text = 'pix.blur : !pix.~<3>, !pix<~<3>>, !pix<"~">, #pix.blur\n// CHECK: tensor<4x!pix.~>'
    assert changed("!pix.blur", text.replace("~", "blur")) == text


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("!llvm.ptr", "// CHECK: llvm.ptr\n// CHECK: llvm.ptr<1>\na.b : !llvm.ptr", 2),
        ("!llvm.ptr", '// On llvm.ptr\n// CHECK: llvm.ptr = "llvm.ptr" #llvm.ptr llvm.ptrtoint', 0),
        ("!llvm.ptr", "// CHECK: llvm.ptr\nllvm.ptrtoint %a", 0),
        ("!llvm.func", "// CHECK: llvm.func", 0),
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
    left = [line.partition(": ")[0] for line in capfd.readouterr().out.splitlines()]
    assert left == ["docs/pix.md:1", "lib/Lower.cpp:1", "vendor/b.mlir:1"]
    assert main(["rename", "pix.blur", "!pix.haze"]) == 0
    assert b'mnemonic = "haze"' in contents(project)["Ops.td"] and b"-> !pix.haze" in contents(project)["test/a.mlir"]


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
    left = [line.partition(": ")[0] for line in capfd.readouterr().out.splitlines()]
    assert left == ["a.py:2", "test/b.mlir:5", "test/b.mlir:6"]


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
