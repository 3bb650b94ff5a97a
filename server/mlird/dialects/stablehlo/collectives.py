"""StableHLO's ops that pass tensors between processes, or to and from the host."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import sizes_text, times
from mlird.dialects.stablehlo.attributes import parameters
from mlird.dialects.stablehlo.compatibility import all_compatible, compatible
from mlird.dialects.stablehlo.reductions import accumulated, reducer_fault
from mlird.dialects.stablehlo.regions import body_of, scalar_of
from mlird.dialects.stablehlo.spec import (
    Steps,
    has_element,
    has_shape,
    in_rank,
    is_set,
    multiple,
    numbered,
    numbered_in_context,
    result_count,
    result_of,
    result_shape,
    shape_of,
    shaped_like,
    unless,
)
from mlird.ir import types
from mlird.ir.attributes import ArrayAttr, ElementsAttr, IntegerAttr, SymbolRefAttr, UnknownAttr
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, I32, IntegerType, TensorType, Type, element_of
from mlird.sema.context import Context, symbol_mark
from mlird.sema.problems import Problem

hooks = Hooks()

# The constraints that ask for ids that are distinct, that are in range, and for a channel beside global ids.
_GROUPED = {
    "stablehlo.all_gather": (2, 4, 5),
    "stablehlo.all_reduce": (1, 3, 4),
    "stablehlo.all_to_all": (5, 7, 0),
    "stablehlo.collective_broadcast": (1, 2, 0),
    "stablehlo.collective_reduce": (1, 2, 0),
    "stablehlo.reduce_scatter": (3, 5, 6),
}
# These fill their shorter groups with -1.
_UNEVEN = ("stablehlo.all_reduce", "stablehlo.collective_reduce")
_CHANNEL_TYPES = {1: "between devices", 2: "to the host", 3: "from the host"}


def _once_each(ids: Iterable[int], what: str) -> str | None:
    repeated = [each for each, count in Counter(ids).items() if count > 1]
    return f"expects each id at most once {what}, but found {repeated[0]} again" if repeated else None


@hooks.rule(*_GROUPED)
@numbered
def groups_hold_each_id_once(form: Form) -> Steps:
    unique, in_range, _ = _GROUPED[form.name]
    shape = shape_of(form.attribute("replica_groups", ElementsAttr).type)
    yield (
        0,
        unless(
            len(shape) == 2, f"expects 'replica_groups' to have a row for each group, but found {sizes_text(shape)}"
        ),
    )
    if "use_global_device_ids" in form.attributes:
        yield 0, unless(0 not in shape, "expects 'replica_groups' to list the global device ids, but found none")
    if form.name == "stablehlo.all_to_all":
        count, found = form.integer("split_count"), shape[0] and shape[1]
        yield 8, unless(found == count, f"expects groups of {count} ids, as 'split_count' says, but found {found}")
    ids = [each for each in form.integers("replica_groups") if each != -1 or form.name not in _UNEVEN]
    yield unique, _once_each(ids, "in 'replica_groups'")
    for each in ids:
        if each < 0:
            yield in_range, f"expects ids of at least 0 in 'replica_groups', but found {each}"
        if each >= len(ids) and form.name != "stablehlo.collective_broadcast":
            yield (
                in_range,
                f"expects the {len(ids)} ids in 'replica_groups' to be 0 to {len(ids) - 1}, but found {each}",
            )


@hooks.rule("stablehlo.all_gather", "stablehlo.all_reduce", "stablehlo.collective_reduce", "stablehlo.reduce_scatter")
@numbered
def global_ids_have_a_channel(form: Form) -> Steps:
    if "use_global_device_ids" in form.attributes:
        handle = parameters(form, "channel_handle")["handle"] if "channel_handle" in form.attributes else 0
        # StableHLO's verifier lets `all_gather` do with 0.
        fits = handle > 0 or (handle == 0 and form.name == "stablehlo.all_gather")
        message = f"expects a positive 'channel_handle' beside 'use_global_device_ids', but found {handle or 'none'}"
        yield _GROUPED[form.name][2], unless(fits, message)


@hooks.context_rule(*_GROUPED)
def mesh_is_defined(op: Op, context: Context) -> Problem | None:
    mesh = parameters(op.form, "replica_groups").get("mesh")
    if not isinstance(mesh, SymbolRefAttr) or context.symbol(op, mesh.path):
        return None
    return Problem("undefined-symbol", f"no mesh '{mesh.text}' is defined here", op, symbol_mark(op.form, mesh.path))


def _data(form: Form) -> Sequence[Type]:
    """The operands, without the one that gives the roots."""
    operands = known(form.operand_types)
    return operands[:-1] if "has_dynamic_root" in form.attributes else operands


def _pairs(form: Form) -> Iterable[tuple[str, Type, Type]]:
    """The name of each result, its operand's type, and its own."""
    results = known(form.result_types)
    return zip((f"result {index}" for index in range(len(results))), _data(form), results, strict=True)


@hooks.rule(*(name for name in _GROUPED if name != "stablehlo.reduce_scatter"))
@numbered
def each_operand_has_a_result(form: Form) -> Steps:
    count = len(_data(form))
    if form.name.startswith("stablehlo.collective_"):
        yield 0, unless(count, "expects at least 1 tensor to pass on, but found none")
    if "has_dynamic_root" in form.attributes:
        roots, wanted = known(form.operand_types)[-1], types.tensor([count], I32)
        element = element_of(roots)
        fits = shape_of(roots) == (count,) and isinstance(element, IntegerType) and element.width == 32
        yield (
            0,
            unless(fits, f"expects its last operand, with a root for each other, to be {wanted}, but found {roots}"),
        )
    yield 0, result_count(form, count, "one for each tensor that it passes on")


