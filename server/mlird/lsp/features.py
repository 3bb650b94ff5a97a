"""The requests about a document: what each reads, which feature answers it, and how it is advertised."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from lsprotocol import types

from mlird.ide import results
from mlird.ide.languages import find_feature
from mlird.lsp.client import Capabilities, Settings
from mlird.lsp.convert import Converter, Json
from mlird.lsp.outline import encode_outline
from mlird.lsp.params import Params
from mlird.lsp.tokens import encode_file, encode_range, legend
from mlird.lsp.views import encode_view

EMIT_TOY = "mlird.emitToy"

_MAX_TAB_SIZE = 64
# Editors ask after every edit, so a dump gets only its first links. Go to definition follows the rest.
_ENOUGH_LINKS = 2_000


class Query(Converter):
    """One request, at the moment when its document's analysis is up to date."""

    def __init__(self, converter: Converter, params: Params, settings: Settings) -> None:
        super().__init__(converter.uri, converter.document, converter.client)
        self.params = params
        self.settings = settings

    @property
    def cursor(self) -> int:
        return self.offset(self.params.position())

    @property
    def selected(self) -> tuple[int, int]:
        return self.offsets(self.params.range())

    def ask(self, module: str, *arguments: object, function: str | None = None) -> Any:
        """The answer of the document's language. None if it lacks the feature or the document has no analysis."""
        feature = find_feature(self.document.language, module, function)
        analysis = self.document.analysis
        return feature(analysis, *arguments) if feature and analysis else None

    def tokens(self, start: int, end: int) -> Sequence[results.Token]:
        return self.ask("semantic_tokens", start, end) or ()


def hover(query: Query) -> Json | None:
    found = query.ask("hover", query.cursor)
    return query.hover(found) if found else None


def definition(query: Query) -> list[Json]:
    return query.definitions(query.ask("definition", query.cursor) or ())


def references(query: Query) -> list[Json]:
    found = query.ask("references", query.cursor) or ()
    with_declaration = query.params.get("context.includeDeclaration", True)
    return query.locations(reference for reference in found if with_declaration or not reference.is_declaration)


def highlights(query: Query) -> list[Json]:
    return query.highlights(query.ask("highlights", query.cursor) or ())


def prepare_rename(query: Query) -> Json | None:
    target = query.ask("rename", query.cursor, function="prepare_rename")
    return {"range": query.range(target), "placeholder": target.placeholder} if target else None


def rename(query: Query) -> Json | None:
    edits = query.ask("rename", query.cursor, query.params.require("newName", str))
    return query.workspace_edit(edits) if edits else None


def completion(query: Query) -> Json:
    return query.completions(query.ask("completion", query.cursor) or results.Completions())


def signature_help(query: Query) -> Json | None:
    found = query.ask("signature_help", query.cursor)
    return query.signature_help(found) if found else None


def inlay_hints(query: Query) -> object:
    def read(start: int, end: int) -> tuple[list[Json], int]:
        return query.inlay_hints(query.ask("inlay_hints", start, end) or ()), end

    selected = query.selected
    return encode_view(query, "hints", selected, read) if query.settings.inlay_hints else []


def outline(query: Query) -> object:
    return encode_outline(query.ask("outline") or (), query)


def folding(query: Query) -> object:
    def read(start: int, end: int) -> tuple[list[Json], int]:
        folds = query.ask("folding", start, end) or ()
        return query.folds(folds), max((fold.end + 1 for fold in folds), default=end)

    return encode_view(query, "folds", (0, len(query.document.buffer)), read)


def selection(query: Query) -> list[Json]:
    offsets = [query.offset(position.position("")) for position in query.params.each("positions")]
    return [query.selection(query.ask("selection", offset) or [results.Span(offset, offset)]) for offset in offsets]


def file_tokens(query: Query) -> object:
    return encode_file(query.tokens, query.params.get("previousResultId", ""), query)


def range_tokens(query: Query) -> object:
    return encode_range(query.tokens, *query.selected, query)


def links(query: Query) -> object:
    def read(start: int, end: int) -> tuple[list[Json], int]:
        return query.links(query.ask("links", start, end) or ()), end

    return encode_view(query, "links", (0, len(query.document.buffer)), read, _ENOUGH_LINKS)


def quick_fixes(query: Query) -> list[Json]:
    start, end = query.selected
    wanted: list[object] = query.params.get("context.only", [])
    if wanted and types.CodeActionKind.QuickFix not in wanted and types.CodeActionKind.Empty not in wanted:
        return []
    return [query.quick_fix(fix) for fix in query.ask("quick_fixes", start, end) or ()]


def formatting(query: Query) -> list[Json]:
    tab_size = min(max(query.params.get("options.tabSize", 2), 1), _MAX_TAB_SIZE)
    options = results.FormattingOptions(tab_size, query.params.get("options.insertSpaces", True))
    return query.edits(query.ask("formatting", options) or ())


Handler = Callable[[Query], object]

ASKED_BY_USER: dict[str, Handler] = {
    types.TEXT_DOCUMENT_HOVER: hover,
    types.TEXT_DOCUMENT_DEFINITION: definition,
    types.TEXT_DOCUMENT_REFERENCES: references,
    types.TEXT_DOCUMENT_PREPARE_RENAME: prepare_rename,
    types.TEXT_DOCUMENT_RENAME: rename,
    types.TEXT_DOCUMENT_COMPLETION: completion,
    types.TEXT_DOCUMENT_SIGNATURE_HELP: signature_help,
    types.TEXT_DOCUMENT_SELECTION_RANGE: selection,
    types.TEXT_DOCUMENT_FORMATTING: formatting,
}

ASKED_AFTER_EACH_EDIT: dict[str, Handler] = {
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: highlights,
    types.TEXT_DOCUMENT_INLAY_HINT: inlay_hints,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: outline,
    types.TEXT_DOCUMENT_FOLDING_RANGE: folding,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: file_tokens,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA: file_tokens,
    types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE: range_tokens,
    types.TEXT_DOCUMENT_DOCUMENT_LINK: links,
    types.TEXT_DOCUMENT_CODE_ACTION: quick_fixes,
}


def server_capabilities(client: Capabilities) -> types.ServerCapabilities:
    return types.ServerCapabilities(
        position_encoding=client.encoding.value,
        text_document_sync=types.TextDocumentSyncOptions(
            open_close=True, change=types.TextDocumentSyncKind.Incremental, save=True
        ),
        hover_provider=True,
        definition_provider=True,
        references_provider=True,
        document_highlight_provider=True,
        rename_provider=types.RenameOptions(prepare_provider=True) if client.prepare_rename else True,
        completion_provider=types.CompletionOptions(trigger_characters=["%", "^", "@", "#", "!", "."]),
        signature_help_provider=types.SignatureHelpOptions(trigger_characters=["(", ","]),
        inlay_hint_provider=True,
        document_symbol_provider=True,
        folding_range_provider=True,
        selection_range_provider=True,
        semantic_tokens_provider=types.SemanticTokensOptions(
            legend=legend(), full=types.SemanticTokensFullDelta(delta=True), range=True
        ),
        document_link_provider=types.DocumentLinkOptions(),
        code_action_provider=types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix]),
        document_formatting_provider=True,
        execute_command_provider=types.ExecuteCommandOptions(commands=[EMIT_TOY]),
        workspace=types.WorkspaceOptions(
            workspace_folders=types.WorkspaceFoldersServerCapabilities(supported=True, change_notifications=True)
        ),
    )
