"""What a hover says about products and convolutions, and where the specification describes each op."""

from __future__ import annotations

import math
import string
from collections.abc import Iterable

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import size_text
from mlird.dialects.stablehlo.attributes import parameters
from mlird.dialects.stablehlo.convolution import kernel_windows
from mlird.dialects.stablehlo.products import dot_numbers, free_axes, product_shape
from mlird.dialects.stablehlo.spec import Sizes, optional_integers, require_known, result_of, shape_of
from mlird.dialects.stablehlo.windows import Window
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, ComplexType, FloatType, element_of
from mlird.sema.context import Context
from mlird.text.markdown import code_block, paragraphs
from mlird.text.plurals import counted

hooks = Hooks()

_SPECIFICATION = "https://openxla.org/stablehlo/spec"
# The specification has no section of their own for these.
_SECTIONS = {
    **dict.fromkeys(
        ("broadcast", "create_token", "cross-replica-sum", "dot", "einsum", "torch_index_select", "unary_einsum"),
        "deprecated_operations",
    ),
    **dict.fromkeys(("real_dynamic_slice", "set_dimension_size"), "dynamism"),
    "return": "dialect_interop",
}
# Each role has letters of its own, as long as they last.
_LETTERS = {"batch": "bcde", "lhs": "mijl", "rhs": "nopq", "contracted": "krst"}
_PREFIXES = ((10**18, "E"), (10**15, "P"), (10**12, "T"), (10**9, "G"), (10**6, "M"), (10**3, "k"))


@hooks.reference
def section_of(op: str) -> str:
    mnemonic = op.partition(".")[2]
    return f"{_SPECIFICATION}#{_SECTIONS.get(mnemonic, mnemonic)}"


def _by(sizes: Iterable[int]) -> str:
    return "×".join(map(size_text, sizes))


def _cost(form: Form, outputs: Sizes, terms: Sizes) -> str:
    """Each element of the result is a sum of products."""
    if DYNAMIC in (*outputs, *terms):
        return "The number of FLOPs depends on a dynamic size."
    element = element_of(form.type("lhs"))
    each = 8 if isinstance(element, ComplexType) else 2
    elements, products = math.prod(outputs), math.prod(terms)
    total, unit = each * elements * products, "FLOPs" if isinstance(element, FloatType | ComplexType) else "integer ops"
    rounded = next((f" ({total / size:.3g} {prefix})" for size, prefix in _PREFIXES if size <= total < 10**21), "")
    reason = f"{each} for each of the {products:,} products in each of the result's {elements:,} elements"
    return f"**{total:,} {unit}**{rounded}: {reason}."


@hooks.explains_op("stablehlo.dot_general", "stablehlo.dot")
def as_einsum(op: Op, context: Context) -> str:
    require_known(op.form)
    form, numbers = op.form, dot_numbers(op.form)
    lhs, rhs = form.shape("lhs"), form.shape("rhs")
    # For each index of a role, its dimension in `lhs` and in `rhs`.
    roles: dict[str, list[tuple[int | None, int | None]]] = {
        "batch": list(zip(numbers["lhs_batching_dimensions"], numbers["rhs_batching_dimensions"], strict=True)),
        "lhs": [(axis, None) for axis in free_axes(form, numbers, "lhs")],
        "rhs": [(None, axis) for axis in free_axes(form, numbers, "rhs")],
        "contracted": list(
            zip(numbers["lhs_contracting_dimensions"], numbers["rhs_contracting_dimensions"], strict=True)
        ),
    }
    spare = [each for each in string.ascii_letters if each not in "".join(_LETTERS.values())]
    if sum(map(len, roles.values())) > len(spare):
        raise Unknown
    left, right, output, rows = [""] * len(lhs), [""] * len(rhs), "", []
    terms = []
    for role, indices in roles.items():
        sizes = {}
        for position, (ours, theirs) in enumerate(indices):
            letter = _LETTERS[role][position : position + 1] or spare.pop(0)
            sizes[letter] = max(DYNAMIC if ours is None else lhs[ours], DYNAMIC if theirs is None else rhs[theirs])
            if ours is not None:
                left[ours] = letter
            if theirs is not None:
                right[theirs] = letter
        if role == "contracted":
            terms = list(sizes.values())
        else:
            output += "".join(sizes)
        if sizes:
            title = {"batch": "Batch", "contracted": "Summed over"}.get(role, f"From `{role}`")
            rows.append(f"- {title}: " + ", ".join(f"`{letter}` = {size_text(size)}" for letter, size in sizes.items()))
    return paragraphs(
        code_block(f'einsum("{"".join(left)},{"".join(right)}->{output}", lhs, rhs)', "python"),
        "\n".join(rows),
        _cost(form, product_shape(form, numbers), terms),
    )


