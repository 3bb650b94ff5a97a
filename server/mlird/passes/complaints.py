"""Reads what went wrong from the log text of a dump."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mlird.skeleton.logs import MESSAGE
from mlird.skeleton.patterns import STRING
from mlird.text.regex import regex

_MESSAGE = regex(rf"^(?:{MESSAGE}|(?P<bare>error): )(?P<text>.*+)(?:\n(?P<echo>.*+)\n[ \t~]*+\^[ ~]*+$)?", re.M)
_PLACE = regex(rf"({STRING}):(\d{{1,9}}):(\d{{1,9}})")
_CURRENT_OP = regex(r': note: see current operation: \n?((?:%[^"\n]*+)?"([\w.]++)"\(.*+)')
_NAMED_OP = regex(r"'(\w++\.[\w.]++)' op\b|operation '(\w++\.[\w.]++)'")
_LAST_WORDS = regex(r"^(?:(?! ).*Assertion .*failed.*|LLVM ERROR: .*|UNREACHABLE executed.*|terminate called.*)", re.M)
_CRASH = regex(
    r"^(?:PLEASE submit a bug report|Please report issues to|Stack dump|Fatal Python error.*"
    r"|.*\b(?:Segmentation fault|Aborted|Illegal instruction|Bus error)(?: \(core dumped\)|$).*)",
    re.M,
)
_EXCEPTION = regex(r"^Traceback \(most recent call last\):\n(?:[ \t].*+\n)*+(.*+)", re.M)
_RUNNING = regex(r"Pipeline failed while executing \[?(?:.*, )?`([^`]++)` on (?:.*?(?=: reproducer))?")
_OF_READING = regex(
    r"Dialect `\w++' not found|custom op '|expected |unexpected |use of (?:undeclared SSA )?value|redefinition of "
    r"|undefined symbol alias|operation being parsed with an unregistered dialect|unregistered operation '"
)
_OF_VERIFYING = regex(r"'[\w.]++' op |operand #\d++ does not dominate|type of return operand|block with no terminator")
_OUTPUT = regex(r"^module .*\{$", re.M)
_SUMMARY = "Failures have been detected while processing"


class Place(NamedTuple):
    """As the compiler wrote it, from 1."""

    file: str
    line: int
    column: int


class Complaint(NamedTuple):
    message: str = ""
    place: Place | None = None
    echo: str = ""
    """The source line, if the compiler quotes it."""
    op_name: str = ""
    op_text: str = ""
    """The first line of the op that it blames, in generic form."""
    is_crash: bool = False
    running: str = ""
    """The name of the pass, if the log tells."""
    indent: int = 0
    """Of `echo`."""
    follows_output: bool = False
    """A pipeline's result was printed above it."""

    @property
    def is_of_next_tool(self) -> bool:
        """As a parser's is, in a pipe. A pass's error comes with its op."""
        is_of_reading = self.place and _OF_READING.match(self.message) and not (self.op_text or self.is_crash)
        return bool(is_of_reading) or self.follows_output

    @property
    def may_be_of_verifier(self) -> bool:
        return bool(_OF_VERIFYING.match(self.message))


def complaint_in(log: str) -> Complaint | None:
    """The first error; or else the last words before a crash, or Python's exception."""
    errors, running = _errors(log), _RUNNING.search(log)
    last_words, crash, exceptions = _LAST_WORDS.search(log), _CRASH.search(log), _EXCEPTION.findall(log)
    if errors and not errors[0]["text"].startswith(_SUMMARY):
        found = next(errors_in(log))._replace(follows_output=bool(_OUTPUT.search(log, 0, errors[0].start())))
    elif last_words or exceptions:
        found = Complaint(last_words[0] if last_words else exceptions[-1])
    elif crash:
        found = Complaint("the compiler crashed" if crash[0].startswith(("P", "Stack")) else crash[0].strip())
    elif errors:
        found = Complaint(running[0] if running else errors[0]["text"])
    else:
        return None
    return found._replace(is_crash=bool(last_words or crash), running=running[1] if running else "")


def errors_in(log: str) -> Iterator[Complaint]:
    """But for the summary that comes with a reproducer."""
    for error, following in pairwise([*_errors(log), None]):
        if error and not error["text"].startswith(_SUMMARY):
            yield _of_error(error, log[error.start() : following and following.start()])


def _errors(log: str) -> list[re.Match[str]]:
    return [each for each in _MESSAGE.finditer(log) if "error" in (each["kind"], each["bare"])]


def _of_error(error: re.Match[str], with_notes: str) -> Complaint:
    place = None
    if error["file"] and int(error["line"]):
        place = Place(error["file"], int(error["line"]), int(error["column"] or 0))
    elif inner := _PLACE.search(error[0], 0, error.start("text") - error.start()):
        place = Place(inner[1][1:-1], int(inner[2]), int(inner[3]))
    current, named = _CURRENT_OP.search(with_notes), _NAMED_OP.search(error["text"])
    name = current[2] if current else (named[1] or named[2]) if named else ""
    echo, op_text = error["echo"] or "", current[1] if current else ""
    return Complaint(error["text"].strip(), place, echo.strip(), name, op_text, indent=len(echo) - len(echo.lstrip()))
