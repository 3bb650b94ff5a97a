"""After a re-parse, checks the new ops and those old ones whose verdict may have changed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum

from mlird.ir.form import Kind
from mlird.ir.tree import Argument, Block, Op, Region, start_of
from mlird.sema.checker import Checker
from mlird.sema.context import TABLE_HEADER
from mlird.sema.mentions import ops_naming
from mlird.sema.names import branches_to_nowhere, index_values, result_names
from mlird.sema.symbols import symbol_name, symbols_in, update_symbols
from mlird.sema.value_checks import is_sealed, outer_scopes
from mlird.syntax.reparse import Change
from mlird.text.buffer import Buffer


class _Flow(Enum):
    """How an edit has changed the branches among the blocks that can be reached."""

    SAME = "same"
    LESS = "less"
    """Some are gone, which can cost no definition its dominance."""
    OTHER = "other"


def recheck(checker: Checker, buffer: Buffer, change: Change) -> list[tuple[int, int]]:
    """Gives the spans of text whose structure or meaning may have changed."""
    block, region, (start, end) = change.block, change.block.region, change.span()
    removed, added = _members(change.removed, change.removed_blocks), _members(change.added, change.added_blocks)
    old_body, body = _spared_body(change)
    neighbours = block.ops[max(change.index - 1, 0) : change.index]
    changed_names, changed_labels = _update_names(change, removed, added)
    checker.forget(removed, old_body)
    for op in removed:
        op.block = None
    update_symbols(region, removed, added)
    _forget_suggestions(checker, removed, added)

    named = changed_labels - {""}
    branches = list(ops_naming(buffer, checker.tree, [_span_of(region)], named)) if named else []
    if "" in changed_labels:
        # A label with no name may be the one that any branch lacks.
        branches = [*branches, *branches_to_nowhere(region)]
    flow = _update_flow(change, neighbours, any(op.form.successors for op in branches))
    outer = outer_scopes(region)
    checker.add_ops(block, change.added, outer, body)
    for each in change.added_blocks:
        checker.add_block(each, outer)

    stale, spans = {*neighbours, *branches, *_with_dead_references(checker)}, [(start, end)]
    if old_body and body:
        stale.update(checker.problems, checker.watchers.get(TABLE_HEADER, ()))
        if _is_sound(old_body.op) and _is_sound(body.op):
            spans = [(start, body.offset), (body.offset + body.width - 1, end)]
        else:
            stale.update(body.blocks[0].ops, *checker.watchers.values())
    rebound = _users(checker, buffer, region, changed_names) if changed_names else []
    stale.update(rebound)
    if flow is not _Flow.SAME:
        rebound = [region.op]
        stale.update(checker.problems, checker.with_doubtful_names(region) if flow is _Flow.OTHER else ())
    for op in (*removed, *added):
        for name in _defined_names(op):
            stale.update(checker.watchers.get(name, ()))
        if (symbol := symbol_name(op)) is not None:
            stale.update(checker.watchers.get(f"@{symbol}", ()), symbols_in(region).get(symbol, ()))
    stale.update((region.op, *region.op.ancestors()))
    for op in stale.difference(added):
        if op.block is not None:
            checker.ops_checked += 1
            checker.check(op)
    return spans + [(op.offset, op.offset + op.width) for op in (*rebound, *branches)]


def _members(ops: Sequence[Op], blocks: Sequence[Block]) -> list[Op]:
    return [*ops, *(op for block in blocks for op in (block.label, *block.ops) if op)]


def _span_of(region: Region) -> tuple[int, int]:
    return region.offset, region.offset + region.width


def _update_flow(change: Change, neighbours: list[Op], is_changed_label_named: bool) -> _Flow:
    block, region = change.block, change.block.region
    old, new = change.removed_blocks, change.added_blocks
    ends_block = change.index + len(change.added) == len(block.ops)
    exits = [(_targets(neighbours + change.removed), _targets(neighbours + change.added))] if ends_block else []
    is_comparable = True
    if old or new:
        reached = {each.label.name: each for each in old if each.label and each.first >= 0}
        heirs = {each.label.name: each for each in reversed(new) if each.label and each.label.name in reached}
        has_several = min(len(region.blocks), len(region.blocks) - len(new) + len(old)) > 1
        is_comparable = region.is_numbered and has_several and not is_changed_label_named and len(heirs) == len(reached)
        for name, heir in heirs.items():
            heir.first, heir.past = reached[name].first, reached[name].past
            exits.append((_targets(reached[name].ops), _targets(heir.ops)))
    if is_comparable and all(before == after for before, after in exits):
        return _Flow.SAME
    region.is_numbered = False
    return _Flow.LESS if is_comparable and all({*before} >= {*after} for before, after in exits) else _Flow.OTHER


def _update_names(change: Change, removed: list[Op], added: list[Op]) -> tuple[set[str], set[str]]:
    """Updates the region's tables, and gives the values and labels that mean something else now."""
    region = change.block.region
    _update_values(region, removed, added)
    if change.removed_blocks or change.added_blocks:
        _update_labels(change)
        before, after = (_meanings_in(change.block, ops) for ops in (removed, added))
    else:
        before, after = _meanings(removed), _meanings(added)
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    return {name for name in changed if name.startswith("%")}, {name for name in changed if not name.startswith("%")}


