"""Which files make up a project, and which MLIR it is for."""

import json
import shutil

from mlird.cli.main import main
from mlird.dialects.regenerate import source_digests
from mlird.ods.upstream import CATALOG_SOURCES
from mlird.workspace.choices import Choices
from mlird.workspace.programs.finding import Programs
from mlird.workspace.project import Workspace
from mlird.workspace.tablegen import learning
from support.projects import (
    INCLUDE,
    PIX,
    codes,
    dialect,
    learnt,
    needs_llvm,
    notices,
    op,
    own_ops,
    program,
    using,
    write,
)


@needs_llvm
def test_the_example_needs_no_configuration(pix, mlird):
    (pix / "mlird.toml").unlink()
    done = mlird("check", "../portrait.mlir", cwd=pix / "include")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "1 file checked: 0 errors, 0 warnings\n")
    wrong = (pix / "portrait.mlir").read_text().replace("by %radius", "by %photo")
    assert "<stdin>:4:29: error: '%photo' has type !pix.image<3>" in mlird("check", "-", stdin=wrong).stdout
    assert '"pix.load"() <{path = "a"}>' in mlird("generic", "-", stdin='%a = pix.load "a" : !pix.image<1>').stdout
    for _ in ("counted", "remembered"):
        listed = json.loads(mlird("dialects", "--format", "json").stdout)["dialects"]
        assert listed[0] == {"name": "pix", "origin": "include/pix/Pix.td", "ops": 5, "knownSyntax": 4}


def test_the_bundled_dialects_are_listed(mlird):
    rows = [line.split() for line in mlird("dialects", "--without", "scf").stdout.splitlines()]
    assert ["func", "5", "5", "MLIR", "22"] in rows
    assert "scf" not in [row[0] for row in rows]
    assert mlird("dialects", "gone").returncode == 2


def test_our_own_td_files_are_no_project():
    workspace = learnt(PIX.parents[1])
    assert (own_ops(workspace), notices(workspace)) == ([], [])


@needs_llvm
def test_builds_and_vendored_trees_are_skipped(root):
    foreign = ("build/A.td", "out/A.td", "third_party/lib/A.td", "module/A.td", ".hidden/A.td", "old/A.td")
    write(root, {name: dialect("foreign", op("a")) for name in foreign})
    files = {
        "out/CMakeCache.txt": "",
        "module/.git": "",
        "mlird.toml": 'td-exclude = ["old"]',
        "src/acme/Base.td": dialect("acme", op("a")),
        "src/CMakeCache.txt": "",
        "src/CMakeLists.txt": "",
        "third_party/plugin/more/Own.td": dialect("plug", op("c")),
        "src/llvm/Target.td": "not even TableGen",
        "third_party/plugin/Ops.td": f'include "acme/Base.td"\n{op("b")}',
    }
    workspace = learnt(write(root, files))
    assert (own_ops(workspace), notices(workspace)) == (["acme.a", "acme.b", "plug.c"], [])


@needs_llvm
def test_a_build_says_where_includes_are(root, tmp_path):
    write(tmp_path, {"elsewhere/acme/Base.td": dialect("acme")})
    commands = f'--- !FileInfo:\n  filepath: "{root}/Ops.td"\n  includes: "{root};{tmp_path}/elsewhere;{INCLUDE}"\n'
    write(root, {"Ops.td": f'include "acme/Base.td"\n{op("a")}', "build/tablegen_compile_commands.yml": commands})
    assert own_ops(learnt(root)) == ["acme.a"]


@needs_llvm
def test_named_files_replace_the_search(root):
    files = {
        "a/A.td": dialect("a", op("a")),
        "vendor/B.td": dialect("b", op("b")),
        "mlird.toml": 'td-files = ["vendor"]',
    }
    assert own_ops(learnt(write(root, files))) == ["b.b"]


