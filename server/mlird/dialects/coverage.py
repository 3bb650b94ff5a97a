"""Which ops of a dialect are read by their real syntax, and which are left to the reader of unknown ops.

`python -m mlird.dialects.coverage docs/dialects.md` rewrites that page's table of the bundled dialects.
"""

from __future__ import annotations

import argparse
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from mlird.dialects.bundled import bundled_registry
from mlird.ir.definitions import Dialect, OpDef, Spelling
from mlird.ir.formats import Custom, Variable, flattened
from mlird.ir.registry import Registry
from mlird.syntax import hooks
from mlird.syntax.op_format import knows_syntax
from mlird.text.regex import regex

_TABLE = regex(r"(?<=<!-- coverage: begin -->\n).*?(?=<!-- coverage: end -->)", re.DOTALL)


class Reading(Enum):
    """Where an op's syntax comes from. The values are the headings of the table."""

    FORMAT = "By format"
    HAND_WRITTEN = "Hand-written"
    GENERIC = "Generic form only"
    FALLBACK = "Not known"


@dataclass(frozen=True, slots=True)
class Coverage:
    """Each op of a dialect, in the order of their names."""

    readings: dict[str, Reading]
    fallbacks: dict[str, str]
    """The ops whose syntax is not known, each with what only the dialect's C++ can read: `custom<Name>`."""

    def count(self, reading: Reading) -> int:
        return sum(each is reading for each in self.readings.values())

    @property
    def known(self) -> int:
        return len(self.readings) - len(self.fallbacks)


@dataclass(frozen=True, slots=True)
class Obstacle:
    """Something that only a project's C++ can read."""

    name: str
    uses: int
    ops: list[str]
    """Those that have it, the most used first."""


def coverage(dialect: Dialect) -> Coverage:
    ops = [dialect.ops[name] for name in sorted(dialect.ops)]
    readings = {op.name: reading_of(op) for op in ops}
    return Coverage(
        readings, {op.name: ", ".join(_obstacles(op)) for op in ops if readings[op.name] is Reading.FALLBACK}
    )


def reading_of(op: OpDef) -> Reading:
    if not knows_syntax(op):
        return Reading.FALLBACK if op.format is not None or op.has_custom_syntax else Reading.GENERIC
    hooked = op.hooks.one(hooks.OP_SYNTAX)
    return Reading.HAND_WRITTEN if hooked or op.format is None else Reading.FORMAT


def costliest_obstacles(uses: Mapping[str, int], registry: Registry) -> list[Obstacle]:
    """`uses` counts ops by their names. Each parser in C++ is an obstacle of its own."""
    blocked: dict[str, list[str]] = defaultdict(list)
    for name in sorted(uses, key=lambda name: (-uses[name], name)):
        if (op := registry.op(name)) and reading_of(op) is Reading.FALLBACK:
            for each in _obstacles(op):
                blocked[each if each.startswith("custom<") else f"{name}: {each}"].append(name)
    found = [Obstacle(what, sum(uses[name] for name in ops), ops) for what, ops in blocked.items()]
    return sorted(found, key=lambda each: (-each.uses, each.name))


def _obstacles(op: OpDef) -> list[str]:
    if op.format is None:
        return ["a parser in C++"]
    elements = list(flattened(op.format))
    obstacles = [
        f"custom<{each.name}>"
        for each in elements
        if isinstance(each, Custom) and not op.hooks.named(hooks.DIRECTIVE, each.name)
    ] or [
        f"${each.name}"
        for each in elements
        if isinstance(each, Variable) and each.name in op.fields and op.fields[each.name].spelling is Spelling.UNKNOWN
    ]
    return list(dict.fromkeys(obstacles)) or ["its format"]


def bundled_coverage() -> dict[str, Coverage]:
    """For each bundled dialect that has ops."""
    registry = bundled_registry()
    dialects = filter(None, map(registry.dialect, sorted(registry.loaders)))
    return {dialect.name: coverage(dialect) for dialect in dialects if dialect.ops}


def with_current_table(page: str) -> str:
    """Raises ValueError if the page has no place for the table."""
    counts = {f"`{name}`": [each.count(reading) for reading in Reading] for name, each in bundled_coverage().items()}
    counts["**All**"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    rows = [
        ["Dialect", "Ops", *(reading.value for reading in Reading)],
        ["---", *["--:"] * (1 + len(Reading))],
        *([name, str(sum(row)), *map(str, row)] for name, row in counts.items()),
    ]
    updated, places = _TABLE.subn("".join(f"| {' | '.join(row)} |\n" for row in rows), page)
    if not places:
        raise ValueError("expected the lines '<!-- coverage: begin -->' and '<!-- coverage: end -->'")
    return updated


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m mlird.dialects.coverage", description="Write the coverage table.")
    parser.add_argument("page", type=Path, help="the Markdown file that holds the table")
    page = parser.parse_args().page
    try:
        page.write_text(with_current_table(page.read_text("utf-8")), "utf-8", newline="\n")
    except (OSError, ValueError) as error:
        parser.exit(2, f"{page}: {error}\n")


if __name__ == "__main__":
    main()
