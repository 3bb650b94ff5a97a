"""Follows one op through a dump, backwards and forwards."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from mlird.passes.blame import Leads
from mlird.passes.comparison import are_same, has_same_name, may_be_same
from mlird.passes.dump import Dump, Progress
from mlird.passes.listing import LABEL, NONE, Listing
from mlird.passes.lowering import Lowering
from mlird.passes.matching import Matching
from mlird.passes.narrowing import Narrower
from mlird.passes.sections import BeforeAndAfter, Missing, Picture, Section, SectionSpan
from mlird.passes.symbols import last_sight
from mlird.skeleton.layout import Extent, all_extents
from mlird.skeleton.symbols import symbols_named
from mlird.text.diagnostics import Refusal

_MOST_INLINED = 20
_NO_LEADS = Leads()


class Event(StrEnum):
    FIRST_SEEN = "first seen"
    MADE = "made"
    """Of nothing that can be told, or to help the op that does another's work."""
    SAME = "same"
    CHANGED = "changed"
    MOVED = "moved"
    """Into another op."""
    REPLACED = "replaced"
    """By an op of another name that does its work."""
    REMOVED = "removed"
    EXPANDED = "expanded"
    """Into several ops with its location, of which none can be told to do its work."""
    GONE = "gone"
    """Removed, or replaced by new ops that can't be tied to it."""
    LOST = "lost"
    """Several ops could be it."""


_ENDS = (Event.REMOVED, Event.EXPANDED, Event.GONE, Event.LOST)


@dataclass(frozen=True, slots=True)
class Step:
    section: Section
    line: int
    """In the section's file, from 0."""
    text: str
    event: Event
    by: Section | None = None
    """The section of the pass that did it."""
    suspect: Section | None = None
    """Where the dump can't tell that, the pass that it prints for this step."""
    leads: Leads = _NO_LEADS
    name: str = ""
    """Of the op."""
    origin: str = ""
    """The name of the op that it was made from at this step."""
    others: tuple[Step, ...] = ()
    """What else was made from that."""


@dataclass(frozen=True, slots=True)
class Trace:
    steps: list[Step]
    """One for each section that shows the op."""
    end: Step | None
    """Why there is no further step, if the dump goes on. It points at what took the op's place, or else at a banner."""
    missed_in: Section | None = None
    """A module that lacks the function of the last step, and may never have held it."""

    @property
    def birth(self) -> Step:
        """The first step at which the op has the name that it has in the last."""
        return next((step for step in reversed(self.steps) if step.origin), self.steps[0])


class _Crossing(NamedTuple):
    event: Event
    step: Step | None = None
    """The op on the other side, or what took its place."""
    others: tuple[Step, ...] = ()


def trace(dump: Dump, section: Section, line: int, progress: Progress | None = None, *, forwards: bool = True) -> Trace:
    """Raises `Refusal` if there is no op on that line."""
    tracer, suspect = _Tracer(dump), dump.blame.suspect
    steps = [tracer.start(section, line)]
    while link := tracer.link_into(steps[-1]):
        later, crossing = steps[-1], tracer.cross(link, steps[-1], forwards=False)
        if crossing.step is None or crossing.event in _ENDS:
            event = Event.LOST if crossing.event is Event.LOST else Event.MADE
            steps[-1] = _told(dump, later, _Crossing(event), tracer.maker(link, later))
            break
        steps[-1] = _told(dump, later, crossing, suspect(crossing.step.section, later.section), crossing.step)
        steps.append(crossing.step)
        if progress:
            progress(len(steps) / len(dump.sections))
    else:
        if maker := tracer.maker_of_new_op(steps[-1]):
            steps[-1] = _told(dump, steps[-1], _Crossing(Event.MADE), maker)
    steps.reverse()
    while forwards and (found := tracer.link_from(steps[-1]) or tracer.loss_of(steps[-1])):
        target, way = found
        if isinstance(way, BeforeAndAfter):
            crossing = tracer.cross(way, steps[-1], forwards=True)
        elif way.is_removed:
            crossing = tracer.survivor(target, steps[-1])
        else:
            return Trace(steps, None, target)
        by = suspect(steps[-1].section, target)
        if crossing.step is None or crossing.event in _ENDS:
            return Trace(
                steps, _told(dump, crossing.step or Step(target, target.line, "", crossing.event), crossing, by)
            )
        steps.append(_told(dump, crossing.step, crossing, by, steps[-1]))
        if progress:
            progress(target.index / len(dump.sections))
    return Trace(steps, None)


