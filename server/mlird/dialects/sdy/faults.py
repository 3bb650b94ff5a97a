"""How Shardy's rules fail. Their checks nest deeply, so the first that fails raises."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar

from mlird.dialects.sdy.attributes import held
from mlird.dialects.sdy.model import Axis
from mlird.ir.attributes import Attribute, DialectAttr, UnknownAttr
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.sema.annotations import Annotation
from mlird.sema.checker import reference_of
from mlird.sema.context import Context
from mlird.sema.problems import Note, Problem
from mlird.sema.traits import shown

_S = TypeVar("_S", Op, Annotation)


class Fault(Exception):
    """Its message continues the op's name. It is shown on the axis, if the op's own text has that."""

    def __init__(
        self, message: str, axis: Axis | None = None, notes: Sequence[Note] = (), suggestion: str | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.axis, self.notes, self.suggestion = message, axis, notes, suggestion


class Found(Exception):
    """Carries a problem that is worded already."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def raising(check: Callable[[_S, Context], None]) -> Callable[[_S, Context], Problem | None]:
    """Makes a rule of a check that raises."""

    @wraps(check)
    def rule(subject: _S, context: Context) -> Problem | None:
        try:
            check(subject, context)
        except Found as found:
            return found.problem
        except Fault as fault:
            return _problem(subject if isinstance(subject, Op) else subject.op, fault)
        return None

    return rule


def _problem(op: Op, fault: Fault) -> Problem:
    mark = fault.axis.mark if fault.axis and fault.axis.mark in op.form.marks else None
    message, definition = f"'{op.name}' {fault.message}", op.form.definition
    if definition and definition.dialect == "sdy":
        message += f"; see {reference_of(definition)}"
    return Problem("op-rule", message, op, mark, fault.notes, suggestion=fault.suggestion if mark else None)


@contextmanager
def reported_elsewhere() -> Iterator[None]:
    """For a look at what another op answers for: if that is wrong, nothing follows from it."""
    try:
        yield
    except (Fault, Found):
        raise Unknown from None


def require(holds: object, message: str, axis: Axis | None = None) -> None:
    if not holds:
        raise Fault(message, axis)


def held_as(value: Attribute, mnemonic: str, what: str) -> Any:
    """What an attribute says, which must be of this kind."""
    name = f"sdy.{mnemonic}"
    if not isinstance(value, UnknownAttr) and not (isinstance(value, DialectAttr) and value.name == name):
        raise Fault(f"expects {what} to be a #{name}, but found {shown(value)}")
    return held(value, mnemonic)
