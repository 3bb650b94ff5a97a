"""Updates a test's directives: mends those that fail, or writes new ones, and proves the result."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mlird.directives.table import Directives
from mlird.ide.results import TextEdit
from mlird.sema.analysis import MlirAnalysis
from mlird.testing.blocks import Source
from mlird.testing.checks import check_edits
from mlird.testing.failures import Failure, on_run_line
from mlird.testing.jobs import directives_of
from mlird.testing.mending.mends import mends_of
from mlird.testing.mending.search import Mend
from mlird.testing.mending.steps import why_fixed
from mlird.testing.notes import Note, of_mends, of_new_directives
from mlird.testing.outcome import Outcome, Output, Status
from mlird.testing.proofs import Prover
from mlird.testing.runner import Runner
from mlird.testing.scopes import chunk_scope, function_scope, lines_of
from mlird.text.diagnostics import Refusal
from mlird.text.lines import new_line_at
from mlird.toy.analysis import ToyAnalysis
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language


class Draft(NamedTuple):
    edits: Sequence[TextEdit] = ()
    """Sorted and disjoint."""
    notes: Sequence[Note] = ()


class Update:
    """Its steps are `survey`, `drafts` and `proved`. The first and the last run programs, and may go on in any thread.

    Each raises `Refusal` if nothing may be written.
    """

    def __init__(
        self, document: Document, runner: Runner, offset: int | None, *, is_chunk: bool = False, afresh: bool = False
    ) -> None:
        """With an offset, it is for the function there, or else the chunk."""
        self._path, self._afresh, self._test = str(runner.path), afresh, directives_of(document)
        self._registry = document.workspace.registry_for(document.path)
        self._is_toy = document.language is Language.TOY
        self._analysis: Source | None = None
        function = None if offset is None or is_chunk else function_scope(self._source(), offset)
        self._scope = function or chunk_scope(self._test, offset)
        if offset is not None and not (function or is_chunk) and (afresh or not self._has_directives()):
            raise Refusal("there is no function here", offset, offset)
        self._prover = Prover(self._test, runner, self._scope)
        self._outputs: Sequence[Output] = ()
        self._mends: list[Mend] | None = None
        """None if the directives are to be written afresh."""
        self._passes = False

    def survey(self, stop: threading.Event | None = None) -> None:
        is_mending = self._has_directives() and not self._afresh
        self._passes = is_mending and self._checked(self._prover.run((), stop)).status is Status.PASSED
        if self._passes:
            return
        recorded = self._checked(self._prover.record(stop))
        if recorded.failures:
            raise _refusal(recorded.failures[0])
        if not recorded.outputs:
            message = "no RUN line calls FileCheck with this file, as '| FileCheck %s' does"
            raise _refusal(on_run_line(self._test, message))
        self._outputs = recorded.outputs
        if is_mending:
            # The run may know of prefixes that the RUN lines don't show.
            calls = [each.call for each in self._outputs]
            test = Directives(self._prover.test_with(()).buffer, self._test.leader, calls)
            own = lines_of(test, self._scope)
            self._mends = [each for each in mends_of(test, self._outputs, self._path, stop) if each.base in own]

    def drafts(self) -> list[Draft]:
        """The better first."""
        if self._passes:
            return []
        if self._mends is not None:
            return [Draft(list(self._edits(self._mends)), list(of_mends(self._test, self._mends)))]
        found: list[list[TextEdit]] = []
        # A new directive for an alias may match in the wrong place, among those that the test has.
        for names_aliases in (True, False)[: 2 if self._scope.function else 1]:
            edits = check_edits(self._source(), self._outputs, self._registry, self._path, self._scope, names_aliases)
            found += [] if edits in found else [edits]
        return [Draft(each, list(of_new_directives(self._test, each))) for each in found]

    def proved(self, drafts: Sequence[Draft], stop: threading.Event | None = None) -> Draft:
        """The first with which the test passes."""
        failures = []
        for draft in drafts:
            if not (failure := self._prover.failure_with(draft.edits, stop)):
                others = (Note(each.start, "fails", each.message) for each in self._prover.elsewhere[:1])
                return Draft(draft.edits, [*draft.notes, *others])
            failures.append(replace(failure, message=self._explained(failure, draft)))
        if failures:
            raise _refusal(failures[0])
        return Draft()

    def _has_directives(self) -> bool:
        return any(row.check and row.check.is_live for _, row in self._test.between(*self._scope.span))

    def _source(self) -> Source:
        """It is read only if it is needed, since mending needs no tree."""
        if self._analysis is None:
            buffer = self._test.buffer
            self._analysis = ToyAnalysis(buffer) if self._is_toy else MlirAnalysis(buffer, self._registry)
            self._analysis.refresh()
        return self._analysis

    def _checked(self, outcome: Outcome) -> Outcome:
        if outcome.status is Status.SKIPPED:
            raise _refusal(on_run_line(self._test, outcome.remark))
        if outcome.status is Status.BROKEN:
            raise _refusal(outcome.failures[0])
        return outcome

    def _edits(self, mends: Sequence[Mend]) -> Iterator[TextEdit]:
        buffer = self._test.buffer
        for base, line, added in mends:
            line_break = new_line_at(buffer, base).rstrip(" \t")
            yield TextEdit(base, buffer.line_end(base), line_break.join([*added, line]))

    def _explained(self, failure: Failure, draft: Draft) -> str:
        if any(each.start == failure.start for each in draft.edits):
            return f"the new text fails here: {failure.message}"
        base = self._test.buffer.line_start(failure.start)
        row = next((row for _, row in self._test.between(base, base + 1)), None)
        if not (row and row.check and row.check.is_live):
            return failure.message
        if self._mends is None:
            return f"with the new directives, this one fails: {failure.message}"
        if reason := why_fixed(row):
            return f"{failure.message}; {reason}, and mlird never changes that"
        if row.check.suffix == "NOT":
            return f"{failure.message}; a -NOT that matches is never mended"
        return f"{failure.message}; no small change mends it, so edit it or replace the directives"


def _refusal(failure: Failure) -> Refusal:
    return Refusal(failure.message, failure.start, failure.end)
