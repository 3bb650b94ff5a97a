"""The commands about what feeds an op, and what it feeds."""

from __future__ import annotations

from pathlib import PurePath

from lsprotocol import types

from mlird.ide.mlir.slicing import SHOW_SLICE, flow_spans, slice_text
from mlird.lsp.convert import file_name
from mlird.lsp.dumps import go_to_line
from mlird.lsp.routes import Query, Routes
from mlird.workspace import cache

routes = Routes()


@routes.document_command("mlird.flowRanges")
def flow_ranges(query: Query, line: int, forward: bool = False) -> list[types.Range]:
    return query.ranges(flow_spans(query.analysis, line, forward))


@routes.document_command("mlird.slice")
def sliced(query: Query, line: int, forward: bool = False) -> str:
    return slice_text(query.analysis, line, forward)


@routes.document_command(SHOW_SLICE)
async def show_slice(query: Query, line: int, forward: bool = False) -> None:
    text = sliced(query, line, forward)
    # A user may edit a slice and save it, so none is written over.
    stem = f"{PurePath(file_name(query.uri)).stem}-{'from' if forward else 'to'}-{line + 1}"
    await go_to_line(query.server, cache.new_scratch_file(stem, ".mlir", text).as_uri(), 0)
