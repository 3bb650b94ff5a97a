"""Compares a list of types with the list that something else declares."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.equality import differ
from mlird.ir.form import MarkKind
from mlird.ir.tree import Block, Op
from mlird.ir.types import Type
from mlird.sema.context import declared_here, terminator
from mlird.sema.problems import Note, Problem
from mlird.syntax.op_body import may_have_arrow
from mlird.text.plurals import counted

Types = Sequence[Type | None]


def mismatch(found: Types, expected: Types, noun: str, source: str) -> str | None:
    """A rule's message, such as `expects 2 operands to match the results of 'scf.if', but found 1`."""
    if len(found) != len(expected):
        return f"expects {counted(len(expected), noun)} to match {source}, but found {len(found)}"
    for index in range(len(found)):
        ours, theirs = found[index], expected[index]
        if ours is not theirs and differ(ours, theirs):
            return f"expects {noun} #{index} to have type {theirs} to match {source}, but found {ours}"
    return None


def arrow_to(results: Types) -> str:
    """`-> type`, for a message that says how to declare these."""
    listed = ", ".join(str(each or "type") for each in results)
    return f"-> {listed}" if len(results) == 1 and not listed.startswith("(") else f"-> ({listed})"


def blame(op: Op, message: str | None, code: str = "op-rule", note: Note | None = None) -> Problem | None:
    """Puts a rule's message, if there is one, on any op."""
    return Problem(code, f"'{op.name}' {message}", op, None, [note] if note else []) if message else None


def is_plainly_foreign(op: Op) -> bool:
    """Whether it is a well-formed op without a definition, and so surely not some other op of a known dialect."""
    form = op.form
    faulty = form.broken or any(mark.kind is MarkKind.FAULT for mark in form.marks)
    return form.generic and form.certain and form.definition is None and not faulty


def required_terminator(block: Block) -> Op | None:
    """Like `terminator`, but an op that names its terminator is not ended by an op of an unknown dialect."""
    owner = block.region.op.form
    implied = owner.definition and owner.definition.implicit_terminator and not owner.generic
    misplaced = any(each.form.has_trait("Terminator") or each.form.broken for each in block.ops[-3:])
    return None if implied and not misplaced and block.ops and is_plainly_foreign(block.ops[-1]) else terminator(block)


def check_yield(block: Block, expected: Types, source: str) -> Problem | None:
    """The operands of a block's terminator, written or implied, against what the op around it needs."""
    owner, last = block.region.op, required_terminator(block)
    if last is None:
        lacking = f"needs its region to yield {counted(len(expected), 'value')}, but nothing ends it"
        return blame(owner, lacking if expected else None, "yield-mismatch")
    message = mismatch(last.form.operand_types, expected, "operand", source)
    if message and not (expected or block.arguments or owner.form.generic) and may_have_arrow(owner.form):
        message += f"; to give it results, add '{arrow_to(last.form.operand_types)}' before its region"
    return blame(last, message, "yield-mismatch", declared_here(owner, f"'{owner.name}' is here"))
