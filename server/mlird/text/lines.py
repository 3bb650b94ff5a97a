"""A line's indentation, and new lines that fit in with those around them."""

from __future__ import annotations

from mlird.text.buffer import Buffer

_WIDEST_INDENT = 4096


def indentation_at(buffer: Buffer, offset: int) -> tuple[int, int]:
    """The start and the end of the blanks that begin the line at the offset."""
    start = buffer.line_start(offset)
    head = buffer.slice(start, min(buffer.line_end(offset), start + _WIDEST_INDENT))
    end, line = start + len(head), head.removeprefix("\ufeff")
    return end - len(line), end - len(line.lstrip(" \t"))


def new_line_at(buffer: Buffer, offset: int) -> str:
    """The line break and the indentation that start a line like the one at the offset."""
    start, end = buffer.line_start(offset), buffer.line_end(offset)
    # The last line may have no line break to copy.
    after, before = buffer.slice(end, end + 2), buffer.slice(max(start - 2, 0), start)
    line_break = "\r\n" if (after or before) == "\r\n" else after[:1] or before[-1:] or "\n"
    return line_break + buffer.slice(*indentation_at(buffer, offset))
