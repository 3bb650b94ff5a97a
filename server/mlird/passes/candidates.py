"""The ops of two versions that have no partner yet, and are like such an op of the other version."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from mlird.passes.listing import NONE, Row

Likeness = Callable[[Row], Hashable]
"""What two ops must share to be paired."""
Operands = tuple[int, ...]
"""The number of an op's likeness, and then the values that it uses."""


class Side:
    def __init__(self, rows: list[Row], partners: list[int], among: list[int]) -> None:
        self.free = [index for index in among if partners[index] == NONE]
        self.kinds: list[int] = []
        """For each of those, the number of its likeness."""
        self._rows, self._partners = rows, partners
        self._by_operands: dict[Operands, list[int]] | None = None

    def classify(self, likeness: Likeness, numbers: dict[Hashable, int]) -> None:
        self.kinds = [numbers.setdefault(likeness(self._rows[index]), len(numbers)) for index in self.free]

    def present(self, count: int) -> list[bool]:
        """For each of so many likenesses, whether an op with no partner has it."""
        found = [False] * count
        for place, index in enumerate(self.free):
            if self._partners[index] == NONE:
                found[self.kinds[place]] = True
        return found

    def keep(self, wanted: list[bool]) -> None:
        free, kinds = [], []
        for place, index in enumerate(self.free):
            if self._partners[index] == NONE and wanted[self.kinds[place]]:
                free.append(index)
                kinds.append(self.kinds[place])
        self.free, self.kinds = free, kinds

    def taking(self, operands: Operands) -> list[int]:
        """Those that are still free."""
        if self._by_operands is None:
            self._by_operands = {}
            for place, index in enumerate(self.free):
                self._by_operands.setdefault((self.kinds[place], *self._rows[index].uses), []).append(index)
        found = self._by_operands.get(operands)
        return [] if found is None else [index for index in found if self._partners[index] == NONE]


class Candidates:
    """They only get fewer. After a lowering they are few from the start."""

    def __init__(self, likeness: Likeness, olds: Side, news: Side) -> None:
        numbers: dict[Hashable, int] = {}
        olds.classify(likeness, numbers)
        news.classify(likeness, numbers)
        self.olds, self.news, self._count = olds, news, len(numbers)

    def narrow(self) -> None:
        """After some were paired."""
        ours, theirs = self.olds.present(self._count), self.news.present(self._count)
        self.olds.keep(theirs)
        self.news.keep(ours)
