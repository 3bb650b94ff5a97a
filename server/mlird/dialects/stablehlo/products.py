"""`dot` and `dot_general`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.stablehlo.attributes import parameters
from mlird.dialects.stablehlo.spec import (
    Sizes,
    Steps,
    distinct,
    equally_long,
    in_rank,
    numbered,
    paired,
    result_shape,
    unless,
)
from mlird.ir.attributes import ArrayAttr, Attribute, DialectAttr
from mlird.ir.form import Form
from mlird.ir.types import F32, FloatType

hooks = Hooks()

Numbers = Mapping[str, Any]

# The type of both operands and that of the sum, with the numbers of products that hardware splits one into.
_ALGORITHMS = {
    ("f16", "f16"): (1,), ("f16", "f32"): (1,), ("bf16", "bf16"): (1,), ("bf16", "f32"): (1, 3, 6, 9),
    ("tf32", "f32"): (1, 3), ("f32", "f32"): (1,), ("f64", "f64"): (1,),
}  # fmt: skip


def _precisions(form: Form) -> Sequence[Attribute]:
    return form.attribute("precision_config", ArrayAttr).elements if "precision_config" in form.attributes else ()


def precision_count(form: Form) -> str | None:
    found = len(_precisions(form))
    return unless(found <= 2, f"expects 2 precisions, one for each operand, but found {found}")


def dimensions_pair_up(form: Form, numbers: Numbers) -> Steps:
    """The first eleven constraints of `dot_general`."""
    shapes = {side: form.shape(side) for side in ("lhs", "rhs")}
    for number, role in enumerate(("batching", "contracting"), 1):
        ours, theirs = (f"{side}_{role}_dimensions" for side in shapes)
        yield number, equally_long(ours, numbers[ours], theirs, numbers[theirs])
    for index, (side, shape) in enumerate(shapes.items()):
        batching, contracting = f"{side}_batching_dimensions", f"{side}_contracting_dimensions"
        yield 3 + index, distinct(numbers[batching] + numbers[contracting], batching, contracting)
        yield 5 + 2 * index, in_rank(batching, numbers[batching], len(shape), f"'{side}'")
        yield 6 + 2 * index, in_rank(contracting, numbers[contracting], len(shape), f"'{side}'")
    for number, role in enumerate(("batching", "contracting"), 9):
        yield (
            number,
            paired(role, *((side, shape, numbers[f"{side}_{role}_dimensions"]) for side, shape in shapes.items())),
        )
    yield 11, precision_count(form)


def free_axes(form: Form, numbers: Numbers, side: str) -> list[int]:
    """The dimensions of an operand that the other has no part in."""
    shared = numbers[f"{side}_batching_dimensions"] + numbers[f"{side}_contracting_dimensions"]
    return [axis for axis in range(len(form.shape(side))) if axis not in shared]


def product_shape(form: Form, numbers: Numbers, left_out: Sizes = ()) -> list[int]:
    """`left_out` are free dimensions of `rhs` that the result lacks."""
    lhs, rhs = form.shape("lhs"), form.shape("rhs")
    batches = zip(numbers["lhs_batching_dimensions"], numbers["rhs_batching_dimensions"], strict=True)
    return [
        *(max(lhs[ours], rhs[theirs]) for ours, theirs in batches),
        *(lhs[axis] for axis in free_axes(form, numbers, "lhs")),
        *(rhs[axis] for axis in free_axes(form, numbers, "rhs") if axis not in left_out),
    ]


def dot_numbers(form: Form) -> Numbers:
    """`dot` contracts the last dimension of `lhs` with the first of `rhs`."""
    if form.name == "stablehlo.dot_general":
        return parameters(form, "dot_dimension_numbers")
    return {
        "lhs_batching_dimensions": [],
        "rhs_batching_dimensions": [],
        "lhs_contracting_dimensions": [len(form.shape("lhs")) - 1],
        "rhs_contracting_dimensions": [0],
    }


@hooks.rule("stablehlo.dot_general")
@numbered
def product_gives_result(form: Form) -> Steps:
    yield from dimensions_pair_up(form, dot_numbers(form))
    yield 12, result_shape(form, product_shape(form, dot_numbers(form)))


@hooks.rule("stablehlo.dot")
@numbered
def multiplies_vectors_or_matrices(form: Form) -> Steps:
    for side in ("lhs", "rhs"):
        shape = form.shape(side)
        yield 0, unless(len(shape) in (1, 2), f"expects '{side}' to have rank 1 or 2, but found {sizes_text(shape)}")
    yield from ((0, message) for _, message in dimensions_pair_up(form, dot_numbers(form)))
    yield 0, result_shape(form, product_shape(form, dot_numbers(form)))


@hooks.rule("stablehlo.dot_general")
@numbered
def algorithm_exists(form: Form) -> Steps:
    lhs, rhs, total, lhs_parts, rhs_parts, products, imprecise = parameters(form, "algorithm").values()
    for each in _precisions(form):
        if isinstance(each, DialectAttr) and (word := each.body.strip("<> ")) != "DEFAULT":
            yield 21, f"expects only DEFAULT precisions beside an algorithm, but found {word}"
    if all(isinstance(each, FloatType) for each in (lhs, rhs, total)):
        if lhs.width == rhs.width == 8:
            exists = total is F32 and products == 1
        else:
            exists = lhs is rhs and imprecise == "false" and products in _ALGORITHMS.get((lhs.text, total.text), ())
        found = f"{lhs} ({lhs_parts}) times {rhs} ({rhs_parts}) into {total}, in {products} products"
        found += ", accumulated imprecisely" * (imprecise == "true")
        yield (
            0,
            unless(
                exists and lhs_parts == rhs_parts == 1,
                f"expects an algorithm that some hardware has, but found {found}",
            ),
        )
