"""The kinds of hook that read an op. `mlird.dialects.hooks` describes each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, TypeAlias

from mlird.ir.definitions import OpDef
from mlird.ir.form import Form
from mlird.ir.hooks import HookKind, Subject
from mlird.ir.types import Type
from mlird.syntax.op_parser import OpParser

OpSyntax: TypeAlias = Callable[[OpParser], None]
FamilySyntax: TypeAlias = Callable[[OpDef], OpSyntax | None]
Directive: TypeAlias = Callable[..., bool | None]
Inference: TypeAlias = Callable[[Form], Sequence[Type | None] | None]

OP_SYNTAX: Final[HookKind[OpSyntax]] = HookKind("syntax", Subject.OP)
MARKS: Final[HookKind[OpSyntax]] = HookKind("marks", Subject.OP)
FAMILY_SYNTAX: Final[HookKind[FamilySyntax]] = HookKind("family syntax", Subject.DIALECT)
DIRECTIVE: Final[HookKind[Directive]] = HookKind("directive", Subject.DIRECTIVE)
INFERENCE: Final[HookKind[Inference]] = HookKind("inference", Subject.OP)
