"""The tree of a file: chunks, ops, regions and blocks. Offsets are relative, so an edit moves few of them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Final, NamedTuple

from mlird.ir.attributes import Attribute
from mlird.ir.form import Form, Kind, Mark
from mlird.ir.records import Record
from mlird.ir.types import Type
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.roles import Role

start_of = attrgetter("start")


class Op:
    __slots__ = ("block", "form", "names", "regions", "start", "width")

    def __init__(self, form: Form, names: list[str], start: int, width: int, block: Block | None) -> None:
        self.form = form
        self.names = names
        """The name in each slot of the form. A label's own comes first."""
        self.start = start
        """Counted from the start of its region; for the root of a chunk, from the start of the file."""
        self.width = width
        self.block = block
        """None for the root of a chunk, and once an edit has removed the op."""
        self.regions: Sequence[Region] = ()

    @property
    def name(self) -> str:
        form = self.form
        return self.names[0] if form.kind is Kind.LABEL and form.name_end else form.name

    @property
    def successors(self) -> list[str]:
        return [self.names[slot] for slot in self.form.successors]

    @property
    def parent(self) -> Op | None:
        return self.block.region.op if self.block else None

    @property
    def offset(self) -> int:
        """Where it starts in the file."""
        op, offset = self, self.start
        while op.block is not None:
            region = op.block.region
            op = region.op
            offset += region.start + op.start
        return offset

    def ancestors(self) -> Iterator[Op]:
        op = self.parent
        while op is not None:
            yield op
            op = op.parent

    def walk(self) -> Iterator[Op]:
        """This op and all inside it, labels included, in the order of the text."""
        pending = [self]
        while pending:
            op = pending.pop()
            yield op
            for region in reversed(op.regions):
                for block in reversed(region.blocks):
                    pending += reversed(block.ops)
                    if block.label:
                        pending.append(block.label)

    def free_regions(self) -> None:
        """Breaks the cycles in them, so that they are freed without the cycle collector."""
        pending = [self]
        while pending:
            op = pending.pop()
            for region in op.regions:
                for block in region.blocks:
                    pending += [each for each in block.ops if each.regions]
                    block.ops, block.arguments, block.label = [], [], None
                region.blocks, region.values, region.labels, region.symbols = [], {}, None, None
                region.is_numbered = False
            op.regions = ()

    def place(self, spot: int) -> int:
        """Converts an offset of the form to one from this op's start."""
        form, place = self.form, spot
        if self.names is not form.names:
            for slot, start in enumerate(form.spots):
                if start < spot:
                    place += len(self.names[slot]) - len(form.names[slot])
        return place + self._growth_before(spot)

    def places(self) -> list[int]:
        """Likewise for the name in each slot."""
        form, shift, found = self.form, 0, []
        for slot, spot in enumerate(form.spots):
            found.append(spot + shift + self._growth_before(spot))
            shift += len(self.names[slot]) - len(form.names[slot])
        return found

    def _growth_before(self, spot: int) -> int:
        """How much wider than the form's its regions are, up to there."""
        growth = 0
        if self.regions:
            for (last, width), region in zip(self.form.bodies, self.regions, strict=False):
                if spot >= last:
                    growth += region.width - width
        return growth

    def span(self, part: int | Mark | None = None) -> tuple[int, int]:
        """Where the name in a slot, a mark, or else the op's own name stands in the file."""
        base = self.offset
        if isinstance(part, int):
            start = base + self.place(self.form.spots[part])
            return start, start + len(self.names[part])
        start, end = (part.start, part.end) if part else (self.form.name_start, self.form.name_end)
        return base + self.place(start), base + self.place(end)


