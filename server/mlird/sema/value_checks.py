"""Checks an op's value names: each use against its definition, and each definition against earlier ones."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ir.equality import differ
from mlird.ir.form import Kind
from mlird.ir.tree import Argument, Block, Op, Region, Value
from mlird.ir.types import Type
from mlird.sema.dominance import dominates, is_ordered
from mlird.sema.names import enclosing_regions, find_owner, region_of, value_of
from mlird.sema.problems import Note, Problem
from mlird.text.plurals import counted

Table = dict[str, Op | Argument]
Scope = tuple[Table, Block | None, int]
"""The values of a region, the block that the op is nested in there (None past an isolated op), and where."""


def is_sealed(region: Region) -> bool:
    """It is a function's body or may be one, so the names outside it matter only to ops that are `looking_out`."""
    form = region.op.form
    return form.symbol is not None and (
        not form.certain or (form.has_trait("IsIsolatedFromAbove") and not form.generic)
    )


def is_looking_out(op: Op) -> bool:
    """Whether a name in its text may mean something beyond the nearest sealed region around it."""
    for name in op.names[len(op.form.result_counts) :]:
        block = op.block if name[0] == "%" else None
        while block is not None:
            region = block.region
            owner = region.values.get(name)
            if isinstance(owner, Op) or (owner is not None and not owner.tentative):
                break
            if is_sealed(region):
                return True
            block = region.op.block
    return False


def outer_scopes(block: Block) -> list[Scope]:
    scopes: list[Scope] = []
    region, holder, isolated = block.region, block.region.op, False
    while holder.block is not None:
        isolated = isolated or holder.form.has_trait("IsIsolatedFromAbove") or is_sealed(region)
        region = holder.block.region
        if region.values:
            scopes.append((region.values, None if isolated else holder.block, holder.start))
        holder = region.op
    return scopes


def names_are_plainly_fine(op: Op, table: Table, outer: list[Scope]) -> bool:
    """A quick test for the usual case: one new name, and operands of the right type from earlier in their block."""
    form, names = op.form, op.names
    if form.numbers:
        return False
    expected_types, position = form.operand_types, 0
    for slot in form.operands:
        name, expected = names[slot], expected_types[position]
        position += 1  # noqa: SIM113 (mypyc compiles this to less than `enumerate`)
        owner, home, before = table.get(name), op.block, op.start
        if owner is None:
            for values, home, before in outer:  # noqa: B007
                if (owner := values.get(name)) is not None:
                    break
            else:
                return False
        if isinstance(owner, Op):
            if owner.block is not home or owner.start >= before:
                return False
            types = owner.form.result_types
            if expected is not None and (len(types) != 1 or types[0] is not expected):
                return False
        elif owner.block is not home or owner.tentative or (expected is not None and owner.type is not expected):
            return False
    if not form.result_counts:
        return True
    name = names[0]
    for values, _, _ in outer:
        if name in values:
            return False
    return len(form.result_counts) == 1 and table[name] is op


def check_uses(op: Op) -> Iterator[Problem]:
    form = op.form
    for slot, expected in zip(form.operands, form.operand_types, strict=True):
        if problem := _check_use(op, slot, expected):
            yield problem


def check_results(op: Op) -> Iterator[Problem]:
    assert op.block is not None
    for slot in range(len(op.form.result_counts)):
        name = op.names[slot]
        first = op.block.region.values.get(name, op)
        if first is not op or op.names.index(name) != slot:
            yield _redefinition(op, slot, first)
        elif outer := _visible_outside(op, name):
            yield _redefinition(op, slot, outer)


def check_arguments(op: Op) -> Iterator[Problem]:
    """Those that the text of the op or label declares."""
    assert op.block is not None
    blocks = [op.block] if op.form.kind is Kind.LABEL else [region.blocks[0] for region in op.regions if region.blocks]
    for block in blocks:
        for argument in block.arguments if block.label in (None, op) else ():
            first = block.region.values[argument.name]
            if first is not argument:
                yield _redefinition(op, argument.slot, first)
            elif outer := _visible_outside(argument, argument.name):
                yield _redefinition(op, argument.slot, outer)


def _check_use(op: Op, slot: int, expected: Type | None) -> Problem | None:
    name, numbers = op.names[slot], op.form.numbers
    owner = find_owner(op, name)
    if owner is None:
        scope = [*enclosing_regions(op)][-1]
        return Problem("undefined-value", f"no value '{name}' is defined here", op, slot, cause=(scope, name))
    value = value_of(owner, name, numbers.get(slot, 0) if numbers else 0)
    if isinstance(owner, Argument) and not owner.certain:
        return None
    if value.number >= value.count and not value.holder.form.broken:
        message = f"'{name}' stands for {counted(value.count, 'value')}, so there is no '{name}#{value.number}'"
        return _use_problem("result-number", message, op, slot, value, None)
    if differ(expected, value.type):
        spelled = f"{name}#{value.number}" if value.count > 1 else name
        message = f"'{spelled}' has type {value.type}, but is used here as {expected}"
        return _use_problem("type-mismatch", message, op, slot, value, None)
    return _check_availability(op, slot, value)


def _check_availability(op: Op, slot: int, value: Value) -> Problem | None:
    region, user, name = region_of(value.owner), op, value.name
    while user.block is not None and user.block.region is not region:
        inner = user.block.region
        user = inner.op
        # Some syntax declares arguments with the names of its operands, and so may any that we can't read.
        is_passed_in = name in inner.values or not user.form.certain
        if user.form.has_trait("IsIsolatedFromAbove") and inner.closed and not is_passed_in:
            message = f"'{name}' is defined outside '{user.name}', which can't use values from above"
            return _use_problem("isolated-value", message, op, slot, value, user)
    if not is_ordered(region) or dominates(value.owner, user):
        return None
    if value.owner is user:
        message = f"'{name}' is used by the op that defines it"
    elif value.owner.block is user.block:
        message = f"'{name}' is used before it is defined"
    else:
        message = f"'{name}' is not defined on every path to this use"
    return _use_problem("dominance", message, op, slot, value, None)


def _use_problem(code: str, message: str, op: Op, slot: int, value: Value, detail: object) -> Problem:
    note = Note(value.holder, value.slot, f"'{value.name}' is defined here")
    return Problem(code, message, op, slot, [note], cause=(code, value.holder, value.slot, detail))


def _visible_outside(owner: Op | Argument, name: str) -> Op | Argument | None:
    """An earlier definition in a region around this one's, where MLIR certainly allows no shadowing."""
    region = region_of(owner)
    while (holder := region.op).block is not None:
        form = holder.form
        if not form.certain or not region.closed or (form.has_trait("IsIsolatedFromAbove") and not form.generic):
            return None
        region = holder.block.region
        found = region.values.get(name)
        if isinstance(found, Argument):
            return found if found.certain and found.block.start <= holder.start else None
        if found is not None and found.start < holder.start:
            return found
    return None


def _redefinition(op: Op, slot: int, first: Op | Argument) -> Problem:
    name = op.names[slot]
    earlier = value_of(first, name)
    note = Note(earlier.holder, earlier.slot, f"'{name}' is first defined here")
    return Problem("redefined-value", f"'{name}' is already defined", op, slot, [note])
