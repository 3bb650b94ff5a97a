"""Checks where an op stands and what its regions hold: terminators, parents, blocks, symbols and aliases."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from mlird.ir.attributes import DialectAttr, LocationAttr, UnknownAttr
from mlird.ir.definitions import OpDef
from mlird.ir.form import Kind, Mark, MarkKind
from mlird.ir.tree import Block, Op, Region, Tree, start_of
from mlird.sema.context import declared_here
from mlird.sema.names import block_named
from mlird.sema.problems import Note, Problem
from mlird.sema.rules import OWN_TERMINATOR_CHECK
from mlird.sema.symbols import is_symbol_table, surely_defines_symbol, symbol_name, symbols_in
from mlird.text.plurals import counted
from mlird.text.regex import regex

_ALIAS = regex(r"#[\w$-]++")
_NEARBY = 50
"""How far from a block's end a misplaced terminator still explains why the block lacks one."""


def check_marks(op: Op, tree: Tree) -> Iterator[Problem]:
    form = op.form
    for mark in form.marks:
        if mark.kind is MarkKind.FAULT:
            found = mark.value
            cause = (tree, found.message) if found.code == "undefined-alias" else None
            yield Problem(found.code, found.message, op, mark, (), found.severity, found.suggestion, cause)
        elif mark.kind is MarkKind.LOCATION_ALIAS and (problem := _location_alias_problem(op, mark, tree)):
            yield problem
    if form.kind is Kind.ALIAS and not form.broken and (first := tree.aliases[form.name].op) is not op:
        note = Note(first, None, "first defined here")
        yield Problem("redefined-alias", f"the alias '{form.name}' is already defined", op, None, [note])


def _location_alias_problem(op: Op, mark: Mark, tree: Tree) -> Problem | None:
    if tree.banner:
        return None
    name, alias = mark.value, tree.aliases.get(mark.value)
    if alias is None:
        return Problem("undefined-alias", f"no alias '{name}' is defined", op, mark, cause=(tree, name))
    # A dialect may have locations of its own.
    if not isinstance(alias.value, (LocationAttr, DialectAttr, UnknownAttr)):
        note = Note(alias.op, None, "defined here")
        return Problem("attribute-value", f"'{name}' is not a location", op, mark, [note], cause=(tree, name))
    location = op.form.location
    is_inner = op.form.kind is Kind.ALIAS or (location and location != name and name in _ALIAS.findall(location))
    if is_inner and alias.op.offset >= op.offset:
        message = f"'{name}' must be defined above, since it is only a part of this location"
        return Problem("undefined-alias", message, op, mark, [Note(alias.op, None, "defined here")], cause=(tree, name))
    return None


def check_label(label: Op) -> Iterator[Problem]:
    assert label.block is not None
    first = block_named(label.block.region, label.name)
    if label.name and first and first.label and first is not label.block:
        note = Note(first.label, None, "first defined here")
        yield Problem("redefined-block", f"the block '{label.name}' is already defined", label, None, [note])


def check_successors(op: Op, found: list[Problem]) -> None:
    assert op.block is not None
    region = op.block.region
    for slot in op.form.successors:
        name = op.names[slot]
        target = block_named(region, name)
        if target is None and block_named(region, "") is None and region.closed:
            message = f"no block '{name}' is defined in this region"
            found.append(Problem("undefined-block", message, op, slot, cause=(region, name)))
        elif target is region.blocks[0] and op.form.certain:
            found.append(Problem("invalid-successor", "no op may branch to the entry block of a region", op, slot))


def check_symbol(op: Op) -> Iterator[Problem]:
    assert op.block is not None
    region, name = op.block.region, symbol_name(op)
    if name is None or not op.form.certain or not is_symbol_table(region.op):
        return
    first = next(filter(surely_defines_symbol, symbols_in(region).get(name, ())), op)
    if first is not op:
        note = declared_here(first, "first defined here")
        yield Problem("redefined-symbol", f"the symbol '@{name}' is already defined", op, op.form.symbol, [note])


def check_placement(op: Op, tree: Tree) -> Problem | None:
    assert op.block is not None
    form, block, parent = op.form, op.block, op.block.region.op
    if not block.region.closed or form.broken:
        return None
    ends_block = form.has_trait("Terminator") or (form.certain and bool(form.successors))
    if ends_block and block.ops[-1] is not op and _is_followed_by_op(op, block):
        return Problem("misplaced-terminator", f"'{op.name}' must be the last op of its block", op)
    allowed = form.definition.parents if form.definition else ()
    if not allowed or parent.name in allowed or (parent.block is None and tree.banner):
        return None
    # An unknown op may be the right parent under another name, and syntax in C++ may put one in between.
    if parent.block is not None and not (parent.form.certain and parent.form.definition):
        return None
    names = " or ".join(f"'{name}'" for name in allowed)
    return Problem("invalid-parent", f"'{op.name}' must stand directly in {names}, not in '{parent.name}'", op)


