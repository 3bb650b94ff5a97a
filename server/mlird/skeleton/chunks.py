"""Cuts a file into chunks: at markers, at the banners of a dump, and around log text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Final, NamedTuple

from mlird.skeleton import logs
from mlird.skeleton.banners import BANNER_STARTS, banner_in
from mlird.skeleton.cleaning import Margin, cleaned, has_colours, margin_of
from mlird.skeleton.code import comment_start
from mlird.skeleton.patterns import COLOUR
from mlird.skeleton.roles import Role
from mlird.text.regex import regex

DASHES: Final = "// -----"
UNTITLED: Final = "Printed IR"
"""Stands for the banner of IR that follows a section or log text, such as a pipeline's result."""

_DASHES: Final = regex(r"// -----[ \t]*+(?=//|[\r\n]|\Z)")
_FILE_START: Final = "//--- "
_FILE: Final = regex(r"//--- ([\w./-]++)[ \t]*+(?![^\r\n])")
_LONGEST_BANNER: Final = 1 << 14


class Opener(Enum):
    """What a chunk starts with."""

    NOTHING = "nothing"
    """The file starts there, or log text starts or ends."""
    MARKER = "marker"
    BANNER = "banner"


class Chunk:
    """A stretch of a file that is read as if it were the whole file, or is not read at all."""

    __slots__ = ("banner", "end", "is_marked_up", "margin", "marker_width", "opener", "role", "start")

    def __init__(self, start: int, end: int, role: Role, banner: str | None = None) -> None:
        self.start, self.end, self.role = start, end, role
        self.banner = banner
        """The title of IR that a compiler printed, such as `IR Dump After CSE (cse)`."""
        self.opener = Opener.NOTHING
        self.marker_width = 0
        """Of an opener that is no comment."""
        self.margin: Margin | None = None
        self.is_marked_up = False
        """It has a margin or colour codes."""

    @property
    def is_clean(self) -> bool:
        """Its text can be read as it stands, but for the line ends."""
        return not (self.is_marked_up or self.marker_width)

    @property
    def continues(self) -> bool:
        """It goes on from the chunk before it, with no marker between them."""
        return self.opener is Opener.NOTHING and self.start > 0

    def clean(self, text: str) -> str:
        """Its own text as the readers take it, with the same offsets."""
        text = cleaned(text, self.margin)
        return " " * self.marker_width + text[self.marker_width :] if self.marker_width else text


class Marker(NamedTuple):
    start: int
    end: int
    banner: str | None = None
    file: str | None = None
    """The name in `//--- name`."""


class Splitting(NamedTuple):
    """Where a file is cut. Its methods take text whose lines end with LF."""

    markers: Sequence[str] = (DASHES,)
    at_files: bool = False
    """At `//--- name`, as LLVM's `split-file` does."""
    joins_files: bool = False
    """The test puts some of those chunks together again."""

    def chunks(self, text: str, before_banner: bool = False, offset: int = 0) -> Iterator[Chunk]:
        """Of text that runs from a marker or the file's start to a marker or its end. The first may be empty."""
        start, opener = 0, None
        for marker in [*self.markers_in(text), None]:
            end = marker.start if marker else len(text)
            precedes_dump = marker.banner is not None if marker else before_banner
            for chunk in _between(text, start, end, opener, precedes_dump, not offset + start):
                chunk.start += offset + start
                chunk.end += offset + start
                yield chunk
            start, opener = end, marker

    def markers_in(self, text: str) -> list[Marker]:
        found: dict[int, Marker] = {}
        for prefix in dict.fromkeys([*BANNER_STARTS, *self.markers, *[_FILE_START] * self.at_files]):
            # `find` is many times as fast as a search, above all for one character, which a file of weights may lack.
            position = text.find(prefix[0])
            while position >= 0 and (position := text.find(prefix, position)) >= 0:
                start, end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
                end = len(text) if end < 0 else end
                if start not in found and (marker := self._marker_on(text, start, end)):
                    found[start] = marker
                position = end
        return sorted(found.values())

    def may_have_marker(self, lines: str) -> bool:
        return any(prefix in lines for prefix in (*BANNER_STARTS, *self.markers, _FILE_START))

    def _marker_on(self, text: str, start: int, end: int) -> Marker | None:
        line = text[start:end]
        if len(line) < _LONGEST_BANNER and (banner := banner_in(line)):
            column, title = banner
            is_margin = column and (margin_of(text, start) or not re.sub(COLOUR, "", line[:column]).strip("\ufeff"))
            return Marker(start if is_margin else start + column, end, title)
        comment = comment_start(line)
        if self.at_files and (file := _FILE.match(line, comment)):
            return Marker(start + comment, start + file.end(), None, file[1])
        for marker in self.markers:
            if marker == DASHES:
                if dashes := _DASHES.match(line, comment):
                    return Marker(start + comment, start + dashes.end())
            elif (column := line.find(marker)) == comment or (column >= 0 and not line[:column].strip()):
                return Marker(start + column, start + column + len(marker))
        return None


def is_marker(comment: str) -> bool:
    """Whether a comment is one at which some test or dump is cut."""
    return bool(_DASHES.match(comment) or _FILE.match(comment) or banner_in(comment))


def _between(
    text: str, start: int, end: int, opener: Marker | None, precedes_dump: bool, starts_file: bool
) -> list[Chunk]:
    """Their offsets count from `start`."""
    banner = opener.banner if opener else None
    margin = margin_of(text, start) if banner or (starts_file and end > start) else None
    is_coloured = text.find("\x1b", start, end) >= 0 and has_colours(text[start:end])
    low, high = start, end
    if margin or is_coloured:
        text, low, high = cleaned(text[start:end], margin), 0, end - start
    if opener and opener.file and "." in opener.file and not opener.file.endswith(".mlir"):
        chunks = [Chunk(0, end - start, Role.FOREIGN)]
    elif banner or (end > start and (precedes_dump or margin or logs.has_log(text, low, high))):
        chunks = list(_of_output(text, low, high, banner))
        # A terminal or a CI service keeps only the end of a long dump.
        first = next((each for each in chunks if each.role is not Role.LOG), None)
        if starts_file and precedes_dump and not opener and first:
            first.role = Role.FRAGMENT
    else:
        chunks = [Chunk(0, end - start, Role.SOURCE)]
    for chunk in chunks:
        chunk.margin, chunk.is_marked_up = margin, bool(margin or is_coloured)
    if opener:
        chunks[0].opener = Opener.BANNER if banner else Opener.MARKER
        if not banner and not text.startswith("//", low):
            chunks[0].marker_width = opener.end - opener.start
    return chunks


def _of_output(text: str, start: int, end: int, banner: str | None) -> Iterator[Chunk]:
    borders = logs.borders(text, start, end, banner is not None)
    for index, (first, role) in enumerate(borders):
        last = borders[index + 1].start if index + 1 < len(borders) else end
        if role is Role.LOG:
            yield Chunk(first - start, last - start, role)
        else:
            yield Chunk(first - start, last - start, role, banner or (UNTITLED if index else None))
            banner = None
