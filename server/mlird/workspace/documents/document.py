"""One file's text and its analysis."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from mlird.tasks.slices import Pause
from mlird.text.answers import Answers
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import INTERNAL_ERROR, Diagnostic, Severity, failure_of
from mlird.text.limits import MAX_FILE_SIZE
from mlird.workspace.documents.cut_off import with_cuts_named
from mlird.workspace.documents.excuses import excused
from mlird.workspace.languages import Analysis, Language
from mlird.workspace.project import Needs, Workspace

if TYPE_CHECKING:
    from mlird.sema.accounts import Accounts
    from mlird.sema.analysis import MlirAnalysis


FILE_TOO_LARGE = Diagnostic(
    0, 0, "file-too-large", f"this file is larger than the limit of {MAX_FILE_SIZE >> 20} MB, and is not read"
)


class Document:
    """Keeps the text right whatever happens to the analysis."""

    def __init__(self, workspace: Workspace, text: str, language: Language, path: Path | None = None) -> None:
        self.workspace = workspace
        self.buffer = Buffer(text)
        self.language = language
        self.path = path
        self.analysis: Analysis | None = None
        self.is_stale = True
        self.needs = Needs.DIAGNOSTICS | Needs.TREES
        self.obstacle: Diagnostic | None = None
        """Why the last refresh left no analysis."""
        self.views: dict[str, Answers[Any]] = {}
        """What features have answered for parts of the text, for as long as that holds."""
        self.reports: dict[str, Sequence[Diagnostic]] = {}
        """What each source other than the analysis, such as a run of a test, has said of the present text."""
        self.accounts: Accounts = {}
        """What a compiler has said of its ops. They outlast edits and analyses."""

    def with_analysis(self, analysis: Analysis) -> Document:
        """A stand-in for one request, with the same text and views of its own."""
        other = Document(self.workspace, "", self.language, self.path)
        other.buffer, other.analysis, other.is_stale = self.buffer, analysis, False
        return other

    def edit(self, start: int, end: int, text: str) -> None:
        self.is_stale = True
        self.reports.clear()
        for view in self.views.values():
            view.edit(start, end, len(text) - (end - start))
        if self.analysis is None:
            self.buffer.replace(start, end, text)
            return
        length = len(self.buffer) - (end - start) + len(text)
        try:
            self.analysis.edit(start, end, text)
        except Exception:
            self._log("record an edit to")
            self.analysis = None
            if len(self.buffer) != length or self.buffer.slice(start, start + len(text)) != text:
                self.buffer.replace(start, end, text)

    def reset(self, text: str | None = None) -> None:
        """Forgets the analysis, and takes a new text if one is given."""
        if text is not None:
            self.buffer = Buffer(text)
            self.reports.clear()
        self.analysis, self.is_stale = None, True

    def abandon(self, reason: Diagnostic) -> None:
        """Does without an analysis until the next edit."""
        self.analysis, self.is_stale, self.obstacle = None, False, reason
        self._forget_views([(0, sys.maxsize)])

    def refresh(self, pause: Pause | None = None) -> None:
        """Afterwards there is either an `analysis` or an `obstacle`."""
        if len(self.buffer) > MAX_FILE_SIZE:
            self.abandon(FILE_TOO_LARGE)
            return
        # Held apart while it changes, so that a refresh that is cut short leaves nothing half done.
        earlier, self.analysis = self.analysis, None
        try:
            analysis = earlier or self.workspace.new_analysis(
                self.buffer, self.language, self.path, self.accounts, self.needs
            )
            analysis.refresh(pause)
        except Exception as error:
            self._log("analyse")
            if earlier is None:
                self.abandon(internal_error(error))
                return
        else:
            self.analysis, self.is_stale, self.obstacle = analysis, False, None
            self._forget_views(analysis.changed if earlier else [(0, sys.maxsize)])
            return
        # The fault may lie in the re-parse alone.
        self.refresh(pause)

    def _log(self, failed_job: str) -> None:
        import logging

        logging.getLogger(__name__).exception("could not %s %s", failed_job, self.path or "a document")

    def _forget_views(self, stretches: Sequence[tuple[int, int]]) -> None:
        for view in self.views.values():
            for start, end in stretches:
                view.forget(start, end)

    def diagnostics(self, *, with_faded: bool = True) -> list[Diagnostic]:
        if self.analysis is None:
            return [self.obstacle] if self.obstacle else []
        try:
            found = self.analysis.diagnostics()
            if self.language is Language.MLIR:
                found = with_cuts_named(found, cast("MlirAnalysis", self.analysis))
            found = [*found, *chain.from_iterable(self.reports.values())]
            found = self.workspace.reported(found, self.path, with_faded=with_faded)
            return excused(found, self.analysis.directives, in_editor=self.workspace.in_editor)
        except Exception as error:
            self._log("collect the diagnostics of")
            return [internal_error(error)]


def internal_error(error: Exception) -> Diagnostic:
    """A warning and not an error, because the file may well be right."""
    return Diagnostic(0, 0, INTERNAL_ERROR, f"mlird {failure_of(error)}, so this file is not checked", Severity.WARNING)
