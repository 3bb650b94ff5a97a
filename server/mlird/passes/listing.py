"""The ops of a view in a flat list, with a number for each value: what the matching of two versions works on."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Final, NamedTuple

from mlird.ir.form import Kind
from mlird.ir.tree import Argument, Block, Op, Region
from mlird.sema.names import block_named, declared_arguments, meaning_of
from mlird.sema.rules import UNNAMED_RESULTS
from mlird.skeleton.code import squeezed, without_comments, without_locations
from mlird.skeleton.shapes import without_identities
from mlird.text.regex import regex
from mlird.view.meaning import Meaning
from mlird.view.operations import View

NONE: Final = -1
LABEL: Final = "^"

_PORT: Final = regex(r"[(,]\s*+(?:in|out|inout|input|output)\s++\Z")
"""What stands before the name of a port in a hardware dialect, where that name is a part of the interface."""

_ROWS_BETWEEN_PAUSES: Final = 512


class Anchor(NamedTuple):
    """From this offset on, a text holds the lines of a section, or of a file, from this line on."""

    offset: int
    section: int
    line: int


class Origin:
    """A view, and where its lines are from."""

    def __init__(self, view: View, anchors: Sequence[Anchor]) -> None:
        self.view, self.anchors = view, anchors
        self._line_starts: list[int] = []

    def place(self, offset: int) -> tuple[int, int]:
        """The section and the line."""
        starts = self._starts()
        anchor = self.anchors[max(bisect_right(self.anchors, (offset + 1, -1, -1)) - 1, 0)]
        return anchor.section, anchor.line + bisect_right(starts, offset) - bisect_right(starts, anchor.offset)

    def span_of(self, section: int, line: int) -> tuple[int, int] | None:
        starts = self._starts()
        for anchor in self.anchors:
            index = bisect_right(starts, anchor.offset) - 1 + line - anchor.line
            if (
                0 <= index < len(starts) - 1
                and starts[index] >= anchor.offset
                and self.place(starts[index]) == (section, line)
            ):
                return starts[index], starts[index + 1]
        return None

    def _starts(self) -> list[int]:
        if not self._line_starts:
            self._line_starts = list(accumulate([len(each) + 1 for each in self.view.text.split("\n")], initial=0))
        return self._line_starts


class Row:
    """The start of an op, the end of one of its regions, or a label. Other rows are named by their index."""

    __slots__ = (
        "defined", "end", "head", "identities", "is_text", "node", "op", "origin", "parent", "results", "scope",
        "shape", "start", "symbol", "tail", "type", "uses", "values",
    )  # fmt: skip

    def __init__(
        self, origin: Origin, node: Op | None, op: str, shape: str, head: int, parent: int, scope: int
    ) -> None:
        self.origin = origin
        self.node = node
        """The op or label whose text it shows."""
        self.op = op
        """The name of the op that starts here, `LABEL`, or empty."""
        self.shape = shape
        """All that it means, but for its values."""
        self.head = head
        """The first row of its op."""
        self.parent = parent
        """The first row of the op around it."""
        self.scope = scope
        """The first row of the nearest op around it that defines a symbol."""
        self.start = 0
        self.end = 0
        """Of its text in the view's. What is implied has none."""
        self.values: list[int] = []
        """Its results, the arguments of its entry blocks, and what it uses. Blocks are values too."""
        self.defined: list[int] = []
        self.uses: list[int] = []
        """The rest of its values."""
        self.results = 0
        self.tail: Sequence[int] = ()
        """The ends of the op's regions."""
        self.symbol = ""
        self.type = ""
        """Of its results."""
        self.identities: tuple[str, ...] = ()
        """The numbers of its `distinct[...]` attributes."""
        self.is_text = False
        """Its shape is only its words."""

    @property
    def is_implied(self) -> bool:
        return self.start == self.end

    @property
    def is_generic(self) -> bool:
        return self.node is not None and self.node.form.generic

    @property
    def place(self) -> tuple[int, int]:
        """Its section, and its line in the file, from 0."""
        return self.origin.place(self.start)

    @property
    def code(self) -> str:
        """On one line, without comments and locations, and without the label of a region that it opens."""
        lines = without_locations(without_comments(self.origin.view.text[self.start : self.end])).split("\n")
        return " ".join([each for each in map(str.strip, lines) if each and not each.startswith("^bb")])


