"""Turns the problems of a chunk into diagnostics with places in the file."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from itertools import islice

from mlird.ir.attributes import name_text
from mlird.ir.form import Mark
from mlird.ir.tree import Op, Region, start_of
from mlird.sema.names import enclosing_regions, result_names
from mlird.sema.problems import Problem
from mlird.sema.symbols import find_symbol, symbol_scopes, symbols_in
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Related
from mlird.text.spelling import nearest

FADED = frozenset({"unused-value", "unused-alias", "unreachable-block"})

_MOST_REPEATS = 10
_MOST_SUGGESTIONS = 10
_MOST_CANDIDATES = 150
_UNDEFINED = frozenset({"undefined-value", "undefined-block", "undefined-symbol"})
_ON_THE_OP = frozenset({"dominance", "isolated-value", "operand-type", "type-relation", "op-rule"})


def locate(
    buffer: Buffer, problems: Iterable[Problem], suggestions: dict[tuple[Op, object], str | None]
) -> list[Diagnostic]:
    """In the order of the text. Of the problems with one cause, the first lists the others as related.

    `suggestions` keeps the names that were found for undefined ones.
    """
    placed = sorted(((_span(buffer, problem), problem) for problem in problems), key=_order)
    repeats: dict[Hashable, list[Related]] = {}
    firsts: list[tuple[tuple[int, int], Problem, list[Related]]] = []
    for span, problem in placed:
        if problem.cause is not None and problem.cause in repeats:
            repeats[problem.cause].append(Related(*span, "likewise here"))
        else:
            firsts.append((span, problem, [] if problem.cause is None else repeats.setdefault(problem.cause, [])))
    diagnostics, earlier = [], dict(suggestions)
    suggestions.clear()
    for index, (span, problem, others) in enumerate(firsts):
        related = [Related(*note.op.span(note.part), note.message) for note in problem.notes] + others[:_MOST_REPEATS]
        if isinstance(problem.part, Region):
            related.append(Related(problem.part.offset, problem.part.offset + 1, "the region opens here"))
        guess, place = problem.suggestion, (problem.op, problem.part)
        if guess is None and index < _MOST_SUGGESTIONS and problem.code in _UNDEFINED:
            guess = suggestions[place] = earlier[place] if place in earlier else suggest(problem)
        faded = problem.code in FADED
        diagnostics.append(
            Diagnostic(*span, problem.code, problem.message, problem.severity, tuple(related), faded, guess)
        )
    return diagnostics


def _order(entry: tuple[tuple[int, int], Problem]) -> tuple[tuple[int, int], str, str]:
    return entry[0], entry[1].code, entry[1].message


def _span(buffer: Buffer, problem: Problem) -> tuple[int, int]:
    op, part = problem.op, problem.part
    if isinstance(part, Region):
        end = part.offset + part.width
        return end - 1, end
    span = op.span(part)
    # These are faults of the op as a whole, which tests expect on its first line.
    if problem.code in _ON_THE_OP and part is not None and span[0] > buffer.line_end(op.span()[0]):
        return op.span()
    return span


def suggest(problem: Problem) -> str | None:
    """The defined name that an undefined one is nearest to."""
    op, part = problem.op, problem.part
    if problem.code == "undefined-value" and isinstance(part, int):
        return _nearest(op.names[part], _values_near(op))
    if problem.code == "undefined-block" and isinstance(part, int) and op.block:
        return _nearest(op.names[part], (block.label.name for block in op.block.region.blocks if block.label))
    if problem.code == "undefined-symbol" and isinstance(part, Mark):
        *path, written = part.value
        scopes = filter(None, [find_symbol(op, path)]) if path else symbol_scopes(op)
        names = (name for scope in scopes for region in scope.regions for name in symbols_in(region))
        # A large module has more symbols than are compared, so those that start or end alike come first.
        head, tail = written[: len(written) // 3], written[-(len(written) // 3) :]
        ranked = sorted(sorted(names), key=lambda name: not (name.startswith(head) or name.endswith(tail)))
        found = _nearest(f"@{written}", (f"@{name}" for name in ranked))
        return found and f"@{name_text(found[1:])}"
    return None


def _values_near(op: Op) -> Iterable[str]:
    """Arguments, then results from the op upwards, so that a limit keeps the likeliest."""
    for region in enclosing_regions(op):
        assert op.block is not None
        yield from (argument.name for block in (region.blocks[0], op.block) for argument in block.arguments)
        ops = op.block.ops
        index = bisect_left(ops, op.start, key=start_of)
        for earlier in reversed(ops[max(index - _MOST_CANDIDATES // 2, 0) : index]):
            yield from result_names(earlier)
        if len(region.values) < _MOST_CANDIDATES:
            yield from sorted(name for name, owner in region.values.items() if owner is not op)
        op = region.op


def _nearest(name: str, candidates: Iterable[str]) -> str | None:
    letters = set(name)
    # Counting letters is far cheaper than an edit distance, and rules out most.
    bound = max(1, len(name) // 3)
    return nearest(name, {each for each in islice(candidates, _MOST_CANDIDATES) if len(letters - set(each)) <= bound})
