"""Which op a symbol reference means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mlird.ir.form import MarkKind
from mlird.ir.tree import Op, Region, start_of


def symbol_name(op: Op) -> str | None:
    """The symbol that the op defines, or that it may define if its syntax is unknown."""
    mark = op.form.symbol
    if mark is None:
        return None
    name: str = mark.value if mark.kind is MarkKind.SYMBOL_DEFINITION else mark.value[0]
    return name


def surely_defines_symbol(op: Op) -> bool:
    mark = op.form.symbol
    return mark is not None and (mark.kind is MarkKind.SYMBOL_DEFINITION or op.form.has_trait("SymbolOpInterface"))


def _may_define_symbol(op: Op) -> bool:
    definition = op.form.definition
    if op.form.symbol is None:
        return False
    return definition is None or op.form.certain or "SymbolOpInterface" in definition.traits


def symbols_in(region: Region) -> dict[str, list[Op]]:
    """The ops directly in the region that may define each name, in the order of the text."""
    if region.symbols is None:
        region.symbols = {}
        for block in region.blocks:
            for op in block.ops:
                if op.form.symbol is not None and _may_define_symbol(op):
                    region.symbols.setdefault(symbol_name(op) or "", []).append(op)
    return region.symbols


def update_symbols(region: Region, removed: Sequence[Op], added: Sequence[Op]) -> None:
    table = region.symbols
    if table is None:
        return
    for op in filter(_may_define_symbol, removed):
        name = symbol_name(op) or ""
        table[name].remove(op)
        if not table[name]:
            del table[name]
    for op in filter(_may_define_symbol, added):
        candidates = table.setdefault(symbol_name(op) or "", [])
        candidates.append(op)
        candidates.sort(key=start_of)


def is_symbol_table(op: Op) -> bool | None:
    """None if we can't know."""
    if op.block is None:
        return True
    return None if op.form.definition is None or op.form.broken else op.form.has_trait("SymbolTable")


def symbol_scopes(op: Op) -> Iterator[Op]:
    """From the inside out, the ops around this one that are or may be symbol tables."""
    return (ancestor for ancestor in op.ancestors() if is_symbol_table(ancestor) is not False)


def find_symbol(op: Op, path: Sequence[str]) -> Op | None:
    """The likeliest definition, for navigation. Many ops look beyond the nearest table, so this does too."""
    scopes = [op] if is_symbol_table(op) else []
    found = _likeliest([*symbol_scopes(op), *scopes], path[0])
    for name in path[1:]:
        found = _likeliest([found], name) if found else None
    return found


def _likeliest(tables: Sequence[Op], name: str) -> Op | None:
    """An unknown op's first symbol may be a definition or a call. One with a body, or further out, is likelier."""
    guesses: list[tuple[bool, bool, int, Op]] = []
    for depth, table in enumerate(tables):
        for candidate in candidates_in(table, name):
            if surely_defines_symbol(candidate):
                return candidate
            guesses.append((not candidate.regions, bool(candidate.form.result_counts), -depth, candidate))
    return min(guesses, key=lambda guess: guess[:3])[3] if guesses else None


def candidates_in(table: Op, name: str) -> list[Op]:
    return [op for region in table.regions for op in symbols_in(region).get(name, ())]
