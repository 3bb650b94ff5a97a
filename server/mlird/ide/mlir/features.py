"""The features of MLIR."""

from mlird.ide.features import Features
from mlird.ide.mlir.completion import completion
from mlird.ide.mlir.definition import definition
from mlird.ide.mlir.folding import folding
from mlird.ide.mlir.formatting import formatting
from mlird.ide.mlir.highlights import highlights
from mlird.ide.mlir.hover import hover
from mlird.ide.mlir.inlay_hints import inlay_hints
from mlird.ide.mlir.links import links
from mlird.ide.mlir.on_type import on_type
from mlird.ide.mlir.outline import outline
from mlird.ide.mlir.previews import preview
from mlird.ide.mlir.quick_fixes import quick_fixes
from mlird.ide.mlir.references import references
from mlird.ide.mlir.rename import prepare_rename, rename
from mlird.ide.mlir.selection import selection
from mlird.ide.mlir.semantic_tokens import semantic_tokens
from mlird.ide.mlir.signature_help import signature_help

MLIR = Features(
    completion=completion,
    definition=definition,
    folding=folding,
    formatting=formatting,
    highlights=highlights,
    hover=hover,
    inlay_hints=inlay_hints,
    links=links,
    on_type=on_type,
    outline=outline,
    preview=lambda document, span: preview(document.buffer, document.workspace.registry_for(document.path), span),
    quick_fixes=quick_fixes,
    references=references,
    prepare_rename=prepare_rename,
    rename=rename,
    selection=selection,
    semantic_tokens=semantic_tokens,
    signature_help=signature_help,
    lenses=(),
    actions=(),
)
