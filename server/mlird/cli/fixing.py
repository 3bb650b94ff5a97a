"""`mlird check --fix`: writes the fixes of one file."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable

from mlird.cli.formatting import is_foreign
from mlird.cli.inputs import STANDARD_INPUT, Unusable, document_of, read_source
from mlird.ide.fixes.certain import fix_all
from mlird.text.edits import edited
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import Language
from mlird.workspace.writing import Change, Unwritable, write_files


def fix_file(
    name: str, document: Document, language_id: str | None, tool_refuses: Callable[[Document], bool]
) -> tuple[Document, int]:
    """The document as the file now is, and how many ops were mended."""
    if document.language is not Language.MLIR or document.analysis is None or (is_foreign(name) and not language_id):
        return document, 0
    edits, count = fix_all(document)
    if not edits:
        return document, 0
    if name == STANDARD_INPUT:
        raise Unusable("can't be fixed: --fix needs a file to write to")
    mark = BOM_UTF8 * (read_source(name) or b"").startswith(BOM_UTF8)
    text = document.buffer.text
    old, new = (mark + each.encode("utf-8", "surrogateescape") for each in (text, edited(text, edits)))
    fixed = document_of(name, new, document.workspace, Language.MLIR)
    # The project's compiler may be older than the catalog.
    if tool_refuses(fixed) and not tool_refuses(document):
        return document, 0
    try:
        write_files(Change(name, old, new))
    except Unwritable as cause:
        raise Unusable(str(cause)) from None
    fixed.refresh()
    return fixed, count
