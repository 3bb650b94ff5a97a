"""The commands and lenses of pass dumps, and the way from a source line to its ops."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from mlird.ide.results import FileLocation
from mlird.lsp.convert import path_of
from mlird.lsp.routes import Query, Routes, in_turn
from mlird.lsp.server import Server
from mlird.text.diagnostics import Refusal
from mlird.workspace import cache
from mlird.workspace.languages import Language

if TYPE_CHECKING:
    from mlird.ide.dumps import Birth, Subject

_GO_TO_LINE = "mlird.goToLine"
_SHOW_DIFF = "mlird.showPassDiff"
_PANE_SCHEME = "mlird-pass:"
_QUIET_SECONDS = 0.5

routes = Routes()


async def _ask(server: Server, uri: str, question: Callable[..., Any], *arguments: object) -> Any:
    """For a command. The work stops when that is cancelled."""
    server.protocol.end_with_request()
    return await server.in_thread(partial(question, await _subject(server, uri), *arguments))


async def _subject(server: Server, uri: str) -> Subject:
    """Of the editor's text if the user has changed it, or there is no file."""
    from mlird.ide.dumps import Subject

    lane, path = server.scheduler.lanes.get(uri), path_of(uri) if uri.startswith("file:") else None
    if lane and (lane.is_edited or not (path and path.is_file())):
        version, text = await lane.ask(lambda: (lane.version, lane.document.buffer.text))
        return Subject(str(path or uri), (id(lane), version), text)
    if path is None:
        raise Refusal(f"{uri} is neither open nor a file")
    return Subject(str(path))


async def lenses(query: Query) -> list[types.CodeLens]:
    uri, found = query.uri, list[types.CodeLens]()
    if uri.startswith(_PANE_SCHEME):
        return found
    # The editor cancels this while the user goes on typing.
    await asyncio.sleep(_QUIET_SECONDS * query.lane.is_edited)
    for each in await query.server.in_thread(partial(query.server.dumps.lenses, await _subject(query.server, uri))):
        commands: list[tuple[str, str, int | None]]
        commands = [(f"{each.number}: {each.outcome}", _SHOW_DIFF if each.has_diff else "", each.number)]
        commands += [("previous change", _GO_TO_LINE, each.previous), ("next change", _GO_TO_LINE, each.next)]
        found += [
            types.CodeLens(_line(each.line), types.Command(title, name, arguments=[uri, number]))
            for title, name, number in commands
            if number is not None
        ]
    return found


@routes.command("mlird.passes")
async def passes(server: Server, uri: str, text: str) -> Any:
    return await _ask(server, uri, server.dumps.passes, text)


@routes.command("mlird.dumpVersion")
async def version(server: Server, uri: str) -> Any:
    return await _ask(server, uri, server.dumps.version)


@routes.command("mlird.passPanes")
async def panes(server: Server, uri: str, number: int) -> Any:
    return await _ask(server, uri, server.dumps.panes, number)


@routes.command("mlird.compareRuns")
async def compare_runs(server: Server, old: str, new: str) -> Any:
    return await _ask(server, old, server.dumps.comparison, await _subject(server, new))


@routes.command("mlird.runPanes")
async def run_panes(server: Server, old: str, new: str, which: str) -> Any:
    return await _ask(server, old, server.dumps.comparison_panes, await _subject(server, new), which)


@routes.command(_SHOW_DIFF)
async def show_diff(server: Server, uri: str, number: int) -> None:
    path = cache.scratch_file(f"pass-{number}.diff", await _ask(server, uri, server.dumps.unified_diff, number))
    await go_to_line(server, path.as_uri(), 0)


@routes.command(_GO_TO_LINE)
async def go_to_line(server: Server, uri: str, line: int) -> None:
    if not server.client.shows_documents:
        raise Refusal(f"this editor can't be asked to show a place; it is line {line + 1} of {path_of(uri) or uri}")
    await server.window_show_document_async(types.ShowDocumentParams(uri, take_focus=True, selection=_line(line)))


@routes.command("mlird.traceOp")
async def trace_op(server: Server, uri: str, line: int) -> None:
    await _tell_birth(server, uri, await _ask(server, uri, server.dumps.birth, line))


@routes.command("mlird.traceOpInPane")
async def trace_op_in_pane(server: Server, uri: str, number: int, side: str, line: int) -> None:
    await _tell_birth(server, uri, await _ask(server, uri, server.dumps.birth_in_pane, number, side, line))


async def _tell_birth(server: Server, uri: str, birth: Birth) -> None:
    path, (phrase, file, first) = path_of(uri), birth
    server.tell(f"this op is {phrase}", types.MessageType.Info)
    if server.client.shows_documents:
        await go_to_line(server, uri if file in (uri, str(path)) else Path(file).as_uri(), first)


@routes.command("mlird.opsFromSource")
async def ops_from_source(server: Server, uri: str, line: int) -> list[types.Location]:
    """In all open MLIR documents."""
    from mlird.ide.mlir.origins import ops_from

    source = path_of(uri) or Path(uri)

    def search(query: Query) -> Generator[None, None, list[types.Location]]:
        def is_wanted(place: FileLocation) -> bool:
            return place.line == line and (query.find_file(place.path) or source) == source and is_alike(place.path)

        found = []
        for chunk in query.analysis.chunks if query.document.analysis else ():
            if any(source.name in piece for _, piece in query.document.buffer.pieces(chunk.start, chunk.end)):
                found += query.locations(ops_from(query.analysis.tree_of(chunk), is_wanted))
                yield
        return found

    def is_alike(name: str) -> bool:
        return name.replace("\\", "/").rpartition("/")[2] == source.name

    lanes = [each for each in server.scheduler.lanes.values() if each.document.language is Language.MLIR]
    return [place for lane in lanes for place in await in_turn(server, lane.uri, search)]


def _line(number: int) -> types.Range:
    return types.Range(types.Position(number, 0), types.Position(number, 0))
