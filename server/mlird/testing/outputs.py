"""The parts of a tool's output that came from the chunks of a test."""

from __future__ import annotations

import re
from itertools import pairwise

from mlird.ide.results import Span

_DASHES = re.compile(r"^// -----$", re.MULTILINE)


def parts_of(output: str) -> list[Span]:
    return [Span(*each) for each in pairwise([0, *(each.start() for each in _DASHES.finditer(output)), len(output)])]
