"""The hand-written syntax of the spirv dialect's ops, and the result types that it leaves out."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.branches import switch_cases
from mlird.dialects.shared.functions import read_signature
from mlird.dialects.shared.types import is_a
from mlird.dialects.spirv.attributes import read_attribute_of
from mlird.dialects.spirv.types import enum_of, is_recursive, member_at, part, pointer
from mlird.ir import types
from mlird.ir.attributes import (
    ArrayAttr,
    DictionaryAttr,
    IntegerAttr,
    TypeAttr,
    UnknownAttr,
    quoted,
    type_of,
)
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import I32, NONE, FunctionType, TensorType, Type, VectorType
from mlird.sema.rules import Fresh
from mlird.syntax.op_parser import OpParser, enum_attribute

hooks = Hooks()

EXTENDED_ARITHMETIC = ("spirv.IAddCarry", "spirv.ISubBorrow", "spirv.SMulExtended", "spirv.UMulExtended")

hooks.directive("SwitchOpCases")(switch_cases)


def _quoted_cases(p: OpParser, attribute: str) -> list[str]:
    enum = enum_of(p, attribute)
    if not p.at('"'):
        p.expected(f'a string such as "{next(iter(enum.cases))}"')
    return p.enum(enum)


def _store_cases(p: OpParser, name: str, cases: Sequence[str]) -> None:
    p.attributes[name] = enum_attribute(p.registry, p.definition.fields[name].constraint.definition or "", cases)


def _enum_field(p: OpParser, name: str, in_quotes: bool = True) -> list[str]:
    attribute = (p.definition.fields[name].constraint.definition or "").removeprefix("spirv.")
    cases = _quoted_cases(p, attribute) if in_quotes else [p.case(enum_of(p, attribute))]
    _store_cases(p, name, cases)
    return cases


def _storage_class(p: OpParser) -> str:
    return _quoted_cases(p, "storage_class")[0]


def _operands(p: OpParser) -> None:
    """One for each declared operand, with commas between."""
    for index, group in enumerate(p.definition.operands):
        if index:
            p.expect(",")
        p.add(group.name, [p.operand()])


def _pointer_type(p: OpParser) -> Type:
    p.expect(":")
    start, found = p.pos, p.type()
    with suppress(Unknown):
        if not is_a(found, "spirv.ptr"):
            p.fail(f"expected a !spirv.ptr, but found {found}", start)
    return found


@hooks.syntax("spirv.module")
def module(p: OpParser) -> None:
    """`@name Addressing Memory requires #spirv.vce<...> attributes {...} { body }`"""
    if p.at("@"):
        p.symbol_name()
    _enum_field(p, "addressing_model", in_quotes=False)
    _enum_field(p, "memory_model", in_quotes=False)
    if p.accept("requires"):
        p.attributes["vce_triple"] = read_attribute_of(p, "spirv.vce")
    p.attr_dict_with_keyword()
    p.region(p.definition.regions[0].name)


@hooks.syntax("spirv.func", "spirv.ARM.Graph")
def function(p: OpParser) -> None:
    """`@name(parameters) -> results "Control" attributes {...} { body }`; a graph has no control."""
    p.symbol_name()
    signature = read_signature(p)
    function_type = types.function(signature.inputs, signature.results)
    if "function_control" in p.definition.fields:
        p.attributes["function_type"] = TypeAttr(function_type)
        _enum_field(p, "function_control")
    else:
        # A graph's type has no text that MLIR reads back, so a graph has no generic form.
        p.attributes["function_type"], p.form.implied = UnknownAttr(function_type.text), function_type
    p.attr_dict_with_keyword()
    if p.at("{"):
        p.region("body", signature.arguments)


@hooks.syntax("spirv.EntryPoint", "spirv.ARM.GraphEntryPoint")
def entry_point(p: OpParser) -> None:
    """`"Model" @function, @variable, ...`; that of a graph has no model."""
    if "execution_model" in p.definition.fields:
        _enum_field(p, "execution_model")
    p.field("fn")
    p.attributes["interface"] = ArrayAttr(p.separated(p.attribute) if p.accept(",") else [])


@hooks.syntax("spirv.ExecutionMode")
def execution_mode(p: OpParser) -> None:
    """`@function "Mode", 1, 2`"""
    p.attributes["fn"] = p.attribute(NONE)
    _enum_field(p, "execution_mode")
    p.attributes["values"] = ArrayAttr(p.separated(lambda: p.attribute(I32)) if p.accept(",") else [])


def _decorations(p: OpParser) -> None:
    """`bind(set, binding)` or `built_in("Name")`, then `{...}`."""
    if p.accept("bind"):
        p.expect("(")
        p.attributes["descriptor_set"] = p.attribute(I32)
        p.expect(",")
        p.attributes["binding"] = p.attribute(I32)
        p.expect(")")
    else:
        _optional_clause(p, "built_in", "built_in")
    p.attr_dict()


def _optional_clause(p: OpParser, keyword: str, attribute: str) -> None:
    if p.accept(keyword):
        p.expect("(")
        p.attributes[attribute] = p.attribute()
        p.expect(")")


@hooks.syntax("spirv.GlobalVariable")
def global_variable(p: OpParser) -> None:
    """`@name initializer(@other) decorations : type`"""
    p.symbol_name()
    _optional_clause(p, "initializer", "initializer")
    _decorations(p)
    p.attributes["type"] = TypeAttr(_pointer_type(p))


@hooks.syntax("spirv.Variable")
def variable(p: OpParser) -> None:
    """`init(%value) decorations : type`"""
    if p.accept("init"):
        p.expect("(")
        p.add("initializer", [p.operand()])
        p.expect(")")
    _decorations(p)
    found = _pointer_type(p)
    p.typed["pointer"] = [found]
    p.attributes["storage_class"] = UnknownAttr("?")
    with suppress(Unknown):
        _store_cases(p, "storage_class", [part(found, "storage")])
        p.typed["initializer"] = [part(found, "pointeeType")] * len(p.uses.get("initializer", ()))


@hooks.syntax("spirv.Constant")
def constant(p: OpParser) -> None:
    """`value : type`, with a second type if the value has none or is a tensor."""
    value = p.attributes["value"] = p.attribute()
    own = type_of(value)
    if isinstance(value, UnknownAttr) or (own and own.text.startswith("!")):
        p.typed["constant"] = [p.type() if p.accept(":") else own]
    else:
        p.typed["constant"] = [p.colon_type() if own is None or isinstance(own, TensorType) else own]


@hooks.syntax("spirv.SpecConstant")
def spec_constant(p: OpParser) -> None:
    """`@name spec_id(1) = value`"""
    p.symbol_name()
    _optional_clause(p, "spec_id", "spec_id")
    p.expect("=")
    p.attributes["default_value"] = p.attribute()


@hooks.syntax("spirv.SpecConstantComposite", "spirv.EXT.SpecConstantCompositeReplicate")
def spec_constant_composite(p: OpParser) -> None:
    """`@name (@constituent, ...) : type`"""
    p.symbol_name()
    p.expect("(")
    if "constituent" in p.definition.fields:
        p.attributes["constituent"] = p.attribute()
    else:
        p.attributes["constituents"] = ArrayAttr(p.separated(p.attribute))
    p.expect(")")
    p.attributes["type"] = TypeAttr(p.colon_type())


@dataclass(frozen=True, slots=True)
class Wrapped:
    """The one op in a `spirv.SpecConstantOperation`, which has no braces around it."""

    name: str
    uses: Sequence[int]
    attributes: str
    signature: FunctionType
    usable: bool


@hooks.syntax("spirv.SpecConstantOperation")
def spec_constant_operation(p: OpParser) -> None:
    """`wraps "op"(operands) <{...}> {...} : type {...}`"""
    p.expect("wraps")
    name, uses, attributes = p.string(), p.operands("("), ""
    if p.accept("<"):
        attributes = f" <{DictionaryAttr(p.dictionary()).text}>"
        p.expect(">")
    if p.at("{"):
        attributes += f" {DictionaryAttr(p.dictionary()).text}"
    p.expect(":")
    start, signature = p.pos, p.function_type()
    p.match_counts(len(uses), len(signature.inputs), start)
    p.match_counts(1, len(signature.results), start)
    p.optional_location()
    p.attr_dict()
    wrapped = p.registry.op(name)
    usable = wrapped is None or "UsableInSpecConstantOp" in wrapped.traits
    p.form.implied, p.typed["result"] = Wrapped(name, uses, attributes, signature, usable), signature.results


@hooks.implied_region("spirv.SpecConstantOperation")
def wrapped_op(op: Op, fresh: Fresh) -> list[str]:
    wrapped, result, numbers = op.form.implied, fresh(), op.form.numbers or {}
    operands = ", ".join(op.names[slot] + (f"#{numbers[slot]}" if slot in numbers else "") for slot in wrapped.uses)
    return [
        f"{result} = {quoted(wrapped.name)}({operands}){wrapped.attributes} : {wrapped.signature.text}",
        f'"spirv.mlir.yield"({result}) : ({op.form.type("result").text}) -> ()',
    ]


@hooks.syntax("spirv.mlir.selection", "spirv.mlir.loop")
def structured_control_flow(p: OpParser) -> None:
    """`control(Hint) -> types { body }`"""
    [control] = p.definition.fields
    _store_cases(p, control, ["None"])
    if p.accept("control"):
        p.expect("(")
        _enum_field(p, control, in_quotes=False)
        p.expect(")")
    p.typed["results"] = p.types() if p.accept("->") else []
    p.region("body")


@hooks.syntax("spirv.BranchConditional")
def branch_conditional(p: OpParser) -> None:
    """`%condition [weight, weight], ^true(operands), ^false(operands)`"""
    p.add("condition", [p.operand()], types.I1)
    if p.at("["):
        p.attributes["branch_weights"] = ArrayAttr(p.bracketed("[", lambda: IntegerAttr(p.integer(), I32)))
    for target in ("trueTarget", "falseTarget"):
        p.expect(",")
        p.add(f"{target}Operands", *p.successor_with_operands(target))


def _memory_access(p: OpParser, prefix: str = "") -> None:
    """`["Aligned|Volatile", 4]`, if it is there."""
    if p.accept("["):
        if "Aligned" in _enum_field(p, f"{prefix}memory_access"):
            p.expect(",")
            p.attributes[f"{prefix}alignment"] = p.attribute(I32)
        p.expect("]")


@hooks.syntax("spirv.Load", "spirv.Store")
def load_or_store(p: OpParser) -> None:
    """`"StorageClass" %pointer, %value [access] : type`; a load has no value."""
    storage = _storage_class(p)
    _operands(p)
    _memory_access(p)
    if p.definition.results:
        p.attr_dict()
    value = p.colon_type()
    if not p.definition.results:
        p.attr_dict()  # MLIR prints it, though it can't read it back.
    p.typed["ptr"], p.typed["value"] = [pointer(value, storage)], [value]


@hooks.syntax("spirv.CopyMemory")
def copy_memory(p: OpParser) -> None:
    """`"StorageClass" %target, "StorageClass" %source [access], [access] : type {...}`"""
    target = _storage_class(p)
    p.add("target", [p.operand()])
    p.expect(",")
    source = _storage_class(p)
    p.add("source", [p.operand()])
    _memory_access(p)
    if p.accept(","):
        _memory_access(p, "source_")
    p.attr_dict()  # MLIR prints it here, and reads it at the end.
    value = p.colon_type()
    p.attr_dict()
    p.typed["target"], p.typed["source"] = [pointer(value, target)], [pointer(value, source)]


@hooks.syntax("spirv.INTEL.SubgroupBlockWrite")
def block_write(p: OpParser) -> None:
    """`"StorageClass" %pointer, %value : type`"""
    storage = None if p.at_operand() else _storage_class(p)  # MLIR prints none, though it can't read that back.
    _operands(p)
    value = p.colon_type()
    p.typed["ptr"] = [pointer(value.element if isinstance(value, VectorType) else value, storage) if storage else None]
    p.typed["value"] = [value]


@hooks.syntax("spirv.CompositeExtract")
def composite_extract(p: OpParser) -> None:
    """`%composite[1 : i32] : type`"""
    _operands(p)
    p.field("indices")
    p.typed["composite"] = [p.colon_type()]


@hooks.infers("spirv.CompositeExtract")
def extracted_member(form: Form) -> list[Type | None]:
    found = member_at(form.type("composite"), form.integers("indices"))
    return [None if isinstance(found, str) or is_recursive(found) else found]


@hooks.syntax("spirv.CompositeInsert")
def composite_insert(p: OpParser) -> None:
    """`%object, %composite[1 : i32] : type into type`"""
    _operands(p)
    p.field("indices")
    p.typed["object"] = [p.colon_type()]
    p.expect("into")
    p.typed["composite"] = p.typed["result"] = [p.type()]


@hooks.syntax("spirv.GL.FClamp", "spirv.GL.SClamp", "spirv.GL.UClamp", "spirv.GL.Fma")
def three_of_one_type(p: OpParser) -> None:
    """`%x, %y, %z {...} : type`, or `(%x, %y, %z) {...} : (types) -> type`"""
    in_parentheses = p.accept("(")
    _operands(p)
    if in_parentheses:
        p.expect(")")
    p.attr_dict()
    p.expect(":")
    start, found = p.pos, p.type()
    signature = found if isinstance(found, FunctionType) else types.function([found] * 3, [found])
    p.match_counts(3, len(signature.inputs), start)
    p.typed.update({group.name: [each] for group, each in zip(p.definition.operands, signature.inputs, strict=True)})
    p.typed["result"] = signature.results


@hooks.syntax(*EXTENDED_ARITHMETIC)
def extended_arithmetic(p: OpParser) -> None:
    """`{...} %a, %b : !spirv.struct<(type, type)>`"""
    p.attr_dict()
    _operands(p)
    p.expect(":")
    start, result = p.pos, p.type()
    p.typed["result"] = [result]
    with suppress(Unknown):
        if not is_a(result, "spirv.struct") or len(part(result, "members")) != 2:
            p.fail(f"expected a !spirv.struct of two members, but found {result}", start)
        p.typed["operand1"] = p.typed["operand2"] = part(result, "members")[:1]


@hooks.directive("ImageOperands")
def image_operands(p: OpParser, name: str) -> None:
    """`["Bias|Lod"]`, if it is there."""
    if p.accept("["):
        _enum_field(p, name)
        p.expect("]")
