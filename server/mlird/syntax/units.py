"""Reads one part of a file in full."""

from __future__ import annotations

import re
from collections.abc import Callable

from mlird.ir.form import Finding, Form, Kind, Mark, MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Block, Op, Region, Setting, Unit
from mlird.skeleton.code import brace_balance
from mlird.syntax.aliases import AliasScope
from mlird.syntax.markers import Part
from mlird.syntax.models import Library
from mlird.syntax.op_body import Interrupted
from mlird.syntax.parser import Parser
from mlird.syntax.scanner import TooDeep
from mlird.text.limits import MAX_NESTING

TOP = Setting("builtin", -1, False, 0)

_LONE_RETURN = re.compile(r"\r(?!\n)")


def read_unit(
    text: str,
    part: Part,
    registry: Registry,
    progress: Callable[[int], None] | None = None,
    verbatim: bool = False,
    library: Library | None = None,
) -> tuple[Unit, int]:
    """The unit of a part that has this text, and how many statements it has."""
    unit = _empty_unit(registry, part)
    if not unit.is_mlir:
        return unit, 0
    block, text = unit.root.regions[0].blocks[0], with_line_feeds(text)

    def balance() -> int:
        if unit.balance is None:
            unit.balance = brace_balance(text)
        return unit.balance

    aliases, in_file = AliasScope(), progress and (lambda position: progress(part.start + position))
    parser = Parser(text, library or Library(registry, verbatim), aliases, balance, in_file)
    try:
        block.ops, _ = parser.ops(block, 0, False)
    except Interrupted as interrupted:
        raise interrupted.__cause__ or interrupted from None
    except (TooDeep, RecursionError) as error:
        block.ops = [_too_deep(block, error.position if isinstance(error, TooDeep) else parser.pos, len(text))]
        unit.lookaheads = [(0, len(text))]
    else:
        unit.aliases, unit.doubts, unit.lookaheads = aliases.defined, parser.recovery.doubts, parser.source.lookaheads
    return unit, parser.statements_read


def dismantle(unit: Unit) -> None:
    """Breaks the cycles of a tree that nothing refers to, so that it is freed without the cycle collector."""
    pending = [unit.root]
    while pending:
        op = pending.pop()
        for region in op.regions:
            for block in region.blocks:
                pending += [each for each in block.ops if each.regions]
                block.ops, block.arguments, block.label = [], [], None
            region.blocks, region.values, region.labels, region.symbols, region.dominance = [], {}, None, None, None
        op.regions = ()


def with_line_feeds(text: str) -> str:
    """The parser knows only LF as the end of a line. Offsets stay as they are."""
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text


def _empty_unit(registry: Registry, part: Part) -> Unit:
    form, width = Form(), part.end - part.start
    form.name, form.definition, form.certain = "builtin.module", registry.op("builtin.module"), True
    root, region = Op(form, form.names, part.start, width, None), Region(TOP)
    root.regions, region.op, region.width, region.blocks = [region], root, width, [Block(region)]
    return Unit(root, part.banner, part.role, part.continues)


def _too_deep(block: Block, position: int, width: int) -> Op:
    form = Form(Kind.JUNK)
    message = f"this is nested more than {MAX_NESTING:,} levels deep, the most that mlird reads"
    form.broken = True
    form.marks = [Mark(MarkKind.FAULT, position, min(position + 1, width), Finding("nesting-too-deep", message))]
    return Op(form, form.names, 0, width, block)
