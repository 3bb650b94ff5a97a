"""The `{-# ... #-}` section of a file, which holds resources such as a model's weights."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from mlird.skeleton.patterns import BARE_ID
from mlird.syntax.literals import LONG_LITERAL
from mlird.syntax.scanner import ParseError, Scanner
from mlird.text.regex import regex
from mlird.text.spelling import nearest

OPENER = "{-#"

_SECTIONS = ("dialect_resources", "external_resources")
_WORD = regex(BARE_ID)
_HEX_DIGITS = regex(r"[0-9a-fA-F]*+")
_ALIGNMENT_DIGITS = 8


class Resource(NamedTuple):
    section: str
    owner: str
    key: str
    start: int
    end: int
    """Of `key: value`."""
    key_end: int
    value_start: int

    def moved(self, by: int) -> Resource:
        return self._replace(
            start=self.start + by, end=self.end + by, key_end=self.key_end + by, value_start=self.value_start + by
        )


def resources_at(text: str, start: int) -> tuple[list[Resource], int] | None:
    """Those of the section that starts here, and its end. None if it has a syntax error."""
    p = Scanner(text)
    p.advance(start + len(OPENER))
    try:
        return read_metadata(p), p.end
    except ParseError:
        return None


def read_metadata(p: Scanner) -> list[Resource]:
    """`section: { owner: { key: value, ... }, ... }, ... #-}`"""
    found: list[Resource] = []
    if not p.at("#-}"):
        p.separated(lambda: _section(p, found))
    p.expect("#-}")
    return found


def _section(p: Scanner, found: list[Resource]) -> None:
    start, name = p.pos, _word(p, "'dialect_resources' or 'external_resources'")
    if name not in _SECTIONS:
        message = f"there is no section '{name}'; resources stand in 'dialect_resources' or 'external_resources'"
        p.report(start, p.end, "syntax", message, suggestion=nearest(name, _SECTIONS))

    def group() -> None:
        owner = _word(p, "the name of a dialect or a tool")
        _entries(p, lambda: found.append(_resource(p, name, owner)))

    _entries(p, group)


def _word(p: Scanner, what: str) -> str:
    return (p.take(_WORD) or p.expected(what))[0]


def _entries(p: Scanner, entry: Callable[[], None]) -> None:
    p.expect(":")
    p.bracketed("{", entry)


def _resource(p: Scanner, section: str, owner: str) -> Resource:
    first, key = p.pos, p.string() if p.at('"') else _word(p, "a key")
    key_end = p.end
    p.expect(":")
    value_start = p.pos
    if section == "dialect_resources" and owner == "builtin":
        start, end = p.skip_string()
        if problem := _blob_problem(p.text, start, end):
            p.report(start - 1, min(end + 1, start + 2 + _ALIGNMENT_DIGITS), "invalid-literal", problem)
    elif not p.optional_keyword(("true", "false")):
        p.skip_string()
    return Resource(section, owner, key, first, p.end, key_end, value_start)


def _blob_problem(text: str, start: int, end: int) -> str | None:
    first, last = start + 2, min(end, start + LONG_LITERAL)
    if not text.startswith("0x", start) or (end - start) % 2 or not _HEX_DIGITS.fullmatch(text, first, last):
        return "a resource must be '0x' and pairs of hexadecimal digits"
    if end - first < _ALIGNMENT_DIGITS:
        return "a resource must start with four bytes that give its alignment"
    alignment = int.from_bytes(bytes.fromhex(text[first : first + _ALIGNMENT_DIGITS]), "little")
    if alignment & (alignment - 1):
        return f"the first four bytes of a resource give its alignment, and {alignment} is no power of two"
    return None
