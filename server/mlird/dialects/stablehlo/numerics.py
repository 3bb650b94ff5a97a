"""Batch normalization, Fourier transforms and the solvers."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash, sizes_text
from mlird.dialects.stablehlo.spec import (
    Steps,
    has_element,
    has_shape,
    in_rank,
    is_set,
    numbered,
    result_of,
    result_shape,
    shaped_like,
    unless,
)
from mlird.ir import types
from mlird.ir.form import Form
from mlird.ir.types import DYNAMIC, F32, F64, ComplexType, element_of

hooks = Hooks()

# For each op, the tensors that are like its operand and those with a value for each feature, with their constraints.
_NORMALIZED = {
    "stablehlo.batch_norm_inference": ({"result": 7}, {"scale": 3, "offset": 4, "mean": 5, "variance": 6}),
    "stablehlo.batch_norm_training": ({"output": 7}, {"scale": 3, "offset": 4, "batch_mean": 5, "batch_var": 6}),
    "stablehlo.batch_norm_grad": (
        {"grad_output": 3, "grad_operand": 3},
        {"scale": 5, "mean": 4, "variance": 4, "grad_scale": 4, "grad_offset": 4},
    ),
}


@hooks.rule(*_NORMALIZED)
@numbered
def statistics_cover_features(form: Form) -> Steps:
    shape, axis, (alike, statistics) = form.shape("operand"), form.integer("feature_index"), _NORMALIZED[form.name]
    yield 1, in_rank("feature_index", [axis], len(shape))
    for name, number in alike.items():
        yield number, has_shape(f"'{name}'", form.type(name), shape)
    for name, number in statistics.items():
        yield number, has_shape(f"'{name}', with a value for each feature,", form.type(name), [shape[axis]])


def _square(form: Form, numbers: tuple[int, int]) -> Steps:
    shape = form.shape("a")
    yield numbers[0], unless(len(shape) >= 2, f"expects 'a' to have rank 2 or more, but found {sizes_text(shape)}")
    yield numbers[1], unless(not clash(*shape[-2:]), f"expects square matrices in 'a', but found {sizes_text(shape)}")


@hooks.rule("stablehlo.cholesky")
@numbered
def factors_square_matrices(form: Form) -> Steps:
    yield from _square(form, (2, 3))
    yield 1, shaped_like("its result", result_of(form), form.type("a"))


@hooks.rule("stablehlo.triangular_solve")
@numbered
def systems_fit_matrices(form: Form) -> Steps:
    yield from _square(form, (2, 3))
    *batch, _, size = form.shape("a")
    sides = [size, DYNAMIC] if is_set(form, "left_side") else [DYNAMIC, size]
    yield 3, has_shape("'b'", form.type("b"), batch + sides)
    yield 4, shaped_like("its result", result_of(form), form.type("b"))
    yield 0, unless(form.keyword("transpose_a") != "TRANSPOSE_INVALID", "expects NO_TRANSPOSE, TRANSPOSE or ADJOINT")


@hooks.rule("stablehlo.fft")
@numbered
def transform_gives_result(form: Form) -> Steps:
    kind, lengths = form.keyword("fft_type"), form.integers("fft_length")
    shape, element = form.shape("operand"), element_of(form.type("operand"))
    yield 3, unless(1 <= len(lengths) <= 3, f"expects 1 to 3 lengths, but found {len(lengths)}")
    wanted = f"an operand of rank {len(lengths)} or more, a dimension for each length"
    yield 1, unless(len(lengths) <= len(shape), f"expects {wanted}, but found {sizes_text(shape)}")
    batch, last = shape[: -len(lengths)], lengths[-1]
    if kind == "RFFT":
        yield 2, unless(element in (F32, F64), f"expects f32 or f64 for an RFFT, but found {element}")
        yield 4, has_shape("its operand", form.type("operand"), [*batch, *lengths])
        shape, element = (*shape[:-1], last and last // 2 + 1), types.complex_of(element)
    elif not isinstance(element, ComplexType):
        yield 2, f"expects complex numbers for an {kind}, but found {element}"
    elif kind == "IRFFT":
        halved = DYNAMIC if last == 0 else last // 2 + 1
        yield 5, has_shape("its operand", form.type("operand"), [*batch, *lengths[:-1], halved])
        shape, element = (*shape[:-1], last), element.element
    yield 2, has_element("its result", result_of(form), element)
    yield 5, result_shape(form, shape)
