"""The names and symbols in all of a project's files, from a scan of their text. It may be used from any thread."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mlird.workspace.analysis import Language, language_of
from mlird.workspace.survey import sources_in

_LARGEST_FILE = 8 << 20
_MOST_SYMBOLS = 5_000
_COMMENT = re.compile(r"//[^\n]*+")
_NAME = re.compile(r"(?<![\w$.%@^-])[!#]?[A-Za-z_]\w*+(?:\.[\w.$]++|<[A-Za-z_]\w*+)", re.ASCII)
_BARE_OP = re.compile(r"(?:\n[ \t]*+| = )([a-z_]++)(?![\w.<$-])", re.ASCII)
_SYMBOL = re.compile(
    r'^[ \t]*+(?:(?P<op>(?![\w.]*(?:call|launch|store|include))[\w.]++)(?: "?\w++"?)*+ (?P<name>@[\w$.]++)(?!::)'
    r'|"(?P<generic>[\w.]++)"\([^\n]*?\bsym_name = (?P<quoted>"[^"\n]++"))',
    re.MULTILINE,
)
_TOY_SYMBOL = re.compile(r"^[ \t]*+(?P<op>def|struct)[ \t]++(?P<name>\w++)", re.MULTILINE)
_RUN_LINE = re.compile(r"(?://|#)[ \t]*RUN:")


class Symbol(NamedTuple):
    name: str
    op: str
    line: int
    column: int


class Entry(NamedTuple):
    stamp: tuple[int, int]
    names: Mapping[str, int]
    """Of ops, types and attributes, each with the first line of IR that has it; -1 if only comments have it."""
    symbols: Sequence[Symbol]
    is_test: bool


class Index:
    def __init__(self) -> None:
        self.entries: Mapping[Path, Entry] = {}
        """Replaced as a whole, so it can be read with no lock."""
        self._lock = threading.Lock()

    def refresh(self, roots: Sequence[Path], stop: threading.Event) -> Mapping[Path, Entry]:
        """Scans the files that are new or have changed."""
        with self._lock:
            entries = {}
            for path in (Path(each) for root in roots for each in sources_in(str(root))):
                if stop.is_set():
                    return self.entries
                try:
                    status = os.stat(path)
                    stamp, known = (status.st_mtime_ns, status.st_size), self.entries.get(path)
                    entries[path] = known if known and known.stamp == stamp else entry_of(path, read(path), stamp)
                except OSError:
                    continue
            self.entries = entries
            return entries


def read(path: Path) -> str:
    """Empty for a large file, which is a dump or holds weights."""
    return path.read_text("utf-8-sig", "replace") if path.stat().st_size <= _LARGEST_FILE else ""


def entry_of(path: Path, text: str, stamp: tuple[int, int] = (0, 0)) -> Entry:
    is_test = _RUN_LINE.search(text, 0, 1 << 16) is not None
    if language_of(path.name) is Language.TOY:
        return Entry(stamp, {}, list(_symbols(_TOY_SYMBOL, text)), is_test)
    code = _COMMENT.sub("", text)
    names = {_joined(name): -1 for name in set(_NAME.findall(text))}
    for name in {*_NAME.findall(code), *_BARE_OP.findall(code)}:
        names[_joined(name)] = code.count("\n", 0, _first(name, code))
    symbols = [] if "IR Dump" in text else list(_symbols(_SYMBOL, text))
    return Entry(stamp, names, symbols, is_test)


def _joined(name: str) -> str:
    """`#gpu<dim` is `#gpu.dim`."""
    return sys.intern(name.replace("<", "."))


def _first(name: str, code: str) -> int:
    position = code.find(name)
    while code[position + len(name) : position + len(name) + 1].replace("_", "a").isalnum():
        position = code.find(name, position + 1)
    return position


def _symbols(pattern: re.Pattern[str], text: str) -> Iterator[Symbol]:
    line = position = 0
    for _, match in zip(range(_MOST_SYMBOLS), pattern.finditer(text), strict=False):
        line, position = line + text.count("\n", position, match.start()), match.start()
        is_custom = match["name"] is not None
        name = match["name"] if is_custom else f"@{match['quoted'][1:-1]}"
        column = match.start("name" if is_custom else "quoted") - position
        yield Symbol(name, sys.intern(match["op"] or match["generic"]), line, column)
