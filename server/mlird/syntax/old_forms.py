"""Knows text of other versions by the entries of `old_forms.toml`, and names today's form of it."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mlird.ir.form import Finding, Form
from mlird.ir.registry import Registry
from mlird.ir.types import ShapedType
from mlird.text.diagnostics import Severity

_REACH = 2_000


class _Entry(NamedTuple):
    match: str
    today: str
    edits: Sequence[Sequence[str]] = ()
    results: int | None = None
    is_error: bool = False
    is_other: bool = False


def has_old_form(name: str) -> bool:
    """`name` is an op's, or a type's or an attribute's with its sigil."""
    return name in _entries()


def judge_old_text(
    registry: Registry, name: str, text: str, start: int, results: int = 0
) -> tuple[int, Finding] | None:
    """If the text at `start`, which begins with `name`, has a form that is gone: its end, and what to say."""
    for entry in _entries().get(name, ()):
        match = re.compile(entry.match).match(text, start, start + _REACH)
        dialect = match and registry.dialect(name.lstrip("!#").partition(".")[0])
        if match is None or dialect is None or not dialect.bundled or entry.results not in (None, results):
            continue
        mended = match[0]
        for pattern, replacement in entry.edits:
            mended = re.sub(pattern, replacement, mended)
        message = f"this is an older form of '{name}'; {dialect.origin} writes '{entry.today}'"
        if entry.is_other:
            message = f"only other versions have this form of '{name}', so it is not verified; "
            message += f"{dialect.origin} needs {entry.today}"
        severity = Severity.ERROR if entry.is_error else Severity.WARNING
        code = "syntax" if entry.is_error else "unlisted-syntax"
        return match.end(), Finding(
            code, message, severity=severity, suggestion=mended if entry.edits else None, is_certain=True
        )
    return None


def reshaped_form(form: Form) -> str | None:
    """For an op that has the operands and attributes of an older version: how it is written today."""
    row = _data()["reshaped"].get(form.name) if form.certain and form.definition and form.definition.bundled else None
    if row is None or len(form.operands) not in row["operands"] or len(form.result_types) != 1:
        return None
    is_old = "has" in row or all(isinstance(each, ShapedType) for each in form.operand_types)
    is_old = is_old and form.attributes.keys() >= {*row.get("has", ())} and row.get("lacks") not in form.attributes
    return str(row["today"]) if is_old else None


def with_todays_form(form: Form, findings: Sequence[Finding]) -> Sequence[Finding]:
    """An older form is one fault, however many ways it differs."""
    today = reshaped_form(form)
    if today is None:
        return findings
    return [replace(findings[0], message=f"{findings[0].message}; this is an older form, and MLIR 22 has {today}")]


def new_name_of(registry: Registry, op: str) -> str | None:
    """Of an op that has only been renamed."""
    new = _data()["renamed"].get(op)
    return new if isinstance(new, str) and registry.op(new) else None


@cache
def _data() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("old_forms.toml").read_text("utf-8"))


@cache
def _entries() -> Mapping[str, Sequence[_Entry]]:
    changed = _data()["changed"].items()
    return {name: [_Entry(**row) for row in rows] for names, rows in changed for name in names.split()}
