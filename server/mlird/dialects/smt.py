"""The smt dialect."""

from __future__ import annotations

from contextlib import suppress

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.matching import blame, check_yield, mismatch
from mlird.ir import types
from mlird.ir.attributes import ArrayAttr, Attribute, DialectAttr, IntegerAttr
from mlird.ir.form import Form, Unknown
from mlird.ir.tree import Op
from mlird.ir.types import DialectType, Type
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_BOOL = types.dialect_type("smt.bool", "", {}, exact=True)


def _bit_vector(width: int) -> Type:
    return types.dialect_type("smt.bv", f"<{width}>", {"width": width}, exact=True)


def _width(subject: Type | None) -> int:
    if not isinstance(subject, DialectType) or subject.name != "smt.bv" or not subject.parameters:
        raise Unknown
    return int(subject.parameters["width"])


def _positive(p: DialectParser, what: str) -> int:
    start, number = p.pos, p.integer()
    if not 0 < number < 2**63:
        p.fail(f"expected a positive {what} that fits in 63 bits, but found {number}", start)
    return number


@hooks.type_syntax("smt.bv")
def bit_vector_type(p: DialectParser) -> Type:
    p.expect("<")
    width = _positive(p, "width")
    p.expect(">")
    return _bit_vector(width)


@hooks.attribute_syntax("smt.bv")
def bit_vector_value(p: DialectParser) -> Attribute:
    p.expect("<")
    value = p.integer()
    p.expect(">")
    return DialectAttr("smt.bv", f"<{value}>", {"value": value})


@hooks.syntax("smt.eq", "smt.distinct")
def comparison(p: OpParser) -> None:
    """`operands {...} : type`"""
    uses = p.operands()
    p.attr_dict()
    p.add("inputs", uses, p.colon_type())


@hooks.syntax("smt.bv.repeat")
def repeat(p: OpParser) -> None:
    """`count times %input {...} : type`"""
    count = _positive(p, "count")
    p.expect("times")
    use = p.operand()
    p.attr_dict()
    part = p.colon_type()
    p.add("input", [use], part)
    with suppress(Unknown):
        p.typed["result"] = [_bit_vector(count * _width(part))]


@hooks.syntax("smt.int.constant")
def integer_constant(p: OpParser) -> None:
    """MLIR stores the number without a sign, in four bits for each digit and one more if the top bit is taken."""
    start, value = p.pos, p.integer()
    digits = p.text[start : p.end].lstrip("- \t").removeprefix("0x").lstrip("0")
    width = max(4 * len(digits), abs(value).bit_length() + 1) if digits else 64
    p.attributes["value"] = IntegerAttr(value % (1 << width), types.integer(width, "u"))
    p.attr_dict()


@hooks.infers("smt.bv.constant")
def type_of_constant(form: Form) -> list[Type | None]:
    return [form.attribute("value", DialectAttr).type]


@hooks.infers("smt.bv.concat")
def sum_of_widths(form: Form) -> list[Type]:
    return [_bit_vector(sum(map(_width, form.operand_types)))]


@hooks.rule("smt.bv.constant")
def constant_fits_width(form: Form) -> str | None:
    constant = form.attribute("value", DialectAttr)
    if constant.name != "smt.bv" or not constant.parameters:
        return None
    if constant.type is None:
        return "expects a type after its value, as in '#smt.bv<5> : !smt.bv<4>'"
    if message := mismatch(form.result_types, [constant.type], "result", "its value"):
        return message
    value, width = constant.parameters["value"], _width(constant.type)
    needed = value.bit_length() if value >= 0 else (~value).bit_length() + 1
    return f"expects a value that fits in {counted(width, 'bit')}, but found {value}" if needed > width else None


@hooks.rule("smt.bv.concat")
def widths_add_up(form: Form) -> str | None:
    return mismatch(form.result_types, sum_of_widths(form) or (), "result", "the widths of its operands")


@hooks.rule("smt.bv.extract")
def bits_lie_in_input(form: Form) -> str | None:
    low, count, width = form.integer("lowBit"), _width(form.type("result")), _width(form.type("input"))
    return (
        f"expects bits below the input's width {width}, but found {count} from bit {low}"
        if low + count > width
        else None
    )


@hooks.rule("smt.bv.repeat")
def result_is_whole_copies(form: Form) -> str | None:
    part, whole = _width(form.type("input")), _width(form.type("result"))
    return f"expects a result whose width is a multiple of {part}, but found {whole}" if whole % part else None


@hooks.rule("smt.eq", "smt.distinct")
def compares_several(form: Form) -> str | None:
    return None if len(form.operands) > 1 else f"expects 2 or more operands, but found {len(form.operands)}"


@hooks.context_rule("smt.solver")
def solver_matches_region(op: Op, context: Context) -> Problem | None:
    block = entry_block(op.regions[0])
    message = mismatch(block.argument_types, op.form.operand_types, "block argument", "its operands")
    return blame(op, message, "block-arguments") or check_yield(
        block, op.form.result_types, "the results of 'smt.solver'"
    )


@hooks.context_rule("smt.check")
def outcomes_match_results(op: Op, context: Context) -> Problem | None:
    results = op.form.result_types
    if results and not all(region.blocks for region in op.regions):
        return blame(op, f"needs each region to yield {counted(len(results), 'value')}", "yield-mismatch")
    found = (check_yield(entry_block(region), results, "the results of 'smt.check'") for region in op.regions)
    return next(filter(None, found), None)


@hooks.context_rule("smt.forall", "smt.exists")
def quantifier_has_a_formula(op: Op, context: Context) -> Problem | str | None:
    body, *patterns = map(entry_block, op.regions)
    names, variables = op.form.attributes.get("boundVarNames"), body.argument_types
    if isinstance(names, ArrayAttr) and len(names.elements) != len(variables):
        return (
            f"expects {counted(len(variables), 'name')}, one for each bound variable, but found {len(names.elements)}"
        )
    if patterns and "noPattern" in op.form.attributes:
        return "expects 'no_pattern' or patterns, but found both"
    for pattern in patterns:
        if message := mismatch(pattern.argument_types, variables, "pattern argument", "the bound variables"):
            return blame(op, message, "block-arguments")
    return check_yield(body, [_BOOL], f"the formula of '{op.name}'")
