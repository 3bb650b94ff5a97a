"""Answers an editor's questions about pass dumps. It may be called from any thread."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from mlird.passes import wording
from mlird.passes.diff import Diff
from mlird.passes.dump import Dump
from mlird.passes.extract import extract
from mlird.passes.files import DumpFile, tree_around
from mlird.passes.search import find
from mlird.passes.trace import trace
from mlird.text.diagnostics import Refusal

_MOST_KEPT = 3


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


class Dumps:
    def __init__(self) -> None:
        self._dumps: OrderedDict[str, tuple[Hashable, Dump]] = OrderedDict()
        self._lock = threading.Lock()

    def forget(self, name: str) -> None:
        self._dumps.pop(name, None)

    def passes(self, subject: Subject, text: str, stop: threading.Event) -> list[dict[str, Any]]:
        """With `text`, only those that change how often it occurs."""
        with self._opened(subject, stop) as dump:
            sightings = find(dump, text, _until(stop)).sightings if text.strip() else None
            counts = {each.section: f"{_count(each.before)} → {_count(each.after)}" for each in sightings or ()}
            return [
                wording.section_as_json(dump, each)
                | {"title": each.short_name, "outcome": counts.get(each) or wording.outcome(dump, each)}
                for each in (dump.sections if sightings is None else counts)
            ]

    def lenses(self, subject: Subject, stop: threading.Event) -> list[SectionLens]:
        with self._opened(subject, stop) as dump:
            sections = dump.sections
            notable, previous = [each.line for each in sections if wording.is_notable(dump, each)], 0
            found = []
            for each in sections:
                previous += previous < len(notable) and notable[previous] < each.line
                following = previous + (notable[previous : previous + 1] == [each.line])
                before, after = notable[previous - 1] if previous else None, notable[following : following + 1]
                outcome, has_diff = wording.outcome(dump, each), bool(dump.verdict(each).changed)
                found.append(
                    SectionLens(each.line, each.number, outcome, has_diff, before, after[0] if after else None)
                )
            return found

    def panes(self, subject: Subject, number: int, stop: threading.Event) -> dict[str, str]:
        """The IR before and after a pass, in one set of names. A section with nothing to compare has no `old`."""
        with self._opened(subject, stop) as dump:
            section = dump.section(number)
            title = f"{number} {section.short_name} {section.target}"
            # Under a banner, the symbols that a pane leaves out are no errors.
            banner = f"// -----// IR Dump After {section.name}{' Failed' * section.failed} //----- //\n"
            change = section.change or dump.change_listed_later(section)
            if change is None:
                return {"title": title, "new": banner + extract(dump, section)}
            panes = Diff(*map(dump.listing, change)).panes()
            return {"title": title, "old": banner + panes.old, "new": banner + panes.new}

    def unified_diff(self, subject: Subject, number: int, stop: threading.Event) -> str:
        with self._opened(subject, stop) as dump:
            section = dump.section(number)
            change = section.change or dump.change_listed_later(section)
            if change is None:
                raise Refusal(f"section {number} has nothing to be compared with: {wording.outcome(dump, section)}")
            hunks = Diff(*map(dump.listing, change)).hunks()
            lines = [line for hunk in hunks for line in (hunk.header, *hunk.lines)]
            return "\n".join([f"--- before {section.short_name}", f"+++ after {section.short_name}", *lines, ""])

    def birth(self, subject: Subject, path: str | None, line: int, stop: threading.Event) -> tuple[str, str, int]:
        """Of the op on a line: what made it, in words, and the file and the line that first show it."""
        tree = path and tree_around(path)
        with self._opened(Subject(tree) if tree else subject, stop) as dump:
            section = dump.section_at(path if tree and path else subject.name, line)
            if section is None:
                raise Refusal("this line is in no section of the dump")
            step = trace(dump, section, line, _until(stop), forwards=False).birth
            return wording.phrase(step, True), step.section.file.name, step.line

    @contextmanager
    def _opened(self, subject: Subject, stop: threading.Event) -> Iterator[Dump]:
        with self._lock:
            version, dump = self._dumps.pop(subject.name, (None, None))
            if dump is None or version != subject.version:
                source = subject.name if subject.text is None else DumpFile.of_text(subject.name, subject.text)
                dump = Dump([source], judging=True)
            dump.update(_until(stop))
            self._dumps[subject.name] = subject.version, dump
            while len(self._dumps) > _MOST_KEPT:
                self._dumps.popitem(last=False)
            yield dump


def _until(stop: threading.Event) -> Callable[[float], None]:
    def go_on(_: float) -> None:
        if stop.is_set():
            raise Refusal("cancelled")

    return go_on


def _count(count: int | None) -> str:
    return "?" if count is None else str(count)
