"""The hand-written syntax of emitc's ops."""

from __future__ import annotations

from mlird.dialects.emitc.types import array_shape, inside
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.clauses import read_case_regions
from mlird.dialects.shared.functions import read_function
from mlird.dialects.shared.types import is_a
from mlird.ir import types
from mlird.ir.attributes import UNIT, StringAttr, TypeAttr
from mlird.ir.form import Unknown
from mlird.ir.tree import Argument
from mlird.ir.types import INDEX, Type
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import Unsupported

hooks = Hooks()

hooks.syntax("emitc.func")(read_function)


@hooks.syntax("emitc.include")
def include(p: OpParser) -> None:
    """`"file"` or `<"file">`"""
    is_standard = p.accept("<")
    p.attributes["include"] = StringAttr(p.string())
    if is_standard:
        p.expect(">")
        p.attributes["is_standard_include"] = UNIT


@hooks.syntax("emitc.expression")
def expression(p: OpParser) -> None:
    """`operands noinline : type { ... }`. Inside, the name of each operand is that of an argument."""
    uses = p.operands()
    if p.accept("noinline"):
        p.attributes["do_not_inline"] = UNIT
    p.expect(":")
    start, signature = p.pos, p.function_type()
    p.match_counts(len(uses), len(signature.inputs), start)
    p.add("defs", uses, signature.inputs)
    p.typed["result"] = signature.results
    if p.form.numbers:
        # An argument can't be given a name such as `%pair#1`.
        raise Unsupported
    arguments = [Argument(p.form.names[use], use, type) for use, type in zip(uses, signature.inputs, strict=True)]
    for argument in arguments:
        # One name stands for the operand and the argument, so navigation and renaming must treat them as one.
        argument.tentative = True
    p.region("region", arguments)


@hooks.syntax("emitc.for")
def for_loop(p: OpParser) -> None:
    """`%i = %from to %to step %step : type { ... }`"""
    counter = p.argument()
    bounds = {}
    for word, group in (("=", "lowerBound"), ("to", "upperBound"), ("step", "step")):
        p.expect(word)
        bounds[group] = p.operand()
    counter.type = p.type() if p.accept(":") else INDEX
    for group, use in bounds.items():
        p.add(group, [use], counter.type)
    p.region("region", [counter])
    p.attr_dict()


@hooks.syntax("emitc.if")
def if_else(p: OpParser) -> None:
    p.add("condition", [p.operand()])
    p.region("thenRegion")
    if p.accept("else"):
        p.region("elseRegion")
    p.attr_dict()


@hooks.syntax("emitc.do")
def do_while(p: OpParser) -> None:
    p.region("bodyRegion")
    p.expect("while")
    p.region("conditionRegion")
    p.attr_dict_with_keyword()


hooks.directive("SwitchCases")(read_case_regions)


@hooks.directive("EmitCGlobalOpTypeAndInitialValue", "EmitCFieldOpTypeAndInitialValue")
def type_and_initial_value(p: OpParser, type: str, value: str) -> None:
    """`type = value`, where the value has no type of its own."""
    declared = p.type()
    p.attributes[type] = TypeAttr(declared)
    if p.accept("="):
        try:
            p.attributes[value] = p.attribute(initializer_type(declared))
        except Unknown:
            raise Unsupported from None


def initializer_type(declared: Type) -> Type:
    return types.tensor(array_shape(declared), inside(declared)) if is_a(declared, "emitc.array") else declared
