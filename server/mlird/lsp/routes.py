"""How a module declares its handlers, before there is a server to register them with."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial, wraps
from types import GeneratorType
from typing import Any, TypeVar, get_type_hints

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from mlird.ide.features import Features
from mlird.ide.languages import features_of
from mlird.ide.results import Action, QuickFix, TextEdit
from mlird.lsp.convert import Converter
from mlird.lsp.lane import Lane
from mlird.lsp.protocol import RequestFailed
from mlird.lsp.server import Server
from mlird.text.diagnostics import Refusal
from mlird.workspace.documents.document import Document

_Handler = TypeVar("_Handler", bound=Callable[..., Any])


class Query(Converter):
    """One request about a document, at the moment when its analysis is up to date."""

    def __init__(self, server: Server, lane: Lane, document: Document | None = None) -> None:
        super().__init__(lane.uri, document or lane.document, server.client)
        self.server = server
        self.lane = lane

    @property
    def features(self) -> Features[Any]:
        return features_of(self.document.language)

    @property
    def analysis(self) -> Any:
        """Of the document's own language."""
        if obstacle := self.document.obstacle:
            raise Refusal(obstacle.message)
        return self.document.analysis

    def workspace_edit(self, edits: Sequence[TextEdit]) -> types.WorkspaceEdit:
        """With the version that they are for, so that the client refuses them on other text."""
        if not self.client.versioned_edits:
            return types.WorkspaceEdit(changes={self.uri: self.edits(edits)})
        document = types.OptionalVersionedTextDocumentIdentifier(uri=self.uri, version=self.lane.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, self.edits(edits))])

    def quick_fix(self, fix: QuickFix) -> types.CodeAction:
        return types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            diagnostics=[self.diagnostic(fix.diagnostic)] if fix.diagnostic else [],
            is_preferred=fix.is_preferred,
            edit=self.workspace_edit(fix.edits),
        )

    def code_action(self, action: Action) -> types.CodeAction:
        found = types.CodeAction(action.title, action.kind or None, command=self.command(action))
        if action.diagnostic:
            found.diagnostics, found.is_preferred = [self.diagnostic(action.diagnostic)], True
        return found


class Routes:
    def __init__(self) -> None:
        self._features: list[tuple[str, object, Callable[..., Any]]] = []
        self._commands: list[tuple[str, Callable[..., Any]]] = []

    def install(self, server: Server) -> None:
        for method, options, handler in self._features:
            server.feature(method, options)(handler)
        for name, handler in self._commands:
            server.command(name)(handler)

    def feature(self, method: str, options: object = None) -> Callable[[_Handler], _Handler]:
        """pygls's `feature`: the handler gets the server and the params."""

        def declare(handler: _Handler) -> _Handler:
            self._features.append((method, options, handler))
            return handler

        return declare

    def command(self, name: str) -> Callable[[_Handler], _Handler]:
        """pygls's `command`: the handler gets the server and the arguments, each as the type that it declares."""

        def declare(handler: _Handler) -> _Handler:
            @wraps(handler)
            async def handle(*arguments: Any, **named: Any) -> object:
                try:
                    return await handler(*arguments, **named)
                except Refusal as refusal:
                    raise RequestFailed(refusal.message) from None

            self._commands.append((name, handle))
            return handler

        return declare

    def document_feature(
        self, method: str, options: object = None, *, is_automatic: bool = False, early: bool = False
    ) -> Callable[[_Handler], _Handler]:
        """The handler gets a `Query` and the params, in the document's turn. With no analysis the reply is null.

        An editor sends an automatic request by itself, and again after an edit. An `early` one needs only the text
        at its position or in its range, or with neither only the outline; it need not wait for a large file.
        """

        def declare(handler: _Handler) -> _Handler:
            async def handle(ls: Server, params: Any) -> object:
                def answer(query: Query) -> object:
                    return handler(query, params) if query.document.analysis else None

                uri, preview = params.text_document.uri, partial(_from_preview, params, answer) if early else None
                return await in_turn(ls, uri, answer, is_automatic, preview) if uri in ls.scheduler.lanes else None

            self.feature(method, options)(handle)
            return handler

        return declare

    def document_command(self, name: str) -> Callable[[_Handler], _Handler]:
        """The first argument is an open document's URI. The handler gets a `Query` in its place, then the rest."""

        def declare(handler: _Handler) -> _Handler:
            async def handle(ls: Server, *arguments: Any) -> object:
                ls.protocol.end_with_request()
                uri, *rest = _structured(ls, handler, arguments)
                return await in_turn(ls, uri, lambda query: handler(query, *rest))

            self.command(name)(handle)
            return handler

        return declare


async def in_turn(
    server: Server,
    uri: str,
    answer: Callable[[Query], Any],
    is_automatic: bool = False,
    early: Callable[[Query], Any] | None = None,
) -> Any:
    """Calls `answer` once the edits and requests that came before are done. It may raise `Refusal`.

    It may be a generator that yields between slices of its work. It may also be a coroutine, which is in turn only
    until it first waits.
    """
    if not (lane := server.scheduler.lanes.get(uri)):
        raise RequestFailed(f"{uri} is not open")
    query = Query(server, lane)
    try:
        result = await lane.ask(lambda: answer(query), is_automatic, early and partial(early, query))
        return await result if inspect.iscoroutine(result) else result
    except Refusal as refusal:
        raise RequestFailed(refusal.message, data={"range": query.range(refusal)}) from None


def _from_preview(params: Any, answer: Callable[[Query], Any], query: Query) -> Any:
    span = None
    if hasattr(params, "position"):
        span = query.offset(params.position), query.offset(params.position)
    elif hasattr(params, "range"):
        span = query.offsets(params.range)
    analysis = query.features.preview(query.document, span)
    if analysis is None:
        return None
    result = answer(Query(query.server, query.lane, query.document.with_analysis(analysis)))
    try:
        while isinstance(result, GeneratorType):
            next(result)
    except StopIteration as end:
        return end.value
    return result or None


def _structured(server: Server, handler: Callable[..., Any], arguments: tuple[Any, ...]) -> list[Any]:
    """Unlike pygls, this lets a caller leave out the arguments that have defaults."""
    try:
        given = inspect.signature(handler).bind(*arguments).arguments
        kinds = get_type_hints(handler) | {next(iter(given)): str}
        return [server.protocol.fm.converter.structure(value, kinds[name]) for name, value in given.items()]
    except Exception as error:
        raise JsonRpcInvalidParams(f"the command has wrong arguments: {error}") from None
