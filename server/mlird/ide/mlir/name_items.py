"""Completion items for what the file itself defines: values, blocks, symbols and aliases."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from mlird.ide.markdown import shorten
from mlird.ide.mlir import describe
from mlird.ide.mlir.place import REACH, Place, open_brackets, tokens_before
from mlird.ide.results import CompletionItem, CompletionKind
from mlird.ir.attributes import LocationAttr, name_text
from mlird.ir.definitions import Arity, OpDef
from mlird.ir.form import MarkKind
from mlird.ir.tree import Argument, Block, Op, Region, Value, start_of
from mlird.ir.types import Type
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.dominance import dominates, is_ordered
from mlird.sema.names import result_names, value_named, value_of
from mlird.sema.symbols import find_symbol, is_symbol_table, symbol_scopes, symbols_in
from mlird.skeleton.patterns import BARE_ID
from mlird.text.regex import regex

Fit = Callable[[Type], bool | None]

MOST_ITEMS = 200
_MOST_RESULTS = 64
_LONGEST_DETAIL = 120
_PROBE = "%mlird.probe"
_PATH = regex(rf"(?:@{BARE_ID}::)++\Z")


def first(items: Iterable[CompletionItem]) -> list[CompletionItem]:
    """As many as a list should hold."""
    return list(islice(items, MOST_ITEMS))


def _matching(names: Iterable[str], count: int, typed: str) -> Iterable[str]:
    """Those that hold the typed letters, out of `count`. Editors match loosely, so a short list is left whole."""
    body = typed[1:].partition("#")[0]
    return (name for name in names if body in name) if count > MOST_ITEMS and body else names


def values(analysis: MlirAnalysis, place: Place, typed: str, start: int, end: int) -> list[CompletionItem]:
    """Those in scope that dominate the cursor: first those of a fitting type, then the nearest."""
    fits = _wanted_type(analysis, place.op, start, end) if place.op else None
    seen: set[str] = set()

    def items() -> Iterator[CompletionItem]:
        for name, owner in _available(place, typed):
            if name not in seen:
                seen.add(name)
                whole = value_of(owner, name)
                yield from (
                    _value_item(Value(owner, whole.slot, n), fits) for n in range(min(whole.count, _MOST_RESULTS))
                )

    return sorted(first(items()), key=lambda item: item.rank)


def _value_item(value: Value, fits: Fit | None) -> CompletionItem:
    likely = value.likely_type
    verdict = fits(likely) if fits and likely else None
    detail = shorten(likely.text, _LONGEST_DETAIL) + ("" if value.type else " (a guess)") if likely else ""
    rank = 1 if verdict is None else 0 if verdict else 2
    return CompletionItem(describe.spelled(value), CompletionKind.VARIABLE, detail, rank=rank)


def _available(place: Place, typed: str) -> Iterator[tuple[str, Op | Argument]]:
    region, block, position = place.region, place.block, place.position
    while True:
        if block is not None:
            yield from _available_in(region, block, position, typed)
        holder = region.op
        if holder.block is None or (holder.form.definition and "IsIsolatedFromAbove" in holder.form.definition.traits):
            return
        region, block, position = holder.block.region, holder.block, holder.start


def _available_in(region: Region, block: Block, position: int, typed: str) -> Iterator[tuple[str, Op | Argument]]:
    table, index = region.values, bisect_left(block.ops, position, key=start_of)
    nearest = reversed(block.ops[max(index - MOST_ITEMS // 2, 0) : index])
    names = chain((name for op in nearest for name in result_names(op)), (each.name for each in block.arguments), table)
    user = Op(region.op.form, [], position, 0, block)
    # A broken op's regions are most likely ordered ones.
    ordered = is_ordered(region) or (region.op.form.broken and region.op.form.definition is not None)
    for name in islice(_matching(names, len(table), typed), 10 * MOST_ITEMS):
        owner = table[name]
        if owner.block is block and not _precedes(owner, position):
            if not ordered and isinstance(owner, Op) and owner.start != position:
                yield name, owner
        elif not ordered or dominates(owner, user):
            yield name, owner


def _precedes(owner: Op | Argument, position: int) -> bool:
    return isinstance(owner, Argument) or owner.start < position


def _wanted_type(analysis: MlirAnalysis, op: Op, start: int, end: int) -> Fit | None:
    wanted = _stated_type(analysis, op, start, end)
    tokens = tokens_before(analysis, op, start)
    earlier = [token for token in tokens if token[0] == "%"]
    wanted = wanted or _signature_type(op, tokens, len(earlier))
    if wanted is not None:
        return lambda found: found is wanted
    definition = op.form.definition
    return _declared_fit(op, definition, earlier) if definition and definition.operands else None


def _stated_type(analysis: MlirAnalysis, op: Op, start: int, end: int) -> Type | None:
    """Reads the op again with a whole name at the cursor, in case the rest of its text gives that a type."""
    base = op.offset
    if op.block is None or op.width > REACH or base > start:
        return None
    text = analysis.buffer.slice(base, start) + _PROBE + analysis.buffer.slice(end, max(end, base + op.width))
    form = analysis.trials(op).with_text(text).form
    rows = zip(form.operands, form.operand_types, strict=False)
    return next((stated for slot, stated in rows if form.names[slot] == _PROBE), None)


def _signature_type(op: Op, tokens: list[str], index: int) -> Type | None:
    """What the callee takes, or what the function around a `return` gives."""
    callee = next((mark for mark in reversed(op.form.marks) if mark.kind is MarkKind.SYMBOL), None)
    target = find_symbol(op, callee.value) if callee and open_brackets(tokens) else None
    if target and (signature := describe.function_type(target)):
        return next(iter(signature.inputs[index:]), None)
    if op.name.endswith("return") and op.parent and (signature := describe.function_type(op.parent)):
        return next(iter(signature.results[index:]), None)
    return None


def _declared_fit(op: Op, definition: OpDef, earlier: list[str]) -> Fit:
    """Takes the operands to be written in the order of their declaration."""
    groups = definition.operands
    variadic = next((n for n, group in enumerate(groups) if group.arity is not Arity.ONE), len(groups) - 1)
    group = groups[min(len(earlier), variadic)]
    peers = {name for names in definition.same_types if group.name in names for name in names}
    if not definition.traits.isdisjoint(("SameOperandsAndResultType", "SameTypeOperands")):
        peers = {each.name for each in groups}
    for peer, token in zip(groups, earlier, strict=False):
        name, _, number = token.partition("#")
        value = value_named(op, name, int(number[:18] or 0)) if peer.name in peers else None
        if value and (wanted := value.likely_type):
            return lambda found: found is wanted
    return group.constraint.check


def operand_types(op: Op, tokens: list[str]) -> Iterator[CompletionItem]:
    """The types of the values that the op has named so far, which its type annotation mostly repeats."""
    uses = (token.partition("#") for token in tokens if token[0] == "%")
    named = (value_named(op, name, int(number[:18] or 0)) for name, _, number in uses)
    found = {value.likely_type.text: value for value in named if value and value.likely_type}
    for text, value in found.items():
        if len(text) <= REACH:
            yield CompletionItem(text, CompletionKind.CLASS, f"the type of {describe.spelled(value)}", rank=-1)


def blocks(place: Place, typed: str) -> Iterator[CompletionItem]:
    """Nothing may branch to the entry block."""
    later = place.region.blocks[1:]
    labels = {block.label.name: block for block in later if block.label and block.label is not place.op}
    for name in _matching(labels, len(labels), typed):
        types = ", ".join(each.type.text if each.type else "?" for each in labels[name].arguments)
        yield CompletionItem(name, CompletionKind.REFERENCE, shorten(f"({types})", _LONGEST_DETAIL) if types else "")


def missing_blocks(place: Place) -> Iterator[CompletionItem]:
    """For a new label: those that the region branches to, and that it lacks."""
    blocks = place.region.blocks
    labels = {block.label.name for block in blocks if block.label and block.label is not place.op}
    targets = (name for block in blocks for op in block.ops[-3:] if op is not place.op for name in op.successors)
    for name in dict.fromkeys(name for name in targets if name not in labels):
        yield CompletionItem(name, CompletionKind.REFERENCE, "not defined yet")


def symbols(place: Place, typed: str, lead: str) -> Iterator[CompletionItem]:
    """After `@a::`, those inside `@a`."""
    holder = place.region.op
    tables = [*([holder] if is_symbol_table(holder) is not False else []), *symbol_scopes(holder)]
    if path := _PATH.search(lead):
        inner = find_symbol(place.op or holder, re.findall(BARE_ID, path[0]))
        tables = [inner] if inner else []
    seen = {""}
    for table in (symbols_in(region) for each in tables for region in each.regions):
        for name in _matching(table, len(table), typed):
            op = find_symbol(table[name][0], [name])
            if name not in seen and op is not None and op is not place.op:
                seen.add(name)
                signature = describe.function_type(op)
                kind = CompletionKind.MODULE if op.form.has_trait("SymbolTable") else CompletionKind.FUNCTION
                detail = shorten(signature.text if signature else op.name, _LONGEST_DETAIL)
                yield CompletionItem(f"@{name_text(name)}", kind, detail)


def aliases(analysis: MlirAnalysis, typed: str, offset: int, lead: str) -> Iterator[CompletionItem]:
    """Those above the cursor. Only a location may use one that is defined below."""
    tree, in_location = analysis.tree_at(offset), "loc(" in lead
    for name in _matching(tree.aliases, len(tree.aliases), typed):
        alias = tree.aliases[name]
        start = tree.start + alias.op.start
        is_location = isinstance(alias.value, LocationAttr)
        if name[0] == typed[0] and (
            is_location if in_location else start + alias.op.width < offset and not is_location
        ):
            text = analysis.buffer.slice(start, start + min(alias.op.width, _LONGEST_DETAIL))
            kind = CompletionKind.CLASS if name[0] == "!" else CompletionKind.CONSTANT
            yield CompletionItem(name, kind, " ".join(text.partition("=")[2].split()))
