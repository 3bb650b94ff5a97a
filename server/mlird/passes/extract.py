"""Makes a section into input for an `*-opt` tool."""

from __future__ import annotations

import shlex

from mlird.passes.diff import Diff
from mlird.passes.dump import Dump
from mlird.passes.lines import split_code, with_aliases
from mlird.passes.sections import Piece, Section
from mlird.passes.symbols import last_sight, symbols_named
from mlird.text.diagnostics import Refusal

_MOST_SYMBOLS = 500


def extract(dump: Dump, section: Section, *, as_input: bool = False) -> str:
    """With `as_input`, the IR that the section's pass was given."""
    if section.layout is None:
        raise Refusal(f"section {section.number} holds no MLIR")
    is_before = as_input or section.is_before
    if is_before == section.is_before:
        text = dump.texts.of(section.index)[section.layout.start : section.layout.end].decode(errors="surrogateescape")
    elif section.change is None or section.is_partial:
        raise Refusal(f"section {section.number} is the first sight of {section.target}, so its input is not there")
    else:
        listing = dump.texts.listing(section.change.old)
        text = Diff(listing, listing).panes().new
    parts = [f"// {section.target} {'before' if is_before else 'after'} {section.name} (section {section.number})"]
    if flag := flag_of(section):
        parts.append(f"// The pass's flag: {flag}")
        if section.banner and (anchor := section.target.partition(" ")[0]) != "builtin.module":
            # The flag alone fails for a pass that is declared on an interface.
            options = section.banner.options and f"{{{section.banner.options}}}"
            pipeline = f"builtin.module({anchor}({section.banner.flag}{options}))"
            parts.append(f"// Or, nested: --pass-pipeline={shlex.quote(pipeline)}")
    parts.append(text.replace("\r\n", "\n").strip("\n"))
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
    inner = list(dump.texts.inner(section.index))
    for extent in inner:
        known.add(extent.heading.symbol)
        inner += extent.inner
    while pending and len(known) < _MOST_SYMBOLS:
        for symbol in dict.fromkeys(symbols_named(pending.pop())):
            if symbol not in known and (piece := last_sight(dump, section, symbol)):
                found.append(_standing_alone(dump, piece))
                # A nested symbol table, such as a GPU module, holds what it refers to.
                if " @" not in found[-1].partition("\n")[2] or "func" in found[-1].split(maxsplit=1)[0]:
                    pending.append(found[-1])
            known.add(symbol)
    return found


def _standing_alone(dump: Dump, piece: Piece) -> str:
    lines = str(dump.texts.view(piece), errors="surrogateescape").rstrip().split("\n")
    value, indent = dump.texts.aliases(piece.section).value, " " * -piece.shift
    return "\n".join(with_aliases(split_code(line.rstrip())[0], value).removeprefix(indent) for line in lines)
