"""The protocol's requests about a document. Each asks the document's language, and converts the answer."""

from __future__ import annotations

from collections.abc import Awaitable, Generator, Sequence
from functools import partial
from string import ascii_letters, digits

from lsprotocol import types

from mlird.ide import results
from mlird.ide.formatting import format_document, indent_of
from mlird.ide.frames import stack_text
from mlird.ide.markdown import paragraphs
from mlird.ide.project_search import examples
from mlird.lsp import dumps
from mlird.lsp.convert import file_name
from mlird.lsp.long_work import in_slices
from mlird.lsp.outline import encode_outline
from mlird.lsp.protocol import EncodedJson
from mlird.lsp.routes import Query, Routes
from mlird.lsp.server import Server
from mlird.lsp.tokens import encode_file, encode_range, legend
from mlird.lsp.views import Sliced, encode_folds, encode_hints, encode_links
from mlird.workspace.languages import HOSTS, Language

_APPLY_EDIT = "mlird.applyEdit"
_FIX_ALL = "source.fixAll"
_IMPORTING = "*mlird is still importing this project's dialects, so it may not know this yet.*"

_Lenses = list[types.CodeLens]

routes = Routes()
asked = routes.document_feature
automatic = partial(routes.document_feature, is_automatic=True)


@asked(types.TEXT_DOCUMENT_HOVER, early=True)
def hover(query: Query, params: types.HoverParams) -> Awaitable[types.Hover | None] | types.Hover | None:
    offset, server, document, features = query.offset(params.position), query.server, query.document, query.features
    server.consultant.look(query.lane, offset, offset)
    if flag := features.tool_flag(query.analysis, offset):
        from mlird.lsp import run_lines

        return run_lines.hover(query, *flag)
    found = features.hover(query.analysis, offset)
    stack = stack_text(features.origins(query.analysis, offset), query.find_file)
    if found is None:
        return query.hover(results.Hover(offset, offset, stack)) if stack else None
    is_new = document.language is Language.MLIR and server.projects.is_new(server.project.root_of(document.path))
    name = features.shared_name(query.analysis, offset) if server.index.entries else None
    # The manual's text below the rule may be long.
    head, rule, manual = found.markdown.partition("\n\n---\n\n")
    used = name and examples(name, server.index.entries, document.path)
    return query.hover(found._replace(markdown=paragraphs(_IMPORTING * is_new, head, stack, used) + rule + manual))


@asked(types.TEXT_DOCUMENT_DEFINITION, early=True)
def definition(query: Query, params: types.DefinitionParams) -> list[types.Location]:
    return query.definitions(query.features.definition(query.analysis, query.offset(params.position)))


@asked(types.TEXT_DOCUMENT_DECLARATION)
def declaration(query: Query, params: types.DeclarationParams) -> list[types.Location]:
    offset = query.offset(params.position)
    places = dict.fromkeys(each.place for each in query.features.origins(query.analysis, offset) if each.place)
    return query.definitions(places) or query.definitions(query.features.definition(query.analysis, offset))


