"""Gathers the diagnostics of a file from the summaries of its chunks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from mlird.sema import unused
from mlird.sema.checker import Checker
from mlird.sema.problems import Problem
from mlird.sema.report import locate
from mlird.sema.summary import Summary
from mlird.skeleton.roles import Role
from mlird.text.buffer import Buffer
from mlird.text.diagnostics import Diagnostic, Severity

if TYPE_CHECKING:
    from mlird.sema.trials import Trials

_MOST_FADED = 100


def gathered(summaries: Iterable[tuple[int, Summary]]) -> list[Diagnostic]:
    """Each summary comes with its chunk's start. A note is given only at its first place."""
    found: list[Diagnostic] = []
    noted: set[Hashable] = set()
    for start, summary in summaries:
        if summary.faults:
            found += [each.moved(start) for each in summary.faults]
        if summary.notes and not noted.issuperset(summary.notes):
            found += [each.moved(start) for key, each in summary.notes.items() if key not in noted]
            noted.update(summary.notes)
    return found


def with_advice(found: list[Diagnostic], trials_at: Callable[[int], Trials]) -> list[Diagnostic]:
    if all(each.severity is not Severity.ERROR for each in found):
        return found
    from mlird.sema import advice

    errors = (n for n, each in enumerate(found) if each.severity is Severity.ERROR and each.code in advice.ADVISED)
    for index in list(islice(errors, advice.MOST_ADVISED)):
        found[index] = advice.advised(trials_at(found[index].start), found[index])
    return found


def faded_hints(buffer: Buffer, checkers: Iterable[Checker]) -> list[Diagnostic]:
    return locate(buffer, islice(_faded(checkers), _MOST_FADED), {})


def _faded(checkers: Iterable[Checker]) -> Iterator[Problem]:
    for checker in checkers:
        tree = checker.tree
        if tree.role is not Role.FRAGMENT and tree.root.width <= unused.LARGEST_CHUNK:
            if checker.faded is None:
                checker.faded = list(unused.find_unused(tree))
            yield from checker.faded
