"""Lists in brackets, with the place of each item."""

from __future__ import annotations

from typing import NamedTuple

from mlird.skeleton.code import Span, without_comments, without_strings
from mlird.text.regex import regex

_PUNCTUATION = regex(r"->|[<>]=|[][(){}<>,]")


class Bracketed(NamedTuple):
    start: int
    end: int
    """With the brackets."""
    items: list[Span]


def bracketed(text: str, start: int, limit: int) -> Bracketed | None:
    """The list whose bracket stands at `start`. None if it is not closed before the limit."""
    code = without_strings(without_comments(text[start:limit]))
    depth, first, items = 0, 1, []
    for token in _PUNCTUATION.finditer(code):
        depth += (token[0] in ("(", "[", "{", "<")) - (token[0] in (")", "]", "}", ">"))
        if not depth or (depth == 1 and token[0] == ","):
            if item := code[first : token.start()].lstrip():
                low = start + token.start() - len(item)
                items.append((low, low + len(item.rstrip())))
            first = token.end()
        if not depth:
            return Bracketed(start, start + first, items)
    return None
