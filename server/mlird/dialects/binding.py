"""Finds a dialect's hooks, and gives each definition those that apply to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Final, TypeVar

from mlird.ir.definitions import Dialect, OpDef, ParametricDef
from mlird.ir.formats import Custom, Format, flattened
from mlird.ir.hooks import EMPTY_TABLE, BoundHooks, Hook, HookTable, Subject
from mlird.ods.loader import LazyMapping

_D = TypeVar("_D", OpDef, ParametricDef)

SHARED: Final = "shared"
"""The package whose directives serve the formats of every dialect."""
TRAIT_HOMES: Final = {
    "FunctionOpInterface": SHARED,
    "SymbolOpInterface": SHARED,
    "ParamProducerTransformOpTrait": "transform",
    "PossibleTopLevelTransformOpTrait": "transform",
    "StructuredOpPredicateOpTrait": "transform",
    "TosaShapeOperator": "tosa",
    "TosaShapeOperatorWithSameRanks": "tosa",
}
"""The traits whose hooks apply to any op that has them, in any project. Other hooks stay within their dialect."""


@cache
def hooks_of(module: str) -> HookTable:
    """Those that `mlird.dialects.<module>` declares."""
    name = f"mlird.dialects.{module}"
    return HookTable(import_module(name).hooks.declared) if find_spec(name) else EMPTY_TABLE


def with_hooks(dialect: Dialect, table: HookTable = EMPTY_TABLE) -> Dialect:
    def bound(definitions: Mapping[str, _D], subject: Subject) -> Mapping[str, _D]:
        return LazyMapping(definitions, lambda _, definition: bind(definition, subject, table))

    return replace(
        dialect,
        ops=bound(dialect.ops, Subject.OP),
        types=bound(dialect.types, Subject.TYPE),
        attributes=bound(dialect.attributes, Subject.ATTRIBUTE),
        hooks=table,
    )


def bind(definition: _D, subject: Subject, table: HookTable) -> _D:
    """The definition, with its hooks from `table` and those that need no particular dialect."""
    hooks: list[Hook] = []
    if subject is Subject.OP:
        hooks += [*table.of(Subject.DIALECT, ""), *table.of(Subject.OP, "")]
        for trait in sorted(definition.traits):
            hooks += (hooks_of(TRAIT_HOMES[trait]) if trait in TRAIT_HOMES else table).of(subject, trait)
    hooks += _directive_hooks(definition.format or (), table)
    return replace(definition, hooks=BoundHooks([*hooks, *table.of(subject, definition.name)]))


def _directive_hooks(elements: Format, table: HookTable) -> Iterator[Hook]:
    for element in flattened(elements):
        if isinstance(element, Custom):
            yield from hooks_of(SHARED).of(Subject.DIRECTIVE, element.name)
            yield from table.of(Subject.DIRECTIVE, element.name)
