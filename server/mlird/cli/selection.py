"""Turns the paths of a command line into the files to work on, without those that are excluded."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from mlird.cli.inputs import STANDARD_INPUT
from mlird.workspace.config import CONFIG_NAME, absolute, read_config
from mlird.workspace.languages import EXTENSIONS, HOSTS


class Selection(NamedTuple):
    names: list[str]
    """Each file once, in a fixed order."""
    failures: list[tuple[str, str]]
    """The folders that gave no files, each with the cause."""


def select_files(paths: Sequence[str], excluded: Sequence[str], with_hosts: bool = False) -> Selection:
    """With `with_hosts`, a folder gives its Markdown and `.td` files too."""
    search = _Search(excluded, [*EXTENSIONS, *HOSTS] if with_hosts else [*EXTENSIONS])
    names: dict[str, str] = {}
    for path in paths:
        if path == STANDARD_INPUT:
            names[path] = path
        elif not search.skips(path):
            for name in search.sources_in(path) if os.path.isdir(path) else [path]:
                names.setdefault(os.path.abspath(name), name)
    return Selection(list(names.values()), search.failures)


class _Search:
    def __init__(self, excluded: Sequence[str], extensions: Sequence[str]) -> None:
        self._extensions = extensions
        self.failures: list[tuple[str, str]] = []
        self._given = [_Pattern.of(each, Path.cwd()) for each in excluded]
        self._by_folder: dict[Path, list[_Pattern]] = {}
        self._skipped = 0

    def sources_in(self, folder: str) -> list[str]:
        """The files of our languages. Hidden files and folders are skipped."""
        before = len(self.failures), self._skipped
        found = list(self._walk(folder))
        if not found and before == (len(self.failures), self._skipped):
            self.failures.append((folder, f"this folder has no files that end in {', '.join(self._extensions)}"))
        return found

    def skips(self, name: str) -> bool:
        path = Path(os.path.abspath(name))
        is_excluded = any(pattern.covers(path) for pattern in self._patterns_in(path.parent))
        self._skipped += is_excluded
        return is_excluded

    def _walk(self, folder: str) -> Iterator[str]:
        for parent, folders, files in os.walk(folder, onerror=self._note_failure):
            folders[:] = [name for name in _visible(folders) if not self.skips(os.path.join(parent, name))]
            for name in _visible(files):
                path = os.path.join(parent, name)
                is_source = os.path.splitext(name)[1].lower() in self._extensions and not self.skips(path)
                # Opening a named pipe would wait for ever. A dead link is kept, to be reported.
                if is_source and (os.path.isfile(path) or not os.path.exists(path)):
                    yield path

    def _note_failure(self, error: OSError) -> None:
        self.failures.append((error.filename, f"can't be read: {error.strerror}"))

    def _patterns_in(self, folder: Path) -> list[_Pattern]:
        """Every `mlird.toml` above counts, so that a project can exclude a checkout that lies within it."""
        if folder not in self._by_folder:
            outer = self._given if folder.parent == folder else self._patterns_in(folder.parent)
            config = read_config(folder)[0] if os.path.isfile(folder / CONFIG_NAME) else None
            self._by_folder[folder] = outer + [_Pattern.of(each, folder) for each in (config.exclude if config else ())]
        return self._by_folder[folder]


class _Pattern(NamedTuple):
    base: Path
    """Its own name is no pattern, whatever characters it has."""
    parts: tuple[str, ...]

    @staticmethod
    def of(text: str, folder: Path) -> _Pattern:
        path = Path(absolute(text, folder))
        base = next((each for each in (folder, *folder.parents) if path.is_relative_to(each)), Path(path.anchor))
        return _Pattern(base, path.relative_to(base).parts)

    def covers(self, path: Path) -> bool:
        """Whether it matches the path, or a folder above it."""
        if not path.is_relative_to(self.base):
            return False
        names, reached = path.relative_to(self.base).parts, {0}
        for part in self.parts:
            if part == "**":
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {count + 1 for count in reached if count < len(names) and fnmatch(names[count], part)}
        return bool(reached)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))
