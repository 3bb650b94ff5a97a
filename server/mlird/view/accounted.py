"""The regions of an op as a compiler's account gives them."""

from __future__ import annotations

from mlird.ir.tree import Argument, Block, Op, Region
from mlird.sema.accounts import Account, Body
from mlird.sema.names import index_values


def accounted_regions(op: Op, account: Account) -> list[Region]:
    """Copies of those in the tree, which hold the same ops, with their true arguments and what the text leaves out."""
    return [_region(op, account, body) for body in account.bodies or ()]


def _region(op: Op, account: Account, body: Body) -> Region:
    assert op.block is not None
    written = None if body.written is None else op.regions[body.written]
    region = Region(written.setting, written.start) if written else Region(op.block.region.setting)
    region.op, region.width = op, written.width if written else 0
    if body.implied is None:
        return region
    for original in written.blocks if written else [Block(region)]:
        block = Block(region, original.label)
        block.ops = list(original.ops)
        block.arguments = (
            original.arguments if original.label else [_parameter(op, account, block, s) for s in body.slots]
        )
        region.blocks.append(block)
    last = region.blocks[-1]
    last.ops += [Op(form, form.names, region.width, 0, last) for form in body.implied]
    index_values(region)
    return region


def _parameter(op: Op, account: Account, block: Block, slot: int) -> Argument:
    argument = Argument(op.names[slot], slot, account.parameters[slot].type)
    argument.block, argument.holder = block, op
    return argument
