"""Finds functions by their layout alone, and blanks out the text that a reading can do without."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mlird.ir.registry import Registry
from mlird.skeleton.code import brace_balance
from mlird.skeleton.patterns import BARE_ID

_HEADER = re.compile(rf"\n( *+)([\w.]*func)(?: \w++)*+ (@{BARE_ID})\([^\n]*\{{\r?(?=\n)")


class Function(NamedTuple):
    start: int
    body_start: int
    body_end: int
    """The body lies between the braces."""
    end: int
    op: str
    symbol: str
    indent: int


def functions_in(text: str) -> Iterator[Function]:
    """Those that are laid out as MLIR prints them, and whose braces balance."""
    position = 0
    while header := _HEADER.search(text, position):
        position, closer = header.end(), f"\n{header[1]}}}"
        body_end = text.find(closer, position)
        if body_end < 0:
            return
        line_end = text.find("\n", body_end + 1)
        end = len(text) if line_end < 0 else line_end
        if brace_balance(text[position:body_end]) == 0 == brace_balance(header[0] + text[body_end:end]):
            yield Function(header.end(1), position, body_end, end, header[2], header[3], len(header[1]))
        position = end


def without_bodies(text: str, registry: Registry) -> str | None:
    """The text with the bodies of known functions blanked out. None if its braces leave their ends in doubt."""
    if brace_balance(text):
        return None
    known = (each for each in functions_in(text) if registry.op(each.op))
    return blanked(text, ((each.body_start, each.body_end) for each in known))


def blanked(text: str, stretches: Iterable[tuple[int, int]]) -> str:
    """With a comment line of the same length for each stretch. Nothing is skipped faster."""
    parts, position = [], 0
    for start, end in stretches:
        parts += [
            text[position:start],
            "\n//".ljust(end - start - 1) + "\n" if end - start > 3 else " " * (end - start),
        ]
        position = end
    return "".join([*parts, text[position:]])
