"""The custom syntax of StableHLO's ops."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.stablehlo.attributes import (
    DOT_FIELDS,
    convolution_layouts,
    dimension_numbers,
    next_key,
)
from mlird.ir import types
from mlird.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    ElementsAttr,
    IntegerAttr,
    StringAttr,
    quoted,
    type_of,
)
from mlird.ir.definitions import OpDef
from mlird.ir.formats import ALL_RESULTS
from mlird.ir.tree import Argument, Op
from mlird.ir.types import I1, I32, I64, ComplexType, FunctionType, TensorType, TupleType, Type, UnknownType
from mlird.sema.rules import Fresh
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported
from mlird.text.plurals import counted
from mlird.text.regex import regex
from mlird.text.spelling import nearest

hooks = Hooks()

_FLOAT_FORMAT = regex(r"e(\d{1,9})m(\d{1,9})")
_WINDOW_KEYS = ("stride", "pad", "lhs_dilate", "rhs_dilate", "reverse")


def _store(p: OpParser, groups: Sequence[str], found: Sequence[Type]) -> None:
    p.typed.update({name: [each] for name, each in zip(groups, found, strict=True)})


def _parts(p: OpParser, signature: FunctionType, operands: int, start: int) -> list[Type]:
    """The types of the operands, and then of the one result."""
    p.match_counts(operands, len(signature.inputs), start)
    if len(signature.results) != 1:
        p.fail(f"expected the type of 1 result, but found {len(signature.results)}", start)
    return [*signature.inputs, *signature.results]


def _known_type(p: OpParser) -> Type:
    found = p.type()
    if isinstance(found, UnknownType):
        raise Unsupported
    return found


@hooks.directive("SameOperandsAndResultType")
def one_type_or_signature(p: OpParser, *groups: str) -> None:
    """`T` for all of the groups, or `(A, B) -> C`."""
    start, found = p.pos, p.type()
    count = len(groups)
    _store(p, groups, _parts(p, found, count - 1, start) if isinstance(found, FunctionType) else [found] * count)


@hooks.directive("VariadicSameOperandsAndResultType")
def one_type_or_signature_of_list(p: OpParser, _: str, operands: str, result: str) -> None:
    start, found, count = p.pos, p.type(), len(p.uses[operands])
    parts = _parts(p, found, count, start) if isinstance(found, FunctionType) else [found] * (count + 1)
    p.typed[operands], p.typed[result] = parts[:-1], parts[-1:]


@hooks.directive("ComplexOpType")
def complex_types(p: OpParser, *groups: str) -> None:
    """The result's type, or a signature."""
    start, found = p.pos, _known_type(p)
    if isinstance(found, FunctionType):
        _store(p, groups, _parts(p, found, 2, start))
    elif isinstance(found, TensorType) and isinstance(found.element, ComplexType):
        part = found.with_element(found.element.element)
        _store(p, groups, [part, part, found])
    elif isinstance(types.element_of(found), UnknownType):
        raise Unsupported
    else:
        p.fail(f"expected a tensor of complex numbers, or a signature, but found {found}", start)


@hooks.directive("SelectOpType")
def select_types(p: OpParser, *groups: str) -> None:
    """`predicate type, type of the rest`, or a signature."""
    start, first = p.pos, _known_type(p)
    if isinstance(first, FunctionType):
        _store(p, groups, _parts(p, first, 3, start))
    else:
        p.expect(",")
        _store(p, groups, [first, *[p.type()] * 3])


@hooks.directive("TupleOpType")
def tuple_types(p: OpParser, members: str, result: str) -> None:
    start, found = p.pos, _known_type(p)
    if not isinstance(found, TupleType):
        p.fail(f"expected the tuple type of the result, but found {found}", start)
    p.typed[members], p.typed[result] = found.elements, [found]


@hooks.directive("PairwiseOpType")
def pairwise_types(p: OpParser, operands: str, results: str) -> None:
    p.typed[operands] = p.typed[results] = p.types()


@hooks.directive("VariadicOperandWithAttribute")
def operands_before_clause(p: OpParser, group: str) -> None:
    """`%a, %b,`"""
    uses = []
    while p.at_operand():
        uses.append(p.operand())
        p.expect(",")
    p.uses[group] = uses


