"""Finds the options of a section's pass, which a banner lacks up to MLIR 22."""

from __future__ import annotations

import os
from typing import NamedTuple

from mlird.passes.dump import Dump
from mlird.passes.files import DumpFile, reproducer_in
from mlird.passes.invocation import Entry, outer_log, pipelines_in, reproducers_named
from mlird.passes.kinds import WITHOUT_OPTIONS
from mlird.passes.sections import Section


class Options(NamedTuple):
    text: str | None
    """None if the pass may have had some that the dump does not tell."""
    is_ambiguous: bool = False
    """The pipeline has the pass several times, with different options."""
    file: str = ""
    """The reproducer that they are from."""


def options_in(dump: Dump, section: Section) -> Options:
    banner, texts = section.banner, dump.texts
    if banner is None or not banner.omits_options or banner.flag in WITHOUT_OPTIONS:
        return Options(banner.options if banner else "")
    log = f"{outer_log(texts)}\n{texts.log_after(section.index)}"
    found = _told_by(log, dump, section)
    # The log goes first, since a later run may have written the file anew.
    for file in _reproducers(dump, section, log) if found.text is None else ():
        told = _told_by(reproducer_in(file), dump, section)
        if told.text is not None:
            return told._replace(file=file.name)
        found = told if told.is_ambiguous else found
    return found


def _reproducers(dump: Dump, section: Section, log: str) -> list[DumpFile]:
    """Those that were given with the dump, and then those that it names."""
    folder = os.path.dirname(section.file.name)
    paths = (path for name in reproducers_named(log) for path in (os.path.join(folder, name), name))
    return [*dump.reproducers, *(DumpFile(path) for path in dict.fromkeys(paths) if os.path.isfile(path))]


def _told_by(log: str, dump: Dump, section: Section) -> Options:
    is_ambiguous = False
    for pipelines in pipelines_in(log):
        offers = [found for pipeline in pipelines if (found := _offers(dump, section, pipeline))]
        if len(common := set.intersection(*offers) if offers else set()) == 1:
            return Options(common.pop())
        is_ambiguous |= bool(offers)
    return Options(None, is_ambiguous)


def _offers(dump: Dump, section: Section, pipeline: list[Entry]) -> set[str]:
    """The options of each entry that can be the section's pass."""
    has_ended_the_run = section.failed or section is dump.sections[-1]
    if len(pipeline) == 1 and not has_ended_the_run and len({each.pass_key for each in dump.sections}) > 1:
        return set()  # A local reproducer, which is of the failed pass alone.
    anchor = section.target.partition(" ")[0]
    places = [index for index, each in enumerate(pipeline) if each.flag == section.pass_key]
    places = [index for index in places if pipeline[index].anchor in (anchor, "any")] or places
    if len({pipeline[index].options for index in places}) > 1:
        places = _by_order(dump, section, pipeline, places) or places
    return {pipeline[index].options for index in places}


def _by_order(dump: Dump, section: Section, pipeline: list[Entry], places: list[int]) -> list[int]:
    """Those that come after the passes which the dump shows on the section's op, and on the module."""
    blame, flags = dump.blame, {each.flag for each in pipeline}
    parents, partners = blame.nesting.parents, blame.nesting.partners
    own = blame.last_of(section)
    if own in parents:
        return []
    # With one kind of banner, it is not certain which sections are those of an inner pass.
    flags -= {each.pass_key for each in parents if each not in partners}
    anchors = ("builtin.module", "any", own.target.partition(" ")[0])
    shown = [each for each in dump.sections if each.pass_key in flags and each not in parents]
    shown = [each for each in shown if each.target == own.target or each.target.startswith("builtin.module")]
    earlier = [each.pass_key for each in shown if each.index < own.index and blame.last_of(each) is each]
    flags &= {each.pass_key for each in shown}
    if own.pass_key not in flags:
        return []
    starts = {
        index: [each.flag for each in pipeline[:index] if each.flag in flags and each.anchor in anchors]
        for index in places
    }
    exact = [index for index, start in starts.items() if start == earlier]
    if exact and _prints_idle_passes(dump, own):
        return exact
    return [index for index, start in starts.items() if _is_subsequence(earlier, start)]


def _prints_idle_passes(dump: Dump, section: Section) -> bool:
    """Unlike `--mlir-print-ir-after-change` and `-after-failure`, which may have left out a run of the same pass."""
    if section.is_before or section in dump.blame.nesting.partners:
        return True
    others = (each for each in dump.sections if not (each.failed or each.is_before))
    return any(dump.blame.evidence(each).changed is False for each in others)


def _is_subsequence(part: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(each in rest for each in part)
