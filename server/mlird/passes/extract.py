"""Makes a section into input for an `*-opt` tool."""

from __future__ import annotations

import shlex
from textwrap import indent

from mlird.passes.blame import Doubt
from mlird.passes.dump import Dump
from mlird.passes.options import Options, options_in
from mlird.passes.sections import Picture, Section, SectionSpan
from mlird.passes.surroundings import Holder, holders_of, holders_of_target
from mlird.passes.symbols import last_sight
from mlird.skeleton.code import with_aliases, without_comments, without_locations
from mlird.skeleton.layout import all_extents, frame_of, printed_namesakes
from mlird.skeleton.statements import Skeleton
from mlird.skeleton.symbols import definitions, flattened, symbols_named
from mlird.text.diagnostics import Refusal

_MOST_SYMBOLS = 500
_MODULE = "builtin.module"


def extract(dump: Dump, section: Section, *, as_input: bool = False) -> str:
    """With `as_input`, the IR that the section's pass was given."""
    if section.layout is None:
        raise Refusal(f"section {section.number} holds no MLIR")
    is_before = as_input or section.is_before
    if is_before == section.is_before:
        text, (start, op_start, op_end, end, _) = dump.texts.of(section.index), section.layout
        above, code, below = text[start:op_start], text[op_start:op_end], text[op_end:end]
    else:
        from mlird.passes.pictures import text_of

        above, code, below = text_of(dump.texts, input_of(dump, section))
    parts = [f"// {section.target} {'before' if is_before else 'after'} {section.name} (section {section.number})"]
    options = options_in(dump, section)
    if flag := flag_of(section, options):
        parts.append(f"// The pass's flag: {flag}")
        if (pipeline := pipeline_of(dump, section, options)).count("(") > 1:
            # The flag alone fails for a pass that is declared on an interface.
            parts.append(f"// Or, nested: --pass-pipeline={shlex.quote(pipeline)}")
    parts.append((above + _in_its_place(dump, section, code, above) + below).strip("\n"))
    return "\n".join(parts) + "\n"


def input_of(dump: Dump, section: Section) -> Picture:
    """Raises `Refusal` unless the dump shows what the pass was given."""
    if section.is_before and section.span:
        return (section.span,)
    blame = dump.blame
    change, doubt = blame.change(section), blame.doubt(section)
    if change is not None and doubt is None and not blame.is_partial(section):
        return change.old
    cause = f"this is the first sight of {section.target}"
    cause = "passes may have run since the last sight" if doubt is Doubt.RUNS_OTHERS else doubt or cause
    cure = f"; --mlir-print-ir-before={section.banner.flag} prints it" if section.banner and section.banner.flag else ""
    raise Refusal(f"the input of section {section.number} is not in the dump: {cause}{cure}")


def flag_of(section: Section, options: Options) -> str:
    banner = section.banner
    if banner is None or not banner.flag:
        return ""
    return f"--{banner.flag}={shlex.quote(options.text)}" if options.text else f"--{banner.flag}"


def pipeline_of(dump: Dump, section: Section, options: Options) -> str:
    """That runs a section's pass on what `extract` gives."""
    assert section.banner is not None
    holders = holders_of(dump, section) + holders_of_target(dump, section)
    anchors = [str(each.extent.heading).partition(" ")[0] for each in holders] + [section.target.partition(" ")[0]]
    anchors = [_MODULE] * (anchors[0] != _MODULE) + anchors
    braced = f"{{{options.text}}}" if options.text else ""
    return "(".join([*anchors, section.banner.flag + braced]) + ")" * len(anchors)


def _in_its_place(dump: Dump, section: Section, code: str, aliases: str) -> str:
    """Inside the ops around it, whose attributes may name the target, and beside the symbols that it refers to."""
    if section.heading is None:
        return code
    holders = holders_of(dump, section)
    known = {section.heading.symbol, *(each.extent.heading.symbol for each in holders)}
    known.update(extent.heading.symbol for extent in all_extents(dump.texts.inner(section.index)))
    code = code.rstrip("\n") + "\n"
    if section.heading.key[0] != "module":
        code += _missing_symbols(dump, section, aliases + code, known)
    for holder in reversed(holders):
        head, tail = (_standing_alone(dump, span) for span in _frame(dump, holder))
        if head == "module {" and len(holders) == 1 and section.heading.key[0] != "module":
            break  # MLIR implies it.
        missing = _missing_symbols(dump, section, head + tail, known)
        if code.startswith("module") and str(holder.extent.heading).partition(" ")[0] != _MODULE:
            code = f"builtin.{code}"  # Only in a module may it go without its dialect.
        code = f"{head}\n{indent(_namesakes(dump, section, holder, holders) + code + missing, '  ')}{tail}\n"
    return code


def _frame(dump: Dump, holder: Holder) -> list[SectionSpan]:
    spans = frame_of(dump.texts.of(holder.section), holder.extent)
    return [SectionSpan(holder.section, *span, -holder.extent.indent) for span in spans]


def _namesakes(dump: Dump, section: Section, holder: Holder, holders: list[Holder]) -> str:
    """Ops further out that speak of a function by having its name, as IREE's exports do."""
    if section.heading is None or not section.is_function or holder is holders[-1]:
        return ""
    inner, shift = holders[holders.index(holder) + 1].extent, -holder.extent.indent - 2
    spans = printed_namesakes(dump.texts.of(holder.section), holder.extent, section.heading.symbol)
    # One that holds symbols is code of its own, as the module of another kernel is.
    modules = {inner.start, *(each.start for each in holder.extent.inner if each.inner)}
    others = (SectionSpan(holder.section, *span, shift) for span in spans if span[0] not in modules)
    return "".join(_standing_alone(dump, span) + "\n" for span in others)


def _missing_symbols(dump: Dump, section: Section, text: str, known: set[str]) -> str:
    pending, found = [text], list[str]()
    while pending and len(found) < _MOST_SYMBOLS:
        for symbol in dict.fromkeys(symbols_named(pending.pop())):
            if symbol not in known and (span := last_sight(dump, section, symbol)):
                found.append(_standing_alone(dump, span))
                # A nested symbol table, such as a GPU module, holds what it refers to.
                known.update(each.heading.symbol for each in flattened(definitions(Skeleton(found[-1]))))
                pending.append(found[-1])
            known.add(symbol)
    return "\n".join(["\n// What it refers to, as last seen:", *found, ""]) if found else ""


def _standing_alone(dump: Dump, span: SectionSpan) -> str:
    code = without_locations(without_comments(dump.texts.at(span)))
    lines = with_aliases(code, dump.texts.aliases(span.section).value).rstrip().split("\n")
    return "\n".join(line.rstrip().removeprefix(" " * -span.shift) for line in lines)
