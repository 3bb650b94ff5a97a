"""Keeps the open documents in step with the editor."""

from __future__ import annotations

import logging

from lsprotocol import types

from mlird.lsp.convert import file_name, path_of
from mlird.lsp.lane import Lane, Revision
from mlird.lsp.lifecycle import notice_files
from mlird.lsp.routes import Routes
from mlird.lsp.server import Server
from mlird.lsp.verifying import verify
from mlird.workspace.config import CONFIG_NAME
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language, language_of

logger = logging.getLogger(__name__)

routes = Routes()


@routes.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if _is_project_file(item.uri):
        return
    language = language_of(file_name(item.uri), item.language_id)
    document = Document(server.project, item.text, language, path_of(item.uri))
    server.project.opt_findings.pop(document.path, None)
    server.projects.need(server.project.root_of(document.path), wait=True)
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
    if not _is_project_file(uri):
        server.scheduler.close(uri)
        server.project.opt_findings.pop(path_of(uri), None)
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


def _is_project_file(uri: str) -> bool:
    """An editor may send these so that we hear when they are saved. They are read from the disk."""
    return file_name(uri).endswith(".td") or file_name(uri) == CONFIG_NAME
