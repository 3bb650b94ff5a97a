"""Which definition each use of a FileCheck variable means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlird.directives.rows import Check, Variable
from mlird.directives.script import Call, Script

Checks = Sequence[Check | None]
"""The directive of each row of the table."""


class Place(NamedTuple):
    row: int
    variable: Variable


def calls_for(script: Script, checks: Checks) -> list[Call]:
    """The script's calls, and one more for the prefixes that none of them enables."""
    others = {check.prefix for check in checks if check}.difference(script.prefixes)
    return [*script.calls, Call("", (*sorted(others), *script.prefixes))] if others else script.calls


def bindings(call: Call, checks: Checks) -> Iterator[tuple[Place, Place | None]]:
    """Each use in a call's directives, with its definition. None if it has none, or only a `-D` gives it."""
    defined: dict[str, Place] = {}
    # A `-NOT` is tried only once the next match is known, and may use what that match defines.
    waiting: list[Place] = []
    prefixes, is_scoped = call.prefixes, "enable-var-scope" in call.flags
    for row, check in enumerate(checks):
        if check is None or check.prefix not in prefixes:
            continue
        is_negative = check.suffix == "NOT"
        for variable in check.variables:
            if variable.is_definition:
                defined[variable.name] = Place(row, variable)
            elif is_negative and variable.name not in defined:
                waiting.append(Place(row, variable))
            else:
                yield Place(row, variable), defined.get(variable.name)
        if waiting and not is_negative and check.suffix != "DAG":
            yield from [(use, defined.get(use.variable.name)) for use in waiting]
            waiting = []
        if is_scoped and check.suffix == "LABEL":
            defined = {name: place for name, place in defined.items() if name[0] == "$"}
    yield from [(use, defined.get(use.variable.name)) for use in waiting]


def links(script: Script, checks: Checks, name: str) -> set[tuple[Place, Place]]:
    """Each use of a name with each definition that it means in some call."""
    return {
        (use, definition)
        for call in calls_for(script, checks)
        for use, definition in bindings(call, checks)
        if definition and use.variable.name == name and (call.file or not _is_enabled(script, checks[use.row]))
    }


def definitions_of(script: Script, checks: Checks, place: Place) -> list[Place]:
    """The nearest first. A use under a shared prefix may have one for each call."""
    if place.variable.is_definition:
        return [place]
    found = (definition for use, definition in links(script, checks, place.variable.name) if use == place)
    return sorted(found, reverse=True)


def occurrences_of(script: Script, checks: Checks, place: Place) -> list[Place]:
    """All that stand for the same variable, in the order of the text."""
    neighbours: dict[Place, list[Place]] = {}
    for use, definition in links(script, checks, place.variable.name):
        neighbours.setdefault(use, []).append(definition)
        neighbours.setdefault(definition, []).append(use)
    found, pending = {place}, [place]
    while pending:
        new = set(neighbours.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return sorted(found, key=lambda each: (each.row, each.variable.start))


def visible_at(script: Script, checks: Checks, row: int, column: int) -> list[Place]:
    """The definitions that a new use should choose from, the nearest first.

    Most suites scope variables to their label whatever the RUN line says, so only `$` ones are taken from before it.
    """
    own = checks[row]
    prefixes = {
        each for call in calls_for(script, checks) if own and own.prefix in call.prefixes for each in call.prefixes
    }
    found: dict[str, Place] = {}
    is_local = True
    for index in range(row, -1, -1):
        check = checks[index]
        if check is None or check.prefix not in prefixes:
            continue
        for variable in reversed(check.variables):
            if (
                variable.is_definition
                and (is_local or variable.name[0] == "$")
                and (index, variable.end) < (row, column)
            ):
                found.setdefault(variable.name, Place(index, variable))
        is_local = is_local and check.suffix != "LABEL"
    return list(found.values())


def _is_enabled(script: Script, check: Check | None) -> bool:
    return check is not None and any(check.prefix in call.prefixes for call in script.calls)