class Argument:
    """An argument of a block, declared in its label or in the text of the op that holds its region."""

    __slots__ = ("block", "certain", "holder", "location", "name", "slot", "tentative", "type")
    block: Block
    holder: Op
    """The op or label in whose text the name stands."""

    def __init__(self, name: str, slot: int, type: Type | None = None) -> None:
        self.name = name
        self.slot = slot
        self.type = type
        self.location: str | None = None
        self.certain = True
        """False in the text of an op that was not read by its real syntax: its type and its role are guesses."""
        self.tentative = False
        """The name is a use instead, if a value of that name is in scope at the op."""

    def named(self, name: str) -> Argument:
        """Its counterpart in another op of the same form."""
        other = Argument(name, self.slot, self.type)
        other.location, other.certain, other.tentative = self.location, self.certain, self.tentative
        return other


class Block:
    __slots__ = ("arguments", "first", "label", "ops", "past", "region")

    def __init__(self, region: Region, label: Op | None = None) -> None:
        self.region = region
        self.label = label
        self.arguments: list[Argument] = []
        self.ops: list[Op] = []
        self.first = -1
        self.past = -1
        """The numbers of the blocks that it dominates, its own first, if `Region.is_numbered`. -1 if unreachable."""

    @property
    def start(self) -> int:
        return self.label.start if self.label else 0

    @property
    def argument_types(self) -> list[Type | None]:
        return [argument.type if argument.certain else None for argument in self.arguments]


class Setting(NamedTuple):
    """All that the reading of a region depends on, besides its text and the aliases."""

    dialect: str | None
    """The dialect of op names without a prefix: empty for none, None if we can't know."""
    indent: int
    """The column of the op that holds the region; -1 at the top of a file."""
    indented: bool
    """That op is itself indented within its region, so the file's indentation means something."""
    depth: int


class Region:
    __slots__ = (
        "_blocks", "closed", "duplicates", "is_numbered", "labels", "op", "setting", "sniffed", "start", "symbols",
        "unread", "values", "width",
    )  # fmt: skip
    op: Op

    def __init__(self, setting: Setting, start: int = 0) -> None:
        self.setting = setting
        self.start = start
        """Where its `{` is, counted from the start of its op."""
        self.width = 0
        """0 for a region that the text leaves out."""
        self._blocks: list[Block] = []
        self.unread: Callable[[], None] | None = None
        """If its reading was put off, what reads it."""
        self.closed = True
        self.sniffed = False
        """Only its first words told it from a dictionary."""
        # The rest belongs to `mlird.sema`, and holds once the region is read.
        self.values: dict[str, Op | Argument] = {}
        """The first definition of each name."""
        self.duplicates = False
        self.labels: dict[str, Block] | None = None
        self.symbols: dict[str, list[Op]] | None = None
        self.is_numbered = False

    @property
    def blocks(self) -> list[Block]:
        if self.unread is not None:
            self.unread()
        return self._blocks

    @blocks.setter
    def blocks(self, blocks: list[Block]) -> None:
        self._blocks = blocks

    def read(self) -> None:
        if self.unread is not None:
            self.unread()

    @property
    def offset(self) -> int:
        return self.op.offset + self.start

    def op_at(self, offset: int) -> Op | None:
        """The op or label of this region that touches an offset from the region's start."""
        index = bisect_right(self.blocks, offset, key=start_of) - 1
        if index < 0:
            return None
        block = self.blocks[index]
        index = bisect_right(block.ops, offset, key=start_of) - 1
        op = block.ops[index] if index >= 0 else block.label
        return op if op and offset <= op.start + op.width else None


class Alias:
    __slots__ = ("op", "value", "weight")

    def __init__(self, op: Op, value: Type | Attribute, weight: int) -> None:
        self.op = op
        self.value = value
        self.weight = weight
        """About how long its text is, once the aliases in it are expanded."""


