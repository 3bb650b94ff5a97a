"""The cf dialect."""

from __future__ import annotations

from itertools import accumulate, pairwise

from mlird.dialects.shared.matching import check_branch
from mlird.ir import types
from mlird.ir.attributes import DenseArrayAttr, ElementsAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.ir.types import I32, ShapedType, Type
from mlird.sema.context import Context
from mlird.sema.problems import Problem, counted
from mlird.sema.rules import context_rule, rule
from mlird.syntax.hooks import directive
from mlird.syntax.op_parser import OpParser


def read_cases(p: OpParser, flag: Type | None, values: str, destinations: str, operands: str) -> None:
    """`number: ^block(operands)`, with commas between; stores them under the names given."""
    numbers: list[int] = []

    def case() -> tuple[list[int], list[Type]]:
        numbers.append(p.integer())
        p.expect(":")
        return p.successor_with_operands(destinations)

    store_case_operands(p, operands, p.separated(case))
    if flag is not None:
        p.attributes[values] = ElementsAttr("dense", str(numbers), types.vector([len(numbers)], flag))


def store_case_operands(p: OpParser, operands: str, cases: list[tuple[list[int], list[Type]]]) -> None:
    p.add(operands, [use for uses, _ in cases for use in uses], [each for _, typed in cases for each in typed])
    group = next(group for group in p.definition.operands if group.name == operands)
    p.attributes[group.sizes_attribute or ""] = DenseArrayAttr(I32, [len(uses) for uses, _ in cases])


def check_switch(op: Op, context: Context) -> Problem | None:
    """For ops whose first successor is the default, with `defaultOperands` and `caseOperands`."""
    form = op.form
    passed, bounds = form.types("caseOperands"), accumulate(form.integers("case_operand_segments"), initial=0)
    cases = [form.types("defaultOperands"), *(passed[start:end] for start, end in pairwise(bounds))]
    return next(filter(None, (check_branch(op, context, index, each) for index, each in enumerate(cases))), None)


@directive("cf", "SwitchOpCases")
def switch_cases(
    p: OpParser,
    flag: str,
    default: str,
    default_operands: str,
    _: str,
    values: str,
    blocks: str,
    operands: str,
    __: str,
) -> None:
    """`default: ^block(operands), number: ^block(operands), ...`"""
    p.expect("default")
    p.expect(":")
    p.add(default_operands, *p.successor_with_operands(default))
    if p.accept(","):
        read_cases(p, p.typed[flag][0], values, blocks, operands)
    else:
        store_case_operands(p, operands, [])


@context_rule("cf.br")
def branch_matches_block(op: Op, context: Context) -> Problem | None:
    return check_branch(op, context, 0, op.form.operand_types)


@context_rule("cf.cond_br")
def branches_match_blocks(op: Op, context: Context) -> Problem | None:
    problem = check_branch(op, context, 0, op.form.types("trueDestOperands"))
    return problem or check_branch(op, context, 1, op.form.types("falseDestOperands"))


context_rule("cf.switch")(check_switch)


@rule("cf.switch")
def cases_match_flag(form: Form) -> str | None:
    values = form.attribute("case_values", ElementsAttr).type
    if not isinstance(values, ShapedType):
        return None
    if differ(values.element, form.type("flag")):
        return f"expects case values of the flag's type {form.type('flag')}, but found {values.element}"
    cases = len(form.successors) - 1
    if values.element_count != cases:
        return f"expects {counted(cases, 'case value')}, one for each case, but found {values.element_count}"
    return None


@rule("cf.cond_br")
def weight_for_each_successor(form: Form) -> str | None:
    weights, count = form.integers("branch_weights"), len(form.successors)
    if not weights:
        return None
    # An invocation may weigh only its normal return.
    if len(weights) > count or (len(weights) < count and form.name != "llvm.invoke"):
        return f"expects {counted(count, 'branch weight')}, but found {len(weights)}"
    return None if any(weights) else "expects a branch weight above 0, but all are 0"
