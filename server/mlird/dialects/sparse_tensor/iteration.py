"""Iteration spaces, and the loops over them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import check_yield
from mlird.dialects.sparse_tensor.encoding import level_count
from mlird.ir import types
from mlird.ir.attributes import ArrayAttr, IntegerAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Argument, Op
from mlird.ir.types import INDEX, DialectType, Type, UnknownType
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()


def _level_range(p: DialectParser) -> tuple[int, int]:
    """`0 to 2`, or `1` for that level alone."""
    start, low = p.pos, p.integer()
    high = p.integer() if p.accept("to") else low + 1
    if min(low, high) < 0:
        raise Unsupported  # MLIR wraps these around.
    if high <= low:
        p.fail(f"expected the range of levels to end above {low}, but it ends at {high}", start)
    return low, high


@hooks.directive("LevelRange")
def level_attributes(p: OpParser, low: str, high: str) -> None:
    p.attributes[low], p.attributes[high] = (IntegerAttr(level, INDEX) for level in _level_range(p))


@hooks.parameter_directive("LevelRange")
def level_parameters(p: DialectParser, parameters: dict[str, Any], low: str, high: str) -> None:
    parameters[low], parameters[high] = _level_range(p)


@hooks.syntax("sparse_tensor.iterate")
def iterate(p: OpParser) -> None:
    """`%iterator in %space at(%coordinate, _) iter_args(%a = %initial) : type -> types { body } {...}`"""
    iterator = p.argument()
    p.expect("in")
    space = p.operand()
    coordinates, carried = _loop_header(p)
    p.expect(":")
    start, space_type = p.pos, p.type()
    iterator.type = _iterator_type(p, space_type, start)
    p.add("iterSpace", [space], space_type)
    _carried_types(p, carried)
    p.region("region", [*carried, *coordinates, iterator])
    p.attr_dict()


@hooks.syntax("sparse_tensor.coiterate")
def coiterate(p: OpParser) -> None:
    """`(%space, ...) at(...) iter_args(...) : (types) -> types case %iterator, _ { body } ... {...}`"""
    spaces = p.operands("(")
    coordinates, carried = _loop_header(p)
    p.expect(":")
    start, space_types = p.pos, p.bracketed("(", p.type)
    p.match_counts(len(spaces), len(space_types), start)
    iterator_types = [_iterator_type(p, each, start) for each in space_types]
    p.add("iterSpaces", spaces, space_types)
    _carried_types(p, carried)
    cases = []
    while p.accept("case"):
        start, iterators = p.pos, p.separated(_argument_or_blank(p))
        if len(iterators) > len(spaces):
            p.fail(f"expected an iterator or '_' for each of the {len(spaces)} spaces", start)
        if _bit_set(iterators) in cases:
            p.fail("an earlier case has the same iterators", start)
        cases.append(_bit_set(iterators))
        # Each body has arguments of its own, though the header names them once for all.
        arguments = [Argument(each.name, each.slot, each.type) for each in (*carried, *coordinates)]
        pairs = zip(iterators, iterator_types, strict=False)
        p.region("caseRegions", arguments + [Argument(each.name, each.slot, kind) for each, kind in pairs if each])
    p.attributes["cases"] = ArrayAttr(cases)
    p.attr_dict()


def _loop_header(p: OpParser) -> tuple[list[Argument], list[Argument]]:
    """`at(%coordinate, _) iter_args(%a = %initial)`, both optional."""
    coordinates = p.bracketed("(", _argument_or_blank(p)) if p.accept("at") else []
    p.attributes["crdUsedLvls"] = _bit_set(coordinates)
    carried, p.uses["initArgs"] = p.assignments() if p.accept("iter_args") else ([], [])
    return [each for each in coordinates if each], carried


def _argument_or_blank(p: OpParser) -> Callable[[], Argument | None]:
    return lambda: None if p.accept("_") else p.argument(INDEX)


def _bit_set(arguments: Sequence[Argument | None]) -> IntegerAttr:
    return IntegerAttr(sum(1 << position for position, each in enumerate(arguments) if each))


def _carried_types(p: OpParser, carried: Sequence[Argument]) -> None:
    if carried:
        p.expect("->")
    start, results = p.pos, p.result_types() if carried else []
    p.match_counts(len(carried), len(results), start)
    p.typed["initArgs"] = p.typed["results"] = results
    for argument, result in zip(carried, results, strict=True):
        argument.type = result


def _iterator_type(p: OpParser, space: Type, start: int) -> Type:
    if isinstance(space, UnknownType):
        raise Unsupported
    if not isinstance(space, DialectType) or space.name != "sparse_tensor.iter_space":
        p.fail(f"expected a '!sparse_tensor.iter_space', but found {space}", start)
    return types.dialect_type("sparse_tensor.iterator", space.body, space.parameters)


def _levels_of(form: Form, group: str) -> tuple[int, int]:
    parameters = form.type_as(group, DialectType).parameters
    if not parameters or "loLvl" not in parameters:
        raise Unknown
    return parameters["loLvl"], parameters["hiLvl"]


@hooks.rule("sparse_tensor.extract_iteration_space")
def space_continues_parent(form: Form) -> str | None:
    low, high = form.integer("loLvl"), form.integer("hiLvl")
    if bool(form.count("parentIter")) != bool(low):
        return f"starts at level {low}, so it expects {'a' if low else 'no'} parent iterator"
    if low and (end := _levels_of(form, "parentIter")[1]) != low:
        return f"expects a parent iterator that ends at level {low}, but it ends at {end}"
    if _levels_of(form, "extractedSpace") != (low, high):
        return f"expects a result with 'lvls = {low} to {high}', but found {form.type('extractedSpace')}"
    return None


@hooks.rule("sparse_tensor.extract_value")
def iterator_reaches_last_level(form: Form) -> str | None:
    end, levels = _levels_of(form, "iterator")[1], level_count(form.type("tensor"))
    return None if end == levels else f"expects an iterator that ends at level {levels}, but it ends at {end}"


@hooks.context_rule("sparse_tensor.iterate", "sparse_tensor.coiterate", "sparse_tensor.foreach")
def bodies_yield_results(op: Op, context: Context) -> Problem | None:
    source = f"the results of '{op.name}'"
    problems = (check_yield(entry_block(region), op.form.result_types, source) for region in op.regions)
    return next(filter(None, problems), None)
