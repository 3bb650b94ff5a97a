"""The verdicts on the `// -----` chunks of a test."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from mlird.directives.splitting import chunks_of
from mlird.directives.table import Directives
from mlird.directives.variables import bindings, calls_for
from mlird.ide.results import Span
from mlird.testing.failures import Failure
from mlird.testing.outcome import Outcome, Status
from mlird.text.regex import regex

_LINE = regex(r"[^\r\n]+")
_MOST_ROUNDS = 8

RunOnly = Callable[[Sequence[Span]], Outcome]
"""Runs the test with no other chunks than these."""


def chunk_at(directives: Directives, offset: int) -> Span | None:
    """None if it would be the whole file."""
    chunks = chunks_of(directives)
    return next(Span(*each) for each in reversed(chunks) if each[0] <= offset) if len(chunks) > 1 else None


def judge_chunk(directives: Directives, chunk: Span, whole: Outcome, run: RunOnly) -> Outcome:
    """The whole file decides, as it does for lit. Only if that fails elsewhere does the chunk run without the rest."""
    if whole.status is not Status.FAILED:
        return whole
    if own := _failures_within(whole, chunk):
        return replace(whole, failures=own)
    kept = _with_definitions(_needs(directives), chunk)
    alone = run(kept)
    if alone.status is Status.PASSED:
        return replace(alone, remark="by itself; the whole file fails")
    blocker = next((each for other in kept if other != chunk for each in _failures_within(alone, other)), None)
    if blocker and not _failures_within(alone, chunk):
        message = f"the chunk can't run alone, and needs variables of this one, which fails: {blocker.message}"
        return replace(alone, status=Status.BROKEN, failures=[replace(blocker, message=message)])
    return alone


def judge_chunks(directives: Directives, whole: Outcome, run: RunOnly) -> dict[Span, Outcome]:
    """For those whose verdict a few runs show. A failure may hide others, so the rest runs again without its chunk."""
    rest, outcome = [Span(*each) for each in chunks_of(directives)], whole
    needs = _needs(directives) if whole.status is Status.FAILED else []
    failed: dict[Span, Outcome] = {}
    for _ in range(_MOST_ROUNDS):
        if outcome.status is not Status.FAILED:
            return failed | dict.fromkeys(rest, outcome)
        found = {each: replace(outcome, failures=own) for each in rest if (own := _failures_within(outcome, each))}
        failed |= found
        rest = [each for each in rest if failed.keys().isdisjoint(_with_definitions(needs, each))]
        if not (found and rest):
            break
        outcome = run(rest)
    return failed


def _failures_within(outcome: Outcome, span: Span) -> list[Failure]:
    """One on a RUN line may be any chunk's."""
    return [each for each in outcome.failures if span.start <= each.start < span.end and not each.is_on_run_line]


def _needs(directives: Directives) -> list[tuple[Span, Span]]:
    """Each chunk that uses a variable of another's, with that one. The last come first."""
    chunks, checks = [Span(*each) for each in chunks_of(directives)], directives.checks

    def chunk_of(row: int) -> Span:
        return chunks[bisect_right(chunks, directives.start_of(row), key=lambda each: each.start) - 1]

    pairs = {
        (chunk_of(use.row), chunk_of(definition.row))
        for call in calls_for(directives.script, checks)
        for use, definition in bindings(call, checks)
        if definition
    }
    return sorted(((user, definer) for user, definer in pairs if user != definer), reverse=True)


def _with_definitions(needs: list[tuple[Span, Span]], chunk: Span) -> list[Span]:
    kept = {chunk}
    for user, definer in needs:
        if user in kept:
            kept.add(definer)
    return sorted(kept)


def only_chunks(directives: Directives, kept: Sequence[Span]) -> str:
    """The test with the other chunks blanked, so that each line keeps its number. lit's own directives stay."""
    buffer = directives.buffer
    of_lit = {base for base, row in directives.between(0, len(buffer)) if row.keyword}
    # With no chunk before it, a marker would make an empty one.
    marker = kept[0].start or None

    def line_or_blank(line: re.Match[str]) -> str:
        around = kept[bisect_right(kept, line.start(), key=lambda each: each.start) - 1]
        is_inside = line.start() != marker and around.start <= line.start() < around.end
        return line[0] if is_inside or line.start() in of_lit else ""

    # FileCheck refuses a prefix that has no directive.
    used = {
        row.check.prefix for each in kept for _, row in directives.between(*each) if row.check and row.check.is_live
    }
    fillers = (
        f"\n// {each}-NOT: no directive in this chunk" for each in directives.script.prefixes if each not in used
    )
    return _LINE.sub(line_or_blank, buffer.text) + "".join(fillers)
