"""Runs import jobs in child processes (`mlird.ods.worker`), a few at a time."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import Any

from mlird.tasks.children import child

_MAX_WORKERS = 4
_START = "import sys; sys.path[:] = sys.argv[1:]; from mlird.ods.worker import main; main()"


def run_jobs(jobs: Sequence[object]) -> Iterator[tuple[int, Any]]:
    """Each job's position and its answer, as they finish. The answer is None if the worker died."""
    pending: SimpleQueue[int] = SimpleQueue()
    answers: SimpleQueue[tuple[int, Any]] = SimpleQueue()
    for position in range(len(jobs)):
        pending.put(position)

    def work() -> None:
        worker = _Worker()
        with contextlib.suppress(Empty), contextlib.closing(worker):
            while True:
                position = pending.get_nowait()
                answers.put((position, worker.ask(jobs[position])))

    count = min(len(jobs), os.cpu_count() or 1, _MAX_WORKERS)
    threads = [threading.Thread(target=work, daemon=True) for _ in range(count)]
    for thread in threads:
        thread.start()
    for _ in jobs:
        yield answers.get()
    for thread in threads:
        thread.join()


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._life = contextlib.ExitStack()

    def ask(self, job: object) -> Any:
        # Without `-P`, Python would import from the working folder, which may be anyone's.
        command = [sys.executable, "-P", "-c", _START, *filter(os.path.isabs, sys.path)]
        try:
            if self._process is None:
                self._process = self._life.enter_context(child(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            assert self._process.stdin and self._process.stdout
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        except (OSError, ValueError):
            self.close()
            return None

    def close(self) -> None:
        self._process = None
        self._life.close()
