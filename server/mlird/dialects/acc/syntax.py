"""The clauses of OpenACC. Most hold one value, or one list of values, for each kind of device."""

from __future__ import annotations

from collections.abc import Callable

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import append_typed_operand, read_values_per_variable
from mlird.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnknownAttr,
)
from mlird.ir.tree import Argument
from mlird.ir.types import I32, DialectType, MemRefType, UnknownType
from mlird.syntax.op_parser import OpParser, enum_attribute

hooks = Hooks()

ANY_DEVICE = "none"
"""The device type of a clause that names none."""

_GANG_ROLES = ("num", "dim", "static")
_NO_DEVICE = DialectAttr("acc.device_type", f"<{ANY_DEVICE}>", {"value": ANY_DEVICE})


def _device(p: OpParser) -> Attribute:
    """`[#acc.device_type<...>]`, if it is there."""
    if not p.accept("["):
        return _NO_DEVICE
    device = p.attribute()
    p.expect("]")
    return device


def _device_list(p: OpParser) -> list[Attribute]:
    """`[device, ...]`, if it is there."""
    if not p.accept("["):
        return []
    devices = p.separated(p.attribute)
    p.expect("]")
    return devices


def _opens(p: OpParser, bare: str) -> bool:
    """Reads a `(`. Without one the clause is only its keyword, which the attribute `bare` then records."""
    if p.accept("("):
        return True
    p.attributes[bare] = UNIT if p.definition.fields[bare].storage == "Unit" else ArrayAttr([_NO_DEVICE])
    return False


def _segments(p: OpParser, devices: str, sizes: str, read_contents: Callable[[], int]) -> None:
    """`{contents} [device], ...`, where reading the contents tells how many values they have."""
    counts: list[int] = []

    def segment() -> Attribute:
        p.expect("{")
        counts.append(read_contents())
        p.expect("}")
        return _device(p)

    p.attributes[devices] = ArrayAttr(p.separated(segment))
    p.attributes[sizes] = DenseArrayAttr(I32, counts)


def _typed_values(p: OpParser, group: str) -> int:
    return len(p.separated(lambda: append_typed_operand(p, group)))


@hooks.directive("Var")
def host_variable(p: OpParser, group: str) -> None:
    """`varPtr(%value`"""
    p.keyword(("varPtr", "var"))
    p.expect("(")
    p.add(group, [p.operand()])


@hooks.directive("VarPtrType")
def host_variable_type(p: OpParser, group: str, pointee: str) -> None:
    """`type) varType(type)`. Without `varType`, that is what a pointer points to, or else the type itself."""
    found = p.type()
    p.typed[group] = [found]
    p.expect(")")
    if p.accept("varType"):
        p.expect("(")
        p.attributes[pointee] = TypeAttr(p.type())
        p.expect(")")
    elif isinstance(found, DialectType | UnknownType):
        p.attributes[pointee] = UnknownAttr("?")
    else:
        p.attributes[pointee] = TypeAttr(found.element if isinstance(found, MemRefType) else found)


@hooks.directive("AccVar")
def device_variable(p: OpParser, group: str, _: str) -> None:
    """`accPtr(%value : type)`"""
    p.keyword(("accPtr", "accVar"))
    p.expect("(")
    append_typed_operand(p, group)
    p.expect(")")


@hooks.directive("RecipeSym")
def recipe(p: OpParser, name: str) -> None:
    p.field(name)


@hooks.directive("DeviceTypeOperands")
def value_per_device(p: OpParser, group: str, _: str, devices: str) -> None:
    """`%value : type [device], ...`"""

    def entry() -> Attribute:
        append_typed_operand(p, group)
        return _device(p)

    p.attributes[devices] = ArrayAttr(p.separated(entry))


@hooks.directive("NumGangs", "DeviceTypeOperandsWithSegment")
def values_per_device(p: OpParser, group: str, _: str, devices: str, sizes: str) -> None:
    """`{%value : type, ...} [device], ...`"""
    _segments(p, devices, sizes, lambda: _typed_values(p, group))


@hooks.directive("DeviceTypeOperandsWithKeywordOnly")
def optional_value_per_device(p: OpParser, group: str, _: str, devices: str, bare: str) -> None:
    """`([device, ...], %value : type [device], ...)`, either half of that, or nothing."""
    if not _opens(p, bare):
        return
    listed = _device_list(p)
    if listed and not p.accept(","):
        p.attributes[bare] = ArrayAttr(listed)
    else:
        # MLIR drops a list of devices that values follow.
        value_per_device(p, group, group, devices)
    p.expect(")")


