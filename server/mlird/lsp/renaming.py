"""Rename: within a document, or of an op, a type or an attribute throughout its project."""

from __future__ import annotations

import os
from collections.abc import Awaitable
from typing import TYPE_CHECKING

from lsprotocol import types

from mlird.ide.results import Span
from mlird.lsp.routes import Query, Routes
from mlird.lsp.searches import shared_name
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Refusal
from mlird.text.plurals import counted
from mlird.text.regex import regex

if TYPE_CHECKING:
    from mlird.ide.project_rename import Left, Target

_WORD = regex(r"[!#]?[\w$.]++")
_MOST_SHOWN = 5

routes = Routes()


@routes.document_feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(query: Query, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    offset = query.offset(params.position)
    if target := _target_at(query, offset):
        return types.PrepareRenamePlaceholder(query.range(_word_at(query.document.buffer, offset)), target.what.name)
    found = query.features.prepare_rename(query.analysis, offset)
    return types.PrepareRenamePlaceholder(query.range(found), found.placeholder) if found else None


@routes.document_feature(types.TEXT_DOCUMENT_RENAME)
def rename(query: Query, params: types.RenameParams) -> Awaitable[types.WorkspaceEdit] | types.WorkspaceEdit | None:
    offset = query.offset(params.position)
    if target := _target_at(query, offset):
        return _rename_everywhere(query, target, params.new_name) if params.new_name != target.what.name else None
    edits = query.features.rename(query.analysis, offset, params.new_name)
    return query.workspace_edit(edits) if edits else None


def _target_at(query: Query, offset: int) -> Target | None:
    if name := shared_name(query, offset):
        from mlird.ide.project_rename import target_of

        return target_of(name, query.server.project, query.document.path)
    return None


def _word_at(buffer: Buffer, offset: int) -> Span:
    words = buffer.finditer(_WORD, buffer.line_start(offset), buffer.line_end(offset))
    return next((Span(start, end) for start, end in words if start <= offset <= end), Span(offset, offset))


async def _rename_everywhere(query: Query, target: Target, new_name: str) -> types.WorkspaceEdit:
    from mlird.ide.project_rename import new_mnemonic, plan

    server, workspace = query.server, query.server.project
    if server.projects.is_busy:
        raise Refusal("mlird is still importing the project's dialects; try again when it has finished")
    new = new_mnemonic(target, new_name, workspace.registry_for(query.document.path))
    lanes = {lane.document.path: lane for lane in server.scheduler.lanes.values() if lane.document.path}
    texts = {path: lane.document.buffer.text for path, lane in lanes.items()}
    opened = {path: (lane.uri, lane.version) for path, lane in lanes.items()}
    found = await server.in_thread(lambda stop: plan(target, new, texts, stop.is_set))
    found.leave_others(target, workspace)
    changes: dict[tuple[str, int | None], list[types.TextEdit]] = {}
    for path, (text, edits) in found.changes.items():
        offsets = [offset for edit in edits for offset in (edit.start, edit.end)]
        ends = (types.Position(*each) for each in Buffer(text).positions(offsets, server.client.encoding))
        changes[opened.get(path) or (path.as_uri(), None)] = [
            types.TextEdit(types.Range(next(ends), next(ends)), edit.text) for edit in edits
        ]
    if found.left:
        _tell_of(query, target, found.left)
    if not server.client.versioned_edits:
        return types.WorkspaceEdit(changes={uri: edits for (uri, _), edits in changes.items()})
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version), edits)
            for (uri, version), edits in changes.items()
        ]
    )


def _tell_of(query: Query, target: Target, left: list[Left]) -> None:
    places = [f"{os.path.relpath(each.path, target.root)}:{each.line + 1}" for each in left]
    heading = f"the rename leaves {counted(len(left), 'mention')} of '{target.what.name}'"
    more = " and more, which the server's log lists" * (len(places) > _MOST_SHOWN)
    query.server.tell(f"{heading}: {', '.join(places[:_MOST_SHOWN])}{more}")
    query.server.window_log_message(types.LogMessageParams(types.MessageType.Info, "\n".join([f"{heading}:", *places])))
