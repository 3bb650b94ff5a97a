"""Blocks and regions: the loop over statements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from mlird.ir.form import Form
from mlird.ir.tree import Block, Op, Region, Setting
from mlird.syntax.aliases import AliasScope
from mlird.syntax.models import Library, Model, Table, region_kind
from mlird.syntax.op_body import Interrupted
from mlird.syntax.op_format import default_dialect_of
from mlird.syntax.op_parser import OpParser, declare
from mlird.syntax.reader import opens_region
from mlird.syntax.recovery import Recovery, Stop
from mlird.syntax.scanner import Scanner, TooDeep, Unsupported
from mlird.syntax.sharing import Sharing
from mlird.syntax.statements import read_label, read_statement, read_stray_brace
from mlird.text.limits import MAX_NESTING

_CHARACTERS_PER_SLICE: Final = 8192
_NEVER: Final = 2**60


class Parser(Scanner):
    def __init__(
        self,
        text: str,
        library: Library,
        aliases: AliasScope,
        balance: Callable[[], int],
        progress: Callable[[int], None] | None = None,
        reusable: Callable[[Form, int, Setting], Region | None] | None = None,
    ) -> None:
        """`progress` is told the position now and then. `reusable` finds a region that spares reading one."""
        super().__init__(text)
        self.source = library.source.with_aliases(aliases)
        self.recovery = Recovery(self, balance)
        self.statements_read = 0
        self._library = library
        self._sharing = Sharing(self, self.source, library)
        self._progress = progress
        self._next_pause = _CHARACTERS_PER_SLICE if progress else _NEVER
        self._reusable = reusable

    def balance(self, position: int) -> int:
        return self.recovery.balance(position)

    def ops(self, block: Block, origin: int, follows_indentation: bool, limit: int = _NEVER) -> tuple[list[Op], Stop]:
        """Reads statements for a block whose region starts at `origin`, until one starts at or after `limit`."""
        setting = block.region.setting
        owner, indent, table = setting.indent, max(setting.indent, 0), self._library.table(setting.dialect)
        found: list[Op] = []
        while True:
            column = self.column() if self.end else self.pos - self.text.rfind("\n", 0, self.pos) - 1
            stop = self.recovery.stop(column, owner, follows_indentation)
            if stop is not None or self.pos >= limit:
                self.statements_read += len(found)
                return found, Stop.LIMIT if stop is None else stop
            if column >= 0:
                indent, follows_indentation = column, column > owner
            if self.pos >= self._next_pause:
                self._pause()
            index = self._sharing.line_here() if column >= 0 else -1
            model = None if index < 0 else self._sharing.model_of(table, index)
            if model is not None and model.following is None:
                self._sharing.take_run(table, index, block, origin, limit, found)
            else:
                op = self._op(table, index, model, block, indent)
                op.start, op.block = op.start - origin, block
                found.append(op)

    def statement(self, setting: Setting, indent: int = 0, regions_read: list[Region] | None = None) -> Op:
        """The caller places the op in its block."""
        p = OpParser(self, self.source, self, setting, indent)
        for region in regions_read or ():
            p.regions_read[region.start] = region
        op = read_stray_brace(p) if self.text[self.pos] == "}" else read_statement(p)
        self.advance(op.start + op.width)
        return op

    def _op(self, table: Table, index: int, model: Model | None, block: Block, indent: int) -> Op:
        """By its model if it keeps to one. Else it is parsed, and may become a model itself."""
        sharing, setting, before, start = self._sharing, block.region.setting, self.end, self.pos
        if index < 0:
            return self.statement(setting, indent)
        lines, doubts = sharing.lines, len(self.recovery.doubts)
        head, head_names, head_end = lines.lines[index], lines.names_of(index), lines.code_end(index)
        names, bodies = head_names, list[Region]()
        while model is not None and model.following is not None:
            brace, following = lines.code_end(index) - 1, model.following
            if not (model.form.certain or opens_region(self.source.registry, self.text, brace)):
                model = None
                break
            body = self._region(model.form, start, setting, indent, brace)
            body.sniffed = not model.form.certain
            bodies.append(body)
            self.pos = self.end - 1
            index = sharing.line_here() if body.closed else -1
            model = None if index < 0 else sharing.model_of(following[region_kind(body)], index)
            if model is not None and (added := lines.names_of(index)):
                names = names + added
        if model is not None:
            sharing.pass_line(index)
            return model.op_with(names, bodies, start, self.end - start, block)
        self.end, self.pos = before, start
        op = self.statement(setting, indent, bodies)
        if len(self.recovery.doubts) == doubts:
            sharing.learn(table, op, head, head_names, head_end)
        return op

    def _pause(self) -> None:
        assert self._progress is not None
        self._next_pause = self.pos + _CHARACTERS_PER_SLICE
        try:
            self._progress(self.pos)
        except Exception as error:
            raise Interrupted from error

    def read_region(self, p: OpParser, braced: bool) -> Region:
        """`{ op* (label op*)* }`"""
        start = p.pos if braced else p.end - 1
        region = p.regions_read.get(start - p.origin)
        if region is None:
            if p.text.startswith("{...}", start):
                raise Unsupported  # `--mlir-print-skip-regions` has left out what the op's rules would need.
            if braced:
                p.expect("{")
            region = self._region(p.form, p.origin, p.setting, p.indent, start)
            p.regions_read[region.start] = region
        p.advance(start + region.width)
        return region

    def _region(self, form: Form, origin: int, outer: Setting, indent: int, start: int) -> Region:
        """Of the op with this form, start and indent in a region with the `outer` setting. Its `{` is at `start`."""
        dialect = outer.dialect if form.generic else default_dialect_of(form.definition) if form.definition else None
        setting = Setting(dialect, indent, indent > max(outer.indent, 0), outer.depth + 1)
        region = Region(setting, start - origin)
        old = self._reusable(form, start, setting) if self._reusable else None
        if old is not None:
            _share_contents(old, region)
            self.advance(start + old.width)
        else:
            self.advance(start + 1)
            if outer.depth > MAX_NESTING:
                raise TooDeep(self.pos)
            region.closed = self._blocks(region, start) is Stop.BRACE
            if region.closed:
                self.advance(self.pos + 1)
        region.width = self.end - start
        return region

    def fill(self, region: Region, start: int, horizon: int) -> bool:
        """Reads the region whose `{` is at `start` in place of its stand-in. Tells whether it is closed.

        The last one that this parser will fill ends at `horizon`.
        """
        self._sharing.lines.horizon = horizon
        declared, region.blocks = region.blocks[0].arguments, []
        self.advance(start + 1)
        if region.setting.depth > MAX_NESTING or self._blocks(region, start) is not Stop.BRACE:
            return False
        declare(region, declared)
        self.advance(self.pos + 1)
        return True

    def _blocks(self, region: Region, start: int) -> Stop:
        block = Block(region)
        while True:
            block.ops, stop = self.ops(block, start, region.setting.indented)
            if block.ops or block.label:
                region.blocks.append(block)
            if stop is not Stop.LABEL:
                return stop
            block = self.labelled_block(region, start)

    def labelled_block(self, region: Region, origin: int) -> Block:
        """Reads the label that is next, and gives its block with no ops yet."""
        block = Block(region)
        label = self._sharing.take_label(block)
        if label is None:
            label = read_label(OpParser(self, self.source, self, region.setting, 0), block)
            self._sharing.learn_label(label, block.arguments)
            self.advance(label.start + label.width)
        block.label, label.start, label.block = label, label.start - origin, block
        return block


def _share_contents(old: Region, new: Region) -> None:
    """The ops still point at their old blocks: only a re-parse that is accepted may change the old tree."""
    for source in old.blocks:
        if source.ops or source.label:
            block = Block(new, source.label)
            block.ops, block.arguments = source.ops, source.arguments if source.label else []
            new.blocks.append(block)