def _told(dump: Dump, step: Step, crossing: _Crossing, suspect: Section | None, earlier: Step | None = None) -> Step:
    event = crossing.event
    by = suspect if event is Event.SAME else dump.blame.doer(suspect)
    leads = _NO_LEADS if by else dump.blame.leads(suspect)
    origin = earlier.name if earlier and event in (Event.MADE, Event.REPLACED) else ""
    if event is Event.MADE and not (by or origin):
        event = Event.FIRST_SEEN
    return replace(step, event=event, by=by, suspect=suspect, leads=leads, origin=origin, others=crossing.others)


class _Tracer:
    def __init__(self, dump: Dump) -> None:
        self._dump, self._sections, self._texts = dump, dump.sections, dump.texts
        self._listings: dict[Picture, Listing] = {}
        self._narrower = Narrower(dump.texts)
        self._lines: dict[SectionSpan, range] = {}
        self._links_from: dict[int, list[tuple[Section, BeforeAndAfter]]] = {}
        for section in dump.sections:
            for link in section.links:
                for index in {span.section for span in link.old}:
                    self._links_from.setdefault(index, []).append((section, link))

    def start(self, section: Section, line: int) -> Step:
        if (span := section.span) is not None:
            step = Step(section, line, "", Event.FIRST_SEEN)
            function = self._function_around(step)
            span = SectionSpan(section.index, function.start, function.end) if function else span
            listing = self._listing(self._narrower.around(span, line))
            if (index := _row_of(listing, step)) != NONE:
                row = listing.rows[listing.rows[index].head]
                if row.op not in ("", LABEL):
                    return self._step(listing, row.head)
        raise Refusal(f"{section.file.name}:{line + 1}: there is no op on this line")

    def link_into(self, step: Step) -> BeforeAndAfter | None:
        # Those of inner ops come last, and know more.
        return next((link for link in reversed(step.section.links) if self._holds(link.new, step)), None)

    def link_from(self, step: Step) -> tuple[Section, BeforeAndAfter] | None:
        links = self._links_from.get(step.section.index, ())
        return next(((section, link) for section, link in links if self._holds(link.old, step)), None)

    def loss_of(self, step: Step) -> tuple[Section, Missing] | None:
        losses = ((section, each) for section in self._sections[step.section.index :] for each in section.missing)
        return next((loss for loss in losses if self._holds(loss[1].picture, step)), None)

    def survivor(self, module: Section, step: Step) -> _Crossing:
        """Of an op whose function is gone by the first sight of its module."""
        function, change = self._function_around(step), self._dump.blame.change(module)
        if function is None or change is None:
            return _Crossing(Event.GONE)
        own = SectionSpan(step.section.index, function.start, function.end)
        sights = sorted({span.section for span in change.old} - {module.index})
        return self._inlined(own, self._callers(sights, change.new, function), step, True) or _Crossing(Event.GONE)

    def maker(self, link: BeforeAndAfter, step: Step) -> Section | None:
        """In a "Before" dump, the pass that last ran on the op's function."""
        function = self._function_around(step)
        old = (function and self._function_in(link.old, function)) or link.old[0]
        return self._dump.blame.suspect(self._sections[old.section], step.section)

    def maker_of_new_op(self, step: Step) -> Section | None:
        """In a "Before" dump, a function that a pass has made shows up before the next sight of the module."""
        if not step.section.is_before:
            return None
        for section in reversed(self._sections[: step.section.index]):
            if section.change and self._holds(section.change.new, step):
                return section
        return None

    def cross(self, link: BeforeAndAfter, step: Step, *, forwards: bool) -> _Crossing:
        """Within the op's function if that settles it, since a module may be far larger."""
        here, there = link if forwards else link[::-1]
        function = self._function_around(step)
        if function and (other := self._function_in(there, function)):
            own = SectionSpan(step.section.index, function.start, function.end)
            if self._function_in(here, function) == own:
                crossing = self._cross((own,), (other,), step, forwards)
                if crossing.event in (Event.GONE, Event.REPLACED, Event.MADE) and not forwards:
                    crossing = self._inlined(own, self._callees(other, own), step, forwards) or crossing
                is_whole = len(here) == 1 and here[0][:3] == own[:3]
                # What stands in the op's place may only wrap a call of a new function that has it.
                may_have_left = crossing.event in (Event.REPLACED, Event.MADE) and self._has_new_function(link)
                if is_whole or not (crossing.event in _ENDS or may_have_left):
                    return crossing
        crossing = self._cross(here, there, step, forwards)
        if function and forwards and crossing.event in _ENDS:
            own = SectionSpan(step.section.index, function.start, function.end)
            if crossing == _Crossing(Event.REMOVED) and self._may_be_inlined(link, function):
                crossing = _Crossing(Event.GONE)
            callers = self._callers([link.old[0].section], link.new, function)
            return self._inlined(own, callers, step, forwards) or crossing
        return crossing

    def _may_be_inlined(self, link: BeforeAndAfter, function: Extent) -> bool:
        """It is gone, and had a user at the last sight of the module."""
        module = self._sections[link.old[0].section].span
        if module is None or self._function_in(link.new, function):
            return False
        return self._symbols_in(module)[function.heading.symbol] > 1

    def _has_new_function(self, link: BeforeAndAfter) -> bool:
        old, new = (
            {each.heading.symbol for index in {span.section for span in side} for each in self._functions(index)}
            for side in link
        )
        return bool(new - old)

    def _inlined(self, own: SectionSpan, others: list[SectionSpan], step: Step, forwards: bool) -> _Crossing | None:
        """The op's copy in just one of the functions on the other side of a call that is gone."""
        copies = (self._cross((own,), (other,), step, forwards) for other in others[:_MOST_INLINED])
        found = [each for each in copies if each.event in (Event.SAME, Event.CHANGED, Event.MOVED)]
        return _Crossing(Event.MOVED, found[0].step) if len(found) == 1 else None

    def _callees(self, old: SectionSpan, new: SectionSpan) -> list[SectionSpan]:
        """Those that a function no longer names."""
        lost = self._symbols_in(old).keys() - self._symbols_in(new).keys()
        following = self._sections[old.section + 1]
        return [span for symbol in sorted(lost) if (span := last_sight(self._dump, following, symbol))]

    def _callers(self, sights: list[int], now: Picture, callee: Extent) -> list[SectionSpan]:
        """The functions that called it once in those sections, and now don't."""
        symbol, found = callee.heading.symbol, []
        for sight, caller in [(index, each) for index in sights for each in self._functions(index)]:
            if (
                caller.heading.key != callee.heading.key
                and self._symbols_in(SectionSpan(sight, caller.start, caller.end))[symbol] == 1
            ):
                new = self._function_in(now, caller)
                found += [new] if new and symbol not in self._symbols_in(new) else []
        return found

    def _symbols_in(self, span: SectionSpan) -> Counter[str]:
        return Counter(symbols_named(self._texts.at(span)))

    def _cross(self, here: Picture, there: Picture, step: Step, forwards: bool) -> _Crossing:
        """Reads no more than it takes."""
        if len(here) == len(there) == 1 and self._are_equal(here[0], there[0]):
            line = step.line - self._lines_of(here[0]).start + self._lines_of(there[0]).start
            twin = Step(self._sections[there[0].section], line, step.text, Event.FIRST_SEEN, name=step.name)
            return _Crossing(Event.SAME, twin)
        for ours, theirs, is_complete in self._narrower.attempts(here, there, step.line, step.name):
            crossing = self._match(ours, theirs, step, forwards)
            if crossing.event in (Event.SAME, Event.CHANGED, Event.MOVED):
                return crossing
            if is_complete and crossing.event is not Event.LOST:
                return crossing if crossing.step else _Crossing(Event.GONE)
        return self._match(here, there, step, forwards)

    def _are_equal(self, one: SectionSpan, other: SectionSpan) -> bool:
        texts = self._texts
        if one.end - one.start != other.end - other.start or texts.at(one) != texts.at(other):
            return False
        return all(part(one.section) == part(other.section) for part in (texts.above, texts.below))

    def _match(self, here: Picture, there: Picture, step: Step, forwards: bool) -> _Crossing:
        self._dump.pause()
        ours, theirs = self._listing(here), self._listing(there)
        index = _row_of(ours, step)
        if index == NONE:
            return _Crossing(Event.LOST)
        if (
            are_same(ours, theirs)
            and ours.location(index) in (theirs.location(index), "")
            and not theirs.rows[index].is_implied
        ):
            return _Crossing(Event.SAME, self._step(theirs, index))
        matching = Matching(*((ours, theirs) if forwards else (theirs, ours)), by_location=True)
        partners = matching.forward if forwards else matching.backward
        if partners[index] == NONE:
            _pair_moved(matching)
        partner = partners[index]
        if partner != NONE and theirs.rows[partner].is_implied:
            # The text of that section has no line for it.
            return _Crossing(Event.LOST)
        if partner == NONE or not has_same_name(ours.rows[index], theirs.rows[partner]):
            return self._outcome(matching, index) if forwards else self._origin(matching, index)
        old, new = (index, partner) if forwards else (partner, index)
        if old in matching.guesses:
            return _Crossing(Event.LOST)
        return _Crossing(_event(matching, old, new), self._step(theirs, partner))

    def _outcome(self, matching: Matching, index: int) -> _Crossing:
        """Of an old op that has no partner of its name."""
        old, new, lowering = matching.old, matching.new, Lowering(matching)
        if found := lowering.outcome(index):
            event = Event.MOVED if has_same_name(old.rows[index], new.rows[found.lead]) else Event.REPLACED
            return _Crossing(event, self._step(new, found.lead), self._steps(new, found.others))
        made, heir = lowering.news, matching.successor(index)
        if heir != NONE and heir not in made and new.rows[heir].results and new.rows[heir].op != LABEL:
            return _Crossing(Event.REMOVED, self._step(new, heir))
        if any(new.rows[each].shape == old.rows[index].shape for each in made):
            return _Crossing(Event.LOST)
        location = old.location(index)
        if kin := _located_at(new, made, location):
            is_alone = _located_at(old, lowering.olds, location) == [index]
            return _Crossing(Event.EXPANDED, self._step(new, kin[0])) if is_alone else _Crossing(Event.GONE)
        if heir in made:
            return _Crossing(Event.GONE, self._step(new, heir))
        return _Crossing(Event.GONE if made else Event.REMOVED)

    def _origin(self, matching: Matching, index: int) -> _Crossing:
        """Of a new op that has no partner of its name."""
        old, new, lowering = matching.old, matching.new, Lowering(matching)
        found = lowering.origin(index)
        if found and has_same_name(old.rows[found.origin], new.rows[index]):
            return _Crossing(Event.MOVED, self._step(old, found.origin))
        if any(old.rows[each].shape == new.rows[index].shape for each in lowering.olds):
            return _Crossing(Event.LOST)
        if found is None:
            return _Crossing(Event.GONE)
        others = [each for each in (found.lead, *found.others) if each not in (index, NONE)]
        event = Event.REPLACED if found.lead == index else Event.MADE
        return _Crossing(event, self._step(old, found.origin), self._steps(new, others))

    def _steps(self, listing: Listing, rows: list[int]) -> tuple[Step, ...]:
        return tuple(self._step(listing, each) for each in rows)

    def _step(self, listing: Listing, index: int) -> Step:
        row = listing.rows[index]
        while row.is_implied and row.parent != NONE:
            row = listing.rows[row.parent]
        section, line = row.place
        return Step(self._sections[section], line, row.code, Event.FIRST_SEEN, name=row.op)

    def _listing(self, picture: Picture) -> Listing:
        listing = self._listings.pop(picture, None) or self._dump.listing(picture)
        if len(self._listings) > 1:
            del self._listings[next(iter(self._listings))]
        self._listings[picture] = listing
        return listing

    def _holds(self, picture: Picture, step: Step) -> bool:
        return any(span.section == step.section.index and step.line in self._lines_of(span) for span in picture)

    def _lines_of(self, span: SectionSpan) -> range:
        if span not in self._lines:
            first = self._texts.line_of(span.section, span.start)
            count = self._texts.of(span.section).count("\n", span.start, span.end - 1) + 1
            self._lines[span] = range(first, first + count)
        return self._lines[span]

    def _functions(self, index: int) -> Iterator[Extent]:
        extents = all_extents([self._texts.extent(index)])
        return (each for each in extents if each.heading.symbol and each.heading.has_signature)

    def _function_around(self, step: Step) -> Extent | None:
        text, line, position = self._texts.of(step.section.index), step.section.line, 0
        for extent in self._functions(step.section.index):
            first = line + text.count("\n", position, extent.start)
            line, position = first + text.count("\n", extent.start, extent.end), extent.end
            if step.line < line:
                return extent if first <= step.line else None
        return None

    def _function_in(self, picture: Picture, function: Extent) -> SectionSpan | None:
        """The only one of that name."""
        found = [
            SectionSpan(index, extent.start, extent.end)
            for index in {span.section for span in picture}
            for extent in self._functions(index)
            if extent.heading.key == function.heading.key
            and any(span.section == index and span.start <= extent.start < span.end for span in picture)
        ]
        return found[0] if len(found) == 1 else None