def _is_followed_by_op(op: Op, block: Block) -> bool:
    """Text that is no op, such as a label that has lost its `^`, has its own error."""
    following = block.ops[bisect_right(block.ops, op.start, key=start_of)].form
    return following.kind is Kind.OP and not following.broken


def check_regions(op: Op, found: list[Problem]) -> None:
    form, is_closed = op.form, True
    for region in op.regions:
        is_closed = is_closed and region.closed
        if not region.closed and not _is_explained(region):
            found.append(Problem("syntax", f"expected '}}' to close the region of '{op.name or '...'}'", op, region))
    if not form.certain or not is_closed:
        return
    for region in op.regions:
        blocks = region.blocks
        if len(blocks) > 1 and not blocks[0].ops and not blocks[0].label and (label := blocks[1].label):
            message = f"'{op.name}' declares the arguments of its entry block, so ops must come before the first label"
            found.append(Problem("syntax", message, label))
            return
    if form.definition is not None and (problem := _check_declared_regions(op, form.definition)):
        found.append(problem)
        return
    for region in op.regions:
        for block in region.blocks if _needs_terminators(op, region) else []:
            if (problem := _check_terminator(block)) is not None:
                found.append(problem)


def _is_explained(unclosed: Region) -> bool:
    """Whether another error covers the missing brace: one on a stray `{`, or on the last region inside."""
    if not any(block.ops for block in unclosed.blocks):
        return unclosed.op.form.broken and any(mark.kind is MarkKind.FAULT for mark in unclosed.op.form.marks)
    return any(not inner.closed for op in unclosed.blocks[-1].ops[-1:] for inner in op.regions)


def _check_declared_regions(op: Op, definition: OpDef) -> Problem | None:
    declared, regions = definition.regions, op.regions
    variadic = bool(declared) and declared[-1].variadic
    if len(regions) < len(declared) - variadic or (len(regions) > len(declared) and not variadic):
        expected = f"{'at least ' * variadic}{counted(len(declared) - variadic, 'region')}"
        return Problem("region-count", f"'{op.name}' expects {expected}, but found {len(regions)}", op)
    for index, region in enumerate(regions):
        rule, blocks = declared[min(index, len(declared) - 1)], len(region.blocks)
        most = 1 if "SingleBlock" in definition.traits else rule.max_blocks
        # Custom syntax often makes the block that the text leaves out.
        if (most is not None and blocks > most) or (blocks < rule.min_blocks and op.form.generic):
            bound = f"at most {counted(most, 'block')}" if most is not None and blocks > most else "a block"
            return Problem(
                "block-count", f"'{op.name}' expects {bound} in its region '{rule.name}', but found {blocks}", op
            )
        if "NoRegionArguments" in definition.traits and blocks and region.blocks[0].arguments:
            return Problem("block-arguments", f"the region of '{op.name}' can't have arguments", op)
    return None


def _needs_terminators(op: Op, region: Region) -> bool:
    definition = op.form.definition
    if definition is not None and definition.hooks.one(OWN_TERMINATOR_CHECK):
        return False
    if len(region.blocks) > 1:
        return True
    return definition is not None and "NoTerminator" not in definition.traits


def _check_terminator(block: Block) -> Problem | None:
    owner = block.region.op
    definition, last = owner.form.definition, block.ops[-1] if block.ops else None
    implicit = definition.implicit_terminator if definition else None
    if last is not None and last.form.has_trait("Terminator"):
        parents = last.form.definition.parents if last.form.definition else ()
        # One that belongs in another op, such as a `func.return` in a loop, is reported as that.
        if implicit and last.name != implicit and (not parents or owner.name in parents):
            return Problem("wrong-terminator", f"'{owner.name}' must end with '{implicit}', not '{last.name}'", last)
        return None
    if (implicit is not None and not owner.form.generic) or (block.label and block.label.form.broken):
        return None
    if last is None:
        return Problem("missing-terminator", "this block is empty, but needs a terminator", block.label or owner)
    if last.form.definition is None or last.form.broken or last.form.kind is not Kind.OP:
        return None
    if any(each.form.has_trait("Terminator") for each in block.ops[-_NEARBY:]):
        return None
    message = f"a block of '{owner.name}' must end with a terminator, and '{last.name}' is not one"
    return Problem("missing-terminator", message, last)
