"""`chlo.scan`: a loop over one dimension that carries values and stacks its outputs."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.shapes import clash
from mlird.dialects.stablehlo.compatibility import all_compatible
from mlird.dialects.stablehlo.regions import body_of
from mlird.dialects.stablehlo.spec import Steps, in_rank, numbered_in_context, shape_of, unless
from mlird.ir import types
from mlird.ir.attributes import IntegerAttr
from mlird.ir.form import known
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, Type, element_of
from mlird.sema.context import Context
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()


@hooks.syntax("chlo.scan")
def scan(p: OpParser) -> None:
    """`(%inputs) inits(%values) dimension = 0 attributes {...} { ... } : signature`"""
    inputs = p.operands("(")
    p.expect("inits")
    inits = p.operands("(")
    p.expect("dimension")
    p.expect("=")
    p.attributes["dimension"] = IntegerAttr(p.integer())
    p.attr_dict_with_keyword()
    p.region("body")
    p.expect(":")
    start, signature = p.pos, p.function_type()
    p.match_counts(len(inputs) + len(inits), len(signature.inputs), start)
    outputs = len(signature.results) - len(inits)
    if outputs < 0:
        p.fail(f"expected a result for each of {counted(len(inits), 'carried value')}", start)
    p.add("inputs", inputs, signature.inputs[: len(inputs)])
    p.add("inits", inits, signature.inputs[len(inputs) :])
    p.typed["outputs"], p.typed["carries"] = signature.results[:outputs], signature.results[outputs:]


def _replaced(subject: Type, start: int, end: int, *sizes: int) -> Type:
    shape = shape_of(subject)
    return types.tensor([*shape[:start], *sizes, *shape[end:]], element_of(subject))


@hooks.context_rule("chlo.scan")
@numbered_in_context
def body_takes_and_returns_slices(op: Op, context: Context) -> Steps:
    form = op.form
    inputs, axis, outputs = form.types("inputs"), form.integer("dimension"), form.count("outputs")
    yield 0, unless(inputs or outputs, "expects an input or an output, but found neither")
    length = form.integer("scan_dim_size") if "scan_dim_size" in form.attributes else DYNAMIC
    for index, shape in enumerate(map(shape_of, inputs)):
        yield 0, in_rank("dimension", [axis], len(shape), f"input {index}")
        yield (
            0,
            unless(not clash(length, shape[axis]), f"expects {length} steps in input {index}, but found {shape[axis]}"),
        )
        length = max(length, shape[axis])
    body = yield from body_of(op)
    slices = [_replaced(each, axis, axis + 1) for each in inputs]
    yield 0, all_compatible(f"the arguments of {body.title}", body.arguments, [*slices, *form.types("inits")])
    stacked = [_replaced(each, axis, axis, length) for each in body.returned[:outputs]]
    yield 0, all_compatible("its results", known(form.result_types), [*stacked, *body.returned[outputs:]])
