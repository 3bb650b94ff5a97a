"""The syntax of OpenMP's clauses."""

from __future__ import annotations

from collections.abc import Collection
from functools import reduce
from operator import or_

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import append_typed_operand
from mlird.ir.attributes import UNIT, ArrayAttr, Attribute, DenseArrayAttr, IntegerAttr, TypeAttr
from mlird.ir.definitions import EnumDef
from mlird.ir.tree import Argument
from mlird.ir.types import I1, I64, INDEX
from mlird.syntax.op_parser import OpParser, enum_attribute
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

HINTS = {"uncontended": 1, "contended": 2, "nonspeculative": 4, "speculative": 8}

_MAP_WORDS = {"tofrom": ("to", "from"), "delete": ("del",), "private": ("priv",), "del": (), "priv": (), "none": ()}
# The clauses that declare arguments of the region, in the order in which they must stand, and their attributes' prefix.
_BINDING_CLAUSES = {
    "has_device_addr": "has_device_addr",
    "host_eval": "host_eval",
    "in_reduction": "in_reduction",
    "map_entries": "map",
    "private": "private",
    "reduction": "reduction",
    "task_reduction": "task_reduction",
    "use_device_addr": "use_device_addr",
    "use_device_ptr": "use_device_ptr",
}
_NOT_MAPPED = -1


def _enum(p: OpParser, attribute: str | None) -> EnumDef:
    """The one that a dialect attribute holds."""
    definition = p.registry.attribute(attribute) if attribute else None
    enum = definition.parameters[0].enum if definition else None
    if enum is None:
        raise Unsupported
    return enum


def _field_enum(p: OpParser, name: str) -> EnumDef:
    return _enum(p, p.definition.fields[name].constraint.definition)


@hooks.directive("ClauseAttr", "CaptureType")
def enum_keyword(p: OpParser, name: str) -> None:
    p.set_enum(name, p.case(_field_enum(p, name)))


def _modifier(p: OpParser, name: str, separator: str) -> None:
    if p.peek_keyword() in _field_enum(p, name).cases:
        enum_keyword(p, name)
        p.expect(separator)


@hooks.directive("OrderClause")
def order(p: OpParser, kind: str, modifier: str) -> None:
    """`modifier: kind`"""
    _modifier(p, modifier, ":")
    enum_keyword(p, kind)


@hooks.directive("GrainsizeClause", "NumTasksClause")
def granularity(p: OpParser, modifier: str, group: str, _: str) -> None:
    """`modifier, %value : type`"""
    _modifier(p, modifier, ",")
    append_typed_operand(p, group)


@hooks.directive("ScheduleClause")
def schedule(p: OpParser, kind: str, modifier: str, simd: str, chunk: str, _: str) -> None:
    """`kind = %chunk : type, modifier, simd`"""
    has_chunks = p.peek_keyword() in ("static", "dynamic", "guided")
    enum_keyword(p, kind)
    if has_chunks and p.accept("="):
        append_typed_operand(p, chunk)
    if not p.accept(","):
        return
    word = p.case(_field_enum(p, modifier))
    p.set_enum(modifier, "none" if word == "simd" else word)
    if word == "simd" or (p.accept(",") and p.keyword(("simd",))):
        p.attributes[simd] = UNIT


@hooks.directive("SynchronizationHint")
def hint(p: OpParser, name: str) -> None:
    flags = [] if p.accept("none") else p.separated(lambda: HINTS[p.keyword(HINTS)])
    p.attributes[name] = IntegerAttr(reduce(or_, flags, 0))


@hooks.directive("AllocateAndAllocator")
def allocations(p: OpParser, variables: str, _: str, allocators: str, __: str) -> None:
    """`%allocator : type -> %variable : type, ...`"""

    def entry() -> None:
        append_typed_operand(p, allocators)
        p.expect("->")
        append_typed_operand(p, variables)

    p.separated(entry)


@hooks.directive("AlignedClause")
def alignments(p: OpParser, group: str, _: str, name: str) -> None:
    """`%variable : type -> alignment, ...`"""

    def entry() -> Attribute:
        append_typed_operand(p, group)
        p.expect("->")
        return p.attribute()

    p.attributes[name] = ArrayAttr(p.separated(entry))


@hooks.directive("LinearClause")
def linear_variables(p: OpParser, group: str, _: str, steps: str) -> None:
    """`%variable = %step : type, ...`"""

    def entry() -> tuple[int, int]:
        variable = p.operand()
        p.expect("=")
        step = p.operand()
        p.typed[group] = [*p.typed.get(group, ()), p.colon_type()]
        return variable, step

    p.uses[group], p.uses[steps] = zip(*p.separated(entry), strict=True)


