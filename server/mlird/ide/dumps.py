"""Answers an editor's questions about pass dumps. It may be called from any thread."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from mlird.passes import wording
from mlird.passes.diff import Diff, Panes
from mlird.passes.dump import Dump
from mlird.passes.failures import Failure, failures_of
from mlird.passes.files import DumpFile, tree_around
from mlird.passes.runs import Runs
from mlird.passes.search import find
from mlird.passes.sections import Section
from mlird.passes.stories import phrase
from mlird.passes.trace import trace
from mlird.text.diagnostics import Refusal

_MOST_KEPT = 3
_PATIENCE_SECONDS = 0.05


class Subject(NamedTuple):
    """A dump on the disk, or the text of an open document."""

    name: str
    version: Hashable = None
    text: str | None = None
    """Needed only if this version has not been read yet."""


class SectionLens(NamedTuple):
    line: int
    number: int
    outcome: str
    has_diff: bool
    previous: int | None
    next: int | None
    """The lines of the nearest passes that changed something."""


class Birth(NamedTuple):
    phrase: str
    """What made an op."""
    file: str
    line: int
    """Where it is first shown."""


class Dumps:
    def __init__(self) -> None:
        self._dumps: OrderedDict[str, tuple[Hashable, Dump]] = OrderedDict()
        self._lock = threading.RLock()
        self._panes: tuple[Hashable, Panes] | None = None
        """An editor asks for each pane by itself."""
        self._mark = ""

    def forget(self, name: str) -> None:
        self._dumps.pop(name, None)

    def version(self, subject: Subject, stop: threading.Event) -> str:
        """Another one after each change of this dump, or of another."""
        with self._opened(subject, stop):
            return self._mark

    def passes(self, subject: Subject, text: str, stop: threading.Event) -> dict[str, Any]:
        """With `text`, only those that change how often it occurs."""
        with self._opened(subject, stop) as dump:
            sightings = find(dump, text, _until(stop)).sightings if text.strip() else None
            counts = {each.section: f"{_count(each.before)} → {_count(each.after)}" for each in sightings or ()}
            sections = [
                wording.section_as_json(dump, each)
                | {"title": each.short_name, "outcome": counts.get(each) or wording.outcome(dump, each)}
                for each in (dump.sections if sightings is None else counts)
            ]
            is_unsure = any(each["doubt"] and not each["changed"] for each in sections)
            return {
                "name": os.path.basename(subject.name if subject.text is not None else dump.names[0]),
                "failures": list(map(_failure_as_json, failures_of(dump))),
                "sections": sections,
                "advice": wording.BOTH_BANNERS if is_unsure else None,
            }

    def lenses(self, subject: Subject, stop: threading.Event) -> list[SectionLens]:
        with self._opened(subject, stop) as dump:
            sections = [each for each in dump.sections if each.file.name == subject.name]
            notable, previous = [each.line for each in sections if each.failed or dump.blame.evidence(each).changed], 0
            found = []
            for each in sections:
                previous += previous < len(notable) and notable[previous] < each.line
                following = previous + (notable[previous : previous + 1] == [each.line])
                before, after = notable[previous - 1] if previous else None, notable[following : following + 1]
                outcome, has_diff = (
                    wording.outcome(dump, each),
                    bool(dump.blame.evidence(dump.blame.last_of(each)).changed),
                )
                found.append(
                    SectionLens(each.line, each.number, outcome, has_diff, before, after[0] if after else None)
                )
            return found

    def panes(self, subject: Subject, number: int, stop: threading.Event) -> dict[str, Any]:
        """The IR before and after a pass, in one set of names. A section with nothing to compare has no `old`."""
        with self._opened(subject, stop) as dump:
            section = dump.section(number)
            panes = self._panes_of(dump, section)
            found = _texts(section, panes) | {"title": f"{number} {section.short_name} {section.target}"}
            found["caveat"] = wording.caveat(dump, section) or None
            if dump.blame.change(section) is None:
                del found["old"]
                found["new"] = _banner(section, section.is_before) + panes.new
            for failure in failures_of(dump):
                if failure.section is section and failure.op:
                    side = "old" if section.is_before and "old" in found else "new"
                    places, place = (
                        panes.old_places if side == "old" else panes.new_places,
                        (section.index, failure.op.line),
                    )
                    if place in places:
                        found["blamed"] = {
                            "side": side,
                            "line": places.index(place) + 1,
                            "message": failure.complaint.message,
                        }
            return found

    def unified_diff(self, subject: Subject, number: int, stop: threading.Event) -> str:
        with self._opened(subject, stop) as dump:
            section = dump.section(number)
            change = dump.blame.change(section)
            if change is None:
                raise Refusal(f"section {number} has nothing to be compared with: {wording.outcome(dump, section)}")
            hunks = Diff(*map(dump.listing, change)).hunks()
            lines = [line for hunk in hunks for line in (hunk.header, *hunk.lines)]
            caveat = filter(None, [wording.caveat(dump, section)])
            return "\n".join(
                [*caveat, f"--- before {section.short_name}", f"+++ after {section.short_name}", *lines, ""]
            )

    def birth(self, subject: Subject, line: int, stop: threading.Event) -> Birth:
        """Of the op on a line of the subject."""
        with self._opened(subject, stop) as dump:
            return _birth(dump, dump.section_at(subject.name, line), line)

    def birth_in_pane(self, subject: Subject, number: int, side: str, line: int, stop: threading.Event) -> Birth:
        with self._opened(subject, stop) as dump:
            panes = self._panes_of(dump, dump.section(number))
            places = panes.old_places if side == "old" else panes.new_places
            place = places[line - 1] if 0 < line <= len(places) else None
            if place is None:
                raise Refusal("there is no op on this line")
            return _birth(dump, dump.sections[place[0]], place[1])

    def comparison(self, old: Subject, new: Subject, stop: threading.Event) -> dict[str, Any]:
        with self._opened(old, stop) as ours, self._opened(new, stop) as theirs:
            found = Runs(ours, theirs).outcome()
            phrases = [f"the runs {wording.parting_phrase(found.first)}"] if found.first else []
            return wording.outcome_as_json(found) | {"summary": "; ".join([*phrases, wording.outcome_summary(found)])}

    def comparison_panes(self, old: Subject, new: Subject, which: str, stop: threading.Event) -> dict[str, str]:
        """Of the `first` parting or the `second`."""
        with self._opened(old, stop) as ours, self._opened(new, stop) as theirs:
            runs = Runs(ours, theirs)
            found = runs.outcome()
            parting = found.second if which == "second" else found.first
            if parting is None:
                raise Refusal("the runs don't part there")
            panes, banner = Diff(*runs.listings(parting)).panes(), _banner(parting.at.section, parting.is_before)
            return {"title": wording.pair_title(parting.at), "old": banner + panes.old, "new": banner + panes.new}

    def _panes_of(self, dump: Dump, section: Section) -> Panes:
        key = dump.blame, section
        if self._panes is None or self._panes[0] != key:
            if section.span is None:
                raise Refusal(f"section {section.number} holds no MLIR")
            change = dump.blame.change(section) or ((section.span,),) * 2
            old = dump.listing(change[0])
            self._panes = key, Diff(old, old if change[0] == change[1] else dump.listing(change[1])).panes()
        return self._panes[1]

    @contextmanager
    def _opened(self, subject: Subject, stop: threading.Event) -> Iterator[Dump]:
        """A file of a tree stands for the whole tree."""
        go_on = _until(stop)
        name = (subject.text is None and os.path.isfile(subject.name) and tree_around(subject.name)) or subject.name
        while not self._lock.acquire(timeout=_PATIENCE_SECONDS):
            go_on(0)
        try:
            go_on(0)
            version, dump = self._dumps.pop(name, (None, None))
            if dump is None or version != subject.version:
                dump = Dump([name if subject.text is None else DumpFile.of_text(name, subject.text)], judging=True)
            dump.pause = partial(go_on, 0)
            if dump.update(go_on):
                self._mark = uuid4().hex
            self._dumps[name] = subject.version, dump
            while len(self._dumps) > _MOST_KEPT:
                self._dumps.popitem(last=False)
            yield dump
        finally:
            self._lock.release()


def _birth(dump: Dump, section: Section | None, line: int) -> Birth:
    if section is None:
        raise Refusal("this line is in no section of the dump")
    step = trace(dump, section, line, forwards=False).birth
    return Birth(phrase(step, True), step.section.file.name, step.line)


def _texts(section: Section, panes: Panes) -> dict[str, Any]:
    return {"old": _banner(section, True) + panes.old, "new": _banner(section, False) + panes.new}


def _banner(section: Section, is_before: bool) -> str:
    """Under one, the symbols that a pane leaves out are no errors."""
    when = f"Before {section.name}" if is_before else f"After {section.name}{' Failed' * section.failed}"
    return f"// -----// IR Dump {when} //----- //\n"


def _failure_as_json(failure: Failure) -> dict[str, Any]:
    path = failure.source_file
    return wording.failure_as_json(failure) | {
        "title": wording.failure_title(failure),
        "sourceUri": path and path.as_uri(),
    }


def _until(stop: threading.Event) -> Callable[[float], None]:
    def go_on(_: float) -> None:
        if stop.is_set():
            raise Refusal("cancelled")

    return go_on


def _count(count: int | None) -> str:
    return "?" if count is None else str(count)
