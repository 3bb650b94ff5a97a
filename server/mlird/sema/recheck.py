"""After a re-parse, checks the new ops and those old ones whose verdict may have changed."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.tree import Op, Region
from mlird.sema.checker import Checker
from mlird.sema.mentions import ops_naming
from mlird.sema.names import index_values, result_names
from mlird.sema.symbols import symbol_name, symbols_in, update_symbols
from mlird.syntax.reparse import Change
from mlird.text.buffer import Buffer

_MOST_NAMES_SEARCHED = 40


def recheck(checker: Checker, buffer: Buffer, change: Change) -> list[Op]:
    """Also gives the old ops in whose text a name may mean something else now."""
    block, removed, added = change.block, change.removed, change.added
    region = block.region
    checker.forget(removed)
    for op in removed:
        op.block = None
    changed_names = _update_values(region, removed, added)
    update_symbols(region, removed, added)

    after = change.index + len(added)
    neighbours = block.ops[max(change.index - 1, 0) : change.index]
    flow_changed = after == len(block.ops) and _targets(neighbours + removed) != _targets(neighbours + added)
    if flow_changed:
        region.dominance = None
    checker.add_ops(block, added)

    stale = {*neighbours, *_with_dead_references(checker)}
    if flow_changed or len(changed_names) > _MOST_NAMES_SEARCHED:
        rebound = [region.op]
        stale.update(region.op.walk())
    else:
        rebound = list(ops_naming(buffer, checker.unit, region, changed_names)) if changed_names else []
        stale.update(rebound)
    for op in (*removed, *added):
        for name in result_names(op):
            stale.update(checker.watchers.get(name, ()))
        if (symbol := symbol_name(op)) is not None:
            stale.update(checker.watchers.get(f"@{symbol}", ()), symbols_in(region).get(symbol, ()))
    stale.update((region.op, *region.op.ancestors()))
    for op in stale.difference(added):
        if op.block is not None:
            checker.ops_checked += 1
            checker.check(op)
    return rebound


def _targets(ops: Sequence[Op]) -> list[str]:
    return [mark.value for mark in ops[-1].form.successors] if ops else []


def _update_values(region: Region, removed: Sequence[Op], added: Sequence[Op]) -> set[str]:
    """Updates the region's table, and gives the names that mean something else now to ops outside the run."""
    before, after = _meanings(removed), _meanings(added)
    table = region.values
    if not region.duplicates:
        for name in before:
            del table[name]
        for op in added:
            for name in result_names(op):
                region.duplicates = region.duplicates or name in table
                table[name] = op
    if region.duplicates:
        index_values(region)
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def _meanings(ops: Sequence[Op]) -> dict[str, object]:
    """All that a use of each result depends on. The run is contiguous, so no outside op sees its order change."""
    meanings: dict[str, object] = {}
    for op in ops:
        form = op.form
        for slot, name in enumerate(result_names(op)):
            types = tuple(form.result_types) if form.certain else None
            meanings.setdefault(name, (slot, form.result_counts, types, form.broken))
    return meanings


def _with_dead_references(checker: Checker) -> list[Op]:
    """The ops whose problems point at an op that the edit has removed."""
    root = checker.unit.root

    def is_dead(op: Op) -> bool:
        while op.block is not None:
            op = op.block.region.op
        return op is not root

    return [
        op
        for op, problems in checker.problems.items()
        if any(is_dead(note.op) for problem in problems for note in problem.notes)
    ]
