"""The attributes and result counts of single transform ops."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from mlird.dialects.hooks import Hooks
from mlird.dialects.transform.sequences import OPS, PARAMETERS, PLAIN, VALUES, kind_of
from mlird.ir.attributes import Attribute, StringAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.types import DYNAMIC
from mlird.text.plurals import counted

hooks = Hooks()

_PERMUTATIONS = {
    "transform.structured.interchange": ("iterator_interchange",),
    "transform.structured.hoist_pad": ("transpose",),
    "transform.structured.hoist_pad.build_packing_loop_nest": ("transpose",),
    "transform.structured.pack_greedily": ("matmul_inner_dims_order",),
    "transform.structured.pack_transpose": ("outer_perm", "inner_perm"),
}
_EXCLUSIVE = {
    "transform.match.structured.body": ("reduction_position", "passthrough", "elementwise", "contraction"),
    "transform.match.structured.dim": ("parallel", "reduction"),
    "transform.match.structured.init": ("permutation", "projected_permutation"),
    "transform.match.structured.input": ("permutation", "projected_permutation"),
    "transform.match.structured.result": ("any", "single"),
}
_TILE_SIZES = {"transform.structured.fuse": "static_tile_sizes", "transform.structured.tile_using_for": "static_sizes"}


def _numbers(form: Form, name: str) -> Sequence[int]:
    """These lists are empty by default."""
    return form.integers(name) if name in form.attributes else ()


@hooks.rule(*_PERMUTATIONS)
def orders_are_permutations(form: Form) -> str | None:
    for name in _PERMUTATIONS[form.name]:
        order = _numbers(form, name)
        if sorted(order) != list(range(len(order))):
            return f"expects '{name}' to be a permutation of 0 to {len(order) - 1}, but found {list(order)}"
    return None


@hooks.rule(*_EXCLUSIVE)
def predicates_exclude_each_other(form: Form) -> str | None:
    given = [name for name in _EXCLUSIVE[form.name] if name in form.attributes]
    return f"can't have both '{given[0]}' and '{given[1]}'" if len(given) > 1 else None


@hooks.rule(*_TILE_SIZES)
def each_tiled_loop_is_a_result(form: Form) -> str | None:
    loops = sum(size != 0 for size in _numbers(form, _TILE_SIZES[form.name]))
    if "use_forall" in form.attributes and form.name == "transform.structured.fuse":
        loops = 1
    if (found := len(form.result_types)) == loops + 1:
        return None
    return f"makes {counted(loops, 'loop')}, so it expects {counted(loops + 1, 'result')}, but found {found}"


@hooks.rule("transform.structured.fuse")
def interchange_orders_loops(form: Form) -> str | None:
    order, loops = _numbers(form, "static_tile_interchange"), len(_numbers(form, "static_tile_sizes"))
    fixed = [loop for loop in order if loop != DYNAMIC]
    if len(set(fixed)) != len(fixed) or any(not 0 <= loop < loops for loop in fixed):
        return f"expects 'interchange' to name distinct loops of the {loops} that it tiles, but found {fixed}"
    return None


@hooks.rule("transform.structured.tile_using_forall")
def tiles_by_threads_or_sizes(form: Form) -> str | None:
    names = ("num_threads", "tile_sizes")
    if not any(_numbers(form, f"static_{name}") or form.count(f"packed_{name}") for name in names):
        return "expects 'num_threads' or 'tile_sizes', but has neither"
    return None


@hooks.rule("transform.structured.pack_transpose")
def transposes_something(form: Form) -> str | None:
    given = _numbers(form, "outer_perm") or _numbers(form, "inner_perm")
    return None if given else "expects 'outer_perm' or 'inner_perm', but has neither"


@hooks.implied_attributes("transform.structured.pad")
def copy_back_by_default(form: Form) -> dict[str, Attribute]:
    """Its record names this default by a call in C++."""
    return {"copy_back_op": StringAttr("bufferization.materialize_in_destination")}


@hooks.rule("transform.structured.pad")
def padding_options_are_in_range(form: Form) -> str | None:
    flags, dimensions = _numbers(form, "nofold_flags"), _numbers(form, "padding_dimensions")
    multiples = _numbers(form, "static_pad_to_multiple_of")
    if not set(flags) <= {0, 1}:
        return f"expects each of 'nofold_flags' to be 0 or 1, but found {list(flags)}"
    if any(each < 0 for each in dimensions):
        return f"expects no negative 'padding_dimensions', but found {list(dimensions)}"
    if multiples and len(multiples) != len(dimensions):
        return f"expects a multiple for each of {counted(len(dimensions), 'dimension')}, but found {len(multiples)}"
    return None


@hooks.rule(
    "transform.get_operand",
    "transform.get_result",
    "transform.match.structured.dim",
    "transform.match.structured.init",
    "transform.match.structured.input",
)
def positions_are_listed_once(form: Form) -> str | None:
    positions = _numbers(form, "raw_dim_list" if form.name.endswith(".dim") else "raw_position_list")
    if ("is_all" in form.attributes) == bool(positions):
        return "expects either 'all' or a list of positions"
    repeated = any(one == other for one, other in pairwise(positions))
    return f"expects each position at most once, but found {list(positions)}" if repeated else None


@hooks.rule("transform.match.structured.result")
def result_kind_follows_keyword(form: Form) -> str | None:
    found, finds_users = form.type("result"), "any" in form.attributes or "single" in form.attributes
    if (kind_of(found) == OPS) == finds_users:
        return None
    return f"expects an op handle as its result with 'any' or 'single', and {VALUES} without, but found {found}"


@hooks.rule("transform.split_handle")
def split_keeps_kind(form: Form) -> str | None:
    kind, results = kind_of(form.type("handle")), form.types("results")
    if other := next((each for each in results if kind_of(each) != kind), None):
        return f"expects each result to be {kind} like its operand, but found {other}"
    if not 0 <= (overflow := form.integer("overflow_result")) < len(results):
        return f"expects 'overflow_result' to name one of {counted(len(results), 'result')}, but found {overflow}"
    return None


@hooks.rule("transform.num_associations", "transform.match.structured.elemental_bitwidth")
def count_is_i64(form: Form) -> str | None:
    found = form.result_types[0]
    if kind_of(found) != PARAMETERS or found is None or found.text in ("!transform.any_param", "!transform.param<i64>"):
        return None
    if not found.text.startswith("!transform.param<"):
        raise Unknown
    return f"expects a result of type !transform.param<i64>, but found {found}"


@hooks.rule("transform.structured.multitile_sizes", "transform.structured.continuous_tile_sizes")
def sizes_share_a_type(form: Form) -> str | None:
    first, *others = form.result_types
    other = next((each for each in others if differ(first, each)), None)
    return f"expects all results to have one type, but found {first} and {other}" if other else None


@hooks.rule("ParamProducerTransformOpTrait")
def results_are_parameters(form: Form) -> str | None:
    other = next((each for each in form.result_types if kind_of(each) in (OPS, VALUES, PLAIN)), None)
    return f"expects each result to be a parameter, but found {other}" if other else None
