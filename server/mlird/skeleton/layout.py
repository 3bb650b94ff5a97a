"""Where the ops are in a section of a dump, found without a look at each line.

MLIR's printer starts each op on a new line and indents it by its depth, in every dialect.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from mlird.skeleton.aliases import PRINTED_VALUE
from mlird.skeleton.code import Span
from mlird.skeleton.logs import borders
from mlird.skeleton.roles import Role
from mlird.skeleton.statements import Heading, Skeleton, Statement
from mlird.skeleton.symbols import Definition, inner_definitions
from mlird.text.regex import regex

_FIRST_COLUMN: Final = regex(r"\n[^ \t\n#!^}\]]")
_PLAIN_OP: Final = regex(r'(?:module|\w++\.[\w.]++)[ (][^\n]*\{\n|"[\w.]++"\(')
_ABOVE_OPS: Final = regex(rf"(?:[ \t]*+(?:[#!]{PRINTED_VALUE}|//.*+|\{{-#.*+)?(?:\n|\Z))*+")
_BELOW_OPS: Final = regex(r"\n(?:#|\{-#)")
_OP_NAME: Final = regex(r'\n[ \t]*+(?:%[^=\n]*+= )?"?(\w++\.[\w.]++).*+')
_INDENT: Final = regex(r"[ \t]*+")


class Layout(NamedTuple):
    """Aliases stand around the op, and log text around those."""

    start: int
    op_start: int
    op_end: int
    end: int
    is_whole: bool
    """False if the op is cut off."""


class Extent(NamedTuple):
    """An op that a pass may run on, from the start of its first line to the start of the line after it."""

    heading: Heading
    start: int
    end: int
    indent: int
    inner: list[Extent]


def layout_of(text: str) -> Layout | None:
    """Of text whose first line is a banner. None if no op follows."""
    start, end = _line_end(text, 0), len(text)
    first = _FIRST_COLUMN.search(text)
    if first is None or not _PLAIN_OP.match(text, first.start() + 1) or _FIRST_COLUMN.search(text, first.end()):
        start, end = _without_log(text, start)
        op_start = _first_op(text, start, end)
    else:
        op_start = first.start() + 1
    if op_start >= end:
        return None
    below = text.find("\n{-#", op_start, end) if text.find("#-}", max(end - 200, op_start), end) >= 0 else -1
    closer = text.rfind(f"\n{text[op_start : _code_start(text, op_start)]}}}", op_start, end if below < 0 else below)
    last_line = op_start if closer < 0 else closer + 1
    op_end = min(_line_end(text, last_line), end)
    last = text[last_line:op_end]
    is_whole = not last.rstrip().endswith("{") and (last.endswith("\n") or (closer >= 0 and not ends_midway(last)))
    return Layout(start, op_start, op_end if is_whole else end, end, is_whole)


def ends_midway(text: str) -> bool:
    """Whether printed IR stops within a line. The last line break may be missing, as it is after a paste."""
    line = text[text.rfind("\n") + 1 :].rstrip()
    return bool(line) and (not line.endswith(("}", ")")) or line.count("(") > line.count(")"))


def layout_of_file(text: str) -> Layout | None:
    """Of IR with no banner."""
    first = _first_op(text, 0, len(text))
    if first == len(text):
        return None
    below = _BELOW_OPS.search(text, max(text.rfind("\n}"), first))
    return Layout(0, first, below.start() + 1 if below else len(text), len(text), True)


def heading_of(text: str, layout: Layout) -> Heading:
    start, end = _code_start(text, layout.op_start), layout.op_end
    body = _line_end(text, start), text.rfind("\n", start, end - 1)
    return Skeleton(text).heading(Statement(start, end, [body] if body[0] < body[1] else [])) or Heading("")


def extents_in(text: str, layout: Layout, heading: Heading) -> list[Extent]:
    """Those inside the section's op. Functions are not entered."""
    if heading.has_signature:
        return []
    skeleton = Skeleton(text, is_printed=True)
    statement = skeleton.statement_from(_code_start(text, layout.op_start), layout.op_end)
    return _extents(text, inner_definitions(skeleton, statement, heading))


