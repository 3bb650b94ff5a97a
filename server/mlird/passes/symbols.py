"""Finds a symbol that a section names and leaves out, as that of a function does with its callees."""

from __future__ import annotations

import re
from itertools import chain

from mlird.passes.dump import Dump
from mlird.passes.printed import SYMBOL, Extent
from mlird.passes.sections import Piece, Section
from mlird.skeleton.patterns import OPEN_STRING

_REFERENCE = re.compile(rf"{OPEN_STRING}|(?<!:)@({SYMBOL})")


def symbols_named(text: str) -> list[str]:
    """Of `@a::@b`, only the first."""
    return [each.strip('"') for each in _REFERENCE.findall(text) if each]


def last_sight(dump: Dump, section: Section, symbol: str) -> Piece | None:
    """The op that defines it in the nearest earlier section that shows it, or else in the nearest later one."""
    name = symbol.encode()
    escaped = re.escape(name)
    definition = re.compile(
        rb'\n( *+)(?:(?![\w.]*call)[\w.]++(?: \w++)*+ @"?%b"?(?![\w$.:-])|"[^\n]*?\bsym_name = "%b")'
        % (escaped, escaped)
    )
    for each in chain(reversed(dump.sections[: section.index]), dump.sections[section.index + 1 :]):
        piece, heading = each.piece, each.heading
        if piece is None or heading is None:
            continue
        if heading.symbol == symbol:
            return piece
        if heading.name.endswith("func") or name not in (text := dump.texts.of(each.index)):
            continue
        for found in definition.finditer(text, piece.start, piece.end):
            start = found.start() + 1
            holder = _innermost(dump.texts.inner(each.index), start)
            if holder and holder.start == start:
                return Piece(each.index, start, holder.end, -holder.indent)
            if not (holder and holder.heading.name.endswith("func")):
                return Piece(each.index, start, text.find(b"\n", start) + 1 or len(text), -len(found[1]))
    return None


def _innermost(extents: list[Extent], offset: int) -> Extent | None:
    outer = next((each for each in extents if each.start <= offset < each.end), None)
    return outer and (_innermost(outer.inner, offset) or outer)
