"""Runs a test, or chunks of it, through lit."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
import threading
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mlird.directives.script import read_call
from mlird.directives.table import Directives
from mlird.ide.results import Span
from mlird.testing.chunks import judge_chunk, judge_chunks, only_chunks
from mlird.testing.failures import Failure
from mlird.testing.options import words_of
from mlird.testing.outcome import Outcome, Output, Status
from mlird.testing.series import Series
from mlird.testing.session import Limits, Reply, Session
from mlird.testing.verdicts import verdict
from mlird.testing.ways import Folder, Way
from mlird.text.diagnostics import Refusal
from mlird.workspace.config import Config
from mlird.workspace.project import Workspace

_RECORDER = (sys.executable, "-IS", str(Path(__file__).with_name("recorder.py")))
_MARK_REFUSED = "the file starts with a byte order mark, which the tool refuses; save it as UTF-8 without one"


@dataclass(frozen=True, slots=True)
class Runner:
    """For one file. It has all that it needs of the workspace, so that it can go on in any thread.

    The text that runs is that of the directives it is given, whatever the file holds.
    """

    path: Path
    folder: Folder
    limits: Limits
    series: Series | None = None
    is_named: bool = True
    """Else it was found in a folder, and its suite may leave it out."""
    keeps_mark: bool = True
    """The tools get the file's byte order mark, as they do from lit."""

    @staticmethod
    def for_file(
        workspace: Workspace, path: Path | None, timeout: float | None = None, series: Series | None = None
    ) -> Runner:
        if path is None:
            raise Refusal("only a test that is saved in a file can run")
        root = workspace.root_of(path) or path.parent
        programs = workspace.programs(root if path.is_relative_to(root) else path.parent)
        if programs.untrusted:
            raise Refusal(f"RUN lines are the folder's own programs, so they are not run; {programs.how_to_trust}")
        project = workspace.project_of(path)
        config = project.config if project else Config()
        folder = Folder(path.parent, root, config, workspace.choices)
        folder = series.folders.setdefault(path.parent, folder) if series else folder
        return Runner(path, folder, Limits(timeout or config.test_timeout, config.test_memory), series)

    def find_program(self, name: str) -> str | None:
        """As a RUN line would."""
        return self.folder.setting.find(name)

    def run(
        self, test: Directives, chunk: Span | None = None, stop: threading.Event | None = None, *, record: bool = False
    ) -> Outcome:
        """With `record`, FileCheck is not run, and the outcome holds what it would have read."""
        with self._session() as session:
            run = partial(self._run, session, test, stop, record)
            if chunk and record:
                return run([chunk])
            return judge_chunk(test, chunk, run(), run) if chunk else run()

    def run_with_chunks(
        self, test: Directives, chunk: Span | None, stop: threading.Event | None
    ) -> tuple[Outcome, dict[Span, Outcome]]:
        """The outcome of the whole file, and of those of its chunks for which one is known: `chunk` among them."""
        with self._session() as session:
            run = partial(self._run, session, test, stop, False)
            whole = run()
            if chunk and whole.status is Status.FAILED:
                return whole, {chunk: judge_chunk(test, chunk, whole, run)}
            return whole, judge_chunks(test, whole, run)

    def _session(self) -> AbstractContextManager[Session]:
        return self.series.session() if self.series else closing(Session())

    def _run(
        self, session: Session, test: Directives, stop: threading.Event | None, record: bool, kept: Sequence[Span] = ()
    ) -> Outcome:
        """Of the whole file, or of the chunks that are kept."""
        if not test.is_test:
            return Outcome(Status.BROKEN, [Failure(0, 0, "this file has no RUN line")])
        saved = self.path.read_bytes() if os.path.isfile(self.path) else None
        mark = BOM_UTF8 * bool(saved and saved.startswith(BOM_UTF8) and self.keeps_mark and not record)
        content = mark + (only_chunks(test, kept) if kept else test.buffer.text).encode(errors="surrogateescape")
        copy = self._file_with(content, saved, session.scratch)
        records = session.scratch / "calls.jsonl"
        records.unlink(missing_ok=True)
        job = {
            "path": str(self.path),
            "copy": copy,
            "is_named": self.is_named,
            "folders": [*self.folder.setting.folders, str(session.link(self._stand_ins(test)))],
            "scratch": str(session.scratch),
            "recorder": shlex.join([*_RECORDER, str(records)]) if record else None,
        }

        def ask(way: Way) -> Reply:
            # A chunk that expects an error prints nothing.
            options = f"{way.options} --allow-empty" if kept else way.options
            suite = way.suite and str(way.suite.configuration.parent)
            return session.ask(way.lit, job | {"suite": suite, "options": options}, self.limits, stop)

        way, (code, log) = self.folder.run(ask)
        # Another chunk may be the one that `XFAIL:` is about.
        reply = Reply("PASS" if kept and code == "XPASS" else code, log.replace(copy, str(self.path)))
        outcome = verdict(test, str(self.path), reply, self.folder.setting.how_to_get)
        is_mark_blamed = mark and f"{self.path}:1:1: error" in reply.log and outcome.status is Status.FAILED
        return replace(
            outcome,
            failures=[Failure(0, 0, _MARK_REFUSED)] if is_mark_blamed else outcome.failures,
            log=f"lit configuration: {way.suite.configuration if way.suite else 'a minimal one'}\n{reply.log}",
            outputs=_outputs(records, copy, str(self.path)),
            caveat=way.caveat,
        )

    def _file_with(self, content: bytes, saved: bytes | None, scratch: Path) -> str:
        """What `%s` will stand for."""
        name = str(self.path)
        # lit does not quote `%s`.
        if shlex.quote(name) != name or saved != content:
            name = str(scratch / "source" / re.sub(r"[^\w.+-]", "_", self.path.name))
            Path(name).write_bytes(content)
        return name

    def _stand_ins(self, test: Directives) -> dict[str, str]:
        names = {"not", "FileCheck", *(each.program for each in test.script.commands)}
        return {name: program for name in names if (program := self.folder.setting.stand_in(name))}


def _outputs(records: Path, copy: str, path: str) -> list[Output]:
    """Of the calls that take their directives from the test."""
    outputs = []
    # A run that was stopped may have left half a line.
    for record in map(json.loads, records.read_text().split("\n")[:-1] if records.exists() else ()):
        arguments = record["arguments"]
        call = read_call(record["program"], arguments)
        # PyPI's `filecheck` takes no options from the environment.
        if call and not call.is_python:
            call = read_call(record["program"], [*words_of(record["options"]), *arguments])
        if call and Path(call.file) == Path(copy):
            outputs.append(Output(call, record["text"].replace(copy, path)))
    return outputs
