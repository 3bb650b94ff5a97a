"""Finds the name that a misspelled one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable

# The work for a pair of names grows with the square of this, and hardly with their length.
_MOST_EDITS = 6
_LONG_NAME = 10


def nearest(name: str, candidates: Iterable[str], limit: int | None = None) -> str | None:
    """The candidate fewest edits from `name`, within `limit` edits (by default a third of its length, up to six)."""
    bound = min(max(1, len(name) // 3), _MOST_EDITS) if limit is None else limit
    best: str | None = None
    for candidate in candidates:
        if abs(len(candidate) - len(name)) > bound or candidate == name:
            continue
        distance = edit_distance(name, candidate, bound)
        if distance < bound or (distance == bound and (best is None or candidate < best)):
            best, bound = candidate, distance
    return best


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that is so close that `name` is likelier a typo than a word of another version."""
    return nearest(name, known, 1 if len(name) < _LONG_NAME else 2)


def edit_distance(left: str, right: str, bound: int) -> int:
    """Insertions, deletions, changes and swaps of neighbours; anything above `bound` is `bound + 1`.

    Ukkonen's method: for each count of edits, how far into `left` each diagonal of the usual table reaches.
    """
    rows, columns = len(left), len(right)
    goal, reach = columns - rows, {0: -1}
    for edits in range(bound + 1):
        before, reach, spare = reach, {}, bound - edits
        for diagonal in range(max(-edits, -rows, goal - spare), min(edits, columns, goal + spare) + 1):
            row, last = before.get(diagonal, -2) + 1, min(rows, columns - diagonal)
            if 0 < row < last and left[row - 1 : row + 1] == right[row + diagonal] + right[row + diagonal - 1]:
                row += 1
            row = min(max(row, before.get(diagonal - 1, -2), before.get(diagonal + 1, -2) + 1), last)
            while row < last and left[row] == right[row + diagonal]:
                row += 1
            reach[diagonal] = row
        if reach.get(goal) == rows:
            return edits
    return bound + 1
