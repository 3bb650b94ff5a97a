"""The symbols that a text defines and names, as far as its skeleton tells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, NamedTuple

from mlird.skeleton.code import Span
from mlird.skeleton.patterns import NOT_CODE, SYMBOL, VISIBILITIES
from mlird.skeleton.statements import SYMBOL_ENTRY, Heading, Skeleton, Statement, symbol_name
from mlird.text.regex import regex

_MENTION: Final = regex(f"@{SYMBOL}")
_REFERENCE: Final = regex(rf"(?<!:)@({SYMBOL})|{NOT_CODE.pattern}")


class Definition(NamedTuple):
    """An op that defines a symbol, or may hold some that do."""

    heading: Heading
    statement: Statement
    inner: list[Definition]


def definitions(skeleton: Skeleton, body: Span | None = None, is_table: bool = True) -> list[Definition]:
    """Those directly in a body, or at the top. The bodies of functions are not entered.

    Calls and branches name symbols just as declarations do. So an op with no body counts only if its symbol has a
    visibility, or it is the first to name that symbol in a body that holds no code.
    """
    found: list[Definition] = []
    doubtful: dict[str, Definition] = {}
    text = skeleton.text
    for statement in skeleton.statements(body):
        heading = skeleton.heading(statement)
        if heading is None or heading.has_results:
            is_table = is_table and (body is None or text[statement.start] not in "%^")
        elif statement.bodies:
            takes_values = text.find("%", statement.start, statement.bodies[0][0]) >= 0
            if heading.has_signature or not takes_values:
                found.append(Definition(heading, statement, inner_definitions(skeleton, statement, heading)))
        elif heading.symbol:
            before = text[statement.start : heading.symbol_span[0]]
            if before.startswith('"') or any(word.strip('"') in VISIBILITIES for word in before.split()):
                found.append(Definition(heading, statement, []))
            else:
                doubtful.setdefault(heading.symbol, Definition(heading, statement, []))
    if doubtful and is_table:
        taken = {each.heading.symbol for each in found}
        found += [each for symbol, each in doubtful.items() if symbol not in taken]
        found.sort(key=lambda each: each.statement.start)
    return found


def inner_definitions(skeleton: Skeleton, statement: Statement, heading: Heading) -> list[Definition]:
    if heading.has_signature:
        return []
    is_table = bool(heading.symbol) or heading.key[0] == "module"
    return [each for body in statement.bodies for each in definitions(skeleton, body, is_table)]


def flattened(found: list[Definition]) -> Iterator[Definition]:
    """In the order of the text."""
    pending = found[::-1]
    while pending:
        yield (each := pending.pop())
        pending += reversed(each.inner)


def definition_of(skeleton: Skeleton, symbol: str) -> Definition | None:
    if symbol not in skeleton.text:
        return None
    return next((each for each in flattened(definitions(skeleton)) if each.heading.symbol == symbol), None)


def first_mention(text: str, start: int, end: int) -> str | None:
    """With its `@`. For speed, this and `mentions` take an `@` in a string for a symbol's too."""
    found = _MENTION.search(text, start, end)
    return found and found[0]


def mentions(text: str, start: int, end: int) -> set[str]:
    """The symbols that a stretch of a compiler's output defines or names."""
    found = {*_MENTION.findall(text, start, end), *SYMBOL_ENTRY.findall(text, start, end)}
    return {symbol_name(each.removeprefix("@")) for each in found}


def symbols_named(text: str) -> list[str]:
    """Of `@a::@b`, only the first."""
    return [symbol_name(each) for each in _REFERENCE.findall(text) if each] if "@" in text else []
