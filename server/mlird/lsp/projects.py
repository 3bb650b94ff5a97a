"""Learns projects in the background, notices when they are out of date, and shows what is wrong with their set-up.

Only `learn` and the search for changed files run on other threads. Their results come back through the loop.
"""

from __future__ import annotations

import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from mlird.lsp.client import Capabilities
from mlird.lsp.convert import diagnostic_details
from mlird.lsp.progress import Progress
from mlird.lsp.protocol import Protocol
from mlird.text.diagnostics import Severity
from mlird.workspace.config import CONFIG_NAME
from mlird.workspace.learning import Project, learn
from mlird.workspace.notices import CONFIG, Notice
from mlird.workspace.project import Workspace
from mlird.workspace.survey import COMPILE_COMMANDS

logger = logging.getLogger(__name__)

# Long enough to load from the cache, which spares reading a file twice.
_BLOCKING_SECONDS = 0.4
_HOLDING_SECONDS = 15
_POLLING_SECONDS = 1
# A file's time comes from a coarser clock than ours.
_CLOCK_SLACK_NS = 20_000_000

_Stamps = dict[str, tuple[int, int] | None]


@dataclass(slots=True, eq=False)
class _Run:
    root: Path
    started: float = field(default_factory=time.monotonic)
    done: threading.Event = field(default_factory=threading.Event)
    project: Project | None = None
    stamps: _Stamps = field(default_factory=dict)
    progress: Progress | None = None
    is_outdated: bool = False
    is_overdue: bool = False


