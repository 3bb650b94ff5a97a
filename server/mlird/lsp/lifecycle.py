"""The start of a session, and the changes to its settings, folders and project files."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from lsprotocol import types

from mlird.lsp.client import Capabilities, read_settings
from mlird.lsp.convert import path_of
from mlird.lsp.routes import Routes
from mlird.lsp.server import Server
from mlird.workspace.config import CONFIG_NAME
from mlird.workspace.tablegen.survey import COMPILE_COMMANDS

_INDEX_DELAY_SECONDS = 1
_INDEX_INTERVAL_SECONDS = 60
# A larger file is a compiler's output, and scanning it unasked would slow the typing.
_LARGEST_EXAMPLE = 256 * 1024

routes = Routes()


@routes.feature(types.INITIALIZE)
def initialize(server: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options
    server.protocol.is_initialized = True
    server.client = Capabilities(params.capabilities)
    server.project.trusted |= isinstance(options, dict) and options.get("trusted") is True
    _set_folders(server, _paths([each.uri for each in params.workspace_folders or ()] or [params.root_uri or ""]))
    _apply_settings(server, options)
    server.spawn(server.projects.poll())


@routes.feature(types.INITIALIZED)
def initialized(server: Server, params: types.InitializedParams) -> None:
    if server.client.watches_files:
        watchers = [types.FileSystemWatcher(f"**/{name}") for name in ("*.td", CONFIG_NAME, COMPILE_COMMANDS)]
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
        watching = types.Registration("mlird-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([watching]))
    if server.client.registers_documents:
        server.client_register_capability(_for_markdown())
    for folder in server.project.folders:
        server.projects.need(folder)
    server.spawn(_pull_settings(server))
    server.spawn(_keep_index(server))
    server.status.is_wanted = server.client.shows_status
    server.status.send()


def _for_markdown() -> types.RegistrationParams:
    """Only these, so that mlird does not compete to format, fold or colour the pages."""
    options = {"documentSelector": [{"language": "markdown"}]}
    methods = dict.fromkeys(("didOpen", "didClose", "hover", "definition"), options)
    changes = {"didChange": {**options, "syncKind": types.TextDocumentSyncKind.Incremental.value}}
    return types.RegistrationParams(
        [
            types.Registration(f"mlird-markdown-{name}", f"textDocument/{name}", chosen)
            for name, chosen in {**changes, **methods}.items()
        ]
    )


@routes.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def change_settings(server: Server, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict) and (values := params.settings.get("mlird")) is not None:
        _apply_settings(server, values)
    else:
        server.spawn(_pull_settings(server))


@routes.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def change_folders(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    removed, added = (_paths(each.uri for each in folders) for folders in (params.event.removed, params.event.added))
    _regroup(server, (*(folder for folder in server.project.folders if folder not in removed), *added))


@routes.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def change_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    notice_files(server, _paths(change.uri for change in params.changes))


def notice_files(server: Server, changed: tuple[Path, ...]) -> None:
    server.projects.refresh_all(changed)
    if any(path.name == CONFIG_NAME for path in changed):
        _regroup(server, server.project.folders)


async def _keep_index(server: Server) -> None:
    """For the examples in hovers. A search brings the index up to date itself."""
    await asyncio.sleep(_INDEX_DELAY_SECONDS)
    while True:
        while server.scheduler.has_work:
            await asyncio.sleep(_INDEX_DELAY_SECONDS)
        await server.in_thread(partial(server.index.refresh, server.indexed_roots(), largest=_LARGEST_EXAMPLE))
        await asyncio.sleep(_INDEX_INTERVAL_SECONDS)


async def _pull_settings(server: Server) -> None:
    if server.client.gives_settings:
        asked = types.ConfigurationParams([types.ConfigurationItem(section="mlird")])
        for values in await server.workspace_configuration_async(asked) or ():
            # A client that has none must not undo its `initializationOptions`.
            if values:
                _apply_settings(server, values)


def _apply_settings(server: Server, values: object) -> None:
    workspace, before, without = server.project, server.settings, server.project.without
    server.settings, complaints = read_settings(values)
    workspace.without = server.settings.without | server.launch_settings.without
    workspace.choices = server.settings.choices.over(server.launch_settings.choices)
    server.status.report("settings", complaints)
    if server.settings.choices != before.choices:
        server.forget_verdicts(server.scheduler.lanes.values())
        server.projects.refresh_all()
        server.status.announce_new_setup()
    if server.scheduler.lanes and server.settings != before:
        server.status.report("without", server.unknown_dialects())
        is_other = workspace.without != without or server.settings.choices.python != before.choices.python
        for lane in server.scheduler.lanes.values():
            lane.document.views.pop("hints", None)
        server.reanalyse(server.scheduler.lanes.values() if is_other else ())


def _regroup(server: Server, folders: tuple[Path, ...]) -> None:
    """Works out again which project each document belongs to."""
    before = server.roots()
    _set_folders(server, folders)
    after = server.roots()
    server.projects.keep_only([*folders, *after.values()])
    for root in (*folders, *after.values()):
        server.projects.need(root)
    if moved := [lane for lane in after if after[lane] != before[lane]]:
        server.reanalyse(moved)


def _set_folders(server: Server, folders: tuple[Path, ...]) -> None:
    server.project.folders = folders
    server.project.default_root = folders[0] if len(folders) == 1 else None
    server.project.forget_roots()


def _paths(uris: Iterable[str]) -> tuple[Path, ...]:
    return tuple(filter(None, map(path_of, uris)))
