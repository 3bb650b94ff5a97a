"""Rules for contractions, outer products, reductions and scans."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import check_result, written_maps
from mlird.dialects.vector.geometry import Dimension, dimensions, vector_of
from mlird.ir.affine import Dim
from mlird.ir.attributes import ArrayAttr, DialectAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.types import INDEX, FloatType, IntegerType, VectorType, element_of
from mlird.text.plurals import counted

hooks = Hooks()

_FLOAT_KINDS = frozenset(("minnumf", "maxnumf", "minimumf", "maximumf"))
_COMMON_KINDS = frozenset(("add", "mul"))


def iteration_space(form: Form) -> dict[int, Dimension]:
    """The size of each iterator of a contraction that its factors use, as the last of them gives it."""
    space: dict[int, Dimension] = {}
    for group, each in zip(("lhs", "rhs"), written_maps(form), strict=False):
        for expr, dimension in zip(each.results, dimensions(form.type_as(group, VectorType)), strict=False):
            if isinstance(expr, Dim):
                space[expr.position] = dimension
    return space


@hooks.rule("vector.contract")
def maps_fit_operands(form: Form) -> str | None:
    maps, iterators = written_maps(form), len(form.attribute("iterator_types", ArrayAttr).elements)
    if len(maps) != 3:
        return f"expects 3 indexing maps, one for each operand, but found {len(maps)}"
    for index, (each, operand) in enumerate(zip(maps, known(form.operand_types), strict=True)):
        rank = len(operand.shape) if isinstance(operand, VectorType) else 0
        if (each.dims, each.symbols, len(each.results)) != (iterators, 0, rank):
            wanted = f"from {counted(iterators, 'iterator')} to the {counted(rank, 'dimension')} of {operand}"
            return f"expects indexing map #{index} to lead {wanted}, without symbols, but found {each.text}"
        if len({expr for expr in each.results if isinstance(expr, Dim)}) != rank:
            return f"expects each result of indexing map #{index} to be a different dimension, but found {each.text}"
    factor = form.type_as("lhs", VectorType).element
    if isinstance(factor, IntegerType) and factor.signedness:
        return f"expects signless integers, but found {factor}"
    return None


@hooks.rule("vector.contract")
def factors_agree(form: Form) -> str | None:
    left, right, output = (each.results for each in written_maps(form))
    lhs, rhs, space = form.type_as("lhs", VectorType), form.type_as("rhs", VectorType), iteration_space(form)
    reduces = False
    for position, iterator in enumerate(form.attribute("iterator_types", ArrayAttr).elements):
        if not isinstance(iterator, DialectAttr):
            raise Unknown
        if position not in space:
            return f"expects each iterator to index one of its factors, but d{position} indexes neither"
        if (expr := Dim(position)) in left and expr in right:
            reduces = reduces or "reduction" in iterator.body
            ours, theirs = lhs.shape[left.index(expr)], rhs.shape[right.index(expr)]
            if ours != theirs:
                return f"expects {lhs} and {rhs} to agree along iterator d{position}, but found {ours} and {theirs}"
    if not reduces:
        return "expects a reduction iterator that indexes both of its factors, but found none"
    accumulator = form.type("acc")
    sizes = [space[expr.position] for expr in output if isinstance(expr, Dim)]
    if isinstance(accumulator, VectorType):
        # MLIR does not compare which dimensions are scalable.
        sizes = [(size, scalable) for (size, _), scalable in zip(sizes, accumulator.scalable, strict=True)]
    wanted = vector_of(sizes, element_of(accumulator)) if sizes else element_of(accumulator)
    if differ(wanted, accumulator):
        return f"expects an accumulator and a result of type {wanted}, but found {accumulator}"
    return check_result(form, wanted)


@hooks.rule("vector.outerproduct")
def factors_span_result(form: Form) -> str | None:
    lhs, rhs, result = form.type_as("lhs", VectorType), form.type("rhs"), form.result_types[0]
    factors = (lhs, rhs) if isinstance(rhs, VectorType) else (lhs,)
    for each in factors:
        if len(each.shape) != 1:
            return f"expects factors of rank 1, but found {each}"
    if lhs.scalable[0] and not factors[-1].scalable[0]:
        return f"expects a scalable second factor, because {lhs} is scalable, but found {rhs}"
    wanted = vector_of([dimensions(each)[0] for each in factors], lhs.element)
    if isinstance(result, VectorType) and result.shape != wanted.shape:
        return check_result(form, wanted)
    if form.count("acc") and differ(form.type("acc"), result):
        return f"expects an accumulator of the result's type {result}, but found {form.type('acc')}"
    return None


@hooks.rule("vector.reduction")
def source_has_one_dimension(form: Form) -> str | None:
    source = form.type_as("vector", VectorType)
    if len(source.shape) > 1:
        return f"expects a vector of rank 0 or 1, but found {source}"
    return check_result(form, source.element)


@hooks.rule("vector.multi_reduction")
def result_drops_reduced_dimensions(form: Form) -> str | None:
    source, reduced = form.type_as("source", VectorType), form.integers("reduction_dims")
    kept = [each for index, each in enumerate(dimensions(source)) if index not in reduced]
    return check_result(form, vector_of(kept, source.element) if kept else source.element)


@hooks.rule("vector.scan")
def initial_value_drops_scanned_dimension(form: Form) -> str | None:
    shape, axis = form.shape("source"), form.integer("reduction_dim")
    if axis >= len(shape):
        return f"expects a 'reduction_dim' below {len(shape)}, but found {axis}"
    wanted = tuple(size for index, size in enumerate(shape) if index != axis)
    if wanted != form.shape("initial_value"):
        return f"expects an initial value with the shape {list(wanted)}, but found {form.type('initial_value')}"
    return None


@hooks.rule("vector.contract", "vector.outerproduct", "vector.reduction", "vector.scan")
def kind_suits_elements(form: Form) -> str | None:
    kind, element = form.keyword("kind"), element_of(known(form.result_types)[0])
    if kind in _FLOAT_KINDS and (element is INDEX or isinstance(element, IntegerType)):
        return f"expects floats for '{kind}', but found {element}"
    if kind not in _FLOAT_KINDS and kind not in _COMMON_KINDS and isinstance(element, FloatType):
        return f"expects integers for '{kind}', but found {element}"
    return None
