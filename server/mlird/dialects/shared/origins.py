"""Rules about which ops define an op's operands and the symbols that it names."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.attributes import Attribute, SymbolRefAttr
from mlird.ir.descriptions import listed
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.sema.context import Context, declared_here, sound
from mlird.sema.problems import Problem


def check_origins(op: Op, context: Context, group: str, origins: Sequence[str]) -> str | None:
    """Each operand of the group must be a result of one of the ops named."""
    for value in context.values(op, group):
        source = value.defining_op
        if source is None or sound(source).name not in origins:
            found = f"'{source.name}'" if source else "a block argument"
            return f"expects '{value.name}' to come from {alternatives(origins)}, but it comes from {found}"
    return None


def find_referent(op: Op, context: Context, reference: Attribute | None, *kinds: str, noun: str = "") -> Op | Problem:
    """The op, with one of the names `kinds`, that an attribute or an element of one refers to."""
    if not isinstance(reference, SymbolRefAttr):
        raise Unknown
    found = context.symbol(op, reference.path)
    if found is None:
        return context.undefined_symbol(op, reference, noun or f"{alternatives(kinds)} named")
    if found.name not in kinds:
        message = f"'{op.name}' expects '{reference.text}' to be a {alternatives(kinds)}, but it is a '{found.name}'"
        return Problem("symbol-kind", message, op, None, [declared_here(found)])
    return found


def check_symbol(op: Op, context: Context, reference: Attribute | None, *kinds: str) -> Problem | None:
    found = find_referent(op, context, reference, *kinds)
    return found if isinstance(found, Problem) else None


def alternatives(words: Sequence[str]) -> str:
    """`'a', 'b' or 'c'`"""
    return listed([f"'{word}'" for word in words], "or")
