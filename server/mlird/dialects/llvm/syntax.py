"""The hand-written syntax of the llvm dialect's ops."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.llvm import types as llvm
from mlird.dialects.llvm.attributes import CALLING_CONVENTIONS, LINKAGES, TAIL_CALL_KINDS, keyword_attribute
from mlird.dialects.shared.branches import read_cases, store_case_operands
from mlird.dialects.shared.clauses import read_flag
from mlird.dialects.shared.functions import read_function_attributes, read_signature, store_part_attributes
from mlird.ir import types
from mlird.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DialectAttr,
    DictionaryAttr,
    IntegerAttr,
    StringAttr,
    TypeAttr,
    UnknownAttr,
)
from mlird.ir.form import Form, Unknown
from mlird.ir.types import I1, I8, I32, I64, Type, UnknownType, VectorType
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

DYNAMIC_INDEX = -(2**31)
"""Stands for a value among the constant indices of `llvm.getelementptr`."""


def string_size(value: StringAttr) -> int:
    return len(value.value.encode("utf-8", "surrogateescape"))


@hooks.syntax("llvm.func")
def function(p: OpParser) -> None:
    """`linkage visibility unnamed_addr convention @name(parameters) -> result vscale_range(1, 2) comdat(@c::@s) ...`"""
    _symbol_keywords(p)
    _calling_convention(p)
    p.symbol_name()
    signature = read_signature(p, may_be_variadic=True)
    if len(signature.results) > 1:
        p.fail(f"an LLVM function has at most one result, but this has {len(signature.results)}", _name_start(p))
    result = signature.results[0] if signature.results else llvm.VOID
    p.attributes["function_type"] = TypeAttr(llvm.function(result, signature.inputs, signature.variadic))
    if p.accept("vscale_range"):
        p.expect("(")
        least = IntegerAttr(p.integer(), I32)
        p.expect(",")
        most = IntegerAttr(p.integer(), I32)
        p.expect(")")
        body = f"<minRange = {least.text}, maxRange = {most.text}>"
        p.attributes["vscale_range"] = DialectAttr("llvm.vscale_range", body, {"minRange": least, "maxRange": most})
    _comdat(p)
    read_function_attributes(p, "sym_name", "function_type")
    if p.at("{"):
        p.region("body", signature.arguments)


@hooks.syntax("llvm.mlir.global")
def global_variable(p: OpParser) -> None:
    """`linkage visibility thread_local unnamed_addr constant @name(value) comdat(@c::@s) {...} : type { body }`"""
    _symbol_keywords(p)
    read_flag(p, "constant", "constant")
    p.symbol_name()
    p.expect("(")
    value = None if p.at(")") else p.attribute()
    if value is not None:
        p.attributes["value"] = value
    p.expect(")")
    _comdat(p)
    p.attr_dict()
    if isinstance(value, StringAttr) and not p.at(":"):
        p.attributes["global_type"] = TypeAttr(llvm.array(string_size(value), I8))
    elif isinstance(value, UnknownAttr) and not p.at(":"):
        p.attributes["global_type"] = UnknownAttr("?")
    else:
        p.attributes["global_type"] = TypeAttr(p.colon_type())
        if p.at("{"):
            p.region("initializer")


@hooks.syntax("llvm.mlir.alias")
def alias(p: OpParser) -> None:
    """`linkage visibility thread_local unnamed_addr @name {...} : type { body }`"""
    _symbol_keywords(p)
    p.symbol_name()
    p.attr_dict()
    p.attributes["alias_type"] = TypeAttr(p.colon_type())
    p.region("initializer")


@hooks.directive("LLVMLinkage")
def linkage(p: OpParser, name: str) -> None:
    p.attributes[name] = keyword_attribute("llvm.linkage", p.optional_keyword(LINKAGES) or "external")


@hooks.implied_attributes("llvm.func", "llvm.mlir.global", "llvm.mlir.alias")
def address_matters_by_default(form: Form) -> dict[str, Attribute]:
    """MLIR's parser stores this, and its passes leave it out."""
    return {"unnamed_addr": IntegerAttr(0, I64)}


@hooks.implied_attributes("llvm.intr.dbg.value", "llvm.intr.dbg.declare")
def empty_expression_by_default(form: Form) -> dict[str, Attribute]:
    """Its record names this default in C++."""
    return {"locationExpr": DialectAttr("llvm.di_expression", "<>", {})}


