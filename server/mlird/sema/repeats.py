"""Gives the verdict on a dump's section without reading what earlier sections have shown to be free of faults."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable

from mlird.sema.summary import NOTHING, Summarizer, Summary
from mlird.skeleton.patterns import BARE_ID
from mlird.syntax.markers import Part
from mlird.syntax.skimming import Function, blanked, functions_in

_SYMBOL = re.compile(rf"@{BARE_ID}")


class Repeats:
    """Texts are known by their hashes, so that none is kept."""

    def __init__(self, read: Callable[[str, Part, Callable[[Summarizer], Summary]], Summary]) -> None:
        """`read` verifies the text of a part, and lends what it has found to a function."""
        self._read = read
        self._sections: dict[Hashable, Summary] = {}
        self._functions: dict[Hashable, Summary] = {}

    def summary_of(self, text: str, part: Part) -> Summary:
        head = text.find("\n") + 1 if part.banner and not part.continues else 0
        key = hash(text[head:]), part.role, part.banner and " Failed" in part.banner
        if key not in self._sections:
            self._sections[key] = self._summary(text, part, head, key[1:]).moved(-head)
        return self._sections[key].moved(head)

    def _summary(self, text: str, part: Part, head: int, kind: Hashable) -> Summary:
        functions = _self_contained(text, head, kind) if part.banner else {}
        known = {each: self._functions[key] for each, key in functions.items() if key in self._functions}

        def summarize(found: Summarizer) -> Summary:
            summary = found.summary(joins_files=False)
            for each, key in functions.items() if not summary.faults else ():
                if each not in known:
                    start = part.start + each.start
                    notes = found.notes_between(start, part.start + each.end)
                    self._functions[key] = Summary((), notes).moved(-start) if notes else NOTHING
            return summary

        summary = self._read(blanked(text, ((each.start, each.end) for each in known)), part, summarize)
        if summary.faults and known:
            # A broken section may read differently around the functions that were left out.
            return self._read(text, part, lambda found: found.summary(joins_files=False))
        notes = dict(summary.notes)
        for each, earlier in known.items():
            for key, note in earlier.notes.items():
                if key not in notes or each.start + note.start < notes[key].start:
                    notes[key] = note.moved(each.start)
        return Summary(summary.faults, notes) if notes else summary


def _self_contained(text: str, head: int, kind: Hashable) -> dict[Function, Hashable]:
    """The functions of the outermost module that name no other symbol, and that nothing names; each with its key."""
    functions = list(functions_in(text))
    if len(functions) < 2:
        return {}
    # Aliases and the module's attributes stand before the first and after the last.
    first, last = functions[0], functions[-1]
    if text.count("{\n", 0, first.start) > 1 or text.count("\n}", first.start, last.end) > len(functions):
        return {}
    context, mentions = hash(text[head : first.start] + text[last.end :]), Counter(_SYMBOL.findall(text))
    return {
        each: (hash(text[each.start : each.end]), context, kind)
        for each in functions
        if mentions[each.symbol] == 1 == text.count("@", each.start, each.end) and each.indent == first.indent
    }
