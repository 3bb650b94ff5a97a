"""A file must not be able to send commands to the terminal, or break the lines of a report or a hover."""

from __future__ import annotations

from mlird.text.regex import regex

_CONTROL = regex(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


def printable(text: str) -> str:
    return text if text.isprintable() else _CONTROL.sub("\ufffd", text)
