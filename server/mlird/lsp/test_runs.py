"""Bounds the runs of lit tests that an editor asks for."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from mlird.lsp.lane import Lane
from mlird.tasks.forks import core_count
from mlird.testing.series import Series
from mlird.text.diagnostics import Refusal

T = TypeVar("T")

_PAUSE_SECONDS = 2
# The server's other work needs threads too.
_MOST_AT_ONCE = 16


class TestRuns:
    def __init__(self, in_thread: Callable[[Callable[[threading.Event], Any]], Awaitable[Any]]) -> None:
        self._in_thread = in_thread
        self._cores = asyncio.Semaphore(min(core_count(), _MOST_AT_ONCE))
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._name, self._series, self._users = "", Series(), 0

    async def run(self, lane: Lane, work: Callable[[threading.Event], T]) -> T:
        """In a thread, once a core is free. It stops when the document is edited or closed."""
        version, running = lane.version, asyncio.ensure_future(self._in_turn(lane.uri, work))
        lane.until_edited(f"test {id(running)}", running)
        try:
            await asyncio.wait([running])
        finally:
            running.cancel()
        if running.cancelled() or lane.version != version:
            raise Refusal("the test was edited or closed while it ran")
        result: T = running.result()
        return result

    @contextmanager
    def series(self, name: str) -> Iterator[Series | None]:
        """Requests that give the same name share one, until there is a pause."""
        if not name:
            yield None
            return
        if name != self._name:
            self._end_series()
            self._name = name
        self._users += 1
        try:
            yield self._series
        finally:
            asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._leave_series)

    async def _in_turn(self, uri: str, work: Callable[[threading.Event], Any]) -> Any:
        # Two runs of one file would share its `%t`.
        async with self._turns.setdefault(uri, asyncio.Lock()), self._cores:
            return await self._in_thread(work)

    def _leave_series(self) -> None:
        self._users -= 1
        if not self._users:
            self._end_series()

    def _end_series(self) -> None:
        self._series.close()
        self._series = Series()
