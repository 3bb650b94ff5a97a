"""Rules about which ops define an op's operands and the symbols that it names."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.attributes import Attribute, SymbolRefAttr
from mlird.ir.descriptions import listed
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.sema.context import Context, declared_here, sound, symbol_mark
from mlird.sema.problems import Problem


def check_origins(op: Op, context: Context, group: str, origins: Sequence[str]) -> str | None:
    """Each operand of the group must be a result of one of the ops named."""
    for value in context.values(op, group):
        source = value.defining_op
        if source is None or sound(source).name not in origins:
            found = f"'{source.name}'" if source else "a block argument"
            return f"expects '{value.name}' to come from {alternatives(origins)}, but it comes from {found}"
    return None


def find_symbol(op: Op, context: Context, reference: Attribute | None, *kinds: str) -> Op | Problem:
    """The op, with one of the names `kinds`, that an attribute or an element of one refers to."""
    if not isinstance(reference, SymbolRefAttr):
        raise Unknown
    found, mark = context.symbol(op, reference.path), symbol_mark(op.form, reference.path)
    if found is None:
        return Problem(
            "undefined-symbol", f"no {alternatives(kinds)} named '{reference.text}' is defined here", op, mark
        )
    if found.name not in kinds:
        message = f"'{op.name}' expects '{reference.text}' to name {alternatives(kinds)}, but it names '{found.name}'"
        return Problem("symbol-kind", message, op, mark, [declared_here(found)])
    return found


def check_symbol(op: Op, context: Context, reference: Attribute | None, *kinds: str) -> Problem | None:
    found = find_symbol(op, context, reference, *kinds)
    return found if isinstance(found, Problem) else None


def alternatives(words: Sequence[str]) -> str:
    """`'a', 'b' or 'c'`"""
    return listed([f"'{word}'" for word in words], "or")
