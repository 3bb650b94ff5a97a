"""The shape dialect."""

from __future__ import annotations

from mlird.dialects.hooks import Hooks
from mlird.dialects.shared.functions import read_function
from mlird.dialects.shared.matching import blame, check_yield, mismatch
from mlird.ir import types
from mlird.ir.attributes import DictionaryAttr, ElementsAttr, UnknownAttr
from mlird.ir.form import Form, Unknown, integers_in, known
from mlird.ir.tree import Op
from mlird.ir.types import DYNAMIC, INDEX, DialectType, ShapedType, Type
from mlird.sema.context import Context, entry_block
from mlird.sema.problems import Problem
from mlird.syntax.op_parser import OpParser
from mlird.text.plurals import counted

hooks = Hooks()

_FALLIBLE = ("shape.shape", "shape.size", "shape.value_shape")
"""A value of one of these types may hold an error instead."""

hooks.syntax("shape.func")(read_function)


@hooks.syntax("shape.assuming")
def assuming(p: OpParser) -> None:
    """`%witness -> (types) { body } {...}`"""
    p.add("witness", [p.operand()])
    p.typed["results"] = p.optional_arrow_types()
    p.region("doRegion")
    p.attr_dict()


@hooks.syntax("shape.const_shape")
def const_shape(p: OpParser) -> None:
    """`{...} [1, 2] : type`"""
    p.attr_dict()
    start, written = p.pos, p.attribute()
    try:
        extents = integers_in(written)
        literal = str(list(extents)) if extents else ""
        p.attributes["shape"] = ElementsAttr("dense", literal, types.tensor([len(extents)], INDEX))
    except Unknown:
        if not isinstance(written, UnknownAttr):
            p.fail("expected a list of integers", start)
        p.attributes["shape"] = written
    p.typed["result"] = [p.colon_type()]


@hooks.syntax("shape.function_library")
def function_library(p: OpParser) -> None:
    """`@name attributes {...} { functions } mapping {...}`"""
    p.symbol_name()
    p.attr_dict_with_keyword()
    p.region("body")
    p.expect("mapping")
    start, mapping = p.pos, p.attribute()
    if not isinstance(mapping, DictionaryAttr | UnknownAttr):
        p.fail("expected a dictionary from op names to functions", start)
    p.attributes["mapping"] = mapping


@hooks.syntax("shape.reduce")
def reduce_extents(p: OpParser) -> None:
    """`(%shape, %initial, ...) : type -> types { body } {...}`"""
    p.expect("(")
    shape, *initial = p.separated(p.operand)
    p.expect(")")
    p.add("shape", [shape], p.colon_type())
    p.typed["result"] = p.optional_arrow_types()
    p.add("initVals", initial, p.typed["result"])
    p.region("region")
    p.attr_dict()


def _is_fallible(subject: Type) -> bool:
    return isinstance(subject, DialectType) and subject.name in _FALLIBLE


def _shape_type(mnemonic: str) -> Type:
    return types.dialect_type(f"shape.{mnemonic}", "", {}, exact=True)


@hooks.rule("shape.add", "shape.div", "shape.mul", "shape.get_extent", "shape.num_elements", "shape.rank")
@hooks.rule("shape.broadcast", "shape.shape_of")
def result_can_carry_errors(form: Form) -> str | None:
    result = known(form.result_types)[0]
    source = next(filter(_is_fallible, known(form.operand_types)), None)
    if source is None or _is_fallible(result):
        return None
    wanted = "!shape.size" if result is INDEX else "!shape.shape"
    return f"expects a result of type {wanted}, since an operand of type {source} may hold an error, but found {result}"


@hooks.rule("shape.shape_of", "shape.const_shape")
def extents_match_rank(form: Form) -> str | None:
    result = form.type_as("result", ShapedType)
    rank = len(form.shape("arg") if form.name == "shape.shape_of" else form.integers("shape"))
    if result.shape in (None, (rank,)) or (result.shape == (DYNAMIC,) and form.name == "shape.shape_of"):
        return None
    return f"expects a result with {counted(rank, 'extent')}, but found {result}"


@hooks.rule("shape.assuming_all", "shape.cstr_broadcastable")
def has_enough_operands(form: Form) -> str | None:
    least = 1 if form.name == "shape.assuming_all" else 2
    return None if len(form.operands) >= least else f"expects {least} or more operands, but found {len(form.operands)}"


@hooks.context_rule("shape.reduce")
def reduction_takes_extents(op: Op, context: Context) -> Problem | None:
    extent = _shape_type("size") if _is_fallible(op.form.type("shape")) else INDEX
    expected, found = [INDEX, extent, *op.form.types("initVals")], entry_block(op.regions[0]).argument_types
    source = "an index, an extent and its initial values"
    return blame(op, mismatch(found, expected, "block argument", source), "block-arguments")


@hooks.context_rule("shape.yield")
def yield_matches_results(op: Op, context: Context) -> Problem | None:
    parent = context.parent(op)
    message = mismatch(op.form.operand_types, parent.form.result_types, "operand", f"the results of '{parent.name}'")
    return blame(op, message, "yield-mismatch")


@hooks.context_rule("shape.assuming")
def assumption_yields_results(op: Op, context: Context) -> Problem | None:
    return check_yield(entry_block(op.regions[0]), op.form.result_types, "the results of 'shape.assuming'")
