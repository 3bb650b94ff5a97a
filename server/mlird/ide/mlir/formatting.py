"""Re-indents by nesting. It changes nothing but the blanks at the start of a line."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from operator import itemgetter
from typing import NamedTuple

from mlird.ide.mlir.nesting import (
    INDENT,
    MARGIN,
    PRINTED_STEP,
    Nesting,
    Place,
    chunks_within,
    is_as_printed,
    ops_of,
    own_indent,
    written_regions,
)
from mlird.ide.mlir.search import LONG_LINE
from mlird.ide.mlir.type_hover import type_reader
from mlird.ide.results import Formatting, TextEdit
from mlird.ir.form import Kind, MarkKind
from mlird.ir.tree import Block, Op, Tree
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.scanner import ParseError, Unsupported
from mlird.text.buffer import Buffer
from mlird.text.regex import regex

_LINE = regex(rf"(?:\A|(?<=[\r\n])){INDENT.pattern}")
_DATA_ROW = regex(r"[\[ ]*+-?\d")
_TAB_SIZE = 4
_UNMATCHED = "this part is not formatted, because its braces don't match"


class _Rule(Enum):
    NESTED = "nested"
    """Indented as its place says."""
    CONTINUED = "continued"
    """Moved as far as the first line of its op."""
    KEPT = "kept"


class _Indenting(NamedTuple):
    """How to indent the lines whose text starts at or after `start`, up to the next stretch."""

    start: int
    rule: _Rule
    place: Place = MARGIN


def formatting(analysis: MlirAnalysis, indent: str, within: range) -> Formatting:
    nesting, edits, obstacles = Nesting(analysis.buffer, own_indent(analysis), indent), list[TextEdit](), []
    for chunk in chunks_within(analysis, within):
        if indent == PRINTED_STEP and is_as_printed(analysis, chunk):
            continue
        tree = analysis.tree_of(chunk)
        if (fault := _unmatched_brace(analysis, tree)) is None:
            edits += _edits(analysis.buffer, tree, _indentings(analysis, tree, nesting), indent, within)
        else:
            obstacles.append((fault, _UNMATCHED))
    return Formatting(edits, obstacles)


def _edits(buffer: Buffer, tree: Tree, indentings: list[_Indenting], indent: str, within: range) -> Iterator[TextEdit]:
    starts = [indenting.start for indenting in indentings]
    moved: dict[int, tuple[str, str]] = {}
    table = None
    for start, old in _indents(buffer, tree.start, tree.end):
        text_start, new = start + len(old), old
        indenting = indentings[bisect_right(starts, text_start) - 1]
        if start in within and text_start >= tree.start and indenting.rule is not _Rule.KEPT:
            head, levels, hang = indenting.place
            head_before, head_after = ("", "") if head is None else moved[buffer.line_of(head)]
            if indenting.rule is _Rule.NESTED:
                new = head_after + hang + indent * levels
            elif len(old) < len(head_before) and _DATA_ROW.match(buffer.slice(text_start, text_start + 32)):
                # A table of numbers that starts left of its op does so for room, and all of it stays.
                table = indenting
            elif indenting is not table:
                new = _moved_along(old, head_before, head_after)
        moved[buffer.line_of(start)] = old, new
        if new != old:
            yield TextEdit(start, text_start, new)


def _indents(buffer: Buffer, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Of each line that is not blank."""
    for base, piece in buffer.pieces(buffer.line_start(start), end):
        matches = filter(None, [INDENT.match(piece)]) if len(piece) > LONG_LINE else _LINE.finditer(piece)
        yield from ((base + match.start(1), match[1]) for match in matches)


def _moved_along(blanks: str, op_before: str, op_after: str) -> str:
    if blanks.startswith(op_before):
        return op_after + blanks[len(op_before) :]
    return op_after + " " * (len(blanks.expandtabs(_TAB_SIZE)) - len(op_before.expandtabs(_TAB_SIZE)))


def _indentings(analysis: MlirAnalysis, tree: Tree, nesting: Nesting) -> list[_Indenting]:
    found = [_Indenting(tree.start, _Rule.NESTED)]
    places: dict[Block | None, tuple[Place, Place]] = {}
    for op, start in ops_of(analysis, tree):
        of_label, place = places.get(op.block, (MARGIN, MARGIN))
        heads = nesting.heads(op, start, place)
        for head, gap in heads.items():
            found.append(_Indenting(gap, _Rule.NESTED, of_label if op.form.kind is Kind.LABEL else place))
            found.append(_Indenting(head + 1, _Rule.CONTINUED, Place(head)))
        brace, after = MARGIN, start
        for region in written_regions(op):
            base = start + region.start
            head = max(each for each in heads if each <= base)
            # After `} else {`, a region hangs just where the one before it does.
            if brace.head != head or analysis.buffer.line_end(after) < base:
                brace = nesting.brace_place(region, base, head)
            after = base + region.width
            places.update((block, nesting.block_places(block, base, brace, place)) for block in region.blocks)
            inside = places[region.blocks[0]][1] if region.blocks else brace._replace(levels=1)
            found += [_Indenting(base + 1, _Rule.NESTED, inside), _Indenting(after - 1, _Rule.NESTED, brace)]
            found.append(_Indenting(after, _Rule.CONTINUED, Place(head)))
        for low, high in _opaque_bodies(analysis, op, start):
            head = max(each for each in heads if each <= low)
            found += [_Indenting(low, _Rule.KEPT), _Indenting(high, _Rule.CONTINUED, Place(head))]
        found.append(_Indenting(start + op.width, _Rule.NESTED, place))
    # Of the stretches at one offset the last counts: an op's start or a closing brace, before what just ended there.
    return sorted(found, key=itemgetter(0))


def _unmatched_brace(analysis: MlirAnalysis, tree: Tree) -> int | None:
    """With a brace missing or too many, the nesting is itself a guess from the indentation."""
    for op, start in ops_of(analysis, tree):
        for region in op.regions:
            if not region.closed:
                return start + region.start
        if _is_stray(analysis, op, start):
            return start
    return None


def _is_stray(analysis: MlirAnalysis, op: Op, start: int) -> bool:
    if not op.form.broken:
        return False
    firsts = [start + region.start for region in op.regions if region.width]
    lacks_brace = any(analysis.buffer.slice(first, first + 1) != "{" for first in firsts)
    return lacks_brace or (
        op.form.kind is Kind.JUNK and (op.width > LONG_LINE or analysis.buffer.slice(start, start + 1) == "}")
    )


def _opaque_bodies(analysis: MlirAnalysis, op: Op, start: int) -> Iterator[tuple[int, int]]:
    """MLIR keeps the `<...>` of an unregistered dialect's type or attribute as text, blanks included."""
    buffer, reached = analysis.buffer, 0
    for mark in op.form.marks:
        if mark.kind is not MarkKind.DIALECT_NAME or analysis.registry.dialect_of(mark.value[1:]):
            continue
        low = start + op.place(mark.start)
        if low < reached or buffer.line_end(low) >= start + op.width:
            continue
        text = buffer.slice(low, min(start + op.width, low + LONG_LINE))
        if (opener := re.match(r"[#!][\w$.-]*+(?=<)", text)) is not None:
            reader = type_reader(analysis, text, low)
            with suppress(ParseError, Unsupported):
                reader.advance(opener.end())
                reader.balanced()
                reached = low + reader.end
                yield low + 1, reached
