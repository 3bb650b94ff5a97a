"""The pdl_interp dialect."""

from __future__ import annotations

from mlird.dialects import pdl
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_named_operands
from mlird.dialects.shared.functions import read_function
from mlird.dialects.shared.loops import check_arguments
from mlird.ir.attributes import UNIT, ArrayAttr
from mlird.ir.form import Form
from mlird.ir.tree import Op
from mlird.sema.context import Context
from mlird.sema.problems import Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_SWITCHES = ("attribute", "operand_count", "operation_name", "result_count", "type", "types")

hooks.syntax("pdl_interp.func")(read_function)
hooks.directive("RangeType")(pdl.range_result)
hooks.rule("pdl_interp.create_range")(pdl.elements_fit_range)


@hooks.syntax("pdl_interp.foreach")
def foreach(p: OpParser) -> None:
    """`%element : type in %range { body } {...} -> ^successor`"""
    element = p.typed_argument()
    p.expect("in")
    p.add("values", [p.operand()], [pdl.range_of(element.type)])
    p.region("region", [element])
    p.attr_dict()
    p.expect("->")
    p.successor("successor")


@hooks.directive("CreateOperationOpAttributes")
def operation_attributes(p: OpParser, group: str, names: str) -> None:
    read_named_operands(p, group, names)


@hooks.directive("CreateOperationOpResults")
def operation_results(p: OpParser, group: str, _: str, inferred: str) -> None:
    """`-> (%types : types)`, `-> <inferred>`, or nothing."""
    if not p.accept("->"):
        return
    if p.accept("<"):
        p.expect("inferred")
        p.expect(">")
        p.attributes[inferred] = UNIT
    else:
        p.expect("(")
        p.typed_operands(group)
        p.expect(")")


@hooks.rule("pdl_interp.create_operation")
def result_types_are_given_once(form: Form) -> str | None:
    both = "inferredResultTypes" in form.attributes and form.count("inputResultTypes")
    return "infers its result types, so it can't also list them" if both else None


@hooks.rule(*(f"pdl_interp.switch_{subject}" for subject in _SWITCHES))
def each_case_has_a_block(form: Form) -> str | None:
    listed = form.attributes.get("caseValues")
    values = len(listed.elements if isinstance(listed, ArrayAttr) else form.integers("caseValues"))
    blocks = len(form.successors) - 1
    return None if blocks == values else f"expects {counted(values, 'block')}, one for each case, but found {blocks}"


@hooks.context_rule("pdl_interp.foreach")
def body_takes_one_element(op: Op, context: Context) -> Problem | None:
    return check_arguments(op.regions[0], [pdl.element_of(op.form.type("values"))], "the elements of its range")
