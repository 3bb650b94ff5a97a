"""The plain data that features return. Every `start`, `end` and `offset` counts code points in the buffer."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, IntFlag, StrEnum
from typing import NamedTuple

from mlird.text.diagnostics import Diagnostic
from mlird.text.edits import TextEdit as TextEdit


class Span(NamedTuple):
    start: int
    end: int


class FileLocation(NamedTuple):
    """A place in another file. `line` and `column` count from 0, the column in code points.

    A relative path is looked for from the document's folder and those above it, then from the workspace folders.
    A location in a file that does not exist is not shown.
    """

    path: str
    line: int = 0
    column: int = 0


class Frame(NamedTuple):
    """One step of the source location that an op came from."""

    place: FileLocation | None
    names: tuple[str, ...] = ()
    is_caller: bool = False


class Hover(NamedTuple):
    start: int
    end: int
    markdown: str


class Reference(NamedTuple):
    start: int
    end: int
    is_declaration: bool = False
    """Declarations are highlighted as writes, and the rest as reads."""


class RenameTarget(NamedTuple):
    start: int
    end: int
    placeholder: str


class CompletionKind(IntEnum):
    """The values are those of the Language Server Protocol, as in the other enums here."""

    TEXT = 1
    FUNCTION = 3
    FIELD = 5
    VARIABLE = 6
    CLASS = 7
    MODULE = 9
    PROPERTY = 10
    KEYWORD = 14
    SNIPPET = 15
    REFERENCE = 18
    ENUM_MEMBER = 20
    CONSTANT = 21
    STRUCT = 22
    OPERATOR = 24
    TYPE_PARAMETER = 25


class CompletionItem(NamedTuple):
    label: str
    kind: CompletionKind
    detail: str = ""
    documentation: str = ""
    """Markdown."""
    snippet: str | None = None
    """Inserted in place of the label by clients that support snippets."""
    rank: int = 0
    """Lower ranks come first. Items of one rank keep their order."""


class Completions(NamedTuple):
    """Items that each replace `start` to `end`, a range within one line that holds the cursor."""

    start: int = 0
    end: int = 0
    items: Sequence[CompletionItem] = ()
    is_incomplete: bool = False
    """Typing on can bring items that are not listed, so the client must ask again."""


class Parameter(NamedTuple):
    """A parameter, as a range of its signature's label."""

    start: int
    end: int
    documentation: str = ""


class SignatureHelp(NamedTuple):
    label: str
    parameters: Sequence[Parameter] = ()
    active_parameter: int | None = None
    documentation: str = ""
    """Markdown."""


class HintKind(IntEnum):
    TYPE = 1
    PARAMETER = 2


class InlayHint(NamedTuple):
    offset: int
    label: str
    kind: HintKind = HintKind.TYPE
    pad_left: bool = False
    pad_right: bool = False


class SymbolKind(IntEnum):
    FILE = 1
    MODULE = 2
    NAMESPACE = 3
    CLASS = 5
    FIELD = 8
    FUNCTION = 12
    VARIABLE = 13
    CONSTANT = 14
    OBJECT = 19
    KEY = 20
    STRUCT = 23
    OPERATOR = 25
    TYPE_PARAMETER = 26


class OutlineSymbol(NamedTuple):
    name: str
    kind: SymbolKind
    start: int
    end: int
    name_start: int
    name_end: int
    detail: str = ""
    children: Sequence[OutlineSymbol] = ()


class FoldKind(StrEnum):
    COMMENT = "comment"
    REGION = "region"


class Fold(NamedTuple):
    """Hides the lines after that of `start`, up to and including that of `end`.

    With `keep_last_line`, `end` is at a closing bracket, whose line stays visible. Folds that hide nothing are dropped.
    """

    start: int
    end: int
    kind: FoldKind | None = None
    keep_last_line: bool = False


class TokenKind(IntEnum):
    """In camel case, the names are the protocol's token types."""

    NAMESPACE = 0
    TYPE = 1
    STRUCT = 2
    PARAMETER = 3
    VARIABLE = 4
    PROPERTY = 5
    ENUM_MEMBER = 6
    FUNCTION = 7
    MACRO = 8
    KEYWORD = 9
    COMMENT = 10
    STRING = 11
    NUMBER = 12
    OPERATOR = 13
    DECORATOR = 14
    LABEL = 15


class TokenModifier(IntFlag):
    NONE = 0
    DECLARATION = 1
    READONLY = 2
    DEFAULT_LIBRARY = 4


Token = tuple[int, int, int, int]
"""`(start, end, TokenKind, TokenModifier)`. A bare tuple, because a file can hold a million."""


class Link(NamedTuple):
    start: int
    end: int
    target: FileLocation


class QuickFix(NamedTuple):
    title: str
    edits: Sequence[TextEdit]
    diagnostic: Diagnostic | None = None
    """What the fix answers."""
    is_preferred: bool = False


class Action(NamedTuple):
    """A code action that runs `command` with the document's URI and then `arguments`."""

    title: str
    command: str
    arguments: Sequence[object] = ()
    kind: str = ""
    """One of the protocol's, such as "source" or "refactor.rewrite". With none, it is listed under the light bulb."""
    diagnostic: Diagnostic | None = None
    """What it answers."""


class Lens(NamedTuple):
    """A line of text above `start`. A click runs `command` with the document's URI and then `arguments`."""

    start: int
    end: int
    title: str
    command: str = ""
    arguments: Sequence[object] = ()


class Formatting(NamedTuple):
    edits: Sequence[TextEdit]
    """Disjoint, in the order of the text. Each replaces the blanks at the start of a line."""
    obstacles: Sequence[tuple[int, str]] = ()
    """For each part that could not be formatted, where the cause is, and a sentence about it."""
