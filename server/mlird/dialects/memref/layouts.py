"""The strides and offsets that the layouts of memrefs stand for."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.shared.shapes import check_elements, size_text, times
from mlird.ir.affine import AffineMap, Binary, Expr, evaluate
from mlird.ir.attributes import AffineMapAttr, DialectAttr, StridedAttr, UnknownAttr
from mlird.ir.equality import attributes_differ
from mlird.ir.form import Unknown
from mlird.ir.types import DYNAMIC, MemRefType


def strided(memref: MemRefType) -> StridedAttr:
    """The layout as strides. Raises `Unknown` if it may not have any."""
    layout, shape = memref.layout, memref.shape
    if isinstance(layout, StridedAttr) and len(layout.strides) == len(shape or ()):
        return layout
    if isinstance(layout, AffineMapAttr) and layout.value.dims == len(shape or ()):
        return _linear(layout.value)
    if shape is None or 0 in shape or not has_identity_layout(memref):
        raise Unknown
    return StridedAttr(contiguous(shape, 1))


def contiguous(shape: Sequence[int], innermost: int) -> tuple[int, ...]:
    strides = []
    for size in reversed(shape):
        strides.append(innermost)
        innermost = times(innermost, size)
    return tuple(reversed(strides))


def has_identity_layout(memref: MemRefType) -> bool:
    if isinstance(memref.layout, UnknownAttr) or (memref.layout is None and _may_be_layout(memref)):
        raise Unknown
    # As a map, `strided<[1]>` is `(d0) -> (d0)`. Strides of a higher rank are a map with one result, so they never are.
    return memref.layout is None or memref.layout == StridedAttr((1,))


def is_plainly_not_strided(memref: MemRefType) -> bool:
    layout = memref.layout
    if not isinstance(layout, AffineMapAttr):
        return False
    return len(layout.value.results) > 1 if _is_simple(layout.value) else _has_uneven_steps(layout.value)


def _has_uneven_steps(layout: AffineMap) -> bool:
    """MLIR may simplify a division away, but not one that shows in the values."""
    symbols = [7] * layout.symbols
    for expr in layout.results:
        first, second, far = (evaluate(expr, [step] * layout.dims, symbols) or 0 for step in (0, 1, 1009))
        if far - first != 1009 * (second - first):
            return True
    return False


def check_last_stride(memref: MemRefType) -> str | None:
    if is_plainly_not_strided(memref):
        return f"expects a memref whose layout has strides, but found {memref}"
    last = 1 if memref.layout is None else (strided(memref).strides or (1,))[-1]
    return None if last == 1 else f"expects the last stride of {memref} to be 1, but found {size_text(last)}"


def check_spaces(one: MemRefType, other: MemRefType) -> str | None:
    if any(each.layout is None and _may_be_layout(each) for each in (one, other)):
        return None
    if attributes_differ(one.space, other.space):
        return f"expects {one} and {other} to be in the same memory space"
    return None


def check_same_storage(one: MemRefType, other: MemRefType) -> str | None:
    return check_elements(one, other) or check_spaces(one, other)


def _may_be_layout(memref: MemRefType) -> bool:
    """A lone attribute is held as the memory space, but a dialect that we don't know may mean it as the layout."""
    space = memref.space
    return isinstance(space, UnknownAttr) or (isinstance(space, DialectAttr) and space.parameters is None)


def _is_simple(layout: AffineMap) -> bool:
    return all(map(_is_polynomial, layout.results))


def _is_polynomial(expr: Expr) -> bool:
    if not isinstance(expr, Binary):
        return True
    return expr.operator in "+*" and _is_polynomial(expr.left) and _is_polynomial(expr.right)


def _linear(layout: AffineMap) -> StridedAttr:
    """A coefficient is dynamic if it changes with the symbols."""
    if len(layout.results) != 1 or not _is_simple(layout):
        raise Unknown

    def coefficients(seed: int) -> list[int]:
        symbols = [seed * (n + 1) ** 3 + 1 for n in range(layout.symbols)]
        points = [[int(n == unit) for n in range(layout.dims)] for unit in range(-1, layout.dims)]
        offset, *values = (evaluate(layout.results[0], point, symbols) or 0 for point in points)
        return [offset, *(value - offset for value in values)]

    pairs = zip(coefficients(101), coefficients(1009), strict=True)
    offset, *strides = (one if one == other else DYNAMIC for one, other in pairs)
    return StridedAttr(tuple(strides), offset)
