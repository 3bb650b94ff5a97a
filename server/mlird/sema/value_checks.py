"""Checks an op's value names: each use against its definition, and each definition against earlier ones."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ir.equality import differ
from mlird.ir.form import Kind
from mlird.ir.tree import Argument, Block, Op, Region, Value
from mlird.ir.types import Type
from mlird.sema.dominance import block_dominates, dominates, is_ordered
from mlird.sema.names import enclosing_regions, find_owner, region_of, value_of
from mlird.sema.problems import Note, Problem
from mlird.text.plurals import counted

Table = dict[str, Op | Argument]


class Scope:
    """The values of a region, the block that an op is nested in there (None past an isolated op), and where."""

    __slots__ = ("block", "start", "values")

    def __init__(self, values: Table, block: Block | None, start: int) -> None:
        self.values, self.block, self.start = values, block, start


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


def outer_scopes(region: Region) -> list[Scope]:
    scopes: list[Scope] = []
    holder, isolated = region.op, False
    while holder.block is not None:
        isolated = isolated or holder.form.has_trait("IsIsolatedFromAbove") or is_sealed(region)
        region = holder.block.region
        if region.values:
            scopes.append(Scope(region.values, None if isolated else holder.block, holder.start))
        holder = region.op
    return scopes


def names_are_plainly_fine(op: Op, table: Table, outer: list[Scope]) -> bool:
    """A quick test for the usual case: new names, and operands of the right type that dominate the op."""
    form, names = op.form, op.names
    expected_types, numbers, position = form.operand_types, form.numbers, 0
    for slot in form.operands:
        name, expected = names[slot], expected_types[position]
        number = 0 if numbers is None else numbers.get(slot, 0)
        position += 1  # noqa: SIM113 (mypyc compiles this to less than `enumerate`)
        owner, home, before = table.get(name), op.block, op.start
        if owner is None:
            for scope in outer:
                owner = scope.values.get(name)
                if owner is not None:
                    home, before = scope.block, scope.start
                    break
        if isinstance(owner, Op):
            source, counts = owner.block, owner.form.result_counts
            if source is home and owner.start >= before:
                return False
            if number and (len(counts) > 1 or number >= counts[0]):
                return False
            if expected is not None:
                types = owner.form.result_types
                if len(counts) > 1 or len(types) <= number or types[number] is not expected:
                    return False
        elif owner is None or number or owner.tentative or (expected is not None and owner.type is not expected):
            return False
        else:
            source = owner.block
        if source is not home and (source is None or home is None or not block_dominates(source, home)):
            return False
    for slot in range(len(form.result_counts)):
        name = names[slot]
        for scope in outer:
            if name in scope.values:
                return False
        if table[name] is not op or (slot and names.index(name) != slot):
            return False
    return True


def arguments_are_plainly_fine(block: Block, outer: list[Scope]) -> bool:
    table = block.region.values
    for argument in block.arguments:
        if table[argument.name] is not argument:
            return False
        for scope in outer:
            if argument.name in scope.values:
                return False
    return True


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


def check_arguments(op: Op, found: list[Problem]) -> None:
    """Those that the text of the op or label declares."""
    assert op.block is not None
    blocks = [op.block] if op.form.kind is Kind.LABEL else [region.blocks[0] for region in op.regions if region.blocks]
    for block in blocks:
        for argument in block.arguments if block.label is None or block.label is op else []:
            first = block.region.values[argument.name]
            if first is not argument:
                found.append(_redefinition(op, argument.slot, first))
            elif outer := _visible_outside(argument, argument.name):
                found.append(_redefinition(op, argument.slot, outer))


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
