"""The func dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.annotations import part_attributes
from mlird.dialects.shared.functions import call_rule, check_return, find_callee, read_function, signature_of
from mlird.dialects.shared.matching import blame
from mlird.ir.attributes import StringAttr
from mlird.ir.equality import differ
from mlird.ir.tree import Op
from mlird.sema.context import Context, declared_here
from mlird.sema.problems import Problem
from mlird.syntax.op_parser import OpParser

hooks = Hooks()

hooks.syntax("func.func")(read_function)


@hooks.syntax("func.call_indirect")
def call_indirect(p: OpParser) -> None:
    """`%callee(operands) {...} : type`"""
    callee, arguments = p.operand(), p.operands("(")
    p.attr_dict()
    p.expect(":")
    signature = p.function_type()
    p.add("callee", [callee], signature)
    p.add("callee_operands", arguments, signature.inputs)
    p.typed["results"] = signature.results


@hooks.context_rule("func.func")
def writable_parameter_has_body(op: Op, context: Context) -> str | None:
    if op.regions[0].width and (op.regions[0].blocks or not op.regions[0].closed):
        return None
    if any("bufferization.writable" in entries for entries in part_attributes(op.form, "arg_attrs")):
        return "has no body, so its parameters can't have 'bufferization.writable'"
    return None


@hooks.context_rule("func.func")
def declaration_is_not_public(op: Op, context: Context) -> str | None:
    visibility = op.form.attributes.get("sym_visibility", StringAttr("public"))
    if op.regions[0].blocks or visibility != StringAttr("public"):
        return None
    return "has no body, so it must be declared private"


@hooks.context_rule("func.return")
def return_matches_function(op: Op, context: Context) -> Problem | None:
    function = context.parent(op)
    return check_return(op, function, signature_of(function).results)


hooks.context_rule("func.call")(call_rule("func.func"))


@hooks.context_rule("func.constant")
def constant_matches_function(op: Op, context: Context) -> Problem | None:
    function = find_callee(op, context, "func.func", "value")
    if isinstance(function, Problem):
        return function
    expected, found = signature_of(function), op.form.result_types[0]
    message = f"expects the function's type {expected}, but found {found}" if differ(expected, found) else None
    return blame(op, message, "call-mismatch", declared_here(function))
