"""Which definition a value name or a block name means. Nothing is stored for uses: each is looked up when asked."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ir.form import Kind
from mlird.ir.tree import Argument, Block, Op, Region, Value


def index_values(region: Region) -> None:
    """Builds the region's table of definitions afresh."""
    table: dict[str, Op | Argument] = {}
    guesses: list[Argument] = []
    count = 0
    for block in region.blocks:
        for argument in block.arguments:
            if argument.certain or block.label:
                table.setdefault(argument.name, argument)
                count += 1
            else:
                guesses.append(argument)
        for op in block.ops:
            results = len(op.form.result_counts)
            count += results
            if results == 1:
                table.setdefault(op.names[0], op)
            elif results:
                for name in op.names[:results]:
                    table.setdefault(name, op)
    region.duplicates = len(table) < count or bool(guesses and any(each.name in table for each in guesses))
    for argument in sorted(guesses, key=lambda each: each.tentative):
        table.setdefault(argument.name, argument)
    region.values = table


def index_within(body: Region) -> None:
    """Likewise for an op's only region, and all regions in it."""
    for op in body.op.walk():
        for region in op.regions:
            index_values(region)


def result_names(op: Op) -> list[str]:
    return op.names[: len(op.form.result_counts)]


def find_owner(op: Op, name: str) -> Op | Argument | None:
    """What defines the name for a use in the op's own text: the innermost region that has it wins."""
    block = op.block
    while block is not None:
        region = block.region
        found = region.values.get(name)
        if found is not None:
            if isinstance(found, Argument) and found.tentative:
                return _in_scope_at(region.op, name) or found
            return found
        block = region.op.block
    return None


def _in_scope_at(op: Op, name: str) -> Op | Argument | None:
    found = find_owner(op, name)
    if found is None or isinstance(found, Argument):
        return found
    assert found.block is not None
    user = ancestor_in(op, found.block.region)
    return found if user is not None and found.start < user.start else None


def ancestor_in(op: Op, region: Region) -> Op | None:
    """The op itself or the op around it that stands directly in the region."""
    while op.block is not None:
        if op.block.region is region:
            return op
        op = op.block.region.op
    return None


def value_named(op: Op, name: str, number: int = 0) -> Value | None:
    owner = find_owner(op, name)
    return None if owner is None else value_of(owner, name, number)


def value_of(owner: Op | Argument, name: str, number: int = 0) -> Value:
    return Value(owner, owner.slot if isinstance(owner, Argument) else owner.names.index(name), number)


def resolve(op: Op, slot: int) -> Value | None:
    """The value that the name in a slot defines or uses."""
    form, name = op.form, op.names[slot]
    if slot < len(form.result_counts):
        return Value(op, slot)
    argument = declared_argument(op, slot)
    if argument is None:
        return value_named(op, name, form.numbers.get(slot, 0) if form.numbers else 0)
    return meaning_of(op, argument)


def meaning_of(op: Op, argument: Argument) -> Value:
    """Of a name in the op's text that declares, or may declare, this argument."""
    name = argument.name
    owner = _in_scope_at(op, name) if argument.tentative else None
    if owner is None and not argument.certain and op.form.kind is Kind.OP:
        # An op's text may name its own argument again, as in a clause that refers to it.
        owner = argument.block.region.values.get(name)
        owner = owner if isinstance(owner, Argument) and owner.holder is op else None
    return value_of(owner or argument, name)


def declared_argument(op: Op, slot: int) -> Argument | None:
    """The argument that the name in a slot declares, or may declare."""
    return next((each for block in _declared_blocks(op) for each in block.arguments if each.slot == slot), None)


def declared_arguments(op: Op) -> dict[int, Argument]:
    """Likewise for all slots at once."""
    return {each.slot: each for block in reversed(_declared_blocks(op)) for each in block.arguments}


def _declared_blocks(op: Op) -> list[Block]:
    if op.form.kind is Kind.LABEL:
        return [op.block] if op.block else []
    return [region.blocks[0] for region in op.regions if region.blocks and not region.blocks[0].label]


def operand_value(op: Op, index: int) -> Value | None:
    slot, numbers = op.form.operands[index], op.form.numbers
    return value_named(op, op.names[slot], numbers.get(slot, 0) if numbers else 0)


def region_of(owner: Op | Argument) -> Region:
    assert owner.block is not None
    return owner.block.region


def enclosing_regions(op: Op) -> Iterator[Region]:
    """From the inside out, the regions whose values the op may name: up to the first isolated op."""
    block = op.block
    while block is not None:
        yield block.region
        holder = block.region.op
        block = None if holder.form.has_trait("IsIsolatedFromAbove") else holder.block


def block_named(region: Region, name: str) -> Block | None:
    if region.labels is None:
        region.labels = {}
        for block in reversed(region.blocks):
            if block.label is not None:
                region.labels[block.label.name] = block
    return region.labels.get(name)


def successors_of(block: Block) -> list[Block]:
    found = []
    if block.ops:
        last = block.ops[-1]
        for slot in last.form.successors:
            target = block_named(block.region, last.names[slot])
            if target is not None:
                found.append(target)
    return found


def branches_to_nowhere(region: Region) -> list[Op]:
    """The ops directly in it that name a block that it lacks."""
    found = []
    for block in region.blocks:
        for op in block.ops:
            for slot in op.form.successors:
                if block_named(region, op.names[slot]) is None:
                    found.append(op)
                    break
    return found
