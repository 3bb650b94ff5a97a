"""The features of MLIR."""

from mlird.ide.features import Features
from mlird.ide.fixes.certain import fix_all
from mlird.ide.lit.features import with_directives
from mlird.ide.mlir import check_patterns, kernels, origins, sections, slicing
from mlird.ide.mlir.completion import completion
from mlird.ide.mlir.definition import definition
from mlird.ide.mlir.folding import folding
from mlird.ide.mlir.formatting import formatting
from mlird.ide.mlir.highlights import highlights
from mlird.ide.mlir.hover import hover
from mlird.ide.mlir.inlay_hints import inlay_hints
from mlird.ide.mlir.links import links
from mlird.ide.mlir.nesting import own_indent
from mlird.ide.mlir.on_type import on_type
from mlird.ide.mlir.outline import contents, outline
from mlird.ide.mlir.previews import preview
from mlird.ide.mlir.quick_fixes import quick_fixes
from mlird.ide.mlir.references import references, shared_name
from mlird.ide.mlir.rename import prepare_rename, rename
from mlird.ide.mlir.selection import selection
from mlird.ide.mlir.semantic_tokens import semantic_tokens
from mlird.ide.mlir.signature_help import signature_help
from mlird.ide.mlir.totals import function_lenses

_PLAIN = Features(
    completion=completion,
    definition=definition,
    fix_all=lambda document: fix_all(document).edits,
    folding=folding,
    formatting=formatting,
    own_indent=own_indent,
    highlights=highlights,
    hover=hover,
    inlay_hints=inlay_hints,
    links=links,
    on_type=on_type,
    outline=outline,
    preview=lambda document, span: preview(document.buffer, document.workspace.registry_for(document.path), span),
    quick_fixes=quick_fixes,
    references=lambda analysis, offset: origins.location_references(analysis, offset) or references(analysis, offset),
    prepare_rename=prepare_rename,
    rename=rename,
    selection=selection,
    semantic_tokens=semantic_tokens,
    signature_help=signature_help,
    symbols=lambda analysis, offset: contents(analysis.tree_at(offset)),
    shared_name=shared_name,
    origins=origins.origins,
    source_hints=origins.source_hints,
    slow_lenses=function_lenses,
    is_dump=sections.is_dump,
    actions=(
        sections.actions,
        kernels.actions,
        slicing.actions,
    ),
)
MLIR = with_directives(
    _PLAIN,
    lambda analysis, row, offset: check_patterns.hover(analysis.directives, analysis.registry, row, offset),
    lambda analysis, row, offset: check_patterns.completion(analysis.directives, analysis.registry, row, offset),
)