@hooks.directive("SliceRanges")
def slice_ranges(p: OpParser, *names: str) -> None:
    """`[start:limit, start:limit:stride]`"""

    def one() -> tuple[int, int, int]:
        start = p.integer()
        p.expect(":")
        return start, p.integer(), p.integer() if p.accept(":") else 1

    ranges = p.bracketed("[", one)
    for index, name in enumerate(names):
        p.attributes[name] = DenseArrayAttr(I64, [each[index] for each in ranges])


@hooks.directive("ExponentMantissa")
def float_format(p: OpParser, *names: str) -> None:
    """`e5m10`"""
    match = _FLOAT_FORMAT.fullmatch(p.peek_keyword()) or p.expected("the bits of a float, such as 'e5m10'")
    p.keyword()
    p.attributes.update({name: IntegerAttr(int(bits), I32) for name, bits in zip(names, match.groups(), strict=True)})


@hooks.directive("CustomCallTarget")
def call_target(p: OpParser, name: str) -> None:
    """`@name`, which is the compiler's to resolve, and no symbol of the file."""
    p.attributes[name] = StringAttr(p.symbol_part().value[0])
    p.marks.pop()


@hooks.directive("DotDimensionNumbers")
def dot_dimensions(p: OpParser, name: str) -> None:
    """`batching_dims = [0] x [0], contracting_dims = [2] x [1]`, of which the first is optional."""
    given: dict[str, list[int]] = {}
    for role in ("batching", "contracting") if p.at("batching_dims") else ("contracting",):
        if given:
            p.expect(",")
        p.keyword([f"{role}_dims"] if given else ["batching_dims", "contracting_dims"])
        p.expect("=")
        given[f"lhs_{role}_dimensions"] = p.bracketed("[", p.integer)
        p.expect("x")
        given[f"rhs_{role}_dimensions"] = p.bracketed("[", p.integer)
    p.attributes[name] = dimension_numbers("stablehlo.dot", DOT_FIELDS, given)


@hooks.directive("PrecisionConfig", "PrecisionConfigAndAlgorithm")
def precision_and_algorithm(p: OpParser, *names: str) -> None:
    """`, precision = [DEFAULT, HIGH], algorithm = <...>`, each if it is there."""
    pending = dict(zip(("precision", "algorithm"), names, strict=False))
    while pending and p.accept(","):
        key = next_key(p, list(pending), {})
        if key == "precision":
            value: Attribute = ArrayAttr(p.bracketed("[", lambda: p.stripped_attribute("stablehlo.precision")))
        else:
            value = p.stripped_attribute("stablehlo.dot_algorithm")
        p.attributes[pending.pop(key)] = value


@hooks.directive("ConvolutionDimensions")
def convolution_dimensions(p: OpParser, name: str) -> None:
    p.attributes[name] = convolution_layouts(p)


@hooks.directive("WindowAttributes")
def window(p: OpParser, *names: str) -> None:
    """`stride = [1], pad = [[0, 0]], lhs_dilate = [1], rhs_dilate = [1], reverse = [false]`, each if it is there."""

    def pair() -> list[int]:
        start, found = p.pos, p.bracketed("[", p.integer)
        if len(found) != 2:
            p.fail(f"expected the padding before and after, but found {counted(len(found), 'number')}", start)
        return found

    def flag() -> int:
        word = p.optional_keyword(("true", "false"))
        return int(word == "true" if word else p.integer() != 0)

    found: dict[str, Attribute] = {}
    while p.peek_keyword():
        key = next_key(p, _WINDOW_KEYS, found)
        if key == "pad":
            pairs = p.bracketed("[", pair)
            found[key] = ElementsAttr("dense", str(pairs) if pairs else "", types.tensor([len(pairs), 2], I64))
        else:
            element, item = (I1, flag) if key == "reverse" else (I64, p.integer)
            found[key] = DenseArrayAttr(element, p.bracketed("[", item))
        if not p.accept(","):
            break
    p.attributes.update({names[_WINDOW_KEYS.index(key)]: value for key, value in found.items()})


