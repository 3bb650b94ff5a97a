"""The pdl dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_named_operands
from mlird.ir import types
from mlird.ir.attributes import ArrayAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form, Kind
from mlird.ir.tree import Op, Value
from mlird.ir.types import DialectType, Type
from mlird.sema.context import Context, entry_block, sound
from mlird.sema.problems import Note, Problem
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_HANDLES = ("attribute", "operation", "type", "value")
_NEEDS_BINDING = ("pdl.operand", "pdl.operands", "pdl.attribute", "pdl.type", "pdl.types", "pdl.operation")
_CONSTANTS = ("value", "constantType", "constantTypes")
_PROJECTIONS = ("pdl.result", "pdl.results")
_LINKED = ("pdl.operand", "pdl.operands", "pdl.operation", *_PROJECTIONS)

hooks.checks_own_terminator("pdl.pattern")


def handle(kind: str) -> DialectType:
    return types.dialect_type(f"pdl.{kind}", "", {}, exact=True)


def range_of(element: Type | None) -> Type | None:
    """None if the type is not one that a range can hold."""
    if not isinstance(element, DialectType) or element.name.removeprefix("pdl.") not in _HANDLES:
        return None
    return _range(element.name.removeprefix("pdl."))


def _range(kind: str) -> Type:
    return types.dialect_type("pdl.range", f"<{kind}>", {"elementType": handle(kind)}, exact=True)


def element_of(subject: Type) -> Type:
    """What a range holds; any other type itself."""
    if isinstance(subject, DialectType) and subject.name == "pdl.range" and subject.parameters:
        element: Type = subject.parameters["elementType"]
        return element
    return subject


@hooks.type_syntax("pdl.range")
def range_type(p: DialectParser) -> Type:
    p.expect("<")
    kind = p.keyword(_HANDLES)
    p.expect(">")
    return _range(kind)


@hooks.directive("OperationOpAttributes")
def operation_attributes(p: OpParser, group: str, names: str) -> None:
    read_named_operands(p, group, names)


@hooks.directive("RangeType")
def range_result(p: OpParser, arguments: str, result: str) -> None:
    """`: type`, unless there are elements to tell it."""
    given = p.typed.get(arguments)
    p.typed[result] = [range_of(element_of(given[0])) if given and given[0] else p.colon_type()]


@hooks.directive("ResultsValueType")
def results_type(p: OpParser, index: str, result: str) -> None:
    """`-> type` if there is an index."""
    if index in p.attributes:
        p.expect("->")
    p.typed[result] = [p.type() if index in p.attributes else _range("value")]


@hooks.rule("pdl.range")
def elements_fit_range(form: Form) -> str | None:
    wanted = element_of(form.type("result"))
    for found in form.types("arguments"):
        if differ(element_of(found), wanted):
            return f"expects each operand to be a {wanted} or a range of those, but found {found}"
    return None


@hooks.rule("pdl.apply_native_constraint")
def constraint_has_arguments(form: Form) -> str | None:
    if not form.operands:
        return "expects at least one argument"
    return "can't give a !pdl.operation" if handle("operation") in form.result_types else None


@hooks.rule("pdl.apply_native_rewrite")
def rewrite_has_values(form: Form) -> str | None:
    return None if form.operands or form.result_types else "expects at least one argument or result"


@hooks.rule("pdl.attribute")
def attribute_has_type_or_value(form: Form) -> str | None:
    return "expects a type or a value, but found both" if form.operands and "value" in form.attributes else None


@hooks.rule("pdl.operation")
def attributes_have_names(form: Form) -> str | None:
    values, names = form.count("attributeValues"), len(form.attribute("attributeValueNames", ArrayAttr).elements)
    return None if values == names else f"expects {counted(values, 'attribute name')}, but found {names}"


@hooks.rule("pdl.replace")
def one_kind_of_replacement(form: Form) -> str | None:
    both = form.count("replOperation") and form.count("replValues")
    return "expects an op or values as the replacement, but found both" if both else None


@hooks.rule("pdl.results")
def all_results_are_a_range(form: Form) -> str | None:
    single = "index" not in form.attributes and form.type("val") is handle("value")
    return "has no index, so it expects the type !pdl.range<value>, but found !pdl.value" if single else None


@hooks.context_rule("pdl.attribute", "pdl.operation")
def created_handle_is_concrete(op: Op, context: Context) -> str | None:
    attribute, noun = ("value", "a value") if op.name == "pdl.attribute" else ("opName", "an op name")
    if attribute in op.form.attributes or context.parent(op).name != "pdl.rewrite":
        return None
    return f"creates something in a rewrite, so it expects {noun}"


@hooks.context_rule("pdl.rewrite")
def rewrite_is_inline_or_external(op: Op, context: Context) -> str | None:
    body = op.regions[0]
    if "name" in op.form.attributes:
        return "names an external rewrite, so it can't have a body" if body.blocks else None
    if not body.blocks and body.closed:
        return "expects a body, or 'with' and the name of an external rewrite"
    return "has a body, so it can't have external arguments" if op.form.count("externalArgs") else None


@hooks.context_rule("pdl.pattern")
def pattern_is_complete(op: Op, context: Context) -> str | Problem | None:
    region = op.regions[0]
    body = entry_block(region).ops if region.blocks or not region.closed else []
    everything = [sound(each) for each in op.walk() if each is not op and each.form.kind is not Kind.LABEL]
    if not any(each.name == "pdl.rewrite" for each in body):
        return "expects its body to end with a 'pdl.rewrite'"
    for each in everything:
        if not each.name.startswith("pdl."):
            return f"expects only ops of the pdl dialect in its body, but found '{each.name}'"
    if not any(each.name == "pdl.operation" for each in body):
        return "expects at least one 'pdl.operation' to match"
    users: dict[Op | None, list[Op]] = {}
    for each in everything:
        for value in _operands(each, context):
            users.setdefault(value.defining_op, []).append(each)
    return _find_unbound(body, users) or _check_connected(op, users)


def _operands(op: Op, context: Context) -> list[Value]:
    return [context.value(op, index) for index in range(len(op.form.operands))]


def _find_unbound(matchers: list[Op], users: dict[Op | None, list[Op]]) -> Problem | None:
    """A handle that nothing uses can't be given a value by matching."""
    used: set[Op] = set()
    for each in reversed(matchers):
        if any(
            user.name not in _PROJECTIONS or user in used or user.block is not each.block
            for user in users.get(each, ())
        ):
            used.add(each)
    for each in matchers:
        constant = any(name in each.form.attributes for name in _CONSTANTS)
        if each.name in _NEEDS_BINDING and each not in used and not constant:
            return Problem("op-rule", f"'{each.name}' matches nothing, because no op of the pattern uses it", each)
    return None


def _check_connected(pattern: Op, users: dict[Op | None, list[Op]]) -> Problem | None:
    """The matched ops and values that the rewrite uses must hang together by their operands and results."""
    matchers = [each for each in pattern.regions[0].blocks[0].ops if each.name != "pdl.rewrite"]
    graph: dict[Op, list[Op]] = {each: [] for each in matchers}
    for each in matchers:
        for user in users.get(each, ()):
            if user in graph and each.name not in ("pdl.attribute", "pdl.type", "pdl.types"):
                graph[each].append(user)
                if user.name in ("pdl.operation", *_PROJECTIONS):
                    graph[user].append(each)
    needed = [each for each in matchers if each.name in _LINKED and not graph.keys() >= set(users.get(each, ()))]
    reached, pending = set(needed[:1]), needed[:1]
    while pending:
        fresh = set(graph[pending.pop()]) - reached
        reached |= fresh
        pending += fresh
    for each in needed:
        if each not in reached:
            message = "'pdl.pattern' expects what it matches to be connected by operands and results"
            return Problem("op-rule", message, pattern, None, [Note(each, None, "this is not connected to the rest")])
    return None
