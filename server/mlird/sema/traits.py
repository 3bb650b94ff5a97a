"""The common traits that speak only of an op's own types."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Final, TypeAlias

from mlird.ir.attributes import Attribute
from mlird.ir.definitions import Arity
from mlird.ir.equality import attributes_differ, differ
from mlird.ir.form import Form
from mlird.ir.types import (
    DYNAMIC,
    I1,
    INDEX,
    DialectType,
    FloatType,
    IntegerType,
    ShapedType,
    TensorType,
    Type,
    UnknownType,
    VectorType,
    element_of,
)

Value: TypeAlias = tuple[bool, int]
"""Whether it is a result, and its position among the results or the operands."""
Mismatch: TypeAlias = tuple[str, Value | None]
"""A message that follows the op's name, and the value to show it on."""
TraitRule: TypeAlias = Callable[[Form], Mismatch | None]

_LONGEST_SHOWN = 120
# A dialect's type may be shaped, or a float, through an interface.
_OPEN = (DialectType, UnknownType)
_CONTAINERS = frozenset({VectorType, TensorType})


def shown(subject: Type | Attribute | None) -> str:
    text = "?" if subject is None else subject.text
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def value_name(form: Form, value: Value) -> str:
    """`operand 'lhs'`, or `operand #2` if the definition has no name for it alone."""
    is_result, index = value
    noun, bounds = ("result", form.result_bounds) if is_result else ("operand", form.operand_bounds)
    if form.definition and bounds:
        for group, end in zip(
            form.definition.results if is_result else form.definition.operands, bounds[1:], strict=True
        ):
            if index < end and "#" in group.name:
                break
            if index < end:
                return (
                    f"{noun} #{index} (in '{group.name}')"
                    if group.arity is Arity.VARIADIC
                    else f"{noun} '{group.name}'"
                )
    return f"{noun} #{index}"


def _values(form: Form, with_results: bool = True) -> Iterator[tuple[Type, Value]]:
    """Those whose types are known."""
    for is_result, types in enumerate((form.operand_types, form.result_types if with_results else ())):
        for index, found in enumerate(types):
            if found is not None:
                yield found, (bool(is_result), index)


def _agree(aspect: str, clash: Callable[[Type, Type], bool], with_results: bool, form: Form) -> Mismatch | None:
    types = [*form.operand_types, *form.result_types] if with_results else form.operand_types
    if not types or types.count(types[0]) == len(types):
        return None
    models: dict[Type, Value] = {}
    for found, value in _values(form, with_results):
        if found in models:
            continue
        for model, other in models.items():
            if clash(model, found):
                whom = "operands and results" if with_results else "operands"
                ours, theirs = (
                    f"{value_name(form, other)} is {shown(model)}",
                    f"{value_name(form, value)} is {shown(found)}",
                )
                return f"expects all its {whom} to have the same {aspect}, but {ours} and {theirs}", value
        models[found] = value
    return None


def _elements_clash(left: Type, right: Type) -> bool:
    if isinstance(left, _OPEN) or isinstance(right, _OPEN):
        return False
    return differ(element_of(left), element_of(right))


def _ranks_clash(left: Type, right: Type) -> bool:
    if not (isinstance(left, ShapedType) and isinstance(right, ShapedType)):
        return False
    return left.shape is not None and right.shape is not None and len(left.shape) != len(right.shape)


def _sizes_clash(left: int, right: int) -> bool:
    return left != right and DYNAMIC not in (left, right)


def _shapes_clash(left: Type, right: Type) -> bool:
    """An unranked shape fits any, and a dynamic size any size."""
    if isinstance(left, ShapedType) and isinstance(right, ShapedType):
        return _ranks_clash(left, right) or any(map(_sizes_clash, left.shape or (), right.shape or ()))
    one_is_shaped = isinstance(left, ShapedType) or isinstance(right, ShapedType)
    return one_is_shaped and not (isinstance(left, _OPEN) or isinstance(right, _OPEN))


def _scalable_shapes_clash(left: Type, right: Type) -> bool:
    if isinstance(left, VectorType) and isinstance(right, VectorType) and any(left.scalable) != any(right.scalable):
        return True
    return _shapes_clash(left, right)


def _types_clash(left: Type, right: Type) -> bool:
    """MLIR asks only for one element type, one encoding and compatible shapes."""
    if isinstance(left, _OPEN) or isinstance(right, _OPEN):
        return not any(map(_may_be_shaped, (left, right))) and differ(left, right)
    if isinstance(left, TensorType) and isinstance(right, TensorType):
        ranked = left.shape is not None and right.shape is not None
        if ranked and attributes_differ(left.encoding, right.encoding):
            return True
    return _elements_clash(left, right) or _shapes_clash(left, right)


