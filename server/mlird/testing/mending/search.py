"""Follows a test's directives through one output, and finds the cheapest changes with which all of them match.

The directive that FileCheck blames is often not the stale one: that one matched too late, or bound a variable to the
wrong value. So a failure puts the directives around it in doubt, and the search goes through them again with several
readings at once.
"""

from __future__ import annotations

import threading
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from mlird.directives.script import Call
from mlird.ide.results import Span
from mlird.testing.mending.intent import op_named, stays_in_block
from mlird.testing.mending.matching import Match, line_end, search
from mlird.testing.mending.pieces import Kind, Piece, pieces_of
from mlird.testing.mending.proposals import Proposal, Proposals
from mlird.testing.mending.steps import Step
from mlird.text.diagnostics import Refusal

_CHANGE = 2.0
_ADDED_LINE = 2.0
_OTHER_COUNT = 1.5
_CHANGE_OF_A_MATCH = 10.0
_MOST_FOR_A_MATCH = 3.1
_MOST_ADDED = 8
_WIDTH = 8
_MARGIN = 20.0
_REACH = 40
"""How many steps on each side of a failure are in doubt."""
_MOST_RECENT = 100


class Mend(NamedTuple):
    base: int
    line: str
    """What the directive's line becomes."""
    added: tuple[str, ...] = ()
    """The lines that go before it."""


class _Trail(NamedTuple):
    """What a step has matched, with the values that it had, and after those before it."""

    step: Step
    values: dict[str, str]
    block: Span
    """The output between its labels."""
    span: Span
    earlier: _Trail | None
    mend: Mend | None = None


@dataclass(frozen=True, slots=True)
class _Reading:
    """One way to have matched the steps so far."""

    values: dict[str, str]
    """Of the variables that later steps use."""
    recent: dict[str, str]
    """Of those defined since the last label, which a mended pattern may use too."""
    position: int = 0
    label_end: int = 0
    group: tuple[Span, ...] = ()
    """What the `-DAG`s of an open group have matched."""
    cost: float = 0
    trail: _Trail | None = None

    @property
    def reach(self) -> int:
        return max((each.end for each in self.group), default=self.position)

    @property
    def known(self) -> dict[str, str]:
        """The last defined stands last."""
        return {name: each for name, each in self.values.items() if name not in self.recent} | self.recent


