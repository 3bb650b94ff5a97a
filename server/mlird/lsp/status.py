"""Tells the user what is wrong with the set-up, for as long as it is."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlird.lsp.server import Server


class Status:
    """A problem pops up when it is new. A client that has asked for `mlird/status` also gets all that still hold."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._problems: dict[str, list[str]] = {}
        self._sent: object = None
        self.is_wanted = False
        self.tool = ""
        """What the `*-opt` tool last did."""

    def report(self, source: str, problems: list[str]) -> None:
        """Replaces that source's."""
        known, self._problems[source] = self._problems.get(source, []), problems
        for problem in dict.fromkeys(problems):
            if problem not in known:
                self._server.tell(problem)
        self.send()

    def announce_new_setup(self) -> None:
        """What the client has had decoded may now come out otherwise."""
        if self.is_wanted:
            self._server.protocol.notify("mlird/didChangeSetup", {})

    def send(self) -> None:
        problems = [each for listed in self._problems.values() for each in listed]
        state = {"problems": problems, "tool": self.tool, "isImporting": self._server.projects.is_busy}
        if self.is_wanted and state != self._sent:
            self._server.protocol.notify("mlird/status", state)
        self._sent = state
