"""Aligns the passes of two runs, and finds where their IR parts and where it meets again."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from mlird.passes.dump import Dump
from mlird.passes.endings import is_cut_off, unended_passes
from mlird.passes.files import kernel_of
from mlird.passes.sameness import differs
from mlird.passes.sections import BeforeAndAfter, Picture, Section, SectionSpan
from mlird.passes.symbols import last_sight
from mlird.passes.texts import Texts

if TYPE_CHECKING:
    from mlird.passes.listing import Listing

_LOOKAHEAD = 16


class Pair(NamedTuple):
    """One pass in both runs. Its section is None in a run that lacks it."""

    old: Section | None
    new: Section | None

    @property
    def section(self) -> Section:
        section = self.old or self.new
        assert section is not None
        return section


class Parting(NamedTuple):
    at: Pair
    is_before: bool = False
    """The IR differs before the pass."""
    is_certain: bool = True
    """It is this pass that makes it differ."""


class Outcome(NamedTuple):
    first: Parting | None
    meeting: Pair | None
    """The first pass after that, after which the IR is the same again."""
    second: Parting | None
    """Where it parts once more."""
    compared: int
    """How many passes were found to give the same IR, before the runs part."""
    uncompared: list[Pair]
    """Those of which that can't be told."""
    has_other_flags: bool = False
    """One dump seems to leave out passes that ran."""


