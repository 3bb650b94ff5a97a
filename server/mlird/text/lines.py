"""New lines that fit in with those around them."""

from __future__ import annotations

from mlird.text.buffer import Buffer

_WIDEST_INDENT = 4096


def new_line_at(buffer: Buffer, offset: int) -> str:
    """The line break and the indentation that start a line like the one at the offset."""
    start, end = buffer.line_start(offset), buffer.line_end(offset)
    # The last line may have no line break to copy.
    breaks = buffer.slice(end, end + 2) or buffer.slice(max(start - 2, 0), start)
    line = buffer.slice(start, min(end, start + _WIDEST_INDENT)).removeprefix("\ufeff")
    return ("\r\n" if breaks == "\r\n" else "\n") + line[: len(line) - len(line.lstrip(" \t"))]
