"""Reads how the compiler was run, where a dump's log quotes its command line or its pipeline."""

from __future__ import annotations

import re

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
_LONGEST_LOG = 1 << 20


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


def options_of(flag: str, log: str) -> str | None:
    """None unless the log names the pass, and each time with the same options. A reproducer has the last word."""
    printed, given = (
        [each for start in pattern.finditer(log) for each in _passes(log, start.end())]
        for pattern in (_PRINTED_PIPELINE, _GIVEN_PIPELINE)
    )
    for passes in (printed, given + _flags(log)):
        if found := {" ".join(options.split()) for name, options in passes if name == flag}:
            return found.pop() if len(found) == 1 else None
    return None


def _flags(log: str) -> list[tuple[str, str]]:
    """Those of the command lines, with their values."""
    words = (_QUOTED.sub(r"\1\2", word) for command in _COMMAND.findall(log) for word in _WORD.findall(command))
    return [word.lstrip("-").partition("=")[::2] for word in words if word.startswith("-")]


def _passes(log: str, position: int) -> list[tuple[str, str]]:
    """The flag and the options of each, in the pipeline that starts there. Empty if it is cut off."""
    found, parentheses, braces = [], 0, 0
    for bracket in _BRACKET.finditer(log, position):
        braces += {"{": 1, "}": -1}.get(bracket[0], 0)
        if braces or bracket[0] == "}":
            continue
        if bracket[0] != "(":
            name, _, options = log[position : bracket.start()].strip().partition("{")
            found.append((name.strip(), options.removesuffix("}")))
        position, parentheses = bracket.end(), parentheses + {"(": 1, ")": -1}.get(bracket[0], 0)
        if not parentheses:
            return found
    return []
