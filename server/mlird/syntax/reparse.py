"""Brings a chunk's tree up to date after an edit, by reading only a run of ops around it.

The run starts two ops before the damage, because an op's end depends on what follows it, and stops at the first old
boundary after the damage. If the run does not end where the old tree expects, the op around it is read instead.
Regions outside the damage are never read again.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple, NewType

from mlird.ir.tree import Alias, Block, Op, Region, Setting, Tree, shift_after, start_of
from mlird.skeleton.cleaning import with_line_feeds
from mlird.skeleton.code import brace_balance
from mlird.syntax.aliases import AliasScope
from mlird.syntax.damage import Damage
from mlird.syntax.models import Library
from mlird.syntax.op_body import Interrupted
from mlird.syntax.parser import Parser
from mlird.syntax.reader import opens_region
from mlird.syntax.recovery import Stop
from mlird.syntax.scanner import TooDeep
from mlird.text.buffer import Buffer

Old = NewType("Old", int)
"""From the chunk's start, in the text that the tree was read from."""
New = NewType("New", int)
"""From the chunk's start, in the edited text. Up to the damage it equals `Old`; after it, `Old` plus the growth."""
Local = NewType("Local", int)
"""From the start of the window of edited text that a run's parser sees."""
InRegion = NewType("InRegion", int)
"""From a region's `{`, as the tree stores the start of an op."""

_CONTEXT_OPS = 2
_LOOKAHEAD = 2048


@dataclass(frozen=True, slots=True)
class Change:
    """`added` now stands at `index` of the block, in place of `removed`."""

    block: Block
    index: int
    removed: list[Op]
    added: list[Op]
    aliases: Mapping[str, Alias]
    """Those that were defined in the text that was read, which may be a little more than `added`."""
    removed_blocks: Sequence[Block] = ()
    added_blocks: Sequence[Block] = ()
    """Likewise, of the blocks that follow it."""

    def span(self) -> tuple[int, int]:
        """Where the new ops stand in the file, with the blank lines and comments around them."""
        block, after = self.block, self.index + len(self.added)
        start = block.ops[self.index - 1].start + block.ops[self.index - 1].width if self.index else block.start
        end = block.ops[after].start if after < len(block.ops) else _block_end([block, *self.added_blocks][-1])
        return block.region.offset + start, block.region.offset + end


class _Site(NamedTuple):
    """A block of the old tree, and where its region starts."""

    block: Block
    origin: Old
    holds_damage: bool = True
    """Otherwise the damage starts in it, and goes on to the label after it."""

    def old(self, position: InRegion) -> Old:
        return Old(self.origin + position)

    def op_start(self, index: int) -> Old:
        """Past the last op, the block's end."""
        ops = self.block.ops
        return self.old(InRegion(ops[index].start) if index < len(ops) else _block_end(self.block))

    def ops_up_to(self, position: Old) -> int:
        """How many of the block's ops start no later."""
        return bisect_right(self.block.ops, position - self.origin, key=start_of)


@dataclass(slots=True)
class _Window:
    """The edited text that one run reads."""

    start: New
    text: str
    reused: list[tuple[Old, Old]] = field(default_factory=list)
    """The regions in it that were taken from the old tree."""

    def new(self, position: int) -> New:
        """Of a position that the parser gives."""
        return New(self.start + position)

    def local(self, position: New) -> Local:
        return Local(position - self.start)


