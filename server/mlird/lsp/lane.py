"""The work that waits on one open document."""

from __future__ import annotations

import logging
from asyncio import Future
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from types import GeneratorType
from typing import Any, Protocol

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from mlird.lsp.convert import offsets_in
from mlird.lsp.progress import Progress
from mlird.tasks.memory import Collector
from mlird.tasks.slices import SlicedJob
from mlird.text.buffer import Encoding
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.workspace.documents.document import Document

logger = logging.getLogger(__name__)

# Up to this many characters even a whole analysis is brief, and is not worth a thread.
SMALL_DOCUMENT = 64 * 1024

CANCELLED = Diagnostic(
    0, 0, "analysis-cancelled", "reading this file was cancelled; edit it to read it again", Severity.INFORMATION
)


class Revision:
    __slots__ = ("edits", "version")

    def __init__(self, version: int, edits: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        self.version = version
        self.edits = edits


@dataclass(slots=True)
class Request:
    answer: Callable[[], Any]
    is_automatic: bool
    early: Callable[[], Any] | None = None
    """Tries to answer during the first reading of a large file. It gives None if it can't."""
    outcome: Future[Any] = field(default_factory=Future)

    def fail(self, error: Exception) -> None:
        if not self.outcome.done():
            self.outcome.set_exception(error)


class Listener(Protocol):
    def publish(self, lane: Lane) -> None: ...

    def new_progress(self, lane: Lane) -> Progress | None: ...


class Turns(Protocol):
    collector: Collector

    def wake(self, lane: Lane) -> None: ...


class Lane:
    """Carries out changes and requests in the order of their arrival, so each request sees the text it was meant for.

    Changes that follow one another cost one refresh, and only the newest version's diagnostics are published.
    """

    def __init__(
        self, uri: str, version: int, document: Document, encoding: Encoding, listener: Listener, turns: Turns
    ) -> None:
        self.uri = uri
        self.version = version
        self.document = document
        self.is_edited = False
        self._progress: Progress | None = None
        self._encoding = encoding
        self._listener = listener
        self._turns = turns
        self._collector = turns.collector
        self._tasks: dict[str, Future[None]] = {}
        self._queue: deque[Revision | Request] = deque()
        self._long_answers: deque[tuple[Request, Generator[None, None, Any]]] = deque()
        self._job: SlicedJob | None = None
        self._replaced_size = 0
        """Of the text that had a tree when the running refresh began."""
        self._is_published = False

    @property
    def has_work(self) -> bool:
        return bool(self._queue or self._long_answers or self.document.is_stale or not self._is_published)

    @property
    def is_small(self) -> bool:
        return len(self.document.buffer) <= SMALL_DOCUMENT

    @property
    def is_refreshing(self) -> bool:
        return self._job is not None

    @property
    def has_requests(self) -> bool:
        return bool(self._long_answers) or any(
            isinstance(item, Request) and not item.outcome.done() for item in self._queue
        )

    def ask(
        self, answer: Callable[[], Any], is_automatic: bool = False, early: Callable[[], Any] | None = None
    ) -> Future[Any]:
        """Calls `answer` once the analysis is up to date. It may return a generator, which yields between slices."""
        self._queue.append(request := Request(answer, is_automatic, early))
        self._turns.wake(self)
        return request.outcome

    def until_edited(self, name: str, task: Future[Any] | None) -> None:
        """Cancels the task when the document is edited or closed, or gets another task of that name."""
        if name in self._tasks:
            self._tasks.pop(name).cancel()
        if task:
            self._tasks[name] = task

    def report(self, source: str, diagnostics: Sequence[Diagnostic]) -> None:
        """Publishes these beside the analysis's, until the next edit or the same source's next report."""
        self.document.reports[source] = diagnostics
        self.publish_again()

    def publish_again(self) -> None:
        self._is_published = False
        self._turns.wake(self)

    def change(self, change: Revision) -> None:
        self.is_edited = True
        self._cancel_tasks()
        if not self.is_small:
            self._drop_requests(lambda request: request.is_automatic)
            is_replaced = any(isinstance(each, types.TextDocumentContentChangeWholeDocument) for each in change.edits)
            if is_replaced and not self.has_requests:
                self._end_job()
        self._queue.append(change)
        self._turns.wake(self)

    def step(self) -> None:
        """Does the next piece of work, which takes a few milliseconds."""
        if self._job is None:
            if self._long_answers and self._queue and isinstance(self._queue[0], Revision):
                self._continue_answer()
                return
            self._apply_changes()
        if self._is_first_reading and self._answer_early():
            return
        if self.document.is_stale:
            self._refresh()
        if self.document.is_stale:
            return
        if not self._is_published and not any(isinstance(item, Revision) for item in self._queue):
            self._is_published = True
            self._listener.publish(self)
        elif self._queue and isinstance(request := self._queue[0], Request):
            self._queue.popleft()
            self._begin_answer(request)
        elif self._long_answers:
            self._continue_answer()

    def reanalyse(self) -> None:
        """Starts over, because other definitions apply."""
        self._end_job()
        self._drop_long_answers()
        self._reset(None)
        self.publish_again()

    def abandon(self, reason: Diagnostic) -> None:
        """Does without an analysis until the next edit, and publishes why."""
        self._end_job()
        self.document.abandon(reason)
        self.publish_again()

    def close(self) -> None:
        self._cancel_tasks()
        self._end_job()
        self._drop_requests(lambda _: True)
        self._reset(None)

    @property
    def _is_first_reading(self) -> bool:
        """Of a large file: it is under way, or comes next."""
        if self._job is not None:
            return not self._replaced_size
        return self.document.is_stale and self.document.analysis is None and not self.is_small

    def _cancel_tasks(self) -> None:
        while self._tasks:
            self._tasks.popitem()[1].cancel()

    def _apply_changes(self) -> None:
        queue, document = self._queue, self.document
        while queue and (isinstance(item := queue[0], Revision) or item.outcome.done()):
            queue.popleft()
            if isinstance(item, Revision):
                self.version, self._is_published = item.version, False
                for edit in item.edits:
                    if isinstance(edit, types.TextDocumentContentChangePartial):
                        document.edit(*offsets_in(document.buffer, edit.range, self._encoding), edit.text)
                    else:
                        self._reset(edit.text)

    def _reset(self, text: str | None) -> None:
        self._collector.discard(len(self.document.buffer))
        self.document.reset(text)
        self._is_published = False

    def _refresh(self) -> None:
        if self._job is None:
            if self.is_small:
                self.document.refresh()
                return
            self._replaced_size = len(self.document.buffer) if self.document.analysis else 0
            self._job = SlicedJob(self.document.refresh)
            self._collector.begin_building()
            self._progress = self._listener.new_progress(self)
        self._job.advance()
        if self._job.is_done:
            self._end_job()
        elif self._progress:
            self._progress.report(self._job.fraction)

    def _end_job(self) -> None:
        job, progress, self._job, self._progress = self._job, self._progress, None, None
        if job:
            job.abort()
            self._collector.end_building(self._replaced_size if self.document.analysis else len(self.document.buffer))
        if progress:
            progress.end()

    def _answer_early(self) -> bool:
        for request in takewhile(lambda item: isinstance(item, Request), self._queue):
            if isinstance(request, Request) and (early := request.early) and not request.outcome.done():
                request.early = None
                try:
                    if (result := early()) is not None:
                        request.outcome.set_result(result)
                except Exception:
                    logger.exception("could not answer early about %s", self.uri)
                return True
        return False

    def _begin_answer(self, request: Request) -> None:
        if request.outcome.done():
            return
        try:
            result = request.answer()
        except Exception as error:
            request.fail(error)
            return
        if isinstance(result, GeneratorType):
            self._long_answers.append((request, result))
        else:
            request.outcome.set_result(result)

    def _continue_answer(self) -> None:
        request, slices = self._long_answers.popleft()
        if request.outcome.done():
            return
        try:
            next(slices)
        except StopIteration as end:
            request.outcome.set_result(end.value)
        except Exception as error:
            request.fail(error)
        else:
            self._long_answers.append((request, slices))

    def _drop_requests(self, is_dropped: Callable[[Request], bool]) -> None:
        self._drop_long_answers()
        for item in self._queue:
            if isinstance(item, Request) and is_dropped(item):
                item.fail(JsonRpcContentModified())

    def _drop_long_answers(self) -> None:
        while self._long_answers:
            self._long_answers.popleft()[0].fail(JsonRpcContentModified())
