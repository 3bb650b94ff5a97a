"""References, workspace symbols and the call hierarchy."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from mlird.ide import mentions, project_search
from mlird.ide.results import OutlineSymbol, Span
from mlird.lsp.convert import path_of
from mlird.lsp.routes import Query, Routes, in_turn
from mlird.lsp.server import Server
from mlird.workspace.index.entries import Entry, entry_of
from mlird.workspace.languages import HOSTS, Language

if TYPE_CHECKING:
    from mlird.ide.calls import Calls, Hierarchy

routes = Routes()


async def _search(server: Server, work: Callable[[Mapping[Path, Entry], Mapping[Path, str]], Any]) -> Any:
    """On an index that is up to date with the disk, and with the editor's text where that may differ."""
    lanes = [each for each in server.scheduler.lanes.values() if each.is_small or each.is_edited]
    lanes = [each for each in lanes if each.document.language not in HOSTS.values()]
    texts = {lane.document.path: lane.document.buffer.text for lane in lanes if lane.document.path}
    roots = server.indexed_roots()

    def run(stop: threading.Event) -> Any:
        entries = {**server.index.refresh(roots, stop), **{path: entry_of(path, text) for path, text in texts.items()}}
        return work(entries, texts)

    return await server.in_thread(run)


def shared_name(query: Query, offset: int) -> str | None:
    """That of the op, type or attribute at the cursor, or of the `def` on its line."""
    name, document = query.features.shared_name(query.analysis, offset), query.document
    if name is None and document.language is Language.TABLEGEN and document.path:
        line = document.buffer.slice(document.buffer.line_start(offset), document.buffer.line_end(offset))
        return project_search.name_defined_by(line, document.path, document.workspace)
    return name


@routes.feature(types.TEXT_DOCUMENT_REFERENCES)
async def references(server: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    def in_document(query: Query) -> str | list[types.Location] | None:
        if not query.document.analysis:
            return None
        offset, with_declaration = query.offset(params.position), params.context.include_declaration
        if name := shared_name(query, offset):
            return name
        found = query.features.references(query.analysis, offset)
        return query.locations(each for each in found if with_declaration or not each.is_declaration)

    uri, workspace = params.text_document.uri, server.project
    path, found = path_of(uri), None
    if uri in server.scheduler.lanes:
        found = await in_turn(server, uri, in_document)
    elif path and path.suffix == ".td":
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as lines:
            found = project_search.name_defined_by(next(islice(lines, params.position.line, None), ""), path, workspace)
    if not isinstance(found, str):
        return found
    wanted = mentions.wanted(found, workspace.registry_for(path))
    uses = await _search(server, partial(project_search.uses, wanted, encoding=server.client.encoding))
    return [
        types.Location(each.path.as_uri(), types.Range(types.Position(*each.start), types.Position(*each.end)))
        for each in uses
    ]


@routes.feature(types.WORKSPACE_SYMBOL)
async def workspace_symbols(server: Server, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    workspace, files = server.project, [root / "any file" for root in server.project.projects]
    own = [each for file in files for each in project_search.own_symbols(workspace, file)]
    found, registry = [], workspace.registry_for(files[0] if files else None)
    for path, each in await _search(server, lambda entries, _: project_search.symbols(params.query, entries, own)):
        place = types.Position(each.line, each.column)
        location = types.Location(path.as_uri(), types.Range(place, place))
        kind = types.SymbolKind(project_search.kind_of(each, registry))
        found.append(types.SymbolInformation(location, each.name, kind, container_name=each.op))
    return found


@routes.command("mlird.findTests")
async def find_tests(server: Server) -> Any:
    def find(entries: Mapping[Path, Entry], _: object) -> list[str]:
        # An editor may keep a deleted file open.
        return sorted(path.as_uri() for path, entry in entries.items() if entry.is_test and path.exists())

    return await _search(server, find)


def _hierarchy(query: Query, position: types.Position) -> tuple[Hierarchy[Any], OutlineSymbol | None]:
    from mlird.ide.calls import Hierarchy

    hierarchy = Hierarchy(query.features, query.analysis, offset := query.offset(position))
    return hierarchy, hierarchy.function_named_at(offset)


def _item(query: Query, function: OutlineSymbol) -> types.CallHierarchyItem:
    whole, name = query.ranges([function, Span(function.name_start, function.name_end)])
    return types.CallHierarchyItem(
        function.name, types.SymbolKind.Function, query.uri, whole, name, detail=function.detail
    )


@routes.document_feature(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
def prepare_calls(query: Query, params: types.CallHierarchyPrepareParams) -> list[types.CallHierarchyItem] | None:
    _, function = _hierarchy(query, params.position)
    return [_item(query, function)] if function else None


async def _calls(server: Server, item: types.CallHierarchyItem, build: Callable[..., Any], is_incoming: bool) -> Any:
    def answer(query: Query) -> list[Any]:
        hierarchy, function = _hierarchy(query, item.selection_range.start)
        calls: Calls = (hierarchy.incoming if is_incoming else hierarchy.outgoing)(function) if function else []
        return [build(_item(query, other), query.ranges(spans)) for other, spans in calls]

    return await in_turn(server, item.uri, answer) if item.uri in server.scheduler.lanes else None


@routes.feature(types.CALL_HIERARCHY_INCOMING_CALLS)
async def incoming_calls(server: Server, params: types.CallHierarchyIncomingCallsParams) -> Any:
    return await _calls(server, params.item, types.CallHierarchyIncomingCall, is_incoming=True)


@routes.feature(types.CALL_HIERARCHY_OUTGOING_CALLS)
async def outgoing_calls(server: Server, params: types.CallHierarchyOutgoingCallsParams) -> Any:
    return await _calls(server, params.item, types.CallHierarchyOutgoingCall, is_incoming=False)
