"""The trace that Shardy's propagation can leave on ops: which value passed which axis to which, at each step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from mlird.dialects.hooks import Hooks
from mlird.dialects.sdy.attributes import axis, filled, reader_of
from mlird.dialects.sdy.faults import Fault, held_as, raising, require
from mlird.dialects.sdy.model import Axis
from mlird.dialects.sdy.shardings import check_known, valid_sharding_of
from mlird.ir.attributes import ArrayAttr, UnknownAttr
from mlird.ir.form import Unknown
from mlird.ir.tree import Op, Value
from mlird.sema.annotations import Annotation
from mlird.sema.context import Context
from mlird.sema.traits import shown
from mlird.syntax.dialect_parser import DialectParser
from mlird.text.plurals import counted

hooks = Hooks()


class _End(NamedTuple):
    kind: str
    number: int


class _Edge(NamedTuple):
    axis: Axis
    ends: Sequence[_End]
    """The source, and then the targets."""


@reader_of(hooks, "edge_value_ref")
def end(p: DialectParser) -> _End:
    """`operand-0`"""
    kind = p.keyword(("operand", "result"))
    p.expect("-")
    return _End(kind, p.integer())


@reader_of(hooks, "axis_to_propagation_details")
def edge(p: DialectParser) -> _Edge:
    """`{"x" = operand-0 -> [result-0]}`"""
    p.expect("{")
    passed = axis(p)
    p.expect("=")
    start, source = p.pos, end(p)
    p.expect("->")
    ends = [source, *filled(p, "[", lambda: end(p), "target")]
    if len(set(ends)) < len(ends):
        p.fail("expected each value at most once among a source and its targets", start)
    p.expect("}")
    return _Edge(passed, ends)


@reader_of(hooks, "propagation_one_step")
def step(p: DialectParser) -> tuple[int, Sequence[_Edge]]:
    """`{step-1 = [edge, ...]}`"""
    for token in ("{", "step", "-"):
        p.expect(token)
    start, number = p.pos, p.integer()
    if number < 0:
        p.fail(f"expected a step of at least 0, but found {number}", start)
    p.expect("=")
    edges = filled(p, "[", lambda: edge(p), "edge")
    p.expect("}")
    return number, edges


@reader_of(hooks, "propagation_edges")
def steps(p: DialectParser) -> list[_Edge]:
    found: dict[int, Sequence[_Edge]] = {}

    def new_step() -> None:
        start, (number, edges) = p.pos, step(p)
        if number in found:
            p.fail(f"step {number} is already in this list", start)
        found[number] = edges

    p.expect("<")
    p.bracketed("[", new_step)
    p.expect(">")
    return [each for edges in found.values() for each in edges]


def _value_at(op: Op, context: Context, where: _End) -> Value:
    count = len(op.form.operand_types if where.kind == "operand" else op.form.result_types)
    message = f"has {counted(count, where.kind)}, but a propagation edge names '{where.kind}-{where.number}'"
    require(0 <= where.number < count, message)
    if where.kind == "operand":
        return context.value(op, where.number)
    results = [Value(op, slot, number) for slot, named in enumerate(op.form.result_counts) for number in range(named)]
    if len(results) != count:
        raise Unknown
    return results[where.number]


@hooks.annotation_rule("sdy.propagation_edges")
@raising
def edges_join_sharded_values(annotation: Annotation, context: Context) -> None:
    op = annotation.op
    if annotation.part is not None:
        return
    edges: list[_Edge] = held_as(annotation.value, "propagation_edges", "'sdy.propagation_edges'")
    # The edges of these count the values of other ops, or keep their shardings on other ops.
    if not op.form.certain or op.regions or op.name.endswith("data_flow_edge"):
        return
    values = [_value_at(op, context, where) for each in edges for where in each.ends]
    meshes = [found[1] for value in values if (found := valid_sharding_of(value, context))]
    require(meshes, "expects a sharding on one of the values that its propagation edges join")
    real = {mesh for mesh in meshes if not mesh.is_placeholder}
    require(len(real) < 2, f"expects the values that its propagation edges join to have one mesh, not {len(real)}")
    check_known([each.axis for each in edges], next(iter(real), meshes[0]), "its propagation edges")


@hooks.annotation_rule("sdy.result_propagation_edges", "sdy.block_arg_propagation_edges")
@raising
def edges_are_listed(annotation: Annotation, context: Context) -> None:
    value, key = annotation.value, annotation.key
    if annotation.part is not None or isinstance(value, UnknownAttr):
        return
    if not isinstance(value, ArrayAttr):
        raise Fault(f"expects '{key}' to be an array of #sdy.propagation_edges, but found {shown(value)}")
    for each in value.elements:
        held_as(each, "propagation_edges", f"each element of '{key}'")
