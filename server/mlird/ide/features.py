"""What a language must provide. Each function gets that language's analysis, already refreshed.

One that will not do what is asked raises `text.diagnostics.Refusal` with the reason.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from mlird.ide import results
from mlird.workspace.documents.document import Document

A = TypeVar("A")


class Features(NamedTuple, Generic[A]):
    """A single `int` is the cursor, and two are a range."""

    hover: Callable[[A, int], results.Hover | None]
    definition: Callable[[A, int], Sequence[results.Span | results.FileLocation]]
    references: Callable[[A, int], Sequence[results.Reference]]
    """The declaration too."""
    highlights: Callable[[A, int], Sequence[results.Reference]]
    """Those near the cursor."""
    prepare_rename: Callable[[A, int], results.RenameTarget | None]
    rename: Callable[[A, int, str], Sequence[results.TextEdit]]
    completion: Callable[[A, int], results.Completions]
    signature_help: Callable[[A, int], results.SignatureHelp | None]
    inlay_hints: Callable[[A, int, int], Sequence[results.InlayHint]]
    outline: Callable[[A], Sequence[results.OutlineSymbol]]
    symbols: Callable[[A, int], Sequence[results.OutlineSymbol]]
    """The outline of all that a name at the cursor can refer to."""
    folding: Callable[[A, int, int], Sequence[results.Fold]]
    """Those that start in the range."""
    selection: Callable[[A, int], Sequence[results.Span]]
    """Innermost first, each inside the next."""
    semantic_tokens: Callable[[A, int, int], Sequence[results.Token]]
    """Sorted, disjoint, each within one line."""
    quick_fixes: Callable[[A, int, int], Sequence[results.QuickFix]]
    formatting: Callable[[A, str, range], results.Formatting]
    """With one level of indentation, of the lines that start in a range."""
    fix_all: Callable[[Document], Sequence[results.TextEdit]] = lambda document: ()
    """All the fixes that have one certain answer."""
    own_indent: Callable[[A], str | None] = lambda analysis: None
    """One level, if the file clearly uses it."""
    on_type: Callable[[A, int], Sequence[results.TextEdit]] = lambda analysis, offset: ()
    """What to mend after a key."""
    links: Callable[[A, int, int], Sequence[results.Link]] = lambda analysis, start, end: ()
    shared_name: Callable[[A, int], str | None] = lambda analysis, offset: None
    """That of the op, type or attribute at the cursor, which means the same in other files."""
    origins: Callable[[A, int], Sequence[results.Frame]] = lambda analysis, offset: ()
    source_hints: Callable[[A, int, int], Sequence[results.InlayHint]] = lambda analysis, start, end: ()
    tool_flag: Callable[[A, int], tuple[str, int, int] | None] = lambda analysis, offset: None
    """In a RUN line: the tool that the flag at the cursor is for, and where that flag stands."""
    is_dump: Callable[[A], bool] = lambda analysis: False
    reading_end: Callable[[A, int], int] = lambda analysis, offset: offset
    """The end of the text that must be read anew to answer for an offset."""
    preview: Callable[[Document, tuple[int, int] | None], A | None] = lambda document, span: None
    """A quick analysis that is right within a range, or with none in its outline. The document has none yet."""
    lenses: Sequence[Callable[[A, Document], Iterable[results.Lens]]] = ()
    """Editors ask all of these sources after each edit."""
    slow_lenses: Callable[[A, Callable[[], None]], Sequence[results.Lens]] = lambda analysis, pause: ()
    """Those that need the whole file. It calls `pause` often, which may end it."""
    actions: Sequence[Callable[[A, Document, int, int], Iterable[results.Action]]] = ()
    """And these after each move of the cursor."""
