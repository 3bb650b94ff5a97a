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
        order, tree, predecessors = _depth_first(region.blocks[0])
        parents = _immediate_dominators(tree, predecessors)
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


def _depth_first(entry: Block) -> tuple[list[Block], list[int], list[list[int]]]:
    """The reachable blocks in preorder; and by positions in that, whence each was reached and all its predecessors."""
    numbers: dict[Block, int] = {}
    tree: list[int] = []
    predecessors: list[list[int]] = []
    pending = [(entry, 0)]
    while pending:
        block, source = pending.pop()
        if block not in numbers:
            numbers[block] = len(tree)
            pending += [(target, len(tree)) for target in successors_of(block)]
            tree.append(source)
            predecessors.append([])
        predecessors[numbers[block]].append(source)
    return list(numbers), tree, predecessors


def _immediate_dominators(tree: list[int], predecessors: list[list[int]]) -> list[int]:
    """The algorithm of Lengauer and Tarjan, with path compression."""
    count = len(tree)
    semi, best, ancestor, dominator = list(range(count)), list(range(count)), [-1] * count, [0] * count
    waiting: list[list[int]] = [[] for _ in tree]

    def lowest(node: int) -> int:
        """The node with the least semidominator on the linked path up from this one."""
        path = [node]
        while ancestor[path[-1]] >= 0 and ancestor[ancestor[path[-1]]] >= 0:
            path.append(ancestor[path[-1]])
        for each in reversed(path[:-1]):
            above = ancestor[each]
            if semi[best[above]] < semi[best[each]]:
                best[each] = best[above]
            ancestor[each] = ancestor[above]
        return best[node]

    for node in range(count - 1, 0, -1):
        semi[node] = min(semi[lowest(source)] for source in predecessors[node])
        waiting[semi[node]].append(node)
        parent = ancestor[node] = tree[node]
        while waiting[parent]:
            other = waiting[parent].pop()
            dominator[other] = low if semi[low := lowest(other)] < semi[other] else parent
    for node in range(1, count):
        if dominator[node] != semi[node]:
            dominator[node] = dominator[dominator[node]]
    return dominator
