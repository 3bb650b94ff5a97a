"""Finds what a test runs with: the lit configurations that may be its own, and the folders of its tools."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mlird.testing.lits import Lit, lit_of_build, lits_in, own_lit
from mlird.text.regex import regex
from mlird.workspace.choices import Choices
from mlird.workspace.config import Config, absolute
from mlird.workspace.programs.builds import builds_of
from mlird.workspace.programs.environments import chosen_prefixes

_SOURCE_NAMES = ("lit.cfg.py", "lit.cfg")
_SITE_NAMES = ("lit.site.cfg.py", "lit.site.cfg")
_TEMPLATE_NAMES = ("lit.site.cfg.py.in", "lit.site.cfg.in")
_BAZEL_NAMES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")
_ENVIRONMENT_FOLDERS = ("bin", "Scripts", "lib/python3*/site-packages/triton")
_VERSIONED = regex(r"(\w[\w+-]*)-([0-9]+)")
_FROM_LLVM = regex(r"FileCheck|not|count|split-file|llc|lli|opt|llvm-.*")


class Suite(NamedTuple):
    configuration: Path
    lit: Lit | None
    """That of its build."""
    may_need_build: bool = False
    """It lies among the sources, and a build may have values for it."""


@dataclass(frozen=True)
class Setting:
    suites: list[Suite]
    """The likeliest first."""
    folders: list[str]
    """Those to search for tools before PATH."""
    is_bazel: bool

    @property
    def search_path(self) -> list[str]:
        return [*self.folders, *filter(os.path.isabs, os.get_exec_path())]

    def lits_for(self, suite: Suite) -> Iterator[Lit]:
        """Those to try, in order. With no build to name one, LLVM's own is beside its FileCheck."""
        if suite.lit:
            yield suite.lit
            return
        yield from (each for each in lits_in(self.folders) if Path(each.origin).parent.parent != Path(sys.prefix))
        yield own_lit()
        # No lit loads a configuration that lacks its build's values.
        if not (suite.may_need_build and _holds(suite.configuration.parent, _TEMPLATE_NAMES)):
            filecheck = self.find("FileCheck")
            beside = [os.path.dirname(os.path.realpath(filecheck))] if filecheck else []
            yield from lits_in(each for each in (*beside, *self.search_path) if each not in self.folders)

    def find(self, name: str) -> str | None:
        return shutil.which(name, path=os.pathsep.join(self.search_path)) or self.stand_in(name)

    def stand_in(self, name: str) -> str | None:
        """For a name that is no program, the newest that has it with a version, as `FileCheck-22` does."""
        is_missing = name in self._versioned and not shutil.which(name, path=os.pathsep.join(self.search_path))
        return self._versioned[name][1] if is_missing else None

    @cached_property
    def _versioned(self) -> dict[str, tuple[int, str]]:
        newest: dict[str, tuple[int, str]] = {}
        for folder in filter(os.path.isdir, dict.fromkeys(map(os.path.realpath, self.search_path))):
            for found in filter(None, map(_VERSIONED.fullmatch, _listed(folder))):
                if int(found[2]) > newest.get(found[1], (-1, ""))[0]:
                    newest[found[1]] = int(found[2]), os.path.join(folder, found[0])
        return newest

    def how_to_get(self, name: str) -> str:
        if name.startswith("%"):
            if self.is_bazel:
                return "a lit configuration that only Bazel can load defines it, so use 'bazel test'"
            return "a lit configuration defines it; build the project, or set 'build-folder' in mlird.toml"
        if name.startswith("iree-"):
            return "build IREE, or run 'pip install iree-base-compiler'"
        stem = re.sub(r"-\d+$", "", name)
        if package := "mlir" if stem.startswith("mlir-") else "llvm" if _FROM_LLVM.fullmatch(stem) else None:
            return f"it comes with a build of LLVM, and with Debian's {package}-{name[len(stem) + 1 :] or 22}-tools"
        if self.is_bazel:
            return "build it, and put its folder on PATH unless that is bazel-bin or a 'tools' folder in it"
        return "build it, and put its folder on PATH or name the build with 'build-folder' in mlird.toml"


def setting_for(folder: Path, root: Path, config: Config, choices: Choices) -> Setting:
    """For the tests in a folder."""
    opt_tool = choices.opt_tool or config.opt_tool
    builds, tool_folders, names_bazel = builds_of(root, config)
    is_bazel = names_bazel or _holds(root, _BAZEL_NAMES)
    folders = [Path(absolute(opt_tool, root)).parent] if os.path.dirname(opt_tool) else []
    folders += tool_folders
    folders += _environment_folders(root, choices.python)
    suites = list(_suites(folder, root, builds, is_bazel))
    return Setting(suites, [str(each) for each in dict.fromkeys(folders) if os.path.isdir(each)], is_bazel)


def _suites(folder: Path, root: Path, builds: list[Path], is_bazel: bool) -> Iterator[Suite]:
    source = next((each for each in (folder, *folder.parents) if _holds(each, _SOURCE_NAMES + _SITE_NAMES)), None)
    if source is None:
        return
    for build in builds:
        yield from (Suite(site, lit_of_build(build)) for site in dict.fromkeys(_sites(build, source, root)))
    # A configuration above the project is not the project's, and so is not covered by its trust.
    if source.is_relative_to(root) and (own := _first(source, _SITE_NAMES + _SOURCE_NAMES)):
        is_for_build = own.name in _SOURCE_NAMES and (is_bazel or _holds(source, (*_TEMPLATE_NAMES, "CMakeLists.txt")))
        yield Suite(own, next(filter(None, map(lit_of_build, builds)), None), is_for_build)


def _environment_folders(root: Path, chosen: str) -> list[Path]:
    named = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    # The system's Python lies among the system's programs, which keep their place in PATH.
    return [
        folder
        for each in (*chosen_prefixes(root, chosen), root / ".venv", root / "venv", *map(Path, named), Path(sys.prefix))
        if _holds(each, ("pyvenv.cfg", "conda-meta"))
        for pattern in _ENVIRONMENT_FOLDERS
        for folder in each.glob(pattern)
    ]


def _sites(build: Path, source: Path, root: Path) -> Iterator[Path]:
    """A build mirrors the sources, or holds them under `tools` as LLVM's does."""
    inner = source.relative_to(root) if source.is_relative_to(root) else Path(source.name)
    places = [build / inner, build / "tools" / inner, *(each / inner for each in sorted(build.glob("tools/*")))]
    return filter(None, (_first(each, _SITE_NAMES) for each in (*places, build / source.name)))


def _listed(folder: str) -> list[str]:
    return os.listdir(folder) if os.access(folder, os.R_OK) else []


def _first(folder: Path, names: Iterable[str]) -> Path | None:
    return next((folder / name for name in names if os.path.exists(folder / name)), None)


def _holds(folder: Path, names: Iterable[str]) -> bool:
    return _first(folder, names) is not None
