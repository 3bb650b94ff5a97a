"""Finds a project's builds, and the folders of their tools."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from mlird.workspace.config import Config, absolute

_BUILD_PATTERNS = ("build*", "_build", "cmake-build-*", "out", "python/build")
_TOOL_FOLDERS = ("bin", "tools", "llvm-project/bin")
_BAZEL_FOLDERS = ("tools", "*/tools", "external/*llvm-project/llvm", "external/*llvm-project/mlir")


class Builds(NamedTuple):
    folders: list[Path]
    """Those that are not Bazel's, the newest first."""
    tool_folders: list[Path]
    names_bazel: bool
    """`build-folder` is Bazel's output."""


def builds_of(root: Path, config: Config) -> Builds:
    named = [Path(absolute(config.build_folder, root))] if config.build_folder else []
    # What Bazel writes for lit holds paths that are right only inside `bazel test`.
    of_bazel = [each for each in named if each.name == "bazel-bin" or "bazel-out" in each.resolve().parts]
    builds = [] if of_bazel else named or _found_in(root)
    tool_folders = [build / name for build in builds for name in _TOOL_FOLDERS]
    for output in of_bazel or [root / "bazel-bin"]:
        tool_folders += [output, *(each for pattern in _BAZEL_FOLDERS for each in sorted(output.glob(pattern)))]
    return Builds(builds, tool_folders, bool(of_bazel))


def _found_in(root: Path) -> list[Path]:
    """IREE builds beside its sources, and Triton one folder further down."""
    found = [each for pattern in _BUILD_PATTERNS for each in root.glob(pattern)]
    found += [root.parent / f"{root.name}-build"]
    outer = [each for each in found if not os.path.exists(each / "CMakeCache.txt")]
    found += [cache.parent for each in outer for cache in each.glob("*/CMakeCache.txt")]
    return sorted(filter(os.path.isdir, found), key=os.path.getmtime, reverse=True)
