"""What dialects say in hovers, beyond their definitions. Each answer is Markdown, or None."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from mlird.ir.attributes import Attribute, DialectAttr
from mlird.ir.form import Unknown
from mlird.ir.hooks import HookKind, Subject
from mlird.ir.registry import Registry
from mlird.ir.tree import Op, Tree, Value
from mlird.ir.types import DialectType, TensorType, Type
from mlird.sema.checker import fits_definition
from mlird.sema.context import Context
from mlird.text.markdown import paragraphs

OpExplanation: TypeAlias = Callable[[Op, Context], str | None]
AttributeExplanation: TypeAlias = Callable[[DialectAttr, TensorType | None], str | None]
TypeExplanation: TypeAlias = Callable[[DialectType], str | None]
ValueExplanation: TypeAlias = Callable[[Value, Context], str | None]

OP_EXPLANATION: Final[HookKind[OpExplanation]] = HookKind("explanation", Subject.OP)
ATTRIBUTE_EXPLANATION: Final[HookKind[AttributeExplanation]] = HookKind("explanation", Subject.ATTRIBUTE)
TYPE_EXPLANATION: Final[HookKind[TypeExplanation]] = HookKind("explanation", Subject.TYPE)
VALUE_EXPLANATION: Final[HookKind[ValueExplanation]] = HookKind("explanation of values", Subject.DIALECT)


def explain_op(op: Op, tree: Tree) -> str | None:
    explain = op.form.definition.hooks.one(OP_EXPLANATION) if op.form.definition else None
    return _asked(explain, op, Context(tree)) if explain and fits_definition(op.form) else None


def explain_attribute(attribute: Attribute | None, registry: Registry, tensor: TensorType | None = None) -> str | None:
    definition = registry.attribute(attribute.name) if isinstance(attribute, DialectAttr) else None
    explain = definition.hooks.one(ATTRIBUTE_EXPLANATION) if definition else None
    return _asked(explain, attribute, tensor) if explain else None


def explain_type(subject: Type | None, registry: Registry) -> str | None:
    definition = registry.type(subject.name) if isinstance(subject, DialectType) else None
    if explain := definition.hooks.one(TYPE_EXPLANATION) if definition else None:
        return _asked(explain, subject)
    return explain_attribute(subject.encoding, registry, subject) if isinstance(subject, TensorType) else None


def explain_value(value: Value, tree: Tree, registry: Registry) -> str:
    # A dialect that the file never names has nothing to say about it.
    tables = [dialect.hooks.of(Subject.DIALECT, "") for dialect in registry.loaded()]
    explains = [hook.value for hooks in tables for hook in hooks if hook.kind is VALUE_EXPLANATION]
    return paragraphs(*(_asked(explain, value, Context(tree)) for explain in explains))


def _asked(explain: Callable[..., str | None], *arguments: object) -> str | None:
    try:
        return explain(*arguments)
    except Unknown:
        return None