class Projects:
    """`on_change` gets a project's root, and whether its definitions changed or only what is to be published."""

    def __init__(
        self, workspace: Workspace, protocol: Protocol, client: Capabilities, on_change: Callable[[Path, bool], None]
    ) -> None:
        self._workspace = workspace
        self._protocol = protocol
        self._client = client
        self._on_change = on_change
        self._post = protocol.connection.post
        self._runs: dict[Path, _Run] = {}
        self._stamps: dict[Path, _Stamps] = {}
        self._told: set[str] = set()
        self._published: dict[Path, list[Notice]] = {}
        threading.Thread(target=self._poll, daemon=True).start()

    def register_watchers(self) -> None:
        if self._client.watches_files:
            watchers = [{"globPattern": f"**/{name}"} for name in ("*.td", CONFIG_NAME, COMPILE_COMMANDS)]
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            watching = types.Registration(id="mlird-files", method=method, register_options={"watchers": watchers})
            self._protocol.send_request(types.CLIENT_REGISTER_CAPABILITY, types.RegistrationParams([watching]))

    def need(self, root: Path | None, *, wait: bool = False) -> None:
        """Starts to learn a project that is new. With `wait`, a quick one is learnt before this returns."""
        if root is None or root in self._workspace.projects:
            return
        run = self._runs.get(root) or self._start(root)
        if wait and run.done.wait(run.started + _BLOCKING_SECONDS - time.monotonic()):
            self._finish(run)

    def is_awaited(self, root: Path | None) -> bool:
        """Whether the project's first import is under way, and still worth waiting for."""
        return root in self._runs and root not in self._workspace.projects and not self._runs[root].is_overdue

    def refresh(self, root: Path) -> None:
        if root in self._runs:
            self._runs[root].is_outdated = True
        elif root in self._workspace.projects:
            self._start(root)

    def refresh_all(self, changed: Iterable[Path] | None = None) -> None:
        """The projects that these files bear on, or all."""
        for root in {*self._workspace.projects, *self._runs}:
            inputs = self._stamps.get(root, {})
            if changed is None or any(path.is_relative_to(root) or str(path) in inputs for path in changed):
                self.refresh(root)

    def keep_only(self, roots: Iterable[Path | None]) -> None:
        for root in {*self._workspace.projects, *self._runs}.difference(roots):
            self._workspace.forget(root)
            self._stamps.pop(root, None)
            if (run := self._runs.pop(root, None)) and run.progress:
                run.progress.end()
        self._publish_notices()

    def tell_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._protocol.show_message(types.MessageType.Warning, message)

    def _start(self, root: Path) -> _Run:
        run = self._runs[root] = _Run(root)
        self._stamps.pop(root, None)
        workspace = self._workspace
        work = partial(learn, workspace.programs(root), workspace.choices, workspace.projects.get(root))
        threading.Thread(target=self._learn, args=(run, work), daemon=True).start()
        return run

    def _learn(self, run: _Run, work: Callable[[Callable[[float], None]], Project]) -> None:
        began = time.time_ns() - _CLOCK_SLACK_NS
        try:
            run.project = work(lambda fraction: self._post(partial(self._report, run, fraction)))
            now = time.time_ns()
            # A file that was saved meanwhile may have been read before that, and so counts as changed.
            run.stamps = {
                path: None if stamp and began <= stamp[0] <= now else stamp
                for path, stamp in _stamps(run.project.inputs).items()
            }
        except Exception:
            logger.exception("could not learn the project in %s", run.root)
        run.done.set()
        self._post(partial(self._finish, run))

    def _report(self, run: _Run, fraction: float) -> None:
        if self._runs.get(run.root) is not run:
            return
        if fraction == 0:
            timer = threading.Timer(_HOLDING_SECONDS, self._post, [partial(self._stop_holding, run)])
            timer.daemon = True
            timer.start()
            if self._client.progress:
                run.progress = Progress(self._protocol, f"Importing the dialects of {run.root.name}", is_import=True)
        if run.progress:
            run.progress.report(fraction)

    def _stop_holding(self, run: _Run) -> None:
        if self._runs.get(run.root) is run:
            run.is_overdue = True
            self._on_change(run.root, False)

    def _finish(self, run: _Run) -> None:
        if self._runs.get(run.root) is not run:
            return
        del self._runs[run.root]
        earlier = self._workspace.projects.get(run.root)
        project = run.project or earlier or Project(run.root)
        has_changed = self._workspace.adopt(project)
        self._stamps[run.root] = run.stamps
        self._publish_notices()
        if has_changed or earlier is None or earlier.config != project.config:
            self._on_change(run.root, has_changed)
        if run.progress:
            run.progress.end()
        if run.is_outdated:
            self._start(run.root)

    def _poll(self) -> None:
        """Not every editor watches files, and none watches include folders outside the workspace."""
        while True:
            time.sleep(_POLLING_SECONDS)
            for root, stamps in self._stamps.copy().items():
                if _stamps(stamps) != stamps:
                    self._post(partial(self._refresh_if_still, root, stamps))

    def _refresh_if_still(self, root: Path, stamps: _Stamps) -> None:
        if self._stamps.get(root) is stamps:
            self.refresh(root)

    def _publish_notices(self) -> None:
        located = defaultdict(list)
        for notice in dict.fromkeys(each for project in self._workspace.projects.values() for each in project.notices):
            if notice.path is None:
                self.tell_once(notice.message)
                continue
            located[notice.path].append(notice)
            if notice.code == CONFIG and notice.severity is Severity.ERROR:
                self.tell_once(f"{notice.path}:{notice.line + 1}:{notice.column + 1}: {notice.message}")
        for path in {*located, *self._published}:
            if located.get(path) != self._published.get(path):
                params = {"uri": path.as_uri(), "diagnostics": list(map(self._diagnostic, located.get(path, ())))}
                self._protocol.notify_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        self._published = dict(located)

    def _diagnostic(self, notice: Notice) -> dict[str, Any]:
        line = notice.source_line
        start, end = (
            {"line": notice.line, "character": self._client.encoding.width(text)}
            for text in (line[: notice.column], line)
        )
        details = diagnostic_details(notice.severity, notice.code, notice.message, False)
        return {"range": {"start": start, "end": end}} | details


def _stamps(paths: Iterable[str]) -> _Stamps:
    def stamp(path: str) -> tuple[int, int] | None:
        try:
            status = os.stat(path)
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return {path: stamp(path) for path in paths}
