"""Finds which pass ran which others.

A pass that runs others is printed before them in a "Before" dump, and after them in an "After" dump. Only a dump with
both banners tells that for certain. In the others, it shows for the passes that are known to do so.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import dropwhile, takewhile

from mlird.passes.kinds import ADAPTORS, RUNNERS, Kind, kind_of, may_help
from mlird.passes.sections import BeforeAndAfter, Picture, Section, SectionSpan
from mlird.passes.texts import Texts
from mlird.skeleton.symbols import first_mention, symbols_named
from mlird.text.regex import regex

_ROUND = regex(r"[^\n]*?\bfixedpoint\.iteration = (\d++)")
_RUN_BY_INLINER = ("canonicalize", "Canonicalizer")


class Nesting:
    def __init__(self, texts: Texts) -> None:
        self._texts, self._sections = texts, texts.sections
        self.partners: dict[Section, Section] = {}
        """The two sections of a pass that has both banners."""
        self.parents: dict[Section, Section] = {}
        self.changes: dict[Section, BeforeAndAfter | None] = {}
        """Those that are not the step from one sight to the next."""
        self.unbounded: set[Section] = set()
        """Passes that ran others, of which the dump does not tell which."""
        self.unended: set[Section] = set()
        """Passes that were still running others where the dump ends."""
        self.exposed: set[Section] = set()
        """Sections that may also show work of a pass that ran them."""
        self.workers: dict[Section, Section] = {}
        """For some of those, the pass that seems to have run them."""
        self.failures: list[list[Section]] = []
        """Each has the pass that failed, and then those that ran it."""
        self._chains: dict[int, list[Section]] = {}
        """Those, by the indices of their sections."""
        if len({each.is_before for each in self._sections}) > 1:
            self._pair_banners()
        plain = {key for key in {each.pass_key for each in self._sections} if kind_of(key) not in RUNNERS}
        for section in self._sections:
            if section.failed:
                self._add_failure(section)
            is_plain = section.pass_key in plain and section.has_banner and len(section.links) < 2
            if not is_plain and section not in self.partners and section.layout is not None:
                self._find_inner(section)
        self._find_late_births()
        self._find_unprinted_runners()

    def as_tree(self, sections: Collection[Section]) -> Iterator[tuple[Section, int]]:
        """Each is followed by those that it ran, and comes with its depth."""
        inner: dict[Section | None, list[Section]] = {}
        for section in sections:
            parent = self.parents.get(section)
            while parent and parent not in sections:
                parent = self.parents.get(parent)
            inner.setdefault(parent, []).append(section)
        pending = [(each, 0) for each in reversed(inner.get(None, []))]
        while pending:
            yield (top := pending.pop())
            if top[0] in inner:
                pending += [(each, top[1] + 1) for each in reversed(inner[top[0]])]

    def changes_symbols(self, section: Section) -> bool:
        """Inlining a call leaves that sign."""
        old, new = (
            Counter(symbol for span in picture for symbol in symbols_named(self._texts.at(span)))
            for picture in section.change or ((), ())
        )
        return old != new

    def _pair_banners(self) -> None:
        opened: dict[tuple[str, str], list[Section]] = {}
        running: Section | None = None
        for section in self._sections:
            if section.banner is None or section.span is None:
                continue
            rivals = opened.setdefault((section.name, section.target), [])
            if section.is_before:
                rivals.append(section)
                running = section
                continue
            last = self._sections[section.links[0].old[0].section] if section.links else section
            while rivals and rivals[-1] in self.partners:
                rivals.pop()
            if last.is_before and last.name == section.name and last not in self.partners:
                self._pair(last, section)
            elif rivals:
                self._pair(rivals.pop(), section)
            elif running and running.banner and running.banner.flag and not section.banner.flag:
                # One of a pass's own steps, as Triton prints them.
                self.parents[section] = running

    def _pair(self, start: Section, end: Section) -> None:
        assert start.span is not None and end.span is not None
        self.partners[start], self.partners[end] = end, start
        self.changes[start] = None
        self.changes[end] = BeforeAndAfter((start.span,), (end.span,)) if end.is_whole else None
        for each in self._sections[start.index + 1 : end.index]:
            other = self.partners.get(each, each)
            is_inside = start.index < other.index < end.index and not _is_beside(end, each)
            if is_inside and self.parents.get(each, start) is start:
                self.parents[each] = end
                if each is other and each.is_before:
                    self.exposed.add(each)

    def _add_failure(self, section: Section) -> None:
        # With threads, a pass on another op may have failed in between.
        inside = {span.section for link in section.links for span in link.old}
        chains = [*(self._chains[each] for each in sorted(inside & self._chains.keys())[-1:]), *self.failures[-1:]]
        chain = next((each for each in chains if self._holds(section, each)), [])
        if chain:
            self.parents.setdefault(chain[-1], section)
            if section not in self.partners and kind_of(section.pass_key) not in ADAPTORS:
                self.unbounded.add(section)
        else:
            self.failures.append(chain)
        chain.append(section)
        self._chains[section.index] = chain

    def _holds(self, outer: Section, chain: list[Section]) -> bool:
        """Whether a failed pass can have run those that failed last."""
        inner = chain[-1]
        if _is_beside(outer, inner):
            return False
        if inner in self.partners and outer in self.partners:
            return self.partners[outer].index < inner.index
        if outer.name == chain[0].name or inner.span is None:
            return False
        if outer.is_function:
            return True
        symbol = first_mention(self._texts.of(inner.index), inner.span.start, inner.span.end)
        return symbol is None or symbol[1:] in self._texts.of(outer.index)

    def _find_inner(self, section: Section) -> None:
        kind = kind_of(section.pass_key)
        if not section.has_banner:
            self._adopt(section, self._in_its_folder(section))
        elif kind is Kind.INLINER:
            self._find_inlined(section)
        elif kind is Kind.ITERATOR:
            self._find_rounds(section)
        elif kind in ADAPTORS and not section.is_before and (inner := self._seen_inside(section)):
            self._adopt_nested(section, inner)
        elif kind in RUNNERS:
            self.unbounded.add(section)
            if kind is Kind.WORKER:
                helpers = list(takewhile(lambda each: may_help(each.pass_key), self._beside(section)))
                self.exposed.update(helpers)
                self.workers.update(dict.fromkeys(helpers, section))
        elif len(section.links) > 1 and not section.is_partial and not section.is_before:
            # A function that was not there has been printed, so this pass was at work by then.
            inner = self._seen_inside(section)
            born = next((index for index, each in enumerate(inner) if not each.links), len(inner))
            self._adopt(section, inner[born:])
            self.exposed.update(inner[born:])

    def _beside(self, runner: Section) -> Iterator[Section]:
        """On the side where the passes that it ran are printed, the nearest first."""
        indices = range(runner.index + 1, len(self._sections)) if runner.is_before else range(runner.index - 1, -1, -1)
        return takewhile(lambda each: each.is_before == runner.is_before, map(self._sections.__getitem__, indices))

    def _find_inlined(self, inliner: Section) -> None:
        self._adopt(inliner, inner := self._run_by_inliner(inliner))
        self.exposed.update(inner)
        if inliner.banner and not inliner.banner.options:
            # Its options may name any passes on functions.
            others = set(takewhile(lambda each: each.is_function, self._beside(inliner))).difference(inner)
            self.exposed.update(suspects := list(filter(self.changes_symbols, others)))
            if suspects or (others and not inner):
                self.unbounded.add(inliner)

    def _adopt_nested(self, adaptor: Section, inside: list[Section]) -> None:
        inner = inside
        if kind_of(adaptor.pass_key) is Kind.FUNCTION_ADAPTOR:
            inner = list(takewhile(lambda each: each.is_function, reversed(inside)))[::-1]
        self._adopt(adaptor, inner)
        if len(inner) < len(inside):
            self.unbounded.add(adaptor)

    def _find_rounds(self, iterator: Section) -> None:
        """They reach to the farthest section whose op bears their count. Functions beyond that may be part of them."""
        near = list(takewhile(lambda each: each.is_function or self._round(each.span), self._beside(iterator)))
        marked = {each for each in near if not each.is_function}
        inner = list(dropwhile(lambda each: marked.isdisjoint((each, self.parents.get(each))), reversed(near)))
        self._adopt(iterator, inner[::-1] if iterator.is_before else inner)
        self.exposed.update(filter(self._changes_round, inner))
        if iterator.is_before and (self.partners or next(self.from_the_end(), None) in (iterator, *near)):
            self.unended.add(iterator)
        if not inner or len(inner) < len(near):
            self.unbounded.add(iterator)

    def _round(self, span: SectionSpan | None) -> str:
        found = span and _ROUND.match(self._texts.of(span.section), span.start, span.end)
        return found[1] if found else ""

    def _changes_round(self, section: Section) -> bool:
        return len({self._round(picture[0]) for picture in section.change or ()}) > 1

    def _find_late_births(self) -> None:
        """With "Before" banners, a new function that lacks the others' first pass was made while those had run."""
        start, first_passes = -1, dict[str, str]()
        for section in self._sections:
            if not section.is_before or section in self.partners or section.heading is None:
                start = -1
            elif not section.is_function:
                start, first_passes = section.index, {}
            elif start >= 0 and section.is_whole:
                first = first_passes.setdefault(section.heading.name, section.pass_key)
                if not section.links and first != section.pass_key:
                    inner = [each for each in self._sections[start + 1 : section.index] if each not in self.parents]
                    self._adopt(self._sections[start], inner)
                    self.exposed.update(inner)
                    self.unbounded.add(self._sections[start])
                    start = -1

    def _find_unprinted_runners(self) -> None:
        """A dump that is cut off, or ends in a crash, lacks the "After" sections of the passes that were running."""
        inlined = takewhile(lambda each: each.is_function and each.pass_key in _RUN_BY_INLINER, self.from_the_end())
        modules = (each for each in self.from_the_end() if not each.is_function)
        rounds = takewhile(lambda each: self._round(each.span), modules)
        for sections, shows_caller in ((inlined, self.changes_symbols), (rounds, self._changes_round)):
            unpaired = (each for each in sections if not each.is_before and each not in self.partners)
            self.exposed.update(filter(shows_caller, unpaired))

    def from_the_end(self) -> Iterator[Section]:
        """Backwards from the last whole section."""
        return dropwhile(lambda each: not each.is_whole, reversed(self._sections))

    def _in_its_folder(self, stage: Section) -> list[Section]:
        """Catalyst writes `2_AfterLower.mlir` for a stage, and the folder `2_Lower` for its passes."""
        start = stage.index
        while start and os.path.dirname(self._sections[start - 1].file.name).endswith(f"_{stage.name}"):
            start -= 1
        return self._sections[start : stage.index]

    def _run_by_inliner(self, inliner: Section) -> list[Section]:
        step = 1 if inliner.is_before else -1
        index, found, done = inliner.index + step, [], set[str]()
        options = re.findall(r"[\w-]++", inliner.banner.options if inliner.banner else "")
        while 0 <= index < len(self._sections):
            each = self._sections[index]
            is_its_own = each.pass_key in (*_RUN_BY_INLINER, *options) and each.is_function
            if is_its_own and each.is_before == inliner.is_before:
                found += [each] * (each.target not in done)
            elif each.is_function and each.file is not inliner.file:
                # A tree folder does not tell in which order the functions had their turns.
                done.add(each.target)
            else:
                break
            index += step
        return found if inliner.is_before else _without_first_round(found[::-1])

    def _seen_inside(self, section: Section) -> list[Section]:
        """The sections right before this one that show ops inside its op."""
        frame = section.links[0].old[0].section if section.links and section.change and not section.is_partial else -1
        inside = {span.section for link in section.links for span in link.old}
        start = section.index
        while start - 1 > frame and start - 1 in inside:
            start -= 1
            inside.update(span.section for link in self._sections[start].links for span in link.old)
        return self._sections[start : section.index]

    def _adopt(self, parent: Section, inner: list[Section]) -> None:
        for each in inner:
            self.parents.setdefault(each, parent)
        if not inner or parent.change is None:
            return
        by_index = {each.index: each for each in inner}
        old, new = parent.change
        if parent.is_before:
            new = _rolled(new, lambda index: _side(by_index.get(index), 1))
        else:
            old = _rolled(old, lambda index: _side(by_index.get(index), 0))
        self.changes[parent] = BeforeAndAfter(old, new)
        if not parent.is_before and any(span.section in by_index for span in old):
            self.unbounded.add(parent)


def _is_beside(outer: Section, other: Section) -> bool:
    """With threads, the passes on other ops are printed in between."""
    if outer.is_function:
        return other.target != outer.target
    return bool(other.turns) and other.turns[: len(outer.turns)] != outer.turns


def _without_first_round(sections: list[Section]) -> list[Section]:
    """If each function comes twice, the first round may be a pass of its own."""
    first: set[str] = set()
    for each in sections:
        if each.target in first:
            break
        first.add(each.target)
    rest = sections[len(first) :]
    return rest if first <= {each.target for each in rest} else sections


def _side(section: Section | None, side: int) -> Picture | None:
    return section.change[side] if section and section.change and not section.is_partial else None


def _rolled(picture: Picture, other_side: Callable[[int], Picture | None]) -> Picture:
    """With the op of each section as it is on the other side of that section's pass, where that is given."""
    lasts = {span.section: index for index, span in enumerate(picture)}
    spans, index = [], 0
    while index < len(picture):
        span = picture[index]
        rolled = other_side(span.section)
        if rolled is None:
            spans.append(span)
        else:
            index = lasts[span.section]
            spans += [each._replace(shift=each.shift + span.shift) for each in _rolled(rolled, other_side)]
        index += 1
    return tuple(spans)
