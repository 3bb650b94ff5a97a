"""Keeps Python's cycle collector from walking large trees while the user types.

A large tree is built with the collector off and then frozen, which hides it from every later collection. Trees have
cycles, so a frozen one stays after its file is closed, until a sweep thaws everything. A sweep walks all that is
alive, and so it waits until the garbage is a fair share of that.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_LARGE_TREE_OBJECTS = 20_000
_CHARACTERS_PER_OBJECT = 10
_LEAST_GARBAGE_CHARACTERS = 500_000


def tune_collector() -> None:
    """To be called once the modules are loaded."""
    gc.freeze()
    gc.set_threshold(10_000, 5, 5)
    gc.enable()


@contextmanager
def collector_off() -> Iterator[None]:
    """For a command that builds a tree, which the collector would walk again and again as it grows."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Collector:
    """Sizes are in characters of source text."""

    def __init__(self) -> None:
        self._builders = 0
        self._garbage = 0

    def begin_building(self) -> None:
        self._builders += 1
        gc.disable()

    def end_building(self, replaced: int) -> None:
        """`replaced` is the size of the text that had a tree. As much of that tree as was built anew is dead."""
        self._builders -= 1
        built = gc.get_count()[0]
        if built > _LARGE_TREE_OBJECTS:
            gc.freeze()
            self._garbage += min(replaced, built * _CHARACTERS_PER_OBJECT)
        if not self._builders:
            gc.enable()

    def discard(self, size: int) -> None:
        self._garbage += size

    @property
    def has_garbage(self) -> bool:
        return self._garbage >= _LEAST_GARBAGE_CHARACTERS

    def sweep_if_worthwhile(self, alive: int) -> None:
        if self._garbage * 2 >= alive:
            self._garbage = 0
            gc.unfreeze()
            gc.collect()
            gc.freeze()
