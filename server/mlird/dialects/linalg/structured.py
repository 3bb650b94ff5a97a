"""The outputs, bodies and shapes of structured ops."""

from __future__ import annotations

from collections.abc import Sequence

from mlird.dialects.hooks import Hooks
from mlird.dialects.linalg.bodies import Payload, build_body
from mlird.dialects.linalg.indexing import loop_count
from mlird.dialects.linalg.operands import mnemonic_of, output_start, scalar_of, shape_of
from mlird.dialects.linalg.scalars import NoBody
from mlird.dialects.shared.matching import blame, check_yield, mismatch
from mlird.ir.equality import differ
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, MemRefType, TensorType, VectorType
from mlird.sema.conformance import check_form
from mlird.sema.context import Context, entry_block, terminator
from mlird.sema.problems import Problem
from mlird.syntax.assemble import bound_generic
from mlird.text.plurals import counted

hooks = Hooks()

_WINOGRAD = [f"linalg.winograd_{part}_transform" for part in ("filter", "input", "output")]


@hooks.rule("LinalgOp", "linalg.softmax", *_WINOGRAD)
def results_match_outputs(form: Form) -> str | None:
    mnemonic_of(form)
    operands = known(form.operand_types)
    outputs = operands[output_start(form) :]
    if vector := next((each for each in outputs if isinstance(each, VectorType)), None):
        return f"expects each output to be a tensor or a memref, but found {vector}"
    tensors = [each for each in outputs if isinstance(each, TensorType)]
    if message := mismatch(form.result_types, tensors, "result", "the tensors in 'outs'"):
        return message
    if form.has_trait("LinalgOp") and {TensorType, MemRefType} <= set(map(type, operands)):
        return "expects only tensors or only memrefs as operands, but found both"
    return None


@hooks.rule("linalg.fill")
def fill_value_is_scalar(form: Form) -> str | None:
    value = form.type("inputs")
    return f"expects a scalar to fill with, but found {value}" if isinstance(value, TensorType | MemRefType) else None


@hooks.rule("LinalgOp")
def elements_suit_implied_body(form: Form) -> str | None:
    if form.generic or (mnemonic_of(form) in ("generic", "map", "reduce") and form.implied is None):
        return None
    if isinstance(form.implied, Payload):
        outputs = len(form.operands) - output_start(form)
        if outputs != 1:
            return f"expects 1 output in its short form, but found {outputs}"
        return _check_payload(form, form.implied)
    try:
        body, result = build_body(form)
    except NoBody as reason:
        return str(reason)
    output = body.arguments[-1].type
    if differ(result.type, output):
        return f"expects an output with elements of type {result.type}, but found {output}"
    return None


def _check_payload(form: Form, payload: Payload) -> str | None:
    """Verifies the op in the braces as if it were written out."""
    if payload.definition is None:
        return None
    step, inner = build_body(form)[0].steps[0], Form()
    inner.name, inner.definition, inner.attributes = payload.name, payload.definition, dict(payload.attributes)
    inner.certain = inner.generic = True
    inner.operands, inner.operand_types = range(len(step.operands)), [each.type for each in step.operands]
    inner.result_types = [step.result.type]
    bound_generic(inner, payload.definition)
    findings = check_form(inner)
    return f"can't apply its op to the elements: {findings[0].message}" if findings else None


@hooks.context_rule("LinalgOp")
def body_fits_operands(op: Op, context: Context) -> Problem | str | None:
    form, region = op.form, op.regions[0]
    mnemonic_of(form)
    if not region.width:
        return None
    scalars = [scalar_of(each) for each in known(form.operand_types)]
    if region.closed and not region.blocks:
        return "expects a body that ends with 'linalg.yield', but its region is empty"
    block = entry_block(region)
    if message := mismatch(block.argument_types, scalars, "block argument", "the elements of its operands"):
        return blame(op, message, "block-arguments")
    last = terminator(block)
    if last is None:
        message = f"the body of '{op.name}' must end with 'linalg.yield'"
        return Problem("missing-terminator", message, block.ops[-1] if block.ops else op)
    if last.name != "linalg.yield":
        return None
    return check_yield(block, scalars[output_start(form) :], f"the elements of the outputs of '{op.name}'")


@hooks.context_rule("linalg.yield", "linalg.index")
def stands_in_structured_op(op: Op, context: Context) -> str | None:
    parent = context.parent(op)
    if not parent.form.has_trait("LinalgOp"):
        return f"must stand directly in a structured op such as 'linalg.generic', not in '{parent.name}'"
    if op.name == "linalg.index" and (loop := op.form.integer("dim")) >= (loops := loop_count(parent.form)):
        return f"asks for loop {loop}, but '{parent.name}' has {counted(loops, 'loop')}"
    return None


@hooks.rule("linalg.map")
def map_keeps_shape(form: Form) -> str | None:
    return _same_shapes(form, "inputs", form.shape("init"), "its output")


@hooks.rule("linalg.reduce")
def reduce_drops_dimensions(form: Form) -> str | None:
    shape, dimensions = form.shape("inputs"), form.integers("dimensions")
    kept = [size for axis, size in enumerate(shape) if axis not in dimensions]
    return (
        _same_shapes(form, "inputs", shape, "its first input")
        or check_axes("dimensions", dimensions, len(shape))
        or _same_shapes(form, "inits", kept, "what the reduction leaves")
    )


@hooks.rule("linalg.broadcast")
def broadcast_adds_dimensions(form: Form) -> str | None:
    shape, dimensions = form.shape("init"), form.integers("dimensions")
    kept = [size for axis, size in enumerate(shape) if axis not in dimensions]
    return check_axes("dimensions", dimensions, len(shape)) or _same_shapes(
        form, "input", kept, "its output without the added dimensions"
    )


@hooks.rule("linalg.transpose")
def transpose_permutes_shape(form: Form) -> str | None:
    shape, order = form.shape("input"), form.integers("permutation")
    if sorted(order) != list(range(len(shape))):
        return f"expects a permutation of the input's {counted(len(shape), 'dimension')}, but found {list(order)}"
    return _same_shapes(form, "init", [shape[axis] for axis in order], "its permuted input")


def check_axes(name: str, axes: Sequence[int], rank: int) -> str | None:
    """The attribute `name` lists distinct dimensions."""
    if any(not 0 <= axis < rank for axis in axes):
        return f"expects '{name}' to be dimensions of a shape of rank {rank}, but found {list(axes)}"
    if len(set(axes)) != len(axes):
        return f"expects '{name}' to name each dimension at most once, but found {list(axes)}"
    return None


def _same_shapes(form: Form, group: str, expected: Sequence[int], source: str) -> str | None:
    _, start, _ = form.span(group)
    for index, each in enumerate(form.types(group), start):
        if isinstance(each, VectorType):
            raise Unknown
        if list(shape_of(each)) != list(expected):
            return f"expects operand #{index} to have the shape {sizes_text(expected)} of {source}, but found {each}"
    return None


def sizes_text(shape: Sequence[int]) -> str:
    return f"[{', '.join('?' if size == DYNAMIC else str(size) for size in shape)}]"
