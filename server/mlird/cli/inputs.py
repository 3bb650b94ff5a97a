"""Reads the files that the command line names."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from mlird.text.limits import MAX_FILE_SIZE
from mlird.workspace.analysis import language_of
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


def read_document(name: str, workspace: Workspace, language_id: str | None) -> Document:
    """The document is not refreshed yet, and has an `obstacle` if the file is too large."""
    return document_of(name, read_source(name), workspace, language_id)


def document_of(name: str, content: bytes | None, workspace: Workspace, language_id: str | None) -> Document:
    # MLIR allows any bytes in comments and strings.
    text = (content or b"").decode("utf-8-sig", "surrogateescape")
    document = Document(workspace, text, language_of(name, language_id), path_of(name))
    if content is None:
        document.abandon(FILE_TOO_LARGE)
    return document


def read_source(name: str) -> bytes | None:
    """None if it is too large. By the name as given: `link/..` is not the folder that `path_of` makes of it."""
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
    return content


def rewrite(name: str, old: bytes, new: bytes) -> None:
    """A reader sees the old text or the new, never a part. A link stays a link."""
    path = Path(name).resolve()
    if not path.is_file():
        raise Unusable("can't be rewritten: this is not a file")
    if not os.access(path, os.W_OK):
        raise Unusable("can't be rewritten: it is read-only")
    try:
        with tempfile.TemporaryDirectory(prefix=".mlird-", dir=path.parent) as folder:
            with open(draft := Path(folder, "draft"), "wb") as stream:
                stream.write(new)
                stream.flush()
                os.fsync(stream.fileno())
            shutil.copymode(path, draft)
            if path.read_bytes() != old:
                raise Unusable("is not rewritten: it changed while it was being worked on")
            draft.replace(path)
    except OSError as error:
        raise Unusable(f"can't be rewritten: {error.strerror}") from None
