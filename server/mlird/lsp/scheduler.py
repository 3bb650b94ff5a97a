"""Shares the server's time between the open documents."""

from __future__ import annotations

import asyncio
import logging

from mlird.lsp.lane import Lane
from mlird.tasks.memory import Collector
from mlird.workspace.documents.document import internal_error

logger = logging.getLogger(__name__)

# Each paused refresh holds a thread and its stack. More large files than this wait for their first turn.
_MAX_PAUSED_REFRESHES = 4


class Scheduler:
    """Gives the lanes that have work one step each, in turn."""

    def __init__(self) -> None:
        self.lanes: dict[str, Lane] = {}
        self.collector = Collector()
        self.woken = asyncio.Event()
        self._busy: dict[str, Lane] = {}

    @property
    def has_work(self) -> bool:
        return bool(self._busy)

    def open(self, lane: Lane) -> None:
        self.close(lane.uri)
        self.lanes[lane.uri] = lane
        self.wake(lane)

    def wake(self, lane: Lane) -> None:
        if self.lanes.get(lane.uri) is lane:
            self._busy[lane.uri] = lane
            self.woken.set()

    def close(self, uri: str) -> None:
        if lane := self.lanes.pop(uri, None):
            self._answer_if_small(lane)
            self._busy.pop(uri, None)
            lane.close()
            self._sweep()

    def close_all(self) -> None:
        """Every request that is still waiting gets its reply."""
        self.lanes.clear()
        while self._busy:
            lane = self._busy.pop(next(iter(self._busy)))
            self._answer_if_small(lane)
            lane.close()

    def step(self) -> None:
        lane = self._busy.pop(next(iter(self._busy)))
        if not self._must_wait(lane):
            self._step(lane)
        if lane.has_work:
            self._busy[lane.uri] = lane
        else:
            self._sweep()

    def _must_wait(self, lane: Lane) -> bool:
        if lane.document.analysis or lane.is_small or lane.is_refreshing:
            return False
        return sum(other.is_refreshing for other in self._busy.values()) >= _MAX_PAUSED_REFRESHES

    def _step(self, lane: Lane) -> None:
        try:
            lane.step()
        except OSError:
            raise
        except Exception as error:
            logger.exception("work on %s failed", lane.uri)
            lane.abandon(internal_error(error))

    def _answer_if_small(self, lane: Lane) -> None:
        while lane.is_small and lane.has_requests:
            self._step(lane)

    def _sweep(self) -> None:
        if self.collector.has_garbage:
            self.collector.sweep_if_worthwhile(sum(len(lane.document.buffer) for lane in self.lanes.values()))
