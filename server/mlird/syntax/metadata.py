"""The `{-# ... #-}` section of a file, which holds resources such as a model's weights."""

from __future__ import annotations

import re
from collections.abc import Callable

from mlird.skeleton.patterns import BARE_ID
from mlird.syntax.literals import LONG_LITERAL
from mlird.syntax.scanner import Scanner
from mlird.text.spelling import nearest

_SECTIONS = ("dialect_resources", "external_resources")
_WORD = re.compile(BARE_ID)
_HEX_DIGITS = re.compile(r"[0-9a-fA-F]*+")
_ALIGNMENT_DIGITS = 8


def read_metadata(p: Scanner) -> None:
    """`section: { owner: { key: value, ... }, ... }, ... #-}`"""
    if not p.at("#-}"):
        p.separated(lambda: _section(p))
    p.expect("#-}")


def _section(p: Scanner) -> None:
    start, name = p.pos, _word(p, "'dialect_resources' or 'external_resources'")
    if name not in _SECTIONS:
        message = f"there is no section '{name}'; resources stand in 'dialect_resources' or 'external_resources'"
        p.report(start, p.end, "syntax", message, suggestion=nearest(name, _SECTIONS))

    def group() -> None:
        owner = _word(p, "the name of a dialect or a tool")
        _entries(p, lambda: _resource(p, name == "dialect_resources" and owner == "builtin"))

    _entries(p, group)


def _word(p: Scanner, what: str) -> str:
    return (p.take(_WORD) or p.expected(what))[0]


def _entries(p: Scanner, entry: Callable[[], None]) -> None:
    p.expect(":")
    p.bracketed("{", entry)


def _resource(p: Scanner, is_blob: bool) -> None:
    p.string() if p.at('"') else _word(p, "a key")
    p.expect(":")
    if is_blob:
        start, end = p.skip_string()
        if problem := _blob_problem(p.text, start, end):
            p.report(start - 1, min(end + 1, start + 2 + _ALIGNMENT_DIGITS), "invalid-literal", problem)
    elif not p.optional_keyword(("true", "false")):
        p.skip_string()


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
