"""What its definition still tells of an op that was not read by its real syntax."""

from __future__ import annotations

from mlird.ir.definitions import Group, group_bounds
from mlird.ir.form import Form, MarkKind
from mlird.ir.tree import Op, Value, start_of
from mlird.ir.types import Type, UnknownType
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.aliases import AliasScope
from mlird.syntax.shared import Shared

_LONGEST_OP = 20_000


def best_form(analysis: MlirAnalysis, op: Op) -> Form:
    """Its own, or else one that was read around the directives that we lack."""
    if op.form.certain or not (_is_sound(op.form) and op.form.definition and op.form.definition.format):
        return op.form
    from mlird.syntax.gaps import BODY, read_around_gaps

    start, tree = op.offset, analysis.tree_at(op.offset)
    cuts = [start + op.place(op.form.name_end)]
    for region in sorted((each for each in op.regions if each.width), key=start_of):
        cuts += [start + region.start, start + region.start + region.width]
    spans = list(zip(cuts[::2], [*cuts[1::2], start + op.width], strict=True))
    if sum(high - low for low, high in spans) > _LONGEST_OP:
        return op.form
    text = BODY.join(analysis.buffer.slice(low, high) for low, high in spans)
    return (
        read_around_gaps(op, text, Shared(analysis.registry, AliasScope(tree.aliases, start - tree.start))) or op.form
    )


def declared_type(analysis: MlirAnalysis, value: Value) -> Type | None:
    """Of a result: by its op's format, or as the only one that its definition admits."""
    op, group = value.defining_op, _group_of(value)
    form = best_form(analysis, op) if op and value.number < value.count else None
    found = form.result_types[value.index] if form and form.certain and value.index < len(form.result_types) else None
    if found and not isinstance(found, UnknownType):
        return found
    return group.constraint.buildable if group else None


def guessed_type(value: Value) -> Type | None:
    """None if its definition rules the guess out."""
    guess, group = value.likely_type, _group_of(value)
    return None if guess and group and group.constraint.check(guess) is False else guess


def _group_of(value: Value) -> Group | None:
    form = value.holder.form
    if value.defining_op is None or form.certain or form.definition is None or not _is_sound(form):
        return None
    groups = form.definition.results
    has_sizes = "AttrSizedResultSegments" in form.definition.traits
    bounds = None if has_sizes else group_bounds(groups, sum(form.result_counts), None)
    return next((group for group, end in zip(groups, (bounds or [])[1:], strict=False) if value.index < end), None)


def _is_sound(form: Form) -> bool:
    """It has a definition, and nothing tells that it is of another version."""
    is_faulty = form.broken or any(mark.kind is MarkKind.FAULT for mark in form.marks)
    return form.definition is not None and not is_faulty
