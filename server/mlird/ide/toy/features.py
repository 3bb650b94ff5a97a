"""The features of Toy."""

from mlird.ide.features import Features
from mlird.ide.lit.features import with_directives
from mlird.ide.toy.completion import completion
from mlird.ide.toy.definition import definition
from mlird.ide.toy.folding import folding
from mlird.ide.toy.formatting import formatting, own_indent
from mlird.ide.toy.highlights import highlights
from mlird.ide.toy.hover import hover
from mlird.ide.toy.inlay_hints import inlay_hints
from mlird.ide.toy.outline import outline
from mlird.ide.toy.quick_fixes import quick_fixes
from mlird.ide.toy.references import references
from mlird.ide.toy.rename import prepare_rename, rename
from mlird.ide.toy.selection import selection
from mlird.ide.toy.semantic_tokens import semantic_tokens
from mlird.ide.toy.signature_help import signature_help

_PLAIN = Features(
    completion=completion,
    definition=definition,
    folding=folding,
    formatting=formatting,
    own_indent=own_indent,
    highlights=highlights,
    hover=hover,
    inlay_hints=inlay_hints,
    outline=outline,
    symbols=lambda analysis, offset: outline(analysis),
    quick_fixes=quick_fixes,
    references=references,
    prepare_rename=prepare_rename,
    rename=rename,
    selection=selection,
    semantic_tokens=semantic_tokens,
    signature_help=signature_help,
)
TOY = with_directives(_PLAIN)
