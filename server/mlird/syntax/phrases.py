"""Lines that differ in one part still repeat their other types and attributes. Each of those is read once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeVar

from mlird.ir.form import Mark, MarkKind
from mlird.syntax.aliases import AliasScope
from mlird.syntax.scanner import Scanner

_T = TypeVar("_T")

_LONGEST_KEY: Final = 500
_LONGEST_PHRASE: Final = 50_000
_MOST_UNDER_KEY: Final = 16
_MOST_REMEMBERED: Final = 3_000_000


class _Phrase:
    __slots__ = ("marks", "scope", "text", "value", "weight")

    def __init__(self, text: str, value: Any, marks: list[Mark], weight: int, scope: object) -> None:
        self.text, self.value = text, value
        self.marks = marks
        """Counted from its start."""
        self.weight = weight
        """Of the aliases in it."""
        self.scope = scope
        """The `AliasScope.stamp` that it was read under; None if it can name no alias."""


def up_to(p: Scanner, closer: str) -> str:
    """A key for the text that is next: all up to the first such bracket, if that is near."""
    return p.text[p.pos : p.text.find(closer, p.pos, p.pos + _LONGEST_KEY) + 1]


class Phrases:
    def __init__(self) -> None:
        self._known: dict[str, list[_Phrase]] = {}
        self._size = 0

    def read(self, p: Scanner, aliases: AliasScope, key: str, read: Callable[[], _T]) -> _T:
        """What `read` gives and does. The text starts with the key, and what follows its end must not matter."""
        if not key or p.watched >= 0:
            return read()
        start, known = p.pos, self._known.get(key)
        for phrase in known if known is not None else []:
            if (phrase.scope is None or phrase.scope is aliases.stamp) and p.text.startswith(phrase.text, start):
                for mark in phrase.marks:
                    p.mark(mark.kind, start + mark.start, start + mark.end, mark.value)
                aliases.weight_used += phrase.weight
                p.advance(start + len(phrase.text))
                found: _T = phrase.value
                return found
        marks, weight = len(p.marks), aliases.weight_used
        found = read()
        size = p.end - start
        if size == len(key) or (len(key) < size <= _LONGEST_PHRASE and p.text[p.end - 1] == key[-1] == ">"):
            self._learn(p, aliases, key, found, start, marks, weight)
        return found

    def _learn(
        self, p: Scanner, aliases: AliasScope, key: str, value: Any, start: int, marks: int, weight: int
    ) -> None:
        own, shift, text = [], p.origin - start, p.text[start : p.end]
        for mark in p.marks[marks:]:
            if mark.kind is MarkKind.FAULT:
                return
            own.append(Mark(mark.kind, mark.start + shift, mark.end + shift, mark.value))
        self._size += len(text) + 200
        if self._size > _MOST_REMEMBERED:
            self._known, self._size = {}, 0
        scope = aliases.stamp if text.find("#", 1) >= 0 or text.find("!", 1) >= 0 else None
        phrase, known = _Phrase(text, value, own, aliases.weight_used - weight, scope), self._known.get(key)
        self._known[key] = [phrase] if known is None else [phrase, *known[: _MOST_UNDER_KEY - 1]]
