"""Finds what a test runs with: the lit configurations that may be its own, and the folders of its tools."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mlird.workspace.config import Config, absolute

_SOURCE_NAMES = ("lit.cfg.py", "lit.cfg")
_SITE_NAMES = ("lit.site.cfg.py", "lit.site.cfg")
_BUILD_PATTERNS = ("build*", "_build", "cmake-build-*", "out", "python/build")
_TOOL_FOLDERS = ("bin", "tools", "llvm-project/bin")
_ENVIRONMENT_FOLDERS = ("bin", "Scripts", "lib/python3*/site-packages/triton")
_FROM_LLVM = re.compile(r"FileCheck|not|count|split-file|llc|lli|opt|llvm-.*")


@dataclass(frozen=True, slots=True)
class Setting:
    suites: list[tuple[str, bool]]
    """Folders with a lit configuration, the likeliest first, each with whether a build wrote it."""
    folders: list[str]
    """Those to search for tools before PATH."""


def setting_for(path: Path, root: Path, config: Config, opt_tool: str) -> Setting:
    builds = [Path(absolute(config.build_folder, root))] if config.build_folder else list(_builds(root))
    suites = []
    if source := next((each for each in path.parents if _holds(each, _SOURCE_NAMES + _SITE_NAMES)), None):
        sites = [site for build in builds for site in _sites(build, source, root)]
        suites = [(str(each), True) for each in dict.fromkeys(sites)]
        # A configuration above the project is not the project's, and so is not covered by its trust.
        suites += [(str(source), _holds(source, _SITE_NAMES))] if source.is_relative_to(root) else []
    named = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    environments = [root / ".venv", root / "venv", *map(Path, named), Path(sys.prefix)]
    folders = [Path(absolute(opt_tool, root)).parent] if os.path.dirname(opt_tool) else []
    folders += [build / name for build in builds for name in _TOOL_FOLDERS]
    # The system's Python lies among the system's programs, which keep their place in PATH.
    folders += [
        folder
        for each in environments
        if _holds(each, ("pyvenv.cfg", "conda-meta"))
        for pattern in _ENVIRONMENT_FOLDERS
        for folder in each.glob(pattern)
    ]
    return Setting(suites, [str(each) for each in dict.fromkeys(folders) if os.path.isdir(each)])


def stand_ins(names: Iterable[str], folders: list[str]) -> Iterator[tuple[str, str]]:
    """For each name that is no program, the newest that has it with a version, as `FileCheck-22` does."""
    folders = [*folders, *filter(os.path.isabs, os.get_exec_path())]
    for name in names:
        if not re.fullmatch(r"\w[\w+-]*", name) or shutil.which(name, path=os.pathsep.join(folders)):
            continue
        found = [each for folder in folders for each in Path(folder).glob(f"{name}-[0-9]*")]
        versions = {each: int(number) for each in found if (number := each.name[len(name) + 1 :]).isdecimal()}
        if versions:
            yield name, str(max(versions, key=versions.__getitem__))


def how_to_get(name: str) -> str:
    if name.startswith("%"):
        return "a lit configuration defines it; build the project, or name its build with 'build-folder' in mlird.toml"
    if name.startswith("iree-"):
        return "build IREE, or run 'pip install iree-base-compiler'"
    stem = re.sub(r"-\d+$", "", name)
    if package := "mlir" if stem.startswith("mlir-") else "llvm" if _FROM_LLVM.fullmatch(stem) else None:
        return f"it comes with a build of LLVM, and with Debian's {package}-{name[len(stem) + 1 :] or 22}-tools"
    return "build it, and put its folder on PATH or name the build with 'build-folder' in mlird.toml"


def _builds(root: Path) -> Iterator[Path]:
    """The newest first. IREE builds beside its sources, and Triton one folder further down."""
    found = [each for pattern in _BUILD_PATTERNS for each in root.glob(pattern)]
    found += [root.parent / f"{root.name}-build"]
    found += [
        cache.parent
        for each in found
        if not _holds(each, ["CMakeCache.txt"])
        for cache in each.glob("*/CMakeCache.txt")
    ]
    return iter(sorted(filter(os.path.isdir, found), key=os.path.getmtime, reverse=True))


def _sites(build: Path, source: Path, root: Path) -> Iterator[Path]:
    """A build mirrors the sources, or holds them under `tools` as LLVM's does."""
    inner = source.relative_to(root) if source.is_relative_to(root) else Path(source.name)
    places = [build / inner, build / "tools" / inner, *(each / inner for each in sorted(build.glob("tools/*")))]
    return (each for each in (*places, build / source.name) if _holds(each, _SITE_NAMES))


def _holds(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)
