"""Which types may stand for each other: equal ones, but for dynamic sizes, sparsity and quantization scales."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.quant import Quantization, quantization_of
from mlird.dialects.stablehlo.spec import shaped_like
from mlird.ir.equality import differ
from mlird.ir.types import DialectType, ShapedType, Type, element_of, list_text


def quantized(subject: Type) -> Quantization | None:
    """That of a type or its elements. Raises `Unknown` for a quantized type that we could not read."""
    element = element_of(subject)
    return quantization_of(element) if isinstance(element, DialectType) and element.name.startswith("quant.") else None


def elements_clash(one: Type, other: Type) -> bool:
    one, other = element_of(one), element_of(other)
    if one is other:
        return False
    ours, theirs = quantized(one), quantized(other)
    if ours is None or theirs is None:
        return differ(one, other)
    return (
        ours.limits != theirs.limits
        or differ(ours.storage, theirs.storage)
        or differ(ours.expressed, theirs.expressed)
        or (ours.axis is None) != (theirs.axis is None)
    )


def compatible_element(what: str, subject: Type, model: Type) -> str | None:
    if not elements_clash(subject, model):
        return None
    return f"expects {what} to have elements of {element_of(model)}, but found {element_of(subject)}"


def compatible(what: str, subject: Type, model: Type) -> str | None:
    if subject is model:
        return None
    if isinstance(subject, ShapedType) and isinstance(model, ShapedType):
        return shaped_like(what, subject, model) or compatible_element(what, subject, model)
    return f"expects {what} to be {model}, but found {subject}" if differ(subject, model) else None


def all_compatible(what: str, found: Sequence[Type], wanted: Sequence[Type]) -> str | None:
    if len(found) == len(wanted) and not any(map(compatible, [what] * len(found), found, wanted)):
        return None
    return f"expects {what} to be ({list_text(wanted)}), but found ({list_text(found)})"
