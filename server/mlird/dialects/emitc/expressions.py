"""The rules of emitc's operators, constants and variables."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlird.dialects.emitc.types import POINTER_WIDE, array_shape, inside, is_integer_like, is_scalar
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.types import is_a
from mlird.ir.attributes import (
    ArrayAttr,
    Attribute,
    DialectAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    TypeAttr,
    UnknownAttr,
    type_of,
)
from mlird.ir.equality import differ
from mlird.ir.form import Form, known
from mlird.ir.types import INDEX, IntegerType, Type
from mlird.text.plurals import counted
from mlird.text.regex import regex

hooks = Hooks()

_BRACE = regex(r"\{.?", re.DOTALL)


def is_opaque(value: Attribute | None) -> bool:
    """Whether it is C text, or might be."""
    return isinstance(value, UnknownAttr) or (isinstance(value, DialectAttr) and value.name == "emitc.opaque")


def _is_offset(subject: Type) -> bool:
    return isinstance(subject, IntegerType) or is_a(subject, "emitc.opaque")


@hooks.rule("emitc.add")
def pointer_takes_an_offset(form: Form) -> str | None:
    left, right = known(form.operand_types)
    for pointer, other in ((left, right), (right, left)):
        if is_a(pointer, "emitc.ptr") and not _is_offset(other):
            return f"expects an integer or an opaque value to add to a pointer, but found {other}"
    return None


@hooks.rule("emitc.sub")
def pointers_have_a_distance(form: Form) -> str | None:
    left, right, result = known([*form.operand_types, *form.result_types])
    if not is_a(right, "emitc.ptr"):
        fits = not is_a(left, "emitc.ptr") or _is_offset(right)
        return None if fits else f"expects an integer, an opaque value or a pointer after a pointer, but found {right}"
    if not is_a(left, "emitc.ptr"):
        return f"expects a pointer to subtract a pointer from, but found {left}"
    if _is_offset(result) or is_a(result, "emitc.ptrdiff_t"):
        return None
    return f"expects an integer, !emitc.ptrdiff_t or opaque type for the distance of pointers, but found {result}"


@hooks.rule("emitc.apply")
def operator_fits_operand(form: Form) -> str | None:
    operator = form.attribute("applicableOperator", StringAttr)
    if operator.value not in ("&", "*"):
        return f'expects the operator "&" or "*", but found {operator.text}'
    wanted = {"operand": "lvalue", "result": "ptr"} if operator.value == "&" else {"operand": "ptr"}
    for group, mnemonic in wanted.items():
        if not is_a(form.type(group), f"emitc.{mnemonic}"):
            return f"expects the {group} of {operator.text} to be an !emitc.{mnemonic}, but found {form.type(group)}"
    return None


@hooks.rule("emitc.cast")
def cast_exists_in_c(form: Form) -> str | None:
    source, target = form.type("source"), form.type("dest")
    decays = is_a(source, "emitc.array") and len(array_shape(source)) == 1 and is_a(target, "emitc.ptr")
    if decays and not differ(inside(source), inside(target)):
        return None
    if is_scalar(source) and is_scalar(target):
        return None
    return f"expects a cast between scalars, or from a 1-D array to a pointer into it, but found {source} to {target}"


@hooks.rule("emitc.call_opaque")
def opaque_call_can_be_written(form: Form) -> str | None:
    if not form.attribute("callee", StringAttr).value:
        return "expects the name of a function, but found an empty string"
    arguments, templates = (form.attributes.get(name) for name in ("args", "template_args"))
    for each in arguments.elements if isinstance(arguments, ArrayAttr) else ():
        if isinstance(each, IntegerAttr) and each.type is INDEX and not 0 <= each.value < len(form.operands):
            operands = counted(len(form.operands), "operand")
            return f"expects an index in 'args' to pick one of {operands}, but found {each.value}"
        if isinstance(each, ArrayAttr):
            return f"expects no array in 'args', but found {each.text}"
    for each in templates.elements if isinstance(templates, ArrayAttr) else ():
        if not (isinstance(each, TypeAttr | IntegerAttr | FloatAttr) or is_opaque(each)):
            return f"expects a type, a number or an #emitc.opaque as a template argument, but found {each.text}"
    return check_no_array_result(form.result_types)


def check_no_array_result(results: Sequence[Type | None]) -> str | None:
    array = next((each for each in results if is_a(each, "emitc.array")), None)
    return f"expects no array as a result, since C can't return one, but found {array}" if array else None


@hooks.rule("emitc.constant", "emitc.variable")
def value_has_result_type(form: Form) -> str | None:
    value, (result,) = form.attributes.get("value"), known(form.result_types)
    if isinstance(value, StringAttr):
        return f"expects C text to be written #emitc.opaque<{value.text}>, but found a plain string"
    if isinstance(value, DialectAttr) and form.name == "emitc.constant" and value.parameters == {"value": ""}:
        return "expects a value, but found an empty #emitc.opaque"
    expected, found = inside(result) if is_a(result, "emitc.lvalue") else result, type_of(value)
    if is_opaque(value) or not differ(expected, found) or (found is INDEX and is_a(expected, *POINTER_WIDE)):
        return None
    return f"expects a value of type {expected}, or an #emitc.opaque, but found one of type {found}"


@hooks.rule("emitc.literal")
def literal_is_not_empty(form: Form) -> str | None:
    return None if form.attribute("value", StringAttr).value else "expects C text, but found an empty string"


@hooks.rule("emitc.subscript")
def subscript_gives_element(form: Form) -> str | None:
    subject, indices = form.type("value"), form.types("indices")
    if not is_a(subject, "emitc.array", "emitc.ptr"):
        return None
    rank = len(array_shape(subject)) if is_a(subject, "emitc.array") else 1
    if len(indices) != rank:
        return f"expects {counted(rank, 'index', 'indices')} for {subject}, but found {len(indices)}"
    for index in indices:
        if not is_integer_like(index):
            return f"expects each index to be an integer or an opaque value, but found {index}"
    expected, found = inside(subject), form.type("result")
    return (
        f"expects a result of !emitc.lvalue<{expected}>, but found {found}" if differ(expected, inside(found)) else None
    )


@hooks.rule("emitc.verbatim")
def placeholders_match_arguments(form: Form) -> str | None:
    if not form.operands:
        return None
    braces = _BRACE.findall(form.attribute("value", StringAttr).value)
    if stray := next((each for each in braces if each not in ("{}", "{{", "{")), None):
        return f"expects '{{}}' for an argument or '{{{{' for a brace, but found '{stray}'"
    if braces.count("{}") == len(form.operands):
        return None
    return f"expects {counted(braces.count('{}'), 'argument')}, one for each '{{}}', but found {len(form.operands)}"
