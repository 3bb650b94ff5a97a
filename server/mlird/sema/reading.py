"""Reads and verifies a chunk, in full or after an edit."""

from __future__ import annotations

from mlird.ir.registry import Registry
from mlird.sema.checker import Checker
from mlird.sema.crew import Crew
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.code import Span
from mlird.syntax.damage import Damage
from mlird.syntax.models import Library
from mlird.syntax.postponing import Postponed
from mlird.syntax.trees import read_tree
from mlird.tasks.slices import Pause
from mlird.text.buffer import Buffer

_PARSING_SHARE = 0.7


class Stats:
    """What the last refresh cost."""

    __slots__ = ("checked_ops", "parsed_ops")

    def __init__(self) -> None:
        self.parsed_ops = 0
        self.checked_ops = 0


class Reader:
    """A pause is told how much of the file is done."""

    def __init__(self, buffer: Buffer, registry: Registry, verbatim: bool) -> None:
        self.buffer, self.registry, self.verbatim = buffer, registry, verbatim
        self.stats = Stats()

    def library(self) -> Library:
        return Library(self.registry, self.verbatim)

    def text_of(self, chunk: Chunk) -> str:
        return chunk.clean(self.buffer.slice(chunk.start, chunk.end))

    def read(self, chunk: Chunk, text: str, library: Library, pause: Pause | None = None) -> Checker:
        checker = self._parsed(chunk, text, library, pause)
        checker.add_tree()
        self.stats.checked_ops += checker.ops_checked
        return checker

    def read_on_all_cores(self, chunk: Chunk, text: str, library: Library, pause: Pause | None, crew: Crew) -> Checker:
        """The bodies in which no fault was found are read again when they are first looked at."""
        if not (crew.shares_bodies and crew.workers_for(len(text))):
            return self.read(chunk, text, library, pause)
        from mlird.sema.bodies import Bodies

        postponed, size = Postponed(text, crew.smallest_body), len(self.buffer)
        outside = pause and (lambda fraction: pause(chunk.start / size if postponed.has_bodies else fraction))
        checker = self._parsed(chunk, text, library, outside, postponed)
        inside = pause and (lambda fraction: pause((chunk.start + fraction * len(text)) / size))
        if not Bodies(checker, postponed, library).verify(crew, inside):
            return self.read(chunk, text, library, pause)
        self.stats.checked_ops += checker.ops_checked
        return checker

    def _parsed(
        self, chunk: Chunk, text: str, library: Library, pause: Pause | None, postponed: Postponed | None = None
    ) -> Checker:
        size, start = max(len(self.buffer), 1), chunk.start
        progress = pause and (lambda position: pause((start + _PARSING_SHARE * position) / size))
        tree, statements = read_tree(text, chunk, library, progress, postponed)
        checker, parsed = Checker(tree), start + _PARSING_SHARE * len(text)
        checker.progress = pause and (lambda op: pause((parsed + (1 - _PARSING_SHARE) * (op.offset - start)) / size))
        self.stats.parsed_ops += statements
        return checker

    def repair(self, checker: Checker, damage: Damage, pause: Pause | None) -> list[Span] | None:
        """Gives the spans whose structure or meaning may have changed; None if all of the chunk must be read again."""
        # No command edits a file, and each should start quickly.
        from mlird.sema.recheck import recheck
        from mlird.syntax.alias_users import AliasUsers
        from mlird.syntax.reparse import Reparser

        size, tree, changed = max(len(self.buffer), 1), checker.tree, []
        progress = pause and (lambda position: pause(_PARSING_SHARE * position / size))
        checker.progress = pause and (lambda op: pause(_PARSING_SHARE + (1 - _PARSING_SHARE) * op.offset / size))
        users = AliasUsers(tree, self.buffer, damage)
        for each in users:
            reparser = Reparser(tree, self.buffer, self.library(), each, progress)
            change = reparser.run()
            self.stats.parsed_ops += reparser.statements_read
            checker.begin_change()
            if change is None or not users.follow(change, checker.ops_with("undefined-alias")):
                return None
            checker.ops_checked = 0
            changed += recheck(checker, self.buffer, change)
            checker.end_change()
            self.stats.checked_ops += checker.ops_checked
            if progress and each is not damage:
                progress(each.start)
        return changed
