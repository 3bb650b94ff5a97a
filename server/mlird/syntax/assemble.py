"""Completes the form of an op that was read by its custom syntax: orders its parts and infers its missing types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from mlird.ir.attributes import DenseArrayAttr, TypeAttr, type_of
from mlird.ir.definitions import Arity, Group, OpDef, group_bounds, per_definition
from mlird.ir.form import Form, Unknown
from mlird.ir.formats import ALL_OPERANDS, ALL_REGIONS, ALL_RESULTS, ALL_SUCCESSORS
from mlird.ir.tree import Region, Setting
from mlird.ir.types import I32, Type, UnknownType
from mlird.syntax import hooks
from mlird.syntax.op_parser import OpParser

_T = TypeVar("_T")
Derivation = Callable[[Type], Sequence[Type] | None]

_NO_SETTING = Setting(None, 0, False, 0)
_MAX_UNTYPED_RESULTS = 10_000


class _Plan:
    __slots__ = ("infer", "operand_bounds", "result_bounds", "sources")

    def __init__(
        self,
        sources: dict[str, list[tuple[str, Derivation | None]]],
        infer: hooks.Inference | None,
        operand_bounds: list[int],
        result_bounds: list[int],
    ) -> None:
        self.sources = sources
        """For each group, the groups and attributes that its type follows from."""
        self.infer = infer
        self.operand_bounds = operand_bounds
        self.result_bounds = result_bounds
        """With one value in each group, as most ops have. Their forms share these."""


def assemble(p: OpParser) -> list[Region]:
    """Fills in `p.form`, and gives the op's regions in their declared order."""
    form, definition, uses, typed = p.form, p.definition, p.uses, p.typed
    plan = _plan(definition)
    if ALL_OPERANDS in uses or ALL_OPERANDS in typed or ALL_RESULTS in typed:
        _distribute(p, definition)

    operands: list[int] = []
    operand_types: list[Type | None] = []
    bounds = [0]
    for group in definition.operands:
        slots, types = uses.get(group.name, ()), typed.get(group.name)
        if types is None:
            types = _implied(p, plan, group, len(slots)) if slots else ()
        if len(types) != len(slots):
            p.match_counts(len(slots), len(types))
        operands += slots
        operand_types += types
        bounds.append(len(operands))
    form.operands, form.operand_types = operands, operand_types
    form.operand_bounds = plan.operand_bounds if bounds == plan.operand_bounds else bounds
    if ALL_OPERANDS in uses:
        form.operands, form.operand_bounds = uses[ALL_OPERANDS], None
        form.operand_types = typed.get(ALL_OPERANDS, [None] * len(form.operands))
    _assemble_results(p, plan)

    if p.successors:
        names = [ALL_SUCCESSORS, *(successor.name for successor in definition.successors)]
        form.successors = [slot for name in names for slot in p.successors.get(name, ())]
    regions = p.regions.get(ALL_REGIONS, [])
    for declared in () if ALL_REGIONS in p.regions else definition.regions:
        regions += p.regions.get(declared.name, () if declared.variadic else [Region(_NO_SETTING)])
    return regions


def bound_generic(form: Form, definition: OpDef) -> None:
    """Works out which declared groups the operands and results of the generic form belong to."""
    form.operand_bounds = _bounds(form, definition, definition.operands, len(form.operands), "Operand")
    form.result_bounds = _bounds(form, definition, definition.results, len(form.result_types), "Result")


def _bounds(form: Form, definition: OpDef, groups: Sequence[Group], count: int, kind: str) -> list[int] | None:
    if f"AttrSized{kind}Segments" not in definition.traits:
        return group_bounds(groups, count, None)
    attributes, prefix = form.attributes, kind.lower()
    sizes = attributes.get(f"{prefix}SegmentSizes") or attributes.get(f"{prefix}_segment_sizes")
    if isinstance(sizes, DenseArrayAttr) and sizes.element is not I32 and (count or form.properties is not None):
        return None
    return group_bounds(groups, count, sizes or [0] * len(groups))


def _distribute(p: OpParser, definition: OpDef) -> None:
    """Deals what was read for all operands or all results out to the groups; what does not fit stays."""
    form, uses, typed = p.form, p.uses, p.typed
    if ALL_OPERANDS in uses:
        count = len(uses[ALL_OPERANDS])
        bounds = _bounds(form, definition, definition.operands, count, "Operand")
        if bounds is not None:
            _deal(uses.pop(ALL_OPERANDS), definition.operands, bounds, uses)
    else:
        sizes = [len(uses.get(group.name, ())) for group in definition.operands]
        count, bounds = sum(sizes), [sum(sizes[:index]) for index in range(len(sizes) + 1)]
    if ALL_OPERANDS in typed:
        p.match_counts(count, len(typed[ALL_OPERANDS]))
        if bounds is not None:
            _deal(typed.pop(ALL_OPERANDS), definition.operands, bounds, typed)
    if ALL_RESULTS in typed:
        bounds = _bounds(form, definition, definition.results, len(typed[ALL_RESULTS]), "Result")
        if bounds is not None:
            _deal(typed.pop(ALL_RESULTS), definition.results, bounds, typed)


