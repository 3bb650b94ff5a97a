"""The driver processes and the scratch folder for runs that follow one another, and the limits on each run."""

from __future__ import annotations

import json
import os
import subprocess
import threading
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, NamedTuple

from mlird.tasks.children import child, scratch_folder
from mlird.testing.lits import Lit
from mlird.testing.memory import Watch

_POLLING_SECONDS = 0.15


class Limits(NamedTuple):
    seconds: float
    megabytes: float


class Reply(NamedTuple):
    code: str
    """One of lit's, or of `driver.py`. Or else STOPPED or DIED, and the log says why."""
    log: str


class Session:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._resources = ExitStack()
        self._drivers: dict[Lit, _Driver] = {}
        self._links: dict[str, str] = {}

    def close(self) -> None:
        with self._resources:
            while self._drivers:
                self._drivers.popitem()[1].end()

    @cached_property
    def scratch(self) -> Path:
        folder = self._resources.enter_context(scratch_folder())
        for name in ("bin", "source", "tmp"):
            (folder / name).mkdir()
        return folder

    def link(self, programs: dict[str, str]) -> Path:
        """A folder that holds these programs under these names, and no others."""
        folder = self.scratch / "bin"
        for name, _ in self._links.items() - programs.items():
            (folder / name).unlink()
        for name, program in programs.items() - self._links.items():
            (folder / name).symlink_to(program)
        self._links = programs
        return folder

    def ask(self, lit: Lit, job: dict[str, Any], limits: Limits, stop: threading.Event | None) -> Reply:
        if stop and stop.is_set():
            return _STOPPED
        if lit not in self._drivers:
            self._drivers[lit] = _Driver(lit, self.scratch)
        reply = self._drivers[lit].ask(job, limits, stop or threading.Event())
        if reply.code in ("STOPPED", "DIED"):
            self._drivers.pop(lit).end()
        return reply


_STOPPED = Reply("STOPPED", "the test was stopped")


class _Driver:
    def __init__(self, lit: Lit, scratch: Path) -> None:
        self._resources, self._log = ExitStack(), scratch / f"{id(self)}.log"
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        command = [lit.python, str(Path(__file__).with_name("driver.py")), lit.origin]
        # What a test leaves among the temporary files then goes with the scratch folder.
        environment = os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(scratch / "tmp"))
        # A pipe of our own, since `Popen` would close its own under the thread that reads it.
        replies, output = os.pipe()
        threading.Thread(target=self._read, args=(replies,), daemon=True).start()
        with open(self._log, "wb") as log, open(output, "wb") as stream:
            self._process = self._resources.enter_context(
                child(command, cwd=scratch, env=environment, stdin=subprocess.PIPE, stdout=stream, stderr=log)
            )

    def ask(self, job: dict[str, Any], limits: Limits, stop: threading.Event) -> Reply:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
            self._process.stdin.flush()
        deadline, watch = monotonic() + limits.seconds, Watch(self._process.pid, limits.megabytes)
        while not stop.is_set() and monotonic() < deadline:
            try:
                line = self._replies.get(timeout=_POLLING_SECONDS)
            except Empty:
                if complaint := watch.excess():
                    return Reply("STOPPED", complaint)
                continue
            if not line:
                return Reply("DIED", self._log.read_text(errors="replace"))
            if (reply := Reply(**json.loads(line))).code != "STARTED":
                return reply
            watch.is_running = True
        late = f"the test did not finish in {limits.seconds:g} s; 'test-timeout' in mlird.toml sets the limit"
        return _STOPPED if stop.is_set() else Reply("STOPPED", late)

    def end(self) -> None:
        self._resources.close()

    def _read(self, replies: int) -> None:
        with open(replies, "rb") as stream:
            for line in stream:
                self._replies.put(line)
        self._replies.put(b"")
