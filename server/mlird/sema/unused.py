"""Faded hints: results of pure ops that nothing uses, unused aliases, and unreachable blocks."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ir.form import ALIAS_MARKS, Kind
from mlird.ir.tree import Argument, Op, Tree
from mlird.sema.dominance import is_reachable
from mlird.sema.names import block_named, find_owner
from mlird.sema.problems import Problem
from mlird.text.diagnostics import Severity

LARGEST_CHUNK = 100_000
"""In characters. These hints need a pass over the whole chunk, and in generated files they are only noise."""


def find_unused(tree: Tree) -> Iterator[Problem]:
    ops = list(tree.root.walk())
    used: set[Op | Argument | None] = set()
    aliases: set[str] = set()
    for op in ops:
        form = op.form
        for name in op.names[len(form.result_counts) :]:
            used.add(find_owner(op, name))
        if form.marks:
            aliases.update(mark.value for mark in form.marks if mark.kind in ALIAS_MARKS)
    for op in ops:
        form = op.form
        if form.result_counts and op not in used and form.has_trait("Pure") and not op.regions:
            yield _hint("unused-value", f"'{op.names[0]}' is never used", op, 0)
        elif form.kind is Kind.ALIAS and form.name not in aliases and not form.broken:
            yield _hint("unused-alias", f"'{form.name}' is never used", op)
        elif form.kind is Kind.LABEL and _is_unreachable(op):
            yield _hint("unreachable-block", f"no path leads to '{form.name}'", op)


def _is_unreachable(label: Op) -> bool:
    assert label.block is not None
    region = label.block.region
    owner = region.op.form
    if owner.definition is None or owner.broken or label.form.broken or is_reachable(label.block):
        return False
    # A branch with a misspelled target may have been meant for this block.
    targets = (name for block in region.blocks for op in block.ops[-1:] for name in op.successors)
    return all(block_named(region, target) for target in targets)


def _hint(code: str, message: str, op: Op, slot: int | None = None) -> Problem:
    return Problem(code, message, op, slot, severity=Severity.HINT)
