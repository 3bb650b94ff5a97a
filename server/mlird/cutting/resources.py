"""Leaves resources out of the `{-# ... #-}` section of a file."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from mlird.syntax.metadata import OPENER, Resource, resources_at
from mlird.text.edits import TextEdit


def with_resources(text: str, start: int, is_wanted: Callable[[Resource], bool]) -> TextEdit | None:
    """None if the section that starts here stays as it is."""
    found, end = resources_at(text, start) or ([], 0)
    wanted = list(filter(is_wanted, found))
    if not end or (found and wanted == found):
        return None
    sections = []
    for section, in_section in groupby(wanted, lambda each: each.section):
        groups = [
            _group(owner, [text[each.start : each.end] for each in entries], "    ")
            for owner, entries in groupby(in_section, lambda each: each.owner)
        ]
        sections.append(_group(section, groups, "  "))
    return TextEdit(start, end, f"{OPENER}\n  " + ",\n  ".join(sections) + "\n#-}" if sections else "")


def _group(name: str, entries: list[str], indent: str) -> str:
    return f"{name}: {{\n{indent}  " + f",\n{indent}  ".join(entries) + f"\n{indent}}}"