class Search:
    def __init__(self, call: Call, proposals: Proposals, stop: threading.Event | None) -> None:
        self._call, self._proposals, self._text, self._stop = call, proposals, proposals.text, stop

    def mends(self, steps: Sequence[Step]) -> list[Mend]:
        """FileCheck finds the labels first, and keeps each other directive between its two."""
        labels = [each for each in steps if each.check.suffix == "LABEL"]
        size = len(self._text)
        mends = self._run(labels, [size] * len(labels), {})
        lines, position, found = {each.base: each.line for each in mends}, 0, {}
        for label in labels:
            pieces = pieces_of(label.check, lines.get(label.base, label.line), self._call)
            if pieces and (match := search(pieces, {}, self._text, position, size)):
                found[label.base], position = Span(match.start, match.end), match.end
        limits = [size]
        for step in reversed(steps):
            limits.append(found[step.base].start if step.base in found else limits[-1])
        others = {each.base: each for each in self._run(steps, limits[:0:-1], found, passes_labels=True)}
        abandoned = _abandoned(steps, others)
        return sorted([*mends, *(each for base, each in others.items() if base not in abandoned)])

    def _run(
        self, steps: Sequence[Step], limits: list[int], labels: dict[int, Span], passes_labels: bool = False
    ) -> list[Mend]:
        history, doubted = [[_Reading(dict(self._call.defines), {})]], set[int]()
        while (index := len(history) - 1) < len(steps):
            if self._stop and self._stop.is_set():
                raise Refusal("it was stopped")
            step, readings, limit = steps[index], history[-1], limits[index]
            if passes_labels and step.check.suffix == "LABEL":
                end = labels[step.base].end if step.base in labels else None
                moved = [replace(each, position=end, label_end=end) for each in readings] if end else readings
                history.append(_best([replace(each, recent={}) for each in moved]))
                continue
            kept = [self._after(each, step, step.pieces, limit) for each in readings]
            if kept[0] is None and index not in doubted:
                new = _suspects(steps, limits, index) - doubted
                doubted |= new
                del history[min(new) + 1 :]
                continue
            following = [each for each in kept if each]
            if index in doubted and step.is_editable and step.pieces:
                for reading, as_it_is in zip(readings, kept, strict=True):
                    following += self._mended(reading, step, limit, as_it_is)
                    following += self._recounted(reading, step, limit) if as_it_is and step.count else ()
            # A step with no mend is passed over, since those after it may be all that is asked for.
            history.append(_best(following or [_closed(each) if step.ends_group else each for each in readings]))
        trails, trail = [], history[-1][0].trail
        while trail:
            trails.append(trail)
            trail = trail.earlier
        held = [each.span for each in trails if not each.mend or each.mend.line == each.step.line]
        return [each.mend for each in trails if each.mend and not self._has_moved(each, held)]

    def _has_moved(self, trail: _Trail, held: Sequence[Span]) -> bool:
        """What the old pattern asks for is still there, and no unchanged directive has it: only the order is new."""
        step = trail.step
        if not step.pieces or step.check.suffix == "SAME" or not op_named(step.pieces, step.check.suffix):
            return False
        # Constants may take each other's values, and their order is nothing to a `-DAG`.
        if step.check.suffix == "DAG" and not step.definers:
            return False
        position, end = self._proposals.own_part(step, trail.block)
        while match := search(step.pieces, trail.values, self._text, position, end):
            if not any(each.start < match.end and match.start < each.end for each in (trail.span, *held)):
                return True
            position = match.end
        return False

    def _recounted(self, reading: _Reading, step: Step, limit: int) -> Iterator[_Reading]:
        """With the count of all its matches in a block, if that has grown. One that has shrunk is the test's catch."""
        assert step.pieces
        count, position = 0, reading.position
        while (match := search(step.pieces, reading.known, self._text, position, limit)) and match.end > position:
            lines = slice(self._text.rfind("\n", 0, position) + 1, self._text.rfind("\n", 0, match.start) + 1)
            if count and not stays_in_block(self._text[lines]):
                break
            count, position = count + 1, match.end
        start = step.check.start
        line = step.line[:start] + step.line[start:].replace(step.check.suffix, f"COUNT-{count}", 1)
        if count > step.count and (after := self._after(reading, step.rewritten(line, self._call), step.pieces, limit)):
            yield _with_mend(after, step, Mend(step.base, line), _OTHER_COUNT)

    def _mended(self, reading: _Reading, step: Step, limit: int, as_it_is: _Reading | None) -> Iterator[_Reading]:
        added: tuple[str, ...] = ()
        block, first = Span(reading.label_end, limit), line_end(self._text, reading.position)
        while True:
            proposed = self._proposals.lines(step, reading.known, reading.position, block, reading.group)
            # Else the new lines would carry a `-NEXT` into another block.
            is_in_place = step.check.suffix != "NEXT" or stays_in_block(self._text[first : reading.position])
            for cost, line, pieces, _ in [*proposed, *([Proposal(0, step.line, step.pieces)] if added else [])]:
                if is_in_place and (after := self._after(reading, step, pieces, limit)):
                    # A directive that matches is seldom the stale one, unless it passed over its own line.
                    if as_it_is and after.reach < as_it_is.reach and step.ends_group:
                        cost *= 2
                    elif as_it_is:
                        if cost > _MOST_FOR_A_MATCH:
                            continue
                        cost += _CHANGE_OF_A_MATCH
                    yield _with_mend(after, step, Mend(step.base, line, added), cost + _CHANGE * (line != step.line))
            # A new line of the output gets a directive if it stands before a `-NEXT`, or if the step needs its value.
            start = min(proposed, key=attrgetter("cost")).needs if proposed and not step.check.suffix else None
            if step.check.suffix == "NEXT":
                start = line_end(self._text, reading.position) + 1
            if start is None or len(added) == _MOST_ADDED:
                return
            new = self._proposals.new_line(step, reading.known, start)
            pieces = pieces_of(step.check, new, self._call) if new else None
            if not new or not (after := self._after(reading, replace(step, last_uses=set()), pieces, limit)):
                return
            reading, added = replace(after, cost=after.cost + _ADDED_LINE), (*added, new)

    def _after(self, reading: _Reading, step: Step, pieces: list[Piece] | None, limit: int) -> _Reading | None:
        """None if the pieces don't match where the step's kind wants them."""
        match = None if pieces is None else self._match(reading, step, pieces, limit)
        if match is None:
            return None
        values = {name: each for name, each in (reading.values | match.defined).items() if name not in step.last_uses}
        recent = reading.recent
        if match.defined:
            older = [each for each in recent.items() if each[0] not in match.defined]
            recent = dict(older[-_MOST_RECENT:]) | match.defined
        span = Span(match.start, match.end)
        trail = _Trail(step, reading.values, Span(reading.label_end, limit), span, reading.trail)
        after = replace(reading, values=values, recent=recent, group=(*reading.group, span), trail=trail)
        return _closed(after) if step.ends_group else after

    def _match(self, reading: _Reading, step: Step, pieces: list[Piece], limit: int) -> Match | None:
        text, position, suffix, values = self._text, reading.position, step.check.suffix, reading.known
        if suffix == "EMPTY":
            start = line_end(text, position) + 1
            return Match(start, start, {}) if start <= limit and text[start : start + 1] in ("", "\n") else None
        if suffix in ("NEXT", "SAME"):
            match = search(pieces, values, text, position, limit)
            return match if match and text.count("\n", position, match.start) == (suffix == "NEXT") else None
        left, starts = step.count or 1, []
        while match := search(pieces, values, text, position, limit):
            taken = [each.end for each in reading.group if each.start < match.end and match.start < each.end]
            if taken and "allow-deprecated-dag-overlap" not in self._call.flags:
                position = min(taken)
            elif (left := left - 1) > 0 and match.end > position:
                position = match.end
                starts.append(match.start)
            else:
                return match._replace(start=min([*starts, match.start]))
        return None


