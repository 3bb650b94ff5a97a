"""The `mlir` fences of Markdown, be it a file of its own or the descriptions in a `.td` file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from mlird.skeleton.chunks import DASHES, Splitting
from mlird.text.regex import regex

_MARKER: Final = "```"
AT_FENCES: Final = Splitting((DASHES, _MARKER))
"""Cuts what `only_fenced` gives."""

_OPENING: Final = regex(
    r"(?<![^\r\n\ufeff])(?P<margin>[ \t>]*+)(?:(?:[-*+]|\d++[.)])[ \t]++)?(?P<fence>`{3,}+(?![^\r\n]*`)|~{3,}+)"
    r"(?P<info>[^\r\n]*+)"
)
_MLIR: Final = regex(r"[ \t{.]*+mlir(?![\w-])", re.IGNORECASE)
_IGNORE: Final = regex(r"\bignore\b")
_QUOTE_MARGIN: Final = regex(r"(?<![^\r\n])[ \t>]++")
_LINE: Final = regex(r"[^\r\n]++")


class Fence(NamedTuple):
    opening: int
    """Where its backticks start."""
    start: int
    end: int
    """Of the text between its first line and its last."""
    is_quoted: bool
    """Its lines start with `>`."""
    is_ignored: bool
    """Its author has asked for no diagnostics."""


def fences(text: str, in_tablegen: bool = False) -> Iterator[Fence]:
    """One that is not closed ends with the text, with its quotation, or with the `[{...}]` of TableGen."""
    position = 0
    while opening := _OPENING.search(text, position):
        fence, is_quoted = opening["fence"], ">" in opening["margin"]
        endings = [rf"(?<=[\r\n])[ \t>]*+{fence}{fence[0]}*+(?=[ \t]*+(?:[\r\n]|\}}\]|\Z))", r"\Z"]
        endings += [r"(?<=\n)(?![ \t]*+>)"] * is_quoted + [r"\}\]"] * in_tablegen
        closing = re.compile("|".join(endings)).search(text, opening.end())
        assert closing is not None
        if _MLIR.match(opening["info"]):
            is_ignored = _IGNORE.search(opening["info"]) is not None
            yield Fence(opening.start("fence"), opening.end(), closing.start(), is_quoted, is_ignored)
        position = closing.end()


def only_fenced(text: str, found: list[Fence]) -> str:
    """The text with the same offsets and lines, in which all else is blank but for a marker where each fence opens."""
    parts, position = [], 0
    for opening, start, end, is_quoted, _ in found:
        code = _QUOTE_MARGIN.sub(_blank, text[start:end]) if is_quoted else text[start:end]
        # `}]` would end a description in TableGen, so authors escape it, and the docs made from that keep the escape.
        code = code.replace("}\\]", "} ]")
        parts += [_LINE.sub(_blank, text[position:opening]), _MARKER.ljust(start - opening), code]
        position = end
    return "".join([*parts, _LINE.sub(_blank, text[position:])])


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
