"""The numbers by which the protocol gives some semantic tokens."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from mlird.text.buffer import Buffer, Encoding


class Run(NamedTuple):
    """The tokens of one stretch. Only the first of their numbers, a count of lines, depends on other stretches."""

    first_line: int
    last_line: int
    later_numbers: str
    size: int


def run_of(tokens: Sequence[tuple[int, int, int, int]], base: int, buffer: Buffer, encoding: Encoding) -> Run | None:
    """Its lines count from `base`."""
    listed, offsets, numbers = list(tokens), list[int](), list[int]()
    for start, end, _, _ in listed:
        offsets.append(start)
        offsets.append(end)
    positions, last_line, last_column = buffer.positions(offsets, encoding), base, 0
    for index in range(len(listed)):
        (line, column), (end_line, end_column) = positions[2 * index], positions[2 * index + 1]
        if line == end_line and column < end_column:
            _, _, kind, modifier = listed[index]
            gap = column - last_column if line == last_line else column
            numbers += [line - last_line, gap, end_column - column, kind, modifier]
            last_line, last_column = line, column
    if not numbers:
        return None
    return Run(numbers[0], last_line - base, json.dumps(numbers[1:], separators=(",", ":"))[1:-1], len(numbers))
