"""The kinds of hook that the verifier and the view ask for. `mlird.dialects.hooks` describes each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Final, TypeAlias

from mlird.ir.attributes import Attribute
from mlird.ir.form import Finding, Form
from mlird.ir.hooks import HookKind, Subject
from mlird.ir.tree import Op
from mlird.sema.problems import Problem

if TYPE_CHECKING:
    from mlird.sema.context import Context

FormRule: TypeAlias = Callable[[Form], str | Finding | None]
ContextRule: TypeAlias = Callable[[Op, "Context"], str | Problem | None]
Fresh: TypeAlias = Callable[[], str]
"""Gives a value name that is not in use."""
ImpliedRegion: TypeAlias = Callable[[Op, Fresh], Sequence[str]]
ImpliedAttributes: TypeAlias = Callable[[Form], Mapping[str, Attribute]]
ImpliedTerminator: TypeAlias = Callable[[Op], Sequence[str]]

UNNAMED_RESULTS: Final = "%implied.results"
"""Names the results of the op before an implied terminator that has a hook, where the text leaves them unnamed."""

FORM_RULE: Final[HookKind[FormRule]] = HookKind("rule", Subject.OP, many=True)
CONTEXT_RULE: Final[HookKind[ContextRule]] = HookKind("context rule", Subject.OP, many=True)
REFERENCE: Final[HookKind[Callable[[str], str | None]]] = HookKind("reference", Subject.DIALECT)
OWN_TERMINATOR_CHECK: Final[HookKind[bool]] = HookKind("terminator check", Subject.OP)
IMPLIED_REGION: Final[HookKind[ImpliedRegion]] = HookKind("implied region", Subject.OP)
IMPLIED_ATTRIBUTES: Final[HookKind[ImpliedAttributes]] = HookKind("implied attributes", Subject.OP)
IMPLIED_HOLDER: Final[HookKind[str]] = HookKind("implied holder", Subject.OP)
IMPLIED_TERMINATOR: Final[HookKind[ImpliedTerminator]] = HookKind("implied terminator", Subject.OP)
