"""The diagnostics that a compiler wrote into a saved log, and the places that they name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from mlird.skeleton.logs import COLOURS, MESSAGE
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Related, Severity

_LINE_START = r"(?<![^\r\n])"
_MESSAGE = re.compile(rf"{_LINE_START}{MESSAGE}(?P<text>[^\r\n]*+)")
_FRAME = re.compile(r'File "(?P<file>[^"\r\n]++)", line (?P<line>\d{1,9}+)')
_COLOURS = re.compile(COLOURS)
# One step milder than the compiler's own: the fault is in its input, and not in this file.
_SEVERITIES = {"error": Severity.WARNING, "warning": Severity.INFORMATION, "remark": Severity.HINT}
_MOST_MESSAGES = 200
_MOST_NOTES = 10
_LONGEST_TEXT = 300


class NamedPlace(NamedTuple):
    start: int
    end: int
    path: str
    line: int
    column: int
    """Both count from 1."""


def log_messages(buffer: Buffer, start: int, end: int) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    for base, match in islice(_matches(buffer, _MESSAGE, start, end), _MOST_MESSAGES):
        span = base + match.start(), base + match.end("kind")
        text = _COLOURS.sub("", match["text"]).strip()
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
        if severity := _SEVERITIES.get(match["kind"]):
            found.append(Diagnostic(*span, "compiler-message", f"the compiler's {match['kind']}: {text}", severity))
        elif match["kind"] == "note" and found and len(found[-1].related) < _MOST_NOTES:
            found[-1] = replace(found[-1], related=(*found[-1].related, Related(*span, text)))
    return found


def named_places(buffer: Buffer, start: int, end: int) -> Iterator[NamedPlace]:
    """Of diagnostics, and then of the frames of Python's tracebacks."""
    for pattern in (_MESSAGE, _FRAME):
        for base, match in _matches(buffer, pattern, start, end):
            if match["file"] and not match["file"].startswith("<"):
                last = "column" if match.groupdict().get("column") else "line"
                column = int(match[last]) if last == "column" else 1
                span = base + match.start("file"), base + match.end(last)
                yield NamedPlace(*span, match["file"], int(match["line"]), column)


def _matches(buffer: Buffer, pattern: re.Pattern[str], start: int, end: int) -> Iterator[tuple[int, re.Match[str]]]:
    return ((base, match) for base, piece in buffer.pieces(start, end) for match in pattern.finditer(piece))
