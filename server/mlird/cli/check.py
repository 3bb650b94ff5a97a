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
from typing import Any

from mlird.cli import report
from mlird.cli.inputs import STANDARD_INPUT, Unusable, display_name, read_document, sources_in
from mlird.cli.progress import ProgressLine
from mlird.text.diagnostics import Severity
from mlird.workspace.analysis import EXTENSIONS, Pause
from mlird.workspace.document import INTERNAL_ERROR
from mlird.workspace.project import Workspace
from mlird.workspace.threads import call_deep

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
    progress = ProgressLine(len(names))
    for found in reports:
        _print(found)
    try:
        for found in _check_all(names, Checker(workspace, language_id, as_json), progress):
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
        print(json.dumps({**summary, "diagnostics": diagnostics, "failures": failures}, indent=2))
    elif checked:
        sys.stdout.flush()
        counts = f"{_count(errors, 'error')}, {_count(warnings, 'warning')}"
        print(f"{_count(checked, 'file')} checked: {counts}", file=sys.stderr)
    return 2 if failures else 1 if errors else 0


@dataclass(frozen=True, slots=True)
class Checker:
    """Checks one file, in this process or in a worker."""

    workspace: Workspace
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
        # Unused names are for an editor to dim. In a report they would bury the faults.
        diagnostics = document.diagnostics(with_faded=False)
        if diagnostics and diagnostics[0].code == INTERNAL_ERROR and diagnostics[0].end == 0:
            raise Unusable(diagnostics[0].message)
        found = FileReport(display_name(name))
        found.errors = sum(diagnostic.severity is Severity.ERROR for diagnostic in diagnostics)
        found.warnings = sum(diagnostic.severity is Severity.WARNING for diagnostic in diagnostics)
        if self.as_json:
            found.records = [report.as_json(found.name, document.buffer, diagnostic) for diagnostic in diagnostics]
        else:
            found.text = "".join(report.as_text(found.name, document.buffer, diagnostic) for diagnostic in diagnostics)
        return found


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


def _check_all(names: list[str], checker: Checker, progress: ProgressLine) -> Iterator[FileReport]:
    """Yields in the order of `names`."""
    # Workers can't read our standard input, or the pipes that a shell passes as paths.
    files = [name for name in names if name != STANDARD_INPUT and os.path.isfile(name)]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(files))
    if workers < 2 or (len(files) < _MANY_FILES and sum(map(os.path.getsize, files)) < _MANY_BYTES):
        yield from (checker(name, progress.advance_file) for name in names)
        return

    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Ctrl-C ends the workers at once and silently.
    pool = ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL))
    try:
        pending = {name: pool.submit(checker, name) for name in files}
        for name in names:
            try:
                yield pending.pop(name).result() if name in pending else checker(name)
            except BrokenProcessPool:
                yield FileReport(name, failure="not checked, because a worker process died")
    finally:
        pool.shutdown(cancel_futures=True)


def _print(found: FileReport) -> None:
    sys.stdout.write(found.text)
    if found.failure:
        sys.stdout.flush()
        print(report.printable(f"mlird: {found.name}: {found.failure}"), file=sys.stderr)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
