"""Where dialect modules register what MLIR verifies in C++.

A rule runs only on an op that was read by its real syntax and fits its definition. It returns None if all is well, and
raises `Unknown` (as the accessors of `Form` and `Context` do) if it can't know. Its message continues the op's name:
`expects 2 indices, but found 1`. Only the first failing rule of an op is shown.

A key is the name of an op, or of a trait or interface for a whole family.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from mlird.ir.definitions import OpDef
from mlird.ir.form import Finding, Form
from mlird.ir.tree import Op
from mlird.sema.problems import Problem

if TYPE_CHECKING:
    from mlird.sema.context import Context

FormRule: TypeAlias = Callable[[Form], str | Finding | None]
ContextRule: TypeAlias = Callable[[Op, "Context"], str | Problem | None]
_R = TypeVar("_R")

FORM_RULES: dict[str, list[FormRule]] = {}
CONTEXT_RULES: dict[str, list[ContextRule]] = {}
CHECKS_OWN_TERMINATOR: set[str] = set()
"""Ops with a rule of their own for how their blocks must end."""


def rule(*keys: str) -> Callable[[FormRule], FormRule]:
    """A rule about the op's own types and attributes. It runs once for all ops that share the form."""
    return _registering(FORM_RULES, keys)


def context_rule(*keys: str) -> Callable[[ContextRule], ContextRule]:
    """A rule that looks beyond the op's form.

    It runs again whenever one of these changes, and may depend on nothing else: the op; anything inside it (but keep
    that cheap, for it runs at each edit there); the forms and block arguments of the ops around it; and what it
    asked the `Context` for. So a rule about siblings or users belongs to their parent.
    """
    return _registering(CONTEXT_RULES, keys)


def rules_for(table: dict[str, list[_R]], definition: OpDef) -> list[_R]:
    keys = [*sorted(definition.traits), definition.name] if definition.bundled else sorted(definition.traits)
    return [each for key in keys for each in table.get(key, ())]


def _registering(table: dict[str, list[_R]], keys: tuple[str, ...]) -> Callable[[_R], _R]:
    def register(function: _R) -> _R:
        for key in keys:
            table.setdefault(key, []).append(function)
        return function

    return register
