"""The bodies that the named ops and the short forms of `map` and `reduce` leave out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from mlird.dialects.linalg.named import is_quantized
from mlird.dialects.linalg.operands import scalar_of
from mlird.dialects.linalg.scalars import BINARY, UNARY, Body, Scalar
from mlird.ir import types
from mlird.ir.attributes import Attribute, DictionaryAttr, FloatAttr, IntegerAttr, quoted
from mlird.ir.definitions import OpDef
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import F64, I32
from mlird.sema.rules import Fresh


class Payload(NamedTuple):
    """The op in the braces of `linalg.map { arith.addf }`."""

    name: str
    definition: OpDef | None
    attributes: Mapping[str, Attribute]


class Recipe(NamedTuple):
    inputs: int
    build: Callable[..., Scalar]
    """Takes the body and its arguments, and gives the value to yield."""


@cache
def recipe_for(function: str) -> Recipe:
    """By an op's mnemonic, or the kind of an elementwise op."""
    if function in ("max", "min"):
        function += "_signed"
    if function in UNARY:
        return Recipe(1, lambda body, value, _: body.unary(function, value))
    if function in BINARY:
        return Recipe(2, lambda body, left, right, _: body.binary(function, left, right))
    if function.startswith("pooling_"):
        reduction = function.split("_", 2)[2]
        return Recipe(2, partial(_pool, "add" if reduction == "sum" else reduction))
    if is_quantized(function):
        return Recipe(4, _quantized_product)
    return _OTHER_RECIPES.get(function, Recipe(2, _product))


def _product(body: Body, left: Scalar, right: Scalar, total: Scalar) -> Scalar:
    return body.binary("add", total, body.binary("mul", body.cast(left), body.cast(right)))


def _quantized_product(body: Body, *arguments: Scalar) -> Scalar:
    pairs = zip(arguments[:2], arguments[2:4], strict=True)
    left, right = (body.binary("sub", body.cast(value), body.cast(zero)) for value, zero in pairs)
    return _product(body, left, right, arguments[-1])


def _pool(reduction: str, body: Body, value: Scalar, _window: Scalar, total: Scalar) -> Scalar:
    body.unsigned = reduction.endswith("_unsigned")
    return body.binary(reduction if reduction in BINARY else f"{reduction}_signed", total, body.cast(value))


def _random(body: Body, low: Scalar, high: Scalar, seed: Scalar, _output: Scalar) -> Scalar:
    """Two rounds of a linear congruential generator over the loop indices, scaled to lie between the bounds."""

    def scramble(index: Scalar, state: Scalar) -> Scalar:
        state = body.binary("add", index, state)
        state = body.binary("mul", state, body.cast(body.constant(IntegerAttr(1103515245)), I32))
        return body.binary("add", state, body.cast(body.constant(IntegerAttr(12345)), I32))

    offset = body.cast(body.constant(IntegerAttr(2**31 - 1)), F64)
    column, row = (body.cast(body.index(loop), I32) for loop in (1, 0))
    drawn = body.binary("add", offset, body.cast(scramble(column, scramble(row, seed)), F64))
    scale = body.binary("mul", body.binary("sub", high, low), body.constant(FloatAttr("2.3283064e-10")))
    return body.cast(body.binary("add", body.binary("mul", drawn, scale), low))


_PASS_THROUGH = Recipe(1, lambda body, value, _: value)
_OTHER_RECIPES = {
    "broadcast": _PASS_THROUGH,
    "transpose": _PASS_THROUGH,
    "fill": _PASS_THROUGH,
    "copy": Recipe(1, lambda body, value, _: body.cast(value)),
    "select": Recipe(3, lambda body, condition, left, right, _: body.select(condition, left, right)),
    "fill_rng_2d": Recipe(3, _random),
}


def recipe_of(form: Form) -> Recipe:
    return recipe_for(form.keyword("kind") if form.name == "linalg.elementwise" else form.name.partition(".")[2])


def build_body(form: Form) -> tuple[Body, Scalar]:
    """The body and the value that it yields. Raises `NoBody` if the element types allow none."""
    body = Body([scalar_of(each) for each in known(form.operand_types)], _casts_unsigned(form))
    if isinstance(form.implied, Payload):
        *inputs, output = body.arguments
        operands = [output, *inputs] if form.name == "linalg.reduce" else inputs
        return body, body.emit(form.implied.name, output.type, *operands, attributes=form.implied.attributes)
    recipe = recipe_of(form)
    if len(body.arguments) != recipe.inputs + 1:
        raise Unknown
    return body, recipe.build(body, *body.arguments)


def _casts_unsigned(form: Form) -> bool:
    """MLIR builds the body before it reads `<{...}>`, and never heeds the cast of `batch_reduce_matmul`."""
    if "cast" not in form.attributes or form.definition is None or "cast" not in form.definition.fields:
        return False
    if isinstance(form.properties, DictionaryAttr) and "cast" in form.properties.entries:
        return False
    return form.name != "linalg.batch_reduce_matmul" and form.keyword("cast") == "cast_unsigned"


def body_lines(op: Op, fresh: Fresh) -> Sequence[str]:
    body, result = build_body(op.form)
    names = [fresh() for _ in range(len(body.arguments) + len(body.steps))]
    lines = [f"^bb0({', '.join(f'{names[each.number]}: {each.type}' for each in body.arguments)}):"]
    for step in body.steps:
        operands = ", ".join(names[each.number] for each in step.operands)
        attributes = f" {DictionaryAttr(step.attributes).text}" if step.attributes else ""
        signature = types.function([each.type for each in step.operands], [step.result.type])
        lines.append(f"{names[step.result.number]} = {quoted(step.op)}({operands}){attributes} : {signature}")
    return [*lines, f'"linalg.yield"({names[result.number]}) : ({result.type}) -> ()']
