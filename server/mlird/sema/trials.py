"""Reads an op again with a change to its text, to learn whether that change would mend it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from mlird.ir.form import Form, Kind, MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, Tree
from mlird.syntax.aliases import AliasScope
from mlird.syntax.models import Library
from mlird.syntax.parser import Parser
from mlird.syntax.scanner import TooDeep
from mlird.text.buffer import Buffer

Change = tuple[int, int, str]
"""A range of the file, and the text in its place."""

_LONGEST_OP = 2_000


@dataclass(frozen=True, slots=True)
class Reading:
    form: Form
    fault: int | None
    """Where the first thing is that does not fit the op's syntax, counted from the op's start."""
    keywords: list[str]
    """Those that the syntax looked for at the watched place."""


@dataclass(frozen=True, slots=True)
class Trials:
    buffer: Buffer
    registry: Registry
    tree: Tree
    op: Op

    def with_changes(self, changes: Iterable[Change], watched: int = -1) -> Reading:
        """Reads the op up to its first region, which stays empty. `watched` is a place in the file."""
        op, base = self.op, self.op.offset
        head = min((region.start for region in op.regions if region.width), default=op.width)
        text = self.buffer.slice(base, base + min(head, _LONGEST_OP)) + "{}" * (head < op.width)
        for start, end, new in sorted(changes, reverse=True):
            text = text[: start - base] + new + text[end - base :]
        return self.with_text(text, watched - base)

    def with_text(self, text: str, watched: int = -1) -> Reading:
        """Reads this text in the place of the op. `watched` is a place in the text."""
        assert self.op.block is not None
        aliases = AliasScope(self.tree.aliases, self.op.offset - self.tree.start)
        parser = Parser(text, Library(self.registry), aliases, lambda: 0)
        parser.watched = watched
        try:
            form = parser.statement(self.op.block.region.setting).form
        except TooDeep:
            return Reading(Form(Kind.JUNK), 0, [])
        fault = min((mark.start for mark in form.marks if mark.kind is MarkKind.FAULT), default=None)
        return Reading(form, fault, [word for word in dict.fromkeys(parser.wanted) if word.isidentifier()])
