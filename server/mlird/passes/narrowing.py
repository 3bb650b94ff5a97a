"""Cuts two sights of a large op down to what it takes to follow one op in it, where the dump has locations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mlird.passes.sections import Picture, SectionSpan
from mlird.passes.texts import Texts
from mlird.skeleton.indented import IndentedOps

SMALLEST = 100_000
"""In characters. Less is read whole."""


class Narrowed(NamedTuple):
    here: Picture
    there: Picture
    is_complete: bool
    """It has all that the op can have become."""


class Narrower:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._kept: dict[SectionSpan, IndentedOps] = {}

    def around(self, span: SectionSpan, line: int) -> Picture:
        """Of the op on a line of the file."""
        if not self._is_large((span,)):
            return (span,)
        ops, own = self._ops(span), line - self._texts.line_of(span.section, span.start)
        return _picture(span, ops, [ops.op_at(own)] if 0 <= own < len(ops.lines) else [0])

    def attempts(self, here: Picture, there: Picture, line: int, name: str) -> Iterator[Narrowed]:
        """First the ops of its name and location, and then all of its location and of those of its users."""
        if not (self._is_large(here) and self._is_large(there)):
            return
        ours, theirs = self._ops(here[0]), self._ops(there[0])
        op = ours.op_at(line - self._texts.line_of(here[0].section, here[0].start))
        if not (location := ours.location(op)):
            return
        word = name if name in ours.lines[op] else name.partition(".")[2]
        our_peers, their_peers = (
            {each: side.location(each) for each in side.with_word(word)} for side in (ours, theirs)
        )
        one, other = ([each for each, at in peers.items() if at == location] for peers in (our_peers, their_peers))
        if op in one and len(one) == len(other):
            yield Narrowed(_picture(here[0], ours, one), _picture(there[0], theirs, other), False)
        wanted = {location, *filter(None, map(ours.location, ours.users(op)))}
        one, other = _located_at(ours, wanted), _located_at(theirs, wanted)
        if other and 2 * len(one + other) < len(ours.lines) + len(theirs.lines):
            # An op of its name that is new at another location may be it.
            strays = Counter(their_peers[each] for each in their_peers.keys() - other) - Counter(our_peers.values())
            yield Narrowed(_picture(here[0], ours, one), _picture(there[0], theirs, other), not strays)

    def _is_large(self, picture: Picture) -> bool:
        """Only a compiler's own output is sure to be indented."""
        span = picture[0]
        return len(picture) == 1 and span.end - span.start > SMALLEST and self._texts.sections[span.section].has_banner

    def _ops(self, span: SectionSpan) -> IndentedOps:
        ops = self._kept.pop(span, None)
        self._kept = dict(list(self._kept.items())[-1:])
        texts = self._texts
        self._kept[span] = ops or IndentedOps(texts.of(span.section), span[1:3], texts.aliases(span.section))
        return self._kept[span]


def _located_at(ops: IndentedOps, wanted: set[str]) -> list[int]:
    """A pass may fuse a location with others, or wrap it in that of a call."""
    located = dict(ops.located())
    akin = {at for at in set(located.values()) if at and any(each in at or at in each for each in wanted)}
    return [op for op, at in located.items() if at in akin]


def _picture(span: SectionSpan, ops: IndentedOps, chosen: list[int]) -> Picture:
    return tuple(span._replace(start=start, end=end) for start, end in ops.excerpt(chosen))
