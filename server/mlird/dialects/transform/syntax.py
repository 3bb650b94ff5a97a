"""The hand-written syntax and the directives of the transform ops."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import read_function
from mlird.dialects.shared.index_lists import read_index_list
from mlird.ir.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    DictionaryAttr,
    IntegerAttr,
    SymbolRefAttr,
    quoted,
)
from mlird.ir.definitions import Arity
from mlird.ir.types import DYNAMIC, I64, INDEX, IntegerType, Type, dialect_type
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser

hooks = Hooks()

hooks.syntax("transform.named_sequence")(read_function)


@hooks.type_syntax("transform.op")
def op_handle(p: DialectParser) -> Type:
    """`<"name">`, in the one spelling that lets two such types be told apart."""
    p.expect("<")
    name = p.string()
    p.expect(">")
    return dialect_type("transform.op", f"<{quoted(name)}>", {"operation_name": name}, exact=True)


@hooks.type_syntax("transform.param")
def parameter_handle(p: DialectParser) -> Type:
    p.expect("<")
    start, held = p.pos, p.type()
    if held.exact and not (isinstance(held, IntegerType) and held.width <= 64):
        p.fail(f"expected an integer type of at most 64 bits, but found {held}", start)
    p.expect(">")
    return dialect_type("transform.param", f"<{held}>", {"type": held}, held.exact)


@hooks.syntax("transform.structured.split")
def split(p: OpParser) -> None:
    """`%target after 16 {...} : type`, or `%target after %size {...} : type, type`"""
    target = p.operand()
    p.expect("after")
    dynamic = [p.operand()] if p.at("%") else []
    p.attributes["static_chunk_sizes"] = IntegerAttr(DYNAMIC if dynamic else p.integer())
    p.attr_dict()
    p.add("target", [target], p.colon_type())
    p.typed["split_list"] = p.typed["target"]
    if dynamic:
        p.expect(",")
        p.add("dynamic_chunk_sizes", dynamic, p.type())


@hooks.directive("SequenceOpOperands")
def sequence_operands(p: OpParser, root: str, _root_type: str, extras: str, _extra_types: str) -> None:
    """`%root, %extra : type, type`, perhaps with the types in brackets; or nothing."""
    start, uses = p.pos, p.operands()
    if not uses:
        return
    p.expect(":")
    p.accept("(")
    types = p.types()
    p.match_counts(len(uses), len(types), start)
    p.accept(")")
    p.add(root, uses[:1], types[:1])
    p.add(extras, uses[1:], types[1:])


@hooks.directive("SemiFunctionType")
def semi_function_type(p: OpParser, operand: str, results: str, optional: str = "true") -> None:
    """`(type) -> type`, or only `type` where the op may have no result."""
    if optional == "true" and not p.at("("):
        p.typed[operand], p.typed[results] = [p.type()], []
        return
    p.expect("(")
    p.typed[operand] = [p.type()]
    p.expect(")")
    p.expect("->")
    if p.definition.results[0].arity is Arity.VARIADIC and p.accept("("):
        p.typed[results] = p.types()
        p.expect(")")
    else:
        p.typed[results] = [p.type()]


@hooks.directive("MultitileSizesTypes", "ContinuousTileSizeTypes")
def one_type_for_all_results(p: OpParser, operand: str, *results: str) -> None:
    """`(type) -> type`"""
    start, signature = p.pos, p.function_type()
    if len(signature.inputs) != 1 or len(signature.results) != 1:
        p.fail("expected a function type with one input and one result, which stands for all results", start)
    p.typed[operand] = signature.inputs
    p.typed.update(dict.fromkeys(results, signature.results))


@hooks.directive("TransformMatchDims")
def match_positions(p: OpParser, positions: str, inverted: str, everything: str) -> None:
    """`all`, `except(0, 1)` or `0, 1`"""
    numbers: list[int] = []
    if p.accept("all"):
        p.attributes[everything] = UNIT
    elif p.accept("except"):
        p.attributes[inverted] = UNIT
        p.expect("(")
        numbers = p.separated(p.integer)
        p.expect(")")
    else:
        numbers = p.separated(p.integer)
    p.attributes[positions] = DenseArrayAttr(I64, numbers)


@hooks.directive("ForeachMatchSymbols")
def matchers_and_actions(p: OpParser, matchers: str, actions: str) -> None:
    """`@matcher -> @action, ...`"""

    def pair() -> tuple[Attribute, Attribute]:
        matcher = SymbolRefAttr(p.symbol_part().value)
        p.expect("->")
        return matcher, SymbolRefAttr(p.symbol_part().value)

    p.attributes[matchers], p.attributes[actions] = map(ArrayAttr, zip(*p.separated(pair), strict=True))


@hooks.directive("PackedOrDynamicIndexList")
def packed_or_listed_indices(p: OpParser, packed: str, values: str, constants: str) -> None:
    """`*(%all)` or `[%one, 2]`"""
    if not p.accept("*"):
        read_index_list(p, values, constants)
        return
    p.expect("(")
    p.add(packed, [p.operand()])
    p.expect(")")
    p.attributes[constants] = DenseArrayAttr(I64, [])


@hooks.directive("ApplyRegisteredPassOptions")
def pass_options(p: OpParser, options: str, parameters: str) -> None:
    """`{"name" = value, ...}`, where a value is an attribute, a `%parameter`, or a list of values."""
    uses: list[int] = []
    entries: dict[str, Attribute] = {}

    def value() -> Attribute:
        if p.at("["):
            p.descend()
            elements = p.bracketed("[", value)
            p.depth -= 1
            return ArrayAttr(elements)
        if not p.at("%"):
            return p.attribute()
        index = IntegerAttr(len(uses))
        uses.append(p.operand())
        return DialectAttr("transform.param_operand", f"<index = {index.text}>", {"index": index})

    def entry() -> None:
        start = p.pos
        name = p.string() if p.at('"') else p.optional_keyword([p.peek_keyword()]) or p.expected("an option's name")
        if name in entries:
            p.fail(f"the option '{name}' is given twice", start)
        p.expect("=")
        entries[name] = value()

    p.bracketed("{", entry)
    p.attributes[options] = DictionaryAttr(entries)
    p.add(parameters, uses)


@hooks.directive("AlternativesOpSelectedRegion")
def selected_region(p: OpParser, constant: str, parameter: str) -> None:
    """`1` or `%parameter`"""
    if p.at("%"):
        p.add(parameter, [p.operand()])
    else:
        p.attributes[constant] = IntegerAttr(p.integer(), INDEX)
