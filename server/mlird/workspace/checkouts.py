"""Where a project starts, and which git repositories inside a folder are a part of it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from mlird.text.regex import regex
from mlird.workspace.config import CONFIG_NAME

VENDOR_NAME = regex(r"(?:third|3rd)[-_]?party|extern(?:als?)?|vendor(?:ed)?|_?deps", re.IGNORECASE)
_TESTS_NAME = regex(r"(?:.*[-_])?tests?(?:[-_]?suites?)?", re.IGNORECASE)


def starts_project(folder: Path) -> bool:
    return os.path.exists(folder / CONFIG_NAME) or (os.path.exists(folder / ".git") and not _is_test_submodule(folder))


def is_searched(checkout: Path, root: Path) -> bool:
    """A repository below `root`: one with its tests, or one of several in a folder that is none itself."""
    outer = _repository_around(checkout)
    if outer and (outer.is_relative_to(root) or _is_submodule(checkout, outer)):
        return _is_test_submodule(checkout)
    return not _is_vendored(checkout, root)


def _is_test_submodule(checkout: Path) -> bool:
    """Its tests are for the dialects and the tools of the repository around it. One with headers has its own."""
    outer = _repository_around(checkout)
    if outer is None or not _is_submodule(checkout, outer) or _is_vendored(checkout, outer):
        return False
    return any(map(_TESTS_NAME.fullmatch, checkout.relative_to(outer).parts)) and not os.path.isdir(
        checkout / "include"
    )


def _repository_around(folder: Path) -> Path | None:
    return next((each for each in folder.parents if os.path.exists(each / ".git")), None)


def _is_submodule(checkout: Path, outer: Path) -> bool:
    return os.path.isfile(checkout / ".git") and os.path.isfile(outer / ".gitmodules")


def _is_vendored(checkout: Path, top: Path) -> bool:
    return any(map(VENDOR_NAME.fullmatch, checkout.relative_to(top).parts))