def _row_of(listing: Listing, step: Step) -> int:
    index = listing.row_at(step.section.index, step.line)
    return index if index == NONE else listing.rows[index].head


def _event(matching: Matching, old: int, new: int) -> Event:
    ours, theirs = matching.old.rows[old], matching.new.rows[new]
    if ours.parent != NONE and matching.forward[ours.parent] != theirs.parent:
        return Event.MOVED
    return Event.SAME if matching.is_equal_op(old) or may_be_same(matching, old, new) else Event.CHANGED


def _pair_moved(matching: Matching) -> None:
    """Ops that went to another function, as in inlining and outlining."""

    def by_location(listing: Listing, index: int) -> Hashable:
        location = listing.location(index)
        # The inliner wraps a location in that of the call.
        while location.startswith("callsite("):
            location = location.removeprefix("callsite(")
        return (listing.rows[index].shape, location.partition(" at ")[0]) if location else None

    def by_neighbours(listing: Listing, index: int) -> Hashable:
        near = listing.rows[max(index - 1, 0) : index + 2]
        return tuple(row.shape for row in near)

    def by_text(listing: Listing, index: int) -> Hashable:
        return listing.rows[index].shape

    old, new = matching.old, matching.new
    keys: list[Callable[[Listing, int], Hashable]] = [by_location, by_text, by_neighbours]
    for key in keys:
        ours, theirs = _alone(old, matching.forward, key), _alone(new, matching.backward, key)
        for each in ours.keys() & theirs.keys():
            scope = old.rows[ours[each]].scope
            if scope == NONE or matching.forward[scope] != new.rows[theirs[each]].scope or key is by_location:
                matching.pair(ours[each], theirs[each])


def _alone(listing: Listing, partners: list[int], key: Callable[[Listing, int], Hashable]) -> dict[Hashable, int]:
    """The ops without a partner whose key no other such op has."""
    found: dict[Hashable, int] = {}
    for index, row in enumerate(listing.rows):
        if partners[index] == NONE and row.op and (each := key(listing, index)) is not None:
            found[each] = NONE if each in found else index
    return {each: index for each, index in found.items() if index != NONE}


def _located_at(listing: Listing, rows: Iterable[int], location: str) -> list[int]:
    return [index for index in rows if listing.location(index) == location] if location else []
