"""Reads the log of a failed test, and puts each failure on the line of the test that it concerns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from mlird.directives.script import FILECHECK
from mlird.directives.table import Directives
from mlird.text.buffer import Encoding
from mlird.text.regex import regex

_STEP = regex(r"# RUN: at line (\d{1,9})$", re.MULTILINE)
_FRAME = regex(r"^# \| ?", re.MULTILINE)
# Some tools count the lines of a chunk from its start, and PyPI's `filecheck` gives no column.
_MESSAGE = regex(
    r"^(?:within split at (?P<split>.+?):(?P<first>\d{1,9}) offset |(?P<file>\S.{0,1000}?)):(?P<line>\d{1,9}):"
    r"(?:(?P<column>\d{1,9}):)? (?P<kind>error|note): (?P<text>.*)(?=(?:\n(?P<quote>.*))?)",
    re.MULTILINE,
)
_NOT_FOUND = regex(r"([^\s':]+)'?: command not found")
_COMMAND = regex(r"^# executed command: (?:(?:not|--crash|env|!|\w+=\S*) )*'?([^\s']+)", re.MULTILINE)
_TRACED = regex(r"^\+ (?:(?:not|--crash|env|!|\w+=\S*) )*'?([^\s']+).*\n", re.MULTILINE)
_FRAME_OF_PYTHON = regex(r'^ *File "(.+)", line (\d+)', re.MULTILINE)
_SAID_BY_LIT = regex(r"^lit: (.+?:\d+): (?:fatal|error): (.*)", re.MULTILINE)
_STATUS = regex(r"^# error: command failed with exit status: (\S+)", re.MULTILINE)
_COMPLAINT = regex(r"^# \.---command stderr-*\n(.+)", re.MULTILINE)
# FileCheck's notes on where it looked, the most telling first.
_SIGHTS = ("possible intended match", "match was here", "found here", "scanning from here")
_LONGEST_LINE = 400


@dataclass(frozen=True, slots=True)
class Failure:
    start: int
    end: int
    message: str
    actual: str | None = None
    """The line of the tool's output that is nearest to a directive's pattern."""
    is_on_run_line: bool = False
    """It has no place of its own."""

    @property
    def text(self) -> str:
        return f"{self.message}\nnearest line of the output: {self.actual}" if self.actual else self.message


def on_run_line(directives: Directives, message: str, line: int = 0) -> Failure:
    """On the first RUN line from a line on, which counts from 0."""
    buffer = directives.buffer
    for base, row in directives.between(buffer.line_offset(line), len(buffer)):
        if row.keyword and row.keyword.name == "RUN":
            return Failure(base + row.keyword.start, base + len(row.text), message, is_on_run_line=True)
    return Failure(0, 0, message, is_on_run_line=True)


def missing_tool(directives: Directives, log: str, how_to_get: Callable[[str], str]) -> Failure | None:
    line, log = _last_step(log)
    found = _NOT_FOUND.search(log)
    return found and on_run_line(directives, f"there is no program '{found[1]}'; {how_to_get(found[1])}", line)


def failures_in(directives: Directives, log: str, path: str) -> list[Failure]:
    """`path` is what the tools call the test. Never empty."""
    line, log = _last_step(log)
    found = list(dict.fromkeys(_located(directives, log, path)))
    return found or [on_run_line(directives, _first_complaint(log), line)]


def loading_fault(log: str) -> str:
    """The place and the cause, from what lit says of a configuration that it can't load."""
    last = log.strip().rpartition("\n")[2]
    frames = [each for each in _FRAME_OF_PYTHON.finditer(log) if ".cfg" in each[1]]
    if frames:
        return f"{frames[-1][1]}:{frames[-1][2]}: {last}"
    said = _SAID_BY_LIT.search(log)
    return f"{said[1]}: {said[2]}" if said else last


