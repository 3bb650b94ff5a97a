"""The `FILE:LINE` arguments of commands."""

from __future__ import annotations

import os

from mlird.cli.inputs import STANDARD_INPUT, Unusable, display_name, document_of, read_source
from mlird.workspace.documents.document import FILE_TOO_LARGE, Document
from mlird.workspace.project import Workspace


def place_of(argument: str) -> tuple[str, int | None]:
    """`FILE`, `FILE:LINE` or `FILE:LINE:COLUMN`. The line counts from 0."""
    name, numbers = argument, list[int]()
    while len(numbers) < 2 and not os.path.exists(name) and (parts := name.rpartition(":"))[2].isdecimal() and parts[0]:
        name = parts[0]
        numbers.append(int(parts[2][:18]))
    return STANDARD_INPUT if name == display_name(STANDARD_INPUT) else name, numbers[-1] - 1 if numbers else None


def offset_of(document: Document, line: int) -> int:
    if not 0 <= line < document.buffer.line_count:
        raise Unusable(f"there is no line {line + 1}")
    return document.buffer.line_offset(line)


def read_test(name: str, workspace: Workspace) -> tuple[bytes, Document]:
    content = read_source(name)
    if content is None:
        raise Unusable(FILE_TOO_LARGE.message)
    return content, document_of(name, content, workspace, None)
