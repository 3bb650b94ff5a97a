"""`mlird check`: the diagnostics of files and folders."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mlird.cli import report
from mlird.cli.ci_reports import WithoutCommands, as_annotation, as_sarif
from mlird.cli.inputs import STANDARD_INPUT, Unusable, display_name, path_of, read_document
from mlird.cli.progress import ProgressLine
from mlird.cli.projects import find_opt_tools, has_wrong_config, learn_projects, notice_as_json
from mlird.cli.selection import Selection
from mlird.tasks.forks import core_count
from mlird.tasks.memory import collector_off
from mlird.tasks.slices import Pause
from mlird.tasks.threads import call_deep
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import INTERNAL_ERROR, Diagnostic, Severity
from mlird.text.plurals import counted
from mlird.workspace.config import Config
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language, host_of, language_of
from mlird.workspace.project import Needs, Workspace

if TYPE_CHECKING:
    from mlird.workspace.programs.opt_tool import Verdict

# Fewer files than this are checked sooner than worker processes start, unless they are large.
_MANY_FILES = 16
_MANY_BYTES = 256 * 1024


class CheckOptions(NamedTuple):
    language_id: str | None
    format: str
    """`text`, `json`, `github` or `sarif`."""
    quiet: bool
    """Only errors are reported."""
    fix: bool = False


@dataclass(slots=True)
class FileReport:
    name: str
    entries: list[tuple[dict[str, Any], str]] = field(default_factory=list)
    """Each diagnostic as a record of the JSON report, and as the text to print at once."""
    errors: int = 0
    warnings: int = 0
    fixed: int = 0
    failure: str | None = None
    """Why the file could not be checked."""


def check(selection: Selection, workspace: Workspace, options: CheckOptions) -> int:
    with redirect_stderr(WithoutCommands(sys.stderr) if options.format == "github" else sys.stderr):
        return _check(selection, workspace, options)


def _check(selection: Selection, workspace: Workspace, options: CheckOptions) -> int:
    names, reports = selection.names, [FileReport(name, failure=cause) for name, cause in selection.failures]
    has_mlir = any(language_of(name, options.language_id) is not Language.TOY for name in names)
    notices = learn_projects(workspace, map(path_of, names), with_dialects=has_mlir, quiet=options.quiet)
    checker = FileChecker(workspace, find_opt_tools(workspace, notices), options)
    progress = ProgressLine(len(names))
    mentioned: set[str] = set()
    for found in reports:
        _print(found)
    try:
        for found in _check_all(names, checker, progress):
            # A program that reads the JSON report may want each file's own.
            if options.format != "json":
                found.entries = [entry for entry in found.entries if not _is_repeated(entry[0], mentioned)]
            if found.failure or any(text for _, text in found.entries):
                progress.clear()
                _print(found)
            reports.append(found)
            progress.finish_file()
    finally:
        progress.clear()
    has_run = not (has_wrong_config(notices) or any(found.failure for found in reports))
    _sum_up(reports, list(map(notice_as_json, notices)), options, has_run=has_run)
    return 2 if not has_run else 1 if any(found.errors for found in reports) else 0


def _is_repeated(record: dict[str, Any], mentioned: set[str]) -> bool:
    """That a dialect is unknown is said of the first file only."""
    if (record["code"], record["severity"]) != ("unknown-dialect", "hint"):
        return False
    is_repeated = record["message"] in mentioned
    mentioned.add(record["message"])
    return is_repeated


def _sum_up(reports: list[FileReport], notices: list[dict[str, Any]], options: CheckOptions, *, has_run: bool) -> None:
    checked = sum(found.failure is None for found in reports)
    errors, warnings = sum(found.errors for found in reports), sum(found.warnings for found in reports)
    failures = [{"file": found.name, "message": found.failure} for found in reports if found.failure]
    diagnostics = [record for found in reports for record, _ in found.entries]
    fixed = [found.fixed for found in reports if found.fixed]
    if options.format == "json":
        summary = {"files": checked, "errors": errors, "warnings": warnings} | (
            {"fixed": sum(fixed)} if options.fix else {}
        )
        print(json.dumps(summary | {"diagnostics": diagnostics, "failures": failures, "notices": notices}, indent=2))
        return
    if options.format == "sarif":
        print(json.dumps(as_sarif(diagnostics, [*notices, *failures], has_run=has_run), indent=2))
    elif options.format == "github":
        sys.stdout.writelines(map(as_annotation, [*notices, *failures]))
    if (checked or not failures) and not options.quiet:
        sys.stdout.flush()
        counts = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
        counts += f"; {counted(sum(fixed), 'op')} fixed in {counted(len(fixed), 'file')}" * options.fix
        print(f"{counted(checked, 'file')} checked: {counts}", file=sys.stderr)


class FileChecker(NamedTuple):
    """Checks one file, in this process or in a worker."""

    workspace: Workspace
    opt_tools: dict[Path | None, str]
    """By the project's root."""
    options: CheckOptions

    def __call__(self, name: str, pause: Pause | None = None) -> FileReport:
        try:
            # Between files the collector finds the whole tree dead.
            with collector_off():
                return call_deep(partial(self._check, name, pause))
        except Unusable as cause:
            return FileReport(display_name(name), failure=str(cause))
        except MemoryError:
            return FileReport(display_name(name), failure="there is too little memory to read this file")

    def _check(self, name: str, pause: Pause | None) -> FileReport:
        document = read_document(name, self.workspace, self.options.language_id or host_of(name))
        if not self.options.fix:
            document.needs = Needs.DIAGNOSTICS
        if document.is_stale:
            document.refresh(pause)
        fixed = 0
        if self.options.fix:
            from mlird.cli.fixing import fix_file

            document, fixed = fix_file(name, document, self.options.language_id, self._tool_refuses)
        verdict = self._tools_verdict(document)
        self.workspace.opt_findings = {document.path: verdict} if verdict else {}
        # Unused names are for an editor to dim. In a report they would bury the faults.
        diagnostics = document.diagnostics(with_faded=False)
        if diagnostics and diagnostics[0].code == INTERNAL_ERROR and diagnostics[0].end == 0:
            raise Unusable(diagnostics[0].message)
        found = FileReport(display_name(name), fixed=fixed)
        found.failure = next((each.message for each in diagnostics if each.code == INTERNAL_ERROR), None)
        found.errors = sum(diagnostic.severity is Severity.ERROR for diagnostic in diagnostics)
        found.warnings = sum(diagnostic.severity is Severity.WARNING for diagnostic in diagnostics)
        shown = [each for each in diagnostics if each.severity is Severity.ERROR or not self.options.quiet]
        found.entries = [self._entry(found.name, document.buffer, each) for each in shown]
        return found

    def _entry(self, name: str, buffer: Buffer, diagnostic: Diagnostic) -> tuple[dict[str, Any], str]:
        record = report.as_json(name, buffer, diagnostic)
        if self.options.format == "text":
            return record, report.as_text(name, buffer, diagnostic)
        return record, as_annotation(record) if self.options.format == "github" else ""

    def _tool_refuses(self, document: Document) -> bool:
        verdict = self._tools_verdict(document)
        return verdict is not None and not verdict.accepted

    def _tools_verdict(self, document: Document) -> Verdict | None:
        program = self.opt_tools.get(self.workspace.root_of(document.path))
        if program is None or document.language is not Language.MLIR or document.obstacle:
            return None
        from mlird.workspace.programs.opt_tool import verify

        project = self.workspace.project_of(document.path)
        return verify(program, project.config if project else Config(), document.buffer.text)


def _check_all(names: list[str], checker: FileChecker, progress: ProgressLine) -> Iterator[FileReport]:
    """Yields in the order of `names`."""
    # Workers can't read our standard input, or the pipes that a shell passes as paths.
    files = [name for name in names if name != STANDARD_INPUT and os.path.isfile(name)]
    workers = min(core_count(), len(files))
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
    from mlird.tasks.children import end_with_parent

    global _worker_checker
    _worker_checker = checker
    # Ctrl-C ends the workers at once and silently.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()


def _check_in_worker(name: str) -> FileReport:
    return _worker_checker(name)


def _print(found: FileReport) -> None:
    sys.stdout.writelines(text for _, text in found.entries)
    if found.failure:
        report.tell_failure(found.name, found.failure)
