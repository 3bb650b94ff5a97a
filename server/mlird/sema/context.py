"""What a rule may ask about other ops. It notes each question, so that the rule runs again if the answer changes."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.attributes import SymbolRefAttr
from mlird.ir.form import Form, Kind, Mark, MarkKind, Unknown
from mlird.ir.tree import Block, Op, Region, Tree, Value
from mlird.sema.names import block_named, operand_value
from mlird.sema.problems import Note, Problem
from mlird.sema.symbols import candidates_in, is_symbol_table, surely_defines_symbol, symbol_scopes

TABLE_HEADER = "{"
"""Stands among the names that a rule has asked for, once it has had a symbol table from `parent`."""


class Context:
    """Each method raises `Unknown` where the answer is not certain."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.asked: set[str] = set()
        """The `%names` and `@names` looked up for the current op."""

    def parent(self, op: Op) -> Op:
        """The op around it, read by its real syntax. A rule that reads a module's attributes gets the module here."""
        parent = op.parent
        if parent is not None and parent.form.definition and "SymbolTable" in parent.form.definition.traits:
            self.asked.add(TABLE_HEADER)
        if parent is None or (parent.block is None and self.tree.banner):
            raise Unknown
        return sound(parent)

    def value(self, op: Op, index: int) -> Value:
        """The definition of an operand of any op, by its position."""
        self.asked.add(op.names[op.form.operands[index]])
        value = operand_value(op, index)
        if value is None or not value.holder.form.certain:
            raise Unknown
        return value

    def values(self, op: Op, group: str) -> list[Value]:
        _, start, end = op.form.span(group)
        return [self.value(op, index) for index in range(start, end)]

    def successor(self, op: Op, index: int) -> Block:
        slots = op.form.successors
        block = block_named(op.block.region, op.names[slots[index]]) if op.block and index < len(slots) else None
        if block is None or (block.label and block.label.form.broken):
            raise Unknown
        return block

    def symbol(self, op: Op, path: Sequence[str], table: Op | None = None) -> Op | None:
        """The definition in the nearest symbol table, or in `table`; None if there certainly is none."""
        found: Op | None = table or next(symbol_scopes(op), None)
        for name in path:
            self.asked.add(f"@{name}")
            if found is None or not is_symbol_table(found):
                raise Unknown
            candidates = candidates_in(found, name)
            if not candidates:
                # A dump shows one op without its siblings, and a missing brace can hide them.
                if (found.block is None and self.tree.banner) or not all(each.closed for each in found.regions):
                    raise Unknown
                return None
            found = sound(next(filter(surely_defines_symbol, candidates), candidates[0]))
        return found

    def undefined_symbol(self, op: Op, reference: SymbolRefAttr, what: str) -> Problem:
        """The problem for a reference that `symbol` did not find."""
        message = f"no {what} '{reference.text}' is defined here"
        cause = ("symbol", next(symbol_scopes(op), None), reference.path)
        return Problem("undefined-symbol", message, op, symbol_mark(op.form, reference.path), cause=cause)


def sound(op: Op) -> Op:
    """The op, if it is registered, was read by its real syntax, and has the operands and results that it declares."""
    form = op.form
    if not form.certain or form.definition is None:
        raise Unknown
    if op.block is not None and (form.operand_bounds is None or form.result_bounds is None):
        raise Unknown
    return op


def entry_block(region: Region) -> Block:
    """The first block, if the region has one and it was read without a fault."""
    if not region.blocks or not region.closed or ((label := region.blocks[0].label) and label.form.broken):
        raise Unknown
    return region.blocks[0]


def terminator(block: Block) -> Op | None:
    """The op that ends the block; None if the custom syntax of the op around it adds that, without operands."""
    last, owner = block.ops[-1] if block.ops else None, block.region.op.form
    if last is not None and last.form.has_trait("Terminator"):
        return sound(last)
    if last is not None and (last.form.kind is not Kind.OP or last.form.definition is None or last.form.broken):
        raise Unknown
    misplaced = any(op.form.has_trait("Terminator") for op in block.ops[-3:])
    if owner.generic or owner.definition is None or owner.definition.implicit_terminator is None or misplaced:
        raise Unknown
    return None


def symbol_mark(form: Form, path: Sequence[str]) -> Mark | None:
    return next((mark for mark in form.marks if mark.kind is MarkKind.SYMBOL and mark.value == tuple(path)), None)


def declared_here(op: Op, message: str = "declared here") -> Note:
    """A note on the name of a symbol, or else on its op."""
    return Note(op, op.form.symbol, message)
