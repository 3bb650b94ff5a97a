"""Recognises a section that repeats an earlier one, as most in a dump do, before it is decoded."""

from __future__ import annotations

from mlird.passes.sections import Section
from mlird.skeleton.layout import Layout
from mlird.text.regex import regex

# Any other line may be shorter once it is clean.
_PLAIN_BANNER = regex(rb"//[ -~]*+")
_LARGEST = 1 << 16
_MOST_KEPT = 8 << 20


class Twins:
    def __init__(self) -> None:
        self._by_body: dict[bytes, tuple[Section, int]] = {}
        """The last section with each text below its banner, and the length of that banner."""
        self._size = 0

    def twin_of(self, section: Section, data: bytes) -> Section | None:
        """Gives the section the layout and the heading of the one that it finds."""
        length = data.find(b"\n")
        if len(data) > _LARGEST or not _PLAIN_BANNER.fullmatch(data, 0, length):
            return None
        body = data[length:]
        twin, its_length = self._by_body.get(body, (None, 0))
        if twin is None:
            self._size += len(body)
            if self._size > _MOST_KEPT:
                self._by_body, self._size = {}, len(body)
        self._by_body[body] = section, length
        if twin is None or twin.layout is None or not twin.layout.is_whole or section.banner is None:
            return None
        (start, op_start, op_end, end, _), shift = twin.layout, length - its_length
        section.layout = Layout(start + shift, op_start + shift, op_end + shift, end + shift, True)
        section.heading = twin.heading
        return twin
