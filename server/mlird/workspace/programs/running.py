"""Runs a program on some input: with no shell, in an empty folder, and within limits."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import NamedTuple

from mlird.tasks.children import run_child, scratch_folder


class Failed(Exception):
    """The message says what the program did, and follows its name."""


class Outcome(NamedTuple):
    status: int
    output: str
    log: str

    def failure(self) -> Failed:
        status, said = self.status, self.log.strip().partition("\n")[0][:300]
        ending = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
        return Failed(f"{ending}{': ' if said else ''}{said}")


class Limits(NamedTuple):
    seconds: float
    output: int
    """In bytes."""
    stop: threading.Event | None = None
    """Another thread may set it, which ends the program as the time limit does."""


def run(command: Sequence[str], given: bytes | memoryview, limits: Limits, *, keeps_output: bool = True) -> Outcome:
    with scratch_folder() as folder, TemporaryFile() as source, TemporaryFile() as output, TemporaryFile() as log:

        def is_flooded() -> bool:
            return os.fstat(output.fileno()).st_size + os.fstat(log.fileno()).st_size > limits.output

        source.write(given)
        source.seek(0)
        try:
            streams = {"stdin": source, "stdout": output if keeps_output else subprocess.DEVNULL, "stderr": log}
            status = run_child(command, limits.seconds, limits.stop, is_flooded, cwd=folder, **streams)
        except OSError as error:
            raise Failed(f"could not run: {error.strerror}") from None
        if is_flooded():
            raise Failed(f"printed more than {limits.output >> 20} MB")
        if status is None:
            raise Failed(f"did not finish in {limits.seconds:g} s")
        output.seek(0)
        log.seek(0)
        return Outcome(status, output.read().decode(errors="surrogateescape"), log.read().decode(errors="replace"))
