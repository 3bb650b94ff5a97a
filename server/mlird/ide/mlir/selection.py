"""Grows a selection from a token through its brackets, op, block and region to the whole file."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ide.mlir.place import CLOSERS, OPENERS, REACH, TOKEN
from mlird.ide.results import Span
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis


def selection(analysis: MlirAnalysis, offset: int) -> list[Span]:
    op, tree = analysis.op_at(offset), analysis.tree_at(offset)
    candidates = [*_within(analysis, op, offset), *_around(op), Span(tree.start, tree.end)]
    spans: list[Span] = []
    inner = Span(offset, offset)
    for span in [*candidates, Span(0, len(analysis.buffer))]:
        if span.start <= inner.start and inner.end <= span.end and (span != inner or not spans):
            spans.append(inner := span)
    return spans


def _within(analysis: MlirAnalysis, op: Op, offset: int) -> list[Span]:
    """The token, then each bracket's contents and the bracket with the word before it, as in `tensor<4xf32>`."""
    start = op.offset
    edges = [start + each.start + side for each in op.regions if each.width for side in (0, each.width)]
    if op.block is None or sum(edge <= offset for edge in edges) % 2:
        return []
    low = max(start, offset - REACH, *(edge for edge in edges if edge <= offset))
    high = min(start + op.width, offset + REACH, *(edge for edge in edges if edge > offset))
    spans, touching = [], []
    open_brackets: list[tuple[int, int]] = []
    word = Span(-1, -1)
    for token in TOKEN.finditer(analysis.buffer.slice(low, high)):
        span = Span(low + token.start(), low + token.end())
        if token[0] in OPENERS:
            open_brackets.append((word.start if word.end == span.start and token[0] == "<" else span.start, span.end))
        elif token[0] in CLOSERS and open_brackets:
            outer, inner = open_brackets.pop()
            spans += [Span(inner, span.start), Span(outer, span.end)]
        elif len(token[0]) > 1 or token[0].isalnum():
            word = span
            touching += [span] * (span.start <= offset <= span.end)
    return touching[-1:] + spans


def _around(op: Op) -> Iterator[Span]:
    start = op.offset
    for region in op.regions:
        yield Span(start + region.start, start + region.start + region.width)
    while (block := op.block) is not None:
        yield Span(start, start + op.width)
        base, last = start - op.start, block.ops[-1] if block.ops else op
        yield Span(base + (block.label or block.ops[0]).start, base + last.start + last.width)
        yield Span(base, base + block.region.width)
        op, start = block.region.op, base - block.region.start
