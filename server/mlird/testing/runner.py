"""Runs one test through lit, in a child process with a time limit."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mlird.directives.script import Call, read_call
from mlird.directives.table import Directives
from mlird.ide.results import Span
from mlird.testing.chunks import only_chunk
from mlird.testing.failures import Failure, failures_in, missing_tool, on_run_line
from mlird.testing.suites import setting_for, stand_ins
from mlird.text.diagnostics import Refusal
from mlird.workspace.children import run_child
from mlird.workspace.config import Config
from mlird.workspace.project import Workspace

_HERE = Path(__file__).parent


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    BROKEN = "broken"
    """It could not run, so nothing is known of what it tests."""


class Output(NamedTuple):
    """What one call of FileCheck would have been given."""

    call: Call
    text: str


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    failures: list[Failure] = field(default_factory=list)
    remark: str = ""
    """Why it was skipped, or that it failed as expected."""
    log: str = ""
    """The commands, and what they printed."""
    outputs: list[Output] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Runner:
    """All that running needs of the workspace, so that it can go on in any thread."""

    path: Path
    root: Path
    config: Config
    opt_tool: str
    timeout: float

    @staticmethod
    def for_file(workspace: Workspace, path: Path | None, timeout: float | None = None) -> Runner:
        if path is None:
            raise Refusal("only a test that is saved in a file can run")
        root = workspace.root_of(path) or path.parent
        programs = workspace.programs(root if path.is_relative_to(root) else path.parent)
        if programs.untrusted:
            raise Refusal(f"RUN lines are the folder's own programs, so they are not run; {programs.how_to_trust}")
        project = workspace.project_of(path)
        config = project.config if project else Config()
        return Runner(path, root, config, workspace.choices.opt_tool or config.opt_tool, timeout or config.test_timeout)

    def find_program(self, name: str) -> str | None:
        """As a RUN line would."""
        folders = setting_for(self.path, self.root, self.config, self.opt_tool).folders
        path = os.pathsep.join([*folders, *filter(os.path.isabs, os.get_exec_path())])
        return shutil.which(name, path=path) or dict(stand_ins([name], folders)).get(name)

    def run(
        self, test: Directives, chunk: Span | None = None, stop: threading.Event | None = None, *, record: bool = False
    ) -> Outcome:
        """With `record`, FileCheck is not run, and the outcome holds what it would have read."""
        if not test.is_test:
            return Outcome(Status.BROKEN, [Failure(0, 0, "this file has no RUN line")])
        with TemporaryDirectory(prefix="mlird-", ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            copy = self._prepare(scratch, test, chunk, record)
            with open(scratch / "log", "wb") as log:
                command = [sys.executable, "-P", str(_HERE / "driver.py"), name]
                exit_status = run_child(
                    command, self.timeout, stop, cwd=scratch, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
            if exit_status is None:
                message = f"the test did not finish in {self.timeout:g} s; 'test-timeout' in mlird.toml sets the limit"
                return Outcome(Status.FAILED, [on_run_line(test, message)])
            if not (scratch / "result.json").exists():
                said = (scratch / "log").read_text(errors="replace").strip()
                last = said.rpartition("\n")[2]
                return Outcome(Status.BROKEN, [on_run_line(test, f"lit failed: {last}")], log=said)
            result = json.loads((scratch / "result.json").read_text())
            log_text = result["log"].replace(copy, str(self.path))
            origin = f"the one in {result['configuration']}" if result["configuration"] else "a minimal one"
            status, failures, remark = self._verdict(test, result["code"], log_text, is_whole=chunk is None)
            outputs = self._outputs(scratch, copy)
            return Outcome(status, failures, remark, f"lit configuration: {origin}\n{log_text}", outputs)

    def _prepare(self, scratch: Path, test: Directives, chunk: Span | None, record: bool) -> str:
        """Writes the driver's job, and returns the path that `%s` will stand for."""
        content = (only_chunk(test, chunk) if chunk else test.buffer.text).encode(errors="surrogateescape")
        copy = str(self.path)
        # lit does not quote `%s`.
        if shlex.quote(copy) != copy or not os.path.isfile(copy) or self.path.read_bytes() != content:
            (scratch / "source").mkdir()
            copy = str(scratch / "source" / re.sub(r"[^\w.+-]", "_", self.path.name))
            Path(copy).write_bytes(content)
        setting = setting_for(self.path, self.root, self.config, self.opt_tool)
        (scratch / "bin").mkdir()
        for name, program in stand_ins({"not", *(each.program for each in test.script.commands)}, setting.folders):
            (scratch / "bin" / name).symlink_to(program)
        lit = find_spec("lit")
        assert lit and lit.origin
        job = {
            "lit": str(Path(lit.origin).parents[1]),
            "path": str(self.path),
            "copy": copy,
            "suites": setting.suites,
            "folders": [*setting.folders, str(scratch / "bin")],
            # A chunk that expects an error prints nothing.
            "environment": {"FILECHECK_OPTS": f"{os.environ.get('FILECHECK_OPTS', '')} --allow-empty"} if chunk else {},
            "recorder": str(_HERE / "recorder.py") if record else None,
        }
        (scratch / "job.json").write_text(json.dumps(job))
        return copy

    def _verdict(self, test: Directives, code: str, log: str, *, is_whole: bool) -> tuple[Status, list[Failure], str]:
        # Another chunk may be the one that `XFAIL:` is about.
        if code in ("PASS", "FLAKYPASS") or (code == "XPASS" and not is_whole):
            return Status.PASSED, [], ""
        if code == "UNSUPPORTED":
            return Status.SKIPPED, [], log.strip()
        if code == "XPASS":
            return Status.FAILED, [on_run_line(test, "the test passes, but its XFAIL line says that it fails")], ""
        if missing := missing_tool(test, log):
            return Status.BROKEN, [missing], ""
        if code == "XFAIL":
            return Status.PASSED, [], "it fails, as its XFAIL line says"
        if code == "UNRESOLVED":
            return Status.BROKEN, [on_run_line(test, log.strip("-\n").rpartition("\n")[2].lstrip("# "))], ""
        return Status.FAILED, failures_in(test, log, str(self.path)), ""

    def _outputs(self, scratch: Path, copy: str) -> list[Output]:
        """Of the calls that take their directives from the test."""
        calls = scratch / "calls.jsonl"
        records = [json.loads(line) for line in calls.read_text().splitlines()] if calls.exists() else []
        found = [
            (read_call("FileCheck", each["arguments"]), each["text"].replace(copy, str(self.path))) for each in records
        ]
        return [Output(call, text) for call, text in found if call and Path(call.file) == Path(copy)]
