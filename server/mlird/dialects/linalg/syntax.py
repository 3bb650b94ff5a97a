"""The hand-written syntax of the linalg ops."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.linalg.bodies import Payload, body_lines, recipe_for
from mlird.dialects.linalg.named import maps_of, subscripts_of
from mlird.ir.affine import AffineMap
from mlird.ir.attributes import (
    AffineMapAttr,
    ArrayAttr,
    Attribute,
    DialectAttr,
    DictionaryAttr,
    StringAttr,
    UnknownAttr,
)
from mlird.ir.definitions import OpDef
from mlird.ir.form import MarkKind
from mlird.ir.tree import Argument
from mlird.ir.types import I64, ShapedType, TensorType, Type, UnknownType
from mlird.syntax.hooks import OpSyntax
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported
from mlird.syntax.versions import judge_missing_op
from mlird.text.plurals import counted

hooks = Hooks()

_ITERATORS = {
    kind: DialectAttr("linalg.iterator_type", f"<{kind}>", {"value": kind}) for kind in ("parallel", "reduction")
}


@hooks.family_syntax
def named_op_syntax(definition: OpDef) -> OpSyntax:
    """Every op that comes here leaves out its body."""
    if definition.name == "linalg.elementwise":
        return _elementwise
    if definition.name in ("linalg.broadcast", "linalg.transpose"):
        return _rearrangement
    return _contraction if "indexing_maps" in definition.fields else _named


def _named(p: OpParser, function: str = "") -> None:
    """`{...} ins(...) outs(...) {...} -> types`"""
    maps = p.attributes.get("indexing_maps")
    _ins_and_outs(p)
    p.attr_dict()
    p.typed["result_tensors"] = p.optional_arrow_types()
    if maps is not None and p.attributes["indexing_maps"] is not maps:
        _blame_name(p, "expects its maps as 'indexing_maps = [...]' before the operands, not in braces")
    _expect_operands(p, recipe_for(function or p.form.name.partition(".")[2]).inputs)


def _contraction(p: OpParser) -> None:
    """`indexing_maps = [...]`, which an op with default maps may leave out, and then as any named op."""
    subscripts = subscripts_of(p.form.name.partition(".")[2])
    if subscripts is None or p.at("indexing_maps"):
        _indexing_maps(p)
    else:
        p.attributes["indexing_maps"] = _map_array(maps_of(subscripts))
    _named(p)


def _elementwise(p: OpParser) -> None:
    """`kind = #linalg.elementwise_kind<...> indexing_maps = [...]`, and then as any named op."""
    is_short = p.at("<")  # Versions after 22 print `<add>`.
    if not is_short:
        p.expect("kind")
        p.expect("=")
    start = p.pos
    kind = p.attributes["kind"] = p.field_value("kind") if is_short else p.attribute()
    if isinstance(kind, UnknownAttr) or (isinstance(kind, DialectAttr) and kind.body and kind.parameters is None):
        raise Unsupported
    if not isinstance(kind, DialectAttr) or kind.name != "linalg.elementwise_kind" or not kind.body:
        p.fail("expected a kind such as '#linalg.elementwise_kind<add>'", start)
    if p.at("indexing_maps"):
        _indexing_maps(p)
    _named(p, p.form.keyword("kind"))
    if "indexing_maps" not in p.attributes:
        output = p.typed["outputs"][0]
        if isinstance(output, ShapedType) and output.shape is not None:
            identity = AffineMap.identity(len(output.shape))
            p.attributes["indexing_maps"] = _map_array([identity] * (len(p.uses["inputs"]) + 1))
        else:
            p.attributes["indexing_maps"] = UnknownAttr("?")


@hooks.syntax("linalg.generic")
def generic(p: OpParser) -> None:
    """`{indexing_maps = ..., iterator_types = ...} ins(...) outs(...) attrs = {...} { body } -> types`"""
    start = p.pos
    if not p.at("{") and not p.at("#"):
        p.expected("'{' with the indexing maps and iterator types")
    traits = p.attribute()
    if isinstance(traits, DictionaryAttr):
        p.attributes.update(traits.entries)
        p.attributes["iterator_types"] = _iterator_types(p, traits.entries.get("iterator_types"), start)
    elif isinstance(traits, UnknownAttr):
        p.attributes.update(indexing_maps=traits, iterator_types=traits)
    else:
        p.fail("expected a dictionary with the indexing maps and iterator types", start)
    _ins_and_outs(p)
    if p.accept("attrs"):
        p.expect("=")
        p.attr_dict()
    p.region("region")
    p.typed["result_tensors"] = p.optional_arrow_types()


def _iterator_types(p: OpParser, written: Attribute | None, start: int) -> Attribute:
    """The custom form spells them as strings."""

    def iterator(element: Attribute) -> Attribute:
        if isinstance(element, StringAttr) and element.value not in _ITERATORS:
            p.fail(f'expected the iterator type "parallel" or "reduction", but found {element.text}', start)
        return _ITERATORS[element.value] if isinstance(element, StringAttr) else element

    if isinstance(written, UnknownAttr):
        return written
    if not isinstance(written, ArrayAttr):
        p.fail("expected an array 'iterator_types' among these attributes", start)
    return ArrayAttr([iterator(element) for element in written.elements])


@hooks.syntax("linalg.map", "linalg.reduce")
def map_or_reduce(p: OpParser) -> None:
    """`{ op {...} } ins(...) outs(...) dimensions = [...] {...}`, or `(arguments) { body }` after it for the op."""
    if p.accept("{"):
        p.form.implied = _payload(p)
        p.expect("}")
    _destination_style(p)
    if p.form.implied is None:
        p.region(p.definition.regions[0].name, p.bracketed("(", lambda: _body_argument(p)))


hooks.implied_region("LinalgOp")(body_lines)


def _payload(p: OpParser) -> Payload:
    start, name = p.pos, p.peek_keyword()
    if "." not in name:
        p.expected("the name of an op, such as 'arith.addf'")
    p.expect(name)
    definition = p.registry.op(name)
    if definition is None and (finding := judge_missing_op(p.registry, name, name)):
        p.mark(MarkKind.FAULT, start, p.end, finding)
    return Payload(name, definition, p.dictionary() if p.at("{") else {})


def _body_argument(p: OpParser) -> Argument:
    argument = p.argument()
    argument.type = p.colon_type()
    if p.at("{"):
        p.dictionary()  # MLIR reads these and drops them.
    argument.location = p.optional_location()
    return argument


def _rearrangement(p: OpParser) -> None:
    _destination_style(p)
    _expect_operands(p, 1)


def _destination_style(p: OpParser) -> None:
    """`ins(...) outs(...) field = [...] {...}`, with a result for each tensor in `outs`."""
    outputs = _ins_and_outs(p)
    if any(isinstance(each, UnknownType) for each in outputs):
        raise Unsupported
    for name in p.definition.fields:
        p.expect(name)
        p.expect("=")
        p.attributes[name] = p.dense_array(I64)
    p.attr_dict()
    p.typed[p.definition.results[0].name] = [each for each in outputs if isinstance(each, TensorType)]
    if p.form.name == "linalg.map" and len(outputs) != 1:
        _blame_name(p, f"expects 1 operand in 'outs', but found {len(outputs)}")
    if p.form.name == "linalg.reduce":
        inputs = len(p.uses["inputs"])
        if inputs != len(outputs) or not inputs:
            _blame_name(p, f"expects as many outputs as inputs, at least 1, but found {len(outputs)} for {inputs}")


@hooks.syntax("linalg.yield")
def yield_values(p: OpParser) -> None:
    """`%a, %b {...} : type, type`"""
    uses = p.operands()
    p.attr_dict()
    if uses:
        p.expect(":")
    p.add("values", uses, p.types() if uses else [])


def _ins_and_outs(p: OpParser) -> Sequence[Type]:
    """`<{...}> {...} ins(%a : type) outs(%b : type)`, each part optional. Gives the types of the outputs."""
    if p.at("<"):
        entries = p.properties()
        p.form.properties = DictionaryAttr(entries)
        p.attributes.update(entries)
    p.attr_dict()
    types: list[Type] = []
    for keyword, group in zip(("ins", "outs"), p.definition.operands, strict=True):
        uses, types = [], []
        if p.accept(keyword):
            p.expect("(")
            start, uses = p.pos, p.separated(p.operand)
            p.expect(":")
            types = p.types()
            p.match_counts(len(uses), len(types), start)
            p.expect(")")
        p.add(group.name, uses, types)
    return types


def _indexing_maps(p: OpParser) -> None:
    p.expect("indexing_maps")
    p.expect("=")
    p.attributes["indexing_maps"] = p.attribute()


def _map_array(maps: Sequence[AffineMap]) -> ArrayAttr:
    return ArrayAttr([AffineMapAttr(each) for each in maps])


def _expect_operands(p: OpParser, wanted: int) -> None:
    inputs, outputs = (len(p.uses[group.name]) for group in p.definition.operands)
    if not outputs and not p.at_statement() and not p.at("}") and not p.at("->"):
        p.expected("'outs'" if inputs else "'ins'", word=True)
    if (inputs, outputs) != (wanted, 1):
        found = f"{counted(inputs, 'input')} and {counted(outputs, 'output')}"
        _blame_name(p, f"expects {counted(wanted, 'input')} and 1 output, but found {found}")


def _blame_name(p: OpParser, message: str) -> None:
    p.end = p.origin + p.form.name_end
    p.fail(f"'{p.form.name}' {message}", p.origin + p.form.name_start)
