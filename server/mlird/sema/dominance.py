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
    intervals = _intervals(target.region)
    if target not in intervals:
        return True
    return source in intervals and intervals[source][0] <= intervals[target][0] < intervals[source][1]


def is_reachable(block: Block) -> bool:
    return block is block.region.blocks[0] or block in _intervals(block.region)


def _intervals(region: Region) -> dict[Block, tuple[int, int]]:
    """Numbers the reachable blocks so that each one's interval holds the numbers of those that it dominates."""
    if region.dominance is None:
        order, predecessors = _reverse_postorder(region.blocks[0])
        parents = _immediate_dominators(order, predecessors)
        sizes = [1] * len(order)
        for index in range(len(order) - 1, 0, -1):
            sizes[parents[index]] += sizes[index]
        starts, free = [0] * len(order), [1] * len(order)
        for index in range(1, len(order)):
            starts[index] = free[parents[index]]
            free[parents[index]] += sizes[index]
            free[index] = starts[index] + 1
        region.dominance = {block: (starts[n], starts[n] + sizes[n]) for n, block in enumerate(order)}
    return region.dominance


def _reverse_postorder(entry: Block) -> tuple[list[Block], dict[Block, list[Block]]]:
    order: list[Block] = []
    predecessors: dict[Block, list[Block]] = {entry: []}
    stack = [(entry, iter(successors_of(entry)))]
    while stack:
        block, pending = stack[-1]
        target = next(pending, None)
        if target is None:
            order.append(stack.pop()[0])
            continue
        if target not in predecessors:
            stack.append((target, iter(successors_of(target))))
        predecessors.setdefault(target, []).append(block)
    return order[::-1], predecessors


def _immediate_dominators(order: list[Block], predecessors: dict[Block, list[Block]]) -> list[int]:
    """The iterative algorithm of Cooper, Harvey and Kennedy, over positions in `order`."""
    position = {block: index for index, block in enumerate(order)}
    parents = [0] + [-1] * (len(order) - 1)
    changed = True
    while changed:
        changed = False
        for index in range(1, len(order)):
            common, *others = (n for block in predecessors[order[index]] if parents[n := position[block]] >= 0)
            for other in others:
                while common != other:
                    common, other = (parents[common], other) if common > other else (common, parents[other])
            changed = changed or parents[index] != common
            parents[index] = common
    return parents
