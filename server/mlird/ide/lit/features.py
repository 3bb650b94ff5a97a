"""Adds what a test's directives need to a language's features."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from mlird.directives.splitting import chunks_of
from mlird.directives.table import Directives, as_diagnostic
from mlird.directives.variables import Place
from mlird.ide import results
from mlird.ide.features import Features
from mlird.ide.lit import variables
from mlird.ide.results import Action, Lens, Token, TokenKind, TokenModifier
from mlird.workspace.documents.document import Document

RUN_TEST = "mlird.runTest"
UPDATE_CHECKS = "mlird.updateChecks"

_MOST_LENSES = 500


class Test(Protocol):
    @property
    def directives(self) -> Directives: ...


A = TypeVar("A", bound=Test)
R = TypeVar("R")


def with_directives(
    base: Features[A],
    pattern_hover: Callable[[A, int, int], results.Hover | None] = lambda analysis, row, offset: None,
    pattern_completion: Callable[[A, int, int], results.Completions] = lambda *_: results.Completions(),
) -> Features[A]:
    """The two functions serve the plain text of a pattern."""

    def either(of_variable: Callable[[Directives, Place], R], other: Callable[[A, int], R]) -> Callable[[A, int], R]:
        def answer(analysis: A, offset: int) -> R:
            place = variables.place_at(analysis.directives, offset)
            return of_variable(analysis.directives, place) if place else other(analysis, offset)

        return answer

    def hover(analysis: A, offset: int) -> results.Hover | None:
        row = _pattern_at(analysis.directives, offset)
        return base.hover(analysis, offset) if row is None else pattern_hover(analysis, row, offset)

    def completion(analysis: A, offset: int) -> results.Completions:
        row = _pattern_at(analysis.directives, offset)
        if row is None:
            return base.completion(analysis, offset)
        return variables.completion(analysis.directives, row, offset) or pattern_completion(analysis, row, offset)

    def rename(analysis: A, offset: int, name: str) -> Sequence[results.TextEdit]:
        place = variables.place_at(analysis.directives, offset)
        return variables.rename(analysis.directives, place, name) if place else base.rename(analysis, offset, name)

    def tokens(analysis: A, start: int, end: int) -> Sequence[Token]:
        return _with_tokens(analysis.directives, base.semantic_tokens(analysis, start, end), start, end)

    def fixes(analysis: A, start: int, end: int) -> list[results.QuickFix]:
        return [*_fixes(analysis.directives, start, end), *base.quick_fixes(analysis, start, end)]

    return base._replace(
        hover=either(variables.hover, hover),
        definition=either(variables.definition, base.definition),
        references=either(variables.references, base.references),
        highlights=either(variables.references, base.highlights),
        prepare_rename=either(variables.prepare_rename, base.prepare_rename),
        rename=rename,
        completion=completion,
        semantic_tokens=tokens,
        quick_fixes=fixes,
        tool_flag=lambda analysis, offset: _tool_flag(analysis.directives, offset),
        lenses=(*base.lenses, _lenses),
        actions=(*base.actions, _actions),
    )


def _tool_flag(table: Directives, offset: int) -> tuple[str, int, int] | None:
    index = table.index_at(offset)
    row = None if index is None else table.rows[index]
    if index is None or row is None or row.keyword is None or row.keyword.name != "RUN":
        return None
    base, text = table.start_of(index), row.text
    flag = next((each for each in re.finditer(r"(?<=\s)-[\w.-]*", text) if base + each.end() >= offset), None)
    if flag is None or base + flag.start() > offset:
        return None
    command = text[row.keyword.end : flag.start()]
    while index and (earlier := table.rows[index - 1]).keyword and earlier.value.endswith("\\"):
        command, index = f"{earlier.value} {command}", index - 1
    tool = re.search(r"(?<![\w/.-])[\w-]+-opt(?:-\d+)?(?=\s)", re.split(r"[|;&]", command)[-1])
    return tool and (tool[0], base + flag.start(), base + flag.end())


def _pattern_at(table: Directives, offset: int) -> int | None:
    index = table.index_at(offset)
    if index is None or (check := table.rows[index].check) is None:
        return None
    return index if offset >= table.start_of(index) + check.end else None


def _fixes(table: Directives, start: int, end: int) -> Iterator[results.QuickFix]:
    for base, fault in table.faults():
        for fix in fault.fixes if base + fault.start <= end and start <= base + fault.end else ():
            edit = results.TextEdit(base + fix.start, base + fix.end, fix.text)
            yield results.QuickFix(fix.title, [edit], as_diagnostic(base, fault), is_preferred=len(fault.fixes) == 1)


def _with_tokens(table: Directives, others: Sequence[Token], start: int, end: int) -> Sequence[Token]:
    """A comment's own token gives way."""
    if not table.is_test:
        return others
    ours: list[Token] = []
    for base, row in table.between(start, end):
        marked = [each for each in (row.keyword, *row.expectations) if each]
        found = [(each.start, each.end, TokenKind.MACRO, 0) for each in marked]
        if row.check and row.check.is_live:
            found = [(row.check.start, row.check.end, TokenKind.MACRO, 0)]
            for each in row.check.variables:
                modifier = TokenModifier.READONLY | (TokenModifier.DECLARATION if each.is_definition else 0)
                found.append((each.start, each.end, TokenKind.ENUM_MEMBER, modifier))
        ours += [(base + low, base + high, int(kind), int(modifier)) for low, high, kind, modifier in found]
    lines = {table.buffer.line_start(each[0]) for each in ours}
    kept = (each for each in others if each[2] != TokenKind.COMMENT or table.buffer.line_start(each[0]) not in lines)
    disjoint, reached = [], 0
    for token in sorted([*ours, *kept]):
        if token[0] >= reached and token[1] > start and token[0] < end:
            disjoint.append(token)
            reached = token[1]
    return disjoint


