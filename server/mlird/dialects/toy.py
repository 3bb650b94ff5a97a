"""The toy dialect. Besides the tutorial's own rules, shapes must agree and calls must fit their callees."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import check_call, check_return, find_callee, read_function, signature_of
from mlird.ir import types
from mlird.ir.attributes import ArrayAttr, Attribute, ElementsAttr, UnknownAttr, type_of
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, DialectType, FloatType, FunctionType, ShapedType, TensorType, Type, UnknownType
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

hooks.syntax("toy.func")(read_function)


@hooks.type_syntax("toy.struct")
def struct_type(p: DialectParser) -> Type:
    """`<type, ...>`"""

    def member() -> Type:
        start, found = p.pos, p.type()
        if not isinstance(found, TensorType | UnknownType) and _members(found) is None:
            p.fail(f"expected a tensor or a struct as the member of a struct, but found {found}", start)
        return found

    p.expect("<")
    members = p.separated(member)
    p.expect(">")
    exact = all(each.exact for each in members)
    return types.dialect_type("toy.struct", f"<{types.list_text(members)}>", {"elementTypes": members}, exact)


def _members(struct: Type | None) -> Sequence[Type] | None:
    if isinstance(struct, DialectType) and struct.name == "toy.struct" and struct.parameters:
        return list(struct.parameters["elementTypes"])
    return None


@hooks.syntax("toy.constant")
def constant(p: OpParser) -> None:
    """`{...} dense<...> : type`"""
    p.attr_dict()
    p.attributes["value"] = value = p.attribute()
    p.typed["result"] = [type_of(value)]


@hooks.syntax("toy.add", "toy.mul")
def arithmetic(p: OpParser) -> None:
    """`%a, %b {...} : type`, where the type is that of all three values, or a function type."""
    left = p.operand()
    p.expect(",")
    right = p.operand()
    p.attr_dict()
    written = p.colon_type()
    signature = written if isinstance(written, FunctionType) else types.function([written] * 2, [written])
    p.match_counts(2, len(signature.inputs))
    p.add("lhs", [left], signature.inputs[0])
    p.add("rhs", [right], signature.inputs[1])
    p.typed["result"] = signature.results


def _conflict(one: Type | None, other: Type | None) -> bool:
    """Whether no value can have both types, whatever sizes inference may fill in."""
    if isinstance(one, TensorType) and isinstance(other, TensorType):
        if differ(one.element, other.element):
            return True
        if one.shape is None or other.shape is None:
            return False
        pairs = zip(one.shape, other.shape, strict=False)
        return len(one.shape) != len(other.shape) or any(a != b and DYNAMIC not in (a, b) for a, b in pairs)
    ours, theirs = _members(one), _members(other)
    if ours is not None and theirs is not None:
        return len(ours) != len(theirs) or any(map(_conflict, ours, theirs))
    return differ(one, other)


@hooks.rule("toy.add", "toy.mul")
def shapes_agree(form: Form) -> str | None:
    left, right, result = form.type("lhs"), form.type("rhs"), form.type("result")
    if _conflict(left, right):
        return f"expects operands of one shape, but found {left} and {right}"
    operand = next((each for each in (left, right) if _conflict(each, result)), None)
    return f"expects a result of the shape of {operand}, but found {result}" if operand else None


@hooks.rule("toy.transpose")
def sizes_are_reversed(form: Form) -> str | None:
    expected, found = form.shape("input")[::-1], form.shape("result")
    if found[max(len(found) - len(expected), 0) :] == expected:
        return None
    return f"expects the result {types.tensor(expected, types.F64)}, but found {form.type('result')}"


@hooks.rule("toy.reshape")
def elements_are_kept(form: Form) -> str | None:
    source, result = form.type_as("input", ShapedType), form.type_as("result", ShapedType)
    # A single element fills any shape.
    if source.element_count in (None, 1, result.element_count):
        return None
    return (
        f"expects a result of {source.element_count} elements, like {source}, but {result} has {result.element_count}"
    )


@hooks.rule("toy.cast")
def ranked_types_are_equal(form: Form) -> str | None:
    if form.shape("input") == form.shape("output"):
        return None
    return f"expects equal types unless one is unranked, but found {form.type('input')} to {form.type('output')}"


@hooks.rule("toy.constant")
def value_has_result_shape(form: Form) -> str | None:
    return _misfit(form.attributes["value"], form.type("result"))


@hooks.rule("toy.struct_constant")
def values_fit_members(form: Form) -> str | None:
    return _misfit(form.attributes["value"], form.type("output"))


def _misfit(value: Attribute, expected: Type) -> str | None:
    if isinstance(value, UnknownAttr) or isinstance(expected, UnknownType):
        return None
    members = _members(expected)
    if members is not None:
        if not isinstance(value, ArrayAttr) or len(value.elements) != len(members):
            found = str(len(value.elements)) if isinstance(value, ArrayAttr) else "no array"
            return f"expects an array of {counted(len(members), 'value')} for {expected}, but found {found}"
        return next(filter(None, map(_misfit, value.elements, members)), None)
    literal = value.type if isinstance(value, ElementsAttr) and value.kind == "dense" else None
    if isinstance(literal, UnknownType) or not isinstance(expected, TensorType):
        raise Unknown
    if not isinstance(literal, ShapedType) or not isinstance(literal.element, FloatType | UnknownType):
        return f"expects a dense literal of floats for {expected}"
    if expected.shape not in (None, literal.shape):
        return f"expects a value of the shape of {expected}, but found {literal}"
    return None


@hooks.rule("toy.struct_access")
def member_exists(form: Form) -> str | None:
    members, index, result = _members(form.type("input")), form.integer("index"), form.type("output")
    if members is None:
        return None
    if not 0 <= index < len(members):
        return f"expects an index from 0 to {len(members) - 1}, but found {index}"
    return f"expects the member's type {members[index]}, but found {result}" if differ(members[index], result) else None


@hooks.context_rule("toy.return")
def return_matches_function(op: Op, context: Context) -> str | Problem | None:
    function, returned = context.parent(op), op.form.operand_types
    if len(returned) > 1:
        return f"expects at most 1 operand, but found {len(returned)}"
    results = signature_of(function).results
    unranked = any(isinstance(each, TensorType) and each.shape is None for each in (*returned, *results))
    return check_return(op, function, [None] * len(results) if unranked else results)


@hooks.context_rule("toy.generic_call")
def call_matches_callee(op: Op, context: Context) -> Problem | None:
    callee = find_callee(op, context, "toy.func")
    if isinstance(callee, Problem):
        return callee
    form, signature = op.form, signature_of(callee)
    inputs, results = _unmet(signature.inputs, form.operand_types), _unmet(signature.results, form.result_types)
    return check_call(op, callee, form.operand_types, inputs, results)


def _unmet(declared: Sequence[Type], found: Sequence[Type | None]) -> list[Type | None]:
    """The declared types, with None for each that the type found in its place can be cast to."""
    return [
        each if index < len(found) and _conflict(each, found[index]) else None for index, each in enumerate(declared)
    ]
