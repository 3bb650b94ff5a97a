"""`gather` and `scatter`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash, sizes_text
from mlird.dialects.stablehlo.attributes import bounds_of, parameters
from mlird.dialects.stablehlo.compatibility import compatible_element
from mlird.dialects.stablehlo.dynamic import constant_numbers
from mlird.dialects.stablehlo.spec import (
    Sizes,
    Steps,
    ascending,
    at_least,
    distinct,
    equally_long,
    in_rank,
    not_empty,
    numbered,
    numbered_in_context,
    one_each,
    one_shape,
    paired,
    result_count,
    result_of,
    result_shape,
    same_elements,
    shaped_like,
    unless,
    within,
)
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC
from mlird.sema.context import Context
from mlird.text.plurals import counted

hooks = Hooks()

Numbers = Mapping[str, Any]

# `dynamic_gather` has no numbers for the constraints on batching, which shifts the later ones.
_DYNAMIC_NUMBERS = {1: 1, 2: 2, 3: 3, 4: 4, 5: 5, 6: 6, 7: 6, 8: 7, 9: 8, 18: 9, 19: 10, 20: 11, 21: 12, 22: 13}


def _as_dynamic(steps: Steps) -> Steps:
    return ((_DYNAMIC_NUMBERS.get(number, 0), message) for number, message in steps)


def _without(sizes: Sizes, axes: Sizes) -> list[int]:
    return [size for axis, size in enumerate(sizes) if axis not in axes]


def _woven(window: Sizes, axes: Sizes, batch: Sizes) -> list[int]:
    """The sizes of the window at these positions, and those of the batch at the others."""
    inner, outer = iter(window), iter(batch)
    return [next(inner if axis in axes else outer) for axis in range(len(window) + len(batch))]


def _cover(numbers: Numbers, names: Sequence[str], rank: int, whose: str) -> str | None:
    counts = [len(numbers[name]) for name in names]
    wanted = f"'{names[0]}', '{names[1]}' and '{names[2]}' to cover the {counted(rank, 'dimension')} of {whose}"
    return unless(sum(counts) == rank, f"expects {wanted}, but they have {' + '.join(map(str, counts))}")


def _vector_dimension(numbers: Numbers, indices: Sizes) -> str | None:
    found = numbers["index_vector_dim"]
    wanted = f"from 0 to {len(indices)}, the rank of the indices"
    return unless(0 <= found <= len(indices), f"expects an 'index_vector_dim' {wanted}, but found {found}")


def _one_for_each_index(numbers: Numbers, name: str, indices: Sizes) -> str | None:
    axis, found = numbers["index_vector_dim"], len(numbers[name])
    size = indices[axis] if axis < len(indices) else 1
    wanted = f"{counted(size, 'entry', 'entries')} in '{name}', one for each number in an index vector"
    return unless(not clash(size, found), f"expects {wanted}, but found {found}")


def _batches_pair_up(numbers: Numbers, first: int, *sides: tuple[str, Sizes, str]) -> Steps:
    """Each side is a tensor's name, its shape and the name of its batching dimensions. Numbers start at `first`."""
    (source, shape, ours), (indices, index_shape, theirs) = sides
    yield first, distinct(numbers[theirs], theirs)
    yield first + 1, in_rank(theirs, numbers[theirs], len(index_shape), f"'{indices}'")
    vector = numbers["index_vector_dim"]
    yield (
        first + 2,
        unless(vector not in numbers[theirs], f"expects '{theirs}' without the 'index_vector_dim', {vector}"),
    )
    yield first + 3, equally_long(ours, numbers[ours], theirs, numbers[theirs])
    yield first + 4, paired("batching", (source, shape, numbers[ours]), (indices, index_shape, numbers[theirs]))


def _gathered_dimensions(form: Form, size_count: int) -> Steps:
    numbers, shape, indices = parameters(form, "dimension_numbers"), form.shape("operand"), form.shape("start_indices")
    offsets, collapsed, batching = names = "offset_dims", "collapsed_slice_dims", "operand_batching_dims"
    yield 1, _cover(numbers, names, len(shape), "the operand")
    yield 2, _vector_dimension(numbers, indices)
    yield 3, _one_for_each_index(numbers, "start_index_map", indices)
    yield 4, distinct(numbers[offsets], offsets) or ascending(offsets, numbers[offsets])
    rank = len(numbers[offsets]) + len(_without(indices, [numbers["index_vector_dim"]]))
    yield 5, in_rank(offsets, numbers[offsets], rank, "its result")
    yield 6, distinct(numbers[collapsed] + numbers[batching], collapsed, batching)
    for number, name in ((7, collapsed), (10, batching)):
        yield number, ascending(name, numbers[name])
        yield number + 1, in_rank(name, numbers[name], len(shape))
    yield from _batches_pair_up(
        numbers, 13, ("operand", shape, batching), ("start_indices", indices, "start_indices_batching_dims")
    )
    yield 18, distinct(numbers["start_index_map"] + numbers[batching], "start_index_map", batching)
    yield 19, in_rank("start_index_map", numbers["start_index_map"], len(shape))
    yield 20, one_each("slice_sizes", size_count, len(shape))


