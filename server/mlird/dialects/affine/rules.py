"""What must hold for affine ops: maps that fit their operands, and operands that are dimensions or symbols."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.dialects.affine.syntax import REDUCTIONS
from mlird.dialects.affine.validity import Scope
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.loops import carried_values_match, check_arguments, check_branches, check_yields
from mlird.ir.affine import AffineMap, IntegerSet
from mlird.ir.attributes import AffineMapAttr, IntegerSetAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, INDEX, DialectType, FloatType, IntegerType, MemRefType, Type, VectorType
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()

_ACCESSES = ("affine.load", "affine.store", "affine.vector_load", "affine.vector_store", "affine.prefetch")
_TRANSFERS = ("affine.dma_start", "affine.dma_wait")
_YIELD_PARENTS = ("affine.for", "affine.if", "affine.parallel")


def _map(form: Form, name: str = "map") -> AffineMap:
    return form.attribute(name, AffineMapAttr).value


def _input_mismatch(declared: AffineMap | IntegerSet, count: int) -> str | None:
    if declared.inputs == count:
        return None
    return f"expects {counted(declared.inputs, 'operand')} for {declared.text}, but found {count}"


@hooks.rule("affine.apply", "affine.min", "affine.max")
def map_fits_operands(form: Form) -> str | None:
    applied = _map(form)
    if form.name == "affine.apply" and len(applied.results) != 1:
        return f"expects a map with one result, but found {len(applied.results)}"
    if not applied.results:
        return "expects a map with at least one result, but found none"
    return _input_mismatch(applied, len(form.operands))


@hooks.context_rule("affine.apply")
def dimensions_are_not_symbols(op: Op, context: Context) -> Problem | None:
    """Any other value may be passed, though the result is then of no use to affine ops."""
    for index in range(_map(op.form).dims, len(op.form.operands)):
        scope, value = Scope(op, context), context.value(op, index)
        if value.type is INDEX and not scope.is_symbol(value) and scope.is_dimension(value):
            return scope.misuse(index, value, "symbol")
    return None


@hooks.rule(*_ACCESSES)
def subscripts_fit_memref(form: Form) -> str | None:
    rank, subscripts = len(form.shape("memref")), _map(form)
    if len(subscripts.results) != rank:
        expected = counted(rank, "index", "indices")
        return f"expects {expected} for {form.type('memref')}, but found {len(subscripts.results)}"
    return _input_mismatch(subscripts, form.count("indices"))


@hooks.rule(*_ACCESSES[:4])
def value_fits_memref(form: Form) -> str | None:
    element, group = form.type_as("memref", MemRefType).element, "result" if form.result_types else "value"
    found = form.type_as(group, VectorType).element if "vector" in form.name else form.type(group)
    return f"expects the memref's element type {element}, but found {found}" if differ(element, found) else None


@hooks.context_rule(*_ACCESSES)
def indices_are_affine(op: Op, context: Context) -> Problem | None:
    _, start, end = op.form.span("indices")
    subscripts = _map(op.form)
    # A prefetch takes a dimension in a symbol's place.
    symbols = 0 if op.name == "affine.prefetch" else subscripts.symbols
    return Scope(op, context).check(start, end - start - symbols, symbols)


def _transfer_parts(form: Form) -> Iterator[tuple[int, int]]:
    """Where each memref stands among the operands, and how many indices follow it."""
    start = 0
    for name in ("src_map", "dst_map", "tag_map") if form.name == "affine.dma_start" else ("tag_map",):
        yield start, _map(form, name).inputs
        start += 1 + _map(form, name).inputs


@hooks.rule("affine.dma_start")
def transfer_has_its_operands(form: Form) -> str | None:
    least = sum(1 + indices for _, indices in _transfer_parts(form)) + 1
    if len(form.operands) in (least, least + 2):
        return None
    return f"expects {least} operands, or {least + 2} with a stride, but found {len(form.operands)}"


@hooks.rule(*_TRANSFERS)
def transfer_operands_have_their_types(form: Form) -> str | None:
    for start, indices in _transfer_parts(form):
        for index, found in enumerate(known(form.operand_types[start : start + 1 + indices]), start):
            if not (isinstance(found, MemRefType) if index == start else found is INDEX):
                return (
                    f"expects operand #{index} to be {'a memref' if index == start else 'an index'}, but found {found}"
                )
    return None


@hooks.context_rule(*_TRANSFERS)
def transfer_indices_are_affine(op: Op, context: Context) -> Problem | None:
    scope, parts = Scope(op, context), list(_transfer_parts(op.form))
    if sum(parts[-1]) >= len(op.form.operands):
        raise Unknown
    return next(filter(None, (scope.check(start + 1, indices) for start, indices in parts)), None)


@hooks.rule("affine.for")
def bounds_fit_operands(form: Form) -> str | None:
    for side in ("lower", "upper"):
        if not _map(form, f"{side}BoundMap").results:
            return f"expects its {side} bound to have at least one result, but found none"
    return carried_values_match(form, "inits")


@hooks.context_rule("affine.for")
def for_body_matches(op: Op, context: Context) -> Problem | None:
    source = "its induction variable and the values that it carries"
    return check_arguments(op.regions[0], [INDEX, *op.form.result_types], source) or check_yields(op)


@hooks.context_rule("affine.for", "affine.parallel")
def bounds_are_affine(op: Op, context: Context) -> Problem | None:
    form, suffix = op.form, "BoundMap" if op.name == "affine.for" else "BoundsMap"
    lower, upper = _map(form, f"lower{suffix}"), _map(form, f"upper{suffix}")
    if not 0 < lower.inputs + upper.inputs <= len(form.operands):
        return None
    scope = Scope(op, context)
    return scope.check(0, lower.dims, lower.symbols) or scope.check(lower.inputs, upper.dims, upper.symbols)


@hooks.rule("affine.if")
def condition_fits_operands(form: Form) -> str | None:
    for found in form.operand_types:
        if differ(found, INDEX):
            return f"expects operands of type index, but found {found}"
    return _input_mismatch(form.attribute("condition", IntegerSetAttr).value, len(form.operands))


hooks.context_rule("affine.if")(check_branches)


@hooks.context_rule("affine.if")
def condition_is_affine(op: Op, context: Context) -> Problem | None:
    condition = op.form.attribute("condition", IntegerSetAttr).value
    if condition.inputs != len(op.form.operands):
        return None
    return Scope(op, context).check(0, condition.dims, condition.symbols)


@hooks.rule("affine.parallel")
def ranges_match(form: Form) -> str | None:
    counts = [len(form.integers(name)) for name in ("lowerBoundsGroups", "upperBoundsGroups", "steps")]
    if len(set(counts)) > 1:
        return "expects a lower bound, an upper bound and a step for each loop, but found {}, {} and {}".format(*counts)
    for side in ("lower", "upper"):
        groups, found = form.integers(f"{side}BoundsGroups"), len(_map(form, f"{side}BoundsMap").results)
        if 0 in groups:
            return f"expects each {side} bound to have at least one expression, but one has none"
        if sum(groups) != found:
            return f"expects {counted(sum(groups), 'result')} in the map of its {side} bounds, but found {found}"
    return None


@hooks.rule("affine.parallel")
def reductions_fit_results(form: Form) -> str | None:
    kinds, results = form.integers("reductions"), known(form.result_types)
    if len(kinds) != len(results):
        return f"expects a reduction for each of {counted(len(results), 'result')}, but found {len(kinds)}"
    for number, result in zip(kinds, results, strict=True):
        if 0 <= number < len(REDUCTIONS) and (needed := _unmet_need(REDUCTIONS[number], result)):
            return f"expects {needed} for the reduction '{REDUCTIONS[number]}', but found {result}"
    return None


def _unmet_need(kind: str, result: Type) -> str | None:
    if kind == "assign":
        return None
    if kind.endswith("f"):
        return None if isinstance(result, FloatType | DialectType) else "a float"
    if not isinstance(result, IntegerType):
        return "an integer"
    if kind.endswith("i") or result.signedness == kind[-1]:
        return None
    return "a signed integer" if kind.endswith("s") else "an unsigned integer"


@hooks.context_rule("affine.parallel")
def parallel_body_matches(op: Op, context: Context) -> Problem | None:
    return check_arguments(op.regions[0], [INDEX] * len(op.form.integers("steps")), "its bounds") or check_yields(op)


@hooks.context_rule("affine.yield")
def yield_ends_affine_op(op: Op, context: Context) -> str | None:
    parent = context.parent(op)
    # A parent that names its own terminator has said so already.
    if parent.name in _YIELD_PARENTS or (parent.form.definition and parent.form.definition.implicit_terminator):
        return None
    return f"must stand directly in 'affine.for', 'affine.if' or 'affine.parallel', not in '{parent.name}'"


@hooks.rule("affine.delinearize_index", "affine.linearize_index")
def basis_fits_indices(form: Form) -> str | None:
    basis, indices = form.integers("static_basis"), form.count("multi_index")
    if not indices and form.name == "affine.linearize_index" and form.generic:
        return None  # MLIR checks nothing then.
    if indices not in (len(basis), len(basis) + 1):
        return f"expects {len(basis)} or {len(basis) + 1} indices for this basis, but found {indices}"
    if basis.count(DYNAMIC) != form.count("dynamic_basis"):
        return f"expects {counted(basis.count(DYNAMIC), 'dynamic size')}, but found {form.count('dynamic_basis')}"
    least = min((size for size in basis if size != DYNAMIC), default=1)
    if least <= 0 and form.name == "affine.delinearize_index":
        return f"expects positive sizes in its basis, but found {least}"
    return None
