"""Cuts the text of a chunk down to the statements that a place in it depends on."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from mlird.skeleton.code import Span, left_out
from mlird.skeleton.patterns import BARE_ID, SUFFIX_ID
from mlird.skeleton.statements import Skeleton, Statement
from mlird.skeleton.symbols import definitions, flattened
from mlird.text.regex import regex

_SMALL = 40_000
"""A body of up to this many characters is kept whole."""
_MOST_KEPT = 300_000
_MOST_SEARCHES = 400
_LOCATION_LINES = regex(r"\n#loc[0-9]*+ = loc\([^\n{}]*+(?<=\))(?:\n#loc[0-9]*+ = loc\([^\n{}]*+(?<=\)))*+")
_NAME = regex(rf"[%#!]{SUFFIX_ID}|@{BARE_ID}")


class Excerpt(NamedTuple):
    text: str
    """As long as the chunk's."""
    whole: Span
    """The span around the place from which nothing is left out."""


class _Level(NamedTuple):
    """A large body around the place, of which only some statements are kept; or the top of the chunk."""

    body: Span | None
    braces: list[Span]


def excerpt_of(text: str, start: int, end: int, small: int = _SMALL) -> Excerpt | None:
    """None if the braces don't balance, or if too much would have to be kept."""
    skeleton, levels, body = Skeleton(text), list[_Level](), None
    while (braces := skeleton.braces_in(body)) is not None:
        levels.append(_Level(body, braces))
        body = _around(braces, start)
        if body is None or body[1] - body[0] <= small or end >= body[1]:
            return _Cutter(skeleton, levels).excerpt(start, end)
    return None


def without_function_bodies(text: str) -> tuple[str, set[str]] | None:
    """Nor printed locations. Also the names of those functions' ops. None if the braces leave their ends in doubt."""
    text = left_out(text, (each.span() for each in _LOCATION_LINES.finditer(text)))
    skeleton = Skeleton(text)
    if skeleton.braces_in(None) is None:
        return None
    functions = [each for each in flattened(definitions(skeleton)) if each.heading.has_signature]
    bodies = ((start + 1, end - 1) for each in functions for start, end in each.statement.bodies)
    return left_out(text, bodies), {each.heading.name for each in functions if each.statement.bodies}


def _around(braces: list[Span], offset: int) -> Span | None:
    index = bisect_right(braces, (offset, offset)) - 1
    return braces[index] if index >= 0 and offset < braces[index][1] else None


class _Cutter:
    def __init__(self, skeleton: Skeleton, levels: list[_Level]) -> None:
        self.skeleton, self.text, self.levels = skeleton, skeleton.text, levels
        self.kept: set[Span] = set()
        entered = {level.body for level in levels}
        self._others = sorted(pair for level in levels for pair in level.braces if pair not in entered)
        """Most mentions of a common name lie in these, and can't define it for us."""

    def excerpt(self, start: int, end: int) -> Excerpt | None:
        text, innermost = self.text, self.levels[-1]
        first, last = (self.skeleton.statement_around(each, *innermost) for each in (start, end))
        whole = first.start if first else text.rfind("\n", 0, start) + 1, last.end if last else end
        frame: list[Span] = []
        for outer, inner in zip(self.levels, self.levels[1:], strict=False):
            assert inner.body is not None
            holder = self.skeleton.statement_around(inner.body[0], *outer)
            if holder is None or inner.body not in holder.bodies:
                return None
            frame += [(holder.start, inner.body[0] + 1), (inner.body[1] - 1, holder.end)]
        self.kept.update([whole, *frame])
        heading = self.skeleton.heading(first) if first and first.bodies and first == last else None
        is_function = bool(heading and heading.has_signature)
        if not self._keep_definitions([(whole, "@#!" if is_function else "%@#!"), *((each, "@#!") for each in frame)]):
            return None
        gaps, reached = [], 0
        for low, high in [*sorted(self.kept), (len(text), len(text))]:
            if low > reached:
                # Each statement keeps its indentation.
                gaps.append((reached, max(text.rfind("\n", 0, low) + 1, reached) if low < len(text) else low))
            reached = max(reached, high)
        return Excerpt(left_out(text, (gap for gap in gaps if gap[1] - gap[0] > 1)), whole)

    def _keep_definitions(self, pending: list[tuple[Span, str]]) -> bool:
        """Of the names with some sigils in each span. False if that is too much."""
        seen, searches = set[str](), 0
        while pending:
            (start, end), sigils = pending.pop()
            for name in set(_NAME.findall(self.text, start, min(end, start + _MOST_KEPT))) - seen:
                if name[0] in sigils and (name[0] in "%@" or "." not in name):
                    seen.add(name)
                    searches += 1
                    if searches > _MOST_SEARCHES:
                        return False
                    found = [each for each in self._definitions(name) if each not in self.kept]
                    self.kept.update(found)
                    pending += [(each, "@#!" if name[0] == "%" else "#!") for each in found]
        return sum(end - start for start, end in self.kept) <= _MOST_KEPT

    def _definitions(self, name: str) -> Iterator[Span]:
        """The statements that may define it."""
        text, count = self.text, 0
        if name[0] in "#!":
            start = 0 if text.startswith(f"{name} =") else text.find(f"\n{name} =") + 1 or -1
            if start >= 0 and (statement := self._statement(start)):
                yield statement.start, statement.end
            return
        for start in self._mentions(name):
            if statement := self._statement(start):
                if not any(level.body in statement.bodies for level in self.levels):
                    yield statement.start, statement.end
                count += 1
                # Most values are defined where they are first named; a symbol may be used before.
                if name[0] == "%" and (start < text.find("=", statement.start, statement.end) or count > 2):
                    return

    def _mentions(self, name: str) -> Iterator[int]:
        text, position = self.text, 0
        while (start := text.find(name, position)) >= 0:
            pair, position = _around(self._others, start), start + len(name)
            if pair is not None:
                position = pair[1]
            elif not (text[position : position + 1].isalnum() or text.startswith(("_", "$", "."), position)):
                yield start

    def _statement(self, offset: int) -> Statement | None:
        """None inside a body that is left out."""
        level = next(each for each in reversed(self.levels) if not each.body or each.body[0] < offset < each.body[1])
        return None if _around(level.braces, offset) else self.skeleton.statement_around(offset, *level)
