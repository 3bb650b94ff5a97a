"""Runs the project's own `*-opt` tool on saved documents, in the background."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mlird.workspace.config import Config
from mlird.workspace.programs import Unavailable
from mlird.workspace.project import Workspace

if TYPE_CHECKING:
    from mlird.workspace.opt_tool import Finding


class Verifier:
    """A document has one run at most, and an edit ends it."""

    def __init__(
        self, workspace: Workspace, post: Callable[[Callable[[], None]], None], complain: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._post = post
        self._complain = complain
        self._wanted: dict[Path | None, threading.Event] = {}
        """Each run's signal to stop."""
        self._threads: list[threading.Thread] = []

    def prepare(self, path: Path, publish: Callable[[], None]) -> Callable[[str], None] | None:
        """What starts the run, given the text; None if no tool applies."""
        workspace = self._workspace
        project = workspace.project_of(path)
        config = project.config if project else Config()
        programs = workspace.programs(workspace.root_of(path) or path.parent)
        try:
            program = programs.chosen(workspace.choices.opt_tool, config.opt_tool)
        except Unavailable as cause:
            self._complain(str(cause))
            return None
        if program is None:
            return None
        from mlird.workspace.opt_tool import verify

        self.forget(path)
        stop = self._wanted[path] = threading.Event()

        def finish(findings: list[Finding]) -> None:
            if not stop.is_set():
                workspace.opt_findings[path] = findings
                publish()

        def start(text: str) -> None:
            thread = threading.Thread(target=lambda: self._post(partial(finish, verify(program, config, text, stop))))
            self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
            thread.start()

        return start

    def forget(self, path: Path | None) -> None:
        self._workspace.opt_findings.pop(path, None)
        if stop := self._wanted.pop(path, None):
            stop.set()

    def close(self) -> None:
        """Leaves no tool running."""
        for path in list(self._wanted):
            self.forget(path)
        for thread in self._threads:
            thread.join()
