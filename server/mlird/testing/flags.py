"""The flags of an `*-opt` tool, from its `--help`."""

from __future__ import annotations

import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from tempfile import TemporaryFile

from mlird.tasks.children import run_child
from mlird.text.regex import regex
from mlird.workspace import cache

_TIME_LIMIT = 10
_LONGEST_HELP = 8 << 20
_OPTION = regex(r"^( +)(--[\w.-]+)(=<[^>\n]*>|\[=<[^>\n]*>\])?[^\n]*? - +([^\n]*)", re.MULTILINE)


@dataclass(slots=True)
class Flag:
    name: str
    summary: str
    options: list[tuple[str, str]] = field(default_factory=list)
    """Of a pass: each name with its kind of value, and its summary."""


def flags_of(program: str, stop: threading.Event | None = None) -> dict[str, Flag]:
    status = os.stat(program)
    key = cache.key_of(["help", os.path.realpath(program), status.st_size, status.st_mtime_ns])
    text = cache.load(key)
    if text is None:
        with TemporaryFile() as output:
            quiet = subprocess.DEVNULL
            if run_child([program, "--help"], _TIME_LIMIT, stop, stdin=quiet, stdout=output, stderr=quiet) is None:
                return {}
            output.seek(0)
            cache.store(key, text := output.read(_LONGEST_HELP).decode(errors="replace"))
    return read_help(text)


def read_help(text: str) -> dict[str, Flag]:
    """Passes stand under a heading, and the options of each a little further in."""
    flags: dict[str, Flag] = {}
    last, indent = None, 0
    for blanks, name, value, summary in _OPTION.findall(text):
        if last and 2 < indent < len(blanks):
            last.options.append((name[2:] + value, summary.strip()))
        else:
            last, indent = flags.setdefault(name, Flag(name, summary.strip())), len(blanks)
    return flags
