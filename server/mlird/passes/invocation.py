"""Reads how the compiler was run, where a dump's log quotes its command line or its pipeline."""

from __future__ import annotations

import re
from typing import NamedTuple

from mlird.passes.texts import Texts
from mlird.text.regex import regex

_CHOSEN = regex(r"(?<!\S)--?mlir-print-ir-(?:before|after)=")
_EVERY = regex(r"(?<!\S)--?mlir-print-ir-(?:before|after)-all\b")
_PRINTED_PIPELINE = regex(r'(?:\bpipeline: "|^Pass Manager with \d++ passes:\n)(?=[\w.]++\()', re.M)
_GIVEN_PIPELINE = regex(r"-pass-pipeline[= ][\"']?\s*+(?=[\w.]++\()")
_COMMAND = regex(r"(?:Program arguments:|-opt(?:-\d++)? )(.*+)")
_WORD = regex(r"""(?:"[^"]*+"|'[^']*+'|\S)++""")
_QUOTED = regex(r""""([^"]*+)"|'([^']*+)'""")
_BRACKET = regex(r"[(){},]")
_OPT_TOOL = regex(r"[^-=][^=]*[-_]opt(?:-\d++)?(?:\.exe)?")
_REPRODUCER = regex(r"reproducer generated at `([^`\n\0]++)`")
_LONGEST_LOG = 1 << 20


class Entry(NamedTuple):
    """A pass in a pipeline."""

    flag: str
    options: str
    anchor: str
    """The name of the ops that it runs on, or `any`."""


def outer_log(texts: Texts) -> str:
    """Above the first section and below the last."""
    first, last = texts.sections[0], texts.sections[-1]
    if not (first.has_banner and last.has_banner):
        return ""
    return f"{texts.log_before(0)[-_LONGEST_LOG:]}\n{texts.log_after(last.index)[-_LONGEST_LOG:]}"


def prints_every_pass(log: str) -> bool | None:
    """None if the log does not tell."""
    chosen, every = bool(_CHOSEN.search(log)), bool(_EVERY.search(log))
    return None if chosen == every else every


def program_in(log: str) -> str:
    """The `*-opt` tool that was told to print the dump, or that crashed. Empty if the log names none."""
    for line in log.split("\n"):
        if "-mlir-print-ir" in line or "Program arguments:" in line:
            program = ""
            for word in _words(line):
                program = word if _OPT_TOOL.fullmatch(word) else "" if word in ("|", "&&", ";") else program
                if program and ("Program arguments:" in line or word.lstrip("-").startswith("mlir-print-ir")):
                    return program
    return ""


def reproducers_named(log: str) -> list[str]:
    return _REPRODUCER.findall(log)


def pipelines_in(log: str) -> tuple[list[list[Entry]], list[list[Entry]]]:
    """Those that the compiler printed, and those of command lines."""
    printed, given = (
        [_passes(log, start.end()) for start in pattern.finditer(log)]
        for pattern in (_PRINTED_PIPELINE, _GIVEN_PIPELINE)
    )
    return printed, [*given, *map(_flags, _COMMAND.findall(log))]


def _words(command: str) -> list[str]:
    return [_QUOTED.sub(r"\1\2", word) for word in _WORD.findall(command)]


def _flags(command: str) -> list[Entry]:
    parts = (word.lstrip("-").partition("=") for word in _words(command) if word.startswith("-"))
    return [Entry(flag, " ".join(options.split()), "any") for flag, _, options in parts]


def _passes(log: str, position: int) -> list[Entry]:
    """Of the pipeline that starts there. Empty if it is cut off."""
    found, anchors, braces = [], list[str](), 0
    for bracket in _BRACKET.finditer(log, position):
        braces += {"{": 1, "}": -1}.get(bracket[0], 0)
        if braces or bracket[0] == "}":
            continue
        flag, _, options = log[position : bracket.start()].strip().partition("{")
        if bracket[0] == "(":
            anchors.append(flag)
        elif flag:
            found.append(Entry(flag.strip(), " ".join(options.removesuffix("}").split()), anchors[-1]))
        position = bracket.end()
        if bracket[0] == ")":
            anchors.pop()
        if not anchors:
            return found
    return []