@hooks.directive("Copyprivate")
def copied_variables(p: OpParser, group: str, _: str, functions: str) -> None:
    """`%variable -> @function : type, ...`"""

    def entry() -> Attribute:
        use = p.operand()
        p.expect("->")
        function = p.attribute()
        p.add(group, [*p.uses.get(group, ()), use], [*p.typed.get(group, ()), p.colon_type()])
        return function

    p.attributes[functions] = ArrayAttr(p.separated(entry))


@hooks.directive("DependVarList")
def dependences(p: OpParser, group: str, _: str, kinds: str) -> None:
    """`kind -> %variable : type, ...`"""

    def entry() -> Attribute:
        kind = p.case(_enum(p, "omp.clause_task_depend"))
        p.expect("->")
        append_typed_operand(p, group)
        return enum_attribute(p.registry, "omp.clause_task_depend", [kind])

    p.attributes[kinds] = ArrayAttr(p.separated(entry))


@hooks.directive("MapClause")
def map_flags(p: OpParser, name: str) -> None:
    """Words with commas between. MLIR skips those that it does not know."""
    flags = {flag for word in p.separated(p.keyword) for flag in _MAP_WORDS.get(word, (word,))}
    p.set_enum(name, *([flag for flag in _field_enum(p, name).cases if flag in flags] or ["none"]))


@hooks.directive("MembersIndex")
def member_paths(p: OpParser, name: str) -> None:
    """`[0, 1], [2], ...`"""
    p.attributes[name] = ArrayAttr(p.separated(lambda: ArrayAttr(p.bracketed("[", lambda: IntegerAttr(p.integer())))))


@hooks.directive(
    "InReductionPrivateReductionRegion",
    "InReductionPrivateRegion",
    "PrivateReductionRegion",
    "PrivateRegion",
    "TargetOpRegion",
    "TaskReductionRegion",
    "UseDeviceAddrUseDevicePtrRegion",
)
def region_with_clauses(p: OpParser, region: str, *parts: str) -> None:
    arguments: list[Argument] = []
    for keyword, prefix in _BINDING_CLAUSES.items():
        if f"{prefix}_vars" in parts and p.accept(keyword):
            arguments += _binding_clause(p, prefix, parts)
    p.region(region, arguments)


def _binding_clause(p: OpParser, prefix: str, parts: Collection[str]) -> list[Argument]:
    """`(mod: modifier, byref @symbol %value -> %argument [map_idx=0], ... : types)`, as far as the op has `parts`."""
    uses: list[int] = []
    by_reference: list[int] = []
    symbols: list[Attribute] = []
    mappings: list[int] = []

    def entry() -> Argument:
        if f"{prefix}_byref" in parts:
            by_reference.append(p.accept("byref"))
        if f"{prefix}_syms" in parts:
            symbols.append(p.attribute())
        uses.append(p.operand())
        p.expect("->")
        argument = p.argument()
        argument.location = p.optional_location()
        if f"{prefix}_maps" in parts:
            mappings.append(_map_index(p))
        return argument

    p.expect("(")
    if f"{prefix}_mod" in parts and p.accept("mod"):
        p.expect(":")
        enum_keyword(p, f"{prefix}_mod")
        p.expect(",")
    start, arguments = p.pos, p.separated(entry)
    p.expect(":")
    types = p.types()
    p.match_counts(len(uses), len(types), start)
    p.expect(")")
    p.add(f"{prefix}_vars", uses, types)
    for argument, type in zip(arguments, types, strict=True):
        argument.type = type
    stored = {
        "byref": DenseArrayAttr(I1, by_reference),
        "syms": ArrayAttr(symbols),
        "maps": DenseArrayAttr(I64, mappings),
    }
    p.attributes.update({f"{prefix}_{key}": value for key, value in stored.items() if f"{prefix}_{key}" in parts})
    if f"{prefix}_needs_barrier" in parts and p.accept(f"{prefix}_barrier"):
        p.attributes[f"{prefix}_needs_barrier"] = UNIT
    return arguments


def _map_index(p: OpParser) -> int:
    if not p.accept("["):
        return _NOT_MAPPED
    p.expect("map_idx")
    p.expect("=")
    index = p.integer()
    p.expect("]")
    return index


@hooks.syntax("omp.target_allocmem")
def target_allocmem(p: OpParser) -> None:
    """`%device : type, type(%parameter, ... : types), %size, ... {...}`"""
    append_typed_operand(p, "device")
    p.expect(",")
    p.attributes["in_type"] = TypeAttr(p.type())
    if p.accept("("):
        p.typed_operands("typeparams")
        p.expect(")")
    if p.accept(","):
        p.add("shape", p.operands(), INDEX)
    p.attr_dict()
