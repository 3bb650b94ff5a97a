"""The graph of a region's blocks."""

from __future__ import annotations

from mlird.cutting.program import Program, arguments_of
from mlird.ir.tree import Block, Op
from mlird.overview.captions import op_title, value_lines
from mlird.overview.focus import scope_of
from mlird.overview.graphs import Edge, Extent, Graph, Node, grow, hidden, neighbourhood
from mlird.sema.names import successors_of
from mlird.text.diagnostics import Refusal
from mlird.text.plurals import counted

_MOST_OPS = 4


def blocks_around(program: Program, op: Op, extent: Extent | None) -> Graph:
    """Of the innermost region that has several, or else of the function. With no extent, all of them."""
    focus = _block_at(program, op)
    region = focus.region
    after = {block: successors_of(block) for block in region.blocks}
    before: dict[Block, list[Block]] = {block: [] for block in region.blocks}
    for block, targets in after.items():
        for target in targets:
            before[target].append(block)
    shown = dict.fromkeys(region.blocks)
    if extent and len(shown) > (extent.most or 0):
        shown = neighbourhood(focus, before.__getitem__, after.__getitem__, extent)
        places = {_span(each)[0]: each for each in region.blocks}
        for starts, neighbours in ((extent.grown_before, before), (extent.grown_after, after)):
            for start in filter(places.__contains__, starts):
                grow(shown, neighbours[places[start]])
    graph = Graph(op_title(region.op), _id(focus) if extent else None)
    for block in filter(shown.__contains__, region.blocks):
        node = Node(_id(block), "block", block.label.name if block.label else "entry", _details(block), *_span(block))
        node.more_before, node.more_after = hidden(shown, before[block]), hidden(shown, after[block])
        graph.nodes.append(node)
        labels = _labels(block, len(after[block]))
        graph.edges += [Edge(node.id, _id(to), it) for to, it in zip(after[block], labels, strict=True) if to in shown]
    return graph


def _block_at(program: Program, op: Op) -> Block:
    scope = scope_of(program, op)
    while op is not scope and op.block:
        if len(op.block.region.blocks) > 1 or op.block.region.op is scope:
            return op.block
        op = op.block.region.op
    if not (scope.regions and scope.regions[0].blocks):
        raise Refusal("there are no blocks here", *scope.span())
    return scope.regions[0].blocks[0]


def _span(block: Block) -> tuple[int, int]:
    return block.label.span() if block.label else (block.region.offset, block.region.offset + 1)


def _id(block: Block) -> str:
    return f"b{_span(block)[0]}"


def _details(block: Block) -> list[str]:
    ops = block.ops
    if len(ops) > _MOST_OPS:
        lines = [
            *map(op_title, ops[: _MOST_OPS - 2]),
            f"… {counted(len(ops) - _MOST_OPS + 1, 'op')}",
            op_title(ops[-1]),
        ]
    else:
        lines = list(map(op_title, ops))
    return value_lines(arguments_of(block)) + lines


def _labels(block: Block, count: int) -> list[str]:
    if count < 2 or count != len(block.ops[-1].successors):
        return [""] * count
    is_conditional = count == 2 and block.ops[-1].name in ("cf.cond_br", "llvm.cond_br", "spirv.BranchConditional")
    return ["true", "false"] if is_conditional else [f"#{index}" for index in range(count)]
