"""Re-indents by nesting. It changes nothing but the blanks at the start of a line."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from operator import itemgetter
from typing import NamedTuple

from mlird.ide.mlir.search import LONG_LINE, ops_between
from mlird.ide.mlir.type_hover import type_reader
from mlird.ide.results import FormattingOptions, TextEdit
from mlird.ir.form import Kind, MarkKind
from mlird.ir.tree import Op, Unit
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.roles import Role
from mlird.syntax.scanner import ParseError, Unsupported
from mlird.text.buffer import Buffer

_INDENT = re.compile(r"\ufeff?+([ \t]*+)(?=[^\r\n])")
_LINE = re.compile(rf"(?:\A|(?<=[\r\n])){_INDENT.pattern}")


class _Rule(Enum):
    NESTED = "nested"
    """Indented by its depth."""
    CONTINUED = "continued"
    """Moved as far as the first line of its op."""
    KEPT = "kept"


class _Stretch(NamedTuple):
    """How to indent the lines whose text starts at or after `start`, up to the next stretch."""

    start: int
    rule: _Rule
    depth: int = 0
    op_start: int = 0


def formatting(analysis: MlirAnalysis, options: FormattingOptions) -> list[TextEdit]:
    buffer, edits = analysis.buffer, []
    chunks = analysis.chunks_between(options.within.start, options.within.stop)
    stretches = [each for chunk in chunks for each in _stretches(analysis, analysis.unit_of(chunk), options.within)]
    starts = [stretch.start for stretch in stretches]
    moved: dict[int, tuple[str, str]] = {}
    for start, old in _indents(buffer, chunks[0].start, chunks[-1].end):
        stretch, new = stretches[bisect_right(starts, start + len(old)) - 1], old
        rule = stretch.rule if start in options.within else _Rule.KEPT
        if rule is _Rule.NESTED:
            new = options.indent * stretch.depth
        elif rule is _Rule.CONTINUED:
            new = _moved_along(old, *moved[buffer.line_of(stretch.op_start)], options.tab_size)
        moved[buffer.line_of(start)] = old, new
        if new != old:
            edits.append(TextEdit(start, start + len(old), new))
    return edits


def _indents(buffer: Buffer, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Of each line that is not blank."""
    for base, piece in buffer.pieces(buffer.line_start(start), end):
        matches = filter(None, [_INDENT.match(piece)]) if len(piece) > LONG_LINE else _LINE.finditer(piece)
        yield from ((base + match.start(1), match[1]) for match in matches)


def _moved_along(indent: str, op_before: str, op_after: str, tab_size: int) -> str:
    if indent.startswith(op_before):
        return op_after + indent[len(op_before) :]
    return op_after + " " * (len(indent.expandtabs(tab_size)) - len(op_before.expandtabs(tab_size)))


def _stretches(analysis: MlirAnalysis, unit: Unit, within: range) -> list[_Stretch]:
    if unit.end <= within.start or within.stop <= unit.start or not unit.is_mlir or unit.role is Role.FRAGMENT:
        return [_Stretch(unit.start, _Rule.KEPT)]
    found = [_Stretch(unit.start, _Rule.NESTED)]
    for op, start in ops_between(analysis, unit.start, unit.end - 1):
        assert op.block is not None
        # With a brace missing or too many, the nesting is itself a guess from the indentation.
        if any(not region.closed for region in op.regions) or _is_stray(analysis, op, start):
            return [_Stretch(unit.start, _Rule.KEPT)]
        depth = op.block.region.setting.depth
        continued = _Stretch(start + 1, _Rule.CONTINUED, depth, start)
        found += [_Stretch(start, _Rule.NESTED, depth - (op.form.kind is Kind.LABEL)), continued]
        for region in op.regions:
            if region.width:
                opener, after = start + region.start, start + region.start + region.width
                found += [_Stretch(opener + 1, _Rule.NESTED, depth + 1), _Stretch(after - 1, _Rule.NESTED, depth)]
                found.append(continued._replace(start=after))
        for low, high in _opaque_bodies(analysis, op, start):
            found += [_Stretch(low, _Rule.KEPT), continued._replace(start=high)]
        found.append(_Stretch(start + op.width, _Rule.NESTED, depth))
    # Of the stretches at one offset the last counts: an op's start or a closing brace, before what just ended there.
    return sorted(found, key=itemgetter(0))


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
