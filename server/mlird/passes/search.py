"""Finds the passes that bring in or take out an op name, a type or an attribute."""

from __future__ import annotations

import re
from typing import NamedTuple

from mlird.passes.dump import Dump, Progress
from mlird.passes.sections import Picture, Section, SectionSpan
from mlird.skeleton.code import without_comments, without_locations


class Sighting(NamedTuple):
    section: Section
    before: int | None
    """How often the text stands in the op before the pass. None if the dump does not show that."""
    after: int | None


class Findings(NamedTuple):
    sightings: list[Sighting]
    """The passes that change the count, and the first sight of each op that has the text."""
    vanishes: Section | None
    """The pass that takes out the last one."""


def find(dump: Dump, text: str, progress: Progress | None = None) -> Findings:
    counter = _Counter(dump, text)
    sightings, total = [], 0
    for section in dump.sections:
        if section.span is None:
            continue
        count = counter.count((section.span,))
        known = sum(counter.count(link.old) for link in section.links)
        total += count - known
        is_first_sight = count > known and not any(link.new == (section.span,) for link in section.links)
        if section.change and (section.is_before or not section.is_partial):
            before, after = map(counter.count, section.change)
            if before != after or is_first_sight:
                sightings.append(Sighting(section, before, after))
        elif is_first_sight or (section.change and count != known):
            sightings.append(Sighting(section, count, None) if section.is_before else Sighting(section, None, count))
        if progress:
            progress(section.index / len(dump.sections))
    last = next((each.section for each in reversed(sightings) if each.after == 0), None)
    return Findings(sightings, last if total <= 0 else None)


class _Counter:
    """Counts whole words, also behind aliases, but not in locations."""

    def __init__(self, dump: Dump, text: str) -> None:
        self._texts = dump.texts
        # In `4x8xf16`, an `x` parts words.
        before = rf"(?<![a-wyzA-Z0-9].{{{len(text)}}})" if text[:1].isalnum() and text[0] != "x" else ""
        after = r"(?![^\Wx])" if text[-1:].isdigit() else r"(?!\w)" if text[-1:].isalpha() and text[-1] != "x" else ""
        self._pattern = re.compile(re.escape(text) + before + after)
        self._text = text
        self._counts: dict[SectionSpan, int] = {}

    def count(self, picture: Picture) -> int:
        for span in picture:
            if span not in self._counts:
                self._counts[span] = self._count(span)
        return sum(self._counts[span] for span in picture)

    def _count(self, span: SectionSpan) -> int:
        if self._text not in self._texts.of(span.section):
            return 0
        text, aliases = self._texts.at(span), self._texts.aliases(span.section)
        if "loc(" in text:
            lines = (line for line in text.split("\n") if self._text in line or "#" in line or "!" in line)
            text = "\n".join(
                without_locations(without_comments(each)) if self._text in each else each for each in lines
            )
        count = len(self._pattern.findall(text))
        if self._pattern.search(self._texts.above(span.section)):
            for name in aliases.definitions:
                if not aliases.is_location(name) and (each := len(self._pattern.findall(aliases.value(name)))):
                    # An alias such as `#blocked` may itself spell the text, and has then been counted once.
                    each -= len(self._pattern.findall(name))
                    count += each * len(re.findall(rf"{re.escape(name)}(?![\w$.<-])", text))
        return count
