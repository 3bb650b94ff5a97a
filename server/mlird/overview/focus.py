"""Which op a place in the text means."""

from __future__ import annotations

from mlird.cutting.program import Program
from mlird.ir.form import Kind
from mlird.ir.tree import Op
from mlird.text.diagnostics import Refusal


def op_near(program: Program, offset: int) -> Op:
    """That of the line. Between ops it is the next one, and after the last, the op around them."""
    tree, text = program.view.tree, program.text
    start = text.rfind("\n", 0, offset - tree.start) + 1
    end = text.find("\n", start)
    line = text[start : len(text) if end < 0 else end]
    first = tree.start + start + len(line) - len(line.lstrip())
    op = tree.op_at(first)
    if op.form.kind is Kind.LABEL and op.block and op.block.ops:
        return op.block.ops[0]
    holder = op if op.form.kind is Kind.OP or op.block is None else op.block.region.op
    if holder.block and not any(0 < first - each.offset < each.width - 1 for each in holder.regions):
        return holder
    inside = (each for region in holder.regions for block in region.blocks for each in block.ops)
    ops = [each for each in inside if each.form.kind is Kind.OP]
    if found := next((each for each in ops if each.offset >= first), holder if holder.block else ops and ops[-1]):
        return found
    raise Refusal("there is no op here", first, first)


def within_module(program: Program, op: Op) -> Op:
    """For a module, its first function."""
    if op.name != "builtin.module":
        return op
    return next((each for each in op.walk() if program.is_function(each)), op)


def scope_of(program: Program, op: Op) -> Op:
    """The function that is or holds the op; else the module."""
    around = (op, *op.ancestors())
    return next(each for each in around if program.is_function(each) or each.name == "builtin.module" or not each.block)
