"""The syntax of torch's ops that no format tells, and the rules that tie their types together."""

from __future__ import annotations

from contextlib import suppress

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, mismatch
from mlird.dialects.shared.shapes import sizes_text
from mlird.dialects.torch.types import renamed, tensor_of
from mlird.ir.attributes import ArrayAttr, ElementsAttr, IntegerAttr, SymbolRefAttr
from mlird.ir.definitions import Arity, OpDef
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.formats import ALL_OPERANDS, ALL_RESULTS
from mlird.ir.tree import Op
from mlird.ir.types import I64, IntegerType, ShapedType, Type
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.syntax.hooks import OpSyntax
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import OtherVersion
from mlird.text.plurals import counted

hooks = Hooks()


@hooks.family_syntax
def common_syntax(definition: OpDef) -> OpSyntax | None:
    is_plain = all(group.arity is Arity.ONE for group in (*definition.operands, *definition.results))
    return _call if is_plain and not definition.regions else None


def _call(p: OpParser) -> None:
    """`%a, %b {attributes} : A, B -> C, D`. The arrow stands only between two lists."""
    definition, form = p.definition, p.form
    uses = p.operands()
    p.attr_dict()
    p.expect(":")
    start, inputs = p.pos, p.types() if uses else []
    p.match_counts(len(uses), len(inputs), start)
    if uses and definition.results:
        p.expect("->")
    results = p.types() if definition.results else []
    for noun, found, declared in (("operand", uses, definition.operands), ("result", results, definition.results)):
        # Each release of PyTorch gives some ops more parameters.
        if len(found) != len(declared):
            dialect = p.registry.dialect(definition.dialect)
            where = f" in {dialect.origin}" if dialect else ""
            message = f"'{form.name}' has {counted(len(declared), noun)}{where}, but {len(found)} here"
            raise OtherVersion(p.origin + form.name_start, p.origin + form.name_end, message)
    p.add(ALL_OPERANDS, uses, inputs)
    p.typed[ALL_RESULTS] = results


@hooks.syntax("torch.constant.int")
def integer_constant(p: OpParser) -> None:
    p.attributes["value"] = IntegerAttr(p.integer_between(-(2**63), 2**63 - 1, "a '!torch.int'"), I64)
    p.attr_dict()


@hooks.syntax("torch.prim.If")
def conditional(p: OpParser) -> None:
    """`%condition -> (types) { ... } else { ... }`"""
    p.add("condition", [p.operand()])
    p.expect("->")
    p.typed["results"] = p.result_types()
    p.region("thenRegion")
    p.expect("else")
    p.region("elseRegion")
    p.attr_dict()


@hooks.syntax("torch.bind_symbolic_shape")
def symbolic_shape(p: OpParser) -> None:
    """`%tensor, [%symbols], affine_map<...> : type`"""
    tensor = p.operand()
    p.expect(",")
    p.add("shape_symbols", p.operands("["))
    p.expect(",")
    p.attributes["shape_expressions"] = p.attribute()
    p.attr_dict()
    p.add("operand", [tensor], p.colon_type())


@hooks.syntax("torch.initialize.global_slots")
def initial_values(p: OpParser) -> None:
    """`[@slot(%value : type) ...]`, without commas."""
    slots, uses, types = list[SymbolRefAttr](), list[int](), list[Type]()
    p.attr_dict()
    p.expect("[")
    while not p.accept("]"):
        slots.append(p.symbol_ref())
        p.expect("(")
        uses.append(p.operand())
        types.append(p.colon_type())
        p.expect(")")
    p.attributes["slotSymNames"] = ArrayAttr(slots)
    p.add("initialValues", uses, types)


@hooks.syntax("torch.copy.to_tensor", "torch.copy.to_vtensor")
def copy(p: OpParser) -> None:
    """`%operand : type`. The operand is the same tensor with the other semantics."""
    p.add("operand", [p.operand()])
    p.attr_dict()
    result = p.colon_type()
    p.typed["result"], p.typed["operand"] = [result], [None]
    with suppress(Unknown):
        p.typed["operand"] = [renamed(result, "torch.tensor" if p.form.name.endswith("vtensor") else "torch.vtensor")]


@hooks.rule("torch.vtensor.literal")
def literal_has_its_type(form: Form) -> str | None:
    value, (shape, element) = form.attribute("value", ElementsAttr).type, tensor_of(form.type("result"))
    if not isinstance(value, ShapedType) or value.shape is None:
        raise Unknown
    if shape != value.shape:
        return f"expects a result with the shape of its value, {sizes_text(value.shape)}"
    # A signless value counts as signed.
    if isinstance(element, IntegerType) and element.text == f"s{value.element}":
        return None
    is_wrong = element is None or differ(element, value.element)
    return f"expects a result with the element type of its value, {value.element}" if is_wrong else None


@hooks.context_rule("torch.prim.If.yield")
def yields_for_each_result(op: Op, context: Context) -> Problem | None:
    """Their types need only be subtypes."""
    yielded, results = op.form.operand_types, context.parent(op).form.result_types
    return blame(op, mismatch([None] * len(yielded), results, "operand", "the results of 'torch.prim.If'"))
