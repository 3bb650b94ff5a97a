"""The stablehlo dialect. Its rules cite the numbered constraints of https://openxla.org/stablehlo/spec."""

from mlird.dialects.hooks import Hooks
from mlird.dialects.stablehlo import (
    attributes,
    calls,
    collectives,
    control,
    convolution,
    dynamic,
    elementwise,
    explanations,
    indexing,
    layout,
    numerics,
    products,
    quantization,
    reductions,
    syntax,
)

hooks = Hooks(
    attributes.hooks, syntax.hooks, elementwise.hooks, layout.hooks, dynamic.hooks, indexing.hooks, products.hooks,
    convolution.hooks, numerics.hooks, reductions.hooks, control.hooks, calls.hooks, collectives.hooks,
    quantization.hooks, explanations.hooks,
)  # fmt: skip
