"""`mlird check`: the diagnostics of files and folders."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlird.cli import report
from mlird.cli.inputs import STANDARD_INPUT, Unusable, display_name, path_of, read_document, sources_in
from mlird.cli.progress import ProgressLine
from mlird.cli.projects import find_opt_tools, has_wrong_config, learn_projects, notice_as_json
from mlird.text.diagnostics import INTERNAL_ERROR, Severity
from mlird.text.plurals import counted
from mlird.workspace.analysis import EXTENSIONS, Language, Pause, language_of
from mlird.workspace.children import end_with_parent
from mlird.workspace.config import Config
from mlird.workspace.document import Document
from mlird.workspace.project import Workspace
from mlird.workspace.threads import call_deep

if TYPE_CHECKING:
    from mlird.workspace.opt_tool import Verdict

# Fewer files than this are checked sooner than worker processes start, unless they are large.
_MANY_FILES = 16
_MANY_BYTES = 256 * 1024


@dataclass(slots=True)
class FileReport:
    name: str
    text: str = ""
    records: list[dict[str, Any]] = field(default_factory=list)
    errors: int = 0
    warnings: int = 0
    failure: str | None = None
    """Why the file could not be checked."""


def check(paths: Sequence[str], workspace: Workspace, language_id: str | None, *, as_json: bool) -> int:
    names, reports = _expand(paths)
    has_mlir = any(language_of(name, language_id) is Language.MLIR for name in names)
    notices = learn_projects(workspace, map(path_of, names), with_dialects=has_mlir)
    opt_tools = find_opt_tools(workspace, notices)
    progress = ProgressLine(len(names))
    for found in reports:
        _print(found)
    try:
        for found in _check_all(names, FileChecker(workspace, opt_tools, language_id, as_json), progress):
            if found.text or found.failure:
                progress.clear()
                _print(found)
            reports.append(found)
            progress.finish_file()
    finally:
        progress.clear()

    checked = sum(found.failure is None for found in reports)
    errors, warnings = sum(found.errors for found in reports), sum(found.warnings for found in reports)
    failures = [{"file": found.name, "message": found.failure} for found in reports if found.failure]
    if as_json:
        diagnostics = [record for found in reports for record in found.records]
        summary = {"files": checked, "errors": errors, "warnings": warnings}
        lists = {"diagnostics": diagnostics, "failures": failures, "notices": list(map(notice_as_json, notices))}
        print(json.dumps(summary | lists, indent=2))
    elif checked:
        sys.stdout.flush()
        counts = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
        print(f"{counted(checked, 'file')} checked: {counts}", file=sys.stderr)
    return 2 if failures or has_wrong_config(notices) else 1 if errors else 0


@dataclass(frozen=True, slots=True)
class FileChecker:
    """Checks one file, in this process or in a worker."""

    workspace: Workspace
    opt_tools: dict[Path | None, str]
    """By the project's root."""
    language_id: str | None
    as_json: bool

    def __call__(self, name: str, pause: Pause | None = None) -> FileReport:
        # The collector would walk the growing tree again and again. Between files it finds the whole tree dead.
        gc.disable()
        try:
            return call_deep(partial(self._check, name, pause))
        except Unusable as cause:
            return FileReport(display_name(name), failure=str(cause))
        except MemoryError:
            return FileReport(display_name(name), failure="there is too little memory to read this file")
        finally:
            gc.enable()

    def _check(self, name: str, pause: Pause | None) -> FileReport:
        document = read_document(name, self.workspace, self.language_id)
        if document.is_stale:
            document.refresh(pause)
        verdict = self._tools_verdict(document)
        self.workspace.opt_findings = {document.path: verdict} if verdict else {}
        # Unused names are for an editor to dim. In a report they would bury the faults.
        diagnostics = document.diagnostics(with_faded=False)
        if diagnostics and diagnostics[0].code == INTERNAL_ERROR and diagnostics[0].end == 0:
            raise Unusable(diagnostics[0].message)
        found = FileReport(display_name(name))
        found.failure = next((each.message for each in diagnostics if each.code == INTERNAL_ERROR), None)
        found.errors = sum(diagnostic.severity is Severity.ERROR for diagnostic in diagnostics)
        found.warnings = sum(diagnostic.severity is Severity.WARNING for diagnostic in diagnostics)
        if self.as_json:
            found.records = [report.as_json(found.name, document.buffer, diagnostic) for diagnostic in diagnostics]
        else:
            found.text = "".join(report.as_text(found.name, document.buffer, diagnostic) for diagnostic in diagnostics)
        return found

    def _tools_verdict(self, document: Document) -> Verdict | None:
        program = self.opt_tools.get(self.workspace.root_of(document.path))
        if program is None or document.language is not Language.MLIR or document.obstacle:
            return None
        from mlird.workspace.opt_tool import verify

        project = self.workspace.project_of(document.path)
        return verify(program, project.config if project else Config(), document.buffer.text)


def _expand(paths: Sequence[str]) -> tuple[list[str], list[FileReport]]:
    """The files to check, each once, and the failures met while looking for them."""
    names: dict[str, str] = {}
    failures: list[FileReport] = []

    def on_error(error: OSError) -> None:
        failures.append(FileReport(error.filename, failure=f"can't be read: {error.strerror}"))

    for path in paths:
        known_failures = len(failures)
        found = list(sources_in(path, on_error)) if path != STANDARD_INPUT and os.path.isdir(path) else [path]
        if not found and len(failures) == known_failures:
            failures.append(FileReport(path, failure=f"this folder has no files that end in {', '.join(EXTENSIONS)}"))
        for name in found:
            names.setdefault(os.path.abspath(name), name)
    return list(names.values()), failures


def _check_all(names: list[str], checker: FileChecker, progress: ProgressLine) -> Iterator[FileReport]:
    """Yields in the order of `names`."""
    # Workers can't read our standard input, or the pipes that a shell passes as paths.
    files = [name for name in names if name != STANDARD_INPUT and os.path.isfile(name)]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(files))
    if workers < 2 or (len(files) < _MANY_FILES and sum(map(os.path.getsize, files)) < _MANY_BYTES):
        yield from (checker(name, progress.advance_file) for name in names)
        return

    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    # Where workers are spawned, they would otherwise import Python modules from the folder that is being checked.
    os.environ["PYTHONSAFEPATH"] = "1"
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(checker,))
    try:
        pending = {name: pool.submit(_check_in_worker, name) for name in files}
        for name in names:
            try:
                yield pending.pop(name).result() if name in pending else checker(name)
            except BrokenProcessPool:
                yield FileReport(name, failure="not checked, because a worker process died")
    finally:
        # After Ctrl-C or a closed pipe, nobody waits for the files that are being checked.
        for worker in active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


_worker_checker: FileChecker


def _start_worker(checker: FileChecker) -> None:
    """The checker comes once, since it holds the projects' definitions."""
    global _worker_checker
    _worker_checker = checker
    # Ctrl-C ends the workers at once and silently.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()


def _check_in_worker(name: str) -> FileReport:
    return _worker_checker(name)


def _print(found: FileReport) -> None:
    sys.stdout.write(found.text)
    if found.failure:
        sys.stdout.flush()
        print(report.printable(f"mlird: {found.name}: {found.failure}"), file=sys.stderr)
