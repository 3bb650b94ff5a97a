"""Ties an op that a pass took away to the set of ops that it became, and finds the one of those that does its work."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from mlird.passes.comparison import has_same_name
from mlird.passes.listing import LABEL, NONE, Listing
from mlird.passes.matching import Matching, rising
from mlird.passes.roles import CONVOLUTION, PRODUCT, is_call, is_glue, is_write, purpose
from mlird.text.regex import regex

_SIZES = regex(r"(?<![\w.])\d++|(?<=x)\d++")


class Expansion(NamedTuple):
    """Rows."""

    origin: int
    lead: int
    others: list[int]


class Lowering:
    """Among the ops that have no partner of their own name."""

    def __init__(self, matching: Matching) -> None:
        self._matching, self._old, self._new = matching, matching.old, matching.new
        self.olds = _free(self._old, self._new, matching.forward)
        self.news = _free(self._new, self._old, matching.backward)

    def outcome(self, old: int) -> Expansion | None:
        found = self._outcome(old)
        return found and self._unwrapped(found)

    def _outcome(self, old: int) -> Expansion | None:
        heir = self._matching.successor(old)
        if self._matching.forward[old] == NONE and heir != NONE and heir not in self.news:
            return None  # Its users take a value that was there before.
        group = self._at(self._old.location(old)) or self._upstream(old)
        if group is None and (chain := self._chain(old)) and (found := chain.expansion(old)):
            return found
        group = group or self._alike(self._old, old)
        return group.expansion(old) if group else None

    def _unwrapped(self, found: Expansion) -> Expansion:
        """Where the body of an op now works on whole vectors, that does the work, and not the write after it."""
        rows, forward = self._old.rows, self._matching.forward
        if not rows[found.origin].tail or not is_write(self._new.rows[found.lead].op):
            return found
        inside = range(found.origin + 1, rows[found.origin].tail[-1])
        kept = [forward[each] for each in inside if rows[each].results and not is_glue(rows[each].op)]
        if not kept or kept[-1] == NONE:
            return found
        return Expansion(found.origin, kept[-1], sorted({*found.others, found.lead} - {kept[-1]}))

    def origin(self, new: int) -> Expansion | None:
        near = map(self._new.location, (new, *_feeders(self._new)(new)))
        group = next((each for each in map(self._at, dict.fromkeys(near)) if each and new in each), None)
        group = group or self._downstream(new) or self._alike(self._new, new)
        return group.origin(new) if group else None

    def _at(self, location: str) -> _Group | None:
        if not location:
            return None
        olds = [each for each in self.olds if self._old.location(each) == location]
        news = {each for each in self.news if self._new.location(each) == location}
        # A pass may give some of its ops no location. Those that only these new ops feed count among them.
        feeders = _feeders(self._new)
        for index in (each for each in self.news if not self._new.location(each)):
            sources = [each for each in feeders(index) if each in self.news and feeders(each)]
            if sources and news.issuperset(sources):
                news.add(index)
        return _Group(self._matching, olds, sorted(news)) if olds and news else None

    def _last_made(self, old: int) -> int:
        """The new op whose result stands for the old one's."""
        partner = self._matching.forward[old]
        last = self._matching.successor(old) if partner == NONE else partner
        return last if last != NONE and not has_same_name(self._old.rows[old], self._new.rows[last]) else NONE

    def _upstream(self, old: int) -> _Group | None:
        """The ops on both sides that only lead to this one's result."""
        forward, backward, last = self._matching.forward, self._matching.backward, self._last_made(old)
        if last not in self.news:
            return None
        olds = _reached(old, _feeders(self._old), lambda each: each in self.olds and forward[each] == NONE)
        news = _reached(last, _feeders(self._new), lambda each: each in self.news and backward[each] == NONE)
        return _Group(self._matching, olds, news)

    def _chain(self, old: int) -> _Group | None:
        """Where its users are lowered too, all that leads to the first of them whose result can be found."""

        def users(index: int) -> list[int]:
            return _users(self._old, index) if self._matching.forward[index] == NONE else []

        reached = [] if self._old.location(old) else _reached(old, users, self.olds.__contains__)
        last = next((each for each in reached if self._last_made(each) in self.news), None)
        return None if last is None else self._upstream(last)

    def _downstream(self, new: int) -> _Group | None:
        def users(index: int) -> list[int]:
            return _users(self._new, index) if self._matching.backward[index] == NONE else []

        reached = set(_reached(new, users, self.news.__contains__))
        last = next((each for each in self.olds if self._last_made(each) in reached), None)
        return None if last is None else self._upstream(last)

    def _alike(self, listing: Listing, index: int) -> _Group | None:
        """Where its users are lowered too, the ops of its purpose, if there are as many on both sides."""
        own = listing.rows[index]
        scope = listing.rows[own.scope].symbol if own.scope != NONE else ""

        def alike(side: Listing, rows: Iterable[int]) -> list[int]:
            found = (each for each in rows if purpose(side.rows[each].op) == purpose(own.op))
            return [each for each in found if side.rows[max(side.rows[each].scope, 0)].symbol == scope]

        olds, news = alike(self._old, self.olds), alike(self._new, self.news)
        names = {self._old.rows[each].op for each in olds} & {self._new.rows[each].op for each in news}
        is_clear = len(olds) == len(news) and not (names or is_glue(own.op) or listing.location(index))
        return _Group(self._matching, olds, news) if is_clear else None


