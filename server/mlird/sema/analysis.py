"""An MLIR file's units and diagnostics, kept up to date under edits.

A large file of many units keeps only their diagnostics, and the trees of the few that were last looked at.
"""

from __future__ import annotations

import gc
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from mlird.directives.table import Directives
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, Unit, start_of
from mlird.sema import advice, unused
from mlird.sema.checker import Checker
from mlird.sema.problems import Problem
from mlird.sema.recheck import recheck
from mlird.sema.repeats import Repeats
from mlird.sema.report import locate
from mlird.sema.summary import Summarizer, Summary
from mlird.sema.trials import Trials
from mlird.skeleton import logs
from mlird.skeleton.code import brace_balance
from mlird.skeleton.roles import Role
from mlird.syntax.alias_users import AliasUsers
from mlird.syntax.damage import Damage, damage_of
from mlird.syntax.markers import MARKER, Part, Splitting, splitting_of
from mlird.syntax.models import Library
from mlird.syntax.reparse import Reparser
from mlird.syntax.units import dismantle, read_unit, with_line_feeds
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity

Pause = Callable[[float], None]

LARGE_FILE = 1_000_000
"""In characters. Of a larger file, about this much is kept as trees, and it gets no faded hints."""

_LEAST_KEPT = 4
_MOST_KEPT = 500
_MOST_GARBAGE = 50_000
_MOST_FADED = 100
_MOST_STRETCHES = 50
_PARSING_SHARE = 0.7


@dataclass(slots=True)
class Stats:
    """What the last refresh cost."""

    parsed_ops: int = 0
    checked_ops: int = 0


class Chunk:
    """The place of a unit in the file, whether or not it has a tree just now."""

    __slots__ = ("banner", "checker", "continues", "end", "faded", "role", "start", "summary")

    def __init__(self, part: Part, offset: int) -> None:
        self.start, self.end = offset + part.start, offset + part.end
        self.role, self.banner, self.continues = part.role, part.banner, part.continues
        self.checker: Checker | None = None
        self.summary: Summary | None = None
        self.faded: list[Problem] | None = None

    @property
    def part(self) -> Part:
        return Part(self.start, self.end, self.role, self.banner, self.continues)


