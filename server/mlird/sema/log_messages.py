"""The diagnostics that a compiler wrote into a saved log, and the places that they name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from mlird.skeleton.logs import MESSAGE
from mlird.text.diagnostics import Diagnostic, Related, Severity
from mlird.text.regex import regex

_LINE_START = r"(?<![^\r\n])"
_MESSAGE = regex(rf"{_LINE_START}{MESSAGE}(?P<text>[^\r\n]*+)")
_FRAME = regex(r'File "(?P<file>[^"\r\n]++)", line (?P<line>\d{1,9}+)')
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


def log_messages(log: str) -> list[Diagnostic]:
    """Of clean text."""
    found: list[Diagnostic] = []
    for match in islice(_MESSAGE.finditer(log), _MOST_MESSAGES):
        span = match.start(), match.end("kind")
        text = match["text"].strip()
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
        if severity := _SEVERITIES.get(match["kind"]):
            found.append(Diagnostic(*span, "compiler-message", f"the compiler's {match['kind']}: {text}", severity))
        elif match["kind"] == "note" and found and len(found[-1].related) < _MOST_NOTES:
            found[-1] = replace(found[-1], related=(*found[-1].related, Related(*span, text)))
    return found


def named_places(log: str, base: int) -> Iterator[NamedPlace]:
    """Of diagnostics, and then of the frames of Python's tracebacks. The clean text starts at `base`."""
    for pattern in (_MESSAGE, _FRAME):
        for match in pattern.finditer(log):
            if match["file"] and not match["file"].startswith("<"):
                last = "column" if match.groupdict().get("column") else "line"
                column = int(match[last]) if last == "column" else 1
                span = base + match.start("file"), base + match.end(last)
                yield NamedPlace(*span, match["file"], int(match["line"]), column)
