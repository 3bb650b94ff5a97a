"""A name that is near a known op's is a typo only where nothing speaks for it."""

import pytest

from mlird.sema.near_misses import weigh_near_misses
from mlird.text.diagnostics import Severity
from support.mlir import analyse, errors
from support.projects import codes, dialect, learnt, needs_llvm, op, using, write


def weighed(analysis):
    found = weigh_near_misses(analysis.buffer, analysis.registry, analysis.diagnostics())
    return [(each.code, each.suggestion) for each in found if each.severity <= Severity.WARNING]


def generic(name):
    return f'"{name}"() : () -> ()\n'


@pytest.mark.parametrize("name", ["scf.ifx", "scf.fro", "scf.fo", "arith.adi", "arith.addx"])
def test_a_slip_in_a_name_that_is_long_enough(name):
    assert errors(generic(name)) == [(1, "unknown-op", name)]


@pytest.mark.parametrize("name", ["scf.is", "cf.b", "llvm.op", "math.sum", "math.lug"])
def test_short_names_are_near_by_chance(name):
    assert [code for code, _ in weighed(analyse(generic(name)))] == ["unlisted-op"]


def test_a_name_that_the_file_keeps_using_is_one_warning():
    use = f"{generic('arith.addx')}// -----\n"
    analysis = analyse(use * 3 + generic("arith.mulx"))
    assert sorted(code for code, _ in weighed(analysis)) == ["unknown-op", "unlisted-op"]
    analysis.edit(0, use.index("\n"), "")
    analysis.refresh()
    assert [code for code, _ in weighed(analysis)] == ["unknown-op"] * 3


def test_a_missing_dialect_stays_an_error_however_often():
    analysis = analyse(
        "func.func @f() {\n" + "  addi\n" * 3 + "  return\n}\n" + "gpu.map_forall_to_blocks : !transform.any_op\n" * 3
    )
    assert {code for code, _ in weighed(analysis)} == {"unknown-op"}


@needs_llvm
def test_a_fixture_does_not_define_the_test_dialect(tmp_path):
    workspace = learnt(write(tmp_path, {"Fixture.td": dialect("test", op("or"), op("source"))}))
    assert codes(workspace, generic("test.op") + generic("test.sourced") + generic("test.other")) == []
    assert codes(workspace, using("test.sourced")) == ["unlisted-op"]
    assert codes(workspace, using("test.or", "f32")) == ["type-mismatch"]


@needs_llvm
@pytest.mark.parametrize(("mnemonic", "expected"), [("addi", []), ("addx", ["unlisted-op"])])
def test_a_fixture_does_not_make_typos_of_a_bundled_dialect(tmp_path, mnemonic, expected):
    workspace = learnt(write(tmp_path, {"Fixture.td": dialect("arith", op(mnemonic))}))
    assert codes(workspace, "func.func @f(%x: f32) {\n  arith.addf %x, %x : f32\n  return\n}") == expected


@needs_llvm
def test_a_project_that_renames_a_part_of_a_bundled_dialect_is_not_held_to_the_old_name(tmp_path):
    grid = """def Grid : Op<D, "grid", [DeclareOpInterfaceMethods<Symbol>]> {
      let arguments = (ins SymbolNameAttr:$sym_name, AnyAttr:$mesh);
    }"""
    ops = [op("constant"), op("reshard"), 'include "mlir/IR/SymbolInterfaces.td"', grid]
    registry = learnt(write(tmp_path, {"Sdy.td": dialect("sdy", *ops)})).registry_for(tmp_path / "a.mlir")
    assert registry.op("sdy.grid") and not registry.op("sdy.mesh")
    assert not registry.dialect("sdy").hooks.hooks


@needs_llvm
def test_another_unlisted_op_shows_that_a_projects_dialect_is_larger(tmp_path):
    registry = learnt(write(tmp_path, {"Acme.td": dialect("acme", op("scale"))})).registry_for(None)
    assert weighed(analyse(generic("acme.scaled"), registry=registry)) == [("unknown-op", "acme.scale")]
    both = analyse(generic("acme.scaled") + generic("acme.rotate"), registry=registry)
    assert [code for code, _ in weighed(both)] == ["unlisted-op"] * 2
