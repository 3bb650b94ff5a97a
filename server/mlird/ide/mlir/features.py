"""The features of MLIR. Each is imported when it is first asked for, so that a first hover waits for no other."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from mlird.ide.features import Features
from mlird.ide.lit.features import with_directives


class _Later:
    """Stands for a dotted name, and imports its module when it is called."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, part: str) -> _Later:
        return _Later(f"{self._name}.{part}")

    def __call__(self, *arguments: object) -> object:
        module, _, function = self._name.rpartition(".")
        return getattr(import_module(module), function)(*arguments)


# mypy sees the modules themselves, and so checks each name and signature.
if TYPE_CHECKING:
    import mlird.ide.fixes.certain
    import mlird.ide.mlir.check_patterns
    import mlird.ide.mlir.completion
    import mlird.ide.mlir.definition
    import mlird.ide.mlir.folding
    import mlird.ide.mlir.formatting
    import mlird.ide.mlir.highlights
    import mlird.ide.mlir.hover
    import mlird.ide.mlir.inlay_hints
    import mlird.ide.mlir.kernels
    import mlird.ide.mlir.links
    import mlird.ide.mlir.nesting
    import mlird.ide.mlir.on_type
    import mlird.ide.mlir.origins
    import mlird.ide.mlir.outline
    import mlird.ide.mlir.previews
    import mlird.ide.mlir.quick_fixes
    import mlird.ide.mlir.references
    import mlird.ide.mlir.rename
    import mlird.ide.mlir.sections
    import mlird.ide.mlir.selection
    import mlird.ide.mlir.semantic_tokens
    import mlird.ide.mlir.signature_help
    import mlird.ide.mlir.slicing
    import mlird.ide.mlir.totals
    from mlird.sema.analysis import MlirAnalysis
else:
    mlird = _Later("mlird")

_PLAIN: Features[MlirAnalysis] = Features(
    completion=mlird.ide.mlir.completion.completion,
    definition=mlird.ide.mlir.definition.definition,
    fix_all=lambda document: mlird.ide.fixes.certain.fix_all(document).edits,
    folding=mlird.ide.mlir.folding.folding,
    formatting=mlird.ide.mlir.formatting.formatting,
    own_indent=mlird.ide.mlir.nesting.own_indent,
    highlights=mlird.ide.mlir.highlights.highlights,
    hover=mlird.ide.mlir.hover.hover,
    inlay_hints=mlird.ide.mlir.inlay_hints.inlay_hints,
    links=mlird.ide.mlir.links.links,
    on_type=mlird.ide.mlir.on_type.on_type,
    outline=mlird.ide.mlir.outline.outline,
    preview=lambda document, span: mlird.ide.mlir.previews.preview(
        document.buffer, document.workspace.registry_for(document.path), span
    ),
    quick_fixes=mlird.ide.mlir.quick_fixes.quick_fixes,
    references=lambda analysis, offset: (
        mlird.ide.mlir.origins.location_references(analysis, offset)
        or mlird.ide.mlir.references.references(analysis, offset)
    ),
    prepare_rename=mlird.ide.mlir.rename.prepare_rename,
    rename=mlird.ide.mlir.rename.rename,
    selection=mlird.ide.mlir.selection.selection,
    semantic_tokens=mlird.ide.mlir.semantic_tokens.semantic_tokens,
    signature_help=mlird.ide.mlir.signature_help.signature_help,
    symbols=lambda analysis, offset: mlird.ide.mlir.outline.contents(analysis.tree_at(offset)),
    shared_name=mlird.ide.mlir.references.shared_name,
    origins=mlird.ide.mlir.origins.origins,
    source_hints=mlird.ide.mlir.origins.source_hints,
    slow_lenses=mlird.ide.mlir.totals.function_lenses,
    reading_end=lambda analysis, offset: analysis.reading_end(offset),
    is_dump=mlird.ide.mlir.sections.is_dump,
    actions=(mlird.ide.mlir.sections.actions, mlird.ide.mlir.kernels.actions, mlird.ide.mlir.slicing.actions),
)
MLIR = with_directives(
    _PLAIN,
    lambda analysis, row, offset: mlird.ide.mlir.check_patterns.hover(
        analysis.directives, analysis.registry, row, offset
    ),
    lambda analysis, row, offset: mlird.ide.mlir.check_patterns.completion(
        analysis.directives, analysis.registry, row, offset
    ),
)
