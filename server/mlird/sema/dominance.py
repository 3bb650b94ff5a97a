"""Whether a definition is available at a use."""

from __future__ import annotations

from mlird.ir.tree import Argument, Block, Op, Region
from mlird.sema.names import successors_of


def is_ordered(region: Region) -> bool:
    """Whether it is certain that values here must be defined before they are used."""
    if len(region.blocks) > 1:
        return not region.op.form.broken
    form = region.op.form
    if form.definition is None or form.broken or region.op.block is None:
        return False
    return form.definition.traits.isdisjoint(("HasOnlyGraphRegion", "RegionKindInterface"))


def dominates(owner: Op | Argument, user: Op) -> bool:
    """Both stand directly in one ordered region. Everything dominates an unreachable block."""
    source, target = owner.block, user.block
    assert source is not None and target is not None
    if source is target:
        return isinstance(owner, Argument) or owner.start < user.start or not is_reachable(target)
    return block_dominates(source, target)


def block_dominates(source: Block, target: Block) -> bool:
    if not target.region.is_numbered:
        _number(target.region)
    return target.first < 0 or (source.first <= target.first < source.past)


def is_reachable(block: Block) -> bool:
    region = block.region
    if block is not region.blocks[0] and not region.is_numbered:
        _number(region)
    return block is region.blocks[0] or block.first >= 0


def _number(region: Region) -> None:
    """Numbers the reachable blocks so that each one's interval holds the numbers of those that it dominates."""
    for block in region.blocks:
        block.first = block.past = -1
    order, tree, predecessors = _depth_first(region.blocks[0])
    parents = _immediate_dominators(tree, predecessors)
    sizes = [1] * len(order)
    for index in range(len(order) - 1, 0, -1):
        sizes[parents[index]] += sizes[index]
    free = [1] * len(order)
    for index, block in enumerate(order):
        block.first = free[parents[index]] if index else 0
        block.past = block.first + sizes[index]
        if index:
            free[parents[index]] += sizes[index]
            free[index] = block.first + 1
    region.is_numbered = True


def _depth_first(entry: Block) -> tuple[list[Block], list[int], list[list[int]]]:
    """The reachable blocks in preorder; and by positions in that, whence each was reached and all its predecessors."""
    order: list[Block] = []
    tree: list[int] = []
    predecessors: list[list[int]] = []
    pending, sources = [entry], [0]
    while pending:
        block, source = pending.pop(), sources.pop()
        if block.first < 0:
            block.first = len(order)
            for target in successors_of(block):
                pending.append(target)
                sources.append(block.first)
            order.append(block)
            tree.append(source)
            predecessors.append([source])
        else:
            predecessors[block.first].append(source)
    return order, tree, predecessors


def _immediate_dominators(tree: list[int], predecessors: list[list[int]]) -> list[int]:
    """By semidominators and nearest common ancestors, with path compression."""
    count = len(tree)
    semi, least, ancestor, dominator = list(range(count)), list(range(count)), tree.copy(), tree.copy()
    path: list[int] = []
    for node in range(count - 1, 0, -1):
        for source in predecessors[node]:
            # The nodes after this one are linked to their ancestors already.
            top = source
            while top > node and ancestor[top] > node:
                path.append(top)
                top = ancestor[top]
            while path:
                below = path.pop()
                least[below], ancestor[below] = min(least[below], least[top]), ancestor[top]
                top = below
            semi[node] = min(semi[node], least[source])
        least[node] = semi[node]
    for node in range(1, count):
        while dominator[node] > semi[node]:
            dominator[node] = dominator[dominator[node]]
    return dominator