class Listing:
    def __init__(self, origins: Sequence[Origin], is_spliced: bool = False) -> None:
        self.origins = origins
        self.is_spliced = is_spliced
        """It joins sections, each of which numbers its `distinct[...]` anew."""
        self.rows: list[Row] = []
        self.definers: list[int] = []
        """The row that defines each value, or else first names it."""
        self._firsts: dict[object, int] = {}
        """The first value of each op, argument, block or undefined name."""
        self.users: list[list[int]] = []
        """For each value, the row of each use."""
        for origin in origins:
            _Lister(self, origin).add_chunk()
        self._link()

    def pause(self) -> None:
        """May raise, to stop the work."""
        for origin in self.origins[:1]:
            origin.view.viewer.pause()

    def _link(self) -> None:
        definers = self.definers
        self.users = [[] for _ in definers]
        for index, row in enumerate(self.rows):
            for value in row.values:
                if definers[value] == index:
                    row.defined.append(value)
                else:
                    row.uses.append(value)
                    self.users[value].append(index)

    def location(self, index: int) -> str:
        """Of the op that starts in a row, without aliases. Empty if it is unknown."""
        row = self.rows[index]
        location = row.origin.view.aliases.expand(row.node.form.location or "") if row.node else ""
        return "" if location == "unknown" else location

    def row_at(self, section: int, line: int) -> int:
        """The first whose text touches a line."""
        for origin in self.origins:
            if span := origin.span_of(section, line):
                for index, row in enumerate(self.rows):
                    if row.end > span[0] and row.start < span[1] and row.origin is origin and not row.is_implied:
                        return index
        return NONE

    def value_in(self, origin: Origin, op: Op, slot: int) -> int:
        """What the name in a slot of an op or a label defines or uses; of `%name:2`, the first."""
        form, name = op.form, op.names[slot]
        if name[0] == "^":
            assert op.block is not None
            return self.first(block_named(op.block.region, name) or (op.block.region, name), 1)
        if slot < len(form.result_counts):
            return self.first(op, _result_count(op)) + sum(form.result_counts[:slot])
        argument = declared_arguments(op).get(slot) if op.regions or form.kind is Kind.LABEL else None
        owner = meaning_of(op, argument).owner if argument else origin.view.owner(op, name)
        return self.value_of(owner, name, form.numbers.get(slot, 0) if form.numbers else 0)

    def value_of(self, owner: Op | Argument | None, name: str, number: int) -> int:
        if isinstance(owner, Argument) and not number:
            # Each region of an unknown op has an argument for the same name in its text.
            return self.first(owner if owner.certain else (owner.holder, owner.slot), 1)
        if isinstance(owner, Op):
            count, counts = _result_count(owner), owner.form.result_counts
            if len(counts) > 1 and name != UNNAMED_RESULTS:
                number += sum(counts[: owner.names.index(name)])
            if number < count:
                return self.first(owner, count) + number
        return self.first((owner, name, number), 1)

    def first(self, owner: object, count: int) -> int:
        found = self._firsts.get(owner)
        if found is None:
            found = self._firsts[owner] = len(self.definers)
            self.definers += [len(self.rows) - 1] * count
        return found


def _result_count(op: Op) -> int:
    form = op.form
    counts = form.result_counts
    if len(counts) == 1:
        return counts[0]
    return sum(counts) if counts or not form.certain else len(form.result_types)


