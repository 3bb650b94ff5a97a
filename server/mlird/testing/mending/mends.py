"""The mends for all calls of FileCheck in one test."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace

from mlird.directives.splitting import chunks_of
from mlird.directives.table import Directives
from mlird.testing.mending.proposals import Proposals
from mlird.testing.mending.search import Mend, Search
from mlird.testing.mending.steps import steps_of
from mlird.testing.outcome import Output


def mends_of(test: Directives, outputs: Sequence[Output], path: str, stop: threading.Event | None = None) -> list[Mend]:
    """In the order of the text. What one call has mended stays so for the others that share the prefix."""
    starts = [start for start, _ in chunks_of(test)]
    mends: dict[int, Mend] = {}
    for call, output in outputs:
        steps = []
        for step in steps_of(test, call, starts):
            if mend := mends.get(step.base):
                for line in (*mend.added, mend.line):
                    steps.append(replace(step.rewritten(line, call), is_editable=False))
            else:
                steps.append(step)
        found = Search(call, Proposals(test, call, output, len(starts), path), stop).mends(steps)
        mends |= {each.base: each for each in found}
    return sorted(mends.values())
