"""Finds a record's text in a `.td` file, of which TableGen tells only the line."""

from __future__ import annotations

import re
from pathlib import Path

from mlird.ods.records import Record
from mlird.ods.salvage import Failure, statement_around
from mlird.text.regex import regex

_FORMAT = regex(rb'\bassemblyFormat\s*=\s*(?:\[\{|")?')
_PART = regex(r"\$\w+|`[^`]*`|[\w-]+|\S")


def failure_in_format(record: Record, offset: int, message: str) -> Failure | None:
    """At an offset of the record's format. At its `def`, if the format comes from a class."""
    path, line = record.location()
    if path is None:
        return None
    source = _read(path)
    start = sum(len(each) + 1 for each in source.split(b"\n")[:line])
    statement = statement_around(source, start)
    if statement and (found := _FORMAT.search(source, start, statement[1])):
        start = _offset_of(record.text("assemblyFormat"), offset, source[: statement[1]], found.end()) or found.start()
    return Failure(str(path), source.count(b"\n", 0, start), start - source.rfind(b"\n", 0, start) - 1, message)


def _offset_of(text: str, offset: int, source: bytes, start: int) -> int | None:
    """Follows the text part by part, since its source may have escapes, or join several strings."""
    for part in _PART.finditer(text):
        start = source.find(part[0].encode(), start)
        if start < 0:
            return None
        if offset < part.end():
            return start
        start += len(part[0].encode())
    return start


def line_of_record(path: Path, record: str, mnemonic: str, last_known: int) -> int:
    """Where a definition is now. Its file may have changed, or broken, since it was imported."""
    lines = _read(path).split(b"\n")
    for clue in (rf"\bdef\s+{re.escape(record)}\b" if record else None, f'"{re.escape(mnemonic)}"'):
        pattern = clue and re.compile(clue.encode())
        if pattern and (found := [number for number, line in enumerate(lines) if pattern.search(line)]):
            return min(found, key=lambda number: abs(number - last_known))
    return last_known


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
