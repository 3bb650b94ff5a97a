"""Brings a unit's tree up to date after an edit, by reading only a run of ops around it.

The run starts two ops before the damage, because an op's end depends on what follows it, and stops at the first old
boundary after the damage. If the run does not end where the old tree expects, the op around it is read instead.
Regions outside the damage are never read again.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from mlird.ir.registry import Registry
from mlird.ir.tree import Alias, Block, Op, Region, Setting, Unit, start_of
from mlird.syntax.aliases import AliasScope
from mlird.syntax.op_body import Interrupted
from mlird.syntax.parser import Parser, Stop
from mlird.syntax.reader import opens_region
from mlird.syntax.scanner import TooDeep
from mlird.syntax.units import brace_balance, with_line_feeds
from mlird.text.buffer import Buffer

_CONTEXT_OPS = 2
_LOOKAHEAD = 2048


@dataclass(frozen=True, slots=True)
class Damage:
    """Whole lines, without the last line break, that were `start:end` and are now `start:end + growth`."""

    start: int
    end: int
    growth: int
    braces: int
    """By how much the balance of braces has changed."""


@dataclass(frozen=True, slots=True)
class Change:
    """`added` now stands at `index` of the block, in place of `removed`."""

    block: Block
    index: int
    removed: list[Op]
    added: list[Op]
    aliases: Mapping[str, Alias]
    """Those that were defined in the text that was read, which may be a little more than `added`."""

    def stretch(self) -> tuple[int, int]:
        """Where the new ops stand in the file, with the blank lines and comments around them."""
        block, after = self.block, self.index + len(self.added)
        start = block.ops[self.index - 1].start + block.ops[self.index - 1].width if self.index else block.start
        end = block.ops[after].start if after < len(block.ops) else _block_end(block)
        return block.region.offset + start, block.region.offset + end


class Reparser:
    """Positions count from the unit's start, in the old text unless they are called new."""

    def __init__(
        self, unit: Unit, buffer: Buffer, registry: Registry, damage: Damage, progress: Callable[[int], None] | None
    ) -> None:
        self.unit, self.buffer, self.registry, self.progress = unit, buffer, registry, progress
        self.start, self.end, self.growth = damage.start - unit.start, damage.end - unit.start, damage.growth
        self.statements_read = 0
        self._widen(damage.braces)

    def run(self) -> Change | None:
        """Changes the tree, or returns None if the whole unit must be read again."""
        try:
            for block, origin in reversed(list(self._enclosing_blocks())):
                if change := self._reparse_in(block, origin):
                    return change
        except Interrupted as interrupted:
            raise interrupted.__cause__ or interrupted from None
        except (TooDeep, RecursionError):
            pass
        return None

    def _widen(self, braces: int) -> None:
        """Adds the places whose reading depended on the damaged text."""
        unit = self.unit
        if unit.balance is not None:
            before, unit.balance = unit.balance, unit.balance + braces
            if unit.doubts and (before > 0, before < 0) != (unit.balance > 0, unit.balance < 0):
                self.start, self.end = min(self.start, min(unit.doubts) - 1), max(self.end, *unit.doubts)
        self.start = max(0, min([self.start, *(start for start, reach in unit.lookaheads if reach >= self.start)]))

    def _enclosing_blocks(self) -> Iterator[tuple[Block, int]]:
        """From the outermost in, the blocks whose ops hold all the damage, each with the start of its region."""
        block, origin = self.unit.root.regions[0].blocks[0], 0
        while True:
            yield block, origin
            index = bisect_right(block.ops, self.start - origin, key=start_of) - 1
            if index < 0:
                return
            base = origin + block.ops[index].start
            for region in block.ops[index].regions:
                origin = base + region.start
                if origin < self.start and self.end < origin + region.width - 1 and region.blocks:
                    break
            else:
                return
            index = bisect_right(region.blocks, self.start - origin, key=start_of) - 1
            block = region.blocks[max(index, 0)]
            if self.start < origin + _body_start(block) or self.end >= origin + _block_end(block):
                return

    def _reparse_in(self, block: Block, origin: int) -> Change | None:
        ops = block.ops
        first = max(bisect_right(ops, self.start - origin, key=start_of) - 1 - _CONTEXT_OPS, 0)
        while first > 0 and not self._starts_line(origin + ops[first].start):
            first -= 1
        last, step = bisect_right(ops, self.end - origin, key=start_of), 1
        while True:
            at_end = last >= len(ops)
            limit = origin + (_block_end(block) if at_end else ops[last].start) + self.growth
            parser, shift, added, stop = self._read(block, origin, first, limit, at_end)
            position = parser.pos + shift
            cut_short = shift + len(parser.text) < self.unit.root.width + self.growth and any(
                reach >= len(parser.text) - 1 for _, reach in parser.source.lookaheads
            )
            if position == limit and not cut_short and self._in_step(block, parser, stop, at_end):
                break
            if at_end or (stop is not Stop.LIMIT and position <= limit and not cut_short):
                return None
            last, step = min(last + step, len(ops)), step * 4
        region = block.region
        if first == 0 and block is region.blocks[0] and region.op.block:
            if not added and last >= len(ops):
                return None
            if region.sniffed and not block.label and not opens_region(self.registry, parser.text, origin - shift):
                return None
        return self._commit(block, origin, first, last, added, parser, shift)

    def _starts_line(self, position: int) -> bool:
        position += self.unit.start
        before = self.buffer.slice(max(position - _LOOKAHEAD, 0), position).rstrip(" \t")
        return before.endswith(("\n", "\r"))

    def _in_step(self, block: Block, parser: Parser, stop: Stop, at_end: bool) -> bool:
        region = block.region
        if not at_end:
            return stop is Stop.LIMIT and parser.column() >= 0
        if region.op.block is None:
            return stop is Stop.UNCLOSED
        return region.closed and stop is Stop.BRACE if block is region.blocks[-1] else stop is Stop.LABEL

    def _read(
        self, block: Block, origin: int, first: int, limit: int, at_end: bool
    ) -> tuple[Parser, int, list[Op], Stop]:
        """Reads from the op at `first` to the new position `limit`. Also gives where the parser's text starts."""
        unit, buffer, setting = self.unit, self.buffer, block.region.setting
        width = unit.root.width + self.growth
        if first:
            resume = buffer.line_start(unit.start + origin + block.ops[first].start) - unit.start - 1
        else:
            resume = origin + _body_start(block) if block.region.op.block else 0
        shift = max(resume - 1, 0)
        end = min(buffer.line_end(unit.start + min(limit + _LOOKAHEAD, width)) - unit.start, width)
        text = with_line_feeds(buffer.slice(unit.start + shift, unit.start + end))
        top = origin + block.ops[first].start if first else resume
        progress = self.progress
        parser = Parser(
            text,
            self.registry,
            AliasScope(unit.aliases, top),
            self._balance,
            progress and (lambda position: progress(unit.start + shift + position)),
            lambda position, setting: self._reusable(position + shift, setting, text, position),
        )
        parser.advance(resume - shift)
        # The first op of a run was accepted by the old parse, and nothing before it has changed.
        follows_indentation = setting.indented and not first
        added, stop = parser.ops(block, origin - shift, follows_indentation, limit - shift + at_end)
        self.statements_read += parser.statements_read
        return parser, shift, added, stop

    def _balance(self) -> int:
        unit = self.unit
        if unit.balance is None:
            pieces = self.buffer.pieces(unit.start, unit.end + self.growth)
            unit.balance = sum(brace_balance(piece) for _, piece in pieces)
        return unit.balance

    def _reusable(self, new_position: int, setting: Setting, text: str, local: int) -> Region | None:
        unit = self.unit
        # A changed signature leaves its body alone, if only the `{` stands on the damaged line.
        on_last_line = self.start <= new_position <= self.end + self.growth
        if on_last_line and text[local + 1 : local + self.end + self.growth - new_position].strip():
            return None
        start = new_position if new_position < self.start else new_position - self.growth
        op = unit.op_at(unit.start + start)
        base = op.offset - unit.start
        region = next((each for each in op.regions if each.width and base + each.start == start), None)
        if region is None or not region.closed or region.setting != setting:
            return None
        end = start + region.width
        if new_position < self.start < end or local + region.width > len(text):
            return None
        if on_last_line and not (region.blocks and start + _first_start(region.blocks[0]) > self.end):
            return None
        if any(start <= place <= end for place in (*unit.doubts, *(origin for origin, _ in unit.lookaheads))):
            return None
        # Whether a brace in the middle of a line closes the region depends on the next line.
        brace = local + region.width - 1
        newline = text.rfind("\n", local, brace)
        return region if newline >= 0 and not text[newline:brace].strip() else None

    def _commit(
        self, block: Block, origin: int, first: int, last: int, added: list[Op], parser: Parser, shift: int
    ) -> Change:
        unit, ops, growth = self.unit, block.ops, self.growth
        start = origin + (ops[first].start if first else _body_start(block) - 1)
        end = origin + (ops[last].start if last < len(ops) else _block_end(block))
        # A doubt at the run's first op was not raised again, and one at its end was.
        unit.doubts = [
            *(place if place <= start else place + growth for place in unit.doubts if not start < place <= end),
            *(place + shift for place in parser.doubts if place + shift > start),
        ]
        unit.lookaheads = [
            *((op, reach) for op, reach in unit.lookaheads if op < start),
            *((op + shift, reach + shift) for op, reach in parser.source.lookaheads),
            *((op + growth, reach + growth) for op, reach in unit.lookaheads if op >= end),
        ]
        kept = 0
        for old, new in zip(ops[first:last], added, strict=False):
            if origin + old.start + old.width >= self.start or not _reads_the_same(old, new):
                break
            kept += 1
        first, added = first + kept, added[kept:]
        removed = ops[first:last]
        ops[first:last] = added
        for op in added:
            _adopt_shared_regions(op)
        if growth:
            _shift_after(block, first + len(added), growth)
        return Change(block, first, removed, added, parser.source.aliases.defined)


