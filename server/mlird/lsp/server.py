"""The language server: its state, its loop, and what handlers may ask of it."""

from __future__ import annotations

import asyncio
import logging
import sys
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterable
from concurrent import futures
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from lsprotocol import types
from pygls import io_
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from mlird import __version__
from mlird.lsp.client import Capabilities, Settings
from mlird.lsp.consulting import Consultant
from mlird.lsp.convert import Converter, file_name
from mlird.lsp.lane import CANCELLED, Lane
from mlird.lsp.progress import Progress
from mlird.lsp.projects import ProjectReporter
from mlird.lsp.protocol import Protocol, strict_converter
from mlird.lsp.publication import encode_publication
from mlird.lsp.scheduler import Scheduler
from mlird.lsp.status import Status
from mlird.lsp.transport import Input
from mlird.tasks.threads import start_deep_thread
from mlird.workspace.following import Follower
from mlird.workspace.index.files import Index
from mlird.workspace.languages import Language
from mlird.workspace.project import Workspace
from mlird.workspace.tablegen.learning import about_unknown_dialect

if TYPE_CHECKING:
    from mlird.ide.dumps import Dumps
    from mlird.lsp.test_runs import TestRuns

logger = logging.getLogger(__name__)

T = TypeVar("T")

_MAX_THREADS = 32
_QUIET_SECONDS = 0.25


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            "mlird", __version__, protocol_cls=Protocol, converter_factory=strict_converter, max_workers=_MAX_THREADS
        )
        # pygls's own text store splits lines wrongly, and copies the whole text at each edit.
        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            del self.protocol.fm.builtin_features[method]
        self.project, workspace.in_editor = workspace, True
        self.client = Capabilities(types.ClientCapabilities())
        self.settings = Settings()
        self.launch_settings = Settings(workspace.without, choices=workspace.choices)
        self.scheduler = Scheduler()
        self.reporter = ProjectReporter(self)
        self.projects = Follower(workspace, self.thread_pool, self.reporter)
        self._inbox: deque[object] = deque()
        self._tasks: set[asyncio.Task[None]] = set()
        self._threads: dict[futures.Future[object], threading.Event] = {}
        self.status = Status(self)
        self.index = Index()
        self.consultant = Consultant(self)

    @cached_property
    def dumps(self) -> Dumps:
        from mlird.ide.dumps import Dumps

        return Dumps()

    @cached_property
    def test_runs(self) -> TestRuns:
        from mlird.lsp.test_runs import TestRuns

        return TestRuns(self.in_thread)

    def start_io(self, stdin: BinaryIO | None = None, stdout: BinaryIO | None = None) -> None:
        """Serves until it raises `SystemExit`.

        pygls's reader gets a thread of its own. On the loop it would get one header line between two slices of work,
        and edits that are waiting would not be seen together.
        """
        loop = asyncio.new_event_loop()

        def deliver(message: object) -> None:
            loop.call_soon_threadsafe(self._enqueue, message)

        def read() -> None:
            try:
                source = Input(stdin or sys.stdin.buffer, deliver)
                io_.run(threading.Event(), source, self.protocol, error_handler=lambda error, _: deliver(error))
            finally:
                deliver({"jsonrpc": Protocol.VERSION, "method": types.EXIT})

        self.protocol.deliver = deliver
        self.protocol.set_writer(io_.StdoutWriter(stdout or sys.stdout.buffer))
        start_deep_thread(read)
        loop.run_until_complete(self._serve())

    def spawn(self, work: Coroutine[object, object, None]) -> asyncio.Task[None]:
        """Runs a coroutine in the background, until the shutdown at the latest."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._end_task)
        return task

    async def in_thread(self, work: Callable[[threading.Event], T]) -> T:
        """`work` must share no data with the loop. Its event is set when it should stop, and the exit waits for it."""
        stop = threading.Event()
        future = self.thread_pool.submit(work, stop)
        self._threads = {other: event for other, event in self._threads.items() if not other.done()}
        self._threads[future] = stop  # type: ignore[index]
        try:
            return await asyncio.wrap_future(future)
        finally:
            stop.set()

    def stop_threads(self) -> None:
        """Leaves no tool running."""
        for stop in self._threads.values():
            stop.set()
        futures.wait(self._threads)

    def converter(self, lane: Lane) -> Converter:
        return Converter(lane.uri, lane.document, self.client)

    def roots(self) -> dict[Lane, Path | None]:
        return {lane: self.project.root_of(lane.document.path) for lane in self.scheduler.lanes.values()}

    def reanalyse(self, lanes: Iterable[Lane]) -> None:
        """Reads the MLIR documents among these again, because their op definitions have changed."""
        for lane in lanes:
            if lane.document.language is not Language.TOY:
                lane.reanalyse()
                self.consultant.start_over(lane)
        self.refresh_views()

    def refresh_views(self) -> None:
        if self.client.refreshes_hints:
            self.workspace_inlay_hint_refresh(None)
        if self.client.refreshes_tokens:
            self.workspace_semantic_tokens_refresh(None)
        self.refresh_lenses()

    def refresh_lenses(self) -> None:
        if self.client.refreshes_lenses:
            self.workspace_code_lens_refresh(None)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(kind, f"mlird: {message}"))

    async def apply_edit(self, edit: types.WorkspaceEdit) -> bool:
        """Tells the user if the client does not."""
        try:
            result = await self.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))
            if result and result.applied:
                return True
            reason = result.failure_reason if result else None
        except JsonRpcException as error:
            reason = error.message
        self.tell(f"the editor did not apply the change: {reason or 'the text may have changed meanwhile'}")
        return False

    def forget_verdicts(self, lanes: Iterable[Lane]) -> None:
        """Those of the `*-opt` tool, which may be another one now, or none."""
        for lane in lanes:
            self.consultant.start_over(lane)
            if self.project.opt_findings.pop(lane.document.path, None) or lane.document.reports.pop("tool", None):
                lane.publish_again()
        self.status.tool = ""
        self.status.report("tool", [])

    def unknown_dialects(self) -> list[str]:
        """A complaint about each that the settings leave out, once all projects are known."""
        names, projects = () if self.projects.is_busy else sorted(self.settings.without), self.project.projects.values()
        complaints = filter(None, (about_unknown_dialect(name, projects) for name in names))
        return [f"{each} (see the setting 'mlird.without')" for each in complaints]

    def indexed_roots(self) -> list[Path]:
        return list(self.project.folders or filter(None, dict.fromkeys(self.roots().values())))

    def publish(self, lane: Lane) -> None:
        may_wait = not lane.is_edited and lane.document.language is not Language.TOY
        if not (may_wait and self.projects.is_awaited(self.project.root_of(lane.document.path))):
            notices = self.reporter.diagnostics_of(lane.document.path)
            params = encode_publication(self.converter(lane), lane.version, self.protocol.fm.converter, notices)
            self.protocol.notify_encoded(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def new_progress(self, lane: Lane) -> Progress | None:
        title, cancel = f"Reading {file_name(lane.uri)}", partial(lane.abandon, CANCELLED)
        return Progress(self, title, quiet=_QUIET_SECONDS, cancel=cancel) if self.client.progress else None

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show a pop-up. It also calls this for the errors that are proper replies."""
        if isinstance(error, JsonRpcInternalError) or not isinstance(error, JsonRpcException):
            self.protocol.has_failed = True
            logger.exception("a handler failed")

    def _enqueue(self, message: object) -> None:
        self._inbox.append(message)
        self.scheduler.woken.set()

    async def _serve(self) -> None:
        while True:
            # Messages come first: one that is waiting may cancel or supersede the work in hand.
            if self._inbox:
                await self._receive(self._inbox.popleft())
            elif self.scheduler.has_work:
                self.scheduler.step()
            else:
                self.scheduler.woken.clear()
                await self.scheduler.woken.wait()
                continue
            await _let_handlers_run()

    async def _receive(self, data: object) -> None:
        if isinstance(data, MemoryError):
            self.tell(str(data) or "there is too little memory to read a file", types.MessageType.Error)
        if not (message := self.protocol.admit(data)):
            return
        if isinstance(message, types.ShutdownRequest | types.ExitNotification):
            # pygls would cancel the requests that are waiting, even those that are quick to answer.
            self.scheduler.close_all()
            for task in self._tasks:
                task.cancel()
            await _let_handlers_run()
            if isinstance(message, types.ExitNotification):
                # pygls would first close the output, and stay for ever if the client has closed it.
                sys.exit(0 if self.protocol.is_shut_down else 1)
            self.protocol.is_shut_down = True
        self.protocol.dispatch(message)

    def _end_task(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, JsonRpcException):
            logger.error("work in the background failed", exc_info=error)


async def _let_handlers_run() -> None:
    """A handler starts in the turn after its message, and its reply leaves in the second turn after its answer.

    So requests join a document's queue in the order of their arrival, and no reply waits for a slice of work.
    """
    await asyncio.sleep(0)
    await asyncio.sleep(0)
