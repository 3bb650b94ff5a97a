"""Sets two versions of some IR beside each other, with the old one in the names of the new."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from mlird.passes.lines import Aliases, aliases_in, split_code, with_aliases, with_names
from mlird.passes.listing import NONE, Listing, Row
from mlird.passes.matching import Matching, in_order
from mlird.passes.sameness import are_same

SAME, REMOVED, ADDED = " ", "-", "+"


class Entry(NamedTuple):
    mark: str
    old: int
    new: int
    """Rows. On the side that lacks the entry, it is the next row."""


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
    new_lines: dict[int, int]
    old_lines: dict[int, int]
    """The line of each row, from 0."""


class Diff:
    def __init__(self, old: Listing, new: Listing) -> None:
        self.old, self.new = old, new
        self._values: dict[int, int] = {}
        self._names: dict[int, str] = {}
        self._taken: dict[int, set[str]] = {}
        self._scopes: list[int] = []
        if are_same(old, new):
            self.entries = [Entry(SAME, index, index) for index in range(len(new.rows))]
        else:
            matching = Matching(old, new)
            self._values, self._scopes = matching.values, matching.forward
            self.entries = list(_entries(matching))
        self.differs = any(entry.mark != SAME for entry in self.entries)
        self._aliases = _SharedAliases(old, new)

    def hunks(self, context: int = 3) -> list[Hunk]:
        """Without locations and comments. The first holds the aliases that the changed lines of only one side have."""
        runs: list[list[int]] = []
        for index, entry in enumerate(self.entries):
            if entry.mark == SAME:
                continue
            if runs and index - context <= runs[-1][1]:
                runs[-1][1] = index + context + 1
            else:
                runs.append([max(index - context, 0), index + context + 1])
        hunks = [self._hunk(self.entries[start:end]) for start, end in runs]
        changed = [line for hunk in hunks for line in hunk.lines if line[0] != SAME]
        definitions = self._aliases.one_sided(changed)
        return [Hunk(0, 0, "", definitions), *hunks] if definitions else hunks

    def panes(self) -> Panes:
        sides: dict[str, dict[int, str]] = {REMOVED: {}, ADDED: {}}
        for entry in self.entries:
            text = self._text(entry, with_locations=True)
            if entry.mark != ADDED:
                sides[REMOVED][entry.old] = text
            if entry.mark != REMOVED:
                sides[ADDED][entry.new] = text
        used = [text for side in sides.values() for text in side.values()]
        above, below = self._aliases.definitions(used)
        old, new = ("".join(f"{line}\n" for line in (*above, *side.values(), *below)) for side in sides.values())
        old_lines, new_lines = (dict(zip(side, count(len(above)))) for side in sides.values())
        return Panes(old, new, new_lines, old_lines)

    def _hunk(self, entries: list[Entry]) -> Hunk:
        first = next(entry for entry in entries if entry.mark != SAME)
        rows, index = (self.old.rows, first.old) if first.mark == REMOVED else (self.new.rows, first.new)
        scope = rows[index].scope
        return Hunk(
            _line(self.old, entries[0].old),
            _line(self.new, entries[0].new),
            rows[scope].line.symbol if scope != NONE else "",
            [entry.mark + self._text(entry, with_locations=False) for entry in entries],
        )

    def _text(self, entry: Entry, *, with_locations: bool) -> str:
        row = self.old.rows[entry.old] if entry.mark == REMOVED else self.new.rows[entry.new]
        text = row.text if with_locations else split_code(row.text)[0]
        if entry.mark == REMOVED:
            text = with_names(text, [self._name(value) for value in row.values])
        if "#" in text or "!" in text:
            text = self._aliases.respell(text, row.passage.aliases, is_changed=entry.mark != SAME)
        shift = row.passage.shift
        return " " * shift + text if shift >= 0 else text.removeprefix(" " * -shift)

    def _name(self, value: int) -> str:
        """An old value has its partner's name, or else one that the new side does not use."""
        if value in self._values:
            return self.new.names[self._values[value]]
        if value not in self._names:
            if not self._taken:
                for name, definer in zip(self.new.names, self.new.definers, strict=True):
                    self._taken.setdefault(_naming_scope(self.new.rows, definer), set()).add(name)
            scope = _naming_scope(self.old.rows, self.old.definers[value])
            taken = self._taken.get(scope if scope == NONE else self._scopes[scope], set())
            name = self.old.names[value]
            while name in taken:
                name = f"{name[0]}old_{name[1:]}"
            self._names[value] = name
        return self._names[value]