@hooks.explains_op("stablehlo.convolution")
def in_words(op: Op, context: Context) -> str:
    require_known(op.form)
    form, numbers = op.form, parameters(op.form, "dimension_numbers")
    lhs, rhs, result, windows = form.shape("lhs"), form.shape("rhs"), shape_of(result_of(form)), kernel_windows(form)

    def described(part: str, shape: Sizes, *roles: tuple[str, str]) -> str:
        words = [
            phrase.format(size_text(shape[numbers[name]])) + f" (dimension {numbers[name]})" for name, phrase in roles
        ]
        if spatial := numbers[f"{part}_spatial_dimensions"]:
            where = f"dimension{'s' * (len(spatial) > 1)} {', '.join(map(str, spatial))}"
            words.append(
                f"{'window' if part == 'kernel' else 'spatial size'} {_by(shape[axis] for axis in spatial)} ({where})"
            )
        return f"- {part.title()}: {', '.join(words)}"

    rows = [
        described("input", lhs, ("input_batch_dimension", "batch of {}"), ("input_feature_dimension", "{} features")),
        described(
            "kernel",
            rhs,
            ("kernel_input_feature_dimension", "{} input features"),
            ("kernel_output_feature_dimension", "{} output features"),
        ),
        described(
            "output", result, ("output_batch_dimension", "batch of {}"), ("output_feature_dimension", "{} features")
        ),
        *(f"- {each}" for each in _options(form, windows)),
    ]
    terms = [rhs[numbers["kernel_input_feature_dimension"]], *(window.size for window in windows)]
    zeros = any(window.input_dilation > 1 or window.low > 0 or window.high > 0 for window in windows)
    cost = _cost(form, result, terms)
    return paragraphs(
        f"A {len(windows)}-D convolution.",
        "\n".join(rows),
        cost + " That counts the products with inserted zeros, too." * (zeros and cost[0] == "*"),
    )


def _options(form: Form, windows: list[Window]) -> Iterable[str]:
    """Those that are not at their defaults."""
    factors = {
        "Stride": [each.stride for each in windows],
        "Input dilation, as in a transposed convolution": [each.input_dilation for each in windows],
        "Kernel dilation": [each.dilation for each in windows],
    }
    yield from (f"{title}: {_by(sizes)}" for title, sizes in factors.items() if any(size != 1 for size in sizes))
    if any(each.low or each.high for each in windows):
        yield f"Padding before and after: {', '.join(f'({each.low}, {each.high})' for each in windows)}"
    if flipped := [str(axis) for axis, flag in enumerate(optional_integers(form, "window_reversal")) if flag]:
        yield f"The window is reversed in spatial dimension{'s' * (len(flipped) > 1)} {', '.join(flipped)}"
    groups, features = (
        form.integer("feature_group_count"),
        parameters(form, "dimension_numbers")["input_feature_dimension"],
    )
    if groups > 1:
        yield counted(groups, "feature group") + ", one for each feature: depthwise" * (
            groups == form.shape("lhs")[features]
        )
    if (batch_groups := form.integer("batch_group_count")) > 1:
        yield counted(batch_groups, "batch group")
