"""Recognises a section that repeats an earlier one, as most in a dump do, before it is decoded."""

from __future__ import annotations

from mlird.passes.sections import Section
from mlird.skeleton.layout import Layout
from mlird.text.regex import regex

# Any other line may be shorter once it is clean.
_PLAIN_BANNER = regex(rb"//[ -~]*+(?=\n)")
_LARGEST = 1 << 16
_MOST_KEPT = 4 << 20


class Twins:
    def __init__(self) -> None:
        self._by_body: dict[bytes, tuple[Section, int]] = {}
        """The last section with each text below its banner, and the length of that banner."""
        self.data: dict[Section, bytes] = {}
        """Of those sections, of which any may be compared with the next that differs."""
        self._size = 0

    def twin_of(self, section: Section, data: bytes) -> Section | None:
        """Gives the section what is known of the text of the one that it finds."""
        banner = _PLAIN_BANNER.match(data)
        if banner is None or len(data) > _LARGEST:
            return None
        body = data[(length := banner.end()) :]
        twin, its_length = self._by_body.get(body, (None, 0))
        if twin is not None:
            del self.data[twin]
        elif self._size > _MOST_KEPT:
            self._by_body, self.data, self._size = {}, {}, len(body)
        else:
            self._size += len(body)
        self._by_body[body], self.data[section] = (section, length), data
        if twin is None or (layout := twin.layout) is None or not layout.is_whole or section.banner is None:
            return None
        if shift := length - its_length:
            start, op_start, op_end, end, _ = layout
            layout = Layout(start + shift, op_start + shift, op_end + shift, end + shift, True)
        section.layout, section.heading, section.op_count = layout, twin.heading, twin.op_count
        section.has_error = twin.has_error
        return twin
