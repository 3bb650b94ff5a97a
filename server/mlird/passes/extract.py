"""Makes a section into input for an `*-opt` tool."""

from __future__ import annotations

import shlex

from mlird.passes.dump import Dump
from mlird.passes.sections import Section, SectionSpan
from mlird.passes.symbols import last_sight
from mlird.skeleton.code import with_aliases, without_comments, without_locations
from mlird.skeleton.layout import all_extents
from mlird.skeleton.statements import Skeleton
from mlird.skeleton.symbols import definitions, flattened, symbols_named
from mlird.text.diagnostics import Refusal

_MOST_SYMBOLS = 500


def extract(dump: Dump, section: Section, *, as_input: bool = False) -> str:
    """With `as_input`, the IR that the section's pass was given."""
    if section.layout is None:
        raise Refusal(f"section {section.number} holds no MLIR")
    is_before = as_input or section.is_before
    if is_before == section.is_before:
        text = dump.texts.of(section.index)[section.layout.start : section.layout.end]
    elif section.change is None or section.is_partial:
        raise Refusal(f"section {section.number} is the first sight of {section.target}, so its input is not there")
    else:
        from mlird.passes.pictures import text_of

        text = text_of(dump.texts, section.change.old)
    parts = [f"// {section.target} {'before' if is_before else 'after'} {section.name} (section {section.number})"]
    if flag := flag_of(section):
        parts.append(f"// The pass's flag: {flag}")
        if section.banner and (anchor := section.target.partition(" ")[0]) != "builtin.module":
            # The flag alone fails for a pass that is declared on an interface.
            options = section.banner.options and f"{{{section.banner.options}}}"
            pipeline = f"builtin.module({anchor}({section.banner.flag}{options}))"
            parts.append(f"// Or, nested: --pass-pipeline={shlex.quote(pipeline)}")
    parts.append(text.strip("\n"))
    if section.heading and section.heading.key[0] != "module" and (missing := _missing_symbols(dump, section, text)):
        parts += ["\n// What it refers to, as last seen:", *missing]
    return "\n".join(parts) + "\n"


def flag_of(section: Section) -> str:
    banner = section.banner
    if banner is None or not banner.flag:
        return ""
    return f"--{banner.flag}={shlex.quote(banner.options)}" if banner.options else f"--{banner.flag}"


def _missing_symbols(dump: Dump, section: Section, text: str) -> list[str]:
    assert section.heading is not None
    known, pending, found = {section.heading.symbol}, [text], []
    known.update(extent.heading.symbol for extent in all_extents(dump.texts.inner(section.index)))
    while pending and len(known) < _MOST_SYMBOLS:
        for symbol in dict.fromkeys(symbols_named(pending.pop())):
            if symbol not in known and (span := last_sight(dump, section, symbol)):
                found.append(_standing_alone(dump, span))
                # A nested symbol table, such as a GPU module, holds what it refers to.
                known.update(each.heading.symbol for each in flattened(definitions(Skeleton(found[-1]))))
                pending.append(found[-1])
            known.add(symbol)
    return found


def _standing_alone(dump: Dump, span: SectionSpan) -> str:
    code = without_locations(without_comments(dump.texts.at(span)))
    lines = with_aliases(code, dump.texts.aliases(span.section).value).rstrip().split("\n")
    return "\n".join(line.rstrip().removeprefix(" " * -span.shift) for line in lines)
