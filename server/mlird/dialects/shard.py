"""The shard dialect."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.origins import find_referent
from mlird.dialects.shared.shapes import size_text, times
from mlird.ir.attributes import Attribute, DenseArrayAttr, DialectAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, I64
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted
from mlird.text.regex import regex

hooks = Hooks()

# The attribute that names the dimension which each collective cuts up, and the one which it joins along.
_RESHAPING = {
    "shard.all_gather": (None, "gather_axis"),
    "shard.gather": (None, "gather_axis"),
    "shard.all_slice": ("slice_axis", None),
    "shard.scatter": ("scatter_axis", None),
    "shard.reduce_scatter": ("scatter_axis", None),
    "shard.all_to_all": ("split_axis", "concat_axis"),
}
_COLLECTIVES = (
    *_RESHAPING,
    *(f"shard.{name}" for name in ("all_reduce", "broadcast", "recv", "reduce", "send", "shift")),
)
_QUERIES = ("shard.grid_shape", "shard.process_multi_index")
_SIZE = regex(r"\?|[0-9]{1,18}")
_TIMES = regex("x")


@hooks.directive("DimensionList")
def dimension_list(p: OpParser, name: str) -> None:
    """`2x?x4`, or `[]`"""
    sizes: list[int] = []
    if p.accept("["):
        p.expect("]")
    else:
        while not sizes or p.take(_TIMES):
            size = (p.take(_SIZE) or p.expected("a size or '?'"))[0]
            sizes.append(DYNAMIC if size == "?" else int(size))
    p.attributes[name] = DenseArrayAttr(I64, sizes)


@hooks.attribute_syntax("shard.axisarray")
def axis_lists(p: DialectParser) -> Attribute:
    """`[[0, 1], []]`"""
    axes = p.bracketed("[", lambda: p.bracketed("[", p.integer))
    return DialectAttr("shard.axisarray", str(axes), {"axes": axes})


def _listed(form: Form, name: str) -> Sequence[int]:
    return form.integers(name) if name in form.attributes else ()


def _split_axes(form: Form) -> list[list[int]]:
    parameters = form.attribute("split_axes", DialectAttr).parameters
    if not parameters:
        raise Unknown
    return list(parameters["axes"])


def _grid(op: Op, context: Context) -> Sequence[int] | Problem:
    """The shape of the grid that the op names."""
    grid = find_referent(op, context, op.form.attributes.get("grid"), "shard.grid")
    return grid if isinstance(grid, Problem) else grid.form.integers("shape")


def _check_axes(axes: Sequence[int], rank: int | None = None) -> str | None:
    if len(set(axes)) < len(axes):
        return f"expects each grid axis once, but found {list(axes)}"
    for axis in axes:
        if axis < 0 or (rank is not None and axis >= rank):
            return f"expects a grid axis from 0{'' if rank is None else f' to {rank - 1}'}, but found {axis}"
    return None


@hooks.rule("shard.grid")
def grid_has_dimensions(form: Form) -> str | None:
    shape = form.integers("shape")
    if shape and all(size >= 0 or size == DYNAMIC for size in shape):
        return None
    return f"expects a shape of one or more sizes, none of them negative, but found {list(shape)}"


@hooks.rule("shard.sharding")
def sharding_is_consistent(form: Form) -> str | None:
    lists, halos = _split_axes(form), _listed(form, "static_halo_sizes")
    if halos and _listed(form, "static_sharded_dims_offsets"):
        return "expects 'halo_sizes' or 'sharded_dims_offsets', but found both"
    expected = 2 * sum(map(bool, lists))
    if halos and len(halos) != expected:
        return f"expects {counted(expected, 'halo size')}, two for each split dimension, but found {len(halos)}"
    return _check_axes([axis for axes in lists for axis in axes])


@hooks.context_rule("shard.sharding")
def offsets_cover_shards(op: Op, context: Context) -> Problem | str | None:
    grid, offsets = _grid(op, context), _listed(op.form, "static_sharded_dims_offsets")
    if isinstance(grid, Problem) or not offsets:
        return grid if isinstance(grid, Problem) else None
    if DYNAMIC in grid:
        return "expects a grid of static shape for 'sharded_dims_offsets'"
    for axes in filter(None, _split_axes(op.form)):
        if max(axes) >= len(grid):
            raise Unknown
        # MLIR counts the shards of several axes by their sum.
        count = sum(grid[axis] for axis in axes) + 1
        if len(offsets) < count:
            return f"expects {counted(count, 'offset')} for the axes {axes}: the start of each shard, and the end"
        own, offsets = [each for each in offsets[:count] if each != DYNAMIC], offsets[count:]
        if own != sorted(own):
            return f"expects offsets that never fall, but found {own}"
    return None


@hooks.context_rule("shard.process_linear_index", "shard.neighbors_linear_indices", "shard.update_halo")
def grid_exists(op: Op, context: Context) -> Problem | None:
    grid = _grid(op, context)
    return grid if isinstance(grid, Problem) else None


@hooks.context_rule(*_QUERIES)
def query_gives_each_axis(op: Op, context: Context) -> Problem | str | None:
    grid, axes = _grid(op, context), _listed(op.form, "axes")
    if isinstance(grid, Problem):
        return grid
    expected, found = len(axes or grid), len(op.form.result_types)
    if expected != found:
        return f"expects {counted(expected, 'result')}, one for each axis, but found {found}"
    return _check_axes(axes, len(grid))


@hooks.context_rule(*_COLLECTIVES)
def collective_fits_grid(op: Op, context: Context) -> Problem | str | None:
    form, grid, axes = op.form, _grid(op, context), _listed(op.form, "grid_axes")
    if isinstance(grid, Problem):
        return grid
    if message := _check_axes(axes, len(grid)):
        return message
    if op.name == "shard.shift" and form.integer("shift_axis") not in axes:
        return f"expects 'shift_axis' to be one of the grid axes {list(axes)}, but found {form.integer('shift_axis')}"
    group = [grid[axis] for axis in axes]
    message = _check_device(form, group)
    return message or (_check_result(form, reduce(times, group, 1)) if op.name in _RESHAPING else None)


def _check_device(form: Form, group: Sequence[int]) -> str | None:
    declared = form.definition.fields if form.definition else ()
    for name in (name for name in ("root", "source", "destination") if name in declared and name in form.attributes):
        position = form.integers(name)
        if len(position) != len(group):
            wanted = counted(len(group), "coordinate")
            return f"expects {wanted} in '{name}', one for each grid axis, but found {len(position)}"
        for coordinate, size in zip(position, group, strict=True):
            if DYNAMIC != size <= coordinate:
                return f"expects a coordinate below {size} in '{name}', but found {coordinate}"
    return None


def _check_result(form: Form, devices: int) -> str | None:
    expected, found = list(form.shape("input")), form.shape("result")
    cut, joined = (form.integer(name) if name else None for name in _RESHAPING[form.name])
    if cut is None and joined not in range(len(found)):
        return f"expects an axis from 0 to {len(found) - 1}, but found {joined}"
    if any(axis is not None and axis not in range(len(expected)) for axis in (cut, joined)):
        raise Unknown
    if joined is not None and joined != cut:
        expected[joined] = times(expected[joined], devices) or DYNAMIC
    if cut is not None and cut != joined:
        is_known = devices > 0 and expected[cut] != DYNAMIC
        if is_known and expected[cut] % devices and joined is None:
            return f"expects dimension {cut} to be a multiple of the {devices} devices, but found {expected[cut]}"
        expected[cut] = expected[cut] // devices if is_known and expected[cut] % devices == 0 else DYNAMIC
    for index, (ours, theirs) in enumerate(zip(found, expected, strict=False)):
        if ours not in (DYNAMIC, theirs) and not (cut == joined == index):
            return f"expects dimension {index} of the result to be {size_text(theirs)}, but found {ours}"
    return None
