"""Reads the files that the command line names."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from mlird.text.diagnostics import Refusal
from mlird.text.encodings import BYTECODE_MAGIC, HEAD_SIZE, why_unreadable
from mlird.text.limits import MAX_FILE_SIZE
from mlird.workspace.documents.document import FILE_TOO_LARGE, Document
from mlird.workspace.languages import language_of
from mlird.workspace.project import Workspace

STANDARD_INPUT = "-"


class Unusable(Exception):
    """An input that can't be worked on. The message is the cause."""


def display_name(name: str) -> str:
    return "<stdin>" if name == STANDARD_INPUT else name


def path_of(name: str) -> Path | None:
    return None if name == STANDARD_INPUT else Path(os.path.abspath(name))


class _Bytecode(Unusable):
    def __init__(self, content: bytes | None) -> None:
        """With no content, it is left on the disk."""
        super().__init__("this is MLIR bytecode, not text; 'mlird generic' decodes it")
        self.content = content


def read_document(name: str, workspace: Workspace, language_id: str | None, keeps_weights: bool = False) -> Document:
    """The document is not refreshed yet, and has an `obstacle` if the file is too large."""
    return document_of(name, read_decoded(name, workspace, keeps_weights), workspace, language_id)


def read_decoded(
    name: str, workspace: Workspace, keeps_weights: bool = False, limit: int = MAX_FILE_SIZE
) -> bytes | None:
    """Like `read_source`, but bytecode gives its text."""
    try:
        return read_source(name, limit)
    except _Bytecode as found:
        from mlird.workspace.documents.bytecode import mapped, text_of_bytecode

        try:
            data = mapped(name) if found.content is None else memoryview(found.content)
            return text_of_bytecode(data, path_of(name), workspace, keeps_weights).encode(errors="surrogateescape")
        except Refusal as refusal:
            raise Unusable(refusal.message) from None


def document_of(name: str, content: bytes | None, workspace: Workspace, language_id: str | None) -> Document:
    # MLIR allows any bytes in comments and strings.
    text = (content or b"").decode("utf-8-sig", "surrogateescape")
    document = Document(workspace, text, language_of(name, language_id), path_of(name))
    if content is None:
        document.abandon(FILE_TOO_LARGE)
    return document


def read_source(name: str, limit: int = MAX_FILE_SIZE) -> bytes | None:
    """None if it is too large. By the name as given: `link/..` is not the folder that `path_of` makes of it."""
    is_file = name != STANDARD_INPUT
    try:
        if is_file and os.path.isfile(name):
            with open(name, "rb") as stream:
                if stream.read(len(BYTECODE_MAGIC)) == BYTECODE_MAGIC:
                    raise _Bytecode(None)
            content = Path(name).read_bytes() if os.path.getsize(name) <= limit else None
        else:
            # A stream has no size to ask for.
            with open(name if is_file else 0, "rb", closefd=is_file) as stream:
                content = stream.read(limit + 1 if limit < sys.maxsize else -1)
    except OSError as error:
        raise Unusable(f"can't be read: {error.strerror}") from None
    if content is None or len(content) > limit:
        return None
    if content.startswith(BYTECODE_MAGIC):
        raise _Bytecode(content)
    if cause := why_unreadable(content[:HEAD_SIZE]):
        from mlird.bytecode.wrappers import module_in

        raise _Bytecode(content) if module_in(memoryview(content)) else Unusable(cause)
    return content
