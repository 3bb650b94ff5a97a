"""Cuts a file into the parts that are read as units: at markers, and around log text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mlird.directives.script import Script
from mlird.skeleton import logs
from mlird.skeleton.banners import BANNER
from mlird.skeleton.patterns import NOT_CODE
from mlird.skeleton.roles import Role

_DASHES = r"// -----[ \t]*+(?=//|[\r\n]|\Z)"
_FILE = r"//--- (?P<file>[\w./-]++)[ \t]*+(?![^\r\n])"
MARKER = re.compile(f"{BANNER}|{_DASHES}|{_FILE}")
UNTITLED = "Printed IR"
"""Stands for the banner of IR that follows a section or log text, such as a pipeline's result."""

_MARKER_STARTS = ("// -----", "*** IR Dump", "//--- ")

# The suite's configuration may hide any flag behind a substitution, other than those for paths.
_MAY_SPLIT = re.compile(r"split-input-file|%(?![sStTp]\b)")
_JOINS_FILES = re.compile(r"\bcat\b")


class Part(NamedTuple):
    start: int
    end: int
    role: Role
    banner: str | None = None
    continues: bool = False
    """No marker opens it."""


@dataclass(frozen=True, slots=True)
class Splitting:
    at_dashes: bool = True
    at_files: bool = False
    """At `//--- name`, as LLVM's `split-file` does."""
    joins_files: bool = False
    """The test puts some of those parts together again."""

    def parts(self, text: str, before_banner: bool = False) -> Iterator[Part]:
        """Of text that runs from a marker or the file's start to a marker or its end. The first may be empty."""
        start, opener = 0, None
        for marker in [*self.markers(text), None]:
            end = marker.start() if marker else len(text)
            banner = opener["banner"] if opener else None
            precedes_dump = bool(marker["banner"]) if marker else before_banner
            if _starts_other_language(opener):
                yield Part(start, end, Role.FOREIGN)
            elif banner or (end > start and (precedes_dump or logs.has_log(text, start, end))):
                yield from _parts_of_output(text, start, end, banner)
            else:
                yield Part(start, end, Role.SOURCE)
            start, opener = end, marker

    def markers(self, text: str) -> Iterator[re.Match[str]]:
        for start in sorted(start for prefix in _MARKER_STARTS for start in _marker_starts(text, prefix)):
            marker = MARKER.match(text, start)
            if marker and (marker["banner"] or (self.at_files if marker["file"] else self.at_dashes)):
                yield marker


def _marker_starts(text: str, prefix: str) -> Iterator[int]:
    """Where the prefix starts a comment or a line. `find` is many times as fast as a search for MARKER."""
    # One character is found faster still, and a file of weights may lack it.
    position = text.find(prefix[0])
    while position >= 0 and (found := text.find(prefix, position)) >= 0:
        line = text.rfind("\n", 0, found) + 1
        start = found - 3 if prefix[0] == "*" and text.endswith("// ", line, found) else found
        if text[start] == "*":
            if logs.LINE_START.fullmatch(text, line, start):
                yield start
        elif any(comment.start() == start for comment in NOT_CODE.finditer(text, line, start + 2)):
            yield start
        position = found + len(prefix)


def _parts_of_output(text: str, start: int, end: int, banner: str | None) -> Iterator[Part]:
    stretches = logs.stretches(text, start, end, banner is not None)
    for index, (first, role) in enumerate(stretches):
        last = stretches[index + 1].start if index + 1 < len(stretches) else end
        if role is Role.LOG:
            yield Part(first, last, role, None, index > 0)
        else:
            yield Part(first, last, role, banner or (UNTITLED if index else None), index > 0)
            banner = None


def splitting_of(script: Script) -> Splitting:
    """A file that starts with `RUN:` lines is split as their commands split it."""
    if not script.lines:
        return Splitting()
    commands = " ".join(script.lines)
    at_files = "split-file" in commands
    return Splitting(bool(_MAY_SPLIT.search(commands)), at_files, at_files and bool(_JOINS_FILES.search(commands)))


def _starts_other_language(marker: re.Match[str] | None) -> bool:
    name = marker and marker["file"]
    return bool(name and "." in name and not name.endswith(".mlir"))
