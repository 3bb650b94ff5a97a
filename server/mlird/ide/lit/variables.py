"""Navigates, renames and completes FileCheck's variables."""

from __future__ import annotations

import re

from mlird.directives.table import Directives
from mlird.directives.variables import Place, definitions_of, occurrences_of, visible_at
from mlird.ide.markdown import code_block, inline_code, paragraphs, shorten
from mlird.ide.results import (
    CompletionItem,
    CompletionKind,
    Completions,
    Hover,
    Reference,
    RenameTarget,
    Span,
    TextEdit,
)
from mlird.text.diagnostics import Refusal
from mlird.text.regex import regex

_OPEN_VARIABLE = regex(r"\[\[(?:#[^\]:]*?)?(\$?\w*)\Z")
_REST_OF_NAME = regex(r"\w*")


def place_at(table: Directives, offset: int) -> Place | None:
    index = table.index_at(offset)
    if index is None or (check := table.rows[index].check) is None:
        return None
    column = offset - table.start_of(index)
    return next((Place(index, each) for each in check.variables if each.start <= column <= each.end), None)


def definition(table: Directives, place: Place) -> list[Span]:
    return [_span(table, each) for each in definitions_of(table.script, table.checks, place)]


def references(table: Directives, place: Place) -> list[Reference]:
    found = occurrences_of(table.script, table.checks, place)
    return [Reference(*_span(table, each), each.variable.is_definition) for each in found]


def hover(table: Directives, place: Place) -> Hover:
    name, parts = place.variable.name, []
    for each in definitions_of(table.script, table.checks, place)[:3]:
        line = table.buffer.line_of(table.start_of(each.row)) + 1
        parts += [f"Captured on line {line}:", code_block(shorten(table.rows[each.row].text.strip(), 300))]
    is_given = any(name in dict(call.defines) for call in table.script.calls)
    origin = "A RUN line defines it with `-D`." if is_given else None if parts else "No earlier directive defines it."
    title = f"{'Numeric FileCheck' if place.variable.is_numeric else 'FileCheck'} variable {inline_code(name)}"
    return Hover(*_span(table, place), paragraphs(title, *parts, origin))


def prepare_rename(table: Directives, place: Place) -> RenameTarget:
    name, span = place.variable.name, _span(table, place)
    if not definitions_of(table.script, table.checks, place):
        raise Refusal(f"no directive defines '{name}', so it can't be renamed", *span)
    return RenameTarget(*span, name)


def rename(table: Directives, place: Place, new_name: str) -> list[TextEdit]:
    from mlird.directives.patterns import NAME

    old, span = prepare_rename(table, place).placeholder, _span(table, place)
    new = f"${new_name.removeprefix('$')}" if old[0] == "$" else new_name
    if not re.fullmatch(NAME, new, re.ASCII):
        raise Refusal(
            f"'{new}' is not a valid variable name: that is a letter or '_', then letters, digits or '_'", *span
        )
    checks = table.checks
    places = occurrences_of(table.script, checks, place)
    # Either variable could capture the uses of the other, from the first place to the next label after the last.
    labels = (row for row in range(places[-1].row + 1, len(checks)) if (each := checks[row]) and each.suffix == "LABEL")
    for row in range(places[0].row, len(checks) if new[0] == "$" else next(labels, len(checks))):
        if new != old and (check := checks[row]) and any(each.name == new for each in check.variables):
            line = table.buffer.line_of(table.start_of(row)) + 1
            raise Refusal(f"'{new}' is already a variable on line {line}", *span)
    return [TextEdit(*_span(table, each), new) for each in places]


def completion(table: Directives, index: int, offset: int) -> Completions | None:
    """None outside `[[`."""
    text, column = table.rows[index].text, offset - table.start_of(index)
    typed = _OPEN_VARIABLE.search(text, 0, column)
    if typed is None:
        return None
    items = [
        CompletionItem(each.variable.name, CompletionKind.VARIABLE, shorten(table.rows[each.row].text.strip(), 120))
        for each in visible_at(table.script, table.checks, index, column)
    ]
    given = sorted({name for call in table.script.calls for name, _ in call.defines})
    items += [CompletionItem(name, CompletionKind.CONSTANT, "from -D") for name in given]
    rest = len(_REST_OF_NAME.match(text, column)[0])  # type: ignore[index]
    return Completions(offset - len(typed[1]), offset + rest, items)


def _span(table: Directives, place: Place) -> Span:
    base = table.start_of(place.row)
    return Span(base + place.variable.start, base + place.variable.end)
