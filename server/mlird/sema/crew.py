"""How many other processes help to verify a text."""

from __future__ import annotations

import os
from typing import NamedTuple

_MOST_WORKERS = 7


class Crew(NamedTuple):
    """Sizes are in characters."""

    per_worker: int = 400_000
    """For less than this, a fork costs more than it saves."""
    per_job: int = 32_000
    smallest_body: int = 200
    cores: int | None = None
    shares_bodies: bool = True
    """Otherwise only whole chunks are shared out."""
    keeps_trees: bool = False
    """All of the tree will soon be asked for, so what this process has read stays."""

    def workers_for(self, size: int) -> int:
        if size < self.per_worker or not hasattr(os, "fork"):
            return 0
        from mlird.tasks.forks import core_count

        return min((self.cores or core_count()) - 1, size // self.per_worker, _MOST_WORKERS)