def _lenses(analysis: Test, document: Document) -> Iterator[Lens]:
    table = analysis.directives
    first = (
        next((base for base, row in table.between(0, len(table.buffer)) if row.keyword), None)
        if table.is_test
        else None
    )
    if first is None or document.path is None:
        return
    yield Lens(first, first, "Run test", RUN_TEST)
    if table.script.calls:
        yield Lens(first, first, "Update CHECK lines", UPDATE_CHECKS)
    chunks = chunks_of(table)
    for chunk_start, _ in chunks[:_MOST_LENSES] if len(chunks) > 1 else ():
        start = max(chunk_start, first)
        yield Lens(start, start, "Run chunk", RUN_TEST, [table.buffer.line_of(chunk_start)])
        if table.script.calls:
            yield Lens(start, start, "Update chunk", UPDATE_CHECKS, [table.buffer.line_of(chunk_start), True])


def _actions(analysis: Test, document: Document, start: int, end: int) -> Iterator[Action]:
    table = analysis.directives
    if table.is_test and table.script.calls and document.path:
        buffer = table.buffer
        for failure in document.reports.get("test", ()):
            is_here = buffer.line_start(failure.start) <= end and start <= failure.end
            if is_here and _is_mendable(table, failure.start):
                yield Action("Mend", UPDATE_CHECKS, [buffer.line_of(failure.start)], "quickfix", failure)
                break
        line = buffer.line_of(start)
        yield Action("Update the CHECK lines of this function", UPDATE_CHECKS, [line], "refactor.rewrite")
        yield Action("Replace the CHECK lines of this function", UPDATE_CHECKS, [line, False, True], "refactor.rewrite")
        yield Action("Update all CHECK lines", UPDATE_CHECKS, [], "source")
    if table.is_test and document.path:
        # Some editors show no lenses.
        yield Action("Run this test", RUN_TEST, [], "source")


def _is_mendable(table: Directives, offset: int) -> bool:
    index = table.index_at(offset)
    check = None if index is None else table.rows[index].check
    return check is not None and check.is_live and check.suffix != "NOT"
