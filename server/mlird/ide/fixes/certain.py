"""Applies all the fixes of a file that have one certain answer, and keeps those that the new text proves right."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from mlird.ide.fixes.rewrite import NewValues
from mlird.ide.fixes.upgrades import upgrade
from mlird.ir.form import Finding, Kind, MarkKind
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.code import aliases_in
from mlird.skeleton.roles import Role
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.text.edits import TextEdit, edit_between, edited, growths
from mlird.workspace.documents.document import Document
from mlird.workspace.documents.excuses import may_fail_on_purpose

_MOST_ROUNDS = 20
_MOST_ATTEMPTS = 8

_Fixes = dict[Op, list[TextEdit]]


class Fixed(NamedTuple):
    edits: Sequence[TextEdit]
    """Disjoint, and in the order of the text."""
    ops: int
    """How many they mend."""


def fix_all(document: Document) -> Fixed:
    """Of a refreshed MLIR document. One fix may uncover the next."""
    assert isinstance(document.analysis, MlirAnalysis)

    @cache
    def is_reported(code: str) -> bool:
        return bool(document.workspace.reported([Diagnostic(0, 0, code, "")], document.path))

    first = _read(document.buffer.text, document.analysis)
    trials = _rounds(first, is_reported, in_steps=True)
    if trials is None:
        trials = _rounds(first, is_reported, in_steps=False)
    if not trials:
        return Fixed((), 0)
    edits = trials[0].edits if len(trials) == 1 else [edit_between(document.buffer.text, trials[-1].new.buffer.text)]
    return Fixed(edits, sum(len(each.fixes) - len(each.halfway) for each in trials))


def _rounds(analysis: MlirAnalysis, is_reported: Callable[[str], bool], in_steps: bool) -> list[_Trial] | None:
    """`in_steps` lets an op take several rounds, as for an old name and then an old type. None if one gets stuck."""
    trials: list[_Trial] = []
    while len(trials) < _MOST_ROUNDS and (trial := _proved(analysis, is_reported, in_steps)):
        if trials and not trials[-1].halfway <= trial.fixes.keys():
            return None
        trials.append(trial)
        analysis = trial.new
    return None if trials and trials[-1].halfway else trials


def _read(text: str, like: MlirAnalysis) -> MlirAnalysis:
    """With all its trees kept, since fixes are known by their ops."""
    analysis = MlirAnalysis(Buffer(text), like.registry, large=len(text))
    analysis.refresh()
    return analysis


def _proved(old: MlirAnalysis, is_reported: Callable[[str], bool], in_steps: bool) -> _Trial | None:
    diagnostics, refused = old.diagnostics(), set[Op]()
    for _ in range(_MOST_ATTEMPTS):
        if not (fixes := _candidates(old, diagnostics, refused, is_reported)):
            break
        trial = _Trial(old, fixes, in_steps)
        if not (blamed := set(trial.blamed(diagnostics))):
            return trial
        refused |= blamed
    return None


def _candidates(
    analysis: MlirAnalysis, diagnostics: list[Diagnostic], refused: set[Op], is_reported: Callable[[str], bool]
) -> _Fixes:
    advised: _Fixes = {}
    for each in diagnostics:
        if each.is_certain and each.suggestion and is_reported(each.code):
            advised.setdefault(analysis.op_at(each.start), [TextEdit(each.start, each.end, each.suggestion)])
    fixes, values = _Fixes(), NewValues(analysis.buffer)
    for op in (op for op in _ops_to_fix(analysis) if op not in refused):
        is_wanted = (findings := _findings(op)) and all(is_reported(each.code) for each in findings)
        if is_wanted and (edits := _certain_edits(op) or advised.get(op) or upgrade(analysis.buffer, op, values)):
            fixes[op] = edits
    return fixes


def _findings(op: Op) -> list[Finding]:
    return [*(mark.value for mark in op.form.marks if mark.kind is MarkKind.FAULT), *(op.form.verdict or ())]


def _certain_edits(op: Op) -> list[TextEdit]:
    faults = (mark for mark in op.form.marks if mark.kind is MarkKind.FAULT and mark.value.is_certain)
    return [TextEdit(*span, text) for span, text in {op.span(it): it.value.suggestion for it in faults}.items() if text]


def _ops_to_fix(analysis: MlirAnalysis) -> Iterator[Op]:
    """Not those that a compiler printed, nor those of a test that may be wrong on purpose."""
    for tree in analysis.trees:
        is_source = tree.role is Role.SOURCE and tree.end > tree.start and not tree.chunk.is_marked_up
        if is_source and not may_fail_on_purpose(analysis.directives, tree.start, tree.end):
            yield from tree.root.walk()


class _Trial:
    """The text with some fixes in it."""

    def __init__(self, old: MlirAnalysis, fixes: _Fixes, in_steps: bool) -> None:
        self._old, self.fixes = old, fixes
        self.edits = sorted(chain.from_iterable(fixes.values()), key=lambda each: (each.start, each.end))
        self.new = _read(edited(old.buffer.text, self.edits), old)
        self._new_starts = [each.start + growth for each, growth in zip(self.edits, growths(self.edits), strict=False)]
        self._faulty = {
            op: self._old_op(op.span()[0]) for tree in self.new.trees for op in tree.root.walk() if _findings(op)
        }
        self.halfway = {op for op, was in self._faulty.items() if in_steps and was in fixes and _certain_edits(op)}
        """The ops of the new text in which a fix has uncovered another."""

    def blamed(self, before: list[Diagnostic]) -> Iterator[Op]:
        """The ops whose fix leaves them faulty, or harms another op."""
        known = {(self._old.op_at(each.start), each.code) for each in before}
        for error in (each for each in self.new.diagnostics() if each.severity is Severity.ERROR):
            op = self._old_op(error.start)
            if self.new.op_at(error.start) in self.halfway:
                continue
            if op in self.fixes:
                yield op
            elif (op, error.code) not in known:
                yield from self._suspects(op, error)
        for op in self._faulty.keys() - self.halfway:
            yield from self._still_needed_by(self._faulty[op])

    def _still_needed_by(self, faulty: Op) -> Iterator[Op]:
        """An old type in an alias may hold what it takes to mend the alias's users."""
        if faulty in self.fixes:
            yield faulty
        elif faulty.block and not faulty.regions:
            aliases = self._old.tree_at(faulty.offset).aliases
            for name in aliases_in(self._old.buffer.slice(faulty.offset, faulty.offset + faulty.width)):
                if name[0] == "!" and name in aliases and aliases[name].op in self.fixes:
                    yield aliases[name].op

    def _suspects(self, harmed: Op, error: Diagnostic) -> list[Op]:
        tree = self._old.tree_at(harmed.offset)
        near = {self._old_op(each.start) for each in error.related}
        in_chunk = [op for op in self.fixes if tree.start <= op.offset < tree.end]
        linked = [
            op for op in in_chunk if op in near or op.parent is harmed or not set(op.names).isdisjoint(harmed.names)
        ]
        return linked or [op for op in in_chunk if op.form.kind is Kind.ALIAS] or in_chunk or list(self.fixes)

    def _old_op(self, offset: int) -> Op:
        """Text that an edit has written belongs to the op at that edit."""
        index = bisect_right(self._new_starts, offset) - 1
        if index >= 0:
            edit = self.edits[index]
            beyond = offset - self._new_starts[index] - len(edit.text)
            offset = edit.end + beyond if beyond >= 0 else edit.start
        return self._old.op_at(offset)