class _Group:
    """Old ops, and the new ones made of them. A pass puts the new where the old stood, so both keep one order."""

    def __init__(self, matching: Matching, olds: list[int], news: list[int]) -> None:
        self._matching, self._old, self._new = matching, matching.old.rows, matching.new.rows
        self._olds, self._news = _outermost(matching.old, olds), dict.fromkeys(news)
        self._top = _outermost(matching.new, news)
        self._working = [each for each in self._olds if not is_glue(self._old[each].op)]
        self._leads: dict[int, int] = {}
        self._taken: set[int] = set()
        self._lead_by_purpose(olds)
        self._lead_by_call()
        self._lead_by_partner(olds)
        self._lead_by_place()

    def __contains__(self, new: int) -> bool:
        return new in self._news

    def expansion(self, old: int) -> Expansion | None:
        lead = self._leads.get(old)
        if lead is None:
            return None
        others = self._top if self._olds == [old] or self._working == [old] else self._helpers(lead)
        return Expansion(old, lead, [each for each in others if each not in self._taken])

    def origin(self, new: int) -> Expansion | None:
        by_lead = {lead: old for old, lead in self._leads.items()}
        holder = new
        while holder not in by_lead and self._new[holder].parent in self._news:
            holder = self._new[holder].parent
        if holder in by_lead:
            return self.expansion(by_lead[holder])
        if len(self._olds) == 1:
            return self.expansion(self._olds[0]) or Expansion(self._olds[0], NONE, [])
        served = [old for old, lead in self._leads.items() if holder in self._helpers(lead)]
        return self.expansion(served[0]) if len(served) == 1 else None

    def _helpers(self, lead: int) -> list[int]:
        """What feeds it. An op that another lead feeds may belong to either."""
        feeders = _feeders(self._matching.new)

        def is_own(index: int) -> bool:
            return index in self._news and index not in self._taken and self._taken.isdisjoint(feeders(index))

        return _reached(lead, feeders, is_own)

    def _lead(self, old: int, new: int) -> None:
        if new not in self._taken:
            self._leads[old] = new
            self._taken.add(new)

    def _lead_by_purpose(self, olds: list[int]) -> None:
        ours: dict[str, list[int]] = {}
        theirs: dict[str, list[int]] = {}
        for groups, rows, indices in ((ours, self._old, olds), (theirs, self._new, self._news)):
            for index in indices:
                groups.setdefault(purpose(rows[index].op), []).append(index)
        for key, rivals in ours.items():
            offers = self._fitting(rivals[0], theirs.get(key, []))
            if len(rivals) == 1 and len(offers) > 1:
                sizes = _SIZES.findall(self._old[rivals[0]].type)
                offers = [each for each in offers if _SIZES.findall(self._new[each].type) == sizes] or offers
            if len(rivals) == len(offers):
                for each in zip(rivals, offers, strict=True):
                    self._lead(*each)
            elif offers and (self._working or self._olds) == rivals[:1]:
                self._lead(rivals[0], self._best(rivals[0], offers))
            elif offers and key in (PRODUCT, CONVOLUTION) and self._are_cut_alike(rivals, offers):
                for each in zip(rivals, offers[:: len(offers) // len(rivals)], strict=True):
                    self._lead(*each)

    def _are_cut_alike(self, rivals: list[int], offers: list[int]) -> bool:
        return len(offers) % len(rivals) == 0 and len({self._old[each].shape for each in rivals}) == 1

    def _fitting(self, old: int, offers: list[int]) -> list[int]:
        """The work on a tensor is done by the op that holds the work on an element, and not by sums of indices."""
        if "<" not in self._old[old].type:
            return offers
        lifted = list(dict.fromkeys(map(self._lifted, offers)))
        return [each for each in lifted if self._is_large(each)] or [
            each for each in lifted if self._new[each].type not in ("index", "i1")
        ]

    def _lifted(self, index: int) -> int:
        holder = index
        while not self._is_shaped(holder) and self._new[holder].parent in self._news:
            holder = self._new[holder].parent
        return holder if self._is_shaped(holder) else index

    def _is_shaped(self, index: int) -> bool:
        return "<" in self._new[index].type

    def _is_large(self, index: int) -> bool:
        return self._is_shaped(index) or bool(self._new[index].tail)

    def _lead_by_call(self) -> None:
        """Where one op becomes calls of one routine, the arithmetic around them only scales what they take or give."""
        if len(self._working) != 1 or self._working[0] in self._leads or self._old[self._working[0]].tail:
            return
        calls = [each for each in self._top if is_call(self._new[each].op)]
        if len({self._new[each].shape for each in calls}) == 1 and not any(self._new[each].tail for each in self._top):
            self._lead(self._working[0], calls[0])

    def _lead_by_partner(self, olds: list[int]) -> None:
        for old in olds:
            partner = self._matching.forward[old]
            is_open = old not in self._leads and partner in self._news
            if is_open and (is_glue(self._old[old].op) or not is_glue(self._new[partner].op)):
                self._lead(old, partner)

    def _lead_by_place(self) -> None:
        """Between two ops that have their leads."""
        olds = [each for each in self._working or self._olds if each not in self._leads]
        free = [each for each in self._top if each not in self._taken]
        news = [each for each in free if not is_glue(self._new[each].op)]
        news = news or (free if len(self._olds) == 1 and not self._working else [])
        leads = sorted(self._leads.items())
        kept = [leads[each] for each in rising([theirs for _, theirs in leads])]
        anchors = [(-1, -1), *kept, (len(self._old), len(self._new))]
        for (our_start, their_start), (our_end, their_end) in pairwise(anchors):
            ours = olds[bisect_left(olds, our_start) : bisect_left(olds, our_end)]
            theirs = news[bisect_left(news, their_start) : bisect_left(news, their_end)]
            if ours and ("<" in self._old[ours[0]].type or self._old[ours[0]].tail):
                theirs = list(filter(self._is_large, theirs)) or theirs
            if len(ours) == 1 and theirs:
                self._lead(ours[0], self._best(ours[0], theirs))
            elif len(ours) == len(theirs):
                for each in zip(ours, theirs, strict=True):
                    self._lead(*each)

    def _best(self, old: int, offers: list[int]) -> int:
        def weight(index: int) -> tuple[bool, int, bool, bool]:
            row = self._new[index]
            size = (row.tail or [index])[-1] - index
            return purpose(row.op) == PRODUCT, size, index == self._matching.forward[old], is_call(row.op)

        return max(offers, key=weight)


def _free(listing: Listing, other: Listing, partners: list[int]) -> dict[int, None]:
    return {
        index: None
        for index, (row, partner) in enumerate(zip(listing.rows, partners, strict=True))
        if row.op not in ("", LABEL) and not row.is_implied
        if partner == NONE or not has_same_name(row, other.rows[partner])
    }


def _outermost(listing: Listing, rows: list[int]) -> list[int]:
    own = set(rows)
    return [each for each in rows if listing.rows[each].parent not in own]


def _feeders(listing: Listing) -> Callable[[int], list[int]]:
    return lambda index: [listing.rows[listing.definers[value]].head for value in listing.rows[index].uses]


def _users(listing: Listing, index: int) -> list[int]:
    return [listing.rows[user].head for value in listing.rows[index].defined for user in listing.users[value]]


def _reached(start: int, steps: Callable[[int], list[int]], is_wanted: Callable[[int], bool]) -> list[int]:
    found, pending = {start}, [start]
    while pending:
        for each in steps(pending.pop()):
            if each not in found and is_wanted(each):
                found.add(each)
                pending.append(each)
    return sorted(found)
