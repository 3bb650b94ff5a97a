"""Runs the project's own `*-opt` tool on a text, and weighs its verdict against ours."""

from __future__ import annotations

import os
import re
import threading
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mlird.directives.expectations import NO_LINE, expectations_in
from mlird.directives.rows import Expectation
from mlird.directives.table import Directives
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.patterns import STRING
from mlird.text.buffer import Buffer, Encoding
from mlird.text.diagnostics import Diagnostic, Related, Severity
from mlird.text.regex import regex
from mlird.workspace.config import Config
from mlird.workspace.notices import OPT_TOOL, OPT_TOOL_FAILED
from mlird.workspace.programs.opt_input import tool_input, without_locations
from mlird.workspace.programs.running import Failed, Limits, run

_MAX_OUTPUT = 16 << 20
_LONGEST_MESSAGE = 2000
_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING, "remark": Severity.INFORMATION}
# Older tools count the lines of each `// -----` part from the part's start.
_MESSAGE = regex(
    r"^(?:(?:within split at <stdin>:(?P<first>\d{1,9}) offset |<stdin>):(?P<line>\d{1,9}):(?P<column>\d{1,9})"
    r"|(?P<elsewhere>\S[^\r\n]{0,1000}?:\d+(?::\d+)?)): (?P<kind>error|warning|remark|note): "
    r"(?P<location>loc\([^\r\n]*?\): )?(?P<text>[^\r\n]*)",
    re.MULTILINE,
)
_TOKEN = regex(rf"{STRING}|[%@^#!]?[\w.$]+|\S")


class ToolReport(NamedTuple):
    diagnostic: Diagnostic
    line_start: int
    line_end: int


@dataclass(frozen=True, slots=True)
class Verdict:
    reports: list[ToolReport]
    accepted: list[tuple[int, int]] = field(default_factory=list)
    """The parts of the text in which the tool found no error, in order."""

    def merged(self, own: list[Diagnostic]) -> list[Diagnostic]:
        """The tool outranks us where it accepts the text. Its report is dropped where we say something as grave."""
        own = [item for item in own if item.severity is not Severity.ERROR or not self._accepts(item.start)]
        new = [
            item
            for item, start, end in self.reports
            if item.code == OPT_TOOL_FAILED
            or not any(ours.severity <= item.severity and ours.start <= end and start <= ours.end for ours in own)
        ]
        return sorted([*own, *new], key=lambda item: item.start)

    def _accepts(self, offset: int) -> bool:
        index = bisect_right(self.accepted, offset, key=lambda part: part[0])
        return index > 0 and offset < self.accepted[index - 1][1]


@dataclass(slots=True)
class _Message:
    kind: str
    text: str
    span: tuple[int, int] | None
    """None if it names a place elsewhere, from a `loc(...)`."""
    place: str
    notes: list[_Message] = field(default_factory=list)


def verify(program: str, config: Config, text: str, stop: threading.Event | None = None) -> Verdict:
    """Another thread may set `stop`, which ends the tool as the time limit does."""
    # The tool runs none of a test's passes, so it must not miss the diagnostics that those give.
    command = [program, *(each for each in config.opt_arguments if "-verify-diagnostics" not in each)]
    splits = any("-split-input-file" in each for each in command[1:])
    buffer = Buffer(text)
    directives = Directives(buffer)
    given, parts = tool_input(directives)
    if not parts:
        return Verdict([])
    try:
        messages = _ask(command, given, config.opt_timeout, stop)
        if any(each.span is None for each in messages) and (plain := without_locations(given)) != given:
            messages = _relocated(messages, _ask(command, plain, config.opt_timeout, stop))
    except Failed as failure:
        # A warning, because the file may well be right.
        message = f"{os.path.basename(program)} {failure}"
        return Verdict([ToolReport(Diagnostic(0, 0, OPT_TOOL_FAILED, message, Severity.WARNING), 0, 0)])
    expected: dict[int, list[Expectation]] = defaultdict(list)
    for line, expectation in expectations_in(directives, 0, len(buffer)):
        expected[line].append(expectation)
    found = dict.fromkeys(_diagnostic(message, buffer, expected) for message in messages)
    reports = [ToolReport(item, buffer.line_start(item.start), buffer.line_end(item.start)) for item in found]
    return Verdict(reports, _accepted(messages, parts, splits))


def _accepted(messages: list[_Message], parts: list[Chunk], splits: bool) -> list[tuple[int, int]]:
    errors = [each.span for each in messages if each.kind == "error"]
    if errors and (not splits or None in errors):
        return []
    refused = {max(bisect_right(parts, span[0], key=lambda part: part.start) - 1, 0) for span in errors if span}
    # Our error may stand at the very end of the file.
    return [(part.start, part.end + (part is parts[-1])) for index, part in enumerate(parts) if index not in refused]


def _ask(command: list[str], text: str, timeout: float, stop: threading.Event | None) -> list[_Message]:
    outcome = run(command, text.encode(errors="replace"), Limits(timeout, _MAX_OUTPUT, stop), keeps_output=False)
    messages = _read(outcome.log, Buffer(text)) if outcome.status in (0, 1) else []
    if outcome.status == 0 or any(each.kind == "error" for each in messages):
        return messages
    raise outcome.failure()


def _read(output: str, given: Buffer) -> list[_Message]:
    found: list[_Message] = []
    for match in _MESSAGE.finditer(output):
        span = None
        if not match["elsewhere"]:
            line = int(match["line"]) + int(match["first"] or 1) - 2
            start = given.offset(max(line, 0), max(int(match["column"]) - 1, 0), Encoding.UTF8)
            token = _TOKEN.match(given.slice(start, start + _LONGEST_MESSAGE))
            span = start, start + (token.end() if token else 0)
        place = (match["location"] or "").removesuffix(": ") or match["elsewhere"] or ""
        message = _Message(match["kind"], match["text"][:_LONGEST_MESSAGE], span, place)
        if message.kind != "note":
            found.append(message)
        elif found:
            found[-1].notes.append(message)
    return found


def _relocated(messages: list[_Message], plain: list[_Message]) -> list[_Message]:
    """Those that name a place elsewhere give way to their twins from a run without locations."""
    placed = {(each.text, each.span) for each in messages}
    twins: dict[tuple[str, str], list[_Message]] = defaultdict(list)
    for each in reversed(plain):
        if each.span and (each.text, each.span) not in placed:
            twins[each.kind, each.text].append(each)
    return [(twins[each.kind, each.text] or [each]).pop() if each.span is None else each for each in messages]


def _diagnostic(message: _Message, buffer: Buffer, expected: dict[int, list[Expectation]]) -> Diagnostic:
    start, end = message.span or (0, 0)
    notes = [Related(*note.span, note.text) for note in message.notes if note.span]
    text = message.text if message.span else f"{message.place}: {message.text}"
    related = tuple(note for note in notes if note.start != start)
    found = Diagnostic(start, end, OPT_TOOL, text, _SEVERITIES[message.kind], related)
    candidates = (*expected[buffer.line_of(start)], *expected[NO_LINE])
    if any(each.kind == message.kind and each.is_met_by(message.text) for each in candidates):
        return replace(found, severity=Severity.HINT, message=f"as expected: {text}")
    return found