@hooks.syntax("llvm.alloca")
def alloca(p: OpParser) -> None:
    """`inalloca %count x type {...} : (count's type) -> pointer`"""
    read_flag(p, "inalloca", "inalloca")
    count = p.operand()
    p.expect("x")
    p.attributes["elem_type"] = TypeAttr(p.type())
    p.attr_dict()
    if isinstance(alignment := p.attributes.get("alignment"), IntegerAttr) and not alignment.value:
        del p.attributes["alignment"]
    p.expect(":")
    start, signature = p.pos, p.function_type()
    if len(signature.inputs) != 1 or len(signature.results) != 1:
        p.fail(f"expected the type of the count and of the pointer, as in '(i64) -> !llvm.ptr', not {signature}", start)
    p.add("arraySize", [count], signature.inputs)
    p.typed["res"] = signature.results


@hooks.syntax("llvm.icmp", "llvm.fcmp")
def comparison(p: OpParser) -> None:
    """`"predicate" %lhs, %rhs {...} : type`"""
    if p.at("#"):
        raise Unsupported
    if not p.at('"'):
        p.expected("a predicate in quotes")
    p.field("predicate")
    left = p.operand()
    p.expect(",")
    right = p.operand()
    p.attr_dict()
    compared = p.colon_type()
    p.add("lhs", [left], compared)
    p.add("rhs", [right], compared)
    scalar = None if isinstance(compared, UnknownType) else I1
    p.typed["res"] = [compared.with_element(I1) if isinstance(compared, VectorType) else scalar]


@hooks.syntax("llvm.call")
def call(p: OpParser) -> None:
    """`convention tail callee(operands) vararg(type) [bundles] {...} : pointer, (types) -> result`"""
    _calling_convention(p)
    p.attributes["TailCallKind"] = keyword_attribute("llvm.tailcallkind", p.optional_keyword(TAIL_CALL_KINDS) or "none")
    _call_end(p, _callee_and_operands(p))


@hooks.syntax("llvm.invoke")
def invoke(p: OpParser) -> None:
    """Like a call, with `to ^block(operands) unwind ^block(operands)` after the operands."""
    _calling_convention(p)
    uses = _callee_and_operands(p)
    for word, destination in (("to", "normalDest"), ("unwind", "unwindDest")):
        p.expect(word)
        p.add(f"{destination}Operands", *p.successor_with_operands(destination))
    _call_end(p, uses)


@hooks.syntax("llvm.call_intrinsic")
def call_intrinsic(p: OpParser) -> None:
    """`"name"(operands) [bundles] {...} : (types) -> result`"""
    p.field("intrin")
    uses = p.operands("(")
    operand_bundles(p, "op_bundle_operands", "", "op_bundle_tags")
    p.attr_dict()
    p.expect(":")
    p.add("args", uses, _call_signature(p))


@hooks.directive("OpBundles")
def operand_bundles(p: OpParser, operands: str, _: str, tags: str) -> bool:
    """`["tag"(%a, %b : type, type), ...]`"""
    names: list[Attribute] = []

    def bundle() -> tuple[list[int], list[Type]]:
        names.append(StringAttr(p.string()))
        p.expect("(")
        start, uses = p.pos, p.operands()
        typed = [p.colon_type(), *(p.types() if p.accept(",") else ())] if uses else []
        p.match_counts(len(uses), len(typed), start)
        p.expect(")")
        return uses, typed

    present = p.at("[")
    store_case_operands(p, operands, p.bracketed("[", bundle) if present else [])
    if names:
        p.attributes[tags] = ArrayAttr(names)
    return present


@hooks.syntax("llvm.landingpad")
def landingpad(p: OpParser) -> None:
    """`cleanup (catch %value : type) (filter %value : type) ... : type`"""
    read_flag(p, "cleanup", "cleanup")
    uses, typed = [], []
    while p.accept("("):
        p.keyword(("catch", "filter"))
        uses.append(p.operand())
        typed.append(p.colon_type())
        p.expect(")")
    p.add(p.definition.operands[0].name, uses, typed)
    p.typed["res"] = [p.colon_type()]


@hooks.directive("InsertExtractValueElementType")
def member_type(p: OpParser, member: str, container: str, position: str) -> None:
    """Reads nothing. A wrong position is left to the op's rule."""
    whole = p.typed[container][0]
    try:
        found = whole and llvm.member_at(whole, p.form.integers(position))
    except Unknown:
        found = None
    p.typed[member] = [found if isinstance(found, Type) else None]


