"""Puts off the reading of the bodies of functions and modules, so that other processes can take some of them.

The parser gets a stand-in for each. A body reads the same later as it would have at once, whatever was edited since: it
keeps the text and the aliases of that moment.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from mlird.ir.form import Form, Kind
from mlird.ir.tree import Block, Op, Region, Setting
from mlird.skeleton.code import brace_balance
from mlird.skeleton.statements import Skeleton
from mlird.syntax.aliases import AliasScope
from mlird.syntax.models import Library
from mlird.syntax.op_body import Interrupted
from mlird.syntax.parser import Parser
from mlird.syntax.scanner import TooDeep

_LEAST_PARTS: Final = 4
"""A body that is more than such a part of the text is read at once, and those in it are put off."""


class Body:
    region: Region

    def __init__(self, start: int, end: int, aliases: AliasScope) -> None:
        self.start, self.end, self.aliases = start, end, aliases
        self.is_read = False
        self.doubts: list[int] = []
        self.lookaheads: list[tuple[int, int]] = []
        """Once it is read, what it adds to those of its tree."""

    def forget(self) -> None:
        """Frees what was read, and leaves the arguments that the op's own text declares."""
        entry = Block(self.region)
        entry.arguments = self.region.blocks[0].arguments
        self.region.op.free_regions()
        self.region.op.regions, self.region.blocks = [self.region], [entry]
        self.is_read, self.doubts, self.lookaheads = False, [], []


class Postponed:
    """Offsets count from the start of the chunk."""

    def __init__(self, text: str, smallest: int) -> None:
        self.bodies: list[Body] = []
        """In the order of the text. Each is the only region of its op."""
        self.has_bodies = False
        self.is_misread = False
        """A body does not end where it seemed to, so all that follows it was read from the wrong place."""
        self._text, self._smallest, self._skeleton = text, smallest, Skeleton(text)
        self._form = Form(Kind.JUNK)
        self._stand_ins: dict[Op, Body] = {}
        self._aliases = AliasScope()
        self._stamp: object = None
        self._balance: int | None = None

    def stand_in(self, aliases: AliasScope, form: Form, start: int, setting: Setting) -> Region | None:
        """For the region whose `{` is at an offset. It tells an op's syntax no more than that it starts with an op."""
        if form.definition is not None and "IsIsolatedFromAbove" not in form.definition.traits:
            return None
        text, limit = self._text, start + len(self._text) // _LEAST_PARTS
        # The indentation is far quicker than the braces, and the body's reading will prove it.
        end = self._skeleton.end_by_indentation(start, limit)
        if end < start + self._smallest or (column := self._skeleton.first_op_column(start)) < 0:
            return None
        is_laid_out = column > setting.indent and text.count("{", start, end) == text.count("}", start, end)
        if not (is_laid_out or start < (end := self._skeleton.end_of_braces(start)) <= limit):
            return None
        if self._stamp is not aliases.stamp:
            self._stamp, self._aliases = aliases.stamp, aliases.copy()
        self.has_bodies, region = True, Region(setting)
        block = Block(region)
        block.ops = [Op(self._form, [], 1, 0, block)]
        region.blocks, region.width = [block], end - start
        self._stand_ins[block.ops[0]] = Body(start, end, self._aliases)
        return region

    def gather(self, root: Op, library: Library) -> list[Body]:
        """Finds the stand-ins in the finished tree. Those of ops with several regions are read now, and given."""
        at_once: list[Body] = []
        if self.has_bodies:
            self._gather(root, at_once)
        self._stand_ins, self._skeleton = {}, Skeleton("")
        self.read(at_once, library, None)
        return at_once

    def _gather(self, holder: Op, at_once: list[Body]) -> None:
        for region in holder.regions:
            for block in region.blocks:
                for op in block.ops:
                    if op.form is self._form:
                        body = self._stand_ins[op]
                        body.region = region
                        (self.bodies if len(holder.regions) == 1 else at_once).append(body)
                    elif op.regions:
                        self._gather(op, at_once)

    def read(self, bodies: Sequence[Body], library: Library, progress: Callable[[int], None] | None) -> None:
        """Those that are not read yet. If one goes wrong, `is_misread` says so."""
        parser = Parser(self._text, library, self._aliases, self.balance, progress)
        for body in bodies:
            if body.is_read:
                continue
            body.is_read, body.region.unread, parser.source.aliases = True, None, body.aliases
            parser.recovery.doubts, parser.source.lookaheads = body.doubts, body.lookaheads
            try:
                if not parser.fill(body.region, body.start, bodies[-1].end) or parser.end != body.end:
                    self.is_misread = True
            except Interrupted as interrupted:
                raise interrupted.__cause__ or interrupted from None
            except (TooDeep, RecursionError):
                self.is_misread = True

    def balance(self) -> int:
        if self._balance is None:
            self._balance = brace_balance(self._text)
        return self._balance