@hooks.directive("WaitClause")
def wait_clause(p: OpParser, group: str, _: str, devices: str, sizes: str, has_number: str, bare: str) -> None:
    """`([device, ...], {devnum: %value : type, ...} [device], ...)`, or nothing."""
    if not _opens(p, bare):
        return
    flags: list[Attribute] = []

    def contents() -> int:
        flags.append(TRUE if p.accept("devnum") else FALSE)
        if flags[-1] is TRUE:
            p.expect(":")
        return _typed_values(p, group)

    if listed := _device_list(p):
        p.expect(",")
    _segments(p, devices, sizes, contents)
    p.expect(")")
    p.attributes[bare], p.attributes[has_number] = ArrayAttr(listed), ArrayAttr(flags)


@hooks.directive("OperandWithKeywordOnly")
def optional_value(p: OpParser, group: str, _: str, bare: str) -> None:
    if _opens(p, bare):
        append_typed_operand(p, group)
        p.expect(")")


@hooks.directive("OperandsWithKeywordOnly")
def optional_values(p: OpParser, group: str, _: str, bare: str) -> None:
    if _opens(p, bare):
        uses = p.separated(p.operand)
        p.expect(":")
        p.add(group, uses, p.types())
        p.expect(")")


@hooks.directive("CombinedConstructsLoop")
def combined_construct(p: OpParser, name: str) -> None:
    p.set_enum(name, f"{p.keyword(('kernels', 'parallel', 'serial'))}_loop")


@hooks.directive("GangClause")
def gang_clause(p: OpParser, group: str, _: str, roles: str, devices: str, sizes: str, bare: str) -> None:
    """`([device, ...], {num=%value : type, dim=..., static=...} [device], ...)`, either half of that, or nothing."""
    if not _opens(p, bare):
        return
    found: list[Attribute] = []

    def contents() -> int:
        before = len(found)
        # MLIR needs no comma between values that come in the order of the roles.
        while not found or p.accept(",") or p.peek_keyword() in _GANG_ROLES:
            role = p.keyword(_GANG_ROLES)
            found.append(enum_attribute(p.registry, "acc.gang_arg_type", [role.title()]))
            p.expect("=")
            append_typed_operand(p, group)
        return len(found) - before

    listed = _device_list(p)
    p.attributes.update({bare: ArrayAttr(listed), devices: ArrayAttr([]), sizes: DenseArrayAttr(I32, [])})
    if not listed or p.accept(","):
        _segments(p, devices, sizes, contents)
    p.expect(")")
    p.attributes[roles] = ArrayAttr(found)


@hooks.directive("LoopControl")
def loop_control(p: OpParser, region: str, *groups_and_types: str) -> None:
    """`control(%i : type, ...) = (%lower, ... : types) to (...) step (...) { body }`, or only the body."""
    variables: list[Argument] = []
    if p.accept("control"):
        variables = p.bracketed("(", p.typed_argument)
        for lead, group in zip(("=", "to", "step"), groups_and_types[::2], strict=True):
            p.expect(lead)
            p.expect("(")
            uses = read_values_per_variable(p, len(variables))
            p.expect(":")
            p.add(group, uses, p.types())
            p.expect(")")
    p.region(region, variables)


@hooks.directive("BindName")
def bound_names(p: OpParser, symbols: str, strings: str, symbol_devices: str, string_devices: str) -> None:
    """`@name [device], "name" [device], ...`"""
    entries = p.separated(lambda: (p.attribute(), _device(p)))
    for kind, names, devices in ((SymbolRefAttr, symbols, symbol_devices), (StringAttr, strings, string_devices)):
        p.attributes[names] = ArrayAttr([name for name, _ in entries if isinstance(name, kind)])
        p.attributes[devices] = ArrayAttr([device for name, device in entries if isinstance(name, kind)])
    if not all(isinstance(name, SymbolRefAttr | StringAttr) for name, _ in entries):
        p.attributes[strings] = UnknownAttr("?")


@hooks.directive("RoutineGangClause")
def routine_gang_clause(p: OpParser, bare: str, dimensions: str, devices: str) -> None:
    """`([device, ...], dim: number [device], ...)`, or nothing."""
    if not _opens(p, bare):
        return

    def entry() -> tuple[Attribute, Attribute]:
        p.expect("dim")
        p.expect(":")
        return p.attribute(), _device(p)

    if listed := _device_list(p):
        p.expect(",")
    entries = p.separated(entry)
    p.expect(")")
    p.attributes[bare] = ArrayAttr(listed)
    p.attributes[dimensions] = ArrayAttr([dimension for dimension, _ in entries])
    p.attributes[devices] = ArrayAttr([device for _, device in entries])


@hooks.directive("DeviceTypeArrayAttr")
def device_types(p: OpParser, name: str) -> None:
    """`([device, ...])`, or nothing."""
    if _opens(p, name):
        listed = _device_list(p)
        p.attributes[name] = ArrayAttr(listed)
        if listed:
            p.expect(")")