def all_extents(extents: list[Extent]) -> Iterator[Extent]:
    """In the order of the text."""
    pending = extents[::-1]
    while pending:
        yield (each := pending.pop())
        pending += reversed(each.inner)


def printed_op_names(text: str, start: int, end: int) -> list[str]:
    """Those that are written with their dialect, in whole lines below the text's first."""
    return _OP_NAME.findall(text, max(start - 1, 0), end)


def printed_without_dialect(text: str, name: str) -> list[int]:
    """Offsets of the ops of a name that take their dialect from the op around them, like `call` in `func.func`."""
    dialect, _, short = name.partition(".")
    if not (dialect == "builtin" or f"{dialect}." in text) or not (f" {short}" in text or f"\n{short}" in text):
        return []
    found, around = [], [(-1, "builtin")]
    for line in re.finditer(rf'\n( *+)(?:%[^=\n]*+= )?"?([\w.]++)(?:(?<=\s{short})|.*+(?<=\{{))', f"\n{text}"):
        while around[-1][0] >= len(line[1]):
            around.pop()
        own = line[2].partition(".")[0] if "." in line[2] else around[-1][1]
        if line[2] == short and own == dialect:
            found.append(line.start(2) - 1)
        around.append((len(line[1]), own))
    return found


def printed_ops_named(text: str, name: str, start: int, end: int) -> Iterator[Statement]:
    """In whole lines. The name may be written without its dialect."""
    skeleton, short = Skeleton(text, is_printed=True), name.partition(".")[2] or name
    while (found := text.find(short, start, end)) >= 0:
        code, start = _code_start(text, text.rfind("\n", 0, found) + 1), _line_end(text, found)
        heading = skeleton.heading(Statement(code, start, []))
        if heading and heading.name in (name, short):
            yield skeleton.statement_from(code, end)


def printed_namesakes(text: str, extent: Extent, symbol: str) -> Iterator[Span]:
    """The lines of the ops directly in another that have a symbol, whatever else they have."""
    skeleton = Skeleton(text, is_printed=True)
    for body in skeleton.statement_from(_code_start(text, extent.start), extent.end).bodies:
        for each in skeleton.statements(body):
            if (heading := skeleton.heading(each)) and heading.symbol == symbol:
                yield text.rfind("\n", 0, each.start) + 1, _line_end(text, each.end - 1)


def frame_of(text: str, extent: Extent) -> tuple[Span, Span]:
    """The lines of an op above its body, and below it."""
    body = _line_end(text, extent.start)
    if text.startswith("^", _code_start(text, body)):
        body = _line_end(text, body)
    return (extent.start, body), (text.rfind("\n", 0, extent.end - 1) + 1, extent.end)


def _extents(text: str, definitions: list[Definition]) -> list[Extent]:
    found = []
    for heading, statement, inner in definitions:
        line = text.rfind("\n", 0, statement.start) + 1
        if _code_start(text, line) == statement.start:
            end = _line_end(text, statement.end - 1)
            found.append(Extent(heading, line, end, statement.start - line, _extents(text, inner) if inner else []))
    return found


def _without_log(text: str, start: int) -> tuple[int, int]:
    found = borders(text, start, len(text), True)
    ends = [*(each.start for each in found[1:]), len(text)]
    for each, end in zip(found, ends, strict=True):
        if each.role is not Role.LOG and _first_op(text, each.start, end) < end:
            return each.start, end
    return len(text), len(text)


def _first_op(text: str, start: int, end: int) -> int:
    found = _ABOVE_OPS.match(text, start, end)
    assert found is not None
    return found.end()


def _code_start(text: str, line: int) -> int:
    found = _INDENT.match(text, line)
    assert found is not None
    return found.end()


def _line_end(text: str, offset: int) -> int:
    """Past the line break."""
    return text.find("\n", offset) + 1 or len(text)