class _Lister:
    def __init__(self, listing: Listing, origin: Origin) -> None:
        self.listing, self.rows, self.origin, self.view = listing, listing.rows, origin, origin.view
        self._meanings = origin.view.viewer.meanings
        self._shapes: dict[Meaning, tuple[str, tuple[str, ...]]] = {}

    def add_chunk(self) -> None:
        view, tree = self.view, self.view.tree
        if not tree.is_mlir:
            self._add_lines()
            return
        module, others = view.module, [op for op in tree.ops if op.form.kind is not Kind.OP]
        if module is not tree.root or len(others) < len(tree.ops):
            self._add_op(module, 0 if module is tree.root else module.start, NONE, NONE)
        for op in others:
            if op.form.kind is not Kind.ALIAS or op.form.broken:
                self._add_op(op, op.start, NONE, NONE)

    def _add_lines(self) -> None:
        """Of text that is no MLIR."""
        start = 0
        for line in self.view.text.split("\n"):
            if shape := line.strip():
                row = Row(self.origin, None, "", shape, len(self.rows), NONE, NONE)
                row.start, row.end, row.is_text = start + line.index(shape), start + len(line.rstrip()), True
                self.rows.append(row)
            start += len(line) + 1

    def _add_op(self, op: Op, start: int, parent: int, scope: int) -> None:
        listing, view, index = self.listing, self.view, len(self.rows)
        form = view.form(op) if op.regions else op.form
        meaning = self._meanings.of(op, form, view.text, start)
        row = Row(self.origin, op, form.name, meaning.shape, index, parent, scope)
        self.rows.append(row)
        if index % _ROWS_BETWEEN_PAUSES == 0:
            view.viewer.pause()
        if meaning.depends_on_chunk:
            row.shape, row.identities = self._in_chunk(meaning)
        row.start, row.end = start, start if op.block is None else start + op.width
        row.type, row.is_text, row.results = meaning.type, meaning.is_text, _result_count(op)
        if row.results:
            first = listing.first(op, row.results)
            for value in range(first, first + row.results):
                self._define(row, value)
        regions = view.regions(op) if op.regions else op.regions
        if regions:
            self._add_entry_arguments(row, regions)
        if meaning.is_text:
            self._add_mentions(row, op)
        else:
            names, numbers = op.names, form.numbers
            for slot in form.operands:
                name = names[slot]
                row.values.append(listing.value_of(view.owner(op, name), name, numbers.get(slot, 0) if numbers else 0))
            for slot in form.successors:
                row.values.append(listing.value_in(self.origin, op, slot))
        if regions:
            if not row.results and any(region.blocks for region in regions):
                row.symbol = meaning.symbol
            self._add_regions(row, op, regions)

    def _define(self, row: Row, value: int) -> None:
        row.values.append(value)
        self.listing.definers[value] = row.head

    def _in_chunk(self, meaning: Meaning) -> tuple[str, tuple[str, ...]]:
        if meaning not in self._shapes:
            self._shapes[meaning] = without_identities(squeezed(self.view.aliases.expand(meaning.shape)))
        return self._shapes[meaning]

    def _add_mentions(self, row: Row, op: Op) -> None:
        declared, places = declared_arguments(op), op.places() if op.form.symbol else []
        for slot in range(len(op.form.result_counts), len(op.names)):
            value, argument = self.listing.value_in(self.origin, op, slot), declared.get(slot)
            if argument and meaning_of(op, argument).holder is op:
                self._define(row, value)
                if places and _PORT.search(self.view.text, row.start + places[slot] - 40, row.start + places[slot]):
                    row.shape += op.names[slot]
            else:
                row.values.append(value)

    def _add_entry_arguments(self, row: Row, regions: Sequence[Region]) -> None:
        """Wherever the text declares them, but for those among the words of an op that is not read."""
        for region in regions:
            if region.blocks and (region.blocks[0].label or not row.is_text) and region.blocks[0].arguments:
                row.shape += self._add_arguments(row, region.blocks[0])
            row.shape += "|"

    def _add_arguments(self, row: Row, block: Block) -> str:
        for argument in block.arguments:
            self._define(row, self.listing.value_of(argument, argument.name, 0))
        label = block.label
        if label and label.form.broken:
            return self.view.meaning(label).shape
        text = self._meanings.speller.types([argument.type for argument in block.arguments])
        return self.view.aliases.expand(text) if "#" in text or "!" in text else text

    def _add_regions(self, head: Row, op: Op, regions: Sequence[Region]) -> None:
        index, scope, tail = head.head, head.head if head.symbol else head.scope, []
        head.end = self._text_end(op, head.start, -1)
        for region in regions:
            holder = region.op
            start = head.start if holder is op else self.view.span(holder)[0]
            for block in region.blocks:
                if block is not region.blocks[0]:
                    self._add_label(block, start + region.start, index, scope)
                for inner in self.view.ops(block):
                    self._add_op(inner, start + region.start + inner.start if inner.width else start, index, scope)
            row = Row(self.origin, holder, "", "{}" if region.blocks else "}", index, head.parent, head.scope)
            row.start = row.end = start
            if holder.block and _is_open(region):
                row.start = start + region.start + region.width - region.closed
                row.end = self._text_end(holder, start, region.start)
            tail.append(len(self.rows))
            self.rows.append(row)
        head.tail = tail

    def _text_end(self, op: Op, start: int, after: int) -> int:
        """Where the op's own text breaks off for the next region that starts after an offset in it."""
        if op.block is None:
            return start
        end = op.width
        for region in op.regions:
            if after < region.start < end and _is_open(region):
                label = region.blocks[0].label
                end = region.start + (label.start + label.width if label else 1)
        return start + end

    def _add_label(self, block: Block, origin: int, parent: int, scope: int) -> None:
        row, label = Row(self.origin, block.label, LABEL, LABEL, len(self.rows), parent, scope), block.label
        self.rows.append(row)
        self._define(row, self.listing.first(block, 1))
        row.shape, row.results = LABEL + self._add_arguments(row, block), len(row.values)
        row.start = origin + block.start
        row.end = row.start + (label.width if label else 0)


def _is_open(region: Region) -> bool:
    """Whether ops are written in it."""
    blocks = region.blocks
    return region.width > 0 and (len(blocks) > 1 or any(op.width for block in blocks for op in block.ops[:1]))


def named_nodes(row: Row) -> list[Op]:
    """The op and the labels whose names may stand in a row's text."""
    if row.node is None:
        return []
    labels = [region.blocks[0].label for region in row.node.regions if region.blocks]
    return [row.node, *[label for label in labels if label is not None and label.width]]
