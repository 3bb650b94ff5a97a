"""Runs the project's own `*-opt` tool on a text, and reads its diagnostics."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import threading
from collections.abc import Sequence
from dataclasses import replace
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from mlird.text.buffer import Buffer, Encoding
from mlird.text.diagnostics import Diagnostic, Related, Severity
from mlird.workspace.children import run_child
from mlird.workspace.config import Config
from mlird.workspace.notices import OPT_TOOL, OPT_TOOL_FAILED

_MAX_OUTPUT = 16 << 20
_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING, "remark": Severity.INFORMATION}
# Older tools count the lines of each `// -----` part from the part's start.
_MESSAGE = re.compile(
    r"^(?:(?:within split at <stdin>:(?P<first>\d+) offset |<stdin>):(?P<line>\d+):(?P<column>\d+)"
    r"|(?P<elsewhere>\S+:\d+(?::\d+)?)): (?P<kind>error|warning|remark|note): (?P<text>[^\r\n]*)",
    re.MULTILINE,
)
_TOKEN = re.compile(r'"[^"\n]*"|[%@^#!]?[\w.$]+|\S')


class Finding(NamedTuple):
    diagnostic: Diagnostic
    line_start: int
    line_end: int


def verify(program: str, config: Config, text: str, stop: threading.Event | None = None) -> list[Finding]:
    """Another thread may set `stop`, which ends the tool as the time limit does."""
    buffer = Buffer(text)
    found = _diagnostics(program, config, buffer, stop or threading.Event())
    return [Finding(item, buffer.line_start(item.start), buffer.line_end(item.start)) for item in found]


def _diagnostics(program: str, config: Config, buffer: Buffer, stop: threading.Event) -> list[Diagnostic]:
    name = os.path.basename(program)
    try:
        status, output = _run([program, *config.opt_arguments], buffer.text, config.opt_timeout, stop)
    except OSError as error:
        return [_failure(f"{name} could not run: {error.strerror}")]
    if status is None:
        return [_failure(f"{name} did not finish in {config.opt_timeout:g} s")]
    found = _read(output, buffer) if status in (0, 1) else []
    if status == 0 or any(item.severity is Severity.ERROR for item in found):
        return found
    ending = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
    said = output.strip().partition("\n")[0][:300]
    return [_failure(f"{name} {ending}{': ' if said else ''}{said}")]


def merged(own: list[Diagnostic], theirs: Sequence[Finding]) -> list[Diagnostic]:
    """One of `theirs` is dropped if we say something as grave about its line."""
    new = [
        item
        for item, start, end in theirs
        if item.code == OPT_TOOL_FAILED
        or not any(ours.severity <= item.severity and ours.start <= end and start <= ours.end for ours in own)
    ]
    return sorted([*own, *new], key=lambda item: item.start)


def _run(command: list[str], text: str, timeout: float, stop: threading.Event) -> tuple[int | None, str]:
    """The exit status, or None if it had to be ended; and what it wrote to standard error."""
    with TemporaryDirectory(prefix="mlird-") as folder, TemporaryFile() as source, TemporaryFile() as log:
        source.write(text.encode(errors="replace"))
        source.seek(0)
        status = run_child(command, timeout, stop, stdin=source, stdout=subprocess.DEVNULL, stderr=log, cwd=folder)
        log.seek(0)
        return status, log.read(_MAX_OUTPUT).decode(errors="replace")


def _failure(message: str) -> Diagnostic:
    """A warning, because the file may well be right."""
    return Diagnostic(0, 0, OPT_TOOL_FAILED, message, Severity.WARNING)


def _read(output: str, buffer: Buffer) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    for match in _MESSAGE.finditer(output):
        start, end = _span(match, buffer)
        text = f"{match['elsewhere']}: {match['text']}" if match["elsewhere"] else match["text"]
        if match["kind"] != "note":
            found.append(Diagnostic(start, end, OPT_TOOL, text, _SEVERITIES[match["kind"]]))
        elif found and not match["elsewhere"] and start != found[-1].start:
            found[-1] = replace(found[-1], related=(*found[-1].related, Related(start, end, text)))
    return list(dict.fromkeys(found))


def _span(match: re.Match[str], buffer: Buffer) -> tuple[int, int]:
    if match["elsewhere"]:
        # The op's `loc(...)` names another file, and then the op is where that is written.
        file, *numbers = match["elsewhere"].rsplit(":", 2)
        start = buffer.text.find(written := ":".join([f'"{file}"', *numbers]))
        return (start, start + len(written)) if start >= 0 else (0, 0)
    line = int(match["line"]) + int(match["first"] or 1) - 2
    start = buffer.offset(max(line, 0), max(int(match["column"]) - 1, 0), Encoding.UTF8)
    token = _TOKEN.match(buffer.text, start)
    return start, token.end() if token else start
