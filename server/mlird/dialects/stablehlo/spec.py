"""Rules in the order and with the numbers of the specification, and the checks that many of them share.

Such a rule yields the number of each constraint (0 if it has none), with a message if it fails. It stops at the first
that fails, so each step may rely on those before it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import TypeAlias

from mlird.dialects.shared.shapes import clash, size_text, sizes_text
from mlird.dialects.stablehlo.attributes import bounds_of
from mlird.ir.attributes import UnknownAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, ShapedType, Type, UnknownType, element_of
from mlird.sema.context import Context
from mlird.sema.rules import ContextRule, FormRule
from mlird.text.plurals import counted

Steps: TypeAlias = Iterator[tuple[int, str | None]]
Sizes: TypeAlias = Sequence[int]


def numbered(steps: Callable[[Form], Steps]) -> FormRule:
    @wraps(steps)
    def rule(form: Form) -> str | None:
        return first_failure(form, steps(form))

    return rule


def numbered_in_context(steps: Callable[[Op, Context], Steps]) -> ContextRule:
    @wraps(steps)
    def rule(op: Op, context: Context) -> str | None:
        return first_failure(op.form, steps(op, context))

    return rule


def first_failure(form: Form, steps: Steps) -> str | None:
    require_known(form)
    for number, message in steps:
        if message:
            return f"{message} (C{number})" if number and form.name.startswith("stablehlo.") else message
    return None


def require_known(form: Form) -> None:
    """Later rules rely on earlier ones, so none may run where one of those could not."""
    parts = [*map(element_of, known([*form.operand_types, *form.result_types])), *form.attributes.values()]
    if any(isinstance(each, UnknownType | UnknownAttr) for each in parts):
        raise Unknown


def unless(holds: object, message: str) -> str | None:
    return None if holds else message


def shape_of(subject: Type | None) -> tuple[int, ...]:
    if not isinstance(subject, ShapedType) or subject.shape is None:
        raise Unknown
    return subject.shape


def result_of(form: Form) -> Type:
    return known(form.result_types)[0]


def optional_integers(form: Form, name: str) -> Sequence[int]:
    return form.integers(name) if name in form.attributes else ()


def is_set(form: Form, name: str) -> bool:
    """For an attribute that is false by default."""
    return name in form.attributes and bool(form.integer(name))


def one_each(name: str, found: int, rank: int, whose: str = "the operand") -> str | None:
    wanted = f"{counted(rank, 'entry', 'entries')} in '{name}', one for each dimension of {whose}"
    return unless(found == rank, f"expects {wanted}, but found {found}")


def in_rank(name: str, axes: Sizes, rank: int, whose: str = "the operand") -> str | None:
    for axis in axes:
        if not 0 <= axis < rank:
            choice = f"0 to {rank - 1}" if rank else "which has none"
            return f"expects '{name}' to name a dimension of {whose}, {choice}, but found {size_text(axis)}"
    return None


def distinct(axes: Sizes, *names: str) -> str | None:
    if len(set(axes)) == len(axes):
        return None
    repeated = next(axis for index, axis in enumerate(axes) if axis in axes[:index])
    where = " and ".join(f"'{name}'" for name in names)
    return f"expects each dimension at most once in {where}, but found {size_text(repeated)} twice"


def ascending(name: str, axes: Sizes) -> str | None:
    if list(axes) == sorted(axes):
        return None
    return f"expects '{name}' in ascending order, but found {sizes_text(axes)}"


def at_least(name: str, numbers: Sizes, least: int) -> str | None:
    if all(each >= least for each in numbers):
        return None
    return f"expects each entry of '{name}' to be at least {least}, but found {sizes_text(numbers)}"


def within(what: str, sizes: Sizes, shape: Sizes, whose: str = "the operand") -> str | None:
    for axis, (size, most) in enumerate(zip(sizes, shape, strict=True)):
        if most != DYNAMIC and size > most:
            return f"expects {what} to fit in dimension {axis} of {whose}, of size {most}, but found {size}"
    return None


def multiple(what: str, size: int, name: str, divisor: int) -> str | None:
    if DYNAMIC in (size, divisor) or (divisor and size % divisor == 0):
        return None
    return f"expects {what}, {size}, to be a multiple of {name}, {divisor}"


def equally_long(name: str, axes: Sizes, other_name: str, others: Sizes) -> str | None:
    if len(axes) == len(others):
        return None
    return (
        f"expects '{name}' and '{other_name}' to be equally long, but found {sizes_text(axes)} and {sizes_text(others)}"
    )


def paired(role: str, *sides: tuple[str, Sizes, Sizes]) -> str | None:
    """Each of the two sides is the name of a tensor, its shape, and the dimensions that go with the other's."""
    (name, shape, axes), (other_name, other_shape, other_axes) = sides
    for axis, other in zip(axes, other_axes, strict=True):
        if clash(shape[axis], other_shape[other]):
            return (
                f"expects {role} dimensions of one size, but dimension {axis} of '{name}' is {shape[axis]} "
                f"and dimension {other} of '{other_name}' is {other_shape[other]}"
            )
    return None


def shapes_clash(one: Sizes, other: Sizes) -> bool:
    return len(one) != len(other) or any(map(clash, one, other))


def has_shape(what: str, subject: Type | None, shape: Sizes, bounds: Sizes = ()) -> str | None:
    """A dynamic size fits any other that is within its bound. `bounds` are those of `shape`."""
    if not isinstance(subject, ShapedType) or subject.shape is None:
        return None
    if shapes_clash(subject.shape, shape):
        return f"expects {what} to have the shape {sizes_text(shape)}, but found {sizes_text(subject.shape)}"
    for axis, (size, bound) in enumerate(zip(shape, bounds_of(subject), strict=False)):
        if bound != DYNAMIC and size > bound:
            return f"expects dimension {axis} of {what} to hold {size} elements, but its bound is {bound}"
    for axis, (size, bound) in enumerate(zip(subject.shape, bounds, strict=False)):
        if bound != DYNAMIC and size > bound:
            return f"expects dimension {axis} of {what} to be within the bound {bound}, but found {size}"
    return None


def result_shape(form: Form, shape: Sizes, bounds: Sizes = ()) -> str | None:
    return has_shape("its result", form.result_types[0], shape, bounds)


def shaped_like(what: str, subject: Type | None, model: Type) -> str | None:
    if not isinstance(model, ShapedType) or model.shape is None:
        return None
    return has_shape(what, subject, model.shape, bounds_of(model))


def one_shape(form: Form, group: str) -> str | None:
    first, *rest = map(shape_of, form.types(group))
    for other in rest:
        if shapes_clash(first, other):
            return f"expects all its '{group}' to have one shape, but found {sizes_text(first)} and {sizes_text(other)}"
    return None


def has_element(what: str, subject: Type, element: Type) -> str | None:
    if not differ(element_of(subject), element):
        return None
    return f"expects {what} to have elements of {element}, but found {element_of(subject)}"


def same_elements(form: Form, model: str, *groups: str) -> str | None:
    element = element_of(form.type(model))
    for group in groups:
        for each in form.types(group):
            if differ(element_of(each), element):
                return f"expects '{group}' to have elements of {element}, like '{model}', but found {element_of(each)}"
    return None


def result_count(form: Form, count: int, reason: str) -> str | None:
    found = len(form.result_types)
    return unless(found == count, f"expects {counted(count, 'result')}, {reason}, but found {found}")


def not_empty(form: Form, group: str) -> str | None:
    return unless(form.count(group), f"expects at least 1 value in '{group}', but found none")
