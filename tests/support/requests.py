"""Asks a document for every feature through the server's own handlers, with no process in between."""

import inspect
import json
import logging
from contextlib import contextmanager, suppress
from pathlib import Path
from types import GeneratorType

from lsprotocol import types

from mlird.lsp import features, renaming
from mlird.lsp.client import Capabilities
from mlird.lsp.lane import Lane
from mlird.lsp.protocol import EncodedJson
from mlird.lsp.publication import encode_publication
from mlird.lsp.routes import Query
from mlird.lsp.server import Server
from mlird.text.diagnostics import Refusal
from mlird.workspace.documents.document import Document
from mlird.workspace.languages import language_of
from mlird.workspace.project import Workspace
from support.lsp_client import RICH_CAPABILITIES, position, span

HANDLERS = {
    "hover": features.hover,
    "definition": features.definition,
    "declaration": features.declaration,
    "documentHighlight": features.highlights,
    "prepareRename": renaming.prepare_rename,
    "rename": renaming.rename,
    "completion": features.completion,
    "signatureHelp": features.signature_help,
    "selectionRange": features.selection,
    "formatting": features.formatting,
    "inlayHint": features.inlay_hints,
    "documentSymbol": features.outline,
    "foldingRange": features.folding,
    "semanticTokens/full": features.file_tokens,
    "semanticTokens/range": features.range_tokens,
    "documentLink": features.links,
    "codeLens": features.lenses,
    "codeAction": features.actions,
}
USUAL_PARAMS = {
    "textDocument": {"uri": "file:///a"},
    "range": span(0, 0, 0, 10**9),
    "context": {"includeDeclaration": True, "diagnostics": [], "triggerKind": 1, "isRetrigger": False},
    "options": {"tabSize": 2, "insertSpaces": True},
    "newName": "fresh",
}
WORKSPACE = Workspace()
SERVER = Server(WORKSPACE)
JSON = SERVER.protocol.fm.converter
SERVER.client = Capabilities(JSON.structure(RICH_CAPABILITIES, types.ClientCapabilities))


def opened(text, name):
    document = Document(WORKSPACE, text, language_of(str(name)), Path(name))
    document.refresh()
    return document


def query_for(document):
    return Query(SERVER, Lane("file:///a", 1, document, SERVER.client.encoding, SERVER, SERVER.scheduler))


def ask(handler, document, **params):
    """The answer as JSON data, and how many sections were read for it. The range is the whole file unless given."""
    method = next(name for name, each in HANDLERS.items() if each is handler)
    kind = types.METHOD_TO_TYPES[f"textDocument/{method}{'/delta' * ('previousResultId' in params)}"][2]
    answer, sections = handler(query_for(document), JSON.structure(USUAL_PARAMS | params, kind)), 0
    while isinstance(answer, GeneratorType):
        try:
            next(answer)
            sections += 1
        except StopIteration as end:
            answer = end.value
    if inspect.iscoroutine(answer):
        # It waits for a thread or a tool, as a dump's lenses do. The tests of a real server cover those.
        return answer.close(), sections
    return json.loads(answer if isinstance(answer, EncodedJson) else json.dumps(JSON.unstructure(answer))), sections


def ask_everything(document, offset):
    """The answer to each request at a cursor, and the diagnostics. A refused request has none."""
    query = query_for(document)
    cursor = position(*query.positions([offset])[0])
    answers = {"diagnostics": json.loads(encode_publication(query, 1, JSON))["diagnostics"]}
    for method, handler in HANDLERS.items():
        with suppress(Refusal):
            answers[method], _ = ask(handler, document, position=cursor, positions=[cursor])
    if document.analysis:
        # Its handler needs the server's loop, to search the project.
        answers["references"] = JSON.unstructure(query.locations(query.features.references(query.analysis, offset)))
    return answers


@contextmanager
def no_internal_errors():
    """mlird logs a fault in one op and goes on. This raises the first one, at the end."""
    records = []
    handler = logging.Handler(logging.ERROR)
    handler.emit = records.append
    logging.getLogger("mlird").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("mlird").removeHandler(handler)
    if records:
        raise AssertionError(records[0].getMessage()) from (records[0].exc_info or (None, None))[1]
