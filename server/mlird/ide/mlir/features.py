"""The features of MLIR. Each is imported when it is first asked for, so that a first hover waits for no other."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from mlird.ide.features import Features
from mlird.ide.lit.features import with_directives


def _later(name: str) -> Callable[..., Any]:
    """`module.function` below `mlird.ide`."""
    module, _, function = f"mlird.ide.{name}".rpartition(".")
    return lambda *arguments: getattr(import_module(module), function)(*arguments)


_fix_all = _later("fixes.certain.fix_all")
_preview = _later("mlir.previews.preview")
_contents = _later("mlir.outline.contents")
_references = _later("mlir.references.references")
_location_references = _later("mlir.origins.location_references")
_pattern_hover = _later("mlir.check_patterns.hover")
_pattern_completion = _later("mlir.check_patterns.completion")

_PLAIN: Features[Any] = Features(
    completion=_later("mlir.completion.completion"),
    definition=_later("mlir.definition.definition"),
    fix_all=lambda document: _fix_all(document).edits,
    folding=_later("mlir.folding.folding"),
    formatting=_later("mlir.formatting.formatting"),
    own_indent=_later("mlir.nesting.own_indent"),
    highlights=_later("mlir.highlights.highlights"),
    hover=_later("mlir.hover.hover"),
    inlay_hints=_later("mlir.inlay_hints.inlay_hints"),
    links=_later("mlir.links.links"),
    on_type=_later("mlir.on_type.on_type"),
    outline=_later("mlir.outline.outline"),
    preview=lambda document, span: _preview(document.buffer, document.workspace.registry_for(document.path), span),
    quick_fixes=_later("mlir.quick_fixes.quick_fixes"),
    references=lambda analysis, offset: _location_references(analysis, offset) or _references(analysis, offset),
    prepare_rename=_later("mlir.rename.prepare_rename"),
    rename=_later("mlir.rename.rename"),
    selection=_later("mlir.selection.selection"),
    semantic_tokens=_later("mlir.semantic_tokens.semantic_tokens"),
    signature_help=_later("mlir.signature_help.signature_help"),
    symbols=lambda analysis, offset: _contents(analysis.tree_at(offset)),
    shared_name=_later("mlir.references.shared_name"),
    origins=_later("mlir.origins.origins"),
    source_hints=_later("mlir.origins.source_hints"),
    slow_lenses=_later("mlir.totals.function_lenses"),
    is_dump=_later("mlir.sections.is_dump"),
    actions=(_later("mlir.sections.actions"), _later("mlir.kernels.actions"), _later("mlir.slicing.actions")),
)
MLIR = with_directives(
    _PLAIN,
    lambda analysis, row, offset: _pattern_hover(analysis.directives, analysis.registry, row, offset),
    lambda analysis, row, offset: _pattern_completion(analysis.directives, analysis.registry, row, offset),
)
