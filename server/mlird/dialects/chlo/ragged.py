"""`chlo.ragged_dot`: a `dot_general` in which one dimension of `lhs` is cut into groups."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.stablehlo.attributes import DOT_FIELDS, axes, dimension_numbers_syntax, parameters
from mlird.dialects.stablehlo.products import dimensions_pair_up, free_axes, product_shape
from mlird.dialects.stablehlo.spec import Steps, distinct, has_shape, in_rank, numbered, paired, result_shape, unless
from mlird.ir.form import Form
from mlird.ir.types import DYNAMIC

hooks = Hooks()

_RAGGED, _GROUPS = "lhs_ragged_dimensions", "rhs_group_dimensions"

hooks.attribute_syntax("chlo.ragged_dot")(
    dimension_numbers_syntax("chlo.ragged_dot", DOT_FIELDS | {_RAGGED: axes, _GROUPS: axes})
)


@hooks.rule("chlo.ragged_dot")
@numbered
def groups_give_result(form: Form) -> Steps:
    numbers = parameters(form, "ragged_dot_dimension_numbers")
    lhs, rhs, sizes = map(form.shape, ("lhs", "rhs", "group_sizes"))
    ragged, groups = numbers[_RAGGED], numbers[_GROUPS]
    yield from dimensions_pair_up(form, numbers)
    yield 0, unless(len(ragged) == 1, f"expects 1 dimension in '{_RAGGED}', but found {sizes_text(ragged)}")
    yield 0, in_rank(_RAGGED, ragged, len(lhs), "'lhs'") or in_rank(_GROUPS, groups, len(rhs), "'rhs'")
    for name in ("rhs_batching_dimensions", "rhs_contracting_dimensions"):
        yield 0, distinct(groups + numbers[name], _GROUPS, name)
    batching, contracting = numbers["lhs_batching_dimensions"], numbers["lhs_contracting_dimensions"]
    free = free_axes(form, numbers, "lhs")
    order = batching + (free if ragged[0] in free else contracting)
    if len(sizes) != 1:
        outer = [lhs[axis] for axis in order[: order.index(ragged[0])]]
        yield 0, has_shape("'group_sizes', unless it has rank 1,", form.type("group_sizes"), [*outer, DYNAMIC])
    wanted = int(ragged[0] in free)
    reason = f"since the ragged dimension is {'a free one' if wanted else 'batched or contracted'}"
    yield (
        0,
        unless(
            len(groups) == wanted,
            f"expects {wanted or 'no'} dimension in '{_GROUPS}', {reason}, but found {len(groups)}",
        ),
    )
    yield 0, paired("group", ("rhs", rhs, groups), ("group_sizes", sizes, [len(sizes) - 1] * wanted))
    yield 0, result_shape(form, [sizes[-1]] * (ragged[0] in contracting) + product_shape(form, numbers, groups))
