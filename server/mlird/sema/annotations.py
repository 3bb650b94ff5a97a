"""Runs a dialect's rules for the attributes that it puts on any op, parameter or result, such as `sdy.sharding`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Final, NamedTuple, TypeAlias

from mlird.ir.attributes import ArrayAttr, Attribute, DictionaryAttr, TypeAttr
from mlird.ir.form import MarkKind, Unknown
from mlird.ir.hooks import HookKind, Subject
from mlird.ir.tree import Op
from mlird.ir.types import FunctionType, Type
from mlird.sema.context import Context
from mlird.sema.problems import Problem


class Annotation(NamedTuple):
    op: Op
    key: str
    value: Attribute
    part: str | None = None
    """As in `parameter #0`, if it stands on a parameter or a result of a function."""
    type: Type | None = None
    """Of that part."""


AnnotationRule: TypeAlias = Callable[[Annotation, Context], str | Problem | None]

ANNOTATION_RULE: Final[HookKind[AnnotationRule]] = HookKind("annotation rule", Subject.ANNOTATION)


def annotations_of(op: Op) -> Iterator[tuple[Annotation, AnnotationRule]]:
    """Those that have a rule. The parser marks their names, so no dialect is looked up here."""
    form = op.form
    rules = {mark.value.key: mark.value.value for mark in form.marks if mark.kind is MarkKind.ANNOTATION}
    yield from ((Annotation(op, key, value), rules[key]) for key, value in form.attributes.items() if key in rules)
    signature = form.attributes.get("function_type")
    if not form.has_trait("FunctionOpInterface") or not isinstance(signature, TypeAttr):
        return
    if not isinstance(function := signature.value, FunctionType):
        return
    for name, noun, types in (("arg_attrs", "parameter", function.inputs), ("res_attrs", "result", function.results)):
        listed = form.attributes.get(name)
        dictionaries = listed.elements if isinstance(listed, ArrayAttr) else ()
        for index, (each, subject) in enumerate(zip(dictionaries, types, strict=False)):
            for key, value in each.entries.items() if isinstance(each, DictionaryAttr) else ():
                if key in rules:
                    yield Annotation(op, key, value, f"{noun} #{index}", subject), rules[key]


def check_annotations(op: Op, context: Context) -> str | Problem | None:
    """A context rule for any op."""
    for annotation, rule in annotations_of(op):
        try:
            if found := rule(annotation, context):
                return found
        except Unknown:
            continue
    return None
