"""The custom syntax of affine ops."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_prefetch_hints
from mlird.dialects.shared.loops import read_branches, read_carried_values, read_induction_variables
from mlird.ir import types
from mlird.ir.affine import AffineMap, Dim, Expr, IntegerSet, Symbol
from mlird.ir.attributes import (
    AffineMapAttr,
    ArrayAttr,
    Attribute,
    ElementsAttr,
    IntegerAttr,
    IntegerSetAttr,
    UnknownAttr,
)
from mlird.ir.types import I32, INDEX, MemRefType, Type, UnknownType
from mlird.syntax import affine
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

REDUCTIONS = (
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
    "mulf", "muli", "ori", "xori",
)  # fmt: skip
"""The kinds of reduction, in the order of the numbers that stand for them."""

_ONE_SYMBOL = AffineMapAttr(AffineMap(0, 1, (Symbol(0),)))


@hooks.syntax("affine.apply", "affine.min", "affine.max")
def application(p: OpParser) -> None:
    """`map(dimensions)[symbols] {...}`"""
    start = p.pos
    p.attributes["map"] = found = p.attribute()
    if not isinstance(found, AffineMapAttr | UnknownAttr):
        p.fail("expected an affine map", start)
    # Only affine.apply minds which of its operands are written as dimensions.
    inputs = found.value if isinstance(found, AffineMapAttr) and p.form.name == "affine.apply" else None
    p.add(p.definition.operands[0].name, _inputs(p, inputs))
    p.attr_dict()


@hooks.syntax("affine.if")
def conditional(p: OpParser) -> None:
    """`set(dimensions)[symbols] -> types { ... } else { ... } {...}`"""
    start = p.pos
    p.attributes["condition"] = found = p.attribute()
    if not isinstance(found, IntegerSetAttr | UnknownAttr):
        p.fail("expected an integer set", start)
    p.add(p.definition.operands[0].name, _inputs(p, found.value if isinstance(found, IntegerSetAttr) else None), INDEX)
    read_branches(p)


def _inputs(p: OpParser, declared: AffineMap | IntegerSet | None) -> list[int]:
    """`(dimensions)[symbols]`"""
    start, dims = p.pos, p.operands("(")
    symbols = p.operands("[") if p.at("[") else []
    if declared is not None and (declared.dims, declared.symbols) != (len(dims), len(symbols)):
        expected = f"{counted(declared.dims, 'dimension')} and {counted(declared.symbols, 'symbol')}"
        p.fail(f"expected {expected} for {declared.text}, but found {len(dims)} and {len(symbols)}", start)
    return dims + symbols


@hooks.syntax("affine.for")
def for_loop(p: OpParser) -> None:
    """`%i = bound to bound step number iter_args(...) -> types { body } {...}`"""
    variable = p.argument(INDEX)
    p.expect("=")
    _loop_bound(p, "lowerBound", "max")
    p.expect("to")
    _loop_bound(p, "upperBound", "min")
    step = 1
    if p.accept("step"):
        start, step = p.pos, p.integer()
        if step < 0:
            p.fail(f"expected a positive step, but found {step}", start)
    p.attributes["step"] = IntegerAttr(step, INDEX)
    p.region("region", [variable, *read_carried_values(p, "iter_args", "inits")])
    p.attr_dict()


def _loop_bound(p: OpParser, name: str, combiner: str) -> None:
    """A number, a `%symbol` or `map(dimensions)[symbols]`, after the combiner if the map has several results."""
    combined, start = p.accept(combiner), p.pos
    if p.at("%"):
        p.add(f"{name}Operands", [p.operand()])
        p.attributes[f"{name}Map"] = _ONE_SYMBOL
        return
    if not p.at_attribute() or p.at("{"):
        p.expected("a number, a value or an affine map as the bound")
    found = p.attribute(INDEX)
    if isinstance(found, IntegerAttr):
        found = AffineMapAttr(AffineMap(0, 0, (found.value,)))
    elif isinstance(found, AffineMapAttr):
        p.add(f"{name}Operands", _inputs(p, found.value))
        if len(found.value.results) > 1 and not combined:
            p.fail(f"expected '{combiner}' before a bound with several results", start)
    elif isinstance(found, UnknownAttr):
        p.add(f"{name}Operands", _inputs(p, None) if p.at("(") else [])
    else:
        p.fail("expected a number, a value or an affine map as the bound", start)
    p.attributes[f"{name}Map"] = found


@hooks.syntax("affine.parallel")
def parallel_loop(p: OpParser) -> None:
    """`(%i, ...) = (bounds) to (bounds) step (numbers) reduce ("kind", ...) -> types { body } {...}`"""
    variables = read_induction_variables(p)
    p.expect("=")
    lower = _parallel_bounds(p, "lowerBounds", "max")
    p.expect("to")
    p.add("mapOperands", lower + _parallel_bounds(p, "upperBounds", "min"))

    def step() -> Attribute:
        start, value = p.pos, affine.expression(p, lambda: p.expected("a constant step"))
        return IntegerAttr(value) if isinstance(value, int) else p.fail("expected a constant step", start)

    def reduction() -> Attribute:
        start, kind = p.pos, p.string()
        if kind not in REDUCTIONS:
            p.fail(f"expected one of {', '.join(REDUCTIONS)} as the kind of reduction", start)
        return IntegerAttr(REDUCTIONS.index(kind))

    p.attributes["steps"] = ArrayAttr(p.bracketed("(", step) if p.accept("step") else [IntegerAttr(1)] * len(variables))
    p.attributes["reductions"] = ArrayAttr(p.bracketed("(", reduction) if p.accept("reduce") else [])
    p.typed["results"] = p.optional_arrow_types()
    p.region("region", variables)
    p.attr_dict()


def _parallel_bounds(p: OpParser, name: str, combiner: str) -> list[int]:
    """`(expression, combiner(expression, ...), ...)`, stored as one map and the size of each group."""
    form = p.form
    slots: tuple[list[int], list[int]] = [], []
    leaves: dict[tuple[str, int, bool], Expr] = {}
    roles: dict[tuple[str, int], bool] = {}

    def leaf() -> Expr:
        is_symbol = p.accept("symbol")
        if is_symbol:
            p.expect("(")
        slot = p.operand()
        if is_symbol:
            p.expect(")")
        value = form.names[slot], (form.numbers or {}).get(slot, 0)
        # Within one bound, a value keeps the role that it had first. Between bounds, it may have both.
        is_symbol = roles.setdefault(value, is_symbol)
        form.shareable = False
        if (*value, is_symbol) in leaves:
            form.repeats = [*form.repeats, slot]
        else:
            leaves[*value, is_symbol] = (Symbol if is_symbol else Dim)(len(slots[is_symbol]))
            slots[is_symbol].append(slot)
        return leaves[*value, is_symbol]

    def expression() -> Expr:
        return affine.expression(p, leaf)

    def group() -> list[Expr]:
        roles.clear()
        return p.bracketed("(", expression) if p.accept(combiner) else [expression()]

    groups = p.bracketed("(", group)
    results = tuple(each for group in groups for each in group)
    p.attributes[f"{name}Map"] = AffineMapAttr(AffineMap(len(slots[0]), len(slots[1]), results))
    sizes = str([len(each) for each in groups]) if groups else ""
    p.attributes[f"{name}Groups"] = ElementsAttr("dense", sizes, types.tensor([len(groups)], I32))
    return slots[0] + slots[1]


@hooks.syntax("affine.load", "affine.store", "affine.vector_load", "affine.vector_store")
def access(p: OpParser) -> None:
    """`%value, %memref[expressions] {...} : type, type`: the value for a store, the second type for a vector."""
    stores = p.form.name.endswith("store")
    if stores:
        p.add("value", [p.operand()])
        p.expect(",")
    memref, *indices = _subscript(p, "map")
    p.attr_dict()
    p.expect(":")
    type = _memref_type(p)
    p.add("memref", [memref], type)
    p.add("indices", indices)
    element = type.element if isinstance(type, MemRefType) else None
    if "vector" in p.form.name:
        p.expect(",")
        element = p.type()
    p.typed["value" if stores else "result"] = [element]


@hooks.syntax("affine.prefetch")
def prefetch(p: OpParser) -> None:
    """`%memref[expressions], read|write, locality<number>, data|instr {...} : type`"""
    memref, *indices = _subscript(p, "map")
    read_prefetch_hints(p)
    p.attr_dict()
    p.expect(":")
    p.add("memref", [memref], _memref_type(p))
    p.add("indices", indices)


@hooks.syntax("affine.dma_start", "affine.dma_wait")
def transfer(p: OpParser) -> None:
    """`%source[...], %target[...], %tag[...], %count, %stride, %run : types`; to wait, `%tag[...], %count : type`."""
    starts = p.form.name == "affine.dma_start"
    subscripts = []
    for name in ("src_map", "dst_map", "tag_map") if starts else ("tag_map",):
        subscripts.append(_subscript(p, name))
        p.expect(",")
    sizes = [p.operand()]
    if starts and p.accept(","):
        start = p.pos
        sizes += p.operands()
        if len(sizes) not in (1, 3):
            p.fail(f"expected a stride and the elements in each, but found {counted(len(sizes) - 1, 'value')}", start)
    typed: list[Type] = []
    for subscript in subscripts:
        p.expect("," if typed else ":")
        typed += [_memref_type(p), *[INDEX] * (len(subscript) - 1)]
    p.add("operands", [slot for each in subscripts for slot in each] + sizes, typed + [INDEX] * len(sizes))


def _subscript(p: OpParser, name: str) -> list[int]:
    """`%memref[expressions]`; stores the map, and gives the memref and the map's operands."""
    memref = p.operand()
    found, indices = p.affine_map_of_values()
    p.attributes[name] = AffineMapAttr(found)
    return [memref, *indices]


def _memref_type(p: OpParser) -> Type:
    start, found = p.pos, p.type()
    if not isinstance(found, UnknownType) and not (isinstance(found, MemRefType) and found.shape is not None):
        p.fail(f"expected a ranked memref type, but found {found}", start)
    return found
