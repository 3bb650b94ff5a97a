"""Finds the ops that spell a name. A search of the text is as fast as an index of uses, and costs no memory."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from mlird.ir.tree import Op, Region, Unit
from mlird.text.buffer import Buffer


def ops_naming(buffer: Buffer, unit: Unit, region: Region, names: Iterable[str]) -> Iterator[Op]:
    """The ops and labels within a region that have one of the `%names` in their own text, each once, in order."""
    wanted = set(names)
    choices = "|".join(re.escape(name[1:]) + ("(?![0-9])" if name[1].isdigit() else r"(?![\w$.-])") for name in wanted)
    start, seen = region.offset, set[Op]()
    for position, _ in buffer.finditer(re.compile(f"%(?:{choices})", re.ASCII), start, start + region.width):
        op = unit.op_at(position)
        if op not in seen and not wanted.isdisjoint(op.names):
            seen.add(op)
            yield op
