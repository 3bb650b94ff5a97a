"""All the diagnostics of one chunk, in a form that outlives its tree."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mlird.directives import expectations
from mlird.directives.table import Directives
from mlird.ir.form import Kind
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, Region, Tree
from mlird.sema import distinct, unused
from mlird.sema.checker import Checker, dialect_of
from mlird.sema.problems import Problem, version_note_key
from mlird.sema.report import locate
from mlird.skeleton.roles import Role
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.regex import regex

# These faults hold in any version of any dialect.
_OF_NAMES = regex(r"undefined-(?!symbol)|redefined-|result-number|nesting-too-deep")


class Summary(NamedTuple):
    """Its offsets count from the chunk's start."""

    faults: Sequence[Diagnostic] = ()
    notes: Mapping[Hashable, Diagnostic] = {}
    """What is said only once in a file, at its first place in this chunk."""

    def moved(self, distance: int) -> Summary:
        if not (distance and (self.faults or self.notes)):
            return self
        notes = {key: each.moved(distance) for key, each in self.notes.items()}
        return Summary([each.moved(distance) for each in self.faults], notes)


NOTHING = Summary()


class Summarizer:
    def __init__(self, buffer: Buffer, registry: Registry, directives: Directives, checker: Checker) -> None:
        self.buffer, self.registry, self.directives = buffer, registry, directives
        self.checker, self.tree = checker, checker.tree
        checker.unread_notes.read_firsts(checker.problems)
        self._faults: list[Problem] = []
        self._notes: list[tuple[int, Hashable, Problem]] = []
        for problems in checker.problems.values() if self.tree.role is not Role.FRAGMENT else ():
            for problem in problems:
                if (key := self._note_key(problem)) is None:
                    self._faults.append(problem)
                else:
                    self._notes.append((problem.op.offset, key, problem))

    def summary(self, joins_files: bool = False) -> Summary:
        tree = self.tree
        if tree.role is Role.LOG:
            from mlird.sema.log_messages import log_messages

            return Summary(log_messages(tree.chunk.clean(self.buffer.slice(tree.start, tree.end))))
        if tree.role is Role.FRAGMENT:
            return NOTHING
        faults, notes = self._located_faults(joins_files), self._first_notes()
        return Summary(faults, notes).moved(-tree.start) if faults or notes else NOTHING

    def _first_notes(self) -> dict[Hashable, Diagnostic]:
        firsts: dict[Hashable, tuple[int, Problem]] = {}
        for offset, key, problem in self._notes:
            if key not in firsts or offset < firsts[key][0]:
                firsts[key] = offset, problem
        notes = {key: self._located_note(problem) for key, (_, problem) in firsts.items()}
        for dialect in sorted(self.checker.unknown_dialects):
            if dialect and dialect not in self.registry.loaders and (hint := self._dialect_hint(dialect)):
                notes[dialect] = hint
            else:
                self.checker.unknown_dialects.remove(dialect)
        return notes

    def notes_like(self, op: Op, code: str) -> Iterator[Diagnostic]:
        """At every place in the chunk, what the note on this op says once."""
        keys = {key for _, key, problem in self._notes if problem.op is op and problem.code == code}
        return (self._located_note(problem) for _, key, problem in self._notes if key in keys)

    def _note_key(self, problem: Problem) -> Hashable | None:
        name, code = problem.op.name, problem.code
        if (key := version_note_key(problem)) is not None:
            return key
        if self.tree.banner and problem.severity is Severity.ERROR and not _OF_NAMES.match(code):
            is_of_braces = isinstance(problem.part, Region) or problem.op.form.kind is Kind.JUNK
            return None if is_of_braces else (code, self._has_failed(), name)
        return None

    def _has_failed(self) -> bool:
        """Then the compiler has not verified the section."""
        return " Failed" in (self.tree.banner or "")

    def _located_note(self, problem: Problem) -> Diagnostic:
        [found] = locate(self.buffer, [problem], {})
        if found.severity is Severity.ERROR and self._has_failed():
            return replace(found, severity=Severity.WARNING)
        if self.tree.banner and not self._has_failed() and found.severity is not Severity.HINT:
            message = f"the compiler printed this, so it may be right in its version: {found.message}"
            return replace(found, severity=Severity.HINT, message=message)
        return found

    def _dialect_hint(self, dialect: str) -> Diagnostic | None:
        for start, end in self.buffer.finditer(re.compile(re.escape(f"{dialect}.")), self.tree.start, self.tree.end):
            op = self.tree.op_at(start)
            if op.block and dialect_of(op.form) == dialect and op.span()[0] + op.form.generic == start:
                message = f"mlird has no definitions for the '{dialect}' dialect, so its ops are not verified"
                return Diagnostic(start, end - 1, "unknown-dialect", message, Severity.HINT)
        return None

    def _located_faults(self, joins_files: bool) -> list[Diagnostic]:
        tree, problems = self.tree, [*self._faults, *self._clashes()]
        if not problems:
            return []
        found = locate(self.buffer, problems, self.checker.suggestions)
        if joins_files:
            found = [each for each in found if not self._is_in_other_part(each)]
        lines = expectations.expected_lines(self.directives, tree.start, tree.end)
        return [_as_expected(each) if lines and self._is_expected(each, lines) else each for each in found]

    def _clashes(self) -> Iterable[Problem]:
        tree = self.tree
        if tree.banner or tree.root.width > unused.LARGEST_CHUNK:
            return ()
        pieces = self.buffer.pieces(tree.start, tree.end)
        return distinct.find_clashes(tree) if any(distinct.WORD in piece for _, piece in pieces) else ()

    def _is_in_other_part(self, diagnostic: Diagnostic) -> bool:
        if diagnostic.code not in ("undefined-symbol", "undefined-alias"):
            return False
        name = re.compile(rf"{re.escape(self.buffer.slice(diagnostic.start, diagnostic.end))}(?![\w$.])")
        return any(not self.tree.start <= start < self.tree.end for start, _ in self.buffer.finditer(name))

    def _is_expected(self, diagnostic: Diagnostic, lines: set[int]) -> bool:
        """MLIR may blame another line of the same op, or the function or the definition that the fault concerns."""
        if diagnostic.severity is not Severity.ERROR:
            return False
        line_of, op = self.buffer.line_of, self.tree.op_at(diagnostic.start)
        if expectations.NO_LINE in lines and _has_no_location(op, self.tree):
            return True
        start = op.offset if op.block else diagnostic.start
        end = start + min((region.start for region in op.regions if region.width), default=op.width)
        places = [diagnostic.start, *(related.start for related in diagnostic.related)]
        return not lines.isdisjoint([*map(line_of, places), *range(line_of(start), line_of(end) + 1)])


def _has_no_location(op: Op, tree: Tree) -> bool:
    alias = tree.aliases.get(op.form.location or "")
    return op.form.location == "unknown" or (alias is not None and alias.value.text == "loc(unknown)")


def _as_expected(diagnostic: Diagnostic) -> Diagnostic:
    """Our wording is not MLIR's, so whether it is the very error that the comment quotes is left open."""
    return replace(diagnostic, severity=Severity.HINT, message=f"an error is expected here: {diagnostic.message}")
