"""Finds ops and uses without a walk over the whole tree, and without reading through large literals."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from mlird.ide.mlir.cursor import Name, Role, declaration_of, names_in
from mlird.ir.tree import Argument, Op, Region, start_of
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import region_of
from mlird.text.buffer import Buffer
from mlird.text.lines import indentation_at

EVERYWHERE = (0, sys.maxsize)
LONG_LINE = 40_000
"""A piece of the buffer that is longer than this is one line, and most of it is a literal."""


def ops_between(analysis: MlirAnalysis, start: int, end: int) -> Iterator[tuple[Op, int]]:
    """The ops and labels that overlap a range, each with its offset, in the order of the text."""
    for chunk in analysis.chunks_between(start, end):
        # A chunk that is only touched may be a large one that has no tree.
        if start < end and (chunk.start == end or chunk.end == start):
            continue
        tree = analysis.tree_of(chunk)
        pending = [_children(tree.root, tree.start, start, end)]
        while pending:
            for entry in pending[-1]:
                yield entry
                if entry[0].regions:
                    pending.append(_children(*entry, start, end))
                    break
            else:
                pending.pop()


def _children(op: Op, offset: int, start: int, end: int) -> Iterator[tuple[Op, int]]:
    # The text may write regions in another order than that of the generic form.
    for region in sorted(op.regions, key=start_of):
        base, blocks = offset + region.start, region.blocks
        low, high = start - base, end - base
        if low > region.width:
            continue
        for block in blocks[max(bisect_right(blocks, low, key=start_of) - 1, 0) : _after(region, high)]:
            if block.label and block.label.start + block.label.width >= low:
                yield block.label, base + block.label.start
            ops = block.ops
            for inner in ops[max(bisect_right(ops, low, key=start_of) - 1, 0) : bisect_right(ops, high, key=start_of)]:
                if inner.start + inner.width >= low:
                    yield inner, base + inner.start


def _after(region: Region, offset: int) -> int:
    return bisect_right(region.blocks, offset, key=start_of)


def op_at_cursor(analysis: MlirAnalysis, offset: int) -> Op:
    """A line's indentation counts as a part of the op after it."""
    return analysis.op_at(max(offset, indentation_at(analysis.buffer, offset)[1]))


def lines_between(buffer: Buffer, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The pieces of the whole lines that a range touches. A very long line comes as it is stored, not as a copy."""
    return buffer.pieces(buffer.line_start(start), buffer.line_offset(buffer.line_of(end) + 1))


def ops_matching(
    analysis: MlirAnalysis, pattern: re.Pattern[str], clues: Sequence[str], start: int, end: int
) -> Iterator[Op]:
    """Each op in a range whose own text may match, once. Those on a very long line are given unread.

    Every match holds one of the clues, which are far quicker to look for.
    """
    seen = set[Op]()
    for base, piece in lines_between(analysis.buffer, start, end):
        if len(piece) > LONG_LINE:
            found = (op for op, _ in ops_between(analysis, base, base + len(piece)))
        elif any(clue in piece for clue in clues):
            found = (analysis.op_at(base + match.start()) for match in pattern.finditer(piece))
        else:
            continue
        for op in found:
            if op not in seen and op.block:
                seen.add(op)
                yield op


def spellings(analysis: MlirAnalysis, role: Role, text: str, start: int, end: int) -> Iterator[Name]:
    """Each place in a range where a name is written, whatever it means there."""
    clues = (text[1:], "\\") if role is Role.SYMBOL else (text[0],)
    for op in ops_matching(analysis, pattern_for(role, text), clues, start, end):
        yield from (each for each in names_in(op, role) if start <= each.start < end and each.text == text)


def occurrences(analysis: MlirAnalysis, declaration: Name, within: tuple[int, int] = EVERYWHERE) -> Iterator[Name]:
    """The declaration and all its uses. For `%x:2`, those of both results."""
    start, end = scope_of(analysis, declaration)
    found = spellings(analysis, declaration.role, declaration.text, max(start, within[0]), min(end, within[1]))
    return (each for each in found if means(analysis, each, declaration))


def means(analysis: MlirAnalysis, name: Name, declaration: Name) -> bool:
    if name.role is Role.VALUE:
        value = name.value
        return value is not None and value.holder is declaration.op and value.slot == declaration.part
    return declaration.is_same(declaration_of(analysis, name))


def scope_of(analysis: MlirAnalysis, declaration: Name) -> tuple[int, int]:
    """The stretch of text that can refer to a declaration."""
    op, value = declaration.op, declaration.value
    if value and isinstance(value.owner, Argument) and op.regions:
        return op.offset, op.offset + op.width
    region = region_of(value.owner) if value else op.block.region if op.block else None
    if region and declaration.role in (Role.VALUE, Role.BLOCK):
        return region.offset, region.offset + region.width
    tree = analysis.tree_at(declaration.start)
    return tree.start, tree.end


def pattern_for(role: Role, text: str) -> re.Pattern[str]:
    if role is Role.SYMBOL:
        # A quoted name may be spelled with escapes, and a name in a string has no `@`.
        name = re.escape(text[1:])
        return re.compile(rf'@(?:{name}(?![\w$.])|")|"(?:{name}"|[^"\\\n]{{0,200}}+\\)', re.ASCII)
    return re.compile(re.escape(text) + ("(?![0-9])" if text[1:].isdigit() else r"(?![\w$])"), re.ASCII)