class Runs:
    def __init__(self, old: Dump, new: Dump) -> None:
        self.old, self.new = old, new
        self._offset = len(old.sections)
        self._texts = Texts([*old.sections, *(replace(each, index=each.index + self._offset) for each in new.sections)])
        self._cut_off = list(filter(is_cut_off, (old, new)))
        self._unended = {each for dump in self._cut_off for each in unended_passes(dump)}
        (olds, old_rest), (news, new_rest) = _passes(old, new), _passes(new, old)
        self._left_out = [*(Pair(each, None) for each in old_rest), *(Pair(None, each) for each in new_rest)]
        """The passes of one dump that the other does not print."""
        self.pairs: list[Pair] = []
        self._past_the_cut: list[Pair] = []
        self._thinned: Dump | None = None
        if new in self._cut_off and _starts_alike(new, old):
            self._pair_by_place(new, olds)
        elif old in self._cut_off and _starts_alike(old, new):
            self._pair_by_place(old, news)
        else:
            self.pairs = list(_aligned(_in_step(olds, news)))
            self._thinned = next((dump for dump in (old, new) if self._hides_idle_passes(dump)), None)
            if self._thinned:
                self.pairs = list(_aligned(self._in_step_by_changes(olds, news)))
        self.pairs += self._left_out

    def _pair_by_place(self, cut: Dump, passes: list[Section]) -> None:
        """The other dump, which has these passes, goes on where the cut one ends."""
        shown = {each.index: each for each in cut.sections if each.is_whole}
        for each in passes:
            twin = shown.get(each.index)
            pair = Pair(each, twin) if cut is self.new else Pair(twin, each)
            (self.pairs if twin else self._past_the_cut).append(pair)

    def _hides_idle_passes(self, dump: Dump) -> bool:
        """As with `--mlir-print-ir-after-change`: it lacks most of the other's passes that changed nothing."""
        if not all(each.has_banner and not each.is_before for each in dump.sections):
            return False
        side = int(dump is self.new)
        other = self.old if side else self.new
        lacked = sum(_is_idle(other, pair.section) for pair in self.pairs if pair[side] is None)
        own = (each for each in dump.sections if _is_idle(dump, each))
        return lacked > 1 and next(islice(own, (lacked - 1) // 2, None), None) is None

    def _in_step_by_changes(self, olds: list[Section], news: list[Section]) -> Iterator[Pair]:
        """First the passes that both dumps must have printed, and then those between them."""
        is_new_thinned = self._thinned is self.new
        full, thinned = (self.old, self.new) if is_new_thinned else (self.new, self.old)
        printed = [each for each in (news if is_new_thinned else olds) if not _is_idle(thinned, each)]
        namesakes: dict[Hashable, list[Section]] = {}
        for each in printed:
            namesakes.setdefault(_key(each), []).append(each)

        def is_printed(section: Section) -> bool:
            if section.failed or (changed := full.verdict(section).changed):
                return True
            rivals = namesakes.get(_key(section), [])[:_LOOKAHEAD] if changed is None else []
            pairs = ((section, each) if is_new_thinned else (each, section) for each in rivals)
            return any(self._differs(*pair) is False for pair in pairs)

        sure = list(filter(is_printed, olds if is_new_thinned else news))
        i = j = 0
        for old, new in _in_step(sure, printed) if is_new_thinned else _in_step(printed, sure):
            if old and new:
                next_i, next_j = olds.index(old, i), news.index(new, j)
                yield from _in_step(olds[i:next_i], news[j:next_j])
                yield Pair(old, new)
                i, j = next_i + 1, next_j + 1
        yield from _in_step(olds[i:], news[j:])

    def outcome(self) -> Outcome:
        return self._outcome()._replace(has_other_flags=bool(self._left_out) or self._thinned is not None)

    def _outcome(self) -> Outcome:
        first, compared, uncompared = self._parting(self.pairs)
        while first is not None:
            rest = self.pairs[self.pairs.index(first.at) + (not first.is_before) :]
            meeting = self._meeting(first.at, rest)
            may_be_unprinted = self._thinned is not None and not (all(first.at) and first.is_certain)
            if not (self._is_skewed or may_be_unprinted) or first.is_before:
                break
            if meeting is None:
                return Outcome(first._replace(is_certain=False), None, None, compared, uncompared)
            passing = first.at
            first, more, unsure = self._parting(rest)
            compared, uncompared = compared + more, [*uncompared, passing, *unsure]
        else:
            later = filter(self._one_sided, self._past_the_cut)
            return Outcome(None, None, None, compared, [*uncompared, *later])
        second = self._parting(rest[rest.index(meeting) + 1 :])[0] if meeting else None
        return Outcome(first, meeting, second, compared, uncompared)

    @cached_property
    def _is_skewed(self) -> bool:
        """Whether only one run prints a pass ahead of those that it runs. Then only a difference that lasts is real."""
        ours, theirs = (all(each.is_before for each in dump.sections) for dump in (self.old, self.new))
        old_only, new_only = ({_key(it.section) for it in self.pairs if it[side] is None} for side in (1, 0))
        return ours != theirs and not old_only.isdisjoint(new_only)

    def listings(self, parting: Parting) -> tuple[Listing, Listing]:
        """The IR of both runs. One that lacks the pass has what the other had before it."""
        (old, new), section, before = parting.at, parting.at.section, parting.is_before
        if old and new:
            return _listed(self.old, _state(self.old, old, before)), _listed(self.new, _state(self.new, new, before))
        dump = self.old if old else self.new
        change = dump.blame.change(section)
        without = _listed(dump, change.old if change and not before else ())
        own = _listed(dump, _state(dump, section, before))
        return (own, without) if old else (without, own)

    def _parting(self, pairs: list[Pair]) -> tuple[Parting | None, int, list[Pair]]:
        compared, uncompared = 0, list[Pair]()
        for pair in pairs:
            self.old.pause()
            old, new = pair
            if old and new and self._are_inputs(old, new) and self._differs(old, new, before=True):
                return Parting(pair, True, False), compared, uncompared
            if self._is_unended(pair):
                uncompared.append(pair)
                continue
            if old is None or new is None:
                parting = self._one_sided(pair)
                if parting and not self._may_be_unprinted(parting):
                    return parting, compared, uncompared
                uncompared += [pair] * bool(parting)
                continue
            are_shown = bool(_state(self.old, old) and _state(self.new, new))
            found = (are_shown and old.failed != new.failed) or self._differs(old, new)
            if found and self._has_both_banners(old, new) and self._differs(old, new, before=True):
                # A pass that ran this one is compared when it ends. Any other is not in the dumps.
                if old not in self.old.blame.nesting.parents:
                    return Parting(pair, True, False), compared, uncompared
            elif found and not (_is_shared(self.old, old) or _is_shared(self.new, new)):
                is_certain = _is_sure(self.old, old) and _is_sure(self.new, new)
                return Parting(pair, False, is_certain), compared, uncompared
            if found is False:
                compared += 1
            elif found is None and are_shown:
                uncompared.append(pair)
        return None, compared, uncompared

    def _is_unended(self, pair: Pair) -> bool:
        return not self._unended.isdisjoint(pair)

    def _may_be_unprinted(self, parting: Parting) -> bool:
        """Whether the run that lacks the pass may have done the same."""
        dump, other = (self.old, self.new) if parting.at.old else (self.new, self.old)
        section = parting.at.section
        if other.blame.leaves_out(section.pass_key) or (other in self._cut_off and parting.at in self._unfollowed):
            return True
        if self._thinned is None or section.failed:
            return False
        if other is self._thinned:
            return parting.is_before or dump.blame.evidence(section).changed is None
        return self._is_skewed and any(each.pass_key == section.pass_key for each in other.sections)

    @cached_property
    def _unfollowed(self) -> set[Pair]:
        """The passes after which both runs have none on the same IR."""
        found, targets = set(), set[str]()
        for pair in reversed(self.pairs):
            is_function, is_common = pair.section.is_function, all(pair) and not self._is_unended(pair)
            if is_common and not is_function:
                break
            if is_common:
                targets.add(pair.section.target)
            elif pair.section.target not in targets if is_function else not targets:
                found.add(pair)
        return found

    def _are_inputs(self, old: Section, new: Section) -> bool:
        """Whether both runs show what the pass was given, and that has not been compared as another's outcome."""
        starts = (
            each if each.is_before else dump.blame.nesting.partners.get(each)
            for dump, each in ((self.old, old), (self.new, new))
        )
        return all(each is not None and not each.links for each in starts)

    def _has_both_banners(self, old: Section, new: Section) -> bool:
        return old in self.old.blame.nesting.partners and new in self.new.blame.nesting.partners

    def _one_sided(self, pair: Pair) -> Parting | None:
        section = pair.section
        dump, other = (self.old, self.new) if pair.old else (self.new, self.old)
        start = dump.blame.nesting.partners.get(section, section)
        if not start.links and _lacks(other, section):
            return Parting(pair, start.is_before, False)
        if section.failed or (dump.blame.evidence(section).changed and not _is_shared(dump, section)):
            return Parting(pair, False, _is_sure(dump, section))
        return None

    def _meeting(self, parted: Pair, rest: list[Pair]) -> Pair | None:
        side = parted.old is None
        covering = _covering((self.old, self.new)[side], parted.section)
        for pair in rest:
            self.old.pause()
            old, new = pair
            if old and new and pair[side] in covering and self._differs(old, new) is False:
                return pair
        return None

    def _differs(self, old: Section, new: Section, *, before: bool = False) -> bool | None:
        ours, theirs = _state(self.old, old, before), _state(self.new, new, before)
        if not (ours and theirs and old.heading and new.heading):
            return None
        if old.has_banner and old.heading.key[0] != new.heading.key[0]:
            return None  # Only one of the runs prints the whole module.
        theirs = tuple(span._replace(section=span.section + self._offset) for span in theirs)
        return differs(self._texts, BeforeAndAfter(ours, theirs), self._listing)

    def _listing(self, picture: Picture) -> Listing:
        from mlird.passes.pictures import listing_of

        return listing_of(self._texts, picture, self.old.viewer)


def _state(dump: Dump, section: Section, before: bool = False) -> Picture:
    """The op after the pass, or before it. Empty if the dump does not show that."""
    if before == section.is_before:
        return (section.span,) if section.span and section.is_whole else ()
    change = dump.blame.change(section)
    return change[not before] if change and not dump.blame.is_partial(section) else ()


def _listed(dump: Dump, picture: Picture) -> Listing:
    from mlird.passes.listing import Listing

    return dump.listing(picture) if picture else Listing([])


def _is_idle(dump: Dump, section: Section) -> bool:
    return not section.failed and dump.blame.evidence(section).changed is False


def _is_sure(dump: Dump, section: Section) -> bool:
    blame = dump.blame
    return blame.change(section) is not None and not blame.is_partial(section) and blame.culprit(section) is section


def _is_shared(dump: Dump, section: Section) -> bool:
    """What may be the work of the pass that ran it is compared after that one."""
    return dump.blame.culprit(section) not in (section, None)


def _lacks(other: Dump, section: Section) -> bool:
    """Whether the other run never shows a section's op."""
    if kernel := _kernel(section):
        return all(_kernel(each) != kernel for each in other.sections)
    symbol = section.heading.symbol if section.heading and section.is_function else ""
    if not symbol or any(each.heading and each.heading.symbol == symbol for each in other.sections):
        return False
    return last_sight(other, other.sections[0], symbol) is None


def _covering(dump: Dump, first: Section) -> set[Section]:
    """The sections from this one on that show its op, or all of one that was seen to hold that."""
    found, last = {first}, first.span
    for section in dump.sections[first.index + 1 :]:
        if last and any(_holds(span, last) for link in section.links for span in link.old):
            found.add(section)
            last = section.span
    return found


def _holds(span: SectionSpan, op: SectionSpan) -> bool:
    return span.section == op.section and span.start <= op.start < span.end


def _kernel(section: Section) -> str:
    return "" if section.has_banner else os.path.basename(kernel_of(section.file.name))


def _passes(dump: Dump, other: Dump) -> tuple[list[Section], list[Section]]:
    """One section for each, as they end; and apart from them, those that the other dump leaves out.

    Functions take their turns in any order, so they get that of their names.
    """
    blame = dump.blame
    sections = [each for each in dump.sections if each.layout and blame.last_of(each) is each]
    ends = {parent: each.index for each, parent in blame.nesting.parents.items() if parent.is_before}
    sections.sort(key=lambda each: (ends.get(each, each.index), each in ends))
    found, common, rest = list[Section](), list[Section](), list[Section]()
    for each in _without_threads(sections):
        (rest if other.blame.leaves_out(each.pass_key) else common).append(each)
    for are_functions, run in groupby(common, lambda each: each.has_banner and each.is_function):
        own = list(run)
        found += sorted(own, key=attrgetter("target")) if are_functions else own
    return found, rest


def _without_threads(sections: Iterable[Section], depth: int = 0) -> Iterator[Section]:
    """In the order in which one thread would have run their passes."""
    for are_inner, run in groupby(sections, lambda each: len(each.turns) > depth):
        if are_inner:
            by_op = groupby(sorted(run, key=lambda each: each.turns[depth]), lambda each: each.turns[depth])
            yield from (each for _, own in by_op for each in _without_threads(own, depth + 1))
        else:
            yield from run


def _key(section: Section) -> Hashable:
    """A module's name may be that of the run."""
    target = section.target if section.has_banner else _kernel(section)
    return section.pass_key, target.partition(" ")[0] if target.startswith("builtin.module") else target


def _starts_alike(cut: Dump, other: Dump) -> bool:
    """Whether the other has the banner of each whole section of the cut one, in the same place."""
    shown = [each for each in cut.sections if each.is_whole]
    if not shown or shown[-1].index >= len(other.sections):
        return False
    pairs = ((each, other.sections[each.index]) for each in shown)
    return all((ours.is_before, _key(ours)) == (theirs.is_before, _key(theirs)) for ours, theirs in pairs)


def _aligned(in_step: Iterator[Pair]) -> Iterator[Pair]:
    """In the order in which the passes ran."""
    for are_functions, run in groupby(in_step, lambda pair: pair.section.is_function):
        pairs = list(run)
        yield from _in_their_order(pairs) if are_functions else pairs


def _in_their_order(pairs: list[Pair]) -> list[Pair]:
    """That of the old run. A pass that it lacks stays next to the other passes on its function."""
    ranked = []
    for _, run in groupby(pairs, lambda pair: pair.section.target):
        own = list(run)
        rank = next((pair.old.index for pair in own if pair.old), own[0].section.index)
        for pair in own:
            rank = pair.old.index if pair.old else rank
            ranked.append((rank, pair))
    return [pair for _, pair in sorted(ranked, key=lambda each: each[0])]


def _in_step(olds: list[Section], news: list[Section]) -> Iterator[Pair]:
    """Pipelines repeat their passes, so each is paired as early as it can be, and not in the longest common run."""
    ours, theirs = list(map(_key, olds)), list(map(_key, news))
    places: dict[Hashable, list[int]] = {}
    for index, key in enumerate(theirs):
        places.setdefault(key, []).append(index)
    i = j = 0
    while i < len(ours) or j < len(theirs):
        is_in_step = i < len(ours) and j < len(theirs) and ours[i] == theirs[j]
        next_i, next_j = (i, j) if is_in_step else _next_in_step(ours, theirs, places, i, j)
        yield from (Pair(each, None) for each in olds[i:next_i])
        yield from (Pair(None, each) for each in news[j:next_j])
        if next_i < len(ours):
            yield Pair(olds[next_i], news[next_j])
        i, j = next_i + 1, next_j + 1


def _next_in_step(
    ours: list[Hashable], theirs: list[Hashable], places: dict[Hashable, list[int]], start: int, their_start: int
) -> tuple[int, int]:
    """The pair that leaves out the fewest passes, less those that then follow in step."""
    best, least = (len(ours), len(theirs)), len(ours) + len(theirs)
    for i in range(start, len(ours)):
        if i - start - _LOOKAHEAD >= least:
            break
        offers = places.get(ours[i], [])
        first = bisect_left(offers, their_start)
        for j in offers[first : first + _LOOKAHEAD]:
            ahead = zip(ours[i : i + _LOOKAHEAD], theirs[j : j + _LOOKAHEAD], strict=False)
            same = [*(one == other for one, other in ahead), False].index(False)
            if (cost := i - start + j - their_start - same) < least:
                best, least = (i, j), cost
    return best