@automatic(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def highlights(query: Query, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
    query.server.consultant.look(query.lane, offset := query.offset(params.position), offset)
    found, kinds = query.features.highlights(query.analysis, offset), types.DocumentHighlightKind
    return [
        types.DocumentHighlight(span, kinds.Write if reference.is_declaration else kinds.Read)
        for reference, span in zip(found, query.ranges(found), strict=True)
    ]


@asked(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["%", "^", "@", "#", "!", "."]))
def completion(query: Query, params: types.CompletionParams) -> Awaitable[types.CompletionList] | types.CompletionList:
    if flag := query.features.tool_flag(query.analysis, query.offset(params.position)):
        from mlird.lsp import run_lines

        return run_lines.completion(query, *flag)
    return query.completions(query.features.completion(query.analysis, query.offset(params.position)))


@asked(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(trigger_characters=["(", ","]))
def signature_help(query: Query, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    found = query.features.signature_help(query.analysis, query.offset(params.position))
    return query.signature_help(found) if found else None


@automatic(types.TEXT_DOCUMENT_INLAY_HINT)
def inlay_hints(query: Query, params: types.InlayHintParams) -> Sliced | Sequence[types.InlayHint]:
    features, settings = query.features, query.server.settings
    query.server.consultant.look(query.lane, *query.offsets(params.range))
    sources = [features.inlay_hints] * settings.inlay_hints + [features.source_hints] * settings.source_hints

    def hints(start: int, end: int) -> list[results.InlayHint]:
        return [hint for source in sources for hint in source(query.analysis, start, end)]

    return encode_hints(hints, query.offsets(params.range), query) if sources else []


@automatic(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, early=True)
def outline(query: Query, params: types.DocumentSymbolParams) -> EncodedJson:
    return encode_outline(query.features.outline(query.analysis), query)


@automatic(types.TEXT_DOCUMENT_FOLDING_RANGE)
def folding(query: Query, params: types.FoldingRangeParams) -> Sliced | None:
    # With an empty list, an editor would stop folding by indentation.
    if query.document.language in HOSTS.values():
        return None
    return encode_folds(partial(query.features.folding, query.analysis), query)


@asked(types.TEXT_DOCUMENT_SELECTION_RANGE)
def selection(query: Query, params: types.SelectionRangeParams) -> list[types.SelectionRange]:
    return [
        query.selection(query.features.selection(query.analysis, offset) or [results.Span(offset, offset)])
        for offset in map(query.offset, params.positions)
    ]


@automatic(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, legend())
@automatic(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, legend())
def file_tokens(query: Query, params: types.SemanticTokensParams | types.SemanticTokensDeltaParams) -> Sliced:
    previous_id = params.previous_result_id if isinstance(params, types.SemanticTokensDeltaParams) else ""
    return encode_file(partial(query.features.semantic_tokens, query.analysis), previous_id, query)


@automatic(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, legend())
def range_tokens(query: Query, params: types.SemanticTokensRangeParams) -> Sliced:
    return encode_range(partial(query.features.semantic_tokens, query.analysis), *query.offsets(params.range), query)


@automatic(types.TEXT_DOCUMENT_DOCUMENT_LINK)
def links(query: Query, params: types.DocumentLinkParams) -> Sliced:
    return encode_links(partial(query.features.links, query.analysis), query)


@automatic(types.TEXT_DOCUMENT_CODE_LENS)
def lenses(query: Query, params: types.CodeLensParams) -> Awaitable[_Lenses] | Generator[None, None, _Lenses]:
    return dumps.lenses(query) if query.features.is_dump(query.analysis) else _lenses(query)


def _lenses(query: Query) -> Generator[None, None, _Lenses]:
    found = [lens for source in query.features.lenses for lens in source(query.analysis, query.document)]
    found += yield from in_slices(query.lane, partial(query.features.slow_lenses, query.analysis))
    return [types.CodeLens(span, query.command(lens)) for lens, span in zip(found, query.ranges(found), strict=True)]


@automatic(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(["", "quickfix", "refactor", "source", _FIX_ALL]))
def actions(query: Query, params: types.CodeActionParams) -> Sequence[types.CodeAction | types.Command]:
    def is_wanted(kind: str) -> bool:
        return any(not wanted or f"{kind}.".startswith(f"{wanted}.") for wanted in params.context.only or [""])

    span = query.offsets(params.range)
    fixes = query.features.quick_fixes(query.analysis, *span) if is_wanted("quickfix") else ()
    offered = (each for source in query.features.actions for each in source(query.analysis, query.document, *span))
    wanted = [each for each in offered if is_wanted(each.kind)]
    if query.client.action_literals:
        # It reads the file again, which is too much for each move of the cursor.
        whole = _fix_all(query) if params.context.only and is_wanted(_FIX_ALL) else []
        return [*map(query.quick_fix, fixes), *map(query.code_action, wanted), *whole]
    edits = [types.Command(fix.title, _APPLY_EDIT, arguments=[query.workspace_edit(fix.edits)]) for fix in fixes]
    return [*(edits if query.client.applies_edits else ()), *map(query.command, wanted)]


def _fix_all(query: Query) -> list[types.CodeAction]:
    edits = query.features.fix_all(query.document)
    title = "Apply all fixes that are certain"
    return [types.CodeAction(title, _FIX_ALL, edit=query.workspace_edit(edits))] if edits else []


@routes.command(_APPLY_EDIT)
async def apply_edit(server: Server, edit: types.WorkspaceEdit) -> None:
    await server.apply_edit(edit)


@asked(types.TEXT_DOCUMENT_FORMATTING)
def formatting(query: Query, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    return _formatted(query, range(len(query.document.buffer)))


@asked(types.TEXT_DOCUMENT_RANGE_FORMATTING)
def range_formatting(query: Query, params: types.DocumentRangeFormattingParams) -> list[types.TextEdit]:
    start, end = query.offsets(params.range)
    return _formatted(query, range(query.document.buffer.line_start(start), max(end, start + 1)))


def _formatted(query: Query, within: range) -> list[types.TextEdit]:
    """The editor's tab size has no say, since `mlird format` must give the same result."""
    edits, obstacles = format_document(query.document, within)
    for offset, cause in obstacles[:1]:
        others = f" (and {len(obstacles) - 1:,} more)" * (len(obstacles) > 1)
        query.server.tell(f"{file_name(query.uri)}:{query.document.buffer.line_of(offset) + 1}: {cause}{others}")
    return query.edits(edits)


@routes.document_command("mlird.indentation")
def indentation(query: Query) -> str | None:
    return indent_of(query.document) if query.document.analysis else None


# An editor drops the answer to a key if the next comes first, so every key of a name asks again.
@automatic(
    types.TEXT_DOCUMENT_ON_TYPE_FORMATTING,
    types.DocumentOnTypeFormattingOptions("%", [*"^@_", *ascii_letters, *digits]),
)
def on_type(query: Query, params: types.DocumentOnTypeFormattingParams) -> list[types.TextEdit]:
    return query.edits(query.features.on_type(query.analysis, query.offset(params.position)))
