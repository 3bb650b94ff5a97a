"""Shares work out among copies of this process, which start with all that it has loaded."""

from __future__ import annotations

import os
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import monotonic
from typing import Any, TypeVar

_T = TypeVar("_T")
_U = TypeVar("_U")

_FREE, _TAKEN = b"\0", 1
_LENGTH_BYTES = 8
_POLL_SECONDS = 0.002
_LEAST_PATIENCE = 2.0


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shared_out(
    count: int, here: Callable[[int], _T], there: Callable[[int], _T], workers: int, waiting: Callable[[], None]
) -> Iterator[tuple[int, _T]]:
    """Gives the result for each number below `count`, in any order.

    This process works from the front with `here`, and the others from the back with `there`, whose results are
    pickled. What one of them fails to deliver is done here, so nothing depends on them.
    """
    if workers < 1 or count < 2 or not hasattr(os, "fork"):
        yield from ((number, here(number)) for number in range(count))
        return
    import mmap

    started, missing, forks = monotonic(), set(range(count)), list[_Fork]()

    def delivered(timeout: float) -> Iterator[tuple[int, _T]]:
        for fork in forks:
            for number, result in fork.received(timeout):
                if number in missing:
                    missing.remove(number)
                    yield number, result  # type: ignore[misc]

    def work_from_the_back() -> Iterator[tuple[int, _T]]:
        # Two may take the same number at once, which only wastes some time.
        while (number := claims.rfind(_FREE, 0)) >= 0:
            claims[number] = _TAKEN
            yield number, there(number)

    with mmap.mmap(-1, count) as claims:
        try:
            claims[0] = _TAKEN
            with suppress(OSError):
                while len(forks) < workers:
                    forks.append(_Fork(work_from_the_back))
            number = 0
            while number >= 0:
                claims[number] = _TAKEN
                missing.discard(number)
                yield number, here(number)
                yield from delivered(0)
                number = claims.find(_FREE, 0)
            # A copy may hang on a lock that another thread held when it was made.
            deadline = monotonic() + max(3 * (monotonic() - started), _LEAST_PATIENCE)
            while missing and any(fork.is_alive for fork in forks) and monotonic() < deadline:
                yield from delivered(_POLL_SECONDS)
                waiting()
        finally:
            for fork in forks:
                fork.end()
    yield from ((number, here(number)) for number in sorted(missing))


def side_by_side(here: Callable[[], _T], anywhere: Callable[[], _U], may_fork: bool) -> tuple[_T, _U]:
    """The second may run in another process, and its result is then pickled."""
    works: tuple[Callable[[], Any], ...] = here, anywhere
    workers = int(may_fork and core_count() > 1)
    results = dict(shared_out(2, lambda it: works[it](), lambda it: works[it](), workers, lambda: None))
    return results[0], results[1]


class _Fork:
    def __init__(self, work: Callable[[], Iterator[tuple[int, object]]]) -> None:
        import pickle
        import selectors

        self.is_alive = True
        self._unread = bytearray()
        self._reader, writer = os.pipe()
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                self._process = os.fork()
        except OSError:
            os.close(self._reader)
            os.close(writer)
            raise
        if not self._process:
            try:
                os.close(self._reader)
                _send_all(map(pickle.dumps, work()), writer)
            finally:
                os._exit(0)
        os.close(writer)
        self._selector = selectors.PollSelector()
        self._selector.register(self._reader, selectors.EVENT_READ)

    def received(self, timeout: float) -> Iterator[tuple[int, object]]:
        import pickle

        unread = self._unread
        while self.is_alive and self._selector.select(timeout):
            data, timeout = os.read(self._reader, 1 << 16), 0
            self.is_alive = bool(data)
            unread += data
        while len(unread) >= (end := _LENGTH_BYTES + int.from_bytes(unread[:_LENGTH_BYTES])):
            yield pickle.loads(unread[_LENGTH_BYTES:end])
            del unread[:end]

    def end(self) -> None:
        from threading import Thread

        os.close(self._reader)
        with suppress(OSError):
            os.kill(self._process, signal.SIGKILL)
        # The system takes a while to free a large process.
        Thread(target=_reap, args=(self._process,), daemon=True).start()


def _send_all(results: Iterator[bytes], pipe: int) -> None:
    """A thread writes, so that the work goes on while the parent is too busy to empty the pipe."""
    from queue import SimpleQueue
    from threading import Thread

    waiting: SimpleQueue[bytes] = SimpleQueue()

    def write() -> None:
        try:
            with open(pipe, "wb") as stream:
                for data in iter(waiting.get, b""):
                    stream.write(len(data).to_bytes(_LENGTH_BYTES) + data)
                    stream.flush()
        finally:
            # Once the parent is gone, the next write fails.
            os._exit(0)

    (writer := Thread(target=write)).start()
    try:
        for data in results:
            waiting.put(data)
    finally:
        waiting.put(b"")
        writer.join()


def _reap(process: int) -> None:
    with suppress(OSError):
        os.waitpid(process, 0)
