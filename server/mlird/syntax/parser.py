"""Blocks and regions: the loop over statements, the sharing of forms, and recovery from missing braces."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum

from mlird.ir.form import Kind
from mlird.ir.registry import Registry
from mlird.ir.tree import Argument, Block, Op, Region, Setting
from mlird.syntax.aliases import AliasScope
from mlird.syntax.hooks import PLAIN_HEADER
from mlird.syntax.op_format import default_dialect_of
from mlird.syntax.patterns import BLANK, LABEL, STATEMENT_START, VALUE_NAME
from mlird.syntax.scanner import Unsupported
from mlird.syntax.statements import Interrupted, StatementParser

# After any of these, the op on the line before has certainly ended, whatever its syntax.
_BEFORE_STATEMENT = re.compile(rf"{BLANK}(?=\}}|{LABEL}|{STATEMENT_START.pattern})")
_LONGEST_SHARED_LINE = 600
_OPS_PER_SLICE = 128
_NEVER = 2**62


class Stop(Enum):
    """Why a run of ops ended."""

    BRACE = "brace"
    LABEL = "label"
    UNCLOSED = "unclosed"
    """The text ended, or the indentation shows that a `}` is missing."""
    LIMIT = "limit"


class Parser(StatementParser):
    def __init__(
        self,
        text: str,
        registry: Registry,
        aliases: AliasScope,
        balance: Callable[[], int],
        progress: Callable[[int], None] | None = None,
        reusable: Callable[[int, Setting], Region | None] | None = None,
    ) -> None:
        """`progress` is told the position now and then. `reusable` finds an old region that reads the same."""
        super().__init__(text, registry, aliases)
        self.doubts: list[int] = []
        self.statements_read = 0
        self._balance = balance
        self._progress = progress
        self._reusable = reusable
        self._models: dict[str | None, dict[str, tuple[Op, int]]] = {}
        """By default dialect and the line without its value names: an op that starts so, and how much of the line
        follows it or the `{` of its region."""

    def balance(self) -> int:
        self.doubts.append(self.pos)
        return self._balance()

    def ops(self, block: Block, origin: int, follows_indentation: bool, limit: int = _NEVER) -> tuple[list[Op], Stop]:
        """Reads statements for a block whose region starts at `origin`, until one starts at or after `limit`."""
        text, setting = self.text, block.region.setting
        owner, indent = setting.indent, max(setting.indent, 0)
        models = self._models.setdefault(setting.dialect, {})
        split_names, before_statement = VALUE_NAME.split, _BEFORE_STATEMENT.match
        found: list[Op] = []
        while True:
            self.setting = setting
            start, previous_end = self.pos, self.end
            first = text[start : start + 1]
            newline = text.rfind("\n", previous_end, start)
            column = start - newline - 1 if newline >= 0 or previous_end == 0 else -1
            if first in "}^":
                stop = self._stop_at(first, column, owner)
                if stop is not None:
                    return found, stop
            elif 0 <= column <= owner and follows_indentation and self.balance() > 0:
                return found, Stop.UNCLOSED
            if column >= 0:
                indent, follows_indentation = column, column > owner
            if start >= limit:
                return found, Stop.LIMIT
            self.statements_read += 1
            if self._progress and not self.statements_read % _OPS_PER_SLICE:
                self._pause(self._progress)

            key, read_already = "", None
            line_end = text.find("\n", start, start + _LONGEST_SHARED_LINE)
            if line_end > 0 and (following := before_statement(text, line_end)):
                parts = split_names(text[start:line_end])
                key, names = "%%".join(parts[::2]), parts[1::2]
                shared = models.get(key)
                if shared is not None and len(names) == len(shared[0].names):
                    model, rest = shared
                    if not model.regions:
                        self.end, self.pos = line_end - rest, following.end()
                        found.append(Op(model.form, names, start - origin, self.end - start, block))
                        continue
                    self.indent = indent
                    if op := self._with_header_of(model, names, line_end - rest):
                        op.start, op.block = start - origin, block
                        found.append(op)
                        continue
                    self.end, self.pos, read_already = previous_end, start, self.regions_read

            self.indent, doubts = indent, len(self.doubts)
            op = self.stray_brace() if first == "}" else self.statement(read_already)
            op.start, op.block = start - origin, block
            found.append(op)
            form = op.form
            if form.kind is not Kind.OP:
                self._forget_forms_without(form.name)
            elif key and form.shareable and not form.broken and form.names == names and len(self.doubts) == doubts:
                if not op.regions:
                    if self.end <= line_end < self.pos:
                        models[key] = op, line_end - self.end
                elif _is_header_and_body(op) and (brace := start + op.regions[0].start) < line_end:
                    models[key] = op, line_end - brace

    def _with_header_of(self, model: Op, names: list[str], brace: int) -> Op | None:
        """Reads only the region of an op that starts as the model does. None if more than that belongs to it."""
        arguments = [each.named(names[each.slot]) for block in model.regions[0].blocks[:1] for each in block.arguments]
        start = self.origin = self.pos
        self.form, self.regions_read, self.pos = model.form, {}, brace
        region = self.read_region(arguments)
        if not (region.closed and self.on_new_line() and _BEFORE_STATEMENT.match(self.text, self.end)):
            return None
        op = Op(model.form, names, 0, self.end - start, None)
        self.attach(op, [region, *[Region(other.setting) for other in model.regions[1:]]])
        return op

    def _forget_forms_without(self, alias: str) -> None:
        """Lines that named this alias before it was defined read differently from here on."""
        if alias in self.aliases.missed:
            for models in self._models.values():
                models.clear()

    def _stop_at(self, first: str, column: int, owner: int) -> Stop | None:
        if not first:
            return Stop.UNCLOSED
        if owner < 0:
            return None
        if first == "^":
            return Stop.LABEL
        if 0 <= column < owner and self.balance() > 0:
            return Stop.UNCLOSED
        return None if self.is_stray_brace() else Stop.BRACE

    def _pause(self, progress: Callable[[int], None]) -> None:
        try:
            progress(self.pos)
        except Exception as error:
            raise Interrupted from error

    def read_region(self, arguments: Sequence[Argument] = ()) -> Region:
        """`{ op* (label op*)* }`"""
        start = self.pos
        if start in self.regions_read:
            region, end = self.regions_read[start]
            self.advance(end)
        elif self.text.startswith("{...}", start):
            raise Unsupported  # `--mlir-print-skip-regions` has left out what the op's rules would need.
        else:
            self.expect("{")
            region = self._region(start)
        self.declare(region, arguments)
        return region

    def read_body_without_brace(self, arguments: Sequence[Argument]) -> Region:
        return self._region(self.end - 1)

    def _region(self, start: int) -> Region:
        outer = self.setting
        setting = Setting(self._default_dialect(), self.indent, self.indent > max(outer.indent, 0), outer.depth + 1)
        region = Region(setting, start - self.origin)
        old = self._reusable(start, setting) if self._reusable else None
        if old is not None:
            _share_contents(old, region)
            self.advance(start + old.width)
        else:
            op = self.form, self.origin, self.marks, self.indent, self.regions_read, self.alias_weight
            parts = self.attributes, self.uses, self.typed, self.regions, self.successors
            self.descend()
            region.closed = self._blocks(region, start) is Stop.BRACE
            self.depth -= 1
            self.form, self.origin, self.marks, self.indent, self.regions_read, self.alias_weight = op
            self.attributes, self.uses, self.typed, self.regions, self.successors = parts
            self.setting = outer
            if region.closed:
                self.advance(self.pos + 1)
        region.width = self.end - start
        self.regions_read[start] = region, self.end
        return region

    def _default_dialect(self) -> str | None:
        form = self.form
        if form.generic:
            return self.setting.dialect
        return default_dialect_of(form.definition) if form.definition else None

    def _blocks(self, region: Region, start: int) -> Stop:
        block = Block(region)
        while True:
            block.ops, stop = self.ops(block, start, region.setting.indented)
            if block.ops or block.label:
                region.blocks.append(block)
            if stop is not Stop.LABEL:
                return stop
            block = Block(region)
            block.label = label = self.label(block)
            label.start, label.block = label.start - start, block


def _is_header_and_body(op: Op) -> bool:
    """Its first region ends it, and takes its arguments from the op's own text alone."""
    form, body = op.form, op.regions[0]
    if not (form.certain and form.definition and form.definition.hooks.one(PLAIN_HEADER)):
        return False
    is_last = body.closed and body.start + body.width == op.width
    return is_last and not form.generic and not any(block.label for block in body.blocks[:1])


def _share_contents(old: Region, new: Region) -> None:
    """The ops still point at their old blocks: only a re-parse that is accepted may change the old tree."""
    for source in old.blocks:
        if source.ops or source.label:
            block = Block(new, source.label)
            block.ops, block.arguments = source.ops, source.arguments if source.label else []
            new.blocks.append(block)
