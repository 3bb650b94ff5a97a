"""After an edit to an alias's definition, finds the lines that must be read again because they use it.

An op holds the values of the aliases that it names, so reading it again is what brings it up to date.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from heapq import heappop, heappush

from mlird.ir.form import ALIAS_MARKS, Kind, MarkKind
from mlird.ir.tree import Op, Tree
from mlird.syntax.damage import Damage
from mlird.syntax.reparse import Change
from mlird.text.buffer import Buffer

_MOST_ALIASES = 40
# Reading one line again costs about as much as this many characters of a whole chunk.
_CHARACTERS_PER_LINE = 3_000
_LINES_ALWAYS_WORTHWHILE = 20


class AliasUsers:
    """Gives the damage of an edit, and then each line that it affects, from the top down."""

    def __init__(self, tree: Tree, buffer: Buffer, damage: Damage) -> None:
        self._tree, self._buffer, self._damage = tree, buffer, damage
        self._pending: list[int] = []
        self._seen: set[int] = set()
        self._line: int | None = None
        """The start of the line being read; None for the edit itself."""

    def __iter__(self) -> Iterator[Damage]:
        yield self._damage
        while self._pending:
            self._line = heappop(self._pending)
            end = min(self._buffer.line_end(self._line), self._tree.end)
            yield Damage(self._line, end, self._line, end)

    def follow(self, change: Change, lacking_alias: Iterable[Op]) -> bool:
        """Updates the chunk's aliases. False if it is quicker or safer to read the whole chunk again."""
        tree, table = self._tree, self._tree.aliases
        removed, added = _definitions(change.removed), _definitions(change.added)
        if not removed and not added:
            return True
        before, after = {op.name for op in removed}, {op.name for op in added}
        names, come_or_gone = before | after, before ^ after
        is_repeated = any(table[op.name].op is not op for op in removed) or any(
            change.aliases[op.name].op is not op or (op.name in table and op.name not in before) for op in added
        )
        if is_repeated or len(names) > _MOST_ALIASES or (come_or_gone and self._line is not None):
            return False
        # An op that names an alias only as its location depends on no more than that it is one.
        matters = come_or_gone | {
            name for name in before & after if type(table[name].value) is not type(change.aliases[name].value)
        }
        for name in before - after:
            del table[name]
        table.update({name: change.aliases[name] for name in after})
        if come_or_gone or len(names) > 1:
            tree.aliases = dict(sorted(table.items(), key=lambda entry: entry[1].op.start))
            # Each of these has a suggestion, chosen among the aliases above it.
            for op in lacking_alias:
                if _is_alive(op, change.removed):
                    self._add(op.offset)
        return self._add_users(names, matters, added)

    def _add_users(self, names: Collection[str], matters: Collection[str], added: Collection[Op]) -> bool:
        """Every user of those that `matters` has is read again."""
        tree, buffer = self._tree, self._buffer
        most = max(tree.root.width // _CHARACTERS_PER_LINE, _LINES_ALWAYS_WORTHWHILE)
        choices = "|".join(re.escape(name) + ("(?![0-9])" if name[1].isdigit() else r"(?![\w$])") for name in names)
        # A later line can't change what an earlier one means.
        first = tree.start if self._line is None else buffer.line_end(self._line)
        for start, end in buffer.finditer(re.compile(choices, re.ASCII), first, tree.end):
            op, name = tree.op_at(start), buffer.slice(start, end)
            if op.form.kind is Kind.ALIAS and op.name == name and op not in added:
                return False
            if op.block is not None and op not in added and (name in matters or _needs_value(op, name)):
                self._add(start)
            if len(self._seen) > most:
                return False
        return True

    def _add(self, offset: int) -> None:
        line = self._buffer.line_start(offset)
        if line not in self._seen:
            self._seen.add(line)
            heappush(self._pending, max(line, self._tree.start))


def _definitions(ops: Iterable[Op]) -> list[Op]:
    return [op for op in ops if op.form.kind is Kind.ALIAS]


def _needs_value(op: Op, name: str) -> bool:
    """In a location, only that the alias exists matters."""
    kinds = {mark.kind for mark in op.form.marks if mark.kind in ALIAS_MARKS and mark.value == name}
    return kinds != {MarkKind.LOCATION_ALIAS} or not op.form.certain


def _is_alive(op: Op, removed: Collection[Op]) -> bool:
    return all(each not in removed for each in (op, *op.ancestors()))
