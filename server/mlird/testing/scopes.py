"""The part of a test whose directives are to be updated."""

from __future__ import annotations

from typing import NamedTuple

from mlird.directives.table import Directives
from mlird.directives.variables import bindings
from mlird.ide.results import Span
from mlird.testing.blocks import Source
from mlird.testing.chunks import chunk_at
from mlird.testing.functions import Function, functions_between
from mlird.testing.one_function import rows_of


class Scope(NamedTuple):
    """A function with its directives, a chunk, or the file."""

    span: Span
    function: Function | None = None

    def holds(self, offset: int) -> bool:
        return self.span.start <= offset < self.span.end


def chunk_scope(test: Directives, offset: int | None) -> Scope:
    """With no offset, the file."""
    return Scope((offset is not None and chunk_at(test, offset)) or Span(0, len(test.buffer)))


def function_scope(source: Source, offset: int) -> Scope | None:
    """That of the function that holds the offset, or else of the one whose directives do."""
    buffer, chunk = source.buffer, chunk_scope(source.directives, offset).span
    start, end = buffer.line_start(offset), buffer.line_end(offset)
    functions = functions_between(source, *chunk)
    below = next((index for index, each in enumerate(functions) if start <= each.end), len(functions))
    is_inside = below < len(functions) and functions[below].start <= end
    for function in functions[below if is_inside else max(below - 1, 0) : below + 1]:
        rows = rows_of(source, function, functions, chunk)
        if rows.start <= end and start <= rows.end:
            return Scope(Span(buffer.line_start(rows.start), buffer.line_end(rows.end)), function)
    return None


def lines_of(test: Directives, scope: Scope) -> set[int]:
    """Where the directives of a scope start, and those that define the variables they use, such as an alias's."""
    lines = {base for base, row in test.between(*scope.span) if row.check}
    uses = ((use, definition) for call in test.script.calls for use, definition in bindings(call, test.checks))
    for use, definition in sorted(((use.row, each.row) for use, each in uses if each), reverse=True):
        if test.start_of(use) in lines:
            lines.add(test.start_of(definition))
    return lines
