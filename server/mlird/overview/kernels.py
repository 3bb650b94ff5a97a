"""Ops that run a scalar body at each point of their tensors: linalg's, and StableHLO's reductions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from mlird.dialects.linalg.indexing import indexing_maps, loop_count
from mlird.dialects.linalg.operands import output_start
from mlird.ir.affine import Dim
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op, Value
from mlird.ir.types import DYNAMIC, VectorType
from mlird.overview.costs import Cost, multiply_adds
from mlird.overview.sizes import at, elements, product, shape_of
from mlird.view.operations import View

_ONLY_MOVING: Final = ("linalg.broadcast", "linalg.copy", "linalg.fill", "linalg.transpose")
_MULTIPLICATIONS: Final = {"arith.addf": "arith.mulf", "arith.addi": "arith.muli", "complex.add": "complex.mul"}
_POINTS: Final[dict[str, Callable[[Form], int]]] = {
    "linalg.map": lambda form: elements(at(form.operand_types, -1)),
    "linalg.elementwise": lambda form: elements(at(form.operand_types, -1)),
    "linalg.reduce": lambda form: elements(at(form.operand_types, 0)),
    "stablehlo.map": lambda form: elements(at(form.result_types, 0)),
    "stablehlo.reduce": lambda form: elements(at(form.operand_types, 0)),
    "stablehlo.scatter": lambda form: elements(at(form.operand_types, -1)),
    "stablehlo.reduce_window": lambda form: (
        elements(at(form.result_types, 0)) * product(form.integers("window_dimensions"))
    ),
}


def is_kernel(form: Form) -> bool:
    return form.name in _POINTS or (form.has_trait("LinalgOp") and form.name not in _ONLY_MOVING)


def kernel_cost(view: View, op: Op, body_cost: Callable[[], Cost]) -> Cost:
    """Raises `Unknown` if it can't tell."""
    form = op.form
    if form.name.startswith("linalg.") and _is_named_product(form):
        return multiply_adds(_iterations(form), at(form.operand_types, 0))
    body = body_cost()
    if form.name == "linalg.generic" and (addition := _accumulated_product(view, op)):
        total = at(addition.form.result_types, 0)
        each = multiply_adds(elements(total), total)
        body = each + Cost(0, body.other_flops - each.flops * (addition.name == "arith.addf"))
    return body * _POINTS.get(form.name, _iterations)(form) if body else body


def _is_named_product(form: Form) -> bool:
    is_convolution = form.has_trait("ConvolutionOpInterface") and "pooling" not in form.name
    return is_convolution or form.has_trait("ContractionOpInterface") or "quantized" in form.name


def _iterations(form: Form) -> int:
    sizes = dict.fromkeys(range(loop_count(form)), DYNAMIC)
    for each, operand in zip(indexing_maps(form), form.operand_types, strict=False):
        # A vector is a scalar to the loops.
        for expr, size in zip(each.results, () if isinstance(operand, VectorType) else shape_of(operand), strict=False):
            if isinstance(expr, Dim) and size != DYNAMIC:
                sizes[expr.position] = size
    return product(list(sizes.values()))


def _accumulated_product(view: View, op: Op) -> Op | None:
    """The addition, if the op sums the products of two inputs over some loop."""
    form, block = op.form, at(at(op.regions, 0).blocks, 0)
    if output_start(form) < 2 or len(at(indexing_maps(form), -1).results) >= loop_count(form):
        return None
    yielded = view.operands(at(block.ops, -1))
    addition = yielded[0].defining_op if len(yielded) == 1 and yielded[0] else None
    if addition is None or addition.name not in _MULTIPLICATIONS or addition.block is not block:
        return None
    terms = [each for each in view.operands(addition) if each and each.owner is not at(block.arguments, -1)]
    if len(terms) != 1:
        return None
    factor = _uncast(view, terms[0]).defining_op
    if factor is None or factor.name != _MULTIPLICATIONS[addition.name] or factor.block is not block:
        return None
    return addition if len(set(view.operands(factor))) == 2 else None


def _uncast(view: View, value: Value) -> Value:
    op = value.defining_op
    if op is None or not op.name.startswith("arith.ext"):
        return value
    if (source := at(view.operands(op), 0)) is None:
        raise Unknown
    return source
