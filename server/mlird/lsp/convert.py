"""Turns the features' results, which are in offsets, into the protocol's JSON."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

from lsprotocol import types

from mlird.ide import results
from mlird.ide.markdown import plain_text
from mlird.lsp.client import Capabilities
from mlird.lsp.params import Position, Range
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity
from mlird.workspace.document import Document

Json = dict[str, Any]

_FADED = [types.DiagnosticTag.Unnecessary.value]
_SNIPPET = types.InsertTextFormat.Snippet.value
# Files beyond this size are not read only to convert one column.
_MAX_TARGET_SIZE = 8 * 1024 * 1024


class Spanning(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Converter:
    """Speaks about one document to one client. The only place where positions meet offsets."""

    def __init__(self, uri: str, document: Document, client: Capabilities) -> None:
        self.uri = uri
        self.document = document
        self.client = client

    def offset(self, position: Position) -> int:
        return self.document.buffer.offset(*position, self.client.encoding)

    def offsets(self, span: Range) -> tuple[int, int]:
        return self.offset(span[0]), self.offset(span[1])

    def positions(self, offsets: Iterable[int]) -> list[Position]:
        return self.document.buffer.positions(offsets, self.client.encoding)

    def range(self, item: Spanning) -> Json:
        return self.ranges([item])[0]

    def ranges(self, items: Iterable[Spanning]) -> list[Json]:
        positions = iter(self.positions([offset for item in items for offset in (item.start, item.end)]))
        return [
            {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}
            for (line, column), (end_line, end_column) in zip(positions, positions, strict=True)
        ]

    def locations(self, items: Iterable[Spanning]) -> list[Json]:
        return [{"uri": self.uri, "range": span} for span in self.ranges(items)]

    def edits(self, edits: Sequence[results.TextEdit]) -> list[Json]:
        return [{"range": span, "newText": edit.text} for edit, span in zip(edits, self.ranges(edits), strict=True)]

    def workspace_edit(self, edits: Sequence[results.TextEdit]) -> Json:
        return {"changes": {self.uri: self.edits(edits)}}

    def diagnostic(self, item: Diagnostic) -> Json:
        converted = {"range": self.range(item)} | diagnostic_details(item.severity, item.code, item.message, item.faded)
        if item.related:
            converted["relatedInformation"] = [
                {"location": location, "message": note.message}
                for note, location in zip(item.related, self.locations(item.related), strict=True)
            ]
        return converted

    def hover(self, hover: results.Hover) -> Json:
        return {"contents": _markup(hover.markdown, self.client.markdown_hover), "range": self.range(hover)}

    def definitions(self, places: Iterable[results.Span | results.FileLocation]) -> list[Json]:
        locations = []
        for place in places:
            if not isinstance(place, results.FileLocation):
                locations += self.locations([place])
            elif path := self._find_file(place.path):
                position = {"line": max(place.line, 0), "character": self._column_in(path, place)}
                locations.append({"uri": path.as_uri(), "range": {"start": position, "end": position}})
        return locations

    def links(self, links: Sequence[results.Link]) -> list[Json]:
        find_file = functools.cache(self._find_file)
        found = [(link, path) for link in links if (path := find_file(link.target.path))]
        return [
            {"range": span, "target": f"{path.as_uri()}#L{link.target.line + 1},{link.target.column + 1}"}
            for (link, path), span in zip(found, self.ranges(link for link, _ in found), strict=True)
        ]

    def highlights(self, references: Sequence[results.Reference]) -> list[Json]:
        kinds = types.DocumentHighlightKind
        return [
            {"range": span, "kind": kinds.Write if reference.is_declaration else kinds.Read}
            for reference, span in zip(references, self.ranges(references), strict=True)
        ]

    def completions(self, completions: results.Completions) -> Json:
        span, items = self.range(completions), []
        for place, item in enumerate(sorted(completions.items, key=lambda item: item.rank)):
            snippet = item.snippet if self.client.snippets else None
            converted: Json = {
                "label": item.label,
                "kind": item.kind,
                "sortText": f"{place:06}",
                "textEdit": {"range": span, "newText": snippet or item.label},
            }
            if snippet:
                converted["insertTextFormat"] = _SNIPPET
            if item.detail:
                converted["detail"] = item.detail
            items.append(converted | _documentation(item.documentation, self.client.markdown_completion))
        return {"isIncomplete": completions.is_incomplete, "items": items}

    def signature_help(self, signature: results.SignatureHelp) -> Json:
        def label(parameter: results.Parameter) -> str | list[int]:
            if not self.client.parameter_offsets:
                return signature.label[parameter.start : parameter.end]
            return [self.client.encoding.width(signature.label[:end]) for end in (parameter.start, parameter.end)]

        markdown = self.client.markdown_signature
        parameters = [
            {"label": label(item)} | _documentation(item.documentation, markdown) for item in signature.parameters
        ]
        converted = {"label": signature.label, "parameters": parameters} | _documentation(
            signature.documentation, markdown
        )
        # Left out, the active parameter would be the first. Past the last, editors mark none.
        active = len(parameters) if signature.active_parameter is None else signature.active_parameter
        return {"signatures": [converted], "activeSignature": 0, "activeParameter": active}

    def inlay_hints(self, hints: Sequence[results.InlayHint]) -> list[Json]:
        return [
            {
                "position": {"line": line, "character": column},
                "label": hint.label,
                "kind": hint.kind,
                "paddingLeft": hint.pad_left,
                "paddingRight": hint.pad_right,
            }
            for hint, (line, column) in zip(hints, self.positions(hint.offset for hint in hints), strict=True)
        ]

    def folds(self, folds: Sequence[results.Fold]) -> list[Json]:
        positions = iter(self.document.buffer.positions(offset for fold in folds for offset in fold[:2]))
        converted = []
        for fold, (first, _), (last, _) in zip(folds, positions, positions, strict=True):
            last -= fold.keep_last_line
            if last > first:
                converted.append({"startLine": first, "endLine": last} | ({"kind": fold.kind} if fold.kind else {}))
        return converted

    def selection(self, spans: Sequence[results.Span]) -> Json:
        chain: Json = {}
        for span in reversed(self.ranges(spans)):
            chain = {"range": span, "parent": chain} if chain else {"range": span}
        return chain

    def quick_fix(self, fix: results.QuickFix) -> Json:
        return {
            "title": fix.title,
            "kind": types.CodeActionKind.QuickFix,
            "diagnostics": [self.diagnostic(fix.diagnostic)] if fix.diagnostic else [],
            "isPreferred": fix.is_preferred,
            "edit": self.workspace_edit(fix.edits),
        }

    def _find_file(self, name: str) -> Path | None:
        return self.document.workspace.find_file(name, self.document.path)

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


def diagnostic_details(severity: Severity, code: str, message: str, faded: bool) -> Json:
    """The part of a diagnostic that stays the same when it moves."""
    details: Json = {"severity": severity, "code": code, "source": "mlird", "message": message}
    return details | {"tags": _FADED} if faded else details


def _markup(markdown: str, is_supported: bool) -> Json:
    return (
        {"kind": "markdown", "value": markdown}
        if is_supported
        else {"kind": "plaintext", "value": plain_text(markdown)}
    )


def _documentation(markdown: str, is_supported: bool) -> Json:
    if not markdown:
        return {}
    return {"documentation": _markup(markdown, True) if is_supported else plain_text(markdown)}
