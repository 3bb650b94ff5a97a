"""Where each type and attribute stands in an op's own text, whether or not its syntax is known."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from mlird.ir.attributes import Attribute, TypeAttr
from mlird.ir.tree import Op
from mlird.ir.types import Type
from mlird.skeleton.patterns import BARE_ID, NAME
from mlird.syntax.aliases import AliasScope
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import ParseError, Unsupported
from mlird.text.regex import regex
from mlird.view.operations import View

_TOKEN: Final = regex(rf"{NAME}(?:#[0-9]++)?+|{BARE_ID}|->|.", re.DOTALL)


class Written(NamedTuple):
    """The offsets count in the view's text."""

    start: int
    end: int
    value: Type | Attribute
    key: str | None = None
    """For an entry of a dictionary."""


def parser_of(view: View) -> DialectParser:
    """Of types and attributes, anywhere in its text."""
    source = view.viewer.library.source
    return DialectParser(view.text, source.with_aliases(AliasScope(view.tree.aliases, len(view.text))))


def written_parts(view: View, op: Op) -> Iterator[Written]:
    """The outermost ones, in order; of a dictionary, its entries. A location is none of them."""
    start, end = view.span(op)
    position, p = start + op.place(op.form.name_end), parser_of(view)
    bodies = sorted((start + each.start, start + each.start + each.width) for each in op.regions if each.width)
    for stop, resume in [*bodies, (end, end)]:
        p.advance(position)
        while p.pos < stop:
            yield from _parts_here(p, stop)
        position = resume


def _parts_here(p: DialectParser, stop: int) -> list[Written]:
    start, found = p.pos, list[Written]()
    try:
        if p.at("{"):
            p.entries(lambda key, value, first: found.append(Written(min(first, p.end), p.end, value, key)))
        elif p.at("loc"):
            p.optional_location()
        elif not p.at("(") and not p.at("[") and p.at_attribute():
            value = p.attribute()
            found.append(Written(start, p.end, value.value if isinstance(value, TypeAttr) else value))
    except (ParseError, Unsupported):
        p.depth, p.end = 0, start
    if start < p.end <= stop:
        return found
    token = _TOKEN.match(p.text, start)
    assert token is not None
    p.advance(token.end())
    return []
