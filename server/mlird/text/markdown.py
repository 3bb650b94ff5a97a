"""Builds Markdown in which the user's text stays text."""

from __future__ import annotations

import re

from mlird.text.printable import printable
from mlird.text.regex import regex

_BACKTICKS = regex(r"`+")
_LINE_BREAK = regex(r"\s*[\r\n]\s*")
# An underscore between letters or digits is never emphasis, and names are full of them.
_SPECIAL = regex(r"[\\`*\[\]<>#|~&!$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?=\s)", re.MULTILINE)


def code_block(code: str, language: str = "mlir") -> str:
    fence = "`" * max(3, _longest_backticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def inline_code(code: str) -> str:
    code = _LINE_BREAK.sub(" ", code) or " "
    ticks = "`" * (_longest_backticks(code) + 1)
    pad = " " if "`" in (code[0], code[-1]) else ""
    return f"{ticks}{pad}{code}{pad}{ticks}"


def escape(text: str) -> str:
    """Prose that renders as it is written."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def escape_line(text: str) -> str:
    """A name that must stay within its row or link."""
    return escape(printable(text))


def paragraphs(*parts: str | None) -> str:
    """The parts that are not empty, one after another."""
    return "\n\n".join(part for part in parts if part)


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)