@hooks.syntax("stablehlo.constant")
def constant(p: OpParser) -> None:
    """`{...} dense<...> : type`, or `() <{value = ...}> : () -> type` where the result has a type of its own."""
    if p.accept("("):
        p.expect(")")
        p.prop_dict()
        p.attr_dict()
        p.expect(":")
        start = p.pos
        p.typed["output"] = _parts(p, p.function_type(), 0, start)
    else:
        p.attr_dict()
        p.attributes["value"] = value = p.attribute()
        p.typed["output"] = [type_of(value)]


@hooks.syntax("stablehlo.while")
def loop(p: OpParser) -> None:
    """`(%argument = %operand, ...) : types attributes {...} cond { ... } do { ... }`"""
    arguments, uses = p.assignments()
    if uses:
        p.expect(":")
    start, carried = p.pos, p.types() if uses else []
    p.match_counts(len(uses), len(carried), start)
    for argument, each in zip(arguments, carried, strict=True):
        argument.type = each
    p.add("operand", uses, carried)
    p.typed[ALL_RESULTS] = carried
    p.attr_dict_with_keyword()
    p.expect("cond")
    p.region("cond", arguments)
    p.expect("do")
    p.region("body", [each.named(each.name) for each in arguments])


@hooks.syntax("stablehlo.reduce")
def reduce(p: OpParser) -> None:
    """`(%input init: %value), ... across dimensions = [0] {...} : signature reducer(%a: T, %b: T) ... { ... }`

    With `applies stablehlo.add` before `across`, that op is the whole region, and no reducer follows.
    """

    def pair() -> tuple[int, int]:
        p.expect("(")
        source = p.operand()
        p.expect("init")
        p.expect(":")
        initial = p.operand()
        p.expect(")")
        return source, initial

    pairs = p.separated(pair)
    if p.keyword(("across", "applies")) == "applies":
        p.form.implied = _applied_op(p)
        p.expect("across")
    p.expect("dimensions")
    p.expect("=")
    p.attributes["dimensions"] = DenseArrayAttr(I64, p.bracketed("[", p.integer))
    p.attr_dict()
    p.expect(":")
    start, signature = p.pos, p.function_type()
    p.match_counts(2 * len(pairs), len(signature.inputs), start)
    p.add("inputs", [source for source, _ in pairs], signature.inputs[: len(pairs)])
    p.add("init_values", [initial for _, initial in pairs], signature.inputs[len(pairs) :])
    p.typed[ALL_RESULTS] = signature.results
    if p.form.implied is None:
        p.expect("reducer")
        p.region("body", _reducer_arguments(p))


def _applied_op(p: OpParser) -> OpDef:
    start, name = p.pos, p.keyword_or_string()
    dialect, found = p.registry.dialect("stablehlo"), p.registry.op(name)
    assert dialect is not None
    if found is None and (guess := nearest(name, dialect.ops, 1)):
        p.fail(f"there is no op '{name}'; did you mean '{guess}'?", start)
    if found is None and name.startswith("stablehlo."):
        raise Unsupported
    if found is None or found.dialect != "stablehlo" or "IsCommutative" not in found.traits:
        p.fail(f"expected a commutative op such as 'stablehlo.add', but found '{name}'; others need a reducer", start)
    return found


def _reducer_arguments(p: OpParser) -> list[Argument]:
    """`(%a: T, %b: T) (%c: U, %d: U)`. The block has the first of each pair, and then the second."""
    firsts, seconds = [], []
    while p.accept("("):
        firsts.append(p.typed_argument())
        p.expect(",")
        seconds.append(p.typed_argument())
        p.expect(")")
    return firsts + seconds


@hooks.implied_region("stablehlo.reduce")
def applied_region(op: Op, fresh: Fresh) -> list[str]:
    scalar = types.tensor((), types.element_of(op.form.type("inputs")))
    left, right, result = fresh(), fresh(), fresh()
    return [
        f"^bb0({left}: {scalar}, {right}: {scalar}):",
        f"{result} = {quoted(op.form.implied.name)}({left}, {right}) : ({scalar}, {scalar}) -> {scalar}",
        f'"stablehlo.return"({result}) : ({scalar}) -> ()',
    ]
