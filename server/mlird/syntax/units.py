"""Splits a file at its `// -----` lines, and reads each part in full."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from mlird.ir.form import Finding, Form, Kind, Mark, MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Block, Op, Region, Setting, Unit
from mlird.syntax.aliases import AliasScope
from mlird.syntax.markers import Part, Splitting
from mlird.syntax.op_body import Interrupted
from mlird.syntax.parser import Parser
from mlird.syntax.patterns import NOT_CODE
from mlird.syntax.scanner import TooDeep
from mlird.text.limits import MAX_NESTING

TOP = Setting("builtin", -1, False, 0)

_LONE_RETURN = re.compile(r"\r(?!\n)")


def parse_units(
    text: str,
    registry: Registry,
    splitting: Splitting,
    offset: int = 0,
    progress: Callable[[int], None] | None = None,
    verbatim: bool = False,
    before_banner: bool = False,
) -> Iterator[tuple[Unit, int]]:
    """The units of text that starts at `offset` in its file, each with how many statements it has."""
    text = with_line_feeds(text)
    for part in splitting.parts(text, before_banner):
        unit = _empty_unit(registry, offset, part)
        if not unit.is_mlir:
            yield unit, 0
        # A file has a unit before its first marker; a later stretch of it starts with a marker.
        elif part.end > part.start or offset == 0:
            yield unit, _read(unit, text[part.start : part.end], registry, progress, verbatim)


def with_line_feeds(text: str) -> str:
    """The parser knows only LF as the end of a line. Offsets stay as they are."""
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text


def brace_balance(text: str) -> int:
    """Opening less closing braces in whole lines of text."""
    if "{" not in text and "}" not in text:
        return 0
    code = NOT_CODE.sub(_unless_unclosed, text) if '"' in text or "//" in text else text
    return code.count("{") - code.count("}")


def _unless_unclosed(match: re.Match[str]) -> str:
    """The parser reads on after a stray quote, so the braces behind one count."""
    text, (start, end) = match.string, match.span()
    return match[0] if text[start] == '"' and (end - start == 1 or text[end - 1] != '"') else ""


def _read(unit: Unit, text: str, registry: Registry, progress: Callable[[int], None] | None, verbatim: bool) -> int:
    block, offset = unit.root.regions[0].blocks[0], unit.start

    def balance() -> int:
        if unit.balance is None:
            unit.balance = brace_balance(text)
        return unit.balance

    aliases = AliasScope()
    parser = Parser(text, registry, aliases, balance, progress and (lambda position: progress(offset + position)))
    parser.source.verbatim = verbatim
    try:
        block.ops, _ = parser.ops(block, 0, False)
    except Interrupted as interrupted:
        raise interrupted.__cause__ or interrupted from None
    except (TooDeep, RecursionError) as error:
        block.ops = [_too_deep(block, error.position if isinstance(error, TooDeep) else parser.pos, len(text))]
        unit.lookaheads = [(0, len(text))]
    else:
        unit.aliases, unit.doubts, unit.lookaheads = aliases.defined, parser.doubts, parser.source.lookaheads
    return parser.statements_read


def _empty_unit(registry: Registry, offset: int, part: Part) -> Unit:
    form, width = Form(), part.end - part.start
    form.name, form.definition, form.certain = "builtin.module", registry.op("builtin.module"), True
    root, region = Op(form, form.names, offset + part.start, width, None), Region(TOP)
    root.regions, region.op, region.width, region.blocks = [region], root, width, [Block(region)]
    return Unit(root, part.banner, part.role, part.continues)


def _too_deep(block: Block, position: int, width: int) -> Op:
    form = Form(Kind.JUNK)
    message = f"this is nested more than {MAX_NESTING:,} levels deep, the most that mlird reads"
    form.broken = True
    form.marks = [Mark(MarkKind.FAULT, position, min(position + 1, width), Finding("nesting-too-deep", message))]
    return Op(form, form.names, 0, width, block)
