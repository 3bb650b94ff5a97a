"""Grows a selection from a token through its expressions and statement to the definition."""

from __future__ import annotations

from mlird.ide.results import Span
from mlird.ide.toy.cursor import name_at, nodes_at
from mlird.toy.analysis import ToyAnalysis


def selection(analysis: ToyAnalysis, offset: int) -> list[Span]:
    name = name_at(analysis, offset)
    position = name.start if name else offset
    spans = [Span(node.start, node.end) for node in reversed(nodes_at(analysis, position))]
    definition = analysis.definition_at(position)
    if definition and max([offset, *(span.end for span in spans)]) <= definition.end:
        spans.append(Span(definition.start, definition.end))
    return list(dict.fromkeys([*spans, Span(0, len(analysis.buffer))]))
