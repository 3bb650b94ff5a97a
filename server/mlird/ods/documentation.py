"""Reads what the user's installed `.td` files say about a bundled op, type or attribute. It runs nothing."""

from __future__ import annotations

import os
import re
from functools import cache, lru_cache
from pathlib import Path
from textwrap import dedent

from mlird.ir.definitions import Documentation, OpDef, ParametricDef
from mlird.ods.upstream import mlir_include_folders
from mlird.text.regex import regex

_RECORD = regex(r"def\s+(\w+)\s*:")
_TEXT = r'"(?:[^"\\\n]|\\.)*+"|\[\{.*?\}\]'
_TOKEN = regex(rf"let\s+(summary|description)\s*=((?:\s*#?\s*(?:{_TEXT}))+)|{_TEXT}|//[^\n]*|[{{}};]", re.DOTALL)


def documentation_of(definition: OpDef | ParametricDef) -> Documentation | None:
    """A project's definition brings its own. None for a bundled one whose file is not installed."""
    if definition.documentation is not None:
        return definition.documentation
    path = _installed(definition.source) if definition.source else None
    return _read(path, definition.record, definition.name.partition(".")[2]) if path else None


@cache
def _installed(source: str) -> Path | None:
    candidates = [Path(source)] if os.path.isabs(source) else [folder / source for folder in mlir_include_folders()]
    return next(filter(os.path.isfile, candidates), None)


@lru_cache(maxsize=8)
def _indexed(path: Path) -> tuple[str, dict[str, int]]:
    """The text of a file, and where each record in it starts."""
    text = path.read_text(encoding="utf-8", errors="replace")
    return text, {match[1]: match.start() for match in _RECORD.finditer(text)}


def _read(path: Path, record: str, mnemonic: str) -> Documentation | None:
    try:
        text, starts = _indexed(path)
    except OSError:
        return None
    fields = _fields(text, starts[record]) if record in starts else {}
    # A loop or a multiclass makes up the record's name, and leaves only the mnemonic to look for.
    start = starts[record] if record in starts else max(text.find(f'"{mnemonic}"'), 0)
    summary = " ".join(fields.get("summary", "").split())
    return Documentation(summary, fields.get("description", ""), str(path), text.count("\n", 0, start))


def _fields(text: str, start: int) -> dict[str, str]:
    """The summary and the description that the record at `start` sets itself."""
    fields, depth = {}, 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if token[1]:
            parts = re.findall(_TEXT, token[2], re.DOTALL)
            fields[token[1]] = "".join(part[2:-2] if part[0] == "[" else _unquoted(part) for part in parts)
        elif depth <= 0 and token[0] in ("}", ";"):
            break
    return {key: unindented(value) for key, value in fields.items()}


def unindented(text: str) -> str:
    """The contents of a `[{ ... }]`, whose first line may start right at the bracket."""
    first, _, rest = text.replace("\r\n", "\n").partition("\n")
    return f"{first.strip()}\n{dedent(rest)}".strip()


def _unquoted(literal: str) -> str:
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], literal[1:-1])
