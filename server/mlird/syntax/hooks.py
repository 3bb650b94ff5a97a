"""The kinds of hook that the parser asks for. `mlird.dialects.hooks` describes each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Final, TypeAlias

from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.definitions import OpDef
from mlird.ir.form import Form
from mlird.ir.hooks import HookKind, Subject
from mlird.ir.types import Type

if TYPE_CHECKING:
    from mlird.syntax.dialect_parser import DialectParser
    from mlird.syntax.op_parser import OpParser

OpSyntax: TypeAlias = Callable[["OpParser"], None]
FamilySyntax: TypeAlias = Callable[[OpDef], OpSyntax | None]
Directive: TypeAlias = Callable[..., bool | None]
Inference: TypeAlias = Callable[[Form], Sequence[Type | None] | None]
EncodingCheck: TypeAlias = Callable[[DialectAttr, Sequence[int], Type], str | None]

OP_SYNTAX: Final[HookKind[OpSyntax]] = HookKind("syntax", Subject.OP)
FAMILY_SYNTAX: Final[HookKind[FamilySyntax]] = HookKind("family syntax", Subject.DIALECT)
PLAIN_HEADER: Final[HookKind[bool]] = HookKind("plain header", Subject.OP)
DIRECTIVE: Final[HookKind[Directive]] = HookKind("directive", Subject.DIRECTIVE)
PARAMETER_DIRECTIVE: Final[HookKind[Directive]] = HookKind("parameter directive", Subject.DIRECTIVE)
INFERENCE: Final[HookKind[Inference]] = HookKind("inference", Subject.OP)
TYPE_SYNTAX: Final[HookKind[Callable[[DialectParser], Type]]] = HookKind("syntax", Subject.TYPE)
ATTRIBUTE_SYNTAX: Final[HookKind[Callable[[DialectParser], Attribute]]] = HookKind("syntax", Subject.ATTRIBUTE)
ENCODING_CHECK: Final[HookKind[EncodingCheck]] = HookKind("encoding check", Subject.ATTRIBUTE)
