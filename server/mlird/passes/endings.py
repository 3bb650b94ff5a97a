"""Tells that the end of a dump is missing, and which passes were running there."""

from __future__ import annotations

from mlird.passes.dump import Dump
from mlird.passes.sections import Section
from mlird.skeleton.code import aliases_in
from mlird.skeleton.layout import ends_midway


def is_cut_off(dump: Dump) -> bool:
    """One that is cut right between two sections looks like a whole one."""
    last = dump.sections[-1]
    if last.layout is not None and not last.is_whole:
        return True
    if not last.has_banner:
        return False
    text = dump.texts.of(last.index)
    if last.layout is None:
        return all(line.startswith(("#", "!")) for line in text.splitlines()[1:-1] if line)
    if log := text[last.layout.end :].strip():
        # The start of a banner or an alias, or a part of the op that a message quotes.
        return (log[0] in "/#" and "\n" not in log) or log.count("{") > log.count("}")
    defined = dump.texts.aliases(last.index).definitions
    return ends_midway(text) or any(name.startswith("#loc") and name not in defined for name in aliases_in(text))


def unended_passes(dump: Dump) -> set[Section]:
    """Of a dump that is cut off: the "Before" sections whose outcome may lie past its end."""
    nesting = dump.blame.nesting
    found = set(nesting.unended)
    for section in (next(nesting.from_the_end(), None), dump.sections[-1]):
        while section is not None:
            if section.is_before:
                found.add(section)
            section = nesting.parents.get(section)
    starts = (each for each in dump.sections if each.is_before and each not in nesting.partners)
    return found | {each for each in starts if each.change is None or each.is_partial}
