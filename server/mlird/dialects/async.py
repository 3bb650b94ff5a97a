"""The async dialect."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.func import declaration_is_not_public
from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import call_rule, check_return, read_function, signature_of
from mlird.dialects.shared.loops import check_arguments
from mlird.dialects.shared.matching import blame, check_yield, mismatch
from mlird.ir import types
from mlird.ir.form import Form, Unknown, known
from mlird.ir.formats import ALL_RESULTS
from mlird.ir.tree import Argument, Op
from mlird.ir.types import DialectType, FunctionType, Type, UnknownType
from mlird.sema.context import Context, entry_block, terminator
from mlird.sema.problems import Problem
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.op_parser import OpParser

hooks = Hooks()

_TOKEN = types.dialect_type("async.token", "", {}, exact=True)

hooks.syntax("async.func")(read_function)
hooks.context_rule("async.func")(declaration_is_not_public)


def _payload(subject: Type | None) -> Type | None:
    """What an `!async.value` holds."""
    if not isinstance(subject, DialectType) or subject.name != "async.value":
        return None
    return (subject.parameters or {}).get("valueType")


def _payloads(values: Sequence[Type | None]) -> list[Type | None]:
    return [_payload(each) for each in values]


@hooks.type_syntax("async.value")
def value_type(p: DialectParser) -> Type:
    p.expect("<")
    payload = p.type()
    p.expect(">")
    return types.dialect_type("async.value", f"<{payload.text}>", {"valueType": payload}, payload.exact)


@hooks.syntax("async.execute")
def execute(p: OpParser) -> None:
    """`[%token, ...] (%value as %payload: type, ...) -> types attributes {...} { body }`"""
    p.add("dependencies", p.operands("[") if p.at("[") else [], _TOKEN)

    def unwrapped() -> tuple[int, Argument, Type]:
        use = p.operand()
        p.expect("as")
        argument = p.argument()
        argument.location = p.optional_location()
        wrapped = p.colon_type()
        argument.type = _payload(wrapped)
        return use, argument, wrapped

    entries = p.bracketed("(", unwrapped) if p.at("(") else []
    p.add("bodyOperands", [use for use, _, _ in entries], [wrapped for _, _, wrapped in entries])
    p.typed[ALL_RESULTS] = [_TOKEN, *p.optional_arrow_types()]
    p.attr_dict_with_keyword()
    p.region("bodyRegion", [argument for _, argument, _ in entries])


@hooks.directive("AwaitResultType")
def awaited_type(p: OpParser, operand: str, result: str) -> None:
    awaited = p.type()
    payload = _payload(awaited)
    p.typed[operand] = [awaited]
    unknown = isinstance(awaited, UnknownType) and p.form.result_counts
    p.typed[result] = [payload] if payload or unknown else []


@hooks.rule("async.await")
def result_is_payload(form: Form) -> str | None:
    awaited = form.type("operand")
    payload = _payload(awaited)
    return mismatch(form.result_types, [payload] if payload else [], "result", awaited.text)


@hooks.rule("async.func")
def results_are_asynchronous(form: Form) -> str | None:
    results = known(form.type_attribute("function_type", FunctionType).results)
    if not results:
        return "expects at least one result"
    for index, result in enumerate(results):
        if _payload(result) is None and (index or result is not _TOKEN):
            return f"expects result #{index} to be an !async.value{'' if index else ' or token'}, but found {result}"
    return None


@hooks.context_rule("async.execute")
def body_unwraps_and_wraps(op: Op, context: Context) -> Problem | None:
    body, form = op.regions[0], op.form
    results = _payloads(form.types("bodyResults"))
    if not body.blocks and body.closed:
        return blame(op, "expects a body, but its region is empty", "block-count")
    block = entry_block(body)
    # Though the op declares an implicit terminator, its parser adds none.
    if terminator(block) is None:
        last = block.ops[-1] if block.ops else op
        return Problem("missing-terminator", "the body of 'async.execute' must end with 'async.yield'", last)
    problem = check_arguments(body, _payloads(form.types("bodyOperands")), "what its operands hold")
    return problem or check_yield(block, results, "what the results of 'async.execute' hold")


@hooks.context_rule("async.return")
def return_fills_results(op: Op, context: Context) -> Problem | None:
    function = context.parent(op)
    results = known(signature_of(function).results)
    if function.name != "async.func" or not results:
        raise Unknown
    return check_return(op, function, _payloads(results[results[0] is _TOKEN :]))


hooks.context_rule("async.call")(call_rule("async.func"))
