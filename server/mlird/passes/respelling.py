"""Gives the text of rows from two listings in one set of names and aliases: those of the new side."""

from __future__ import annotations

from itertools import count

from mlird.ir.tree import Op
from mlird.passes.comparison import Comparison
from mlird.passes.listing import NONE, Listing, Row, named_nodes
from mlird.passes.matching import Matching
from mlird.skeleton.aliases import Aliases
from mlird.skeleton.code import aliases_in, with_aliases, without_comments, without_locations


class Respeller:
    def __init__(self, comparison: Comparison) -> None:
        self.old, self.new, self._matching = comparison.old, comparison.new, comparison.matching
        self.aliases = SharedAliases(self.old, self.new)
        self._taken: dict[int, set[str]] = {}
        self._names: dict[int, str] = {}

    def lines(self, row: Row, *, is_old: bool, is_changed: bool, with_locations: bool) -> list[str]:
        if row.is_implied:
            return []
        view = row.origin.view
        text = self._renamed(row) if is_old else view.text[row.start : row.end]
        before = view.text[view.text.rfind("\n", 0, row.start) + 1 : row.start]
        text = before[: len(before) - len(before.lstrip())] + text
        if row.node is not None:
            text = without_comments(text)
            text = text if with_locations else without_locations(text)
            if "#" in text or "!" in text:
                text = self.aliases.respell(text, view.aliases, is_changed=is_changed)
        return [line for line in map(str.rstrip, text.split("\n")) if line]

    def _renamed(self, row: Row) -> str:
        text, parts, position = row.origin.view.text, [], row.start
        # The names of a label follow those that stand before its region.
        for node in named_nodes(row):
            base = row.start if node is row.node and row.op else row.origin.view.span(node)[0]
            for slot, place in enumerate(node.places()):
                if position <= base + place < row.end:
                    parts += [text[position : base + place], self._name(row, node, slot)]
                    position = base + place + len(node.names[slot])
        return "".join([*parts, text[position : row.end]])

    def _name(self, row: Row, node: Op, slot: int) -> str:
        """An old value has its partner's name, or else one that the new side does not use."""
        name, matching = node.names[slot], self._matching
        if matching is None:
            return name
        value = self.old.value_in(row.origin, node, slot)
        if value not in self._names:
            self._names[value] = self._name_of(value, name, matching)
        return self._names[value]

    def _name_of(self, value: int, name: str, matching: Matching) -> str:
        partner = matching.values.get(value)
        own = None if partner is None else _spelling(self.old, value)
        theirs = None if partner is None else _spelling(self.new, partner)
        if own and theirs and own[1:] == theirs[1:]:
            return theirs[0]
        scope = _naming_scope(self.old.rows, self.old.definers[value])
        taken = self._names_in_scope(scope if scope == NONE else matching.forward[scope])
        while name in taken:
            name = f"{name[0]}old_{name[1:]}"
        return name

    def _names_in_scope(self, scope: int) -> set[str]:
        if scope not in self._taken:
            rows = self.new.rows
            last = len(rows) if scope == NONE else rows[scope].tail[-1]
            inside = (rows[index] for index in range(max(scope, 0), last) if _naming_scope(rows, index) == scope)
            self._taken[scope] = {name for row in inside for node in named_nodes(row) for name in node.names}
        return self._taken[scope]


def _spelling(listing: Listing, value: int) -> tuple[str, int, int] | None:
    """A value's name, how many values that stands for, and which of them it is. None if it has no name."""
    row = listing.rows[listing.definers[value]]
    for node in named_nodes(row) if not row.is_implied else ():
        counts = node.form.result_counts
        for slot, name in enumerate(node.names):
            count = counts[slot] if slot < len(counts) else 1
            if 0 <= (number := value - listing.value_in(row.origin, node, slot)) < count:
                return name, count, number
    return None


def _naming_scope(rows: list[Row], index: int) -> int:
    return index if rows[index].symbol else rows[index].scope


class SharedAliases:
    """One set of aliases for both sides. Those of the new side keep their names."""

    def __init__(self, old: Listing, new: Listing) -> None:
        old_tables, self._new_tables = ([each.view.aliases for each in side.origins] for side in (old, new))
        self._tables = list(dict.fromkeys([*self._new_tables, *old_tables]))
        self._is_mixed = any(side.is_spliced for side in (old, new)) or any(
            not any(map(_attributes, tables)) for tables in (old_tables, self._new_tables)
        )
        """Some rows were printed without aliases, so changed rows are shown without."""
        self._numbers = count(max((len(table.definitions) for table in self._tables), default=0))
        self._by_value: dict[str, str] = {}
        self._origins: dict[str, tuple[Aliases, str]] = {}
        self._old_values = {table.value(name) for table in old_tables for name in _attributes(table)}
        for name in _attributes(self._tables[0]) if self._new_tables else ():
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
                # Both panes define every location, so as not to differ in them.
                shared = f"#loc{next(self._numbers)}" if table.is_location(name) else f"{shared}_old"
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

    def definitions(self, lines: list[str], new_lines: list[str] | None = None) -> tuple[list[str], list[str]]:
        """Those to put above the lines of both panes, and the locations to put below; or those for the new pane."""
        found = self._definitions(lines)
        found = found if new_lines is None else self._without_old(found, new_lines)
        early = self._definitions([line for line in lines if "loc(" in line and not line.endswith(")")])
        above = {name for name, text in found.items() if name in early or not text.startswith("loc(")}
        above |= self._definitions([found[name] for name in above]).keys()
        return (
            [f"{name} = {text}" for name, text in found.items() if name in above],
            [f"{name} = {text}" for name, text in found.items() if name not in above],
        )

    def _without_old(self, definitions: dict[str, str], lines: list[str]) -> dict[str, str]:
        """Those that the lines need, and the locations that need no others. Each stands after those that it needs."""
        needed, found = self._definitions(lines), dict[str, str]()
        for name, text in definitions.items():
            if name in needed or (text.startswith("loc(") and all(each in found for each in aliases_in(text))):
                found[name] = text
        return found

    def one_sided(self, lines: list[str]) -> list[tuple[bool, str]]:
        """The definitions that only one side has, and whether that is the new one."""
        marked = []
        new_values = {table.value(name) for table in self._new_tables for name in _attributes(table)}
        for name, text in self._definitions(lines).items():
            table, own_name = self._origins[name]
            value = table.value(own_name)
            if (value in self._old_values) != (value in new_values):
                marked.append((value in new_values, f"{name} = {text}"))
        return sorted(marked, key=lambda each: each[0])


def _attributes(table: Aliases) -> list[str]:
    return [name for name in table.definitions if not table.is_location(name)]
