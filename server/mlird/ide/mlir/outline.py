"""Lists modules, symbols and aliases, under their chunk or pass if the file has several."""

from __future__ import annotations

from itertools import count

from mlird.ide.markdown import shorten
from mlird.ide.mlir.describe import function_type
from mlird.ide.mlir.sections import title_of
from mlird.ide.results import OutlineSymbol, SymbolKind
from mlird.ir.attributes import LocationAttr, name_text
from mlird.ir.form import Kind
from mlird.ir.tree import Op, Tree
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.symbols import find_symbol, is_symbol_table, surely_defines_symbol, symbol_name
from mlird.skeleton.chunks import Chunk, Opener

_MOST_READ = 4


def outline(analysis: MlirAnalysis) -> list[OutlineSymbol]:
    """Of a large file with many chunks, only those are listed: their symbols would need every tree."""
    is_shallow = analysis.is_large and len(analysis.chunks) > _MOST_READ
    chunks = [each for each in analysis.chunks if each.banner or _has_ops(analysis, each, is_shallow)]
    if len(chunks) == 1 and not chunks[0].banner:
        return contents(analysis.tree_of(chunks[0]))
    sections = dict(zip((each for each in analysis.chunks if each.opener is Opener.BANNER), count(1)))
    entries = []
    for number, chunk in enumerate(chunks, 1):
        title = title_of(analysis, chunk, sections[chunk]) if chunk in sections else None
        title = title or (chunk.banner or "").removeprefix("IR Dump").strip() or f"Chunk {number}"
        entries.append(_chunk(analysis, chunk, title, is_shallow))
    return entries


def _has_ops(analysis: MlirAnalysis, chunk: Chunk, is_shallow: bool) -> bool:
    return chunk.role.is_mlir and chunk.end > chunk.start if is_shallow else bool(analysis.tree_of(chunk).ops)


def _chunk(analysis: MlirAnalysis, chunk: Chunk, title: str, is_shallow: bool) -> OutlineSymbol:
    buffer = analysis.buffer
    # A cursor at the end of a range counts as inside it, so the range stops short of the next marker.
    end = chunk.end if chunk is analysis.chunks[-1] else min(buffer.line_end(chunk.end - 1), chunk.end - 1)
    name_end = min(buffer.line_end(chunk.start), end)
    children = [] if is_shallow else contents(analysis.tree_of(chunk))
    return OutlineSymbol(title, SymbolKind.NAMESPACE, chunk.start, end, chunk.start, name_end, "", children)


def contents(tree: Tree) -> list[OutlineSymbol]:
    symbols = _inside(tree.root, tree.start)
    for name, alias in tree.aliases.items():
        if not isinstance(alias.value, LocationAttr):
            start, kind = tree.start + alias.op.start, SymbolKind.CLASS if name[0] == "!" else SymbolKind.CONSTANT
            symbols.append(OutlineSymbol(name, kind, start, start + alias.op.width, start, start + len(name)))
    return sorted(symbols, key=lambda symbol: symbol.start)


def _inside(table: Op, offset: int) -> list[OutlineSymbol]:
    """Only ops that may be symbol tables are entered, which spares the bodies of functions."""
    symbols = []
    for region in table.regions:
        for op in [op for block in region.blocks for op in block.ops if op.regions or op.form.symbol]:
            start, holds_symbols = offset + region.start + op.start, is_symbol_table(op)
            children = [] if holds_symbols is False else _inside(op, start)
            name = symbol_name(op) if op.form.symbol and _defines_symbol(op, table) else None
            if name is not None or holds_symbols:
                symbols.append(_entry(op, start, name, children))
            else:
                symbols += children
    return symbols


def _defines_symbol(op: Op, table: Op) -> bool:
    name = symbol_name(op)
    if name is None or op.form.kind is not Kind.OP:
        return False
    if surely_defines_symbol(op):
        return True
    plausible = not op.form.result_counts and bool(op.regions or is_symbol_table(table))
    return plausible and find_symbol(op, [name]) is op


def _entry(op: Op, start: int, name: str | None, children: list[OutlineSymbol]) -> OutlineSymbol:
    form, signature = op.form, function_type(op)
    if form.has_trait("SymbolTable") or children:
        kind = SymbolKind.MODULE
    else:
        kind = SymbolKind.FUNCTION if signature or (op.regions and "global" not in op.name) else SymbolKind.VARIABLE
    if name is None or form.symbol is None:
        title, detail, low, high = op.name.removeprefix("builtin."), "", form.name_start, form.name_end
    else:
        title, detail = f"@{name_text(name)}", shorten(signature.text, 120) if signature else op.name
        low, high = form.symbol.start, form.symbol.end
    return OutlineSymbol(
        title, kind, start, start + op.width, start + op.place(low), start + op.place(high), detail, children
    )
