"""The call hierarchy of either language, from its outline, its references and its definitions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from mlird.ide.features import Features
from mlird.ide.results import OutlineSymbol, Span, SymbolKind, TokenKind, TokenModifier

A = TypeVar("A")
Calls = list[tuple[OutlineSymbol, list[Span]]]


class Hierarchy(Generic[A]):
    def __init__(self, features: Features[A], analysis: A, offset: int) -> None:
        """For the functions that can call or be called at an offset."""
        self._features, self._analysis = features, analysis
        self._functions = list(_functions(features.symbols(analysis, offset)))

    def function_named_at(self, offset: int) -> OutlineSymbol | None:
        starts = [each.start for each in self._features.definition(self._analysis, offset) if isinstance(each, Span)]
        return next((each for each in self._functions if each.name_start in starts), None)

    def incoming(self, function: OutlineSymbol) -> Calls:
        uses = (
            each for each in self._features.references(self._analysis, function.name_start) if not each.is_declaration
        )
        return _grouped([(self._function_around(each.start), Span(each.start, each.end)) for each in uses])

    def outgoing(self, function: OutlineSymbol) -> Calls:
        tokens = self._features.semantic_tokens(self._analysis, function.name_end, function.end)
        names = [Span(*each[:2]) for each in tokens if each[2:] == (TokenKind.FUNCTION, TokenModifier.NONE)]
        return _grouped([(self.function_named_at(each.start), each) for each in names])

    def _function_around(self, offset: int) -> OutlineSymbol | None:
        return next((each for each in reversed(self._functions) if each.start <= offset < each.end), None)


def _functions(symbols: Sequence[OutlineSymbol]) -> Iterator[OutlineSymbol]:
    for symbol in symbols:
        if symbol.kind is SymbolKind.FUNCTION:
            yield symbol
        yield from _functions(symbol.children)


def _grouped(calls: list[tuple[OutlineSymbol | None, Span]]) -> Calls:
    groups: dict[int, tuple[OutlineSymbol, list[Span]]] = {}
    for function, span in calls:
        if function:
            groups.setdefault(function.start, (function, []))[1].append(span)
    return list(groups.values())
