"""Runs a test on its new text, before any of that is written."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mlird.directives.rows import Row
from mlird.directives.splitting import chunks_of
from mlird.directives.table import Directives
from mlird.ide.results import Span, TextEdit
from mlird.testing.failures import Failure
from mlird.testing.outcome import Outcome, Status
from mlird.testing.runner import Runner
from mlird.testing.scopes import Scope, chunk_scope, lines_of
from mlird.text.buffer import Buffer
from mlird.text.edits import edited
from mlird.text.regex import regex

_MOST_ROUNDS = 10
_NOT_A_LINE_BREAK = regex(r"[^\r\n]")


class Prover:
    """What already fails outside the scope is blanked for the runs, so that it neither blocks nor hides a verdict.

    Blanks keep every offset. All failures that it gives are places in the test as it is, without the edits.
    """

    def __init__(self, test: Directives, runner: Runner, scope: Scope) -> None:
        # A byte order mark is no fault of the directives.
        self._test, self._runner, self._scope = test, replace(runner, keeps_mark=False), scope
        self._own = lines_of(test, scope)
        self._blanked: list[Span] = []
        self.elsewhere: list[Failure] = []
        """The failures that were set aside."""

    def record(self, stop: threading.Event | None) -> Outcome:
        """What the tools print, without the other chunks on which they fail."""
        own = chunk_scope(self._test, self._scope.span.start)
        others = [Span(*each) for each in chunks_of(self._test) if not self._scope.holds(each[0])]
        others = [each for each in others if each != own.span]
        while (outcome := self.run((), stop, record=True)).status is Status.FAILED and others:
            located = [each for each in outcome.failures if not each.is_on_run_line]
            if mine := [each for each in located if own.holds(each.start)]:
                return replace(outcome, failures=mine)
            # A crash does not tell its chunk.
            guilty = [chunk for chunk in others if any(Scope(chunk).holds(each.start) for each in located)] or others
            self._blanked += [span for chunk in guilty for span in self._code_of(chunk)]
            self.elsewhere += outcome.failures
            others = [each for each in others if each not in guilty]
        return outcome

    def failure_with(self, edits: Sequence[TextEdit], stop: threading.Event | None) -> Failure | None:
        """None if the scope's directives pass with the edits, and all others that pass without them."""
        for _ in range(_MOST_ROUNDS):
            outcome = self.run(edits, stop)
            if outcome.status is Status.PASSED:
                return None
            failures = outcome.failures or [Failure(0, 0, outcome.remark)]
            if mine := [each for each in failures if not self._is_elsewhere(each, edits)]:
                return mine[0]
            known = self._failing_before(stop) if edits else {each.start for each in failures}
            if known.isdisjoint(each.start for each in failures):
                return failures[0]
            for each in failures:
                if each.start in known:
                    self._blanked += self._directives_from(each.start)
                    self.elsewhere.append(each)
        return failures[0]

    def run(self, edits: Sequence[TextEdit], stop: threading.Event | None, *, record: bool = False) -> Outcome:
        outcome = self._runner.run(self.test_with(edits), None, stop, record=record)
        return replace(outcome, failures=[_before(each, edits) for each in outcome.failures])

    def test_with(self, edits: Sequence[TextEdit], also_blanked: Iterable[Span] = ()) -> Directives:
        test, blanked = self._test, [*self._blanked, *also_blanked]
        characters = list(test.buffer.text)
        for start, end in blanked:
            characters[start:end] = _NOT_A_LINE_BREAK.sub(" ", test.buffer.slice(start, end))
        # FileCheck refuses a prefix that has no directive.
        prefixes = {row.check.prefix for span in blanked for _, row in test.between(*span) if row.check}
        fillers = "".join(f"\n{test.leader} {each}-NOT: a directive that was set aside" for each in sorted(prefixes))
        return Directives(Buffer(edited("".join(characters), edits) + fillers), test.leader)

    def _failing_before(self, stop: threading.Event | None) -> set[int]:
        """FileCheck stops at a failure, so one in the scope may hide those after it."""
        failures = self.run((), stop).failures
        if not all(self._is_elsewhere(each, ()) for each in failures):
            own = [_directive(base, row) for base, row in self._live(*self._scope.span)]
            failures += self._runner.run(self.test_with((), own), None, stop).failures
        return {each.start for each in failures}

    def _is_elsewhere(self, failure: Failure, edits: Sequence[TextEdit]) -> bool:
        base = self._test.buffer.line_start(failure.start)
        row = next((row for _, row in self._live(base, base + 1)), None)
        is_directive = row is not None and _directive(base, row).start == failure.start
        return is_directive and base not in self._own and not any(each.start == failure.start for each in edits)

    def _directives_from(self, start: int) -> Iterator[Span]:
        """Up to the next label, or to the scope."""
        for base, row in self._live(start, self._scope.span.start if start < self._scope.span.start else None):
            if row.check and row.check.suffix == "LABEL" and base > start:
                return
            if base not in self._own:
                yield _directive(base, row)

    def _code_of(self, chunk: Span) -> Iterator[Span]:
        """All but its marker and lit's own lines."""
        position = self._test.buffer.line_end(chunk.start) if chunk.start else 0
        for base, row in self._test.between(*chunk):
            if row.keyword:
                yield Span(position, base)
                position = base + len(row.text)
        yield Span(position, chunk.end)

    def _live(self, start: int, end: int | None) -> Iterator[tuple[int, Row]]:
        rows = self._test.between(start, len(self._test.buffer) if end is None else end)
        return ((base, row) for base, row in rows if row.check and row.check.is_live)


def _directive(base: int, row: Row) -> Span:
    assert row.check
    return Span(base + row.check.start, base + len(row.text))


def _before(failure: Failure, edits: Sequence[TextEdit]) -> Failure:
    """A failure in new text goes to the start of its edit."""
    start, end = failure.start, failure.end
    for edit in edits:
        if start < edit.start:
            break
        if start < edit.start + len(edit.text):
            return replace(failure, start=edit.start, end=edit.end)
        growth = len(edit.text) - (edit.end - edit.start)
        start, end = start - growth, end - growth
    return replace(failure, start=start, end=end)