@hooks.directive("ShuffleType")
def shuffled_type(p: OpParser, source: str, result: str, mask: str) -> None:
    """Reads nothing."""
    vector, picks = p.typed[source][0], p.attributes[mask]
    p.typed[result] = [None]
    if isinstance(vector, VectorType) and isinstance(picks, DenseArrayAttr) and picks.values:
        p.typed[result] = [types.vector([len(picks.values)], vector.element, [any(vector.scalable)])]


@hooks.directive("GEPIndices")
def gep_indices(p: OpParser, values: str, constants: str) -> None:
    """Integers and values, with commas between."""
    uses: list[int] = []

    def index() -> int:
        start, word = p.pos, p.optional_keyword(("true", "false"))
        number = p.optional_integer() if word is None else -(word == "true")  # An i1 is sign-extended.
        if number is None:
            uses.append(p.operand())
        elif not -(2**31) <= number < 2**31:
            p.fail(f"expected an index that fits i32, but found {number}", start)
        return DYNAMIC_INDEX if number is None else number

    p.attributes[constants] = DenseArrayAttr(I32, p.separated(index))
    p.add(values, uses)


@hooks.directive("SwitchOpCases")
def switch_cases(p: OpParser, flag: str, values: str, blocks: str, operands: str, _: str) -> None:
    """`[number: ^block(operands), ...]`"""
    p.expect("[")
    if p.at("]"):
        store_case_operands(p, operands, [])
    else:
        read_cases(p, p.typed[flag][0], values, blocks, operands)
    p.expect("]")


@hooks.directive("IndirectBrOpSucessors")
def indirect_successors(p: OpParser, _: str, blocks: str, operands: str, __: str) -> None:
    """`[^block(operands), ...]`"""
    store_case_operands(p, operands, p.bracketed("[", lambda: p.successor_with_operands(blocks)))


def _name_start(p: OpParser) -> int:
    return p.origin + p.form.name_start


def _symbol_keywords(p: OpParser) -> None:
    linkage(p, "linkage")
    p.set_enum("visibility_", p.optional_keyword(("hidden", "protected")) or "")
    if "thread_local_" in p.definition.fields:
        read_flag(p, "thread_local", "thread_local_")
    p.set_enum("unnamed_addr", p.optional_keyword(("unnamed_addr", "local_unnamed_addr")) or "")


def _calling_convention(p: OpParser) -> None:
    p.attributes["CConv"] = keyword_attribute("llvm.cconv", p.optional_keyword(CALLING_CONVENTIONS) or "ccc")


def _comdat(p: OpParser) -> None:
    if p.accept("comdat"):
        p.expect("(")
        p.attributes["comdat"] = p.attribute() if p.at("#") else p.symbol_ref()
        p.expect(")")


def _callee_and_operands(p: OpParser) -> list[int]:
    if p.at("%"):
        return [p.operand(), *p.operands("(")]
    p.attributes["callee"] = p.attribute() if p.at("#") else p.symbol_ref()
    return p.operands("(")


def _call_end(p: OpParser, uses: Sequence[int]) -> None:
    is_direct = "callee" in p.attributes
    if p.accept("vararg"):
        p.expect("(")
        p.attributes["var_callee_type"] = TypeAttr(p.type())
        p.expect(")")
    operand_bundles(p, "op_bundle_operands", "", "op_bundle_tags")
    p.attr_dict()
    p.expect(":")
    callee = [] if is_direct else [p.type()]
    if callee:
        p.expect(",")
    p.add("callee_operands", uses, callee + _call_signature(p))


def _call_signature(p: OpParser) -> list[Type]:
    """`(type {attributes}, ...) -> (type {attributes})`. Stores the result, and gives the inputs."""

    def listed(attribute: str) -> list[Type]:
        parts = p.bracketed("(", lambda: (p.type(), p.dictionary() if p.at("{") else {}))
        store_part_attributes(p, attribute, [DictionaryAttr(entries) for _, entries in parts])
        return [each for each, _ in parts]

    inputs, start = listed("arg_attrs"), p.pos
    p.expect("->")
    results = listed("res_attrs") if p.at("(") else [p.type()]
    if len(results) > 1:
        p.fail(f"a call has at most one result, but this has {len(results)}", start)
    if results and results[0].text == llvm.VOID.text:
        p.fail("a call without a result is written '-> ()'", start)
    p.typed[p.definition.results[0].name] = results
    return inputs
