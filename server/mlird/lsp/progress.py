"""Shows the user how far a long piece of work has come."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from time import monotonic
from uuid import uuid4

from lsprotocol import types
from pygls.lsp.server import LanguageServer

_REPORT_SECONDS = 0.1


class Progress:
    """Says nothing about work that ends within `quiet` seconds."""

    def __init__(
        self, server: LanguageServer, title: str, *, quiet: float = 0, cancel: Callable[[], None] | None = None
    ) -> None:
        self._bars = server.work_done_progress
        self._title = title
        self._cancel = cancel
        self._token = ""
        self._next_report = monotonic() + quiet
        self._percentage = 0
        self._has_ended = False

    def report(self, fraction: float) -> None:
        if monotonic() < self._next_report:
            return
        self._next_report = monotonic() + _REPORT_SECONDS
        self._percentage = max(self._percentage, min(100, int(fraction * 100)))
        if not self._token:
            self._token = str(uuid4())
            self._bars.create(self._token).add_done_callback(self._begin)
        elif self._token in self._bars.tokens:
            self._bars.report(self._token, types.WorkDoneProgressReport(percentage=self._percentage))

    def end(self) -> None:
        self._has_ended = True
        if self._token in self._bars.tokens:
            self._bars.end(self._token, types.WorkDoneProgressEnd())

    def _begin(self, created: Future[object]) -> None:
        if created.cancelled() or created.exception():
            return
        begin = types.WorkDoneProgressBegin(self._title, cancellable=bool(self._cancel), percentage=self._percentage)
        self._bars.begin(self._token, begin)
        if cancel := self._cancel:
            self._bars.tokens[self._token].add_done_callback(lambda _: cancel())
        if self._has_ended:
            # The client keeps a token that it has created until it sees the end.
            self.end()
