"""An MLIR file's chunks, trees and diagnostics, kept up to date under edits.

A large file of many chunks keeps only their summaries, and the trees of the few that were last looked at.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mlird.directives.splitting import splitting_of
from mlird.directives.table import Directives
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, Tree, start_of
from mlird.sema import findings
from mlird.sema.accounts import Account, Accounts, is_unread, key_of
from mlird.sema.checker import Checker
from mlird.sema.chunk_list import ChunkList
from mlird.sema.crew import Crew
from mlird.sema.kept import LEAST_KEPT, Kept
from mlird.sema.reading import Reader, Stats
from mlird.sema.summary import Summarizer, Summary
from mlird.skeleton.chunks import Chunk, Splitting
from mlird.skeleton.code import Span, brace_balance
from mlird.syntax.damage import Damage, damage_of
from mlird.tasks.slices import Pause
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic

if TYPE_CHECKING:
    from mlird.sema.trials import Trials

LARGE_FILE = 1_000_000
"""In characters. Of a larger file, about this much is kept as trees, and it gets no faded hints."""

_MOST_SPANS = 50


class MlirAnalysis:
    def __init__(
        self,
        buffer: Buffer,
        registry: Registry,
        verbatim: bool = False,
        large: int = LARGE_FILE,
        is_eager: bool = True,
        splitting: Splitting | None = None,
        crew: Crew | None = None,
    ) -> None:
        """With no `splitting`, the text's RUN lines tell where it is cut."""
        self.accounts: Accounts = {}
        """What a compiler has said of ops that we can't read. No diagnostic rests on it."""
        self.buffer = buffer
        self.registry = registry
        self.directives = Directives(buffer)
        self.changed: list[Span] = []
        """The text whose structure or meaning the last refresh may have changed."""
        self.is_excerpt = False
        """Some statements are left out."""
        self._is_eager = is_eager
        """A refresh verifies the chunks of a large file, on all cores. Otherwise each waits until it is asked for."""
        self._large = large
        self._crew = crew or Crew()
        self._splitting = splitting
        self._reader = Reader(buffer, registry, verbatim)
        self._library = self._reader.library()
        """For the chunks that are read on demand."""
        self._chunks = ChunkList(buffer)
        self._kept = Kept()
        self._summaries: dict[Chunk, Summary] = {}
        self._damage: Damage | None = None

    @property
    def chunks(self) -> list[Chunk]:
        """Empty until the first refresh."""
        return self._chunks.all

    @property
    def stats(self) -> Stats:
        return self._reader.stats

    @property
    def is_large(self) -> bool:
        return len(self.buffer) > self._large

    @property
    def trees(self) -> list[Tree]:
        """All of them, read if need be."""
        return [self.tree_of(chunk) for chunk in self.chunks]

    def edit(self, start: int, end: int, text: str) -> None:
        """Changes the buffer, and notes what `refresh` must read again."""
        buffer, damage = self.buffer, damage_of(self.buffer, start, end, text)
        before = buffer.slice(damage.start, damage.end) if self.chunks else ""
        buffer.replace(start, end, text)
        self.directives.edit(start, end, len(text))
        if not self.chunks:
            return
        after = buffer.slice(damage.start, damage.end + damage.growth)
        self._chunks.note_edit(damage.start, before, after, self._damage is None)
        damage = damage._replace(braces=brace_balance(after) - brace_balance(before))
        self._damage = self._damage.then(damage) if self._damage else damage

    def refresh(self, pause: Pause | None = None) -> None:
        """`pause` is told now and then how much of long work is done. If it raises, the next refresh starts afresh."""
        damage, self._damage, self.changed = self._damage, None, []
        splitting = self._splitting or splitting_of(self.directives.script)
        try:
            if not self.chunks or splitting != self._chunks.splitting:
                self._reader.stats, self._kept, self._summaries = Stats(), Kept(), {}
                self._read(self._chunks.cut_all(splitting), pause)
            elif damage is not None:
                self._reader.stats = Stats()
                self._repair(damage, pause)
        except BaseException:
            self._chunks, self._kept = ChunkList(self.buffer), Kept()
            raise

    def read_only(self, chunk: Chunk, text: str) -> None:
        """In place of a refresh: reads one chunk, from a text in which some statements are left out."""
        self._chunks.all, self.is_excerpt = [chunk], True
        self._kept.add(chunk, self._reader.read(chunk, text, self._reader.library()), None)

    def chunk_at(self, offset: int) -> Chunk:
        return self._chunks.at(offset)

    def chunks_between(self, start: int, end: int) -> Sequence[Chunk]:
        """Those that overlap or touch a range."""
        return self._chunks.between(start, end)

    def chunks_starting(self, start: int, end: int) -> Sequence[Chunk]:
        return self._chunks.starting(start, end)

    def reading_end(self, offset: int) -> int:
        """Of the chunk at an offset, if that has no tree; else the offset."""
        chunk = self.chunk_at(offset)
        return offset if chunk in self._kept or chunk.start == offset else chunk.end

    def text_of(self, chunk: Chunk) -> str:
        """As the readers take it."""
        return self._reader.text_of(chunk)

    def tree_of(self, chunk: Chunk) -> Tree:
        return self._checker_of(chunk).tree

    def tree_at(self, offset: int) -> Tree:
        return self.tree_of(self._chunks.at(offset))

    def op_at(self, offset: int) -> Op:
        """The innermost op, label or alias definition that touches the offset; else the root of its chunk."""
        return self.tree_at(offset).op_at(offset)

    def account_of(self, op: Op) -> Account | None:
        if not (self.accounts and is_unread(op.form)):
            return None
        return self.accounts.get(key_of(op, self.tree_at(op.offset), self.buffer))

    def trials(self, op: Op) -> Trials:
        from mlird.sema.trials import Trials

        return Trials(self.buffer, self.registry, self.tree_at(op.offset), op)

    def diagnostics(self) -> list[Diagnostic]:
        found = findings.gathered((chunk.start, self._summary_of(chunk)) for chunk in self.chunks)
        found = findings.with_advice(found, lambda offset: self.trials(self.op_at(offset)))
        found += findings.faded_hints(self.buffer, () if self.is_large else map(self._checker_of, self.chunks))
        found += self.directives.diagnostics()
        return sorted(found, key=lambda each: (each.start, each.end, each.code))

    def notes_like(self, note: Diagnostic) -> list[Diagnostic]:
        """A diagnostic that is given once in a file, at each place in its chunk that it stands for."""
        checker = self._checker_of(self._chunks.at(note.start))
        checker.unread_notes.read_all()
        return sorted(self._summarizer(checker).notes_like(checker.tree.op_at(note.start), note.code), key=start_of)

    def _summarizer(self, checker: Checker) -> Summarizer:
        return Summarizer(self.buffer, self.registry, self.directives, checker)

    def _summary_of(self, chunk: Chunk) -> Summary:
        summary, joins_files = self._summaries.get(chunk), self._chunks.splitting.joins_files
        if summary is None:
            summary = self._summarizer(self._checker_of(chunk)).summary(joins_files)
            # There it depends on the other chunks too.
            if not joins_files:
                self._summaries[chunk] = summary
        return summary

    def _checker_of(self, chunk: Chunk) -> Checker:
        checker = self._kept.get(chunk)
        if checker is None:
            checker = self._reader.read(chunk, self.text_of(chunk), self._library)
            self._kept.add(chunk, checker, self._large if self.is_large else None)
        return checker

    def _repair(self, damage: Damage, pause: Pause | None) -> None:
        edited, around = self._chunks.follow(damage)
        for each in self._kept:
            each.tree.root.start = each.tree.chunk.start
        if edited and edited.role.is_mlir and (checker := self._kept.get(edited)):
            self._summaries.pop(edited, None)
            checker.faded = None
            if (changed := self._reader.repair(checker, damage, pause)) is not None:
                is_scattered = len(changed) > _MOST_SPANS
                self.changed = [(min(changed)[0], max(end for _, end in changed))] if is_scattered else changed
                return
        for old in self.chunks[around]:
            self._kept.drop(old)
            self._summaries.pop(old, None)
        self._read(self._chunks.cut(around), pause)

    def _read(self, cut: Iterator[Chunk], pause: Pause | None) -> None:
        chunks = []
        for chunk in cut:
            chunks.append(chunk)
            if pause:
                pause(0)
        if chunks:
            self.changed.append((chunks[0].start, chunks[-1].end))
        if self.is_large and len(chunks) > LEAST_KEPT and not self._chunks.splitting.joins_files:
            from mlird.sema.bulk import summaries

            if self._is_eager:
                self._summaries.update(
                    summaries(chunks, self._reader, lambda it: self._summarizer(it).summary(), self._crew, pause)
                )
            return
        library = self._reader.library()
        for chunk in chunks:
            checker = self._reader.read_on_all_cores(chunk, self.text_of(chunk), library, pause, self._crew)
            self._kept.add(chunk, checker, self._large if self.is_large else None)
            if pause:
                pause(chunk.end / max(len(self.buffer), 1))
