"""Which values may be the dimensions and symbols of affine ops.

A symbol is fixed throughout its affine scope, usually a function. A dimension may also vary with affine loops.
"""

from __future__ import annotations

from mlird.ir.form import Unknown
from mlird.ir.tree import Argument, Op, Region, Value
from mlird.ir.types import INDEX
from mlird.sema.context import Context, sound
from mlird.sema.names import region_of
from mlird.sema.problems import Note, Problem

_MOST_STEPS = 100
"""How many definitions are followed for one op. Each of them makes an edit there check the op again."""
_INDEX_ARITHMETIC = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
_SIZED_MEMREFS = ("memref.alloc", "memref.view", "memref.subview", "memref.cast")
_REQUIREMENTS = {
    "symbol": "a constant, a value from the top level of the function, or a pure function of those",
    "dimension": "a symbol, the variable of an affine loop, or an 'affine.apply' of those",
}


class Scope:
    """Answers for the operands of one op. Its methods raise `Unknown` where they can't be sure."""

    def __init__(self, op: Op, context: Context) -> None:
        self.op, self.context, self.steps = op, context, 0
        self.inner: list[Region] = []
        """The regions around the op, within its affine scope."""
        while op.block is not None and not _is_scope(op.block.region.op):
            self.inner.append(op.block.region)
            op = op.block.region.op

    def check(self, start: int, dimensions: int, symbols: int = 0) -> Problem | None:
        """The operands from `start`, of which the first are dimensions and the rest symbols."""
        for index in range(start, start + dimensions + symbols) if self.inner else ():
            value, is_dimension = self.context.value(self.op, index), index < start + dimensions
            if value.type is INDEX and not (self.is_dimension(value) if is_dimension else self.is_symbol(value)):
                return self.misuse(index, value, "dimension" if is_dimension else "symbol")
        return None

    def misuse(self, index: int, value: Value, role: str) -> Problem:
        message = f"'{self.op.name}' expects an affine {role} ({_REQUIREMENTS[role]}), but '{value.name}' is not one"
        note = Note(value.holder, value.slot, "defined here")
        return Problem("op-rule", message, self.op, self.op.form.operands[index], [note])

    def is_dimension(self, value: Value) -> bool:
        owner = value.owner
        if isinstance(owner, Argument):
            return _is_induction_variable(owner) or self.is_symbol(value)
        if owner.name in _INDEX_ARITHMETIC:
            return region_of(owner) not in self.inner or all(map(self.is_dimension, self._operands(owner)))
        return self.is_symbol(value)

    def is_symbol(self, value: Value) -> bool:
        owner = value.owner
        if value.type is None:
            raise Unknown
        if value.type is not INDEX:
            return False
        if region_of(owner) not in self.inner:
            return True
        if isinstance(owner, Argument):
            return False
        form = sound(owner).form
        if form.has_trait("ConstantLike"):
            return True
        if form.has_trait("ShapedDimOpInterface"):
            return self._has_fixed_size(self.context.value(owner, 0))
        if form.definition and not form.definition.bundled:
            raise Unknown
        if not form.has_trait("ConditionallySpeculatable") or not all(map(self.is_symbol, self._operands(owner))):
            return False
        if form.has_trait("Pure") and form.has_trait("AlwaysSpeculatableImplTrait"):
            return True
        raise Unknown

    def _has_fixed_size(self, shaped: Value) -> bool:
        if _is_scope(region_of(shaped.owner).op):
            return True
        if isinstance(shaped.owner, Op) and sound(shaped.owner).name in _SIZED_MEMREFS:
            raise Unknown
        return False

    def _operands(self, op: Op) -> list[Value]:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Unknown
        return [self.context.value(op, index) for index in range(len(op.form.operands))]


def _is_scope(op: Op) -> bool:
    return op.block is None or sound(op).form.has_trait("AffineScope")


def _is_induction_variable(argument: Argument) -> bool:
    block = argument.block
    loop = block.region.op.name
    return loop == "affine.parallel" or (loop == "affine.for" and block.arguments[0] is argument)
