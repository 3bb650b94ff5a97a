"""The commands about Toy programs."""

from __future__ import annotations

import attrs

from mlird.ide.results import Span
from mlird.lsp.convert import file_name
from mlird.lsp.routes import Query, Routes
from mlird.workspace.documents.printing import toy_origins, toy_view

routes = Routes()


@attrs.frozen
class EmitOptions:
    infer_shapes: bool = False


@routes.document_command("mlird.emitToy")
def emit_toy(query: Query, options: EmitOptions | None = None) -> str:
    return toy_view(query.document, file_name(query.uri), infer_shapes=bool(options and options.infer_shapes))


@routes.document_command("mlird.toyView")
def toy_view_with_origins(query: Query, options: EmitOptions) -> dict[str, object]:
    text, spans = emit_toy(query, options), toy_origins(query.document, infer_shapes=options.infer_shapes)
    return {"text": text, "origins": [span and query.range(Span(*span)) for span in spans]}
