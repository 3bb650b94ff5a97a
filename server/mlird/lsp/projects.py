"""Shows how far each project's import has come, and what is wrong with its set-up."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types

from mlird.lsp.progress import Progress
from mlird.text.diagnostics import Severity
from mlird.workspace.notices import CONFIG, Notice

if TYPE_CHECKING:
    from mlird.lsp.server import Server


class ProjectReporter:
    """The listener of the server's `Follower`."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._progress: dict[Path, Progress] = {}
        self._published: dict[Path, list[Notice]] = {}

    def import_advanced(self, root: Path, fraction: float) -> None:
        self._server.status.send()
        if self._server.client.progress:
            title = f"Importing the dialects of {root.name}"
            self._progress.setdefault(root, Progress(self._server, title)).report(fraction)

    def import_ended(self, root: Path) -> None:
        self._publish_notices()
        if progress := self._progress.pop(root, None):
            progress.end()

    def project_changed(self, root: Path, has_new_definitions: bool) -> None:
        lanes = [lane for lane, its_root in self._server.roots().items() if its_root == root]
        if lanes and has_new_definitions:
            self._server.reanalyse(lanes)
        self._server.forget_verdicts(lanes)
        self._server.status.announce_new_setup()
        for lane in lanes:
            lane.publish_again()

    def _publish_notices(self) -> None:
        located, problems = defaultdict(list), []
        projects = self._server.project.projects.values()
        for notice in dict.fromkeys(each for project in projects for each in project.notices):
            if notice.path is None:
                problems.append(notice.message)
                continue
            located[notice.path].append(notice)
            if notice.code == CONFIG and notice.severity is Severity.ERROR:
                problems.append(f"{notice.message} ({notice.path.name}, line {notice.line + 1})")
        self._server.status.report("projects", problems)
        self._server.status.report("without", self._server.unknown_dialects())
        earlier, self._published = self._published, dict(located)
        lanes = {lane.document.path: lane for lane in self._server.scheduler.lanes.values()}
        for path in (each for each in {*located, *earlier} if located.get(each) != earlier.get(each)):
            if path in lanes:
                lanes[path].publish_again()
            else:
                params = types.PublishDiagnosticsParams(path.as_uri(), self.diagnostics_of(path))
                self._server.text_document_publish_diagnostics(params)

    def diagnostics_of(self, path: Path | None) -> list[types.Diagnostic]:
        """What the last import said of a file."""
        return [self._diagnostic(notice) for notice in self._published.get(path, ())] if path else []

    def _diagnostic(self, notice: Notice) -> types.Diagnostic:
        line, width = notice.source_line, self._server.client.encoding.width
        span = types.Range(*(types.Position(notice.line, width(text)) for text in (line[: notice.column], line)))
        severity = types.DiagnosticSeverity(notice.severity)
        return types.Diagnostic(span, notice.message, severity, code=notice.code, source="mlird")
