"""The languages, and what their analyses have in common."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from pathlib import PurePath
from typing import Protocol

from mlird.directives.table import Directives
from mlird.tasks.slices import Pause
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic


class Language(StrEnum):
    MLIR = "mlir"
    TOY = "toy"
    MARKDOWN = "markdown"
    TABLEGEN = "tablegen"
    """Of this and Markdown, only the `mlir` fences are read."""


EXTENSIONS = {".mlir": Language.MLIR, ".ttir": Language.MLIR, ".ttgir": Language.MLIR, ".toy": Language.TOY}
HOSTS = {".md": Language.MARKDOWN, ".markdown": Language.MARKDOWN, ".td": Language.TABLEGEN}
"""Files that may have MLIR in fences."""


def host_of(name: str) -> Language | None:
    return HOSTS.get(PurePath(name).suffix.lower())


def language_of(name: str, language_id: str | None = None) -> Language:
    """The language that the user chose if it is one of ours, or else that of the file's extension, or else MLIR."""
    if language_id in tuple(Language):
        return Language(language_id)
    return EXTENSIONS.get(PurePath(name).suffix.lower(), Language.MLIR)


class Analysis(Protocol):
    """All that is known about one buffer. Creating it does no work."""

    @property
    def buffer(self) -> Buffer: ...

    @property
    def directives(self) -> Directives: ...

    @property
    def changed(self) -> Sequence[tuple[int, int]]:
        """The stretches of text whose structure or meaning the last refresh may have changed."""

    def edit(self, start: int, end: int, text: str) -> None:
        """Changes the buffer and records the damage. Not to be called while a refresh is paused."""

    def refresh(self, pause: Pause | None = None) -> None:
        """Catches up with the edits. After a refresh that raised, the next one starts afresh."""

    def diagnostics(self) -> list[Diagnostic]:
        """Sorted by start."""
