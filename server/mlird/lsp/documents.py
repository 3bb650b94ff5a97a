"""Keeps the open documents in step with the editor."""

from __future__ import annotations

import logging
from pathlib import Path

from lsprotocol import types

from mlird.lsp.convert import file_name, path_of
from mlird.lsp.lane import Lane, Revision
from mlird.lsp.lifecycle import notice_files
from mlird.lsp.routes import Routes
from mlird.lsp.server import Server
from mlird.lsp.verifying import verify
from mlird.workspace.config import CONFIG_NAME
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import HOSTS, Language, host_of, language_of
from mlird.workspace.project import Needs

logger = logging.getLogger(__name__)

routes = Routes()


@routes.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    name = file_name(item.uri)
    if name == CONFIG_NAME:
        return
    language = _language_of(name, item.language_id)
    document = Document(server.project, item.text, language, path_of(item.uri))
    if not server.client.shows_tokens:
        document.needs = Needs.DIAGNOSTICS
    server.project.opt_findings.pop(document.path, None)
    root = server.project.root_of(document.path)
    if language not in HOSTS.values() or _is_users_own(server, root):
        server.projects.need(root, wait=True)
    lane = Lane(item.uri, item.version, document, server.client.encoding, server, server.scheduler)
    server.scheduler.open(lane)
    server.consultant.follow(lane)


@routes.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    if lane := server.scheduler.lanes.get(uri):
        server.project.opt_findings.pop(lane.document.path, None)
        lane.change(Revision(params.text_document.version, params.content_changes))
        server.consultant.follow(lane, is_typing=True)
    elif not _is_project_file(uri):
        logger.error("ignored a change to %s, which is not open", uri)


@routes.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    uri = params.text_document.uri
    if not (path := path_of(uri)):
        return
    if not server.client.watches_files or _is_project_file(uri):
        notice_files(server, (path,))
    if (lane := server.scheduler.lanes.get(uri)) and lane.document.language is Language.MLIR:
        lane.until_edited("verify", server.spawn(verify(server, lane, path)))


@routes.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    if file_name(uri) != CONFIG_NAME:
        server.scheduler.close(uri)
        server.project.opt_findings.pop(path_of(uri), None)
        notices = server.reporter.diagnostics_of(path_of(uri))
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, notices))


def _language_of(name: str, language_id: str) -> Language:
    """A user may have a Markdown file read as MLIR, but a `.td` file is always TableGen."""
    host = host_of(name)
    is_chosen = language_id in (Language.MLIR, Language.TOY) and host is not Language.TABLEGEN
    return language_of(name, language_id if is_chosen else host or language_id)


def _is_users_own(server: Server, root: Path | None) -> bool:
    """A look at a `def` in a checkout of LLVM must not start an import of all its dialects."""
    folders = server.project.folders
    return not folders or root in folders or bool(root and (root / CONFIG_NAME).is_file())


def _is_project_file(uri: str) -> bool:
    """An editor may send these so that we hear when they are saved. What they define is read from the disk."""
    return file_name(uri).endswith(".td") or file_name(uri) == CONFIG_NAME
