"""The strings that name ops, as in the `ops{["linalg.matmul"]}` of a transform script."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mlird.ide.markdown import code_block, paragraphs
from mlird.ide.mlir import manual
from mlird.ide.mlir.vocabulary_items import DIALECT
from mlird.ide.results import CompletionItem, CompletionKind, Hover
from mlird.ir.form import MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.hooks import MARKS


class OpString(NamedTuple):
    start: int
    end: int
    name: str


def string_at(analysis: MlirAnalysis, offset: int) -> OpString | None:
    op = analysis.op_at(offset)
    found = (OpString(*op.span(mark), mark.value) for mark in op.form.marks if mark.kind is MarkKind.OP_NAME)
    return next((each for each in found if each.start <= offset <= each.end), None)


def hover(analysis: MlirAnalysis, offset: int) -> Hover | None:
    string = string_at(analysis, offset)
    if string is None or (definition := analysis.registry.op(string.name)) is None:
        return None
    parts = code_block(manual.signature(definition)), manual.summary(definition), manual.description(definition)
    return Hover(string.start, string.end, paragraphs(*parts))


def takes_op_name(analysis: MlirAnalysis, op: Op, tokens: list[str], offset: int) -> bool:
    """In a string after the op's `tokens`. While the op is half typed, it has no marks to tell."""
    is_marking = op.form.definition is not None and op.form.definition.hooks.one(MARKS) is not None
    is_in_list = "[" in tokens and "]" not in tokens[tokens.index("[") :] and tokens[-1] in ("[", ",")
    return string_at(analysis, offset) is not None or (is_marking and is_in_list and not op.form.certain)


def items(registry: Registry, typed: str) -> Iterator[CompletionItem]:
    if "." not in typed:
        yield from (CompletionItem(name, CompletionKind.MODULE, DIALECT) for name in sorted(registry.loaders))
    elif dialect := registry.dialect_of(typed):
        for name, each in dialect.ops.items():
            yield CompletionItem(name, CompletionKind.FUNCTION, manual.signature(each), manual.summary(each))
