"""The aliases that the parser can see."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from mlird.ir.tree import Alias

MAX_WEIGHT = 1_000_000
"""Aliases that use aliases can stand for exponentially long text. One longer than this counts as unknown."""
INLINE_WEIGHT = 2_000
"""A longer alias keeps its name inside a dialect's `<...>`."""


class AliasScope:
    """Those defined above the stretch of text being read, and those that it has defined so far."""

    def __init__(self, earlier: Mapping[str, Alias] | None = None, before: int = 0) -> None:
        self.defined: dict[str, Alias] = {}
        self.stamp = object()
        """Another after each definition."""
        self.weight_used = 0
        """The length of the text that the aliases read so far stand for."""
        self._earlier = earlier or {}
        self._before = before

    def get(self, name: str) -> Alias | None:
        found = self._earlier.get(name)
        return found if found is not None and self._is_above(found) else self.defined.get(name)

    def define(self, name: str, alias: Alias) -> None:
        self.defined.setdefault(name, alias)
        self.stamp = object()

    def copy(self) -> AliasScope:
        other = AliasScope(self._earlier, self._before)
        other.defined = self.defined.copy()
        return other

    def names(self) -> Iterator[str]:
        yield from (name for name, alias in self._earlier.items() if self._is_above(alias))
        yield from self.defined

    def _is_above(self, alias: Alias) -> bool:
        return alias.op.start + alias.op.width <= self._before
