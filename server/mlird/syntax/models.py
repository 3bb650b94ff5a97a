"""Statements with one template are parsed once: the first is the model of the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from mlird.ir.form import Form, MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Argument, Block, Op, Region, Setting
from mlird.skeleton.lines import Line, Templates
from mlird.syntax.aliases import AliasScope
from mlird.syntax.endings import attach
from mlird.syntax.op_parser import declare
from mlird.syntax.shared import Shared

_MOST_MODELS: Final = 16_000

Table = dict[object, "Model"]
"""By the line, and by its template."""


class Model:
    """What one line of a statement has shown. It keeps no part of the tree that it was taken from."""

    __slots__ = ("aliases", "arguments", "bodies", "following", "form", "location", "location_spot", "scope")

    def __init__(self, form: Form, line: Line) -> None:
        self.form = form
        self.location = line.location
        self.location_spot = 0
        """Where that starts, as the form counts."""
        self.following: list[Table] | None = None
        """If a region opens at the line's end: for each `region_kind`, the lines that have closed it."""
        self.bodies: Sequence[int | Setting] = ()
        """For each region, its place among those of the text; or the setting of one that the text leaves out."""
        self.arguments: Sequence[Sequence[Argument]] = ()
        """For each region, those that the op's own text declares. A label's are the first."""
        self.aliases: Sequence[tuple[str, object]] = ()
        """Those that the statement names, with what they stood for."""
        self.scope: object = None
        """The `AliasScope.stamp` under which they were last seen to stand for that."""

    def note_aliases(self, aliases: AliasScope) -> None:
        marks = self.form.marks
        if marks:
            self.aliases = [(mark.value, _value(aliases, mark.value)) for mark in marks if mark.kind is MarkKind.ALIAS]
        self.scope = aliases.stamp

    def holds_under(self, aliases: AliasScope) -> bool:
        if self.scope is not aliases.stamp:
            for name, value in self.aliases:
                if _value(aliases, name) != value:
                    return False
            self.scope = aliases.stamp
        return True

    def op_with(self, names: list[str], bodies: list[Region], start: int, width: int, block: Block) -> Op:
        """`bodies` are the regions of its text."""
        op = Op(self.form, names, start, width, block)
        regions = []
        for index, body in enumerate(self.bodies):
            region = Region(body) if isinstance(body, Setting) else bodies[body]
            declare(region, [each.named(names[each.slot]) for each in self.arguments[index]])
            regions.append(region)
        attach(op, regions)
        return op


def region_kind(region: Region) -> int:
    """All that an op's syntax may learn of a region that it has read: it is empty, starts with a label, or neither."""
    for block in region.blocks:
        if block.label is not None:
            return 1
        if block.ops:
            return 2
    return 0


class Library:
    """The models of all the text that is read in one go."""

    def __init__(self, registry: Registry, verbatim: bool = False) -> None:
        self.source = Shared(registry, AliasScope(), verbatim)
        self.templates = Templates()
        self.labels: Table = {}
        self._tables: dict[str | None, Table] = {}
        self._count = 0

    def table(self, dialect: str | None) -> Table:
        """For the ops in regions with this default dialect."""
        found = self._tables.get(dialect)
        if found is None:
            found = self._tables[dialect] = {}
        return found

    def add(self, table: Table, line: Line, model: Model) -> None:
        self._count += 1
        if self._count > _MOST_MODELS:
            self._count = 0
            for each in (self.labels, *self._tables.values()):
                each.clear()
        table[line] = table[line.template] = model


def _value(aliases: AliasScope, name: str) -> object:
    alias = aliases.get(name)
    return alias and (alias.value, alias.weight)
