"""The graph of values. A folded op stands for all that is in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import TypeAlias

from mlird.cutting.program import Program
from mlird.ir.form import Kind
from mlird.ir.tree import Argument, Block, Op, Region, Value
from mlird.overview.captions import op_title, type_text, value_lines, value_name
from mlird.overview.focus import scope_of
from mlird.overview.graphs import MOST_AT_ONCE, Edge, Extent, Graph, Node, clipped, grow, hidden, neighbourhood
from mlird.overview.kernels import is_kernel
from mlird.sema.names import block_named, meaning_of, region_of

Item: TypeAlias = Op | Argument

_MOST_UNFOLDED = 40


def dataflow_around(program: Program, op: Op, extent: Extent) -> Graph:
    """For a function, that is around its last op."""
    scope, tree = scope_of(program, op), program.view.tree
    if op is scope:
        op = [op, *_contents(op)][-1]
    asked = [each for each in map(tree.op_at, extent.unfolded) if scope in each.ancestors()]
    flow = _Dataflow(program, scope, {*op.ancestors(), *asked})
    focus: Item = op
    shown: dict[Item, None] = neighbourhood(focus, flow.before, flow.after, extent)
    # What one step shows may be where another starts, and their order is not known.
    pending = [(start, flow.before) for start in extent.grown_before]
    pending += [(start, flow.after) for start in extent.grown_after]
    pending += [(each.span()[0], flow.contents) for each in asked]
    while True:
        places = {_span(each)[0]: each for item in shown for each in (item, *flow.holders(item))}
        ready = [each for each in pending if each[0] in places]
        if not ready:
            break
        pending = [each for each in pending if each[0] not in places]
        for start, step in ready:
            grow(shown, step(places[start]), _MOST_UNFOLDED if step == flow.contents else MOST_AT_ONCE)
    return flow.graph(shown, op)


def whole_dataflow(program: Program, scope: Op) -> Graph:
    """Only scalar bodies are folded."""
    ops = [each for each in program.inside(scope) if each.form.kind is Kind.OP]
    flow = _Dataflow(program, scope, {each for each in ops if each.regions and not is_kernel(each.form)})
    holders = [scope, *(each for each in ops if each in flow.unfolded and flow.stand_in(each) is each)]
    return flow.graph(dict.fromkeys(chain.from_iterable(map(flow.contents, holders))), None)


def _contents(op: Op) -> Iterator[Op]:
    return (each for region in op.regions for block in region.blocks for each in block.ops if each.form.kind is Kind.OP)


def _span(item: Item) -> tuple[int, int]:
    return item.span() if isinstance(item, Op) else item.holder.span(item.slot)


def _id(item: Item) -> str:
    return f"n{_span(item)[0]}"


def _block(item: Item) -> Block:
    assert item.block is not None
    return item.block


class _Dataflow:
    def __init__(self, program: Program, scope: Op, unfolded: set[Op]) -> None:
        self.program, self.scope, self.unfolded = program, scope, unfolded
        self.inputs = cache(self._inputs)

    def holders(self, item: Item) -> Iterator[Op]:
        """The ops around it within the scope, from the inside out."""
        op = item.block.region.op if item.block else self.scope
        while op is not self.scope and op.block:
            yield op
            op = op.block.region.op

    def stand_in(self, item: Item) -> Item:
        return [item, *(each for each in self.holders(item) if each not in self.unfolded)][-1]

    def contents(self, item: Item) -> Iterator[Item]:
        if isinstance(item, Op):
            arguments = (each for region in item.regions for block in region.blocks for each in block.arguments)
            # In unknown syntax, a name before a region may turn out to be a use.
            yield from (each for each in arguments if meaning_of(item, each).owner is each)
            yield from _contents(item)

    def _inputs(self, item: Item) -> list[tuple[Item, str]]:
        """With the label of each edge. A branch stands for what it passes to a block."""
        if isinstance(item, Argument):
            return [(each, "") for each in _branches_to(item.block)]
        users = [item] if item in self.unfolded else [item, *self.program.inside(item)]
        found = []
        for value in (value for each in users for value in self.program.used_by(each)):
            several = isinstance(value.owner, Op) and sum(value.owner.form.result_counts) > 1
            if (source := self.stand_in(value.owner)) is not item:
                found.append((source, value_name(value) * several))
        return list(dict.fromkeys(found))

    def before(self, item: Item) -> Iterator[Item]:
        yield from (source for source, _ in self.inputs(item))
        if isinstance(item, Argument) and (holder := next(self.holders(item), None)):
            yield from self.before(holder)

    def after(self, item: Item) -> Iterator[Item]:
        values = [Value(item, item.slot)] if isinstance(item, Argument) else self.program.results(item)
        yield from (each for each in map(self.stand_in, self._users(values)) if each is not item)
        if isinstance(item, Op) and item.form.successors:
            targets = (block_named(_block(item).region, name) for name in item.successors)
            yield from (each for block in targets if block for each in block.arguments)
        elif isinstance(item, Op) and self.program.is_terminator(item) and (holder := next(self.holders(item), None)):
            yield from self.after(holder)

    def _users(self, values: Iterable[Value]) -> Iterator[Op]:
        """A search of the text finds the candidates, which is quicker than an index of a whole model."""
        program, tree = self.program, self.program.view.tree
        for name, owner in dict.fromkeys((each.name, each.owner) for each in values):
            region = region_of(owner)
            start = region.offset - tree.start
            end = start + region.width if region.op.block else len(program.text)
            for found in re.compile(rf"{re.escape(name)}(?!\w)").finditer(program.text, start, end):
                user = tree.op_at(tree.start + found.start() + 1)
                if any(each.owner is owner for each in program.used_by(user)):
                    yield user

    def graph(self, chosen: dict[Item, None], focus: Op | None) -> Graph:
        graph = Graph(op_title(self.scope), _id(focus) if focus else None)
        shown = dict.fromkeys(each for item in chosen for each in (*reversed(list(self.holders(item))), item))
        regions: set[Region] = set()
        for item in sorted(shown, key=lambda each: (len(list(self.holders(each))), _span(each))):
            node, holder = self._node(item), next(self.holders(item), None)
            if holder:
                node.parent = _id(holder)
                if sum(bool(each.blocks) for each in holder.regions) > 1:
                    box = _region_node(region := _block(item).region)
                    graph.nodes += [box] * (region not in regions)
                    regions.add(region)
                    node.parent = box.id
            if focus:
                node.more_before, node.more_after = hidden(shown, self.before(item)), hidden(shown, self.after(item))
            graph.nodes.append(node)
            graph.edges += [Edge(_id(source), node.id, label) for source, label in self.inputs(item) if source in shown]
        return graph

    def _node(self, item: Item) -> Node:
        if isinstance(item, Argument):
            return Node(
                _id(item), "argument", clipped(item.name), [clipped(type_text(Value(item, item.slot)))], *_span(item)
            )
        node = Node(_id(item), "op", op_title(item), value_lines(self.program.results(item)), *_span(item))
        if any(_contents(item)):
            node.folded = item not in self.unfolded
        if node.folded:
            names = dict.fromkeys(each.name for each in _contents(item) if not self.program.is_terminator(each))
            node.details = [*node.details, *[clipped(f"{{ {', '.join(names)} }}")] * bool(names)]
        return node


def _region_node(region: Region) -> Node:
    op = region.op
    index, declared = op.regions.index(region), op.form.definition.regions if op.form.definition else ()
    title = declared[index].name if len(declared) == len(op.regions) else f"region {index}"
    return Node(f"r{region.offset}", "region", title, [], region.offset, region.offset + 1, _id(op))


def _branches_to(block: Block) -> list[Op]:
    if block.label is None or block is block.region.blocks[0]:
        return []
    name, ends = block.label.name, (each.ops[-1] for each in block.region.blocks if each.ops)
    return [each for each in ends if each.form.successors and name in each.successors]
