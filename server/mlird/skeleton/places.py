"""The places in source files that locations name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mlird.skeleton.patterns import COMMENT, OPEN_STRING, unescape
from mlird.text.regex import regex

_NUMBER = r"[ \t]*+:[ \t]*+([0-9]{1,10}+)(?![\w.])"
_CLUE = regex(f'"{_NUMBER}')
_RANGE = r"[ \t]++to[ \t]*+[0-9]*+[ \t]*+:[ \t]*+[0-9]++"
_STRING_OR_PLACE = regex(rf"{COMMENT}|({OPEN_STRING})(?:{_NUMBER}(?:{_NUMBER}(?:{_RANGE})?)?)?")


class FilePlace(NamedTuple):
    start: int
    end: int
    place: tuple[str, int, int]
    """The path, the line and the column, counted from 1."""


def file_places(text: str) -> Iterator[FilePlace]:
    """Each `"path":line:column` in whole lines of text. Only in a location does a number follow a string so."""
    for match in _STRING_OR_PLACE.finditer(text) if '"' in text and _CLUE.search(text) else ():
        if match[2]:
            with suppress(ValueError):
                yield FilePlace(*match.span(), (unescape(match[1][1:-1]), int(match[2]), int(match[3] or 1)))
