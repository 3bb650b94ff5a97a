"""After a re-parse, checks the new ops and those old ones whose verdict may have changed."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.tree import Op, Region, start_of
from mlird.sema.checker import Checker
from mlird.sema.context import TABLE_HEADER
from mlird.sema.mentions import ops_naming
from mlird.sema.names import index_values, result_names
from mlird.sema.symbols import symbol_name, symbols_in, update_symbols
from mlird.sema.value_checks import is_sealed, outer_scopes
from mlird.syntax.reparse import Change
from mlird.text.buffer import Buffer


def recheck(checker: Checker, buffer: Buffer, change: Change) -> list[tuple[int, int]]:
    """Gives the stretches of text whose structure or meaning may have changed."""
    block, removed, added = change.block, change.removed, change.added
    region, (start, end) = block.region, change.stretch()
    old_body, body = _spared_body(change)
    checker.forget(removed, old_body)
    for op in removed:
        op.block = None
    changed_names = _update_values(region, removed, added)
    update_symbols(region, removed, added)
    _forget_suggestions(checker, removed, added)

    after = change.index + len(added)
    neighbours = block.ops[max(change.index - 1, 0) : change.index]
    flow_changed = after == len(block.ops) and _targets(neighbours + removed) != _targets(neighbours + added)
    if flow_changed:
        region.dominance = None
    checker.add_ops(block, added, body)

    stale, stretches = {*neighbours, *_with_dead_references(checker)}, [(start, end)]
    if old_body and body:
        stale.update(checker.problems, checker.watchers.get(TABLE_HEADER, ()))
        if _is_sound(old_body.op) and _is_sound(body.op):
            stretches = [(start, body.offset), (body.offset + body.width - 1, end)]
        else:
            stale.update(body.blocks[0].ops, *checker.watchers.values())
    if flow_changed:
        rebound = [region.op]
        stale.update(region.op.walk())
    else:
        rebound = _users(checker, buffer, region, changed_names) if changed_names else []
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
    return stretches + [(op.offset, op.offset + op.width) for op in rebound]


def _spared_body(change: Change) -> tuple[Region, Region] | tuple[None, None]:
    """The old and the new region of a module whose own text has changed, if it has the same ops and sees no values."""
    old, new = ([op for op in ops if _is_module(op)] for ops in (change.removed, change.added))
    if len(old) == len(new) == 1 and old[0].form.definition is new[0].form.definition:
        before, after = old[0].regions[0], new[0].regions[0]
        is_same = before.blocks[0].ops is after.blocks[0].ops and not after.blocks[0].arguments
        if is_same and not (before.values or change.block.region.values or outer_scopes(change.block)):
            return before, after
    return None, None


def _is_module(op: Op) -> bool:
    is_table = op.form.definition is not None and "SymbolTable" in op.form.definition.traits
    return is_table and len(op.regions) == 1 and len(op.regions[0].blocks) == 1 and not op.regions[0].blocks[0].label


def _is_sound(op: Op) -> bool:
    return op.form.certain and not (op.form.broken or op.form.generic)


def _forget_suggestions(checker: Checker, removed: Sequence[Op], added: Sequence[Op]) -> None:
    """Those that may have been chosen among other names."""
    old, new = ([name for op in ops if (name := symbol_name(op))] for ops in (removed, added))
    if old != new or any(op.regions for op in (*removed, *added)):
        checker.suggestions.clear()
    elif list(map(result_names, removed)) != list(map(result_names, added)):
        checker.suggestions = {place: name for place, name in checker.suggestions.items() if not _is_value(*place)}


def _is_value(op: Op, part: object) -> bool:
    return isinstance(part, int) and op.names[part][0] == "%"


def _users(checker: Checker, buffer: Buffer, region: Region, names: set[str]) -> list[Op]:
    """The ops within the region that spell one of the names. In a function, only those that may mean it."""
    start = origin = region.offset
    ranges = []
    functions = [op for ops in symbols_in(region).values() for op in ops if op.regions and is_sealed(op.regions[0])]
    for op in sorted(functions, key=start_of):
        ranges.append((start, origin + op.start + op.regions[0].start))
        start = ranges[-1][1] + op.regions[0].width
    ranges.append((start, origin + region.width))
    inside = [op for op in checker.looking_out if not names.isdisjoint(op.names)] if functions else []
    return [*ops_naming(buffer, checker.tree, ranges, names), *inside]


def _targets(ops: Sequence[Op]) -> list[str]:
    return ops[-1].successors if ops else []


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
    root = checker.tree.root

    def is_dead(op: Op) -> bool:
        while op.block is not None:
            op = op.block.region.op
        return op is not root

    return [
        op
        for op, problems in checker.problems.items()
        if any(is_dead(note.op) for problem in problems for note in problem.notes)
    ]
