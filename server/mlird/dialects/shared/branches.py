"""Branches and switches, which the cf, llvm and spirv dialects have alike."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from mlird.dialects.shared.matching import Types, blame, mismatch
from mlird.ir import types
from mlird.ir.attributes import DenseArrayAttr, ElementsAttr
from mlird.ir.equality import differ
from mlird.ir.form import Form
from mlird.ir.tree import Argument, Op
from mlird.ir.types import I32, IntegerType, ShapedType, Type
from mlird.sema.context import Context
from mlird.sema.problems import Note, Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted


def switch_cases(p: OpParser, flag: str, default: str, default_operands: str, _: str, *cases: str) -> None:
    """`default: ^block(operands), number: ^block(operands), ...`"""
    values, blocks, operands = cases[:3]
    p.expect("default")
    p.expect(":")
    p.add(default_operands, *p.successor_with_operands(default))
    if p.accept(","):
        read_cases(p, p.typed[flag][0], values, blocks, operands)
    else:
        store_case_operands(p, operands, [])


def read_cases(p: OpParser, flag: Type | None, values: str, destinations: str, operands: str) -> None:
    """`number: ^block(operands)`, with commas between; stores them under the names given."""
    numbers: list[int] = []

    def case() -> tuple[list[int], list[Type]]:
        numbers.append(_wrapped(p.integer(), flag))
        p.expect(":")
        return p.successor_with_operands(destinations)

    store_case_operands(p, operands, p.separated(case))
    if flag is not None:
        p.attributes[values] = ElementsAttr("dense", str(numbers), types.vector([len(numbers)], flag))


def _wrapped(number: int, flag: Type | None) -> int:
    """A case may be written out of its type's range, which an element of `dense<...>` may not."""
    if not isinstance(flag, IntegerType) or not flag.width:
        return number
    least = 0 if flag.signedness == "u" else -(1 << flag.width - 1)
    return (number - least) % (1 << flag.width) + least


def store_case_operands(p: OpParser, operands: str, cases: list[tuple[list[int], list[Type]]]) -> None:
    p.add(operands, [use for uses, _ in cases for use in uses], [each for _, typed in cases for each in typed])
    group = next(group for group in p.definition.operands if group.name == operands)
    p.attributes[group.sizes_attribute or ""] = DenseArrayAttr(I32, [len(uses) for uses, _ in cases])


def check_successors(op: Op, context: Context, passed: Sequence[Types]) -> Problem | None:
    """The values passed to each successor against its arguments."""
    for index in range(len(passed)):
        found, block = passed[index], context.successor(op, index)
        if block.label is None or _are_plainly_taken(found, block.arguments):
            continue
        if message := mismatch(found, block.argument_types, "value", f"the arguments of '{block.label.name}'"):
            return blame(op, message, "branch-mismatch", Note(block.label, None, "the block is here"))
    return None


def _are_plainly_taken(passed: Types, arguments: list[Argument]) -> bool:
    count = len(arguments)
    return len(passed) == count and all(passed[index] is arguments[index].type for index in range(count))


def segments(form: Form, group: str, sizes: str) -> list[Sequence[Type]]:
    """The types of a group that is a list of lists."""
    passed = form.types(group)
    return [passed[start:end] for start, end in pairwise(accumulate(form.integers(sizes), initial=0))]


def branch_matches_block(op: Op, context: Context) -> Problem | None:
    return check_successors(op, context, [op.form.operand_types])


def branches_match_blocks(op: Op, context: Context) -> Problem | None:
    """For ops that declare a condition or a call's operands, and then the operands of each of two successors."""
    passed, bounds = op.form.operand_types, op.form.operand_bounds
    if bounds is None:
        return None
    return check_successors(op, context, [passed[bounds[1] : bounds[2]], passed[bounds[2] : bounds[3]]])


def switch_matches_blocks(op: Op, context: Context) -> Problem | None:
    """For ops that declare a flag, the operands of the default, and those of the cases."""
    form = op.form
    assert form.definition is not None
    _, default, cases = form.definition.operands
    passed = segments(form, cases.name, cases.sizes_attribute or "")
    return check_successors(op, context, [form.types(default.name), *passed])


def cases_match_flag(form: Form) -> str | None:
    values, flag = form.attribute("case_values", ElementsAttr).type, form.operand_types[0]
    if not isinstance(values, ShapedType):
        return None
    if differ(values.element, flag):
        return f"expects case values of type {flag}, but found {values.element}"
    cases = len(form.successors) - 1
    if values.element_count != cases:
        return f"expects {counted(cases, 'case value')}, one for each case, but found {values.element_count}"
    return None


def weight_for_each_successor(form: Form) -> str | None:
    weights, count = form.integers("branch_weights"), len(form.successors)
    if not weights:
        return None
    # An invocation may weigh only its normal return.
    if len(weights) > count or (len(weights) < count and form.name != "llvm.invoke"):
        return f"expects {counted(count, 'branch weight')}, but found {len(weights)}"
    return None if any(weights) else "expects a branch weight above 0, but all are 0"