def is_refused_by_lit(log: str) -> bool:
    """Whether a configuration failed in a call of lit's, or for want of a part of lit."""
    inner = [each[1] for each in _FRAME_OF_PYTHON.finditer(log)][-1:]
    return any(
        "lit" in PurePath(each).parts[:-1] and ".cfg" not in each for each in inner
    ) or "LitConfig" in loading_fault(log)


def _last_step(log: str) -> tuple[int, str]:
    """The line of the RUN that failed, and its part of the log. Those before it may print errors on purpose."""
    steps = list(_STEP.finditer(log))
    return (int(steps[-1][1]) - 1, _FRAME.sub("", log[steps[-1].end() :])) if steps else (0, log)


def _located(directives: Directives, log: str, path: str) -> Iterator[Failure]:
    buffer = directives.buffer
    groups: list[list[re.Match[str]]] = []
    for message in _MESSAGE.finditer(log):
        if message["kind"] == "error":
            groups.append([message])
        elif groups:
            groups[-1].append(message)
    for error, *notes in groups:
        line = int(error["line"]) + int(error["first"] or 1) - 2
        start = buffer.offset(line, int(error["column"] or 1) - 1, Encoding.UTF8)
        base, end = buffer.line_start(start), buffer.line_end(start)
        name = error["split"] or error["file"]
        # Standard input may be the test, or another tool's output.
        if name != path and not (name == "<stdin>" and error["quote"] == buffer.slice(base, end)):
            continue
        row = next((row for _, row in directives.between(base, end)), None)
        if row and row.check and row.check.is_live and (start >= base + row.check.start or not error["column"]):
            yield Failure(base + row.check.start, end, error["text"], _nearest(notes, log))
        else:
            speaker = _speaker(log, error.start())
            yield Failure(start, end, f"{speaker}: {error['text']}" if speaker else error["text"])


def _speaker(log: str, offset: int) -> str | None:
    """The program that printed a part of the log. A real shell's log tells that only if one tool ran."""
    commands = [each[1] for each in _COMMAND.finditer(log, 0, offset)][-1:]
    tools = {re.split(r"[/\\]", each)[-1] for each in commands or _TRACED.findall(log)}
    tools = {each for each in tools if not FILECHECK.fullmatch(each)}
    return tools.pop() if len(tools) == 1 else None


def _nearest(notes: list[re.Match[str]], log: str) -> str | None:
    note = next((note for sight in _SIGHTS for note in notes if sight in note["text"]), None)
    if note is None:
        return None
    text = note["quote"] or ""
    if "scanning" in note["text"] and int(note["column"] or 1) > len(text):
        # The search began at the end of a line that had matched. FileCheck's dump of its input has the next.
        following = re.compile(rf"^ *{int(note['line']) + 1}: (.*)", re.MULTILINE).search(log, note.end())
        text = following[1] if following else text
    return text.strip()[:_LONGEST_LINE] or None


def _first_complaint(log: str) -> str:
    """Of the first command that failed, since the rest of its pipeline then fails for want of input."""
    status = _STATUS.search(log)
    commands = list(_COMMAND.finditer(log, 0, status.start())) if status else []
    if not status or not commands:
        said = next((line for line in log.splitlines() if line.strip("- ") and not line.startswith("+")), "")
        return f"{_speaker(log, 0) or 'this RUN line'} failed{': ' if said else ''}{said[:_LONGEST_LINE]}"
    complaint = _COMPLAINT.search(log, commands[-1].end(), status.start())
    ending = f"crashed with signal {status[1][1:]}" if status[1][0] == "-" else f"exited with status {status[1]}"
    if negation := [word for word in commands[-1][0].split()[:-1] if word in ("not", "--crash")]:
        # The status is not the program's own.
        ending = f"did not end as '{' '.join(negation)}' expects"
    program = re.split(r"[/\\]", commands[-1][1])[-1]
    return f"{program} {ending}" + (f": {complaint[1][:_LONGEST_LINE]}" if complaint else "")
