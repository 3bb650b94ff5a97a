"""How a file indents its regions: by what step, and where it follows a custom that MLIR's own layout lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

from mlird.ide.indentation import clear_step
from mlird.ide.mlir.search import LONG_LINE, ops_between
from mlird.ir.tree import Block, Op, Region, Tree
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.indentation import is_indented_as_printed
from mlird.skeleton.patterns import BARE_ID, NOT_CODE
from mlird.skeleton.roles import Role
from mlird.text.buffer import Buffer
from mlird.text.regex import regex

INDENT = regex(r"\ufeff?+([ \t]*+)(?=[^\r\n])")

PRINTED_STEP = "  "

_MOST_BLANKS = 4096
_LARGEST_BY_HAND = 200_000
_WORD_LINE = regex(
    rf"(?:\A|(?<=[^\s,:=(\[{{<])(?<!->))[ \t]*+[\r\n]\s*+(?P<word>{BARE_ID})[ \t]*+(?![=,:])(?=(?P<next>.?))"
)


class Place(NamedTuple):
    """Where a line belongs."""

    head: int | None
    """An offset in the line that it is measured from. None for the left margin."""
    levels: int = 0
    hang: str = ""
    """Blanks that come before the levels."""


MARGIN = Place(None)


def own_indent(analysis: MlirAnalysis) -> str | None:
    def nested() -> Iterator[tuple[str, str]]:
        for chunk in chunks_within(analysis, range(len(buffer))):
            if is_as_printed(analysis, chunk):
                yield from repeat(("", PRINTED_STEP), buffer.line_of(chunk.end) - buffer.line_of(chunk.start))
                continue
            for op, start in ops_of(analysis, analysis.tree_of(chunk)):
                for region in written_regions(op):
                    base = start + region.start
                    outer = _hanging_brace(buffer, start, base, region) or _blanks(buffer, start)
                    for block in region.blocks:
                        above = max(outer, _blanks(buffer, base + block.label.start)) if block.label else outer
                        yield from ((above, _blanks(buffer, base + each.start)) for each in block.ops)

    buffer = analysis.buffer
    return clear_step(nested())


def chunks_within(analysis: MlirAnalysis, within: range) -> Iterator[Chunk]:
    """Those that may be formatted."""
    for chunk in analysis.chunks_between(within.start, within.stop):
        is_wanted = max(within.start, chunk.start) < min(within.stop, chunk.end)
        if is_wanted and chunk.role in (Role.SOURCE, Role.OUTPUT) and not chunk.is_marked_up:
            yield chunk


def is_as_printed(analysis: MlirAnalysis, chunk: Chunk) -> bool:
    """A compiler's output that nobody has touched, which need not be parsed to see that."""
    may_be_printed = chunk.banner is not None or chunk.end - chunk.start > _LARGEST_BY_HAND
    return may_be_printed and is_indented_as_printed(analysis.text_of(chunk))


def ops_of(analysis: MlirAnalysis, tree: Tree) -> Iterator[tuple[Op, int]]:
    return ops_between(analysis, tree.start, tree.end - 1)


def written_regions(op: Op) -> list[Region]:
    """In the order of the text."""
    return sorted((region for region in op.regions if region.width), key=attrgetter("start")) if op.regions else []


