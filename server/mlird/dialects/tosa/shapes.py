"""Values of `!tosa.shape`, and the ops that compute them."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.tosa.tensors import check_axis, constant_integers
from mlird.ir.attributes import ElementsAttr
from mlird.ir.form import Form, Unknown, known
from mlird.ir.tree import Op
from mlird.ir.types import DialectType, ShapedType, Type
from mlird.sema.context import Context, sound
from mlird.text.plurals import counted

hooks = Hooks()


def rank_of(shape: Type | None) -> int:
    if not isinstance(shape, DialectType) or shape.name != "tosa.shape" or not shape.parameters:
        raise Unknown
    return int(shape.parameters["rank"])


def _check_result(form: Form, expected: int) -> str | None:
    found = form.type("output")
    return None if rank_of(found) == expected else f"expects a result of !tosa.shape<{expected}>, but found {found}"


@hooks.context_rule("TosaShapeOperator", "tosa.pad", "tosa.reshape", "tosa.resize", "tosa.slice", "tosa.tile")
def shapes_are_known_before_running(op: Op, context: Context) -> str | None:
    for index, type in enumerate(op.form.operand_types):
        if isinstance(type, DialectType) and type.name == "tosa.shape":
            value = context.value(op, index)
            source = value.defining_op
            if source is None or not sound(source).form.has_trait("TosaShapeOperator"):
                found = f"'{source.name}'" if source else "a block argument"
                return f"expects '{value.name}' to come from a shape op such as 'tosa.const_shape', but found {found}"
    return None


@hooks.rule("TosaShapeOperatorWithSameRanks")
def ranks_agree(form: Form) -> str | None:
    ranks = [rank_of(each) for each in (*form.operand_types, *form.result_types)]
    return None if len(set(ranks)) == 1 else f"expects shapes of one rank, but found {', '.join(map(str, ranks))}"


@hooks.rule("tosa.const_shape")
def constant_has_each_size(form: Form) -> str | None:
    literal = form.attribute("values", ElementsAttr).type
    if not isinstance(literal, ShapedType) or literal.shape is None:
        raise Unknown
    if len(literal.shape) != 1:
        return f"expects 'values' to have rank 1, but found {literal}"
    # The empty shape may be written with one element.
    return None if (literal.shape[0], rank_of(form.type("output"))) == (1, 0) else _check_result(form, literal.shape[0])


@hooks.rule("tosa.dim")
def dimension_exists(form: Form) -> str | None:
    return _check_result(form, 1) or check_axis(form.integer("axis"), len(form.shape("input1")))


@hooks.rule("tosa.concat_shape")
def ranks_add_up(form: Form) -> str | None:
    return _check_result(form, sum(map(rank_of, known(form.operand_types))))


@hooks.context_rule("tosa.slice_shape")
def slice_lies_in_shape(op: Op, context: Context) -> str | None:
    starts, lengths = constant_integers(op, context, "start"), constant_integers(op, context, "size")
    rank = rank_of(op.form.type("input"))
    for start, length in zip(starts, lengths, strict=False):
        if start < 0 or length <= 0 or start + length > rank:
            return f"expects a slice within {counted(rank, 'size')}, but found {length} from position {start}"
        return _check_result(op.form, length)
    return None
