"""Writes diagnostics for people and for programs. Lines and columns count from 1, columns in code points."""

from __future__ import annotations

import sys
import unicodedata
from typing import Any

from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic
from mlird.text.printable import printable as printable

_EXCERPT_WIDTH = 160
_CONTEXT_WIDTH = 60


def as_text(name: str, buffer: Buffer, diagnostic: Diagnostic) -> str:
    heading = f"{diagnostic.severity.name.lower()}: {diagnostic.message} [{diagnostic.code}]"
    notes = (located(name, buffer, note.start, note.end, f"note: {note.message}") for note in diagnostic.related)
    return located(name, buffer, diagnostic.start, diagnostic.end, heading) + "".join(notes)


def located(name: str, buffer: Buffer, start: int, end: int, heading: str) -> str:
    """`name:line:column: heading`, the source line, and a caret under the range."""
    line, column = buffer.position(start)
    return printable(f"{name}:{line + 1}:{column + 1}: {heading}") + "\n" + _excerpt(buffer, start, end)


def tell_failure(name: str, cause: str) -> None:
    sys.stdout.flush()
    print(printable(f"mlird: {name}: {cause}"), file=sys.stderr)


def as_json(name: str, buffer: Buffer, diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "file": name,
        **_place(buffer, diagnostic.start, diagnostic.end),
        "severity": diagnostic.severity.name.lower(),
        "code": diagnostic.code,
        "message": diagnostic.message,
        "related": [{**_place(buffer, note.start, note.end), "message": note.message} for note in diagnostic.related],
    }


def _place(buffer: Buffer, start: int, end: int) -> dict[str, int]:
    (line, column), (end_line, end_column) = buffer.positions((start, end))
    return {"line": line + 1, "column": column + 1, "endLine": end_line + 1, "endColumn": end_column + 1}


def _excerpt(buffer: Buffer, start: int, end: int) -> str:
    """Of a long line, only the part around `start`."""
    line_start, line_end = buffer.line_start(start), buffer.line_end(start)
    if line_start == line_end:
        return ""
    start = min(start, line_end)
    low = line_start if line_end - line_start <= _EXCERPT_WIDTH else max(line_start, start - _CONTEXT_WIDTH)
    high = min(line_end, low + _EXCERPT_WIDTH)
    before = ("..." if low > line_start else "") + printable(buffer.slice(low, start))
    rest = printable(buffer.slice(start, high))
    indent = "".join("\t" if character == "\t" else " " * _cells(character) for character in before)
    width = sum(map(_cells, rest[: max(end - start, 0)]))
    return f"{before}{rest}{'...' if high < line_end else ''}\n{indent}^{'~' * (width - 1)}\n"


def _cells(character: str) -> int:
    """How wide a terminal draws the character."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
