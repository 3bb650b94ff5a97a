"""Blocks and regions: the loop over statements, the sharing of forms, and recovery from missing braces."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum

from mlird.ir.form import Form, Kind
from mlird.ir.registry import Registry
from mlird.ir.tree import Argument, Block, Op, Region, Setting
from mlird.syntax.aliases import AliasScope
from mlird.syntax.patterns import BLANK, LABEL, STATEMENT_START, VALUE_NAME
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
        self._forms: dict[str | None, dict[str, tuple[Form, int]]] = {}
        """By default dialect and the line without its value names: the form, and how much of the line follows it."""

    def balance(self) -> int:
        self.doubts.append(self.pos)
        return self._balance()

    def ops(self, block: Block, origin: int, follows_indentation: bool, limit: int = _NEVER) -> tuple[list[Op], Stop]:
        """Reads statements for a block whose region starts at `origin`, until one starts at or after `limit`."""
        text, setting = self.text, block.region.setting
        owner, indent = setting.indent, max(setting.indent, 0)
        forms = self._forms.setdefault(setting.dialect, {})
        split_names, before_statement = VALUE_NAME.split, _BEFORE_STATEMENT.match
        found: list[Op] = []
        while True:
            self.setting = setting
            start = self.pos
            first = text[start : start + 1]
            newline = text.rfind("\n", self.end, start)
            column = start - newline - 1 if newline >= 0 or self.end == 0 else -1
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

            key = ""
            line_end = text.find("\n", start, start + _LONGEST_SHARED_LINE)
            if line_end > 0 and (following := before_statement(text, line_end)):
                parts = split_names(text[start:line_end])
                key, names = "%%".join(parts[::2]), parts[1::2]
                shared = forms.get(key)
                if shared is not None and len(names) == len(shared[0].names):
                    self.end, self.pos = line_end - shared[1], following.end()
                    found.append(Op(shared[0], names, start - origin, self.end - start, block))
                    continue

            self.indent, doubts = indent, len(self.doubts)
            op = self.stray_brace() if first == "}" else self.statement()
            op.start, op.block = start - origin, block
            found.append(op)
            form, doubted = op.form, len(self.doubts) > doubts
            whole_line = key and self.end <= line_end < self.pos and form.names == names
            if form.kind is Kind.ALIAS:
                self._forget_forms_without(form.name)
            elif whole_line and form.kind is Kind.OP and form.shareable and not (op.regions or form.broken or doubted):
                forms[key] = form, line_end - self.end

    def _forget_forms_without(self, alias: str) -> None:
        """Lines that named this alias before it was defined read differently from here on."""
        if alias in self.aliases.missed:
            for forms in self._forms.values():
                forms.clear()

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
        return form.definition.default_dialect if form.definition else None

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


def _share_contents(old: Region, new: Region) -> None:
    """The ops still point at their old blocks: only a re-parse that is accepted may change the old tree."""
    for source in old.blocks:
        if source.ops or source.label:
            block = Block(new, source.label)
            block.ops, block.arguments = source.ops, source.arguments if source.label else []
            new.blocks.append(block)
