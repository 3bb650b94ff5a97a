"""The command behind an editor's graph."""

from __future__ import annotations

import attrs
from lsprotocol import types

from mlird.ide.results import Span
from mlird.lsp.routes import Query, Routes

routes = Routes()


@attrs.frozen
class GraphOptions:
    """A node is named by the start of its range."""

    blocks: bool = False
    grown_before: list[types.Position] = attrs.Factory(list)
    grown_after: list[types.Position] = attrs.Factory(list)
    unfolded: list[types.Position] = attrs.Factory(list)


@routes.document_command("mlird.graph")
def graph(query: Query, line: int, options: GraphOptions | None = None) -> dict[str, object]:
    from mlird.ide.mlir.graphs import LEGIBLE, graph_at
    from mlird.overview.formats import as_json

    options = options or GraphOptions()
    extent = LEGIBLE._replace(
        grown_before=list(map(query.offset, options.grown_before)),
        grown_after=list(map(query.offset, options.grown_after)),
        unfolded=list(map(query.offset, options.unfolded)),
    )
    found = graph_at(query.analysis, query.offset(types.Position(max(line, 0), 0)), extent, options.blocks)
    return as_json(found, lambda node: {"range": query.range(Span(node.start, node.end))})
