"""The arith dialect."""

from __future__ import annotations

import re

from mlird.dialects.hooks import Hooks
from mlird.ir.attributes import ElementsAttr, StringAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.types import I1, INDEX, FloatType, IntegerType, TensorType, Type, VectorType, element_of
from mlird.syntax.op_parser import OpParser
from mlird.text.regex import regex

hooks = Hooks()

_EXTENSIONS = ("arith.extsi", "arith.extui", "arith.extf")
_TRUNCATIONS = ("arith.trunci", "arith.truncf")
_INDEX_CASTS = ("arith.index_cast", "arith.index_castui")
_CONVERSIONS = ("arith.sitofp", "arith.uitofp", "arith.fptosi", "arith.fptoui", "arith.bitcast")
_DECIMALS = regex(r"[-0-9.\s,\[\]]*")


@hooks.syntax("arith.select")
def select(p: OpParser) -> None:
    """`%condition, %a, %b {...} : type`, with the condition's type before that unless it is `i1`."""
    for group in ("condition", "true_value", "false_value"):
        if p.uses:
            p.expect(",")
        p.add(group, [p.operand()])
    p.attr_dict()
    first = p.colon_type()
    condition, result = (first, p.type()) if p.accept(",") else (I1, first)
    p.typed.update(condition=[condition], true_value=[result], false_value=[result], result=[result])


@hooks.rule("arith.constant")
def constant_is_numeric(form: Form) -> str | None:
    result, value = form.result_types[0], form.attributes.get("value")
    if isinstance(result, IntegerType) and result.signedness:
        return f"expects a signless integer type such as i{result.width}, but found {result}"
    if isinstance(value, StringAttr):
        return "expects an integer, a float or a literal of elements, but found a string"
    if isinstance(result, VectorType) and any(result.scalable) and isinstance(value, ElementsAttr):
        literal = value.literal or ""
        numbers = re.findall(r"-?\d+\.?\d*", literal) if _DECIMALS.fullmatch(literal) else ()
        if len(set(map(float, numbers))) > 1 or ("true" in literal and "false" in literal):
            return "expects one value for all elements of a scalable vector, but found several"
    return None


def width_of(scalar: Type) -> int:
    """The bits in an integer or a float."""
    if not isinstance(scalar, IntegerType | FloatType):
        raise Unknown
    return scalar.width


def _cast_elements(form: Form) -> tuple[Type, Type]:
    source, target = known([form.operand_types[0], form.result_types[0]])
    source, target = known([element_of(source), element_of(target)])
    return source, target


@hooks.rule(*_EXTENSIONS, "arith.scaling_extf")
def result_is_wider(form: Form) -> str | None:
    source, target = _cast_elements(form)
    return None if width_of(target) > width_of(source) else f"expects a result wider than {source}, but found {target}"


@hooks.rule(*_TRUNCATIONS, "arith.scaling_truncf")
def result_is_narrower(form: Form) -> str | None:
    source, target = _cast_elements(form)
    if width_of(target) < width_of(source):
        return None
    return f"expects a result narrower than {source}, but found {target}"


@hooks.rule("arith.bitcast")
def width_is_kept(form: Form) -> str | None:
    source, target = _cast_elements(form)
    if width_of(target) == width_of(source):
        return None
    return f"expects a result of {width_of(source)} bits, like {source}, but found {target}"


@hooks.rule(*_INDEX_CASTS)
def one_side_is_index(form: Form) -> str | None:
    source, target = _cast_elements(form)
    if (source is INDEX) != (target is INDEX):
        return None
    return f"expects to cast between index and an integer type, but found {source} to {target}"


@hooks.rule(*_EXTENSIONS, *_TRUNCATIONS, *_INDEX_CASTS, *_CONVERSIONS)
def encoding_is_kept(form: Form) -> str | None:
    source, target = form.type_as("in", TensorType), form.type_as("out", TensorType)
    if source.shape is None or target.shape is None or not attributes_differ(source.encoding, target.encoding):
        return None
    return f"expects its result to have the encoding of {source}, but found {target}"
