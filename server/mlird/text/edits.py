"""Replacements in a text."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True, slots=True)
class TextEdit:
    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[TextEdit], within: tuple[int, int] | None = None) -> str:
    """An edit inside another has no effect."""
    pieces, (position, stop) = [], within or (0, len(text))
    for edit in sorted(edits, key=lambda each: (each.start, each.start < each.end, -each.end)):
        if edit.start >= position:
            pieces += [text[position : edit.start], edit.text]
            position = edit.end
    return "".join([*pieces, text[position:stop]])


def growths(edits: Iterable[TextEdit]) -> list[int]:
    """How much the text has grown before each of these sorted edits, and after the last."""
    return list(accumulate((len(each.text) - (each.end - each.start) for each in edits), initial=0))


def edit_between(old: str, new: str) -> TextEdit:
    """The one edit that spans all differences. It does not cut a CRLF in two."""
    head = len(_shared_start(old, new).removesuffix("\r"))
    tail = len(_shared_start(old[head:][::-1], new[head:][::-1]).removesuffix("\n"))
    return TextEdit(head, len(old) - tail, new[head : len(new) - tail])


def _shared_start(old: str, new: str) -> str:
    return old[: bisect_left(range(len(old)), True, key=lambda last: not new.startswith(old[: last + 1]))]
