"""How a run of the command failed, in words that stay the same while its input shrinks."""

from __future__ import annotations

import re
import signal
from typing import NamedTuple

from mlird.skeleton.code import without_locations
from mlird.skeleton.logs import MESSAGE
from mlird.skeleton.patterns import COLOUR, DOTTED_ID, NAME, SYMBOL
from mlird.text.regex import regex

_LONGEST_LINE = 1000
_DIAGNOSTIC = regex(rf"^{MESSAGE}(?P<text>.*)", re.MULTILINE)
_OTHER_ERROR = regex(r"(?i:error|exception|fatal)\]?:.*")
_LAST_WORDS = regex(r"(?:Assertion|UNREACHABLE|LLVM ERROR|Check failed|Sanitizer:|what\(\):|panicked).*")
_VARYING = regex(rf"{NAME}|@{SYMBOL}|0x[0-9a-fA-F]++|-?[0-9]++")
_OP_NAME = regex(DOTTED_ID)
_SHELL_SIGNALS = 128


class Outcome(NamedTuple):
    status: int | None
    """None if the time ran out."""
    output: str
    """Standard error, and then standard output. The input's path is `INPUT` in it."""


INPUT = "<input>"


class Failure(NamedTuple):
    ending: str
    gist: str = ""
    """The message without its place, numbers and names."""

    def __str__(self) -> str:
        return f"{self.ending}: {self.gist}" if self.gist else self.ending


class Clues(NamedTuple):
    """What the message tells of the op to blame."""

    file: str = ""
    line: int = 0
    column: int = 0
    op_names: frozenset[str] = frozenset()


def failure_of(outcome: Outcome, wanted: re.Pattern[str] | None) -> Failure | None:
    """None if the run did not fail, or not in the wanted way."""
    status, output = outcome.status, re.sub(COLOUR, "", outcome.output)
    if wanted:
        return Failure(f"output that matches '{wanted.pattern}'") if wanted.search(output) else None
    if status is None:
        return Failure("no end within the time limit")
    if status == 0:
        return None
    number = -status if status < 0 else status - _SHELL_SIGNALS
    if number in set(signal.Signals):
        last_words = _LAST_WORDS.search(output)
        return Failure(signal.Signals(number).name, _gist(last_words[0]) if last_words else "")
    diagnostic, other = _first_diagnostic(output), _OTHER_ERROR.search(output)
    return Failure(f"exit status {status}", _gist(diagnostic["text"] if diagnostic else other[0] if other else ""))


def clues_in(outcome: Outcome, wanted: re.Pattern[str] | None) -> Clues:
    output = re.sub(COLOUR, "", outcome.output)
    if wanted and (found := wanted.search(output)):
        output = output[output.rfind("\n", 0, found.start()) + 1 :]
    diagnostic = _first_diagnostic(output)
    line = diagnostic or (wanted and wanted.search(output)) or _LAST_WORDS.search(output) or _OTHER_ERROR.search(output)
    names = frozenset(_OP_NAME.findall(line[0][:_LONGEST_LINE] if line else ""))
    if diagnostic and diagnostic["file"]:
        return Clues(diagnostic["file"], int(diagnostic["line"]), int(diagnostic["column"] or 0), names)
    return Clues(op_names=names)


def _first_diagnostic(output: str) -> re.Match[str] | None:
    return next((each for each in _DIAGNOSTIC.finditer(output) if each["kind"] == "error"), None)


def _gist(message: str) -> str:
    return _VARYING.sub("_", without_locations(message[:_LONGEST_LINE])).strip()
