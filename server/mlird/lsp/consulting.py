"""Asks the user's compiler about the open documents, in the background: at first, and after each pause in typing."""

from __future__ import annotations

import asyncio
import threading
from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from mlird.lsp.lane import Lane
from mlird.workspace.languages import Language

if TYPE_CHECKING:
    from mlird.lsp.server import Server
    from mlird.skeleton.chunks import Chunk
    from mlird.workspace.programs.compilers import Compilers
    from mlird.workspace.programs.inquiry import Inquiry, Reply
    from mlird.workspace.programs.questions import Part

_PAUSE_SECONDS = 0.3
_SIZE_FOR_A_SECOND = 1_000_000
"""Each so many characters make the pause a second longer."""
_LARGEST = 16_000_000
_ENOUGH_FOR_A_RUN = 200_000
_MOST_CHUNKS_IN_VIEW = 8
_MOST_ACCOUNTS = 200_000


@dataclass(slots=True)
class _Attention:
    """What is looked at in a document, and what has been asked of it."""

    spans: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=3))
    has_moved: asyncio.Event = field(default_factory=asyncio.Event)
    settled: set[Chunk] = field(default_factory=set)
    """Since the last edit."""
    asked: set[object] = field(default_factory=set)
    is_wary: bool = False
    """The compiler failed on several chunks at once, so it gets one at a time, and only those in view."""


class Consultant:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._attention: WeakKeyDictionary[Lane, _Attention] = WeakKeyDictionary()
        self._inquiry: Inquiry | None = None

    def follow(self, lane: Lane, *, is_typing: bool = False) -> None:
        """Until the next edit."""
        workspace = self._server.project
        may_have_compiler = workspace.trusted or workspace.choices.opt_tool
        if lane.document.language is Language.MLIR and may_have_compiler:
            pause = _PAUSE_SECONDS + min(len(lane.document.buffer), _LARGEST) / _SIZE_FOR_A_SECOND if is_typing else 0
            lane.until_edited("consult", self._server.spawn(self._follow(lane, pause)))

    def start_over(self, lane: Lane) -> None:
        """The compiler may be another one now, or none."""
        self._attention_to(lane).asked.clear()
        if lane.document.accounts:
            lane.document.accounts.clear()
            self._show(lane)
        lane.until_edited("verify", None)
        lane.until_edited("consult", None)
        self.follow(lane)

    def look(self, lane: Lane, start: int, end: int) -> None:
        attention = self._attention_to(lane)
        attention.spans.appendleft((start, end))
        attention.has_moved.set()

    def _attention_to(self, lane: Lane) -> _Attention:
        return self._attention.get(lane) or self._attention.setdefault(lane, _Attention())

    async def _follow(self, lane: Lane, pause: float) -> None:
        await asyncio.sleep(pause)
        # Our own answers come first, and so before these modules are loaded.
        await lane.ask(lambda: None)
        from mlird.lsp.verifying import verify
        from mlird.workspace.programs.compilers import Compilers

        server, document, attention = self._server, lane.document, self._attention_to(lane)
        compilers, is_verified = Compilers(server.project, document.path), False
        if document.analysis and lane.is_edited:
            attention.spans.extendleft(document.analysis.changed[:1])
        attention.settled.clear()
        while True:
            attention.has_moved.clear()
            while parts := await lane.ask(partial(self._next_parts, lane, attention)):
                await self._ask(lane, compilers, parts, attention)
            if not is_verified and document.path and len(document.buffer) <= _LARGEST:
                lane.until_edited("verify", server.spawn(verify(server, lane, document.path, is_saved=False)))
            is_verified = True
            await attention.has_moved.wait()

    def _next_parts(self, lane: Lane, attention: _Attention) -> Generator[None, None, list[Part]]:
        from mlird.sema.analysis import MlirAnalysis
        from mlird.workspace.programs.questions import part_of

        analysis, parts, size = lane.document.analysis, list["Part"](), 0
        if not isinstance(analysis, MlirAnalysis):
            return parts
        chunks = [each for span in attention.spans for each in analysis.chunks_between(*span)[:_MOST_CHUNKS_IN_VIEW]]
        is_long_read = attention.is_wary or analysis.is_large or any(each.banner for each in analysis.chunks)
        if len(analysis.chunks) == 1 or not is_long_read:
            chunks += analysis.chunks
        enough = 1 if attention.is_wary else _ENOUGH_FOR_A_RUN
        for chunk in chunks:
            if chunk not in attention.settled and chunk.end - chunk.start <= _LARGEST and size < enough:
                attention.settled.add(chunk)
                if part := (yield from part_of(analysis, chunk)):
                    parts.append(part)
                    size += len(part.text)
                yield
        return parts

    async def _ask(self, lane: Lane, compilers: Compilers, parts: Sequence[Part], attention: _Attention) -> None:
        from mlird.sema.analysis import MlirAnalysis
        from mlird.tasks.threads import call_deep
        from mlird.workspace.programs.inquiry import Inquiry

        server, document = self._server, lane.document
        if len(document.accounts) > _MOST_ACCOUNTS:
            document.accounts.clear()
            attention.asked.clear()
        inquiry = self._inquiry = self._inquiry or Inquiry()
        asked = frozenset(attention.asked)

        def ask(stop: threading.Event) -> Reply | None:
            return call_deep(partial(inquiry.ask, compilers, parts, asked, stop))

        reply = await server.in_thread(ask)
        if reply is None or not isinstance(analysis := document.analysis, MlirAnalysis):
            return
        accounts = await lane.ask(partial(reply.accounts, analysis))
        if reply.printed is None and len(reply.keys) > 1:
            attention.is_wary = True
            attention.settled.clear()
        else:
            attention.asked.update(reply.keys)
        name = reply.compiler.name
        server.status.tool = f"{name} gives types" if accounts else f"No types: {name} {reply.trouble}"
        server.status.send()
        if accounts:
            document.accounts.update(accounts)
            self._show(lane)

    def _show(self, lane: Lane) -> None:
        lane.document.views.pop("hints", None)
        if self._server.client.refreshes_hints:
            self._server.workspace_inlay_hint_refresh(None)
