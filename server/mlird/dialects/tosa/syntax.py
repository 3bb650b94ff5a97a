"""The hand-written syntax of tosa's ops."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.ir import types
from mlird.ir.attributes import ElementsAttr, TypeAttr, UnknownAttr, type_of
from mlird.ir.definitions import OpDef
from mlird.ir.formats import ALL_OPERANDS, ALL_RESULTS
from mlird.ir.types import DYNAMIC, INDEX, ShapedType, UnknownType
from mlird.syntax.hooks import OpSyntax
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()


@hooks.family_syntax
def ops_with_enums(definition: OpDef) -> OpSyntax | None:
    return with_bare_enums if any(field.enum for field in definition.fields.values()) else None


def with_bare_enums(p: OpParser) -> None:
    """`operands {name = CASE, ...} : type`, where the case of an enum needs no `#tosa.name<...>` around it."""

    def entry() -> None:
        start, name = p.pos, p.keyword_or_string()
        if name in p.attributes:
            p.fail(f"the attribute '{name}' is given twice", start)
        p.expect("=")
        field = p.definition.fields.get(name)
        if field and field.enum and p.peek_keyword():
            p.set_enum(name, p.case(field.enum))
        else:
            p.attributes[name] = p.attribute()

    p.uses[ALL_OPERANDS] = p.separated(p.operand)
    if p.at("{"):
        p.bracketed("{", entry)
    p.expect(":")
    signature = p.function_type()
    p.typed[ALL_OPERANDS], p.typed[ALL_RESULTS] = signature.inputs, signature.results


@hooks.syntax("tosa.cond_if")
def cond_if(p: OpParser) -> None:
    """`%condition (%name = %input, ...) : type (types) -> types { ... } else { ... }`"""
    condition, has_inputs = p.operand(), p.at("(")
    names, inputs = p.assignments() if has_inputs else ([], [])
    # The names on the left declare nothing: each region has a label with its own arguments.
    p.form.loose = [name.slot for name in names]
    p.add("condition", [condition], p.colon_type())
    if has_inputs:
        signature = p.function_type()
        p.add("input_list", inputs, signature.inputs)
        p.typed["output_list"] = signature.results
    else:
        p.typed["output_list"] = p.optional_arrow_types()
    p.region("then_graph")
    p.expect("else")
    p.region("else_graph")
    p.attr_dict()


@hooks.syntax("tosa.while_loop")
def while_loop(p: OpParser) -> None:
    """`(%name = %input, ...) : type { ... } do { ... } attributes {...}`"""
    arguments, inputs = p.assignments() if p.at("(") else ([], [])
    p.expect(":")
    start, signature = p.pos, p.function_type()
    p.match_counts(len(inputs), len(signature.inputs), start)
    p.add("input_list", inputs, signature.inputs)
    p.typed["output_list"] = signature.results
    for argument, type in zip(arguments, signature.inputs, strict=True):
        argument.type = type
    p.region("cond_graph", arguments)
    p.expect("do")
    p.region("body_graph")
    p.attr_dict_with_keyword()


@hooks.directive("VariableOpTypeOrInitialValue")
def type_or_initial_value(p: OpParser, shape: str, element: str, value: str) -> None:
    """`: type` or `= value`"""
    start = p.pos
    if p.accept("="):
        p.attributes[value] = initial = p.attribute()
        if isinstance(initial, UnknownAttr):
            raise Unsupported
        found = type_of(initial)
    else:
        found = p.colon_type()
    if isinstance(found, UnknownType):
        raise Unsupported
    if not isinstance(found, ShapedType) or found.shape is None:
        p.fail(f"expected a variable of a ranked tensor type, but found {found or 'no type'}", start)
    sizes = [-1 if size == DYNAMIC else size for size in found.shape]
    p.attributes[shape] = ElementsAttr("dense", str(sizes) if sizes else "", types.tensor([len(sizes)], INDEX))
    p.attributes[element] = TypeAttr(found.element)
