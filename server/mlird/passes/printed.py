"""What can be told from the bytes of printed IR without reading it line by line.

MLIR's printer starts each op on a new line and indents it by its depth, in every dialect.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from mlird.skeleton.logs import borders
from mlird.skeleton.patterns import STRING
from mlird.skeleton.roles import Role

SYMBOL = rf"(?:[\w$.-]++|{STRING})"
BARE_OPS = r"(?:return|call\w*+|module|func|yield|assign|for|if|switch|verbatim|rewrite|replace|erase)\b"
"""The ops without results that are printed without their dialect. Any other bare word continues an op."""

# The empty group spares a copy of each match, and `.*+` is the quickest way to the next line.
_OP_LINE = re.compile(rf'\n[ \t]*+(?:%[^ ]++(?: %[^ ]++)*+ = |\w++\.\w|"[^"\n]++"\(|{BARE_OPS}).*+()'.encode())
_FIRST_COLUMN = re.compile(rb"\n[^ \t\r\n#!^}]")
_PLAIN_OP = re.compile(rb'(?:module|\w++\.[\w.]++)[ (][^\n]*\{\r?\n|"[\w.]++"\(')
_TOP_OP = re.compile(rb"\n[ \t]*+(?![#!\r\n]|//)")
_FIRST_OP = re.compile(rb"^[ \t]*+(?![#!\r\n]|//|\Z)", re.MULTILINE)
_BELOW_OPS = re.compile(rb"\n(?:#|\{-#)")
_HEADING = re.compile(
    rf'[ \t]*+"?(?P<name>[\w.$]++)(?:(?:[ ]\w++)*+[ ]@(?P<symbol>{SYMBOL})(?P<call>\()?+(?!::))?'.encode()
)
_SYM_NAME = re.compile(rb'\bsym_name = "((?:[^"\\\n]|\\.)*+)"')
_OPENER_OR_CLOSER = re.compile(rb'\n( *+)(?:\}|[a-z"][^\n]*+(?:(?<=\{)|(?<=\{\r)))')
_COUNTING_STEP = 1 << 22


class Heading(NamedTuple):
    name: str
    symbol: str
    """Empty for an op that has none."""

    @property
    def key(self) -> tuple[str, str]:
        """Without the dialect, which is left out in some places."""
        return self.name.rpartition(".")[2], self.symbol

    def __str__(self) -> str:
        return f"{self.name} @{self.symbol}" if self.symbol else self.name


@dataclass(slots=True)
class Extent:
    """An op with a body, from the start of its first line to the start of the line after it."""

    heading: Heading
    start: int
    end: int
    indent: int
    inner: list[Extent] = field(default_factory=list)


class Layout(NamedTuple):
    """Where the IR is in a section's text. Aliases stand around the op, and log text around those."""

    start: int
    op_start: int
    op_end: int
    end: int
    is_whole: bool
    """False if the op is cut off."""


def layout_of(text: bytes) -> Layout | None:
    """Of text whose first line is a banner. None if no op follows."""
    start, end = _line_end(text, 0), len(text)
    first = _FIRST_COLUMN.search(text)
    if first is None or not _PLAIN_OP.match(text, first.start() + 1) or _FIRST_COLUMN.search(text, first.end()):
        start, end = _without_log(text, start)
        first = _TOP_OP.search(text, start - 1, end)
    if first is None or first.start() + 1 >= end:
        return None
    op_start = first.start() + 1
    indent = text[op_start : first.end()] if text[op_start] in b" \t" else b""
    closer = text.rfind(b"\n" + indent + b"}", op_start, end)
    last_line = op_start if closer < 0 else closer + 1
    op_end = min(_line_end(text, last_line), end)
    last = text[last_line:op_end]
    is_whole = not last.rstrip().endswith(b"{") and (closer >= 0 or last.endswith(b"\n"))
    return Layout(start, op_start, op_end if is_whole else end, end, is_whole)


def layout_of_file(text: bytes) -> Layout | None:
    """Of IR with no banner."""
    first = _FIRST_OP.search(text)
    if first is None:
        return None
    below = _BELOW_OPS.search(text, max(text.rfind(b"\n}"), first.start()))
    return Layout(0, first.start(), below.start() + 1 if below else len(text), len(text), True)


def _without_log(text: bytes, start: int) -> tuple[int, int]:
    # In Latin-1, offsets in the string are offsets in the bytes.
    found = borders(text.decode("latin-1"), start, len(text), True)
    ends = [*(each.start for each in found[1:]), len(text)]
    for each, end in zip(found, ends, strict=True):
        if each.role is not Role.LOG and _TOP_OP.search(text, each.start - 1, end - 1):
            return each.start, end
    return len(text), len(text)


def heading_at(text: bytes, start: int, end: int) -> Heading:
    """Of the op between two offsets."""
    head = _HEADING.match(text, start, end)
    if head is None:
        return Heading("", "")
    symbol = head["symbol"]
    if symbol is None and text.startswith(b'"', head.end()):
        last_line = max(text.rfind(b"\n", start, end - 1), start)
        named = _SYM_NAME.search(text, start, _line_end(text, start)) or _SYM_NAME.search(text, last_line, end)
        symbol = named and named[1]
    name = head["name"].decode()
    return Heading("builtin.module" if name == "module" else name, (symbol or b"").strip(b'"').decode(errors="replace"))


def ops_inside(text: bytes, start: int, end: int) -> list[Extent]:
    """The ops that a pass may run on, inside the op between two offsets. Functions are not entered."""
    top: list[Extent] = []
    opened: list[Extent] = []
    position = start
    while found := _OPENER_OR_CLOSER.search(text, position, end):
        line, indent, position = found.start() + 1, len(found[1]), found.end()
        if text[line + indent] == ord("}"):
            line_end = _line_end(text, line)
            if opened and opened[-1].indent == indent and not text[line:line_end].rstrip().endswith(b"{"):
                op = opened.pop()
                op.end, op.heading = line_end, heading_at(text, op.start, line_end)
                (opened[-1].inner if opened else top).append(op)
            continue
        head = _HEADING.match(text, line, position)
        is_function = head is not None and (head["call"] is not None or head["name"].endswith(b"func"))
        if head is not None and (is_function or text.find(b"%", line, position) < 0):
            opened.append(Extent(Heading("", ""), line, line, indent))
        if is_function:
            position = max(text.find(b"\n" + found[1] + b"}", position, end), position)
    return top


def count_ops(text: bytes, start: int, end: int) -> int:
    """In whole lines."""
    if start == 0:
        return count_ops(b"\n" + text[:end], 1, end + 1)
    count = 0
    while start < end:
        stop = min(_line_end(text, start + _COUNTING_STEP), end)
        count += len(_OP_LINE.findall(text, start - 1, stop - 1))
        start = stop
    return count


def count_lines(text: bytes) -> int:
    """Twice as fast as `bytes.count`, which looks at each byte by itself."""
    return len(text) - len(text.replace(b"\n", b""))


def _line_end(text: bytes, offset: int) -> int:
    """Past the line break."""
    return text.find(b"\n", offset) + 1 or len(text)