def _except(subject: Type, axis: int) -> list[int]:
    return [DYNAMIC if index == axis else size for index, size in enumerate(shape_of(subject))]


@hooks.rule("stablehlo.all_gather")
@numbered
def results_are_joined_operands(form: Form) -> Steps:
    axis = form.integer("all_gather_dim")
    for name, source, result in _pairs(form):
        yield 1, in_rank("all_gather_dim", [axis], len(shape_of(source)))
        yield 6, has_element(name, result, element_of(source)) or has_shape(name, result, _except(source, axis))
        yield (
            6,
            multiple(f"dimension {axis} of {name}", shape_of(result)[axis], "the operand's", shape_of(source)[axis]),
        )


@hooks.rule("stablehlo.all_to_all")
@numbered
def results_are_split_and_joined(form: Form) -> Steps:
    split, joined, count = map(form.integer, ("split_dimension", "concat_dimension", "split_count"))
    for name, source, result in _pairs(form):
        shape = list(shape_of(source))
        yield 1, in_rank("split_dimension", [split], len(shape))
        yield 3, in_rank("concat_dimension", [joined], len(shape))
        yield 2, multiple(f"dimension {split} of the operand", shape[split], "'split_count'", count)
        shape[split] = DYNAMIC if shape[split] == DYNAMIC else shape[split] // count
        shape[joined] = times(shape[joined], count)
        yield 9, has_element(name, result, element_of(source)) or has_shape(name, result, shape)


@hooks.rule("stablehlo.reduce_scatter")
@numbered
def result_is_a_share(form: Form) -> Steps:
    shape, axis = form.shape("operand"), form.integer("scatter_dimension")
    yield 2, in_rank("scatter_dimension", [axis], len(shape))
    yield 8, result_shape(form, _except(form.type("operand"), axis))
    share = form.shape("result")[axis]
    yield 1, unless(shape[axis] or share == DYNAMIC, f"expects elements to scatter, but dimension {axis} is empty")
    yield 1, multiple(f"dimension {axis} of the operand", shape[axis], "the result's", share)


@hooks.rule("stablehlo.all_reduce", "stablehlo.collective_reduce")
@numbered
def shapes_are_kept(form: Form) -> Steps:
    for name, source, result in _pairs(form):
        yield 6 if form.name == "stablehlo.all_reduce" else 3, shaped_like(name, result, source)


@hooks.context_rule("stablehlo.all_reduce", "stablehlo.collective_reduce", "stablehlo.reduce_scatter")
@numbered_in_context
def computation_reduces_elements(op: Op, context: Context) -> Steps:
    number = {"stablehlo.all_reduce": 5, "stablehlo.reduce_scatter": 7}.get(op.name, 4)
    body = yield from body_of(op)
    for source in _data(op.form):
        yield number, reducer_fault(body, [source], [scalar_of(source)])
    yield 0 if number == 4 else number + 2, accumulated(op.form, list(body.returned) * len(op.form.result_types))


@hooks.rule("stablehlo.collective_broadcast")
@numbered
def results_are_copies(form: Form) -> Steps:
    yield (
        4 if "has_dynamic_root" in form.attributes else 3,
        all_compatible("its results", known(form.result_types), _data(form)),
    )


@hooks.rule("stablehlo.collective_permute")
@numbered
def pairs_are_one_to_one(form: Form) -> Steps:
    yield 5, compatible("its result", result_of(form), form.type("operand"))
    shape = shape_of(form.attribute("source_target_pairs", ElementsAttr).type)
    yield (
        1,
        unless(shape[1:] == (2,), f"expects 'source_target_pairs' to have 2 columns, but found {sizes_text(shape)}"),
    )
    ids = form.integers("source_target_pairs")
    least = min(ids, default=0)
    yield 4, unless(least >= 0, f"expects ids of at least 0 in 'source_target_pairs', but found {least}")
    yield 2, _once_each(ids[::2], "as a source")
    yield 3, _once_each(ids[1::2], "as a target")


@hooks.rule("stablehlo.send", "stablehlo.recv")
@numbered
def channel_leads_the_right_way(form: Form) -> Steps:
    with_host = is_set(form, "is_host_transfer")
    wanted = 1 if not with_host else 2 if form.name == "stablehlo.send" else 3
    reason = f"{_CHANNEL_TYPES[wanted]}, since 'is_host_transfer' is {str(with_host).lower()}"
    found = parameters(form, "channel_handle")["type"]
    yield 5, unless(found == wanted, f"expects a channel of type {wanted}, {reason}, but found {found}")


@hooks.rule("stablehlo.infeed", "stablehlo.recv")
@numbered
def results_end_in_a_token(form: Form) -> Steps:
    results = known(form.result_types)
    are_tensors = [isinstance(each, TensorType) for each in results]
    fits = results and all(are_tensors[:-1]) and not are_tensors[-1]
    yield 0, unless(fits, f"expects tensors and then a token as its results, but found ({types.list_text(results)})")


@hooks.rule("stablehlo.infeed")
@numbered
def each_tensor_has_a_layout(form: Form) -> Steps:
    layouts, count = form.attribute("layout", ArrayAttr).elements, len(form.result_types) - 1
    yield 0, unless(len(layouts) == count, f"expects as many layouts as tensors, {count}, but found {len(layouts)}")
    for layout in layouts:
        axes = layout.elements if isinstance(layout, ArrayAttr) else [layout]
        if any(isinstance(each, UnknownAttr) for each in axes):
            raise Unknown
        is_list = isinstance(layout, ArrayAttr) and all(isinstance(each, IntegerAttr) for each in axes)
        yield 0, unless(is_list, f"expects each layout to be a list of dimensions, but found {layout.text}")
