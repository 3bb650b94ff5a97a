"""Walks a project's tree for `.td` files, and for the builds and the copies of MLIR that say how to compile them."""

from __future__ import annotations

import glob
import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlird.ods.upstream import holds_mlir
from mlird.text.regex import regex
from mlird.workspace.checkouts import VENDOR_NAME, is_searched, starts_project
from mlird.workspace.config import CONFIG_NAME
from mlird.workspace.languages import EXTENSIONS

COMPILE_COMMANDS = "tablegen_compile_commands.yml"
MAX_FOLDERS = 50_000

_BUILD_NAME = regex(r"_?build|(?:build|cmake-build|bazel)-.*|install|node_modules|site-packages|__pycache__")
_TOOL_NAME = regex(r"\.(?:git|hg|svn|jj|sl|\w*cache)")
_BUILD_MARKS = frozenset({"CMakeCache.txt", "pyvenv.cfg", "conda-meta"})
_COMMAND = regex(r'^\s*filepath:\s*"(.*)"\s*\n\s*includes:\s*"(.*)"', re.MULTILINE)


@dataclass(slots=True)
class Survey:
    files: list[str] = field(default_factory=list)
    vendored_files: dict[str, str] = field(default_factory=dict)
    """Each with its package: the entry of a folder such as `third_party` that it lies in."""
    other_projects: list[str] = field(default_factory=list)
    """Submodules and the like, which are not searched."""
    mlir_folders: list[str] = field(default_factory=list)
    """Include folders that hold MLIR's own `.td` files."""
    compile_commands: list[str] = field(default_factory=list)
    is_cut_short: bool = False


def survey(root: str, excluded: frozenset[str] = frozenset()) -> Survey:
    """Hidden names are skipped, and links to folders are not followed."""
    found = Survey()
    pending = deque([(root, "")])
    for _ in range(MAX_FOLDERS):
        if not pending:
            break
        folder, package = pending.popleft()
        holds_packages = not package and folder != root and VENDOR_NAME.fullmatch(os.path.basename(folder))
        entries = _entries(folder)
        if COMPILE_COMMANDS in entries and os.path.isfile(entries[COMPILE_COMMANDS]):
            found.compile_commands.append(entries[COMPILE_COMMANDS].path)
        # A source folder may hold the leftovers of a build that was made in it.
        if folder != root and not _BUILD_MARKS.isdisjoint(entries) and "CMakeLists.txt" not in entries:
            continue
        if "mlir" in entries:
            holders = [each for each in (folder, os.path.join(folder, "mlir", "include")) if holds_mlir(each)]
            found.mlir_folders += holders
            if holders and folder != root and (package or holds_packages or holders[0] != folder):
                continue
        if folder != root and (".git" in entries or CONFIG_NAME in entries) and starts_project(Path(folder)):
            found.other_projects.append(folder)
            continue
        for name, entry in entries.items():
            owner = entry.path if holds_packages else package
            if name.endswith(".td"):
                if name[0] == "." or entry.path in excluded or not os.path.isfile(entry):
                    continue
                if owner:
                    found.vendored_files[entry.path] = owner
                else:
                    found.files.append(entry.path)
            elif entry.is_dir(follow_symlinks=False) and name[0] != "." and entry.path not in excluded:
                if _BUILD_NAME.fullmatch(name):
                    found.compile_commands += _commands_in(entry.path)
                else:
                    pending.append((entry.path, owner))
            elif name == "build":
                found.compile_commands += _commands_in(entry.path)
    found.is_cut_short = bool(pending)
    for paths in (found.files, found.other_projects, found.compile_commands):
        paths.sort()
    return found


def sources_in(root: str, endings: tuple[str, ...] = tuple(EXTENSIONS), *, with_hidden: bool = False) -> Iterator[str]:
    """The files with these endings, but for those in builds, environments and the repositories that a project uses.

    Even `with_hidden`, caches and the folders of version control are skipped.
    """
    pending = deque([root])
    for _ in range(MAX_FOLDERS):
        if not pending:
            return
        entries = _entries(folder := pending.popleft())
        is_build = not _BUILD_MARKS.isdisjoint(entries) and "CMakeLists.txt" not in entries
        if folder != root and (is_build or (".git" in entries and not is_searched(Path(folder), Path(root)))):
            continue
        for name, entry in entries.items():
            if name[0] == "." and (not with_hidden or _TOOL_NAME.fullmatch(name)):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending += [] if _BUILD_NAME.fullmatch(name) else [entry.path]
            elif name.endswith(endings) and entry.is_file():
                yield entry.path


def read_compile_commands(paths: list[str]) -> dict[str, list[str]]:
    """The include folders of each file, as CMake wrote them down. Nothing else is taken from a build."""
    commands: dict[str, list[str]] = {}
    for path in paths:
        try:
            with open(path, encoding="utf-8", errors="replace") as stream:
                text = stream.read()
        except OSError:
            continue
        for match in _COMMAND.finditer(text):
            names = [match[1], *filter(None, match[2].split(";"))]
            file, *includes = (os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names)
            commands.setdefault(file, includes)
    return commands


def _commands_in(build: str) -> list[str]:
    patterns = (os.path.join(glob.escape(build), *middle, COMPILE_COMMANDS) for middle in ((), ("*",)))
    return [path for pattern in patterns for path in glob.glob(pattern) if os.path.isfile(path)]


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except OSError:
        return {}
