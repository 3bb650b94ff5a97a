"""Where an op or an argument came from: `loc(...)`."""

from __future__ import annotations

from mlird.ir.form import MarkKind
from mlird.skeleton.patterns import SUFFIX_ID
from mlird.syntax.pretty_locations import optional_pretty_location
from mlird.syntax.scanner import Scanner
from mlird.syntax.terms import Terms
from mlird.text.regex import regex

_LOCATION_ALIAS = regex(rf"#(?![^\s,)\]>]*[.<]){SUFFIX_ID}")
_PLACE = r'"([^"\\\r\n]*+)":([0-9]{1,9}+):([0-9]{1,9}+)(?: to [0-9]{0,9}+:[0-9]{1,9}+)?+'
_USUAL = regex(rf"loc\((#[A-Za-z_][A-Za-z0-9_]*+|{_PLACE})\)")
_PRINTED_PLACE = regex(rf"{_PLACE}(?=[),\]]| at )")


def optional_location(p: Scanner, terms: Terms) -> str | None:
    """`loc(...)`; gives what is inside."""
    if match := p.take(_USUAL):
        body, start = match[1], match.start(1)
        if body[0] == "#":
            p.mark(MarkKind.LOCATION_ALIAS, start, start + len(body), body)
        else:
            p.mark(MarkKind.FILE, start, start + len(body), (match[2], int(match[3]), int(match[4])))
        return body
    if not p.text.startswith("loc(", p.pos):
        pretty = None if p.peek() in ",:=){}" else optional_pretty_location(p)
        if pretty is not None or not p.at("loc"):
            return pretty
    p.expect("loc")
    p.expect("(")
    start = p.pos
    _location(p, terms)
    body = p.text[start : p.end]
    p.expect(")")
    return body


def _location(p: Scanner, terms: Terms) -> None:
    p.descend()
    start = p.pos
    if match := p.take(_LOCATION_ALIAS):
        p.mark(MarkKind.LOCATION_ALIAS, start, p.end, match[0])
    elif p.at("#"):
        terms.attribute()
    elif match := p.take(_PRINTED_PLACE):
        p.mark(MarkKind.FILE, start, p.end, (match[1], int(match[2]), int(match[3])))
    elif p.at('"'):
        _file_or_name_location(p, terms)
    elif p.accept("callsite"):
        p.expect("(")
        _location(p, terms)
        p.expect("at")
        _location(p, terms)
        p.expect(")")
    elif p.accept("fused"):
        if p.accept("<"):
            terms.attribute()
            p.expect(">")
        p.bracketed("[", lambda: _location(p, terms))
    elif not p.accept("unknown"):
        p.expected("a location")
    p.depth -= 1


def _file_or_name_location(p: Scanner, terms: Terms) -> None:
    """`"file":line:column to line:column`, of which the later parts are optional, or `"name"(location)`."""
    start, name = p.pos, p.string()
    if p.accept(":"):
        line, column = _line_or_column(p), 1
        if p.accept(":"):
            column = _line_or_column(p)
            if p.accept("to"):
                if not p.at(":"):
                    _line_or_column(p)
                p.expect(":")
                _line_or_column(p)
        p.mark(MarkKind.FILE, start, p.end, (name, line, column))
    elif p.accept("("):
        _location(p, terms)
        p.expect(")")


def _line_or_column(p: Scanner) -> int:
    return p.integer_between(0, 2**32 - 1, "a line or a column")
