"""Turns the features' results, which are in offsets, into the protocol's types."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from mlird.ide import results
from mlird.ide.markdown import plain_text
from mlird.lsp.client import Capabilities
from mlird.lsp.protocol import clamped_position
from mlird.text.buffer import Buffer, Encoding
from mlird.text.diagnostics import Diagnostic
from mlird.workspace.documents.document import Document

# Files beyond this size are not read only to convert one column.
_MAX_TARGET_SIZE = 8 * 1024 * 1024


class Spanning(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Converter:
    """Speaks about one document to one client."""

    def __init__(self, uri: str, document: Document, client: Capabilities) -> None:
        self.uri = uri
        self.document = document
        self.client = client

    def offset(self, position: types.Position) -> int:
        return self.document.buffer.offset(position.line, position.character, self.client.encoding)

    def offsets(self, span: types.Range) -> tuple[int, int]:
        return offsets_in(self.document.buffer, span, self.client.encoding)

    def positions(self, offsets: Iterable[int]) -> list[tuple[int, int]]:
        return self.document.buffer.positions(offsets, self.client.encoding)

    def range(self, item: Spanning) -> types.Range:
        return self.ranges([item])[0]

    def ranges(self, items: Iterable[Spanning]) -> list[types.Range]:
        ends = (types.Position(*each) for each in self.positions([at for it in items for at in (it.start, it.end)]))
        return list(map(types.Range, ends, ends))

    def locations(self, items: Iterable[Spanning]) -> list[types.Location]:
        return [types.Location(self.uri, span) for span in self.ranges(items)]

    def edits(self, edits: Sequence[results.TextEdit]) -> list[types.TextEdit]:
        return [types.TextEdit(span, edit.text) for edit, span in zip(edits, self.ranges(edits), strict=True)]

    def diagnostic(self, item: Diagnostic) -> types.Diagnostic:
        severity = types.DiagnosticSeverity(item.severity)
        converted = types.Diagnostic(self.range(item), item.message, severity, code=item.code, source="mlird")
        if item.faded and self.client.fades:
            converted.tags = [types.DiagnosticTag.Unnecessary]
        notes = list(zip(self.locations(item.related), (note.message for note in item.related), strict=True))
        if self.client.related_information:
            converted.related_information = [types.DiagnosticRelatedInformation(*note) for note in notes] or None
        else:
            converted.message += "".join(f"\nline {place.range.start.line + 1}: {text}" for place, text in notes)
        return converted

    def hover(self, hover: results.Hover) -> types.Hover:
        contents = _documentation(hover.markdown, self.client.markdown_hover) or ""
        if isinstance(contents, str):
            contents = types.MarkupContent(types.MarkupKind.PlainText, contents)
        return types.Hover(contents, self.range(hover))

    def definitions(self, places: Iterable[results.Span | results.FileLocation]) -> list[types.Location]:
        locations = []
        for place in places:
            if not isinstance(place, results.FileLocation):
                locations += self.locations([place])
            elif path := self.find_file(place.path):
                position = clamped_position(max(place.line, 0), self._column_in(path, place))
                locations.append(types.Location(path.as_uri(), types.Range(position, position)))
        return locations

    def completions(self, completions: results.Completions) -> types.CompletionList:
        span, items = self.range(completions), []
        for place, item in enumerate(sorted(completions.items, key=lambda item: item.rank)):
            snippet = item.snippet if self.client.snippets else None
            converted = types.CompletionItem(
                item.label,
                kind=types.CompletionItemKind(item.kind),
                detail=item.detail or None,
                documentation=_documentation(item.documentation, self.client.markdown_completion),
                sort_text=f"{place:06}",
                insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
                text_edit=types.TextEdit(span, snippet or item.label),
            )
            items.append(converted)
        return types.CompletionList(completions.is_incomplete, items)

    def signature_help(self, signature: results.SignatureHelp) -> types.SignatureHelp:
        text, markdown, width = signature.label, self.client.markdown_signature, self.client.encoding.width

        def parameter(item: results.Parameter) -> types.ParameterInformation:
            offsets = width(text[: item.start]), width(text[: item.end])
            label = offsets if self.client.parameter_offsets else text[item.start : item.end]
            return types.ParameterInformation(label, _documentation(item.documentation, markdown))

        parameters = [parameter(item) for item in signature.parameters]
        converted = types.SignatureInformation(text, _documentation(signature.documentation, markdown), parameters)
        # Left out, the active parameter would be the first. Past the last, editors mark none.
        active = len(parameters) if signature.active_parameter is None else signature.active_parameter
        return types.SignatureHelp([converted], active_signature=0, active_parameter=active)

    def selection(self, spans: Sequence[results.Span]) -> types.SelectionRange:
        *inner, outermost = self.ranges(spans)
        chain = types.SelectionRange(outermost)
        for span in reversed(inner):
            chain = types.SelectionRange(span, parent=chain)
        return chain

    def command(self, item: results.Lens | results.Action) -> types.Command:
        return types.Command(item.title, item.command, arguments=[self.uri, *item.arguments])

    def find_file(self, name: str) -> Path | None:
        # A document that is no file, such as a pane of a dump, may have a path that lies beside the sources.
        beside = self.document.path or path_of(f"file://{urlsplit(self.uri).path}")
        return self.document.workspace.find_file(name, beside)

    def _column_in(self, path: Path, place: results.FileLocation) -> int:
        try:
            if place.column <= 0 or path.stat().st_size > _MAX_TARGET_SIZE:
                return max(place.column, 0)
            target = Buffer(path.read_text("utf-8-sig", "replace"))
        except OSError:
            return place.column
        start = target.line_offset(place.line)
        before = target.slice(start, target.offset(place.line, place.column))
        return place.column + self.client.encoding.width(before) - len(before)


def offsets_in(buffer: Buffer, span: types.Range, encoding: Encoding) -> tuple[int, int]:
    start, end = sorted(buffer.offset(each.line, each.character, encoding) for each in (span.start, span.end))
    return start, end


def path_of(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri)
    except ValueError:
        return None
    if not path:
        return None
    # VS Code writes a drive letter in lower case, and Windows in upper; paths are also compared as strings.
    return Path(path[0].upper() + path[1:] if path[1:2] == ":" else path)


def file_name(uri: str) -> str:
    """The last part of the path, in a URI of any scheme."""
    return unquote(uri.partition("?")[0].partition("#")[0].rpartition("/")[2])


def _documentation(markdown: str, is_supported: bool) -> types.MarkupContent | str | None:
    if not markdown:
        return None
    return types.MarkupContent(types.MarkupKind.Markdown, markdown) if is_supported else plain_text(markdown)
