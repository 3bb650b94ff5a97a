"""The names and symbols in one file, from its skeleton."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mlird.ir.attributes import name_text
from mlird.skeleton.chunks import Splitting
from mlird.skeleton.cleaning import with_line_feeds
from mlird.skeleton.code import without_comments
from mlird.skeleton.statements import Skeleton
from mlird.skeleton.symbols import definitions, flattened
from mlird.text.regex import regex
from mlird.workspace.languages import Language, language_of

_LARGEST_FILE = 8 << 20
_PER_SEARCH = 32_000
_MOST_SYMBOLS = 5_000
_NAME = regex(r"(?<![\w$.%@^-])[!#]?[A-Za-z_]\w*+(?:\.[\w.$]++|<[A-Za-z_]\w*+)", re.ASCII)
_BARE_OP = regex(r"(?:\n[ \t]*+| = )([a-z_]\w*+)(?![.$-])", re.ASCII)
_TOY_SYMBOL = regex(r"^[ \t]*+(?P<op>def|struct)[ \t]++(?P<name>\w++)", re.MULTILINE)
_RUN_LINE = regex(r"(?://|#)[ \t]*RUN:")


class Symbol(NamedTuple):
    name: str
    op: str
    line: int
    column: int
    has_signature: bool = False


class Entry(NamedTuple):
    stamp: tuple[int, int]
    names: Mapping[str, int]
    """Of ops, types and attributes, each with the first line of IR that has it; -1 if only comments have it."""
    symbols: Sequence[Symbol]
    is_test: bool


def read(path: Path) -> str:
    """Empty for a large file, which is a dump or holds weights."""
    return path.read_text("utf-8-sig", "replace") if path.stat().st_size <= _LARGEST_FILE else ""


def entry_of(path: Path, text: str, stamp: tuple[int, int] = (0, 0)) -> Entry:
    is_test, text = _RUN_LINE.search(text, 0, 1 << 16) is not None, with_line_feeds(text)
    if language_of(path.name) is Language.TOY:
        found = (
            (each.start("name"), each["name"], each["op"], each["op"] == "def") for each in _TOY_SYMBOL.finditer(text)
        )
        return Entry(stamp, {}, _located(text, found), is_test)
    code = without_comments(text)
    names = {_joined(name): -1 for name in _all_of(_NAME, text)}
    for name in _all_of(_NAME, code) | _all_of(_BARE_OP, code):
        names[_joined(name)] = code.count("\n", 0, _first(name, code))
    return Entry(stamp, names, _located(text, _symbols(text)), is_test)


def _all_of(pattern: re.Pattern[str], text: str) -> set[str]:
    """A search keeps every other thread waiting, so each takes only some lines."""
    found, start = set[str](), 0
    while start < len(text):
        end = text.find("\n", start + _PER_SEARCH)
        found.update(pattern.findall(text, start, end := len(text) if end < 0 else end))
        start = end
    return found


def _joined(name: str) -> str:
    """`#gpu<dim` is `#gpu.dim`."""
    return sys.intern(name.replace("<", "."))


def _first(name: str, code: str) -> int:
    position = code.find(name)
    while code[position + len(name) : position + len(name) + 1].replace("_", "a").isalnum():
        position = code.find(name, position + 1)
    return position


def _symbols(text: str) -> Iterator[tuple[int, str, str, bool]]:
    """Not those of a dump, which has each again and again."""
    for chunk in Splitting(at_files=True).chunks(text):
        if chunk.role.is_mlir and not chunk.banner:
            for heading, _, _ in flattened(definitions(Skeleton(chunk.clean(text[chunk.start : chunk.end])))):
                if heading.symbol:
                    name = f"@{name_text(heading.symbol)}"
                    yield chunk.start + heading.symbol_span[0], name, heading.name, heading.has_signature


def _located(text: str, found: Iterator[tuple[int, str, str, bool]]) -> list[Symbol]:
    symbols, line, position = [], 0, 0
    for offset, name, op, has_signature in islice(found, _MOST_SYMBOLS):
        line, position = line + text.count("\n", position, offset), offset
        symbols.append(Symbol(name, sys.intern(op), line, offset - text.rfind("\n", 0, offset) - 1, has_signature))
    return symbols
