"""Asks a document for every feature through the server's own handlers, with no process in between."""

import json
import logging
from contextlib import contextmanager, suppress
from pathlib import Path
from types import GeneratorType

from mlird.lsp import features
from mlird.lsp.client import Capabilities, Settings
from mlird.lsp.convert import Converter
from mlird.lsp.params import Params
from mlird.lsp.protocol import EncodedJson
from mlird.lsp.publication import encode_publication
from mlird.text.diagnostics import Refusal
from mlird.workspace.analysis import language_of
from mlird.workspace.document import Document
from mlird.workspace.project import Workspace
from support.lsp_client import RICH_CAPABILITIES, position, span

HANDLERS = features.ASKED_BY_USER | features.ASKED_AFTER_EACH_EDIT
WORKSPACE = Workspace()


def opened(text, name):
    document = Document(WORKSPACE, text, language_of(str(name)), Path(name))
    document.refresh()
    return document


def converter_for(document):
    return Converter("file:///a", document, Capabilities(Params(RICH_CAPABILITIES)))


def ask(handler, document, **params):
    """The answer as JSON data, and how many sections were read for it. The range is the whole file unless given."""
    query = features.Query(converter_for(document), Params({"range": span(0, 0, 0, 10**9), **params}), Settings())
    answer, sections = handler(query), 0
    while isinstance(answer, GeneratorType):
        try:
            next(answer)
            sections += 1
        except StopIteration as end:
            answer = end.value
    return json.loads(answer if isinstance(answer, EncodedJson) else json.dumps(answer)), sections


def ask_everything(document, offset):
    """The answer to each request at a cursor, and the diagnostics. A refused request has none."""
    cursor = position(*converter_for(document).positions([offset])[0])
    answers = {"diagnostics": json.loads(encode_publication(converter_for(document), 1))["diagnostics"]}
    for method, handler in HANDLERS.items():
        with suppress(Refusal):
            answer, _ = ask(handler, document, position=cursor, positions=[cursor], newName="fresh")
            answers[method.removeprefix("textDocument/")] = answer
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
