"""Imports a small dialect with the real `llvm-tblgen`."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from mlird.dialects.bundled import CATALOG, bundled_registry
from mlird.dialects.regenerate import FROM_WHEELS, catalog_files
from mlird.ir.definitions import Arity, Spelling
from mlird.ir.types import F32, I1, I32, dialect_type, tensor
from mlird.ods.importer import import_dialects
from mlird.ods.loader import load_dialect
from mlird.ods.records import TableGenError, run_tablegen

TBLGEN = shutil.which("llvm-tblgen-22")
INCLUDE = Path("/usr/lib/llvm-22/include")
needs_llvm = pytest.mark.skipif(not (TBLGEN and (INCLUDE / "mlir").is_dir()), reason="needs MLIR 22's .td files")

SOURCE = """\
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Acme : Dialect { let name = "acme"; let cppNamespace = "::acme"; }
def Acme_PickOp : Op<Acme, "pick", [Pure, AllTypesMatch<["a", "result"]>,
    TypesMatchWith<"", "a", "mask", "getI1SameShape($_self)">]> {
  let summary = "picks";
  let description = [{
    Picks some.
  }];
  let arguments = (ins AnyTensor:$a, AnyType:$mask, Optional<I32>:$seed, SymbolNameAttr:$label,
      DefaultValuedAttr<I32EnumAttr<"Mode", "", [I32EnumAttrCase<"Up", 3, "up">]>, "::Mode::Up">:$mode);
  let results = (outs AnyTensor:$result);
  DerivedAttr size = DerivedAttr<"int", "return 1;">;
}
def Acme_Token : TypeDef<Acme, "Token"> { let mnemonic = "token"; }
def Acme_Box : TypeDef<Acme, "Box"> {
  let mnemonic = "box";
  let parameters = (ins ArrayRefParameter<"int64_t">:$sizes, "::mlir::Type":$of);
  let hasCustomAssemblyFormat = 1;
}
def Sized : TypeInterface<"Sized"> { let cppNamespace = "::acme"; }
def Acme_ModuleOp : Op<Acme, "module", [HasParent<"mlir::ModuleOp">, SingleBlockImplicitTerminator<"EndOp">]> {
  let arguments = (ins Acme_Token, Sized);
  let regions = (region SizedRegion<1>:$body);
  let extraClassDeclaration = [{ static StringRef getDefaultDialect() { return "acme"; } }];
}
def Acme_EndOp : Op<Acme, "end", [Terminator, ParentOneOf<["ModuleOp", "NowhereOp"]>,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getDefaultDialect"]>]>;
def Acme_MoveOp : Op<Acme, "move", [MemoryEffects<[MemWrite]>]> {
  let arguments = (ins Arg<AnyMemRef, "", [MemRead, MemFree]>:$from);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$to);
}
def Acme_ScopeOp : Op<Acme, "scope", [RecursiveMemoryEffects]>;
def Acme_TaskOp : Op<Acme, "task", [RecursiveMemoryEffects, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]>;
"""


@pytest.fixture(scope="module")
def acme(tmp_path_factory):
    path = tmp_path_factory.mktemp("a folder") / "Acme.td"
    path.write_text(SOURCE)
    data = import_dialects([run_tablegen(TBLGEN, path, [INCLUDE])], documented=True)
    return load_dialect(json.loads(json.dumps(data["acme"])), "Acme.td")


@needs_llvm
def test_arguments(acme):
    pick = acme.ops["acme.pick"]
    assert [(each.name, each.arity) for each in pick.operands] == [
        ("a", Arity.ONE),
        ("mask", Arity.ONE),
        ("seed", Arity.OPTIONAL),
    ]
    assert pick.operands[2].constraint.buildable is I32
    assert {name: field.spelling for name, field in pick.fields.items()} == {
        "label": Spelling.SYMBOL_NAME,
        "mode": Spelling.ENUM,
    }
    mode = pick.fields["mode"]
    assert (mode.optional, mode.default, mode.enum.cases) == (True, "up", {"up": 3})


@needs_llvm
def test_type_rules(acme):
    pick = acme.ops["acme.pick"]
    assert pick.same_types == [["a", "result"]]
    assert pick.relations[0].derive(tensor([2], F32)) == (tensor([2], I1),)
    assert {"Pure", "InferTypeOpInterface"} <= pick.traits


def effects_of(definition):
    return definition.effects and [(each.kind.value, each.on) for each in definition.effects]


@needs_llvm
def test_memory_effects(acme):
    found = {name: effects_of(acme.ops[f"acme.{name}"]) for name in ("pick", "move", "scope", "task", "end")}
    moves = [("write", None), ("read", "from"), ("free", "from"), ("allocate", "to")]
    assert found == {"pick": [], "move": moves, "scope": [], "task": None, "end": None}
    assert "Pure" not in acme.ops["acme.scope"].traits


@pytest.mark.parametrize(
    ("op", "effects"),
    [
        ("arith.addi", []),
        ("stablehlo.add", []),
        ("scf.for", []),
        ("memref.copy", [("read", "source"), ("write", "target")]),
        ("memref.alloc", [("allocate", "memref")]),
        ("memref.dealloc", [("free", "memref")]),
        ("tt.store", [("write", "ptr")]),
        ("linalg.generic", None),
        ("func.call", None),
    ],
)
def test_the_catalog_has_memory_effects(op, effects):
    assert effects_of(bundled_registry().op(op)) == effects


@needs_llvm
def test_documentation(acme):
    found = acme.ops["acme.pick"].documentation
    assert (found.summary, found.description, found.line) == ("picks", "Picks some.", 6)
    assert Path(found.path).read_text() == SOURCE


@needs_llvm
def test_class_names_resolve_to_ops(acme):
    module, end = acme.ops["acme.module"], acme.ops["acme.end"]
    assert (module.parents, module.implicit_terminator) == (["builtin.module"], "acme.end")
    assert (module.default_dialect, module.regions[0].max_blocks) == ("acme", 1)
    assert (end.parents, end.default_dialect) == ((), None)


@needs_llvm
def test_dialect_types(acme):
    token, sized = (group.constraint for group in acme.ops["acme.module"].operands)
    assert token.buildable is dialect_type("acme.token", "", {}, exact=True)
    assert token.check(dialect_type("acme.box", "<2 x f32>")) is False
    assert token.check(dialect_type("acme.other_spelling")) is None
    assert sized.check(I32) is None, "C++ may attach the interface"
    box = acme.types["acme.box"]
    assert (box.format, acme.types["acme.token"].format) == (None, ())
    assert [(each.spelling, each.repeated) for each in box.parameters] == [
        (Spelling.INTEGER, True),
        (Spelling.TYPE, False),
    ]


@needs_llvm
def test_error_in_a_file(tmp_path):
    (tmp_path / "Bad.td").write_text("\ndef A : Missing;\n")
    with pytest.raises(TableGenError, match=r"Bad\.td:2:"):
        run_tablegen(TBLGEN, tmp_path / "Bad.td", [])


def test_missing_program(tmp_path):
    with pytest.raises(TableGenError, match="could not run"):
        run_tablegen(str(tmp_path / "absent"), tmp_path / "A.td", [])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a script with a #! line")
def test_time_limit(tmp_path):
    program = tmp_path / "stuck"
    program.write_text(f"#!{sys.executable}\nimport signal\nsignal.pause()\n")
    program.chmod(0o755)
    with pytest.raises(TableGenError, match="did not finish"):
        run_tablegen(str(program), tmp_path / "A.td", [], timeout=0.2)


@needs_llvm
def test_catalog_is_current():
    fresh = catalog_files(INCLUDE, TBLGEN)
    assert sorted(fresh) == sorted(path.name for path in CATALOG.glob("*.json") if path.stem not in FROM_WHEELS)
    assert [name for name, text in fresh.items() if (CATALOG / name).read_text("utf-8") != text] == []
