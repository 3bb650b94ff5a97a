"""Completion items for ops: one for each form that fits the place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mlird.ide.markdown import code_block, paragraphs
from mlird.ide.mlir import manual, snippets, usage
from mlird.ide.mlir.place import text_around
from mlird.ide.mlir.vocabulary_items import dialects
from mlird.ide.results import CompletionItem, CompletionKind
from mlird.ir.definitions import OpDef
from mlird.ir.registry import Registry
from mlird.ir.tree import Region
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import DOTTED_ID
from mlird.text.regex import regex

_OP_NAME = regex(rf'(?:^|= )[ \t]*+"?({DOTTED_ID})', re.MULTILINE)
SHORTEST_DIALECT_PREFIX = 2


@dataclass(frozen=True, slots=True)
class OpStart:
    """What surrounds the name of a new op."""

    region: Region
    results: int
    """How many are named before it."""
    is_generic: bool
    ends_line: bool
    """Nothing follows that a snippet would clash with."""


def ops(analysis: MlirAnalysis, start: OpStart, typed: str, offset: int) -> Iterator[CompletionItem]:
    """Before a dot is typed: the dialects, and the ops of those that are used nearby or that start so."""
    registry, nearby = analysis.registry, dict.fromkeys(_OP_NAME.findall(text_around(analysis, offset)))
    dialect, dot, _ = typed.partition(".")
    default = None if start.is_generic or dot else start.region.setting.dialect
    if dot:
        names = [dialect]
    else:
        yield from dialects(analysis, "", rank=2)
        names = [default or "builtin", *_starting_with(typed, registry.loaders)]
        names += [name.partition(".")[0] for name in (start.region.op.name, *nearby)]
    for found in filter(None, map(registry.dialect, dict.fromkeys(names))):
        for definition in found.ops.values():
            if definition.name != typed and _is_misplaced(definition, start.region):
                continue
            rank = 3 if start.results and not definition.results else int(definition.name not in nearby)
            if found.name == default:
                yield from _forms(definition, definition.name.partition(".")[2], start, max(rank, 1), registry)
            yield from _forms(definition, definition.name, start, rank, registry)
    meant = [dialect] if dot else _starting_with(typed, registry.glossary.dialects())
    listed = {name: each for each in meant if each not in registry.loaders for name in registry.glossary.names(each)}
    for name, each in listed.items():
        yield CompletionItem(name, CompletionKind.FUNCTION, registry.glossary.origin(each) or "", rank=1)
    for name in nearby:
        if name.partition(".")[0] not in registry.loaders and name not in listed:
            yield CompletionItem(name, CompletionKind.FUNCTION, "used nearby", rank=1)


def _starting_with(typed: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(typed)] if len(typed) >= SHORTEST_DIALECT_PREFIX else []


def _is_misplaced(definition: OpDef, region: Region) -> bool:
    """At the top of a file anything may be meant, as the op around it may come later."""
    parent = region.op
    is_sure = parent.block is not None and parent.form.certain and region.closed
    return is_sure and bool(definition.parents) and parent.name not in definition.parents


def _forms(definition: OpDef, label: str, start: OpStart, rank: int, registry: Registry) -> Iterator[CompletionItem]:
    results, kind = min(start.results, usage.MOST_RESULTS), CompletionKind.FUNCTION
    forms, detail = snippets.usages_in(start.region, definition, results), manual.signature(definition)
    if not forms:
        yield CompletionItem(label, kind, detail, manual.summary(definition), rank=rank)
    with_snippets = start.ends_line and not start.is_generic
    for form in forms if with_snippets else forms[:1]:
        documentation = paragraphs(manual.summary(definition), code_block(definition.name + form.shown(results)))
        snippet = snippets.snippet(definition, label, form, results, registry) if with_snippets else None
        yield CompletionItem(label, kind, detail, documentation, snippet, rank)
