"""The parts of a tool's output that came from the chunks of a test."""

from __future__ import annotations

from itertools import pairwise

from mlird.ide.results import Span
from mlird.skeleton.chunks import Splitting


def parts_of(output: str) -> list[Span]:
    starts = [each.start for each in Splitting().markers_in(output) if each.banner is None]
    return [Span(*each) for each in pairwise([0, *starts, len(output)])]
