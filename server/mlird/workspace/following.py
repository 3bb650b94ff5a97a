"""Learns projects in the background, and again when their files change.

Only `learn` and the search for changed files run on other threads, which get all that they read as arguments.
"""

from __future__ import annotations

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterable
from concurrent import futures
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol

from mlird.workspace.project import Workspace
from mlird.workspace.tablegen.learning import Project, learn

logger = logging.getLogger(__name__)

# Long enough to load from the cache, which spares reading a file twice.
_BLOCKING_SECONDS = 0.4
_HOLDING_SECONDS = 15
_POLLING_SECONDS = 1
# A file's time comes from a coarser clock than ours.
_CLOCK_SLACK_NS = 20_000_000

_Stamps = dict[str, tuple[int, int] | None]


class Listener(Protocol):
    def import_advanced(self, root: Path, fraction: float) -> None:
        """Not called for a project that comes from the cache."""

    def import_ended(self, root: Path) -> None:
        """The project was learnt or forgotten, so its notices may differ."""

    def project_changed(self, root: Path, has_new_definitions: bool) -> None:
        """Without new definitions, only what is reported of its files has changed."""


@dataclass(slots=True, eq=False)
class _Run:
    root: Path
    outcome: futures.Future[tuple[Project | None, _Stamps]] = field(init=False)
    started: float = field(default_factory=time.monotonic)
    is_outdated: bool = False
    is_overdue: bool = False


class Follower:
    """To be used on the thread of an asyncio loop, where it also calls its listener."""

    def __init__(self, workspace: Workspace, threads: futures.Executor, listener: Listener) -> None:
        self._workspace = workspace
        self._threads = threads
        self._listener = listener
        self._runs: dict[Path, _Run] = {}
        self._stamps: dict[Path, _Stamps] = {}

    def need(self, root: Path | None, *, wait: bool = False) -> None:
        """Starts to learn a project that is new. With `wait`, a quick one is learnt before this returns."""
        if root is None or root in self._workspace.projects:
            return
        run = self._runs.get(root) or self._start(root)
        if wait and futures.wait([run.outcome], run.started + _BLOCKING_SECONDS - time.monotonic()).done:
            self._finish(run)

    @property
    def is_busy(self) -> bool:
        return bool(self._runs)

    def is_awaited(self, root: Path | None) -> bool:
        """Whether the project's first import is under way, and still worth waiting for."""
        return root in self._runs and self.is_new(root) and not self._runs[root].is_overdue

    def is_new(self, root: Path | None) -> bool:
        """Whether the project's first import is under way."""
        return root in self._runs and root not in self._workspace.projects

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
            self._runs.pop(root, None)
            self._listener.import_ended(root)

    async def poll(self) -> None:
        """Runs for ever. Not every editor watches files, and none watches include folders outside the workspace."""
        while True:
            await asyncio.sleep(_POLLING_SECONDS)
            for root, known in list(self._stamps.items()):
                found = await asyncio.wrap_future(self._threads.submit(_stamps, list(known)))
                if found != known and self._stamps.get(root) is known:
                    self.refresh(root)

    def _start(self, root: Path) -> _Run:
        run = self._runs[root] = _Run(root)
        self._stamps.pop(root, None)
        workspace, post = self._workspace, asyncio.get_running_loop().call_soon_threadsafe

        def report(fraction: float) -> None:
            post(self._report, run, fraction)

        work = partial(learn, workspace.programs(root), workspace.choices, workspace.projects.get(root), report)
        run.outcome = self._threads.submit(_learn_and_stamp, root, work)
        run.outcome.add_done_callback(lambda _: post(self._finish, run))
        return run

    def _report(self, run: _Run, fraction: float) -> None:
        if self._runs.get(run.root) is not run:
            return
        if fraction == 0:
            asyncio.get_running_loop().call_later(_HOLDING_SECONDS, self._stop_holding, run)
        self._listener.import_advanced(run.root, fraction)

    def _stop_holding(self, run: _Run) -> None:
        if self._runs.get(run.root) is run:
            run.is_overdue = True
            self._listener.project_changed(run.root, False)

    def _finish(self, run: _Run) -> None:
        if self._runs.get(run.root) is not run:
            return
        del self._runs[run.root]
        learnt, self._stamps[run.root] = run.outcome.result()
        earlier = self._workspace.projects.get(run.root)
        project = learnt or earlier or Project(run.root)
        has_changed = self._workspace.adopt(project)
        self._listener.import_ended(run.root)
        if has_changed or earlier is None or earlier.config != project.config:
            self._listener.project_changed(run.root, has_changed)
        if run.is_outdated:
            self._start(run.root)


def _learn_and_stamp(root: Path, work: Callable[[], Project]) -> tuple[Project | None, _Stamps]:
    began = time.time_ns() - _CLOCK_SLACK_NS
    try:
        project = work()
    except Exception:
        logger.exception("could not learn the project in %s", root)
        return None, {}
    now = time.time_ns()
    # A file that was saved meanwhile may have been read before that, and so counts as changed.
    stamps = _stamps(project.inputs).items()
    return project, {path: None if stamp and began <= stamp[0] <= now else stamp for path, stamp in stamps}


def _stamps(paths: Iterable[str]) -> _Stamps:
    def stamp(path: str) -> tuple[int, int] | None:
        try:
            status = os.stat(path)
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return {path: stamp(path) for path in paths}
