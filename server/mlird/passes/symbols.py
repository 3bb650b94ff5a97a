"""Finds a symbol that a section names and leaves out, as that of a function does with its callees."""

from __future__ import annotations

from itertools import chain

from mlird.passes.dump import Dump
from mlird.passes.sections import Section, SectionSpan
from mlird.skeleton.layout import all_extents


def last_sight(dump: Dump, section: Section, symbol: str) -> SectionSpan | None:
    """The op that defines it in the nearest earlier section that shows it, or else in the nearest later one."""
    for each in chain(reversed(dump.sections[: section.index]), dump.sections[section.index + 1 :]):
        if each.heading is None:
            continue
        if each.heading.symbol == symbol:
            return each.span
        if not each.heading.has_signature and symbol in dump.texts.of(each.index):
            for extent in all_extents(dump.texts.inner(each.index)):
                if extent.heading.symbol == symbol:
                    return SectionSpan(each.index, extent.start, extent.end, -extent.indent)
    return None
