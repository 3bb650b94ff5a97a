"""The rules of emitc's assignments and of its ops with regions."""

from __future__ import annotations

from mlird.dialects.emitc.types import inside
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, mismatch
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import I1
from mlird.sema.context import Context, entry_block, sound, terminator
from mlird.sema.problems import Problem
from mlird.text.plurals import counted

hooks = Hooks()


@hooks.rule("emitc.assign")
def value_fits_variable(form: Form) -> str | None:
    expected, found = inside(form.type("var")), form.type("value")
    return f"expects a value of the variable's type {expected}, but found {found}" if differ(expected, found) else None


@hooks.context_rule("emitc.assign")
def variable_is_not_an_argument(op: Op, context: Context) -> str | None:
    (variable,) = context.values(op, "var")
    return None if variable.defining_op else f"expects a variable, but '{variable.name}' is a block argument"


@hooks.context_rule("emitc.yield")
def yield_matches_parent(op: Op, context: Context) -> Problem | None:
    parent = context.parent(op)
    expected = [I1] if parent.name == "emitc.do" else parent.form.result_types
    source = "the condition" if parent.name == "emitc.do" else "the results"
    return blame(
        op, mismatch(op.form.operand_types, expected, "operand", f"{source} of '{parent.name}'"), "yield-mismatch"
    )


@hooks.context_rule("emitc.expression")
def region_is_one_expression(op: Op, context: Context) -> Problem | None:
    block = entry_block(op.regions[0]) if op.regions[0].blocks else None
    last = terminator(block) if block else None
    if block is None or last is None:
        return blame(op, "expects its region to end with an 'emitc.yield' of its value", "yield-mismatch")
    if last.form.operands and context.value(last, 0).defining_op not in block.ops:
        return blame(last, "expects a value that an op of the expression computes, but found an argument")
    used = {each.names[slot] for each in block.ops for slot in sound(each).form.operands}
    for each in block.ops[:-1]:
        if not each.form.has_trait("CExpressionInterface"):
            return blame(each, "is no part of a C expression, so it can't stand in 'emitc.expression'")
        if len(each.form.result_types) != 1 or not each.form.result_counts or each.names[0] not in used:
            return blame(each, "stands in 'emitc.expression', so it must give one value that the expression uses")
    return None


@hooks.context_rule("emitc.for")
def counter_has_type_of_bounds(op: Op, context: Context) -> Problem | None:
    found = entry_block(op.regions[0]).argument_types
    return blame(op, mismatch(found, op.form.types("lowerBound"), "block argument", "its bounds"), "block-arguments")


@hooks.context_rule("emitc.do")
def condition_is_one_expression(op: Op, context: Context) -> Problem | None:
    body, condition = op.regions
    if body.blocks and (ops := body.blocks[0].ops) and ops[-1].form.has_trait("Terminator"):
        return blame(ops[-1], "can't end the body of 'emitc.do', which has no terminator")
    names = [sound(each).name for each in entry_block(condition).ops] if condition.blocks else []
    if names == ["emitc.expression", "emitc.yield"]:
        expression, last = condition.blocks[0].ops
        if not last.form.operands or context.value(last, 0).defining_op is expression:
            return None
    return blame(op, "expects its condition to be one 'emitc.expression' and an 'emitc.yield' of that")


@hooks.context_rule("emitc.switch")
def cases_are_distinct(op: Op, context: Context) -> str | None:
    cases = list(op.form.integers("cases"))
    if len(cases) != len(op.regions) - 1:
        return f"expects {counted(len(op.regions) - 1, 'case value')}, one for each case region, but found {len(cases)}"
    if len(set(cases)) < len(cases):
        return f"expects each case value once, but found {cases}"
    # The custom syntax adds a terminator to the default region alone.
    if any(not region.blocks or terminator(entry_block(region)) is None for region in op.regions[1:]):
        return "expects each case to end with 'emitc.yield'"
    return None
