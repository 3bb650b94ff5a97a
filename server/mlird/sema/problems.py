"""A fault found on an op. It points at parts of ops, not at offsets, so it stays right when text moves."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from mlird.ir.form import Finding, Mark
from mlird.ir.tree import Op, Region
from mlird.text.diagnostics import Severity

Part = int | Mark | None
"""The value name in a slot, a mark, or the op's own name."""

_OF_OTHER_VERSIONS = frozenset({"unlisted-op", "unlisted-syntax", "generic-only"})


class Note(NamedTuple):
    op: Op
    part: Part
    message: str


class Problem(NamedTuple):
    code: str
    message: str
    op: Op
    part: Part | Region = None
    """A region stands for the place where its `}` is missing."""
    notes: Sequence[Note] = ()
    severity: Severity = Severity.ERROR
    suggestion: str | None = None
    cause: Hashable | None = None
    """Problems with one cause come from one mistake, and are shown as one."""


def version_note_key(problem: Problem) -> Hashable | None:
    """Of a remark that some text may be another version's. A file gets one for each key, at its first place."""
    if problem.code not in _OF_OTHER_VERSIONS or problem.severity is Severity.ERROR:
        return None
    name = problem.op.name
    return problem.code, problem.severity, name if f"'{name}'" in problem.message else problem.message


def problem_of(op: Op, finding: Finding) -> Problem:
    form = op.form
    slot = None
    if finding.operand is not None and finding.operand < len(form.operands):
        slot = form.operands[finding.operand]
    elif finding.result is not None and form.result_counts:
        slot = 0
        while slot + 1 < len(form.result_counts) and sum(form.result_counts[: slot + 1]) <= finding.result:
            slot += 1
    return Problem(finding.code, finding.message, op, slot, (), finding.severity, finding.suggestion)
