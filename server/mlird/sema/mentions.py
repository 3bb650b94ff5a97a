"""Finds the ops that spell a name. A search of the text is as fast as an index of uses, and costs no memory."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set

from mlird.ir.tree import Op, Tree
from mlird.skeleton.patterns import NAME
from mlird.text.buffer import Buffer

# A pattern for more names than this is slower than a look at every name.
_MOST_CHOICES = 40


def ops_naming(buffer: Buffer, tree: Tree, ranges: Iterable[tuple[int, int]], names: Set[str]) -> Iterator[Op]:
    """The ops and labels that have one of the `%names`, or one of the `^names`, in their own text within the ranges."""
    pattern, seen = _pattern_for(names), set[Op]()
    for base, piece in (piece for each in ranges for piece in buffer.pieces(*each)):
        for match in pattern.finditer(piece):
            if match[0] in names and (op := tree.op_at(base + match.start())) not in seen:
                seen.add(op)
                if not names.isdisjoint(op.names):
                    yield op


def _pattern_for(names: Set[str]) -> re.Pattern[str]:
    if len(names) > _MOST_CHOICES:
        return re.compile(NAME)
    choices = (re.escape(name[1:]) + ("(?![0-9])" if name[1].isdigit() else r"(?![\w$.-])") for name in names)
    return re.compile(f"{re.escape(next(iter(names))[0])}(?:{'|'.join(choices)})", re.ASCII)
