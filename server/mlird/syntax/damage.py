"""What the edits since the last reading have changed."""

from __future__ import annotations

from typing import NamedTuple

from mlird.text.buffer import Buffer

_LONGEST_INDENT = 200


class Damage(NamedTuple):
    """Whole lines, without the last line break, that were `start:end` of the file and are now `start:end + growth`."""

    start: int
    end: int
    first: int
    last: int
    """Within those lines, only the old characters `first:last` have changed."""
    growth: int = 0
    braces: int = 0
    """By how much the balance of braces has changed."""

    def then(self, later: Damage) -> Damage:
        """Covers this and an edit to the text that it left."""
        return Damage(
            min(self.start, later.start),
            max(self.end, later.end - self.growth),
            min(self.first, later.first),
            max(self.last, later.last - self.growth),
            self.growth + later.growth,
            self.braces + later.braces,
        )


def damage_of(buffer: Buffer, start: int, end: int, text: str) -> Damage:
    """Of an edit that is yet to be made. It has no count of braces."""
    growth = len(text) - (end - start)
    if start > 0 and buffer.slice(end, end + _LONGEST_INDENT).lstrip(" \t").startswith("^"):
        # Whole lines above a label count as typed at the end of the line before them, which spares the label.
        newline = buffer.slice(buffer.line_end(start - 1), start)
        if (
            newline.endswith("\n")
            and (newline + text).endswith(newline)
            and buffer.line_end(end - 1) == end - len(newline)
        ):
            start, end = start - len(newline), end - len(newline)
    return Damage(buffer.line_start(start), max(buffer.line_end(end), end), start, end, growth)
