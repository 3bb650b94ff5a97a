"""A directive's pattern as a row of pieces, each with its place in the directive's line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from mlird.directives.patterns import NAME, read_pattern, regex_in
from mlird.directives.regexes import Atom, Invalid, atoms_of
from mlird.directives.rows import Check
from mlird.directives.script import Call

TOKEN = re.compile(r"\w+|[ \t]+|.")

_VARIABLE = re.compile(rf"\[\[#?\s*({NAME})\s*(:|\]\]$)")
_CHARACTER = re.compile(r"(\.|\[.*\]|\\?.)([*+]?)")
_NUMBER = re.compile(r"-?(?:0x)?[0-9a-fA-F]+")


class Kind(Enum):
    TEXT = auto()
    """A word, a run of blanks or one other character."""
    USE = auto()
    OPEN = auto()
    """The start of a regular expression, with the name of the variable that it defines, if any."""
    CLOSE = auto()
    CHARACTER = auto()
    """One of a class."""
    RUN = auto()
    """Any number of characters of a class."""
    REGEX = auto()
    LINE_START = auto()
    LINE_END = auto()


class Piece(NamedTuple):
    kind: Kind
    start: int
    end: int
    text: str = ""
    """What it matches, or the name of its variable."""
    regex: re.Pattern[str] = re.compile("")
    is_quoted: bool = False
    """It stands inside a regular expression."""


def pieces_of(check: Check, line: str, call: Call) -> list[Piece] | None:
    """`line` may differ from the check's own in its pattern. None if FileCheck would refuse that."""
    check = replace(check, faults=())
    read_pattern(check, line)
    if check.faults:
        return None
    is_strict, is_whole = "strict-whitespace" in call.flags, "match-full-lines" in call.flags
    start, end = len(line) - len(line[check.end :].lstrip(" \t")), len(line.rstrip(" \t"))
    if is_strict and is_whole:
        start, end = check.end, len(line)
    pieces, position = list[Piece](), start
    try:
        for low, high in [*check.blocks, (end, end)]:
            pieces += _tokens(line[position:low], range(position, low + 1), is_strict)
            pieces += _block(line, low, high, check.is_python, is_strict) if low < high else ()
            position = high
    except (Invalid, re.error):
        return None
    if is_whole:
        blanks = re.compile("" if is_strict else " *")
        return [Piece(Kind.LINE_START, start, start, "", blanks), *pieces, Piece(Kind.LINE_END, end, end, "", blanks)]
    return pieces


def _tokens(text: str, places: Sequence[int], is_strict: bool, is_quoted: bool = False) -> Iterator[Piece]:
    for token in TOKEN.finditer(text):
        matched = " " if token[0][0] in " \t" and not is_strict else token[0]
        yield Piece(Kind.TEXT, places[token.start()], places[token.end()], matched, is_quoted=is_quoted)


def _block(line: str, start: int, end: int, is_python: bool, is_strict: bool) -> Iterator[Piece]:
    variable = _VARIABLE.match(line[start:end])
    name = variable[1] if variable else ""
    if variable and variable[2] != ":":
        yield Piece(Kind.USE, start, end, name)
        return
    span = regex_in(line, start, end)
    low, high = span or (end, end)
    yield Piece(Kind.OPEN, start, low, name)
    if span:
        yield from _regex(atoms_of(line[low:high], is_python), low, is_strict)
    else:
        # An expression is not worked out: any number will do.
        yield Piece(Kind.REGEX, end, end, regex=_NUMBER, is_quoted=True)
    yield Piece(Kind.CLOSE, high, end, name, is_quoted=True)


def _regex(atoms: Sequence[Atom], base: int, is_strict: bool) -> Iterator[Piece]:
    plain: list[Atom] = []
    for atom in [*atoms, None]:
        if atom and atom.literal:
            plain.append(atom)
            continue
        if plain:
            places = [*(base + each.start for each in plain), base + plain[-1].end]
            yield from _tokens("".join(each.literal for each in plain), places, is_strict, is_quoted=True)
            plain = []
        if atom:
            for kind, regex in _steps(atom.python):
                yield Piece(kind, base + atom.start, base + atom.end, "", re.compile(regex, re.MULTILINE), True)


def _steps(python: str) -> list[tuple[Kind, str]]:
    if python in ("^", "$"):
        return [(Kind.LINE_START if python == "^" else Kind.LINE_END, "")]
    if not (single := _CHARACTER.fullmatch(python)):
        return [(Kind.REGEX, python)]
    one, run = (Kind.CHARACTER, single[1]), (Kind.RUN, f"{single[1]}*")
    return {"": [one], "*": [run], "+": [one, run]}[single[2]]