class Nesting:
    """A custom counts only where it keeps to the file's own step, which a slip is not likely to do."""

    def __init__(self, buffer: Buffer, own_step: str | None, indent: str) -> None:
        self._buffer = buffer
        self._step = own_step
        self._indent = indent

    def brace_place(self, region: Region, base: int, head: int) -> Place:
        """Of the `}`. If the `{` is on a later line of its op, the region may hang there, as `linalg.reduce` does."""
        brace = _hanging_brace(self._buffer, head, base, region)
        firsts = [each for block in region.blocks[:1] for each in (block.label, *block.ops[:1]) if each]
        if brace and any(self._is_step_in(brace, base + each.start) for each in firsts):
            return Place(head, 0, brace.removeprefix(_blanks(self._buffer, head)))
        return Place(head)

    def block_places(self, block: Block, base: int, brace: Place, holder: Place) -> tuple[Place, Place]:
        """Of its label, and of its ops. `holder` is that of the op around it."""
        assert brace.head is not None
        outer = _blanks(self._buffer, brace.head) + brace.hang
        # Many indent a label, and its ops once more.
        if block.label and block.ops and self._is_step_in(outer, label := base + block.label.start):
            if self._is_step_in(_blanks(self._buffer, label), base + block.ops[0].start):
                return brace._replace(levels=1), brace._replace(levels=2)
        elif holder == MARGIN and not outer and self._is_flat_module(block, base, brace):
            return MARGIN, MARGIN
        return brace, brace._replace(levels=1)

    def heads(self, op: Op, start: int, place: Place) -> dict[int, int]:
        """Its start, and those of the ops that were taken for its later lines, each with where the gap above starts.

        Where ops go without a dialect's prefix, only the indentation tells where an unknown one ends.
        """
        assert op.block is not None
        found, buffer = {start: start}, self._buffer
        if op.form.certain or op.block.region.setting.dialect is not None:
            return found
        if buffer.line_end(start) >= start + op.width:
            return found
        outer = "" if place.head is None else _blanks(buffer, place.head)
        level = outer + place.hang + (self._step or self._indent) * place.levels
        is_misplaced = _blanks(buffer, start) < level
        for low, high in _outside_regions(op, start):
            code = NOT_CODE.sub(_without_comment, buffer.slice(low, min(high, low + LONG_LINE)))
            for line in _WORD_LINE.finditer(code):
                offset = low + line.start("word")
                follows_region = low > start and not code[: line.start("word")].strip()
                is_level = is_misplaced and line["next"] not in ("{", "(", "<") and _blanks(buffer, offset) == level
                if is_level or line["word"] == op.form.name or (follows_region and line["next"] == "@"):
                    found[offset] = low + line.start() + 1
        return found

    def _is_flat_module(self, block: Block, base: int, brace: Place) -> bool:
        """Like a namespace in C++, a module that holds a whole file often leaves its functions at the margin."""
        definition = block.region.op.form.definition
        if definition and "SymbolTable" not in definition.traits:
            return False
        flat = [op for op in block.ops if not _blanks(self._buffer, base + op.start)]
        if 2 * len(flat) <= len(block.ops):
            return False
        count = sum(len(self.heads(op, base + op.start, brace._replace(levels=1))) for op in block.ops)
        members = (op for op in flat if definition or (op.form.symbol and not op.form.result_counts))
        return 2 * len(flat) > count and any(self._indents_inside(op, base + op.start) for op in members)

    def _indents_inside(self, op: Op, start: int) -> bool:
        regions = written_regions(op)
        firsts = [
            start + region.start + each.start for region in regions for block in region.blocks for each in block.ops[:1]
        ]
        second_line = self._buffer.line_of(start) + 1
        if not regions and self._buffer.line_of(start + op.width) >= second_line:
            return self._buffer.slice(at := self._buffer.line_offset(second_line), at + 1) in " \t"
        return any(self._is_step_in("", first) for first in firsts)

    def _is_step_in(self, outer: str, offset: int) -> bool:
        """Whether the text at an offset starts its line, one step deeper than some blanks."""
        line_start = self._buffer.line_start(offset)
        if self._step is None or offset - line_start != len(outer) + len(self._step):
            return False
        return self._buffer.slice(line_start, offset) == outer + self._step


def _blanks(buffer: Buffer, offset: int) -> str:
    """Those that start the line of an offset."""
    start = buffer.line_start(offset)
    found = INDENT.match(buffer.slice(start, min(offset + 1, start + _MOST_BLANKS)))
    return found[1] if found else ""


def _hanging_brace(buffer: Buffer, head: int, base: int, region: Region) -> str | None:
    """The blanks before the `}` of a region that opens on an indented line of its op, if more than the op's."""
    outer, closer = _blanks(buffer, head), base + region.width - 1
    if _blanks(buffer, base) <= outer:
        return None
    brace = _blanks(buffer, closer)
    starts_line = buffer.line_start(closer) + len(brace) == closer
    return brace if starts_line and brace != outer and brace.startswith(outer) else None


def _outside_regions(op: Op, start: int) -> Iterator[tuple[int, int]]:
    low = start
    for region in written_regions(op):
        yield low, start + region.start + 1
        low = start + region.start + region.width
    yield low, start + op.width


def _without_comment(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == '"' else " " * len(found[0])
