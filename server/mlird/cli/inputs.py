"""Finds and reads the files that the command line names."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from mlird.text.limits import MAX_FILE_SIZE
from mlird.workspace.analysis import EXTENSIONS, language_of
from mlird.workspace.document import FILE_TOO_LARGE, Document
from mlird.workspace.project import Workspace

STANDARD_INPUT = "-"

_BYTECODE_MAGIC = b"ML\xefR"
_BINARY_PROBE_SIZE = 8192


class Unusable(Exception):
    """An input that can't be worked on. The message is the cause."""


def display_name(name: str) -> str:
    return "<stdin>" if name == STANDARD_INPUT else name


def path_of(name: str) -> Path | None:
    return None if name == STANDARD_INPUT else Path(os.path.abspath(name))


def sources_in(folder: str, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """The files of our languages under a folder, in a fixed order. Hidden files and folders are skipped."""
    for parent, folders, files in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = os.path.join(parent, name)
            is_source = not name.startswith(".") and os.path.splitext(name)[1].lower() in EXTENSIONS
            # Opening a named pipe would wait for ever. A dead link is kept, to be reported.
            if is_source and (os.path.isfile(path) or not os.path.exists(path)):
                yield path


def read_document(name: str, workspace: Workspace, language_id: str | None) -> Document:
    """The document is not refreshed yet, and has an `obstacle` if the file is too large."""
    path = path_of(name)
    text = _read_text(name)
    document = Document(workspace, text or "", language_of(name, language_id), path)
    if text is None:
        document.abandon(FILE_TOO_LARGE)
    return document


def _read_text(name: str) -> str | None:
    """By the name as it was given: `link/..` is not the folder that `path_of` makes of it."""
    is_file = name != STANDARD_INPUT
    try:
        if is_file and os.path.isfile(name):
            content = Path(name).read_bytes() if os.path.getsize(name) <= MAX_FILE_SIZE else None
        else:
            # A stream has no size to ask for.
            with open(name if is_file else 0, "rb", closefd=is_file) as stream:
                content = stream.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise Unusable(f"can't be read: {error.strerror}") from None
    if content is None or len(content) > MAX_FILE_SIZE:
        return None
    if content.startswith(_BYTECODE_MAGIC):
        raise Unusable("this is MLIR bytecode, and mlird reads text; 'mlir-opt' converts it")
    if b"\0" in content[:_BINARY_PROBE_SIZE]:
        raise Unusable("this is a binary file, not UTF-8 text")
    # MLIR allows any bytes in comments and strings.
    return content.decode("utf-8-sig", "surrogateescape")
