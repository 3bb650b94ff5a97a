"""Weighs each near miss of an op's name against the rest of its file, of which a shared form can know nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mlird.ir.registry import Registry
from mlird.syntax.versions import unlisted_op
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity

_HABIT = 3
"""Nobody makes the same typo this often."""


def weigh_near_misses(buffer: Buffer, registry: Registry, found: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Takes all the diagnostics of a file. The errors on a name that it vouches for become one warning."""
    uses: dict[str, list[Diagnostic]] = defaultdict(list)
    outgrown: set[str] = set()
    for each in found:
        if each.code == "unknown-op" and each.severity is Severity.ERROR:
            uses[buffer.slice(each.start, each.end)].append(each)
        elif each.code == "unlisted-op":
            outgrown.add(buffer.slice(each.start, each.end).partition(".")[0])
    excused: set[int] = set()
    warnings: list[Diagnostic] = []
    for name, errors in uses.items():
        dialect = registry.dialect_of(name) if "." in name else None
        if dialect is None or errors[0].suggestion == f"transform.{name}":
            continue
        # Another op that a project's files lack shows that they are not the whole dialect.
        if len(errors) >= _HABIT or (dialect.name in outgrown and not dialect.bundled):
            note = unlisted_op(dialect, name, errors[0].suggestion)
            warnings.append(replace(errors[0], code=note.code, message=note.message, severity=note.severity))
            excused.update(map(id, errors))
    return [each for each in found if id(each) not in excused] + warnings
