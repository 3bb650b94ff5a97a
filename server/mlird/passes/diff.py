"""Sets two versions of some IR beside each other, with the old one in the names of the new."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Final, NamedTuple

from mlird.passes.comparison import Comparison
from mlird.passes.listing import NONE, Listing, Row
from mlird.passes.matching import rising
from mlird.passes.respelling import Respeller
from mlird.text.plurals import counted

SAME: Final = " "
REMOVED: Final = "-"
ADDED: Final = "+"

Place = tuple[int, int]
"""A section, and a line of its file."""

_EDITED: Final = "~"
_MOST_NAMED = 3


class _Entry:
    def __init__(self, mark: str, old: int, new: int) -> None:
        self.mark = mark
        self.old, self.new = old, new
        """Rows. On the side that lacks the entry, it is the next row."""


class _Line:
    def __init__(self, mark: str, text: str, entry: _Entry, old_skip: int, new_skip: int) -> None:
        self.mark, self.text, self.entry = mark, text, entry
        self.old_skip, self.new_skip = old_skip, new_skip
        """How many lines of its row stand above it."""


@dataclass(frozen=True, slots=True)
class Hunk:
    old_line: int
    new_line: int
    """In the files, from 0."""
    symbol: str
    lines: list[str]
    """Each starts with its mark."""

    @property
    def header(self) -> str:
        old, new = self.count(REMOVED), self.count(ADDED)
        extents = f"-{self.old_line + bool(old)},{old} +{self.new_line + bool(new)},{new}"
        return f"@@ {extents} @@{self.symbol and ' @'}{self.symbol}"

    def count(self, mark: str) -> int:
        """The lines of one side."""
        return sum(line[0] in (SAME, mark) for line in self.lines)


class Panes(NamedTuple):
    """Two texts that a line diff shows as this module would. Each is IR that stands alone."""

    old: str
    new: str
    old_places: list[Place | None]
    new_places: list[Place | None]
    """For each line of code, where the op that it belongs to starts."""


class Diff:
    def __init__(self, old: Listing, new: Listing) -> None:
        self.old, self.new = old, new
        self._comparison = Comparison(old, new)
        self._respeller = Respeller(self._comparison)
        self.differs = self._comparison.differs
        """None if nothing differs but what could not be compared."""
        self.uncompared = self._comparison.uncompared

    @property
    def caveat(self) -> str:
        """What could not be compared, in words."""
        if not self.uncompared:
            return ""
        names = list(dict.fromkeys(self.uncompared))
        listed = ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
        return (
            f"only the names and operands of {counted(len(self.uncompared), 'op')} were compared ({listed}): "
            "one side is in generic form, and the other in a syntax that mlird does not know"
        )

    def hunks(self, context: int = 3) -> list[Hunk]:
        """Without locations and comments. The first holds the aliases that the changed lines of only one side have."""
        if not self.differs:
            return []
        entries = [entry for entry in self._entries() if self._is_shown(entry)]
        hunks = []
        # Each entry has a line or more, so no more of them are rendered than the context can need.
        for start, end in _runs([entry.mark for entry in entries], context):
            lines = [line for entry in entries[start:end] for line in self._lines(entry, with_locations=False)]
            lines = _grouped(lines)
            hunks += [self._hunk(lines[low:high]) for low, high in _runs([line.mark for line in lines], context)]
        changed = [line for hunk in hunks for line in hunk.lines if line[0] != SAME]
        aliases = [(ADDED if is_new else REMOVED) + text for is_new, text in self._respeller.aliases.one_sided(changed)]
        return [Hunk(0, 0, "", aliases), *hunks] if aliases else hunks

    def panes(self) -> Panes:
        lines = [line for entry in self._entries() for line in self._lines(entry, with_locations=True)]
        both, texts, places = [line.text for line in lines], [], []
        for other in (ADDED, REMOVED):
            own = [line for line in lines if line.mark != other]
            code = [line.text for line in own]
            above, below = self._respeller.aliases.definitions(both, code if other == REMOVED else None)
            texts.append("".join(f"{line}\n" for line in (*above, *code, *below)))
            places.append([*[None] * len(above), *(self._place(line.entry, other == ADDED) for line in own)])
        return Panes(texts[0], texts[1], places[0], places[1])

    def _place(self, entry: _Entry, is_old: bool) -> Place | None:
        rows, index = (self.old.rows, entry.old) if is_old else (self.new.rows, entry.new)
        return rows[index].place if index < len(rows) else None

    def _entries(self) -> Iterator[_Entry]:
        comparison, old, new = self._comparison, self.old.rows, self.new.rows
        if comparison.matching is None:
            yield from (_Entry(SAME, index, index) for index in range(len(new)))
            return
        partners = [
            theirs if theirs != NONE and (old[ours].head in comparison.equal or _has_several_lines(old, ours)) else NONE
            for ours, theirs in enumerate(comparison.matching.forward)
        ]
        our_next = their_next = 0
        for ours in [*rising(partners), len(old)]:
            theirs = partners[ours] if ours < len(old) else len(new)
            for index in range(our_next, ours):
                if not comparison.is_in_doubt(False, index):
                    yield _Entry(REMOVED, index, their_next)
            for index in range(their_next, theirs):
                yield _Entry(SAME if comparison.is_in_doubt(True, index) else ADDED, ours, index)
            if ours < len(old):
                yield _Entry(SAME if old[ours].head in comparison.equal else _EDITED, ours, theirs)
            our_next, their_next = ours + 1, theirs + 1

    def _is_shown(self, entry: _Entry) -> bool:
        if entry.mark != REMOVED and not self.new.rows[entry.new].is_implied:
            return True
        return entry.mark in (REMOVED, _EDITED) and not self.old.rows[entry.old].is_implied

    def _lines(self, entry: _Entry, *, with_locations: bool) -> list[_Line]:
        mark = entry.mark
        self.new.pause()
        if mark == _EDITED:
            return list(self._edited_lines(entry, with_locations))
        is_old = mark == REMOVED
        row = self.old.rows[entry.old] if is_old else self.new.rows[entry.new]
        texts = self._respeller.lines(row, is_old=is_old, is_changed=mark != SAME, with_locations=with_locations)
        return [_Line(mark, text, entry, n * (mark != ADDED), n * (not is_old)) for n, text in enumerate(texts)]

    def _edited_lines(self, entry: _Entry, with_locations: bool) -> Iterator[_Line]:
        """Of an op with several lines, those that differ. If none does, its first row stands for the change."""
        old, new = self._both_sides(entry.old, entry.new, False)
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if old == new and self.old.rows[entry.old].head == entry.old and self._has_equal_tails(entry):
            steps = [("replace", 0, len(old), 0, len(new))]
            # The change may lie in the names themselves, as those of ports.
            old = self._respeller.lines(self.old.rows[entry.old], is_old=False, is_changed=True, with_locations=False)
        if with_locations:
            located = self._both_sides(entry.old, entry.new, True)
            if tuple(map(len, located)) != (len(old), len(new)):
                steps = [("equal" if old == new else "replace", 0, len(located[0]), 0, len(located[1]))]
            old, new = located
        for step, our_start, our_end, their_start, their_end in steps:
            for index in range(our_start, our_end) if step != "equal" else ():
                yield _Line(REMOVED, old[index], entry, index, their_start)
            for index in range(their_start, their_end):
                skip = our_start + (index - their_start) * (step == "equal")
                yield _Line(SAME if step == "equal" else ADDED, new[index], entry, skip, index)

    def _both_sides(self, ours: int, theirs: int, with_locations: bool) -> tuple[list[str], list[str]]:
        old, new = (
            self._respeller.lines(row, is_old=is_old, is_changed=True, with_locations=with_locations)
            for row, is_old in ((self.old.rows[ours], True), (self.new.rows[theirs], False))
        )
        return old, new

    def _has_equal_tails(self, entry: _Entry) -> bool:
        ours, theirs = self.old.rows[entry.old].tail, self.new.rows[entry.new].tail
        sides = (self._both_sides(one, other, False) for one, other in zip(ours, theirs, strict=False))
        return len(ours) == len(theirs) and all(old == new for old, new in sides)

    def _hunk(self, lines: list[_Line]) -> Hunk:
        first, top = next(line for line in lines if line.mark != SAME), lines[0]
        rows, index = (self.old.rows, first.entry.old) if first.mark == REMOVED else (self.new.rows, first.entry.new)
        scope = rows[index].scope
        return Hunk(
            _line(self.old.rows, top.entry.old) + top.old_skip,
            _line(self.new.rows, top.entry.new) + top.new_skip,
            rows[scope].symbol if scope != NONE else "",
            [line.mark + line.text for line in lines],
        )


def _has_several_lines(rows: list[Row], index: int) -> bool:
    row = rows[rows[index].head]
    return bool(row.tail) or row.origin.view.text.find("\n", row.start, row.end) >= 0


def _runs(marks: list[str], context: int) -> list[list[int]]:
    """The stretches that hold the changes and their context."""
    runs: list[list[int]] = []
    for index, mark in enumerate(marks):
        if mark == SAME:
            continue
        if runs and index - context <= runs[-1][1]:
            runs[-1][1] = index + context + 1
        else:
            runs.append([max(index - context, 0), index + context + 1])
    return runs


def _grouped(lines: list[_Line]) -> list[_Line]:
    """Among changed lines that follow each other, the removed ones come first."""
    found: list[_Line] = []
    added: list[_Line] = []
    for line in lines:
        if line.mark == SAME:
            found += added
            added = []
        (added if line.mark == ADDED else found).append(line)
    return found + added


def _line(rows: list[Row], index: int) -> int:
    """Of the first written row from there on."""
    for each in range(index, len(rows)):
        if not rows[each].is_implied:
            return rows[each].place[1]
    last = next((row for row in reversed(rows) if not row.is_implied), None)
    return last.origin.place(last.end - 1)[1] + 1 if last else 0
