"""The language server: its loop, its lifecycle, and the notifications that keep documents and settings in step."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcInvalidRequest
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from mlird import __version__
from mlird.lsp import features
from mlird.lsp.client import Capabilities, Settings, read_settings
from mlird.lsp.convert import Converter
from mlird.lsp.lane import CANCELLED, Change, Lane, Request
from mlird.lsp.params import Params
from mlird.lsp.progress import Progress
from mlird.lsp.projects import Projects
from mlird.lsp.protocol import Protocol, RequestFailed
from mlird.lsp.publication import encode_publication
from mlird.lsp.scheduler import Scheduler
from mlird.lsp.transport import END_OF_INPUT, Connection
from mlird.lsp.verifying import Verifier
from mlird.text.diagnostics import Refusal
from mlird.workspace.analysis import Language, language_of
from mlird.workspace.config import CONFIG_NAME
from mlird.workspace.document import Document
from mlird.workspace.printing import toy_view
from mlird.workspace.project import Workspace


class Server(LanguageServer):
    protocol: Protocol
    _projects: Projects
    """From `initialize` on."""

    def __init__(self, connection: Connection, workspace: Workspace) -> None:
        super().__init__("mlird", __version__, protocol_cls=Protocol)
        self.protocol.connection = connection
        self.project = workspace
        self.client = Capabilities(Params(None))
        self.settings = Settings()
        self._always_without = workspace.without
        self._launch_choices = workspace.choices
        self._unedited: set[str] = set()
        """The MLIR documents whose diagnostics may wait for their project's first import."""
        self._verifier = Verifier(workspace, connection.post, lambda message: self._projects.tell_once(message))
        self._scheduler = Scheduler()
        self._is_running = True
        handlers: dict[str, Callable[[Params], object]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.SHUTDOWN: self._shut_down,
            types.EXIT: self._exit,
            types.CANCEL_REQUEST: self.protocol.cancel_request,
            types.WINDOW_WORK_DONE_PROGRESS_CANCEL: self._cancel_progress,
            types.TEXT_DOCUMENT_DID_OPEN: self._open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._change,
            types.TEXT_DOCUMENT_DID_SAVE: self._save,
            types.TEXT_DOCUMENT_DID_CLOSE: self._close,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._change_files,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._change_configuration,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._change_folders,
            types.WORKSPACE_EXECUTE_COMMAND: self._execute_command,
        }
        for method, handler in (features.ASKED_BY_USER | features.ASKED_AFTER_EACH_EDIT).items():
            handlers[method] = partial(self._ask_feature, handler, method in features.ASKED_AFTER_EACH_EDIT)
        for method, handle in handlers.items():
            self.protocol.fm.add_builtin_feature(method, handle)

    def run(self) -> int:
        """Serves until the client exits or hangs up, and returns the exit status."""
        connection = self.protocol.connection
        connection.start()
        while self._is_running:
            # Messages come first: one that is waiting may cancel or supersede the work in hand.
            if connection.has_waiting or not self._scheduler.has_work:
                self._receive(connection.receive())
            else:
                self._scheduler.step()
        return 0 if self.protocol.is_shut_down else 1

    def publish(self, lane: Lane) -> None:
        if lane.uri in self._unedited and self._projects.is_awaited(self.project.root_of(lane.document.path)):
            return
        params = encode_publication(self._converter(lane), lane.version)
        self.protocol.notify_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def new_progress(self, lane: Lane) -> Progress | None:
        return Progress(self.protocol, f"Reading {_file_name(lane.uri)}") if self.client.progress else None

    def _receive(self, message: object) -> None:
        if message is END_OF_INPUT:
            self._exit(Params(None))
        elif callable(message):
            if not self.protocol.is_shut_down:
                message()
        else:
            self.protocol.receive(message)

    def _initialize(self, params: Params) -> types.InitializeResult:
        if self.protocol.is_initialized:
            raise JsonRpcInvalidRequest("the server is initialized already")
        self.client = Capabilities(Params(params.find("capabilities")))
        self.project.trusted |= params.get("initializationOptions.trusted", False)
        self._set_folders(_folders(params.get("workspaceFolders", []) or [{"uri": params.find("rootUri")}]))
        self._projects = Projects(self.project, self.protocol, self.client, self._project_changed)
        self._apply_settings(Params(params.find("initializationOptions")))
        self.protocol.is_initialized = True
        return types.InitializeResult(features.server_capabilities(self.client), self.protocol.server_info)

    def _initialized(self, _: Params) -> None:
        self._projects.register_watchers()
        for folder in self.project.folders:
            self._projects.need(folder)

    def _shut_down(self, _: Params) -> None:
        self._scheduler.close_all()
        self._verifier.close()
        self.protocol.is_shut_down = True

    def _exit(self, _: Params) -> None:
        self._scheduler.close_all()
        self._verifier.close()
        self._is_running = False

    def _open(self, params: Params) -> None:
        uri, text = params.uri, params.require("textDocument.text", str)
        if _is_project_file(uri):
            return
        language = language_of(_file_name(uri), params.get("textDocument.languageId", ""))
        document = Document(self.project, text, language, _path(uri))
        self._verifier.forget(document.path)
        self._projects.need(self.project.root_of(document.path), wait=True)
        if language is Language.MLIR:
            self._unedited.add(uri)
        version = params.get("textDocument.version", 0)
        self._scheduler.open(Lane(uri, version, document, self.client.encoding, self, self._scheduler.collector))

    def _change(self, params: Params) -> None:
        edits = [
            (None if change.find("range") is None else change.range(), change.require("text", str))
            for change in params.each("contentChanges")
        ]
        if lane := self._scheduler.wake(params.uri):
            self._unedited.discard(lane.uri)
            self._verifier.forget(lane.document.path)
            lane.change(Change(params.get("textDocument.version", lane.version), edits))
        elif not _is_project_file(params.uri):
            raise JsonRpcInvalidParams(f"{params.uri} is not open")

    def _save(self, params: Params) -> None:
        lane, path = self._scheduler.wake(params.uri), _path(params.uri)
        if path is None:
            return
        if not self.client.watches_files or _is_project_file(params.uri):
            self._files_changed([path])
        is_mlir = lane is not None and lane.document.language is Language.MLIR
        if lane and is_mlir and (start := self._verifier.prepare(path, partial(self._publish_again, lane))):
            lane.ask(Request(lambda: start(lane.document.buffer.text)))

    def _close(self, params: Params) -> None:
        if _is_project_file(params.uri):
            return
        self._scheduler.close(params.uri)
        self._verifier.forget(_path(params.uri))
        self._unedited.discard(params.uri)
        self.protocol.notify_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, {"uri": params.uri, "diagnostics": []})

    def _cancel_progress(self, params: Params) -> None:
        token = params.identifier("token")
        for lane in self._scheduler.lanes.values():
            if lane.progress and lane.progress.token == token:
                lane.abandon(CANCELLED)

    def _change_configuration(self, params: Params) -> None:
        if (values := params.find("settings.mlird")) is None:
            return
        before, without = self.settings, self.project.without
        self._apply_settings(Params(values))
        if self.settings.choices != before.choices:
            self._projects.refresh_all()
        if self.project.without != without:
            self.reanalyse()
        elif self.settings != before:
            self._refresh_views()

    def reanalyse(self, lanes: Iterable[Lane] | None = None) -> None:
        """Reads open MLIR documents again, or all of them, because their op definitions have changed."""
        for lane in self._scheduler.lanes.values() if lanes is None else lanes:
            if lane.document.language is Language.MLIR:
                self._scheduler.wake(lane.uri)
                lane.reanalyse()
        self._refresh_views()

    def _project_changed(self, root: Path, has_new_definitions: bool) -> None:
        lanes = [lane for lane, its_root in self._roots().items() if its_root == root]
        if lanes and has_new_definitions:
            self.reanalyse(lanes)
        for lane in lanes:
            if not lane.document.is_stale:
                self._publish_again(lane)

    def _publish_again(self, lane: Lane) -> None:
        self._scheduler.wake(lane.uri)
        lane.ask(Request(partial(self.publish, lane)))

    def _roots(self) -> dict[Lane, Path | None]:
        return {lane: self.project.root_of(lane.document.path) for lane in self._scheduler.lanes.values()}

    def _change_files(self, params: Params) -> None:
        self._files_changed([path for change in params.each("changes") if (path := _path(change.get("uri", "")))])

    def _files_changed(self, paths: list[Path]) -> None:
        self._projects.refresh_all(paths)
        if any(path.name == CONFIG_NAME for path in paths):
            self._regroup(self.project.folders)

    def _regroup(self, folders: tuple[Path, ...]) -> None:
        """Works out again which project each document belongs to."""
        before = self._roots()
        self._set_folders(folders)
        after = self._roots()
        self._projects.keep_only([*folders, *after.values()])
        for root in (*folders, *after.values()):
            self._projects.need(root)
        if moved := [lane for lane in after if after[lane] != before[lane]]:
            self.reanalyse(moved)

    def _set_folders(self, folders: tuple[Path, ...]) -> None:
        self.project.folders = folders
        self.project.default_root = folders[0] if len(folders) == 1 else None
        self.project.forget_roots()

    def _refresh_views(self) -> None:
        if self.client.refreshes_hints:
            self.workspace_inlay_hint_refresh(None)
        if self.client.refreshes_tokens:
            self.workspace_semantic_tokens_refresh(None)

    def _apply_settings(self, values: Params) -> None:
        self.settings, complaints = read_settings(values)
        self.project.without = self.settings.without | self._always_without
        self.project.choices = self.settings.choices.over(self._launch_choices)
        for complaint in complaints:
            self.protocol.show_message(types.MessageType.Warning, complaint)

    def _change_folders(self, params: Params) -> None:
        removed = _folders(params.get("event.removed", []))
        kept = [folder for folder in self.project.folders if folder not in removed]
        self._regroup((*kept, *_folders(params.get("event.added", []))))

    def _execute_command(self, params: Params) -> Future[Any]:
        command = params.require("command", str)
        if command != features.EMIT_TOY:
            raise JsonRpcInvalidParams(f"there is no command '{command}'")
        arguments = Params(dict(zip(("uri", "options"), params.require("arguments", list), strict=False)))
        uri, infer_shapes = arguments.require("uri", str), arguments.get("options.inferShapes", False)
        if not (lane := self._scheduler.wake(uri)):
            raise RequestFailed(f"{uri} is not open")
        return self._enqueue(lane, partial(toy_view, lane.document, _file_name(uri), infer_shapes=infer_shapes))

    def _ask_feature(self, handler: features.Handler, is_automatic: bool, params: Params) -> Future[Any] | None:
        if not (lane := self._scheduler.wake(params.uri)):
            # There is nothing to say about a document that is not open, but wrong params are still an error.
            empty = Converter(params.uri, Document(self.project, "", Language.MLIR), self.client)
            handler(features.Query(empty, params, self.settings))
            return None
        query = features.Query(self._converter(lane), params, self.settings)
        return self._enqueue(lane, partial(handler, query), is_automatic)

    def _enqueue(self, lane: Lane, answer: Callable[[], object], is_automatic: bool = False) -> Future[Any]:
        def answer_or_refuse() -> object:
            try:
                return answer()
            except Refusal as refusal:
                raise RequestFailed(refusal.message, data={"range": self._converter(lane).range(refusal)}) from None

        request = Request(answer_or_refuse, is_automatic)
        lane.ask(request)
        return request.outcome

    def _converter(self, lane: Lane) -> Converter:
        return Converter(lane.uri, lane.document, self.client)


def _path(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    return Path(path) if path else None


def _file_name(uri: str) -> str:
    """The last part of the path, in a URI of any scheme."""
    return unquote(uri.partition("?")[0].partition("#")[0].rpartition("/")[2])


def _is_project_file(uri: str) -> bool:
    """An editor may send these so that we hear when they are saved. They are read from the disk."""
    return _file_name(uri).endswith(".td") or _file_name(uri) == CONFIG_NAME


def _folders(folders: list[object]) -> tuple[Path, ...]:
    return tuple(path for folder in folders if (path := _path(Params(folder).get("uri", ""))))
