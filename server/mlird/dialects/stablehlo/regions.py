"""What StableHLO's regions take and return."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import NamedTuple, TypeAlias

from mlird.dialects.stablehlo.spec import unless
from mlird.ir import types
from mlird.ir.equality import differ
from mlird.ir.form import Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import I1, Type, UnknownType, element_of, list_text
from mlird.sema.context import entry_block, terminator
from mlird.text.plurals import counted


class Body(NamedTuple):
    title: str
    """How a message calls it."""
    arguments: Sequence[Type]
    returned: Sequence[Type]


StepsToBody: TypeAlias = Generator[tuple[int, str | None], None, Body]


def body_of(op: Op, index: int = 0) -> StepsToBody:
    """Checks that the region returns, and then gives it."""
    form, declared = op.form, op.form.definition.regions if op.form.definition else ()
    if form.implied is not None:
        scalar = scalar_of(form.type("inputs"))
        return Body(f"'{form.implied.name}'", [scalar] * 2, [scalar])
    if index >= len(op.regions) or not declared:
        raise Unknown
    title = f"branch {index}" if declared[0].variadic else f"its region '{declared[index].name}'"
    region = op.regions[index]
    last = terminator(entry_block(region)) if region.blocks or not region.closed else None
    if last is None:
        yield 0, f"expects {title} to end with 'stablehlo.return'"
        raise Unknown
    body = Body(title, known(entry_block(region).argument_types), known(last.form.operand_types))
    if any(isinstance(element_of(each), UnknownType) for each in (*body.arguments, *body.returned)):
        raise Unknown
    return body


def scalar_of(subject: Type) -> Type:
    return types.tensor((), element_of(subject))


def takes_count(body: Body, count: int, reason: str) -> str | None:
    wanted = f"{body.title} to take {counted(count, 'argument')}, {reason}"
    return unless(len(body.arguments) == count, f"expects {wanted}, but it takes {len(body.arguments)}")


def takes(body: Body, wanted: Sequence[Type]) -> str | None:
    if len(wanted) == len(body.arguments) and not any(map(differ, wanted, body.arguments)):
        return None
    return f"expects {body.title} to take ({list_text(wanted)}), but it takes ({list_text(body.arguments)})"


def returns_truth(body: Body) -> str | None:
    if len(body.returned) == 1 and not differ(body.returned[0], types.tensor((), I1)):
        return None
    return f"expects {body.title} to return tensor<i1>, but it returns ({list_text(body.returned)})"