def _abandoned(steps: Sequence[Step], mends: dict[int, Mend]) -> set[int]:
    """The definitions that lose all their users by the mends. What one was about is gone, and no line stands for it."""
    lost, kept = set[int](), set[int]()
    for step in steps:
        mend = mends.get(step.base)
        text = " ".join((*mend.added, mend.line)) if mend else ""
        for definer in (steps[index] for index in step.definers):
            names = (each.text for each in definer.pieces or () if each.kind is Kind.OPEN)
            (lost if mend and not any(f"[[{each}]]" in text for each in names) else kept).add(definer.base)
    return lost - kept


def _with_mend(reading: _Reading, step: Step, mend: Mend, cost: float) -> _Reading:
    assert reading.trail
    return replace(reading, cost=reading.cost + cost, trail=reading.trail._replace(step=step, mend=mend))


def _closed(reading: _Reading) -> _Reading:
    return replace(reading, position=reading.reach, group=())


def _suspects(steps: Sequence[Step], limits: list[int], failed: int) -> set[int]:
    """The steps around one that failed, up to the labels, and those that define their variables."""
    around = range(max(failed - _REACH, 0), min(failed + _REACH, len(steps)))
    near = {each for each in around if limits[each] == limits[failed] and steps[each].chunk <= steps[failed].chunk}
    return near | steps[failed].definers


def _best(readings: list[_Reading]) -> list[_Reading]:
    """The cheapest first. One that costs more stays if it has used up less of the output, or bound other values."""
    if len(readings) == 1:
        return readings
    distinct: dict[Hashable, _Reading] = {}
    for each in sorted(readings, key=attrgetter("cost", "reach")):
        distinct.setdefault((each.position, frozenset(each.group), frozenset(each.values.items())), each)
    cheapest, *others = distinct.values()
    near, earlier = [cheapest], [cheapest]
    for each in others:
        if each.reach < earlier[-1].reach and len(earlier) < _WIDTH / 2:
            earlier.append(each)
            near.append(each)
        elif each.cost < cheapest.cost + _MARGIN and len(near) < _WIDTH + len(earlier):
            near.append(each)
    return near