class MlirAnalysis:
    def __init__(self, buffer: Buffer, registry: Registry, verbatim: bool = False, large: int = LARGE_FILE) -> None:
        self.buffer = buffer
        self.registry = registry
        self.directives = Directives(buffer)
        self.chunks: list[Chunk] = []
        """Empty until the first refresh."""
        self.stats = Stats()
        self.changed: list[tuple[int, int]] = []
        """The stretches of text whose structure or meaning the last refresh may have changed."""
        self._verbatim = verbatim
        self._large = large
        self._kept: dict[Chunk, None] = {}
        """Those with a tree, the last one to be used last."""
        self._damage: Damage | None = None
        self._splitting = Splitting()
        self._markers_changed = False
        self._log_changed = False
        """An edit may have moved the border between IR and log text."""

    @property
    def is_large(self) -> bool:
        return len(self.buffer) > self._large

    @property
    def units(self) -> list[Unit]:
        """All of them, read if need be."""
        return [self.unit_of(chunk) for chunk in self.chunks]

    def edit(self, start: int, end: int, text: str) -> None:
        """Changes the buffer, and notes what `refresh` must read again."""
        buffer, damage = self.buffer, damage_of(self.buffer, start, end, text)
        first, last, growth = damage.start, damage.end, damage.growth
        before = buffer.slice(first, last) if self.chunks else ""
        buffer.replace(start, end, text)
        self.directives.edit(start, end, len(text))
        if not self.chunks:
            return
        after = buffer.slice(first, last + growth)
        self._markers_changed = self._markers_changed or bool(MARKER.search(before) or MARKER.search(after))
        self._log_changed = self._log_changed or self._may_move_log(first, before, after)
        damage = replace(damage, braces=brace_balance(after) - brace_balance(before))
        self._damage = self._damage.then(damage) if self._damage else damage

    def refresh(self, pause: Pause | None = None) -> None:
        """`pause` is told now and then how much of long work is done. If it raises, the next refresh starts afresh."""
        damage, self._damage, self.changed = self._damage, None, []
        before, self._splitting = self._splitting, splitting_of(self.directives.script)
        try:
            if not self.chunks or before != self._splitting:
                self.stats = Stats()
                self._read_chunks(0, len(self.chunks), 0, len(self.buffer), pause)
            elif damage is not None:
                self.stats = Stats()
                self._repair(damage, pause)
        except BaseException:
            self.chunks, self._kept = [], {}
            raise
        finally:
            self._markers_changed = self._log_changed = False

    def read_only(self, part: Part, text: str) -> None:
        """In place of a refresh: reads one part, from a text in which some statements are blanked out."""
        self.chunks = [Chunk(part, 0)]
        self._keep(self.chunks[0], self._read(text, part))

    def chunks_between(self, start: int, end: int) -> Sequence[Chunk]:
        """Those that overlap or touch a range."""
        return self.chunks[self._index_at(start) : bisect_right(self.chunks, end, key=start_of)]

    def chunks_starting(self, start: int, end: int) -> Sequence[Chunk]:
        return self.chunks[bisect_left(self.chunks, start, key=start_of) : bisect_left(self.chunks, end, key=start_of)]

    def unit_of(self, chunk: Chunk) -> Unit:
        return self._checker_of(chunk).unit

    def unit_at(self, offset: int) -> Unit:
        return self.unit_of(self.chunks[self._index_at(offset)])

    def op_at(self, offset: int) -> Op:
        """The innermost op, label or alias definition that touches the offset; else the root of its unit."""
        return self.unit_at(offset).op_at(offset)

    def trials(self, op: Op) -> Trials:
        return Trials(self.buffer, self.registry, self.unit_at(op.offset), op)

    def diagnostics(self) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        noted: set[Hashable] = set()
        for chunk in self.chunks:
            summary = chunk.summary or self._summarizer(self._checker_of(chunk)).summary(self._splitting.joins_files)
            chunk.summary = None if self._splitting.joins_files else summary
            if summary.faults:
                found += [each.moved(chunk.start) for each in summary.faults]
            if summary.notes and not noted.issuperset(summary.notes):
                found += [each.moved(chunk.start) for key, each in summary.notes.items() if key not in noted]
                noted.update(summary.notes)
        found = self._with_advice(found) + locate(self.buffer, islice(self._faded(), _MOST_FADED), {})
        found += self.directives.diagnostics()
        return sorted(found, key=lambda each: (each.start, each.end, each.code))

    def notes_like(self, note: Diagnostic) -> list[Diagnostic]:
        """A diagnostic that is given once in a file, at each place in its unit that it stands for."""
        checker = self._checker_of(self.chunks[self._index_at(note.start)])
        return sorted(self._summarizer(checker).notes_like(checker.unit.op_at(note.start), note.code), key=start_of)

    def _summarizer(self, checker: Checker) -> Summarizer:
        return Summarizer(self.buffer, self.registry, self.directives, checker)

    def _faded(self) -> Iterator[Problem]:
        for chunk in () if self.is_large else self.chunks:
            if chunk.role is not Role.FRAGMENT and chunk.end - chunk.start <= unused.LARGEST_UNIT:
                if chunk.faded is None:
                    chunk.faded = list(unused.find_unused(self.unit_of(chunk)))
                yield from chunk.faded

    def _with_advice(self, found: list[Diagnostic]) -> list[Diagnostic]:
        errors = (n for n, each in enumerate(found) if each.severity is Severity.ERROR and each.code in advice.ADVISED)
        for index in list(islice(errors, advice.MOST_ADVISED)):
            found[index] = advice.advised(self.trials(self.op_at(found[index].start)), found[index])
        return found

    def _index_at(self, offset: int) -> int:
        return max(bisect_right(self.chunks, offset, key=start_of) - 1, 0)

    def _may_move_log(self, start: int, before: str, after: str) -> bool:
        if self._damage is None and self.chunks[self._index_at(start)].role is Role.SOURCE:
            return logs.has_log(with_line_feeds(after), 0, len(after))
        return logs.may_shape_output(before) or logs.may_shape_output(after)

    def _repair(self, damage: Damage, pause: Pause | None) -> None:
        chunks, index, last = self.chunks, self._index_at(damage.start), self._index_at(damage.end)
        edited, checker = chunks[index], chunks[index].checker
        is_local = index == last and not self._markers_changed
        # Where log text starts and ends depends on all that stands between two markers.
        first, after = self._opening_index(index), last + 1
        if self._markers_changed:
            first = self._opening_index(max(first - 1, 0))
        while after < len(chunks) and chunks[after].continues:
            after += 1
        start = chunks[first].start
        end = chunks[after].start + damage.growth if after < len(chunks) else len(self.buffer)
        if is_local and self._log_changed:
            is_local = self._has_same_parts(first, index, after, end, damage.growth)
        repaired = is_local and checker and checker.unit.is_mlir and self._repair_unit(checker, damage, pause)
        edited.end, edited.summary, edited.faded = edited.end + damage.growth, None, None
        for later in chunks[last + 1 :] if damage.growth else ():
            later.start += damage.growth
            later.end += damage.growth
            if later.checker:
                later.checker.unit.root.start = later.start
        if not repaired:
            self._read_chunks(0 if start == 0 else first, after, start, end, pause)

    def _opening_index(self, index: int) -> int:
        while self.chunks[index].continues:
            index -= 1
        return index

    def _has_same_parts(self, first: int, edited: int, after: int, end: int, growth: int) -> bool:
        start = self.chunks[first].start
        text = with_line_feeds(self.buffer.slice(start, end))
        parts = (part for part in self._splitting.parts(text, self._is_banner_at(end)) if part.end)
        rows = enumerate(self.chunks[first:after], first)
        old = [(each.start - start + growth * (index > edited), each.role, each.banner) for index, each in rows]
        return old == [(part.start, part.role, part.banner) for part in parts]

    def _is_banner_at(self, offset: int) -> bool:
        marker = MARKER.match(self.buffer.slice(offset, self.buffer.line_end(offset)))
        return bool(marker and marker["banner"])

    def _repair_unit(self, checker: Checker, damage: Damage, pause: Pause | None) -> bool:
        """False if the whole unit must be read again."""
        size, unit = max(len(self.buffer), 1), checker.unit
        progress = pause and (lambda position: pause(_PARSING_SHARE * position / size))
        users = AliasUsers(unit, self.buffer, damage)
        for each in users:
            reparser = Reparser(unit, self.buffer, self.registry, each, progress)
            change = reparser.run()
            self.stats.parsed_ops += reparser.statements_read
            if change is None or not users.follow(change, checker.ops_with("undefined-alias")):
                return False
            _prepare(checker, pause and (lambda op: pause(_PARSING_SHARE + (1 - _PARSING_SHARE) * op.offset / size)))
            self._note_changed(recheck(checker, self.buffer, change))
            self.stats.checked_ops += checker.ops_checked
            if progress and each is not damage:
                progress(each.start)
        return True

    def _note_changed(self, stretches: list[tuple[int, int]]) -> None:
        self.changed += stretches
        if len(self.changed) > _MOST_STRETCHES:
            self.changed = [(min(self.changed)[0], max(end for _, end in self.changed))]

    def _read_chunks(self, first: int, last: int, start: int, end: int, pause: Pause | None) -> None:
        """Replaces `chunks[first:last]` by those of the text between two offsets."""
        for old in self.chunks[first:last]:
            self._kept.pop(old, None)
        self.changed.append((start, end))
        text, chunks = with_line_feeds(self.buffer.slice(start, end)), []
        for part in self._splitting.parts(text, self._is_banner_at(end)):
            # A file has a unit before its first marker; a later stretch of it starts with a marker.
            if part.end > part.start or start == 0:
                chunks.append(Chunk(part, start))
            if pause:
                pause(0)
        self.chunks[first:last] = chunks
        library = Library(self.registry, self._verbatim) if len(chunks) > 1 else None
        repeats = Repeats(partial(self._read_and_drop, pause, library))
        keeps_trees = not self.is_large or len(chunks) <= _LEAST_KEPT or self._splitting.joins_files
        for chunk in chunks:
            own_text = text[chunk.start - start : chunk.end - start]
            if keeps_trees:
                self._keep(chunk, self._read(own_text, chunk.part, pause, library))
            else:
                chunk.summary = repeats.summary_of(own_text, chunk.part)
            if pause:
                pause(chunk.end / max(len(self.buffer), 1))

    def _read(self, text: str, part: Part, pause: Pause | None = None, library: Library | None = None) -> Checker:
        size = max(len(self.buffer), 1)
        parsed = part.start + _PARSING_SHARE * len(text)
        progress = pause and (lambda position: pause((part.start + _PARSING_SHARE * (position - part.start)) / size))
        unit, statements = read_unit(text, part, self.registry, progress, self._verbatim, library)
        checker = Checker(unit)
        _prepare(
            checker, pause and (lambda op: pause((parsed + (1 - _PARSING_SHARE) * (op.offset - part.start)) / size))
        )
        checker.add_region(unit.root.regions[0])
        self.stats.parsed_ops += statements
        self.stats.checked_ops += checker.ops_checked
        return checker

    def _read_and_drop(
        self, pause: Pause | None, library: Library | None, text: str, part: Part, use: Callable[[Summarizer], Summary]
    ) -> Summary:
        checker = self._read(text, part, pause, library)
        summary = use(self._summarizer(checker))
        dismantle(checker.unit)
        # Compiled closures are cycles, and the collector is off while a large file is read.
        if gc.get_count()[0] > _MOST_GARBAGE:
            gc.collect(0)
        return summary

    def _checker_of(self, chunk: Chunk) -> Checker:
        checker = chunk.checker
        if checker is None:
            checker = self._read(self.buffer.slice(chunk.start, chunk.end), chunk.part)
            self._keep(chunk, checker)
        elif len(self._kept) > 1:
            self._kept[chunk] = self._kept.pop(chunk)
        return checker

    def _keep(self, chunk: Chunk, checker: Checker) -> None:
        chunk.checker, kept = checker, self._kept
        kept[chunk] = None
        while self.is_large and len(kept) > _LEAST_KEPT:
            if len(kept) <= _MOST_KEPT and sum(each.end - each.start for each in kept) <= self._large:
                break
            oldest = next(iter(kept))
            oldest.checker = oldest.faded = None
            del kept[oldest]


def _prepare(checker: Checker, progress: Callable[[Op], None] | None) -> None:
    checker.ops_checked, checker.progress = 0, progress
