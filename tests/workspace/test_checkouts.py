"""Which repositories inside a folder are searched, and whose project they are."""

from pathlib import Path

from mlird.workspace.project import Workspace
from mlird.workspace.tablegen.survey import sources_in, survey
from support.projects import write

SUBMODULES = ("test", "lib/e2e-tests/suite", "llvm", "tests/third_party/other", "tests/downstream")
PROJECT = {
    ".git/HEAD": "",
    ".gitmodules": "",
    "tests/downstream/include/Ops.td": "",
    "test/Ops.td": "",
    "clone/.git/HEAD": "",
    "clone/a.mlir": "",
    **{f"{folder}/{name}": "" for folder in SUBMODULES for name in (".git", "a.mlir")},
}


def searched(root):
    return sorted(Path(each).parent.relative_to(root).as_posix() for each in sources_in(str(root)))


def test_only_a_submodule_of_tests_belongs_to_the_project(tmp_path):
    write(tmp_path, PROJECT)
    assert searched(tmp_path) == ["lib/e2e-tests/suite", "test"]
    assert searched(tmp_path / "lib") == ["e2e-tests/suite"] and searched(tmp_path / "tests") == []
    assert survey(str(tmp_path)).files == [str(tmp_path / "test/Ops.td")]
    roots = [Workspace().root_of(tmp_path / each / "a.mlir") for each in SUBMODULES]
    assert roots == [tmp_path, tmp_path, *(tmp_path / each for each in SUBMODULES[2:])]


def test_a_folder_of_checkouts_is_searched_in_each(tmp_path):
    write(tmp_path / "one", PROJECT)
    write(
        tmp_path, {f"{each}/{name}": "" for each in ("forks/two", "vendor/three") for name in (".git/HEAD", "a.mlir")}
    )
    assert searched(tmp_path) == ["forks/two", "one/lib/e2e-tests/suite", "one/test"]
