"""Finds the name that a misspelled one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable


def nearest(name: str, candidates: Iterable[str], limit: int | None = None) -> str | None:
    """The candidate fewest edits from `name`, within `limit` edits (by default a third of its length)."""
    bound = max(1, len(name) // 3) if limit is None else limit
    best: str | None = None
    for candidate in candidates:
        if abs(len(candidate) - len(name)) > bound or candidate == name:
            continue
        distance = edit_distance(name, candidate, bound)
        if distance < bound or (distance == bound and (best is None or candidate < best)):
            best, bound = candidate, distance
    return best


def edit_distance(left: str, right: str, bound: int) -> int:
    """Insertions, deletions, changes and swaps of neighbours; anything above `bound` is `bound + 1`."""
    before: list[int] = []
    previous = list(range(len(right) + 1))
    for row, letter in enumerate(left, 1):
        current = [row]
        for column, other in enumerate(right, 1):
            cost = min(previous[column] + 1, current[-1] + 1, previous[column - 1] + (letter != other))
            if row > 1 and column > 1 and letter == right[column - 2] and left[row - 2] == other:
                cost = min(cost, before[column - 2] + 1)
            current.append(cost)
        if min(current) > bound:
            return bound + 1
        before, previous = previous, current
    return min(previous[-1], bound + 1)