def _may_be_shaped(subject: Type) -> bool:
    if isinstance(subject, DialectType):
        return subject.body != "" and not subject.name.startswith("llvm.")
    return isinstance(subject, (ShapedType, UnknownType))


def _elementwise(form: Form) -> Mismatch | None:
    types = [*form.operand_types, *form.result_types]
    if not types or types.count(types[0]) == len(types):
        return None
    if _CONTAINERS.isdisjoint(map(type, types)) or any(each is None or isinstance(each, _OPEN) for each in types):
        return None
    mapped = [(found, value) for found, value in _values(form) if isinstance(found, (VectorType, TensorType))]
    model, first = mapped[0]
    because = f"works element by element, and {value_name(form, first)} is {shown(model)}"
    if first[0]:
        return f"{because}, so it expects a vector or tensor operand, but found none", first
    for found, value in _values(form):
        is_mapped = isinstance(found, (VectorType, TensorType))
        if (is_mapped or value[0]) and (_container(found) != _container(model) or _scalable_shapes_clash(model, found)):
            return (
                f"{because}, so it expects {value_name(form, value)} to have that shape, but found {shown(found)}",
                value,
            )
    return None


def _container(subject: Type) -> tuple[type, bool]:
    return type(subject), isinstance(subject, ShapedType) and subject.shape is None


def _broadcast(left: Sequence[int], right: Sequence[int]) -> list[int] | None:
    sizes = []
    for one, other in zip_longest(reversed(left), reversed(right), fillvalue=1):
        if 1 not in (one, other) and _sizes_clash(one, other):
            return None
        sizes.append(max(one, other) if max(one, other) > 1 else other if one == 1 else one)
    return sizes[::-1]


def _broadcastable(form: Form) -> Mismatch | None:
    shape: list[int] | None = None
    for found, value in _values(form):
        if not isinstance(found, ShapedType) or found.shape is None:
            # A type that may have a shape which we don't know leaves the broadcast shape open.
            if isinstance(found, _OPEN):
                return None
        elif not value[0]:
            before, shape = shape or [], _broadcast(shape or [], found.shape)
            if shape is None:
                return (
                    f"cannot broadcast {value_name(form, value)}, {shown(found)}, with the shape {_text(before)}",
                    value,
                )
        elif shape is not None and None not in form.operand_types:
            # Unranked operands may add leading dimensions.
            sizes = found.shape[len(found.shape) - len(shape) :] if len(found.shape) > len(shape) else found.shape
            if len(sizes) != len(shape) or any(map(_sizes_clash, shape, sizes)):
                wanted = f"the broadcast shape of its operands, {_text(shape)}"
                return f"expects {value_name(form, value)} to have {wanted}, but found {shown(found)}", value
    return None


def _text(shape: Sequence[int]) -> str:
    return f"[{', '.join('?' if size == DYNAMIC else str(size) for size in shape)}]"


def _made_of(noun: str, admits: Callable[[Type], bool], of_results: bool, form: Form) -> Mismatch | None:
    for found, value in _values(form):
        scalar = found.element if isinstance(found, (VectorType, TensorType)) else found
        if value[0] == of_results and not isinstance(scalar, _OPEN) and not admits(scalar):
            wanted = f"{noun}, or a vector or tensor of that"
            return f"expects {value_name(form, value)} to be {wanted}, but found {shown(found)}", value
    return None


def _is_float(subject: Type) -> bool:
    return isinstance(subject, FloatType)


def _is_signless(subject: Type) -> bool:
    return subject is INDEX or (isinstance(subject, IntegerType) and not subject.signedness)


TRAIT_RULES: Final[dict[str, TraitRule]] = {
    "SameTypeOperands": partial(_agree, "type", differ, False),
    "SameOperandsAndResultType": partial(_agree, "type", _types_clash, True),
    "SameOperandsElementType": partial(_agree, "element type", _elements_clash, False),
    "SameOperandsAndResultElementType": partial(_agree, "element type", _elements_clash, True),
    "SameOperandsShape": partial(_agree, "shape", _scalable_shapes_clash, False),
    "SameOperandsAndResultShape": partial(_agree, "shape", _scalable_shapes_clash, True),
    "SameOperandsAndResultRank": partial(_agree, "rank", _ranks_clash, True),
    "Elementwise": _elementwise,
    "ResultsBroadcastableShape": _broadcastable,
    "ResultsAreBoolLike": partial(_made_of, "i1", lambda scalar: scalar is I1, True),
    "ResultsAreFloatLike": partial(_made_of, "a float", _is_float, True),
    "ResultsAreSignlessIntegerLike": partial(_made_of, "a signless integer or index", _is_signless, True),
    "OperandsAreFloatLike": partial(_made_of, "a float", _is_float, False),
    "OperandsAreSignlessIntegerLike": partial(_made_of, "a signless integer or index", _is_signless, False),
}
"""In the order in which they are checked."""
