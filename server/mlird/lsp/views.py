"""Folds, links and hints, which editors ask for after every edit. Their JSON is kept for each section of a file."""

from __future__ import annotations

import json
from collections.abc import Callable, Generator, Sequence
from functools import cache
from typing import Any

from mlird.ide.results import Fold, InlayHint, Link
from mlird.lsp.protocol import EncodedJson
from mlird.lsp.routes import Query
from mlird.lsp.stretches import stretches
from mlird.text.answers import Answers

Json = dict[str, Any]
Sliced = Generator[None, None, EncodedJson]

# No other JSON has a raw control character.
_LINE = "\x01"
_LINE_KEYS = frozenset({"line", "startLine", "endLine"})


class MovableItems:
    """Items of a JSON list whose line numbers count from their section's first line."""

    __slots__ = ("_encoded", "_first_line", "_lines", "_template", "count")

    def __init__(self, items: Sequence[Json], first_line: int) -> None:
        self.count = len(items)
        self._lines: list[int] = []
        encoded = ",".join(self._encode(item, first_line) for item in items)
        self._template = encoded.replace("%", "%%").replace(_LINE, "%d")
        self._first_line, self._encoded = -1, ""

    def at(self, first_line: int) -> str:
        if first_line != self._first_line:
            self._first_line = first_line
            self._encoded = self._template % tuple([first_line + line for line in self._lines])
        return self._encoded

    def _encode(self, item: Json, first_line: int) -> str:
        fields = []
        for key, value in item.items():
            if key in _LINE_KEYS:
                self._lines.append(value - first_line)
                fields.append(f'"{key}":{_LINE}')
            else:
                encoded = self._encode(value, first_line) if type(value) is dict else json.dumps(value)
                fields.append(f'"{key}":{encoded}')
        return f"{{{','.join(fields)}}}"


def encode_hints(source: Callable[[int, int], Sequence[InlayHint]], span: tuple[int, int], to: Query) -> Sliced:
    def read(start: int, end: int) -> tuple[list[Json], int]:
        hints = source(start, end)
        return [
            {"position": _position(*place), "label": hint.label, "kind": hint.kind}
            | {"paddingLeft": hint.pad_left, "paddingRight": hint.pad_right}
            for hint, place in zip(hints, to.positions(hint.offset for hint in hints), strict=True)
        ], end

    return _encode_view(to, "hints", span, read)


def encode_folds(source: Callable[[int, int], Sequence[Fold]], to: Query) -> Sliced:
    def read(start: int, end: int) -> tuple[list[Json], int]:
        folds = source(start, end)
        places = iter(to.document.buffer.positions(offset for fold in folds for offset in fold[:2]))
        return [
            {"startLine": first, "endLine": last - fold.keep_last_line} | ({"kind": fold.kind} if fold.kind else {})
            for fold, (first, _), (last, _) in zip(folds, places, places, strict=True)
            if last - fold.keep_last_line > first
        ], max((fold.end + 1 for fold in folds), default=end)

    return _encode_view(to, "folds", (0, len(to.document.buffer)), read)


def encode_links(source: Callable[[int, int], Sequence[Link]], to: Query) -> Sliced:
    find_file = cache(to.find_file)

    def read(start: int, end: int) -> tuple[list[Json], int]:
        links = source(start, end)
        places = iter(to.positions(offset for link in links for offset in (link.start, link.end)))
        return [
            {
                "range": {"start": _position(*first), "end": _position(*last)},
                "target": f"{path.as_uri()}#L{link.target.line + 1},{link.target.column + 1}",
            }
            for link, first, last in zip(links, places, places, strict=True)
            if (path := find_file(link.target.path))
        ], end

    return _encode_view(to, "links", (0, len(to.document.buffer)), read)


def _position(line: int, column: int) -> Json:
    return {"line": line, "character": column}


def _encode_view(
    query: Query, feature: str, span: tuple[int, int], read: Callable[[int, int], tuple[Sequence[Json], int]]
) -> Sliced:
    """`read` gives the items that start in a range, and how far they reach."""
    buffer, kept = query.document.buffer, query.document.views.setdefault(feature, Answers())

    def read_section(start: int, end: int) -> tuple[MovableItems, int]:
        items, reach = read(start, end)
        return MovableItems(items, buffer.line_of(start)), reach

    sections = yield from stretches(query, kept, span, read_section)
    parts = [each.answer.at(buffer.line_of(each.start)) for each in sections if each.answer.count]
    return EncodedJson(f"[{','.join(parts)}]")
