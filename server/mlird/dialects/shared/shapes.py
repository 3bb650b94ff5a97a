"""What ops on tensors, memrefs and vectors ask of their shapes. Each function gives a rule's message, or None."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir.affine import AffineMap
from mlird.ir.attributes import AffineMapAttr, ArrayAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.types import DYNAMIC, ComplexType, FloatType, IntegerType, ShapedType, Type
from mlird.text.plurals import counted


def size_text(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


def sizes_text(sizes: Sequence[int]) -> str:
    return f"[{', '.join(map(size_text, sizes))}]"


def times(left: int, right: int) -> int:
    if left == 0 or right == 0:
        return 0
    return DYNAMIC if DYNAMIC in (left, right) else left * right


def plus(left: int, right: int) -> int:
    return DYNAMIC if DYNAMIC in (left, right) else left + right


def clash(left: int, right: int) -> bool:
    """Whether two sizes, offsets or strides are both static and not the same."""
    return left != right and left != DYNAMIC and right != DYNAMIC


def bit_width(scalar: Type) -> int:
    """Raises `Unknown` where the width depends on the target."""
    if isinstance(scalar, IntegerType | FloatType):
        return scalar.width
    if isinstance(scalar, ComplexType):
        return 2 * bit_width(scalar.element)
    raise Unknown


def check_indices(subject: Type | None, found: int) -> str | None:
    if not isinstance(subject, ShapedType) or subject.shape is None or len(subject.shape) == found:
        return None
    wanted = counted(len(subject.shape), "index", "indices")
    return f"expects {wanted}, one for each dimension of {subject}, but found {found}"


def check_dynamic_sizes(subject: ShapedType, found: int) -> str | None:
    if subject.shape is None or subject.shape.count(DYNAMIC) == found:
        return None
    wanted = counted(subject.shape.count(DYNAMIC), "size operand")
    return f"expects {wanted}, one for each '?' in the shape of {subject}, but found {found}"


def check_elements(one: ShapedType, other: ShapedType) -> str | None:
    return f"expects {one} and {other} to have the same element type" if differ(one.element, other.element) else None


def check_compatible_shapes(one: ShapedType, other: ShapedType) -> str | None:
    """The shapes may differ only where one of them is not known until run time."""
    if one.shape is None or other.shape is None or one.shape == other.shape:
        return None
    if len(one.shape) != len(other.shape):
        return f"expects {one} and {other} to have the same rank"
    for dimension, (ours, theirs) in enumerate(zip(one.shape, other.shape, strict=True)):
        if clash(ours, theirs):
            return f"expects {one} and {other} to agree in dimension {dimension}, but found {ours} and {theirs}"
    return None


def check_mixed_list(form: Form, constants: str, values: str, length: int, noun: str) -> str | None:
    """A list of constants in which each `DYNAMIC` stands for one of the operands `values`."""
    entries = form.integers(constants)
    if len(entries) != length:
        return f"expects {counted(length, noun)}, but found {len(entries)}"
    if entries.count(DYNAMIC) != form.count(values):
        wanted = counted(entries.count(DYNAMIC), "operand")
        return f"expects {wanted} for the dynamic entries of '{constants}', but found {form.count(values)}"
    return None


def check_result(form: Form, wanted: Type) -> str | None:
    found = form.result_types[0]
    return f"expects its result to have type {wanted}, but found {found}" if differ(found, wanted) else None


def written_maps(form: Form, name: str = "indexing_maps") -> list[AffineMap]:
    elements = form.attribute(name, ArrayAttr).elements
    maps = [each.value for each in elements if isinstance(each, AffineMapAttr)]
    if len(maps) != len(elements):
        raise Unknown
    return maps
