"""The dimensions of vectors, and what follows from the permutation map of a transfer."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.ir import types
from mlird.ir.affine import AffineMap, Dim
from mlird.ir.types import I1, ShapedType, Type, VectorType

Dimension = tuple[int, bool]
"""A size, and whether it is scalable."""


def transfer_rank(base: ShapedType, vector: VectorType) -> int:
    """How many dimensions of the vector walk over the base; the rest lie within the base's elements."""
    return len(vector.shape) - (len(base.element.shape) if isinstance(base.element, VectorType) else 0)


def minor_identity(dims: int, results: int) -> AffineMap:
    return AffineMap(dims, 0, tuple(Dim(position) for position in range(dims - results, dims)))


def transfer_mask(vector: VectorType, permutation: AffineMap) -> VectorType | None:
    """A mask has the vector's sizes in the order of the base, without broadcast ones. None for a faulty map."""
    results = permutation.results
    order = sorted((expr.position, index) for index, expr in enumerate(results) if isinstance(expr, Dim))
    if len(results) != len(vector.shape) or len(dict(order)) + results.count(0) != len(results):
        return None
    return vector_of([dimensions(vector)[index] for _, index in order] or [(1, False)], I1)


def dimensions(vector: VectorType) -> list[Dimension]:
    return list(zip(vector.shape, vector.scalable, strict=True))


def vector_of(sizes: Sequence[Dimension], element: Type) -> VectorType:
    return types.vector([size for size, _ in sizes], element, [scalable for _, scalable in sizes])


def dimension_text(dimension: Dimension) -> str:
    return f"[{dimension[0]}]" if dimension[1] else str(dimension[0])


def shuffled(first: VectorType, rows: int) -> VectorType:
    return types.vector([rows, *first.shape[1:]], first.element)
