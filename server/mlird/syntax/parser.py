"""Blocks and regions: the loop over statements, the sharing of forms, and recovery from missing braces."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum

from mlird.ir.form import Form, Kind
from mlird.ir.registry import Registry
from mlird.ir.tree import Block, Op, Region, Setting
from mlird.skeleton.patterns import BLANK, LABEL, STATEMENT_START, VALUE_NAME
from mlird.syntax.aliases import AliasScope
from mlird.syntax.endings import attach, is_stray_brace
from mlird.syntax.hooks import PLAIN_HEADER
from mlird.syntax.models import Library, Model
from mlird.syntax.op_body import Interrupted
from mlird.syntax.op_format import default_dialect_of
from mlird.syntax.op_parser import OpParser, declare
from mlird.syntax.scanner import Scanner, TooDeep, Unsupported
from mlird.syntax.source import Source
from mlird.syntax.statements import read_label, read_statement, read_stray_brace
from mlird.text.limits import MAX_NESTING

# After any of these, the op on the line before has certainly ended, whatever its syntax.
_BEFORE_STATEMENT = re.compile(rf"{BLANK}(?=\}}|{LABEL}|{STATEMENT_START.pattern})")
_LONGEST_SHARED_LINE = 600
_MOST_MODELS = 5_000
_OPS_PER_SLICE = 128
_NEVER = 2**62


class Stop(Enum):
    """Why a run of ops ended."""

    BRACE = "brace"
    LABEL = "label"
    UNCLOSED = "unclosed"
    """The text ended, or the indentation shows that a `}` is missing."""
    LIMIT = "limit"


class Parser(Scanner):
    def __init__(
        self,
        text: str,
        registry: Registry,
        aliases: AliasScope,
        balance: Callable[[], int],
        progress: Callable[[int], None] | None = None,
        reusable: Callable[[int, Setting], Region | None] | None = None,
        library: Library | None = None,
    ) -> None:
        """`progress` is told the position now and then. `reusable` finds an old region that reads the same."""
        super().__init__(text)
        self.source = Source(registry, aliases)
        self.doubts: list[int] = []
        self.statements_read = 0
        self._balance = balance
        self._progress = progress
        self._reusable = reusable
        self._library = library
        self._models: dict[str | None, dict[str, Model]] = {}
        """By default dialect and the line without its value names."""
        if library is not None:
            self.source.share(library.source)

    def balance(self, position: int) -> int:
        self.doubts.append(position)
        return self._balance()

    def ops(self, block: Block, origin: int, follows_indentation: bool, limit: int = _NEVER) -> tuple[list[Op], Stop]:
        """Reads statements for a block whose region starts at `origin`, until one starts at or after `limit`."""
        text, setting = self.text, block.region.setting
        owner, indent = setting.indent, max(setting.indent, 0)
        models, library = self._models.setdefault(setting.dialect, {}), self._library
        split_names, before_statement = VALUE_NAME.split, _BEFORE_STATEMENT.match
        found: list[Op] = []
        while True:
            start, previous_end = self.pos, self.end
            first = text[start : start + 1]
            newline = text.rfind("\n", previous_end, start)
            column = start - newline - 1 if newline >= 0 or previous_end == 0 else -1
            if first in "}^":
                stop = self._stop_at(first, column, owner)
                if stop is not None:
                    return found, stop
            elif 0 <= column <= owner and follows_indentation and self.balance(self.pos) > 0:
                return found, Stop.UNCLOSED
            if column >= 0:
                indent, follows_indentation = column, column > owner
            if start >= limit:
                return found, Stop.LIMIT
            self.statements_read += 1
            if self._progress and not self.statements_read % _OPS_PER_SLICE:
                self._pause(self._progress)

            key, body = "", None
            line_end = text.find("\n", start, start + _LONGEST_SHARED_LINE)
            if line_end > 0 and (following := before_statement(text, line_end)):
                parts = split_names(text[start:line_end])
                key, names = "%%".join(parts[::2]), parts[1::2]
                model = models.get(key)
                if model is None and library and (model := library.find(setting.dialect, key, self.source.aliases)):
                    models[key] = model
                if model is not None and len(names) == len(model.form.names):
                    if not model.settings:
                        self.end, self.pos = line_end - model.rest, following.end()
                        op = Op(model.form, names or model.form.names, start - origin, self.end - start, block)
                        found.append(op)
                        continue
                    body = self._region(model.form, start, setting, indent, line_end - model.rest)
                    if headed := self._with_header_of(model, names, body):
                        headed.start, headed.block = start - origin, block
                        found.append(headed)
                        continue
                    self.end, self.pos = previous_end, start

            doubts = len(self.doubts)
            op = self.statement(setting, indent, body)
            op.start, op.block = start - origin, block
            found.append(op)
            form = op.form
            if form.kind is not Kind.OP:
                self._forget_forms_without(form.name)
            elif key and form.shareable and not form.broken and form.names == names and len(self.doubts) == doubts:
                if not op.regions and self.end <= line_end < self.pos:
                    models[key] = model = Model(op, line_end - self.end)
                elif op.regions and _is_header_and_body(op) and (brace := start + op.regions[0].start) < line_end:
                    models[key] = model = Model(op, line_end - brace)
                else:
                    continue
                if len(models) > _MOST_MODELS:
                    models.clear()
                if library:
                    library.add(setting.dialect, key, model, self.source.aliases)

    def statement(self, setting: Setting, indent: int = 0, region_read: Region | None = None) -> Op:
        """The caller places the op in its block."""
        p = OpParser(self, self.source, self, setting, indent)
        if region_read is not None:
            p.regions_read[region_read.start] = region_read
        op = read_stray_brace(p) if self.text[self.pos] == "}" else read_statement(p)
        self.advance(op.start + op.width)
        return op

    def _with_header_of(self, model: Model, names: list[str], body: Region) -> Op | None:
        """The op that starts as the model does, and has the body just read. None if more than that belongs to it."""
        if not (body.closed and self.on_new_line() and _BEFORE_STATEMENT.match(self.text, self.end)):
            return None
        declare(body, [each.named(names[each.slot]) for each in model.arguments])
        op = Op(model.form, names, 0, body.start + body.width, None)
        attach(op, [body, *[Region(other) for other in model.settings[1:]]])
        return op

    def _forget_forms_without(self, alias: str) -> None:
        """Lines that named this alias before it was defined read differently from here on."""
        if alias in self.source.aliases.missed:
            for models in self._models.values():
                models.clear()

    def _stop_at(self, first: str, column: int, owner: int) -> Stop | None:
        if not first:
            return Stop.UNCLOSED
        if owner < 0:
            return None
        if first == "^":
            return Stop.LABEL
        if 0 <= column < owner and self.balance(self.pos) > 0:
            return Stop.UNCLOSED
        return None if is_stray_brace(self, owner, self.balance) else Stop.BRACE

    def _pause(self, progress: Callable[[int], None]) -> None:
        try:
            progress(self.pos)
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
        old = self._reusable(start, setting) if self._reusable else None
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

    def _blocks(self, region: Region, start: int) -> Stop:
        block = Block(region)
        while True:
            block.ops, stop = self.ops(block, start, region.setting.indented)
            if block.ops or block.label:
                region.blocks.append(block)
            if stop is not Stop.LABEL:
                return stop
            block = Block(region)
            block.label = label = read_label(OpParser(self, self.source, self, region.setting, 0), block)
            self.advance(label.start + label.width)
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
