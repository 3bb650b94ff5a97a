"""Finds the programs that mlird runs, and keeps a folder that is not trusted from choosing one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mlird.text.regex import regex
from mlird.workspace.config import CONFIG_NAME, absolute

_TBLGEN = regex(r"llvm-tblgen(?:-?\d+)?(?:\.exe)?")
_OPT_TOOL = regex(r"[\w-]+-opt(?:-\d+)?(?:\.exe)?")
_VERSION = regex(r"(?:tblgen|llvm)[-@/]?(\d+)")


class Unavailable(Exception):
    """The message says why a program that was asked for will not run."""


class Programs(NamedTuple):
    root: Path
    untrusted: tuple[Path, ...]
    """No program in these folders may run. Empty if the project is trusted."""
    in_editor: bool = False

    @property
    def how_to_trust(self) -> str:
        in_editor = "trust the workspace in the editor, or pass 'trusted' among the initialization options"
        return in_editor if self.in_editor else "pass --trust to allow it"

    def opt_tool(self, by_user: str, by_project: str) -> str | None:
        try:
            return self.chosen(by_user, by_project)
        except Unavailable as cause:
            by_option = "the setting 'mlird.optTool'" if self.in_editor else "--opt-tool"
            where = by_option if by_user else f"'opt-tool' in {self.root / CONFIG_NAME}"
            raise Unavailable(f"{cause} (see {where})") from None

    def chosen(self, by_user: str, by_project: str) -> str | None:
        """The program that the user's setting names, or else `mlird.toml`."""
        name = by_user or by_project
        if not name:
            return None
        if not by_user and self.untrusted:
            raise Unavailable(f"'{name}' is not run, because {CONFIG_NAME} names it; {self.how_to_trust}")
        paths = [absolute(name, self.root)] if os.path.dirname(name) else [os.path.join(f, name) for f in search_path()]
        found = [each for path in paths for each in (path, f"{path}.exe") if _is_program(each)]
        if not found:
            raise Unavailable(f"there is no program '{name}'")
        if not (allowed := list(filter(self._may_run, found))):
            raise Unavailable(f"'{name}' is not run, because it lies in the workspace; {self.how_to_trust}")
        return allowed[0]

    def find_tblgen(self, mlir: str, builds: Sequence[str], installed: Sequence[Path]) -> str | None:
        """The build's own if it may run; else that of the version of the folder `mlir`; else the newest."""
        if not self.untrusted:
            for build in (*builds, os.path.dirname(mlir)):
                for path in _programs_in(os.path.join(build, "bin"), _TBLGEN):
                    return path
        folders = [*search_path(), *(str(folder.parent / "bin") for folder in installed)]
        found = [path for folder in folders for path in _programs_in(folder, _TBLGEN) if self._may_run(path)]
        wanted = version_of(mlir)
        return max(found, key=lambda path: (version_of(path) == wanted, version_of(path)), default=None)

    def _may_run(self, path: str) -> bool:
        # A link in the folder is the folder's choice, wherever it leads, and so is a link that leads into it.
        places = [Path(path), *(each.resolve() for each in (Path(path), *Path(path).parents))]
        folders = [each for folder in self.untrusted for each in (folder, folder.resolve())]
        return not any(place.is_relative_to(folder) for place in places for folder in folders)


def search_path() -> list[str]:
    """A relative entry would mean the working folder, which is often the project."""
    return list(filter(os.path.isabs, dict.fromkeys(os.get_exec_path())))


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def opt_tools_in(folder: str) -> Iterator[str]:
    return _programs_in(folder, _OPT_TOOL)


def _programs_in(folder: str, name_pattern: re.Pattern[str]) -> Iterator[str]:
    try:
        names = sorted(filter(name_pattern.fullmatch, os.listdir(folder)))
    except OSError:
        return
    yield from filter(_is_program, (os.path.join(folder, name) for name in names))


def version_of(path: str) -> float:
    """What its name or its folder tells. One that tells nothing was put there on purpose, and counts as the newest."""
    numbers = _VERSION.findall(os.path.realpath(path))
    return int(numbers[-1]) if numbers else float("inf")