class _SharedAliases:
    """One set of aliases for both sides. Those of the new side keep their names."""

    def __init__(self, old: Listing, new: Listing) -> None:
        self._tables = list(dict.fromkeys([*new.tables, *old.tables]))
        self._new_tables = new.tables
        self._is_mixed = any(all(map(table.is_location, table.definitions)) for table in self._tables)
        """Some rows were printed without aliases, so changed rows are shown without."""
        self._by_value: dict[str, str] = {}
        self._origins: dict[str, tuple[Aliases, str]] = {}
        self._old_values = {table.value(name) for table in old.tables for name in _attributes(table)}
        for name in _attributes(self._tables[0]) if new.tables else ():
            self._shared_name(self._tables[0], name)

    def respell(self, text: str, table: Aliases, *, is_changed: bool) -> str:
        def replace(name: str) -> str:
            if name not in table.definitions:
                return name
            if is_changed and self._is_mixed and not table.is_location(name):
                return table.value(name)
            return self._shared_name(table, name)

        return with_aliases(text, replace)

    def _shared_name(self, table: Aliases, name: str) -> str:
        value = table.value(name)
        if value not in self._by_value:
            shared, first = name, self._tables[0]
            while shared in self._origins or (shared in first.definitions and first.value(shared) != value):
                shared += "_old"
            self._by_value[value], self._origins[shared] = shared, (table, name)
        return self._by_value[value]

    def _definitions(self, lines: list[str]) -> dict[str, str]:
        """Of the aliases that some lines need, each after those that it needs itself."""
        found: dict[str, str] = {}
        pending = [(name, "") for line in reversed(lines) if "#" in line or "!" in line for name in aliases_in(line)]
        started = set()
        while pending:
            name, text = pending.pop()
            if text:
                found[name] = text
            elif name in self._origins and name not in started:
                started.add(name)
                table, own_name = self._origins[name]
                text = self.respell(table.definitions[own_name], table, is_changed=False)
                pending += [(name, text), *((inner, "") for inner in aliases_in(text))]
        return found

    def definitions(self, lines: list[str]) -> tuple[list[str], list[str]]:
        """Those to put above the lines, and the locations to put below."""
        found = self._definitions(lines)
        early = self._definitions([line for line in lines if "loc(" in line and not line.endswith(")")])
        above = {name for name, text in found.items() if name in early or not text.startswith("loc(")}
        above |= self._definitions([found[name] for name in above]).keys()
        return (
            [f"{name} = {text}" for name, text in found.items() if name in above],
            [f"{name} = {text}" for name, text in found.items() if name not in above],
        )

    def one_sided(self, lines: list[str]) -> list[str]:
        """The marked definitions."""
        marked = []
        new_values = {table.value(name) for table in self._new_tables for name in _attributes(table)}
        for name, text in self._definitions(lines).items():
            table, own_name = self._origins[name]
            value = table.value(own_name)
            if (value in self._old_values) != (value in new_values):
                marked.append(f"{ADDED if value in new_values else REMOVED}{name} = {text}")
        return sorted(marked, key=lambda line: line[0] != REMOVED)


def _attributes(table: Aliases) -> list[str]:
    return [name for name in table.definitions if not table.is_location(name)]


def _entries(matching: Matching) -> Iterator[Entry]:
    old, new = matching.old.rows, matching.new.rows
    equal = [
        (ours, theirs) for ours, theirs in enumerate(matching.forward) if theirs != NONE and matching.is_equal(ours)
    ]
    our_next = their_next = 0
    for ours, theirs in [*in_order(equal), (len(old), len(new))]:
        yield from (Entry(REMOVED, index, their_next) for index in range(our_next, ours))
        yield from (Entry(ADDED, ours, index) for index in range(their_next, theirs))
        if ours < len(old):
            yield Entry(SAME, ours, theirs)
        our_next, their_next = ours + 1, theirs + 1


def _naming_scope(rows: list[Row], index: int) -> int:
    return index if rows[index].line.symbol else rows[index].scope


def _line(listing: Listing, index: int) -> int:
    rows = listing.rows
    return rows[index].number if index < len(rows) else rows[-1].number + 1 if rows else 0