class Reparser:
    def __init__(
        self, tree: Tree, buffer: Buffer, library: Library, damage: Damage, progress: Callable[[int], None] | None
    ) -> None:
        self.tree, self.buffer, self.library, self.progress = tree, buffer, library, progress
        self.start, self.end = Old(damage.start - tree.start), Old(damage.end - tree.start)
        self.first, self.last = Old(damage.first - tree.start), Old(damage.last - tree.start)
        self.growth = damage.growth
        self.statements_read = 0
        self._widen(damage.braces)

    def run(self) -> Change | None:
        """Changes the tree, or returns None if the whole chunk must be read again."""
        try:
            for site in reversed(list(self._enclosing_blocks())):
                if change := (site.holds_damage and self._reparse_in(site)) or self._reparse_blocks(site):
                    return change
        except Interrupted as interrupted:
            raise interrupted.__cause__ or interrupted from None
        except (TooDeep, RecursionError):
            pass
        return None

    def _before(self, position: Old) -> New:
        """Of a place before the damage."""
        return New(position)

    def _after(self, position: Old) -> New:
        """Of a place after the damage."""
        return New(position + self.growth)

    def _in_file(self, position: New) -> int:
        return self.tree.start + position

    def _widen(self, braces: int) -> None:
        """Adds the places whose reading depended on the damaged text."""
        tree = self.tree
        if tree.balance is not None:
            before, tree.balance = tree.balance, tree.balance + braces
            if tree.doubts and (before > 0, before < 0) != (tree.balance > 0, tree.balance < 0):
                self._include(Old(min(tree.doubts) - 1))
                self._include(Old(max(tree.doubts) + 1))
        for start in [start for start, reach in tree.lookaheads if start < self.first and reach >= self.start]:
            self._include(Old(start))

    def _include(self, position: Old) -> None:
        position = Old(max(position, 0))
        self.start, self.first = min(self.start, position), min(self.first, position)
        self.end, self.last = max(self.end, position), max(self.last, position)

    def _enclosing_blocks(self) -> Iterator[_Site]:
        """From the outermost in, the blocks whose ops hold all the damage."""
        site = _Site(self.tree.root.regions[0].blocks[0], Old(0))
        while True:
            yield site
            index = site.ops_up_to(self.start) - 1
            if index < 0:
                return
            for region in site.block.ops[index].regions:
                origin = Old(site.op_start(index) + region.start)
                end = self.last if region.closed else self.end + 1
                if origin < self.start and end < origin + region.width and region.blocks:
                    break
            else:
                return
            index = bisect_right(region.blocks, self.start - origin, key=start_of) - 1
            site = _Site(block := region.blocks[max(index, 0)], origin)
            if self.start < site.old(_body_start(block)):
                if index > 0 and self.start >= site.old(_body_start(region.blocks[index - 1])):
                    yield _Site(region.blocks[index - 1], origin, False)
                return
            if block is not region.blocks[-1] and self.end >= site.old(_block_end(block)):
                yield site._replace(holds_damage=False)
                return

    def _first_op(self, site: _Site) -> int:
        first = max(site.ops_up_to(self.start) - 1 - _CONTEXT_OPS, 0)
        while first > 0 and not self._starts_line(self._before(site.op_start(first))):
            first -= 1
        return first

    def _reparse_in(self, site: _Site) -> Change | None:
        block, count, first = site.block, len(site.block.ops), self._first_op(site)
        last, step = site.ops_up_to(self.end), 1
        while True:
            at_end, limit = last >= count, self._after(site.op_start(last))
            parser, window, added, stop = self._read(site, first, limit, at_end)
            position = window.new(parser.pos)
            cut_short = self._is_cut_short(parser, window)
            if position == limit and not cut_short and self._in_step(block, parser, stop, at_end):
                break
            if at_end or (stop is not Stop.LIMIT and position <= limit and not cut_short):
                return None
            last, step = min(last + step, count), step * 4
        region = block.region
        if first == 0 and block is region.blocks[0] and region.op.block:
            if not added and last >= count:
                return None
            opener = window.local(self._before(site.origin))
            if region.sniffed and not block.label and not opens_region(parser.source.registry, window.text, opener):
                return None
        self._move_dependencies(site, first, site.op_start(last), parser, window)
        return self._commit(site, first, last, added, parser)

    def _reparse_blocks(self, site: _Site) -> Change | None:
        """Reads to the end of the block in which the damage ends, so that labels may come and go."""
        block, first, region = site.block, self._first_op(site), site.block.region
        if region.op.block is None or not region.closed or not (first or block.label):
            return None
        blocks = region.blocks
        low = bisect_right(blocks, block.start, key=start_of)
        high = max(bisect_right(blocks, self.end - site.origin, key=start_of), low)
        end = site.old(_block_end(blocks[high - 1]))
        parser, window, added, stop = self._read(site, first, self._after(end), True)
        limit, following = window.local(self._after(end)), []
        origin = window.local(self._before(site.origin))
        while stop is Stop.LABEL and parser.pos < limit:
            following.append(parser.labelled_block(region, origin))
            following[-1].ops, stop = parser.ops(following[-1], origin, region.setting.indented, limit + 1)
        self.statements_read += sum(len(each.ops) + 1 for each in following)
        is_in_step = parser.pos == limit and self._in_step(blocks[high - 1], parser, stop, True)
        if not is_in_step or self._is_cut_short(parser, window):
            return None
        self._move_dependencies(site, first, end, parser, window)
        if self.growth:
            shift_after(blocks[high - 1], len(blocks[high - 1].ops), self.growth)
        removed, removed_blocks = block.ops[first:], blocks[low:high]
        block.ops[first:], blocks[low:high] = added, following
        for op in chain(added, *(each.ops for each in following)):
            _adopt_shared_regions(op)
        return Change(block, first, removed, added, {}, removed_blocks, following)

    def _is_cut_short(self, parser: Parser, window: _Window) -> bool:
        """Whether an attempt has read to the window's end, where the chunk goes on."""
        return window.new(len(window.text)) < self._after(Old(self.tree.root.width)) and any(
            reach >= len(window.text) - 1 for _, reach in parser.source.lookaheads
        )

    def _starts_line(self, position: New) -> bool:
        offset = self._in_file(position)
        return self.buffer.slice(max(offset - _LOOKAHEAD, 0), offset).rstrip(" \t").endswith(("\n", "\r"))

    def _in_step(self, block: Block, parser: Parser, stop: Stop, at_end: bool) -> bool:
        region = block.region
        if not at_end:
            return stop is Stop.LIMIT and parser.column() >= 0
        if region.op.block is None:
            return stop is Stop.UNCLOSED
        return region.closed and stop is Stop.BRACE if block is region.blocks[-1] else stop is Stop.LABEL

    def _read(self, site: _Site, first: int, limit: New, at_end: bool) -> tuple[Parser, _Window, list[Op], Stop]:
        """Reads from the op at `first` to the limit."""
        tree, buffer, block, progress = self.tree, self.buffer, site.block, self.progress
        if first:
            top = self._before(site.op_start(first))
            resume = New(buffer.line_start(self._in_file(top)) - tree.start - 1)
        else:
            top = resume = self._before(site.old(_body_start(block))) if block.region.op.block else New(0)
        start, chunk_end = New(max(resume - 1, 0)), tree.end + self.growth
        end = min(buffer.line_end(min(self._in_file(limit) + _LOOKAHEAD, chunk_end)), chunk_end)
        window = _Window(start, with_line_feeds(buffer.slice(self._in_file(start), end)))
        parser = Parser(
            window.text,
            self.library,
            AliasScope(tree.aliases, top),
            self._balance,
            progress and (lambda position: progress(self._in_file(window.new(position)))),
            lambda _, position, setting: self._reusable(window, Local(position), setting),
        )
        parser.advance(window.local(resume))
        # The first op of a run was accepted by the old parse, and nothing before it has changed.
        follows_indentation = block.region.setting.indented and not first
        origin = window.local(self._before(site.origin))
        added, stop = parser.ops(block, origin, follows_indentation, window.local(limit) + at_end)
        self.statements_read += parser.statements_read
        return parser, window, added, stop

    def _balance(self) -> int:
        tree = self.tree
        if tree.balance is None:
            pieces = self.buffer.pieces(tree.start, tree.end + self.growth)
            tree.balance = sum(brace_balance(piece) for _, piece in pieces)
        return tree.balance

    def _reusable(self, window: _Window, opener: Local, setting: Setting) -> Region | None:
        """The old region whose `{` this is, if the damage has left it alone."""
        tree, text, position = self.tree, window.text, window.new(opener)
        is_before = position < self._before(self.start)
        # A changed signature leaves its body alone, if only the `{` stands on the damaged line.
        on_last_line = not is_before and position <= self._after(self.end)
        if on_last_line and text[opener + 1 : window.local(self._after(self.end))].strip():
            return None
        start = Old(position if is_before else position - self.growth)
        op = tree.op_at(tree.start + start)
        base = op.offset - tree.start
        region = next((each for each in op.regions if each.width and base + each.start == start), None)
        if region is None or not region.closed or region.setting != setting:
            return None
        end = Old(start + region.width)
        if (is_before and self.first < end) or opener + region.width > len(text):
            return None
        if on_last_line and not (region.blocks and start + _first_start(region.blocks[0]) > self.end):
            return None
        if any(start <= origin < end <= reach for origin, reach in tree.lookaheads):
            return None
        # Whether a brace in the middle of a line closes the region depends on the next line.
        closer = Local(opener + region.width - 1)
        newline = text.rfind("\n", opener, closer)
        if newline < 0 or text[newline:closer].strip():
            return None
        window.reused.append((start, end))
        return region

    def _move_dependencies(self, site: _Site, first: int, end: Old, parser: Parser, window: _Window) -> None:
        """The run's doubts and lookaheads replace the old ones there, but for those in regions that it did not read."""
        tree = self.tree
        start = site.op_start(first) if first else Old(site.old(_body_start(site.block)) - 1)

        def is_reused(place: int) -> bool:
            return any(low < place < high for low, high in window.reused)

        def shift(place: int) -> int:
            return self.growth if place >= self.last and place > start else 0

        # A doubt at the run's first op was not raised again, and one at its end was.
        doubts = {place + shift(place) for place in tree.doubts if not start < place <= end or is_reused(place)}
        tree.doubts = [*doubts.union(place for place in map(window.new, parser.recovery.doubts) if place > start)]
        lookaheads = {
            (op + shift(op), reach + shift(op))
            for op, reach in tree.lookaheads
            if not start <= op < end or is_reused(op)
        }
        tree.lookaheads = [
            *lookaheads.union((window.new(op), window.new(reach)) for op, reach in parser.source.lookaheads)
        ]

    def _commit(self, site: _Site, first: int, last: int, added: list[Op], parser: Parser) -> Change:
        block, ops, kept = site.block, site.block.ops, 0
        for old, new in zip(ops[first:last], added, strict=False):
            if site.old(InRegion(old.start + old.width)) > self.first or not _reads_the_same(old, new):
                break
            kept += 1
        first, added = first + kept, added[kept:]
        removed = ops[first:last]
        ops[first:last] = added
        for op in added:
            _adopt_shared_regions(op)
        if self.growth:
            shift_after(block, first + len(added), self.growth)
        return Change(block, first, removed, added, parser.source.aliases.defined)


def _body_start(block: Block) -> InRegion:
    """Just after its label or the region's `{`."""
    return InRegion(block.label.start + block.label.width if block.label else 1)


def _first_start(block: Block) -> InRegion:
    return InRegion(block.ops[0].start if block.ops and not block.label else block.start)


def _block_end(block: Block) -> InRegion:
    """Where the next label or the `}` stands."""
    region = block.region
    if block is not region.blocks[-1]:
        return InRegion(region.blocks[bisect_right(region.blocks, block.start, key=start_of)].start)
    return InRegion(region.width - (region.op.block is not None))


def _reads_the_same(old: Op, new: Op) -> bool:
    ours, theirs = old.form, new.form
    same_text = old.start == new.start and old.width == new.width
    is_closed = all(region.closed for region in (*old.regions, *new.regions))
    return same_text and is_closed and ours.certain == theirs.certain and not (ours.broken or theirs.broken)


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
