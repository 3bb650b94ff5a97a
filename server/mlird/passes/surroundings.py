"""Finds the ops around the op of a section, which the section leaves out."""

from __future__ import annotations

from typing import NamedTuple

from mlird.passes.dump import Dump
from mlird.passes.sections import Section, SectionSpan
from mlird.skeleton.layout import Extent, all_extents


class Holder(NamedTuple):
    section: int
    extent: Extent


def holders_of(dump: Dump, section: Section) -> list[Holder]:
    """Outermost first, as last seen; if they have not been seen yet, as they are first."""
    found: list[Holder] = []
    while place := _earlier_place(dump, section) or _later_place(dump, section):
        section = dump.sections[place.section]
        inner = [each for each in _holders_in(dump, section, place.start) if each.extent.start < place.start]
        if not inner or inner[0] in found:
            break
        found = inner + found
    return found


def holders_of_target(dump: Dump, section: Section) -> list[Holder]:
    """Where a section shows more than the op that its pass ran on, those around that op in it."""
    banner = section.banner
    if not banner or not banner.symbol or not section.heading or section.heading.symbol == banner.symbol:
        return []
    key = banner.target.rpartition(".")[2], banner.symbol.strip('"')
    target = next((each for each in all_extents(dump.texts.inner(section.index)) if each.heading.key == key), None)
    return _holders_in(dump, section, target.start)[:-1] if target else []


def _holders_in(dump: Dump, section: Section, offset: int) -> list[Holder]:
    extents = all_extents([dump.texts.extent(section.index)])
    return [Holder(section.index, each) for each in extents if each.start <= offset < each.end]


def _earlier_place(dump: Dump, section: Section) -> SectionSpan | None:
    """Of its op in the last section that shows more."""
    while section.links and section.links[0].new == (section.span,):
        span = section.links[0].old[0]
        section = dump.sections[span.section]
        if section.span and section.span.start != span.start:
            return span
    return None


def _later_place(dump: Dump, section: Section) -> SectionSpan | None:
    if not section.is_function:
        return None
    for later in dump.sections[section.index + 1 :]:
        for old, new in later.links:
            if old[0].section == section.index:
                if new != (later.span,):
                    return new[0]
                section = later
    return None
