"""What follows from the permutation map of a transfer."""

from __future__ import annotations

from mlird.ir import types
from mlird.ir.affine import AffineMap, Dim
from mlird.ir.types import I1, ShapedType, VectorType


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
    if not order:
        return types.vector([1], I1)
    return types.vector([vector.shape[n] for _, n in order], I1, [vector.scalable[n] for _, n in order])
