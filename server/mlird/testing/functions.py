"""Finds what a test calls a function: an op that deserves a `CHECK-LABEL`, in a dialect that we may not know."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mlird.ir.tree import Op, real_ops
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.symbols import is_symbol_table, symbol_name
from mlird.toy.analysis import ToyAnalysis


class Function(NamedTuple):
    name: str
    start: int
    end: int
    op: Op | None = None
    """None in Toy."""


def functions_between(analysis: MlirAnalysis | ToyAnalysis, start: int, end: int) -> list[Function]:
    """In the order of the text."""
    if isinstance(analysis, ToyAnalysis):
        found = [Function(each.title, each.start, each.end) for each in analysis.functions]
    else:
        trees = [tree for tree in analysis.trees if tree.is_mlir and tree.start < end and start < tree.end]
        ops = [op for tree in trees for op in _functions_in(tree.root)]
        found = [Function(symbol_name(op) or "", op.offset, op.offset + op.width, op) for op in ops]
    return [each for each in found if start <= each.start < end]


def _functions_in(parent: Op) -> Iterator[Op]:
    for op in _children(parent):
        if op.form.has_trait("FunctionOpInterface") and op.form.symbol:
            yield op
        elif op.regions and not op.form.result_counts:
            is_table = is_symbol_table(op)
            may_be_one = bool(op.form.symbol) and not is_table
            inner = [] if is_table is False or (may_be_one and _holds_values(op)) else list(_functions_in(op))
            yield from inner or ([op] if may_be_one else [])


def _holds_values(op: Op) -> bool:
    return any(region.blocks and region.values for region in op.regions)


def _children(op: Op) -> Iterator[Op]:
    return (inner for region in op.regions for block in region.blocks for inner in real_ops(block.ops))