def _body_start(block: Block) -> int:
    """Just after its label or the region's `{`, from the region's start."""
    return block.label.start + block.label.width if block.label else 1


def _first_start(block: Block) -> int:
    return block.ops[0].start if block.ops and not block.label else block.start


def _block_end(block: Block) -> int:
    """Where the next label or the `}` stands, from the region's start."""
    region = block.region
    if block is not region.blocks[-1]:
        return region.blocks[bisect_right(region.blocks, block.start, key=start_of)].start
    return region.width - (region.op.block is not None)


def _reads_the_same(old: Op, new: Op) -> bool:
    ours, theirs = old.form, new.form
    same_text = old.start == new.start and old.width == new.width
    return same_text and ours.certain == theirs.certain and not (ours.broken or theirs.broken)


def _adopt_shared_regions(op: Op) -> None:
    for region in op.regions:
        for block in region.blocks:
            members = [block.label, *block.ops] if block.label else block.ops
            if members and members[0].block is not block:
                for member in members:
                    member.block = block
                for argument in block.arguments:
                    argument.block = block
            else:
                for member in block.ops:
                    if member.regions:
                        _adopt_shared_regions(member)


def _shift_after(block: Block | None, index: int, growth: int) -> None:
    """Moves all that follows the op before `index`, in its region and in those around it."""
    while block is not None:
        region = block.region
        for op in block.ops[index:]:
            op.start += growth
        for later in region.blocks[bisect_right(region.blocks, block.start, key=start_of) :]:
            for op in (later.label, *later.ops) if later.label else later.ops:
                op.start += growth
        owner = region.op
        region.width += growth
        owner.width += growth
        _shift_own_text(owner, region, growth)
        block = owner.block
        index = bisect_left(block.ops, owner.start, key=start_of) + 1 if block else 0


def _shift_own_text(op: Op, grown: Region, growth: int) -> None:
    """Ops share a form only if nothing follows their region."""
    form, brace = op.form, grown.start + grown.width - growth - 1
    for region in op.regions:
        if region.start > grown.start:
            region.start += growth
    if op.names is not form.names:
        return
    form.spots[:] = [spot + growth if spot > grown.start else spot for spot in form.spots]
    for mark in form.marks:
        if mark.start >= brace:
            mark.start += growth
            mark.end += growth
