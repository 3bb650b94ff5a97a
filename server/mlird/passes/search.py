"""Finds the passes that bring in or take out an op name, a type or an attribute."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import NamedTuple

from mlird.passes.blame import Blame
from mlird.passes.dump import Dump, Progress
from mlird.passes.sections import Picture, Section, SectionSpan
from mlird.skeleton.code import aliases_in, with_aliases, without_comments, without_locations
from mlird.skeleton.layout import printed_without_dialect
from mlird.text.regex import regex

_OP_NAME = regex(r"\w++\.\w++(?!\.)")


class Sighting(NamedTuple):
    section: Section
    before: int | None
    """How often the text stands in the op before the pass. None if the dump does not show that."""
    after: int | None


class Findings(NamedTuple):
    sightings: list[Sighting]
    """The passes that change the count, and the first sight of each op that has the text."""
    appears: Sighting | None
    vanishes: Sighting | None
    """The pass that takes out the last one."""
    missed_in: Section | None = None
    """If the last ones are in ops of which the dump loses sight, the module that lacks those. Or the "Before"
    section that lacks them, if the pass that took them out is not in the dump."""


def find(dump: Dump, text: str, progress: Progress | None = None) -> Findings:
    counter, blame = _Counter(dump, text), dump.blame
    sightings, total, missed_in = [], 0, None
    for section in dump.sections:
        if section.span is None:
            continue
        count = counter.count((section.span,))
        known = sum(counter.count(link.old) for link in section.links)
        for picture, is_removed in section.missing:
            if is_removed:
                known += counter.count(picture)
            elif lost := counter.count(picture):
                total, missed_in = total - lost, section
        total += count - known
        is_first_sight = count > known and not any(link.new == (section.span,) for link in section.links)
        change = blame.change(section) if blame.last_of(section) is section else None
        is_left_out = count != known and blame.follows_an_end(section)
        missed_in = section if is_left_out and not count else missed_in
        if change and (section.is_before or not blame.is_partial(section)):
            before, after = map(counter.count, change)
            if before != after or is_first_sight:
                sightings.append(Sighting(section, before, after))
        elif is_first_sight or is_left_out or (change and count != known):
            sightings.append(Sighting(section, count, None) if section.is_before else Sighting(section, None, count))
        if progress:
            progress(section.index / len(dump.sections))
    first = sightings[0] if sightings else None
    last = next((each for each in reversed(sightings) if each.after == 0), None) if total <= 0 else None
    if first and first.before == 0:
        first = _responsible(blame, sightings, first, 0)
    if total <= 0 and missed_in and (last is None or last.section.index < missed_in.index):
        return Findings(sightings, first, None, missed_in)
    return Findings(sightings, first, last and _responsible(blame, sightings, last, -1))


def _responsible(blame: Blame, sightings: list[Sighting], found: Sighting, end: int) -> Sighting:
    """The pass that ran this one, unless it is certain that those that it ran did it all: then the first or last."""
    parents, by_section = blame.nesting.parents, {each.section: each for each in sightings}
    while (parent := parents.get(found.section)) in by_section and by_section[parent].before is not None:
        found = by_section[parent]
    while True:
        inner = [each for each in sightings if parents.get(each.section) is found.section]
        inner = [each for each in inner if None not in each and blame.doer(each.section) is not found.section]
        if not inner or sum(map(_growth, inner)) != _growth(found):
            return found
        found = inner[end]


def _growth(sighting: Sighting) -> int:
    return (sighting.after or 0) - (sighting.before or 0)


class _Counter:
    """Counts whole words, also behind aliases, but not in locations. An alias stands for each value that it has."""

    def __init__(self, dump: Dump, text: str) -> None:
        self._texts = dump.texts
        values = _values_of_alias(dump, text)
        self._pattern = re.compile("|".join(map(_whole_words, values or [text])))
        self._clues = [text, *(value[: value.find("<") + 1] for value in values)]
        """A line that has none of them has no match."""
        self._is_alias = bool(values)
        self._op_name = _OP_NAME.match(text)
        self._bare_pattern = re.compile(_whole_words(text.partition(".")[2]))
        self._bare: dict[int, list[int]] = {}
        self._counts: dict[SectionSpan, int] = {}

    def count(self, picture: Picture) -> int:
        for span in picture:
            if span not in self._counts:
                self._counts[span] = self._count(span) + self._count_bare(span)
        return sum(self._counts[span] for span in picture)

    def _count_bare(self, span: SectionSpan) -> int:
        """Where the text starts with an op's name, which may be printed without its dialect."""
        if self._op_name is None:
            return 0
        if span.section not in self._bare:
            text = self._texts.of(span.section)
            offsets = printed_without_dialect(text, self._op_name[0])
            self._bare[span.section] = [each for each in offsets if self._bare_pattern.match(text, each)]
        offsets = self._bare[span.section]
        return bisect_left(offsets, span.end) - bisect_left(offsets, span.start)

    def _count(self, span: SectionSpan) -> int:
        if not self._has_clue(self._texts.of(span.section)):
            return 0
        text, aliases = self._texts.at(span), self._texts.aliases(span.section)
        if "loc(" in text:
            lines = (line for line in text.split("\n") if "#" in line or "!" in line or self._has_clue(line))
            text = "\n".join(
                without_locations(without_comments(each)) if self._has_clue(each) else each for each in lines
            )
        if self._is_alias:
            return len(self._pattern.findall(with_aliases(text, aliases.value)))
        count = len(self._pattern.findall(text))
        if self._pattern.search(self._texts.above(span.section)):
            for name in aliases.definitions:
                if not aliases.is_location(name) and (each := len(self._pattern.findall(aliases.value(name)))):
                    # An alias such as `#blocked` may itself spell the text, and has then been counted once.
                    each -= len(self._pattern.findall(name))
                    count += each * len(re.findall(rf"{re.escape(name)}(?![\w$.<-])", text))
        return count

    def _has_clue(self, text: str) -> bool:
        return any(clue in text for clue in self._clues)


def _values_of_alias(dump: Dump, name: str) -> list[str]:
    if aliases_in(name) != [name]:
        return []
    defining = (each for each in dump.sections if each.layout and f"{name} =" in dump.texts.above(each.index))
    tables = (dump.texts.aliases(each.index) for each in defining)
    return sorted({each.value(name) for each in tables if name in each.definitions and not each.is_location(name)})


def _whole_words(text: str) -> str:
    # In `4x8xf16`, an `x` parts words.
    before = rf"(?<![a-wyzA-Z0-9].{{{len(text)}}})" if text[:1].isalnum() and text[0] != "x" else ""
    after = r"(?![^\Wx])" if text[-1:].isdigit() else r"(?!\w)" if text[-1:].isalpha() and text[-1] != "x" else ""
    return re.escape(text) + before + after
