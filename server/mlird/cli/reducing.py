"""`mlird reduce`."""

from __future__ import annotations

import argparse
import os
import shlex
import signal
import sys
import threading
from pathlib import Path
from time import monotonic

from mlird.cli.cutting import decoded, on_mlir, read_input
from mlird.cli.inputs import STANDARD_INPUT, Unusable
from mlird.cli.progress import ProgressLine
from mlird.cli.report import printable
from mlird.cutting.reducing.command import Command
from mlird.cutting.reducing.judge import Interrupted, Judge, Options
from mlird.cutting.reducing.search import Search
from mlird.tasks.children import scratch_folder
from mlird.tasks.forks import core_count
from mlird.text.plurals import counted
from mlird.view.operations import Viewer
from mlird.workspace.project import Workspace
from mlird.workspace.writing import Change, Unwritable, write_files

_LOG_SECONDS = 10


def reduce(arguments: argparse.Namespace, workspace: Workspace) -> int:
    reduction = _Reduction(arguments, workspace)
    # The work ends by itself, so that neither a write nor a child is left half done.
    usual = signal.signal(signal.SIGINT, lambda *_: reduction.stop.set())
    try:
        status = on_mlir(arguments.file, workspace, reduction.run)
    finally:
        signal.signal(signal.SIGINT, usual)
    return 130 if reduction.stop.is_set() else status


class _Reduction:
    def __init__(self, arguments: argparse.Namespace, workspace: Workspace) -> None:
        self.arguments, self.workspace, self.output = arguments, workspace, Path(arguments.output)
        self.stop = threading.Event()
        self._progress = ProgressLine()
        self._next_log = monotonic() + _LOG_SECONDS
        self._is_saved = False

    def run(self, viewer: Viewer) -> None:
        arguments = self.arguments
        text = decoded(read_input(arguments.file, self.workspace))
        if self.output.exists() and os.path.samefile(
            self.output, 0 if arguments.file == STANDARD_INPUT else arguments.file
        ):
            raise Unusable("--output names the input itself, which is never changed")
        with scratch_folder() as folder:
            self._command = Command(arguments.words, folder)
            options = Options(arguments.match, arguments.timeout, arguments.jobs or core_count())
            judge = Judge(self._command, options, self.stop, self._show_progress)
            self._search = search = Search(text, judge, viewer, self._save)
            whole = search.op_count
            try:
                judge.learn(text)
                if self._command.words != arguments.words:
                    self._tell(f"using the reproducer's own pipeline: {shlex.join(self._command.words)}")
                self._tell(f"the command fails with {judge.failure}")
                self._save(text)
                search.run()
                judge.confirm(search.text, str(self.output))
            except Interrupted:
                self._tell("interrupted")
            finally:
                self._progress.clear()
        if self._is_saved:
            runs = counted(self._command.runs, "run")
            print(printable(f"{self.output}: {search.op_count:,} of {counted(whole, 'op')}, after {runs}"))

    def _save(self, text: str) -> None:
        old = self.output.read_bytes() if self.output.is_file() else b"" if os.path.lexists(self.output) else None
        try:
            write_files(Change(str(self.output), old, text.encode(errors="surrogateescape")))
        except Unwritable as cause:
            raise Unusable(f"{cause.name} {cause}") from None
        self._is_saved = True

    def _show_progress(self) -> None:
        search = self._search
        line = f"{counted(search.op_count, 'op')} after {counted(self._command.runs, 'run')}: {search.activity}"
        self._progress.draw(line.ljust(60))
        if not sys.stderr.isatty() and monotonic() >= self._next_log:
            self._next_log = monotonic() + _LOG_SECONDS
            self._tell(line)

    def _tell(self, message: str) -> None:
        self._progress.clear()
        print(printable(f"mlird: {message}"), file=sys.stderr)
