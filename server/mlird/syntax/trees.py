"""Reads one chunk in full."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from mlird.ir.form import Finding, Form, Kind, Mark, MarkKind
from mlird.ir.registry import Registry
from mlird.ir.tree import Block, Op, Region, Setting, Tree
from mlird.skeleton.chunks import Chunk
from mlird.skeleton.code import brace_balance
from mlird.syntax.aliases import AliasScope
from mlird.syntax.models import Library
from mlird.syntax.op_body import Interrupted
from mlird.syntax.parser import Parser
from mlird.syntax.postponing import Postponed
from mlird.syntax.scanner import TooDeep
from mlird.text.limits import MAX_NESTING

TOP = Setting("builtin", -1, False, 0)


def read_tree(
    text: str,
    chunk: Chunk,
    library: Library,
    progress: Callable[[int], None] | None = None,
    postponed: Postponed | None = None,
) -> tuple[Tree, int]:
    """From the clean text of a chunk; also how many statements it has. `postponed` takes the bodies that it wants."""
    tree = _empty_tree(library.source.registry, chunk, len(text))
    if not tree.is_mlir:
        return tree, 0
    block = tree.root.regions[0].blocks[0]

    def balance() -> int:
        if tree.balance is None:
            tree.balance = brace_balance(text)
        return tree.balance

    aliases = AliasScope()
    stand_in = None if postponed is None else partial(postponed.stand_in, aliases)
    parser = Parser(text, library, aliases, balance, progress, stand_in)
    try:
        block.ops, _ = parser.ops(block, 0, False)
    except Interrupted as interrupted:
        raise interrupted.__cause__ or interrupted from None
    except (TooDeep, RecursionError) as error:
        block.ops = [_too_deep(block, error.position if isinstance(error, TooDeep) else parser.pos, len(text))]
        tree.lookaheads = [(0, len(text))]
    else:
        tree.aliases, tree.doubts, tree.lookaheads = aliases.defined, parser.recovery.doubts, parser.source.lookaheads
    return tree, parser.statements_read


def _empty_tree(registry: Registry, chunk: Chunk, width: int) -> Tree:
    form = Form()
    form.name, form.definition, form.certain = "builtin.module", registry.op("builtin.module"), True
    root, region = Op(form, form.names, chunk.start, width, None), Region(TOP)
    root.regions, region.op, region.width, region.blocks = [region], root, width, [Block(region)]
    return Tree(root, chunk)


def _too_deep(block: Block, position: int, width: int) -> Op:
    form = Form(Kind.JUNK)
    message = f"this is nested more than {MAX_NESTING:,} levels deep, the most that mlird reads"
    form.broken = True
    form.marks = [Mark(MarkKind.FAULT, position, min(position + 1, width), Finding("nesting-too-deep", message))]
    return Op(form, form.names, 0, width, block)