def _gathered_shape(form: Form, sizes: Sizes) -> Steps:
    numbers, indices = parameters(form, "dimension_numbers"), form.type("start_indices")
    dropped = {9: "collapsed_slice_dims", 12: "operand_batching_dims"}
    for number, name in dropped.items():
        for axis in numbers[name]:
            wanted = f"a slice size of at most 1 in dimension {axis}, which is in '{name}'"
            yield number, unless(sizes[axis] <= 1, f"expects {wanted}, but found {sizes[axis]}")
    yield 21, within("the slice", sizes, form.shape("operand"))
    window = _without(sizes, [axis for name in dropped.values() for axis in numbers[name]])
    axes, vector = numbers["offset_dims"], [numbers["index_vector_dim"]]
    shape = _woven(window, axes, _without(form.shape("start_indices"), vector))
    yield 22, result_shape(form, shape, _woven([DYNAMIC] * len(window), axes, _without(bounds_of(indices), vector)))


@hooks.rule("stablehlo.gather")
@numbered
def slices_give_result(form: Form) -> Steps:
    sizes = form.integers("slice_sizes")
    yield from _gathered_dimensions(form, len(sizes))
    yield 21, at_least("slice_sizes", sizes, 0)
    yield from _gathered_shape(form, sizes)
    yield 23, same_elements(form, "operand", "result")


@hooks.rule("stablehlo.dynamic_gather")
@numbered
def dynamic_slices_give_result(form: Form) -> Steps:
    count = form.shape("slice_sizes")[0]
    yield from _as_dynamic(_gathered_dimensions(form, count))
    yield from _as_dynamic(_gathered_shape(form, [DYNAMIC] * count))
    yield 14, compatible_element("its result", result_of(form), form.type("operand"))


@hooks.context_rule("stablehlo.dynamic_gather")
@numbered_in_context
def constant_slices_give_result(op: Op, context: Context) -> Steps:
    sizes = constant_numbers(op, context, "slice_sizes")
    yield 12, at_least("slice_sizes", sizes, 0)
    yield from _as_dynamic(_gathered_shape(op.form, sizes))


@hooks.rule("stablehlo.scatter")
@numbered
def updates_fit_inputs(form: Form) -> Steps:
    yield 5, not_empty(form, "inputs") or result_count(form, form.count("inputs"), "one for each input")
    yield 1, one_shape(form, "inputs")
    yield 3, one_shape(form, "updates")
    numbers = parameters(form, "scatter_dimension_numbers")
    shape, indices, updates = form.shape("inputs"), form.shape("scatter_indices"), form.shape("updates")
    windows, inserted, batching = names = "update_window_dims", "inserted_window_dims", "input_batching_dims"
    yield 22, _vector_dimension(numbers, indices)
    yield 2, _cover(numbers, names, len(shape), "an input")
    batch = _without(indices, [numbers["index_vector_dim"]])
    rank = len(batch) + len(numbers[windows])
    wanted = f"updates of rank {rank}, for {len(batch)} dimensions of indices and {len(numbers[windows])} of a window"
    yield 4, unless(len(updates) == rank, f"expects {wanted}, but found {sizes_text(updates)}")
    yield 7, distinct(numbers[windows], windows) or ascending(windows, numbers[windows])
    yield 8, in_rank(windows, numbers[windows], rank, "an update")
    yield 9, distinct(numbers[inserted] + numbers[batching], inserted, batching)
    for number, name in ((10, inserted), (12, batching)):
        yield number, ascending(name, numbers[name])
        yield number + 1, in_rank(name, numbers[name], len(shape), "an input")
    yield from _batches_pair_up(
        numbers, 14, ("inputs", shape, batching), ("scatter_indices", indices, "scatter_indices_batching_dims")
    )
    targets = "scatter_dims_to_operand_dims"
    yield 19, _one_for_each_index(numbers, targets, indices)
    yield 20, distinct(numbers[targets] + numbers[batching], targets, batching)
    yield 21, in_rank(targets, numbers[targets], len(shape), "an input")
    yield from _update_sizes(form, numbers)
    for index, (source, result) in enumerate(zip(form.types("inputs"), form.result_types, strict=True)):
        yield 24, shaped_like(f"result {index}", result, source)


def _update_sizes(form: Form, numbers: Numbers) -> Steps:
    shape, indices, updates = form.shape("inputs"), form.shape("scatter_indices"), form.shape("updates")
    windows, dropped = numbers["update_window_dims"], numbers["inserted_window_dims"] + numbers["input_batching_dims"]
    for axis, target in zip(windows, _without(range(len(shape)), dropped), strict=True):
        wanted = f"dimension {axis} of an update to fit in dimension {target} of an input, of size {shape[target]}"
        yield (
            4,
            unless(
                shape[target] == DYNAMIC or updates[axis] <= shape[target],
                f"expects {wanted}, but found {updates[axis]}",
            ),
        )
    ours, theirs = _without(range(len(updates)), windows), _without(range(len(indices)), [numbers["index_vector_dim"]])
    yield 4, paired("scatter", ("updates", updates, ours), ("scatter_indices", indices, theirs))
