"""Finds copies of lit. A configuration is written for one release, and may not load in another."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from mlird.text.regex import regex

_NAMES = ("llvm-lit", "llvm-lit.py", "lit")
_CACHED = regex(r"^_?(LLVM_EXTERNAL_LIT|Python3_EXECUTABLE):\w+=(.+)", re.MULTILINE)
_SHEBANG = regex(r"#! *(?:\S*/env +)?(\S*python[\d.]*)\s")


class Lit(NamedTuple):
    python: str
    origin: str
    """A script that starts it, or the folder that holds its package."""


def own_lit() -> Lit:
    found = find_spec("lit")
    assert found and found.origin
    return Lit(sys.executable, str(Path(found.origin).parents[1]))


def lit_of_build(build: Path) -> Lit | None:
    """The one that CMake's `check` targets run."""
    cached = dict(_CACHED.findall(_text_of(build / "CMakeCache.txt")))
    scripts = [cached.get("LLVM_EXTERNAL_LIT", ""), *(str(build / "bin" / name) for name in _NAMES)]
    return next(_lits(filter(os.path.isabs, scripts), cached.get("Python3_EXECUTABLE")), None)


def lits_in(folders: Iterable[str]) -> Iterator[Lit]:
    return _lits((os.path.join(folder, name) for folder in folders for name in _NAMES), None)


def _lits(scripts: Iterable[str], builds_python: str | None) -> Iterator[Lit]:
    for script in scripts:
        text = _text_of(Path(script))
        # The driver runs the script for its paths, so lit must not start then.
        if re.search(r"\blit\b", text) and re.search(r"__name__ *== *.__main__", text):
            named = found[1] if (found := _SHEBANG.match(text)) else ""
            choices = [named if os.path.isabs(named) else None, builds_python]
            yield Lit(next((each for each in choices if each and shutil.which(each)), sys.executable), script)


def _text_of(path: Path) -> str:
    return path.read_text(errors="replace") if os.path.isfile(path) and os.access(path, os.R_OK) else ""