def _update_labels(change: Change) -> None:
    """Where two blocks have one name, the table is built afresh."""
    region, labels = change.block.region, change.block.region.labels
    count = len(region.blocks) - (region.blocks[0].label is None)
    if labels is not None and len(labels) == count - len(change.added_blocks) + len(change.removed_blocks):
        for block in change.removed_blocks:
            del labels[block.label.name if block.label else ""]
        labels.update((block.label.name, block) for block in change.added_blocks if block.label)
        if len(labels) == count:
            return
    region.labels = None


def _meanings_in(first: Block, members: Sequence[Op]) -> Mapping[str, object]:
    """Of labels, arguments and results, for which it counts too in which block they stand."""
    meanings: dict[str, list[object]] = {}
    for op in members:
        assert op.block is not None
        home = None if op.block is first or op.block.label is None else op.block.label.name
        if op.form.kind is Kind.LABEL:
            types = op.block.argument_types, op.form.broken
            found: Mapping[str, object] = {op.name: types} | dict.fromkeys(_defined_names(op), (types, tuple(op.names)))
        else:
            found = _meanings([op])
        for name, meaning in found.items():
            meanings.setdefault(name, []).append((home, meaning))
    return meanings


def _defined_names(op: Op) -> list[str]:
    return [name for name in op.names if name[0] == "%"] if op.form.kind is Kind.LABEL else result_names(op)


def _spared_body(change: Change) -> tuple[Region, Region] | tuple[None, None]:
    """The old and the new region of a module whose own text has changed, if it has the same ops and sees no values."""
    old, new = ([op for op in ops if _is_module(op)] for ops in (change.removed, change.added))
    if (
        not (change.removed_blocks or change.added_blocks)
        and len(old) == len(new) == 1
        and old[0].form.definition is new[0].form.definition
    ):
        before, after = old[0].regions[0], new[0].regions[0]
        is_same = before.blocks[0].ops is after.blocks[0].ops and not after.blocks[0].arguments
        if is_same and not (before.values or change.block.region.values or outer_scopes(change.block.region)):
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
    if old != new or any(op.regions or op.form.kind is Kind.LABEL for op in (*removed, *added)):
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
    # Which ops look out of an unread body is not known.
    functions = [op for op in functions if op.regions[0].unread is None]
    for op in sorted(functions, key=start_of):
        ranges.append((start, origin + op.start + op.regions[0].start))
        start = ranges[-1][1] + op.regions[0].width
    ranges.append((start, origin + region.width))
    inside = [op for op in checker.looking_out if not names.isdisjoint(op.names)] if functions else []
    return [*ops_naming(buffer, checker.tree, ranges, names), *inside]


def _targets(ops: Sequence[Op]) -> list[str]:
    return ops[-1].successors if ops else []


def _update_values(region: Region, removed: Sequence[Op], added: Sequence[Op]) -> None:
    """Where two values have one name, the table is built afresh."""
    table = region.values
    if not region.duplicates:
        for name, _ in _definitions(removed):
            del table[name]
        for name, owner in _definitions(added):
            region.duplicates = region.duplicates or name in table
            table[name] = owner
    if region.duplicates:
        index_values(region)


def _definitions(members: Sequence[Op]) -> Iterator[tuple[str, Op | Argument]]:
    for op in members:
        if op.form.kind is Kind.LABEL and op.block:
            yield from ((argument.name, argument) for argument in op.block.arguments)
        else:
            yield from ((name, op) for name in result_names(op))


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
    holds = checker.tree.holds
    return [
        op
        for op, problems in checker.problems.items()
        if not all(holds(note.op) for problem in problems for note in problem.notes)
    ]