@needs_llvm
def test_a_named_file_may_define_a_macro(root):
    files = {"A.td": dialect("a", "#ifdef X", op("a"), "#endif"), "all/All.td": '#define X\ninclude "A.td"\n'}
    assert own_ops(learnt(write(root, files | {"mlird.toml": 'td-files = ["all/All.td"]'}))) == ["a.a"]


@needs_llvm
def test_a_file_gets_the_nearest_dialect_of_a_name(root):
    workspace = learnt(write(root, {"one/T.td": dialect("toy", op("a")), "two/T.td": dialect("toy", op("a", "F32"))}))
    assert codes(workspace, using("toy.a"), root / "one/test/a.mlir") == []
    assert codes(workspace, using("toy.a"), root / "two/test/a.mlir") == ["type-mismatch"]
    assert "toy.print" not in workspace.registry_for(None).dialect("toy").ops


@needs_llvm
def test_ops_added_to_an_upstream_dialect(root):
    added = op("acme").replace("Op<D,", "Op<Transform_Dialect,")
    head = 'include "mlir/Dialect/Transform/IR/TransformDialect.td"\n'
    workspace = learnt(write(root, {"Extension.td": head + added}))
    assert codes(workspace, using("transform.acme", "f32")) == ["type-mismatch"]
    assert workspace.registry_for(None).op("transform.sequence").bundled


@needs_llvm
def test_another_version_of_mlir(root):
    include = root / "third_party/llvm-project/mlir/include"
    for folder in ("IR", "Interfaces", "Dialect/Func"):
        shutil.copytree(
            INCLUDE / "mlir" / folder, include / "mlir" / folder, ignore=shutil.ignore_patterns("*.h", "*.inc")
        )
    assert own_ops(learnt(root)) == []

    ops = include / "mlir/Dialect/Func/IR/FuncOps.td"
    ops.write_text(ops.read_text() + op("trace").replace("Op<D,", "Op<Func_Dialect,"))
    workspace = learnt(root)
    assert codes(workspace, using("func.trace")) == []
    assert codes(workspace, using("func.trace", "f32")) == ["type-mismatch"]
    # The hand-written syntax and rules of the ops that are alike in both versions still apply.
    assert codes(workspace, "func.func @f() -> i32 {\n  return\n}") == ["return-mismatch"]
    assert workspace.registry_for(None).op("func.func").documentation.path == str(ops)
    # They are no more the project's own for that.
    assert main(["dialects", "--unused", str(root)]) == 2
    assert main(["rename", "func.trace", "track", str(root)]) == 1


@needs_llvm
def test_the_digests_are_those_of_the_catalog():
    assert CATALOG_SOURCES.read_text() == source_digests(INCLUDE)


def test_missing_includes_are_said_once(pix, monkeypatch):
    monkeypatch.setattr(learning, "mlir_include_folders", tuple)
    workspace = learnt(pix)
    [notice] = notices(workspace)
    assert notice.code == "missing-tool" and "libmlir-22-dev" in notice.message
    assert codes(workspace, (pix / "portrait.mlir").read_text()) == []


def test_a_missing_tblgen_is_said_once(pix, tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "mlir_include_folders", tuple)
    monkeypatch.setenv("PATH", "")
    write(tmp_path, {"include/mlir/IR/OpBase.td": ""})
    [notice] = notices(learnt(pix, Workspace(choices=Choices(includes=("../include",)))))
    assert notice.message.startswith("llvm-tblgen was not found")


def test_the_tblgen_of_the_right_version(root, tmp_path, monkeypatch):
    old, fitting, new = (program(tmp_path / f"bin/llvm-tblgen-{version}", "") for version in (9, 20, 21))
    (tmp_path / "bin/llvm-tblgen").symlink_to(old)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    programs = Programs(root, (root,))
    assert programs.find_tblgen("/opt/llvm-20/include", [], []) == str(fitting)
    assert programs.find_tblgen("/opt/mlir/include", [], []) == str(new)
