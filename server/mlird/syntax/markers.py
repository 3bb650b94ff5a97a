"""The comments that cut a file into units, and which of them count in a test file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mlird.syntax.patterns import NOT_CODE
from mlird.text.buffer import Buffer

_DASHES = r"// -----[ \t]*+(?![^\r\n])"
_BANNER = r"// (?:-----//|\*\*\*) (?P<banner>IR Dump[^\r\n]*?)(?= //-----| \*\*\*|[\r\n]|\Z)"
_FILE = r"//--- (?P<file>[\w./-]++)[ \t]*+(?![^\r\n])"
MARKER = re.compile(f"{_DASHES}|{_BANNER}|{_FILE}")

_RUN_LINE = re.compile(r"//[ \t]*+RUN:[^\r\n]*+")
# The suite's configuration may hide any flag behind a substitution, other than those for paths.
_MAY_SPLIT = re.compile(r"split-input-file|%(?![sStTp]\b)")
_HEADER = 4096


@dataclass(frozen=True, slots=True)
class Splitting:
    at_dashes: bool = True
    at_files: bool = False
    """At `//--- name`, as LLVM's `split-file` does."""

    def markers(self, text: str) -> Iterator[re.Match[str]]:
        if "// -----" not in text and "// *** IR Dump" not in text and not self.at_files:
            return
        for marker in MARKER.finditer(text):
            start = marker.start()
            if marker["banner"] or (self.at_files if marker["file"] else self.at_dashes):
                comments = NOT_CODE.finditer(text, text.rfind("\n", 0, start) + 1, start + 2)
                if any(comment.start() == start for comment in comments):
                    yield marker


def splitting_of(buffer: Buffer) -> Splitting:
    """A file that starts with `RUN:` lines is split as their commands split it."""
    if not _RUN_LINE.search(buffer.slice(0, _HEADER)):
        return Splitting()
    commands = " ".join(buffer.slice(start, end) for start, end in buffer.finditer(_RUN_LINE))
    return Splitting(bool(_MAY_SPLIT.search(commands)), "split-file" in commands)


def may_change_splitting(start: int, before: str, after: str) -> bool:
    """Of an edit to the whole lines at `start`."""
    return start < _HEADER or "RUN:" in before or "RUN:" in after


def starts_other_language(marker: re.Match[str] | None) -> bool:
    name = marker and marker["file"]
    return bool(name and "." in name and not name.endswith(".mlir"))