class Tree:
    """What has been read of a chunk."""

    __slots__ = ("aliases", "balance", "chunk", "doubts", "lookaheads", "root")

    def __init__(self, root: Op, chunk: Chunk) -> None:
        self.root = root
        """The module that MLIR puts around it. It spans the chunk."""
        self.chunk = chunk
        self.aliases: dict[str, Alias] = {}
        self.balance: int | None = None
        """Opening less closing braces, once the parser has needed to know."""
        self.doubts: list[int] = []
        """Where the parser's choice rested on that balance, from the chunk's start."""
        self.lookaheads: list[tuple[int, int]] = []
        """The start of each op that failed to parse, and how far the attempt had read."""

    @property
    def banner(self) -> str | None:
        return self.chunk.banner

    @property
    def role(self) -> Role:
        return self.chunk.role

    @property
    def is_mlir(self) -> bool:
        return self.role.is_mlir

    @property
    def start(self) -> int:
        return self.root.start

    @property
    def end(self) -> int:
        return self.root.start + self.root.width

    @property
    def ops(self) -> list[Op]:
        """The ops at the top, alias definitions included."""
        return self.root.regions[0].blocks[0].ops

    def holds(self, op: Op) -> bool:
        """False once an edit has removed the op, or one around it."""
        while op.block is not None:
            op = op.block.region.op
        return op is self.root

    def op_at(self, offset: int) -> Op:
        """The innermost op or label that touches an offset in the file; else the root."""
        op, offset = self.root, offset - self.root.start
        while True:
            inner = None
            for region in op.regions:
                if 0 <= offset - region.start <= region.width > 0:
                    inner = region.op_at(offset - region.start)
                    break
            if inner is None:
                return op
            op, offset = inner, offset - region.start - inner.start


class Value(Record):
    """One result of an op, or an argument of a block."""

    __slots__ = ("number", "owner", "slot")

    def __init__(self, owner: Op | Argument, slot: int, number: int = 0) -> None:
        self.owner: Final = owner
        self.slot: Final = slot
        """Of its name, in `holder`."""
        self.number: Final = number
        """Which of the results of `%name:count` it is."""

    def parts(self) -> tuple[object, ...]:
        return self.owner, self.slot, self.number

    @property
    def holder(self) -> Op:
        """The op or label in whose text it is defined."""
        return self.owner.holder if isinstance(self.owner, Argument) else self.owner

    @property
    def name(self) -> str:
        return self.holder.names[self.slot]

    @property
    def defining_op(self) -> Op | None:
        return None if isinstance(self.owner, Argument) else self.owner

    @property
    def count(self) -> int:
        """How many values its name stands for."""
        return 1 if isinstance(self.owner, Argument) else self.owner.form.result_counts[self.slot]

    @property
    def index(self) -> int:
        """Its position among the op's results or the block's arguments."""
        if isinstance(self.owner, Argument):
            return self.owner.block.arguments.index(self.owner)
        return sum(self.owner.form.result_counts[: self.slot]) + self.number

    @property
    def type(self) -> Type | None:
        """Its type, if that is certain."""
        certain = self.owner.certain if isinstance(self.owner, Argument) else self.owner.form.certain
        return self.likely_type if certain else None

    @property
    def likely_type(self) -> Type | None:
        """Its type, or a guess at it."""
        if self.number >= self.count:
            return None
        if isinstance(self.owner, Argument):
            return self.owner.type
        form = self.owner.form
        return form.result_types[self.index] if len(form.result_types) == sum(form.result_counts) else None


def real_ops(ops: Sequence[Op]) -> list[Op]:
    """Without alias definitions and the like."""
    return [op for op in ops if op.form.kind is Kind.OP]


def shift_after(block: Block | None, index: int, growth: int) -> None:
    """Moves all that follows the op before `index`, in its region and in those around it."""
    while block is not None:
        region = block.region
        for op in block.ops[index:]:
            op.start += growth
        for later in region.blocks[bisect_right(region.blocks, block.start, key=start_of) :]:
            if later.label is not None:
                later.label.start += growth
            for op in later.ops:
                op.start += growth
        owner = region.op
        region.width += growth
        owner.width += growth
        for other in owner.regions:
            if other.start > region.start:
                other.start += growth
        block = owner.block
        index = bisect_left(block.ops, owner.start, key=start_of) + 1 if block else 0
