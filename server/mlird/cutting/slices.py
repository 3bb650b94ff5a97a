"""What feeds an op, or what it feeds, as a file of its own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mlird.cutting.copying import copied
from mlird.cutting.flow import Flow
from mlird.cutting.plans import Cut, Plan
from mlird.cutting.program import Program
from mlird.ir.form import Kind
from mlird.ir.tree import Op, Region
from mlird.sema.names import ancestor_in, successors_of
from mlird.skeleton.code import without_comments
from mlird.text.diagnostics import Refusal

_MOST_NAMED = 5


class Slice(NamedTuple):
    text: str
    notes: list[str]
    """Where it is other than was asked for, or rests on a guess."""


def op_on_line(program: Program, offset: int) -> Op:
    """The offset counts in the file."""
    tree, text = program.view.tree, program.text
    start = text.rfind("\n", 0, offset - tree.start) + 1
    end = text.find("\n", start)
    line = without_comments(text[start : len(text) if end < 0 else end])
    first = tree.start + start + len(line) - len(line.lstrip())
    op = tree.op_at(first)
    if not line.strip() or op.block is None or op.form.kind is not Kind.OP:
        raise Refusal("there is no op on this line", first, first)
    return op


def slice_of(program: Program, target: Op, *, forward: bool = False, depth: int | None = None) -> Slice:
    """The smallest in which the verifier finds no error that the whole has not."""
    viewer, known = program.view.viewer, None
    for cut, note in _cuts(program, target, forward, depth):
        plan = Plan(program, cut)
        text = copied(plan)
        faults = Program.read(text, viewer).faults
        if faults and known is None:
            known = Program.read(program.text, viewer).faults
        if not faults or (known and faults <= known):
            notes = [note, _guesses(plan), "it has errors that the file has too" * bool(faults)]
            return Slice(text, list(filter(None, notes)))
    raise Refusal(f"no valid file can be cut out around this '{target.name}'", *target.span())


def _cuts(program: Program, target: Op, forward: bool, depth: int | None) -> Iterator[tuple[Cut, str]]:
    flow, function = Flow(program, target), program.function_around(target)
    ops = flow.fed(depth) if forward else flow.feeding(depth)
    ops |= {each for op in ops for each in op.ancestors() if each.block}
    if function and flow.needs_order:
        ops |= _branches_to(ops, function.regions[0], flow, from_entry=depth is None and not forward)
    whole = [each for each in ops if program.is_function(each) and each is not function]
    spared = {each for op in whole for each in op.regions[0].blocks[0].arguments}
    shown = ops if forward else {target, *target.ancestors()}
    cut = Cut(ops, is_faithful=True, closes=depth is None and not forward, spared=spared, shown=shown)
    yield cut, ""
    if not cut.closes:
        yield replace(cut, closes=True), "it also has all that feeds these ops, which are not valid without"
    around = [each for each in target.ancestors() if each.block]
    for index, holder in enumerate(around):
        inside = program.inside(holder)
        blocks = [region.blocks[0] for op in [*around[index:], *inside] for region in op.regions if region.blocks]
        spared = {each for block in blocks for each in block.arguments}
        wider = replace(cut, ops={*ops, *inside}, closes=True, spared=spared)
        yield wider, f"it has all of the '{holder.name}' around this op, which is not valid with less"


def _branches_to(ops: set[Op], body: Region, flow: Flow, from_entry: bool) -> set[Op]:
    """Those on any way to the ops: from the entry, or else from the last block that all such ways pass, once."""
    numbers = {block: number for number, block in enumerate(body.blocks)}
    blocks = {top.block for op in ops if (top := ancestor_in(op, body)) and top.block}
    branching = {block for block in blocks if block.ops[-1] in ops and block.ops[-1].form.successors}
    first = 0 if from_entry else min(map(numbers.__getitem__, blocks - {body.blocks[0]} | branching), default=0)
    while True:
        pending, found, earliest = list(blocks), set(branching), first
        while pending:
            block = pending.pop()
            for each in flow.predecessors.get(block, ()) if numbers[block] > first else ():
                earliest = min(earliest, numbers[each])
                if each not in found:
                    found.add(each)
                    pending.append(each)
        targets = (numbers[each] for block in found for each in successors_of(block))
        earliest = max(min(earliest, min(targets, default=first + 1) - 1), 0)
        if earliest == first:
            return {block.ops[-1] for block in found}
        first = earliest


def _guesses(plan: Plan) -> str:
    names = [name for value, name in plan.substitutes.items() if plan.program.sure_type(value) is None]
    listed = ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
    return f"the syntax of some ops is not known, so the types of these arguments are guesses: {listed}" * bool(names)
