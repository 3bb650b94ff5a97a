"""Finds MLIR's own `.td` files, and tells whether they are those that the catalog was made from."""

from __future__ import annotations

import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path

MLIR_VERSION = 22
CATALOG_SOURCES = Path(__file__).with_name("catalog_sources.json")
"""The digest of each upstream `.td` file that the catalog was made from."""

_VERSIONED_PREFIXES = (
    "usr/lib/llvm*",
    "usr/lib64/llvm*",
    "usr/lib/llvm/*",
    "opt/homebrew/opt/llvm*",
    "usr/local/opt/llvm*",
)


@cache
def mlir_include_folders() -> tuple[Path, ...]:
    """The folders that hold MLIR's `.td` files: beside its tools on PATH, then in the usual places, newest first."""
    tools = filter(None, map(shutil.which, ("mlir-opt", "mlir-tblgen")))
    versioned = [prefix for pattern in _VERSIONED_PREFIXES for prefix in Path("/").glob(pattern)]
    prefixes = [
        *(Path(tool).resolve().parent.parent for tool in tools),
        *sorted(versioned, key=lambda prefix: [-int(number) for number in re.findall(r"\d+", prefix.name)]),
        *map(Path, filter(None, (os.environ.get("CONDA_PREFIX"), sys.prefix, "/usr/local", "/usr"))),
    ]
    folders = dict.fromkeys(prefix / "include" for prefix in prefixes)
    return tuple(folder for folder in folders if holds_mlir(folder))


def holds_mlir(folder: str | Path) -> bool:
    return os.path.isfile(os.path.join(folder, "mlir", "IR", "OpBase.td"))


def digest(text: bytes) -> str:
    from hashlib import sha256

    return sha256(text).hexdigest()[:16]


def upstream_files(include: str) -> list[str]:
    """MLIR's own `.td` files in an include folder."""
    walk = os.walk(os.path.join(include, "mlir"))
    return sorted(os.path.join(folder, name) for folder, _, names in walk for name in names if name.endswith(".td"))
