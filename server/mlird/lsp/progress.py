"""Shows the user how far a long piece of work has come."""

from __future__ import annotations

from concurrent.futures import Future
from itertools import count
from time import monotonic

from lsprotocol import types

from mlird.lsp.protocol import Protocol

_QUIET_SECONDS = 0.25
_REPORT_SECONDS = 0.1
_tokens = count(1)


class Progress:
    """Says nothing about work that ends soon. An import never does, and can't be cancelled."""

    def __init__(self, protocol: Protocol, title: str, *, is_import: bool = False) -> None:
        self.token: str | None = None
        self._protocol = protocol
        self._title = title
        self._next_report = monotonic() + (0 if is_import else _QUIET_SECONDS)
        self._cancellable = not is_import
        self._percentage = 0
        self._has_begun = self._has_ended = False

    def report(self, fraction: float) -> None:
        if monotonic() < self._next_report:
            return
        self._next_report = monotonic() + _REPORT_SECONDS
        self._percentage = max(self._percentage, min(100, int(fraction * 100)))
        if self.token is None:
            self.token = f"mlird-{next(_tokens)}"
            params = types.WorkDoneProgressCreateParams(token=self.token)
            created = self._protocol.send_request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
            created.add_done_callback(self._begin)
        elif self._has_begun:
            self._send(types.WorkDoneProgressReport(percentage=self._percentage, cancellable=self._cancellable))

    def end(self) -> None:
        self._has_ended = True
        if self._has_begun:
            self._send(types.WorkDoneProgressEnd())

    def _begin(self, created: Future[object]) -> None:
        if created.exception():
            return
        self._has_begun = True
        self._send(
            types.WorkDoneProgressBegin(title=self._title, percentage=self._percentage, cancellable=self._cancellable)
        )
        if self._has_ended:
            # The client keeps a token that it has created until it sees the end.
            self.end()

    def _send(self, value: object) -> None:
        self._protocol.notify_json(types.PROGRESS, {"token": self.token, "value": value})
