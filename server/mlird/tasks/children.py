"""Child processes that end with mlird, however it ends."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

_POLLING_SECONDS = 0.01
# The system closes the guard's input when we die, so this needs no signal handler and works after SIGKILL too.
_GUARD = ("/bin/sh", "-c", "read -r _; kill -s KILL 0")
_SWEEPER = ("/bin/sh", "-c", 'read -r _; rm -rf -- "$0"')


@contextmanager
def child(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A `Popen`. It ends with the block or with this process, and so do the programs that it has started."""
    with ExitStack() as stack:
        if os.name == "posix":
            options["process_group"] = stack.enter_context(_waiting(_GUARD)).pid
        process = subprocess.Popen(command, **options)
        try:
            yield process
        finally:
            with suppress(BrokenPipeError), process:
                process.kill()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that goes with the block or with this process."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="mlird-", ignore_cleanup_errors=True) as name, ExitStack() as stack:
        if os.name == "posix":
            stack.callback(stack.enter_context(_waiting((*_SWEEPER, name))).kill)
        yield Path(name)


def _waiting(command: Sequence[str]) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0)


def run_child(
    command: Sequence[str],
    timeout: float,
    stop: threading.Event | None = None,
    is_flooded: Callable[[], bool] | None = None,
    **options: Any,
) -> int | None:
    """The exit status; None if the time ran out, another thread set `stop`, or it wrote too much.

    Output must go to files, not pipes.
    """
    deadline, stop = monotonic() + timeout, stop or threading.Event()
    with child(command, **options) as process:
        while (status := process.poll()) is None and monotonic() < deadline and not stop.wait(_POLLING_SECONDS):
            if is_flooded and is_flooded():
                break
        return status


def end_with_parent() -> None:
    """For a worker of `multiprocessing`, which would else wait for work forever."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
