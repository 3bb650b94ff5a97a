"""Tells the user what an update changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from mlird.directives.table import Directives
from mlird.ide.results import TextEdit
from mlird.testing.mending.search import Mend
from mlird.text.plurals import counted
from mlird.text.regex import regex

_WORD = regex(r"[\w.]+")


class Note(NamedTuple):
    offset: int
    """In the text before the update."""
    kind: Literal["mended", "added", "dropped", "idle", "fails"]
    old: str = ""
    new: str = ""

    @property
    def warning(self) -> str:
        """Empty for a change."""
        return {
            "idle": f"this -NOT names '{self.old}', which was mended near it, so it may check nothing now",
            "fails": f"the test still fails here: {self.old}",
        }.get(self.kind, "")

    @property
    def text(self) -> str:
        if self.warning:
            return f"warning: {self.warning}"
        if self.kind == "mended":
            return f"mended\n  - {self.old}\n  + {self.new}"
        return f"{self.kind}: {self.old or self.new}"


def of_mends(test: Directives, mends: Sequence[Mend]) -> Iterator[Note]:
    buffer, by_line = test.buffer, {each.base: each for each in mends}
    gone: set[str] = set()
    negatives: list[tuple[int, list[str]]] = []
    for base, row in [*test.between(0, len(buffer)), (len(buffer), None)]:
        if row is None or (row.check and row.check.suffix == "LABEL"):
            for start, words in negatives:
                yield from (Note(start, "idle", word) for word in sorted(gone.intersection(words))[:1])
            gone, negatives = set(), []
        if row and row.check and row.check.suffix == "NOT":
            negatives.append((base, _WORD.findall(row.text, row.check.end)))
        if row and (mend := by_line.get(base)):
            yield from (Note(base, "added", new=each.strip()) for each in mend.added)
            if mend.line != row.text:
                gone |= set(_WORD.findall(row.text)) - set(_WORD.findall(mend.line))
                yield Note(base, "mended", row.text.strip(), mend.line.strip())


def of_new_directives(test: Directives, edits: Sequence[TextEdit]) -> Iterator[Note]:
    """Each old directive that is not written again as it was."""
    written = Counter(" ".join(line.split()) for edit in edits for line in edit.text.splitlines())
    for edit in edits:
        for base, row in test.between(edit.start, edit.end):
            if row.check and base >= edit.start:
                written[line := " ".join(row.text.split())] -= 1
                if written[line] < 0:
                    yield Note(base, "dropped", row.text[row.check.start :].strip())


def summary_of(edits: Sequence[TextEdit], notes: Sequence[Note]) -> str:
    counts = Counter(each.kind for each in notes)
    if not edits:
        return "these CHECK lines need no change" if counts["fails"] else "the CHECK lines are up to date"
    if counts["mended"] or counts["added"]:
        kinds = [kind for kind in counts if kind in ("mended", "added")]
        return " and ".join(f"{kind} {counted(counts[kind], 'directive')}" for kind in kinds)
    names = Counter(each.old.partition(":")[0] for each in notes if each.kind == "dropped")
    dropped = ", ".join(f"{count} {name}" for name, count in names.items())
    written = counted(sum(len(edit.text.strip().splitlines()) for edit in edits), "directive")
    return f"wrote {written}{dropped and f' and dropped {dropped}'}"
