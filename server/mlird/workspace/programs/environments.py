"""Finds what the packages of the user's Python environment hold for MLIR. It reads their files, and runs none."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlird.text.regex import regex

_SITE_FOLDERS = ("lib/python3*/site-packages", "Lib/site-packages")
_INTERPRETERS = ("bin/python", "bin/python3", "Scripts/python.exe", "python.exe")
_OF_INTEREST = regex(
    r"^([^,\n]*(?:_ops_gen\.py|_gen_ops\.py|_tpu_gen\.py|\.td|(?:bin|Scripts)/[\w-]+-opt(?:\.exe)?)),", re.M
)


@dataclass(slots=True)
class Package:
    title: str
    """Its name and version."""
    op_modules: list[Path] = field(default_factory=list)
    td_files: list[Path] = field(default_factory=list)
    opt_tools: list[Path] = field(default_factory=list)
    python: Path | None = None
    """The interpreter of its environment."""

    @property
    def name(self) -> str:
        return self.title.partition(" ")[0].lower()


def packages_for(root: Path | None, chosen: str) -> list[Package]:
    """Of the first environment that has any: the editor's choice, the active one, the project's, or mlird's own."""
    for prefix in _prefixes(root, chosen):
        folders = [folder for pattern in _SITE_FOLDERS for folder in prefix.glob(pattern)]
        records = sorted(record for folder in folders for record in folder.glob("*.dist-info/RECORD"))
        if found := list(filter(None, map(_package, records))):
            python = next(filter(os.path.isfile, (prefix / name for name in _INTERPRETERS)), None)
            for package in found:
                package.python = python
            return found
    return []


def chosen_prefixes(root: Path | None, chosen: str) -> list[Path]:
    """Where the environment may be that a setting names."""
    if not chosen:
        return []
    path = (root or Path.cwd()) / os.path.expanduser(chosen)
    # An interpreter lies in the environment's `bin` or `Scripts`, or at its top.
    return [path] if path.is_dir() else list(path.parents)[:2]


def _prefixes(root: Path | None, chosen: str) -> Iterator[Path]:
    yield from chosen_prefixes(root, chosen)
    yield from map(Path, filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
    yield from (root / name for name in (".venv", "venv", "env")) if root else ()
    yield Path(sys.prefix)


def _package(record: Path) -> Package | None:
    try:
        text = record.read_text("utf-8", "replace")
    except OSError:
        return None
    if not any(clue in text for clue in ("_gen.py,", "_gen_ops.py,", ".td,", "-opt")):
        return None
    package = Package(record.parent.name.removesuffix(".dist-info").replace("-", " "))
    if package.name == "mlird":
        return None  # Its `.td` files are the catalog's.
    for name in _OF_INTEREST.findall(text):
        path = Path(os.path.normpath(record.parents[1] / name))
        {".py": package.op_modules, ".td": package.td_files}.get(path.suffix, package.opt_tools).append(path)
    return package if package.op_modules or package.td_files or package.opt_tools else None
