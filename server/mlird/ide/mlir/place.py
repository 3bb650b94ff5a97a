"""Where the cursor stands while the user types: in which block, in which op, and after what."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from mlird.ir.tree import Block, Op, Region, start_of
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import NOT_CODE, STRING, SUFFIX_ID
from mlird.text.regex import regex

REACH = 2_000
"""How much text around the cursor is looked at."""
TOKEN = regex(rf"{NOT_CODE.pattern}|->|>=|%{SUFFIX_ID}(?:#[0-9]++)?|[\^#!]{SUFFIX_ID}|@?[\w$.]++|\S")
OPENERS = frozenset("([{<")
CLOSERS = frozenset(")]}>")

_WORD = regex(r"\A[!#]?[\w$.]*+")


@dataclass(slots=True)
class Place:
    region: Region
    block: Block | None
    """None in an empty region."""
    op: Op | None
    """The op whose own text the cursor is in, or goes on from."""
    position: int
    """Counted from the start of the region: that of the op, or else of the cursor."""


class Bracket(NamedTuple):
    opener: int
    """Its place among the tokens."""
    commas: int


def place_at(analysis: MlirAnalysis, offset: int) -> Place:
    tree = analysis.tree_at(offset)
    region, base = tree.root.regions[0], tree.start
    while True:
        position = offset - base
        if not region.blocks:
            return Place(region, None, None, position)
        block = region.blocks[max(bisect_right(region.blocks, position, key=start_of) - 1, 0)]
        index = bisect_right(block.ops, position, key=start_of)
        op = block.ops[index - 1] if index else block.label
        if op is None or op.start > position:
            return Place(region, block, None, position)
        inner = next((each for each in op.regions if _holds(each, base + op.start, offset)), None)
        if inner is None:
            is_in_op = _goes_on(analysis, op, base + op.start, offset)
            return Place(region, block, op if is_in_op else None, op.start if is_in_op else position)
        region, base = inner, base + op.start + inner.start


def _holds(region: Region, op_start: int, offset: int) -> bool:
    start, definition = op_start + region.start, region.op.form.definition
    if not region.width or offset <= start or (region.sniffed and definition and not definition.regions):
        return False
    return offset < start + region.width or not region.closed


def _goes_on(analysis: MlirAnalysis, op: Op, start: int, offset: int) -> bool:
    buffer, end = analysis.buffer, start + op.width
    if offset <= end or buffer.line_start(offset) <= end:
        return True
    return op.form.broken and offset - buffer.line_start(offset) > start - buffer.line_start(start)


def starts_next_op(analysis: MlirAnalysis, op: Op, offset: int) -> bool:
    """Whether the cursor's line is a new op, which a broken or unknown op above it has taken for its own text."""
    buffer, line = analysis.buffer, line_before(analysis, offset)
    indent, home = len(line) - len(line.lstrip()), buffer.line_start(op.offset)
    if (
        op.form.certain
        or buffer.line_start(offset) == home
        or indent > op.offset - home
        or line.lstrip()[:1] in CLOSERS
    ):
        return False
    return not open_brackets(tokens_before(analysis, op, buffer.line_start(offset)))


def line_before(analysis: MlirAnalysis, offset: int) -> str:
    return analysis.buffer.slice(max(analysis.buffer.line_start(offset), offset - REACH), offset)


def text_around(analysis: MlirAnalysis, start: int) -> str:
    """The text near a word that is being typed, without that word."""
    buffer = analysis.buffer
    return buffer.slice(max(start - 2 * REACH, 0), start) + _WORD.sub("", buffer.slice(start, start + REACH))


def token_at(analysis: MlirAnalysis, offset: int) -> tuple[int, str] | None:
    """The token, string or comment that holds the cursor, after its offset."""
    buffer, base = analysis.buffer, offset - len(line_before(analysis, offset))
    tokens = TOKEN.finditer(buffer.slice(base, min(buffer.line_end(offset), offset + REACH)))
    token = next((each for each in tokens if offset < base + each.end()), None)
    return (base + token.start(), token[0]) if token and base + token.start() <= offset else None


def open_text(line: str) -> str:
    """The comment or the unclosed string that a line ends in; else nothing."""
    last = [match[0] for match in NOT_CODE.finditer(line) if match.end() == len(line)]
    return last[0] if last and (last[0][0] == "/" or not re.fullmatch(STRING, last[0])) else ""


def tokens_before(analysis: MlirAnalysis, op: Op, offset: int) -> list[str]:
    """Those of the op's own text, from its name up to the cursor."""
    return [token for token in TOKEN.findall(text_before(analysis, op, offset)) if not token.startswith("//")]


def text_before(analysis: MlirAnalysis, op: Op, offset: int) -> str:
    """The op's own text from its name up to the cursor. Each region gives just its braces."""
    buffer, base = analysis.buffer, op.offset
    start, parts = op.span()[1], []
    for region in sorted(op.regions, key=start_of):
        if region.width and base + region.start + region.width <= offset:
            opener = base + region.start
            parts += [buffer.slice(max(start, opener - REACH), opener), "{}"]
            start = opener + region.width
    parts.append(buffer.slice(max(start, offset - REACH), offset))
    return "".join(parts)


def open_brackets(tokens: list[str]) -> list[Bracket]:
    """From the outside in, the brackets that are still open after these tokens."""
    brackets: list[Bracket] = []
    for index, token in enumerate(tokens):
        if token in OPENERS:
            brackets.append(Bracket(index, 0))
        elif brackets and token in CLOSERS:
            brackets.pop()
        elif brackets and token == ",":
            brackets[-1] = Bracket(brackets[-1].opener, brackets[-1].commas + 1)
    return brackets