def _deal(items: Sequence[_T], groups: Sequence[Group], bounds: list[int], into: dict[str, Sequence[_T]]) -> None:
    for index, group in enumerate(groups):
        into[group.name] = items[bounds[index] : bounds[index + 1]]


def _assemble_results(p: OpParser, plan: _Plan) -> None:
    form, definition = p.form, p.definition
    if ALL_RESULTS in p.typed:
        form.result_types = p.typed[ALL_RESULTS]
        return
    result_types: list[Type | None] = []
    bounds = [0]
    fits, open_ended = True, False
    for group in definition.results:
        types = p.typed.get(group.name)
        if types is None and group.arity is Arity.ONE:
            types = _implied(p, plan, group, 1)
        elif types is None:
            types = _derived(p, plan, group.name, True)
            open_ended = open_ended or types is None
        elif len(types) != 1:
            fits = fits and (group.arity is Arity.VARIADIC or (group.arity is Arity.OPTIONAL and not types))
        result_types += types or ()
        bounds.append(len(result_types))
    form.result_types = result_types
    form.result_bounds = plan.result_bounds if bounds == plan.result_bounds else bounds if fits else None
    if open_ended or None in result_types:
        _infer_results(form, definition, plan, open_ended)


def _infer_results(form: Form, definition: OpDef, plan: _Plan, open_ended: bool) -> None:
    try:
        inferred = plan.infer(form) if plan.infer else None
    except Unknown:
        inferred = None
    if inferred is None and open_ended and (plan.infer or "InferTypeOpInterface" in definition.traits):
        # Only the names on the left tell how many results there are.
        inferred = [None] * max(min(sum(form.result_counts), _MAX_UNTYPED_RESULTS), len(form.result_types))
    if inferred is not None:
        form.result_types = inferred
        if open_ended:
            form.result_bounds = group_bounds(definition.results, len(inferred), None) or form.result_bounds


def _implied(p: OpParser, plan: _Plan, group: Group, count: int) -> Sequence[Type | None]:
    buildable = group.constraint.buildable
    types: Sequence[Type | None] = [buildable] if buildable else _derived(p, plan, group.name) or [None]
    return list(types) * count if len(types) == 1 else types


def _derived(
    p: OpParser, plan: _Plan, name: str, whole_list: bool = False, seen: tuple[str, ...] = ()
) -> Sequence[Type | None] | None:
    """The types of a group, by way of the types that the text spells."""
    for source, derive in plan.sources.get(name, ()):
        types = p.typed.get(source)
        if types is None and source in p.attributes:
            attribute = p.attributes[source]
            types = [attribute.value if isinstance(attribute, TypeAttr) else type_of(attribute)]
        if not types or types[0] is None:
            continue
        if derive is None:
            return types if whole_list or len(types) == len(p.uses.get(name, ())) else types[:1]
        if not isinstance(types[0], UnknownType) and (derived := derive(types[0])) is not None:
            return derived
    for source, derive in plan.sources.get(name, ()):
        if source not in seen and source not in p.typed and len(seen) < 2:
            types = _derived(p, plan, source, seen=(*seen, name))
            if types and types[0] is not None and not isinstance(types[0], UnknownType):
                return derive(types[0]) if derive else types[:1]
    return None


@per_definition
def _plan(definition: OpDef) -> _Plan:
    sets = list(definition.same_types)
    if "SameOperandsAndResultType" in definition.traits:
        sets.append([group.name for group in (*definition.operands, *definition.results)])
    elif "SameTypeOperands" in definition.traits:
        sets.append([group.name for group in definition.operands])
    sources: dict[str, list[tuple[str, Derivation | None]]] = {}
    for relation in definition.relations:
        sources.setdefault(relation.target, []).append((relation.source, relation.derive))
    for names in sets:
        for name in names:
            sources.setdefault(name, []).extend((other, None) for other in names if other != name)
    operands, results = (list(range(len(groups) + 1)) for groups in (definition.operands, definition.results))
    return _Plan(sources, definition.hooks.one(hooks.INFERENCE), operands, results)
