"""Reads an op by the best syntax there is for it. If that fails, the op is read again as one with no definition."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from mlird.ir import formats
from mlird.ir.attributes import DictionaryAttr
from mlird.ir.failures import own_failure
from mlird.ir.form import Form, Mark, MarkKind
from mlird.ir.formats import ALL_RESULTS
from mlird.ir.tree import Op, Region
from mlird.syntax.assemble import assemble, bound_generic
from mlird.syntax.endings import expect_end, finish, record
from mlird.syntax.hooks import MARKS, OpSyntax
from mlird.syntax.novelties import Pace, pace_of
from mlird.syntax.old_forms import has_old_form, judge_old_text
from mlird.syntax.op_format import NeedsCpp, syntax_of
from mlird.syntax.op_head import identify, read_head, read_on_after_broken_head
from mlird.syntax.op_parser import OpParser
from mlird.syntax.reader import read_unknown
from mlird.syntax.scanner import OtherVersion, ParseError, TooDeep, Unsupported
from mlird.syntax.skipping import Attempt, Skipper, has_extra_types, note_clauses, novelty_at
from mlird.syntax.versions import judge_missing_op, judge_unprefixed_transform
from mlird.text.diagnostics import Severity
from mlird.text.plurals import counted

_T = TypeVar("_T")


class Interrupted(Exception):
    """Carries what a pause raised past the handlers that guard single ops."""


def read_op(p: OpParser) -> Op:
    try:
        written = read_head(p)
    except ParseError as error:
        record(p, error)
        return finish(p, read_on_after_broken_head(p))
    form, read = p.form, _choose_syntax(p, written)
    if read is None and not form.generic:
        return _undefined(p) if form.definition is None else finish(p, read_unknown(p))
    try:
        try:
            return finish(p, _read_body(p, read))
        except ParseError as error:
            return _after_error(p, read, error)
    except Unsupported as reason:
        again = p.again()
        if isinstance(reason, OtherVersion):
            again.report_other_version(reason.start, reason.end, reason.message)
        # Such ops fill whole models. An attempt that stayed on the op's line depends on nothing else.
        is_routine = isinstance(reason, (NeedsCpp, OtherVersion)) and p.text.find("\n", p.origin, p.pos) < 0
        again.form.shareable = form.shareable and is_routine
        if not is_routine:
            p.source.lookaheads.append((p.origin, p.pos))
    except (TooDeep, MemoryError, Interrupted):
        raise
    except Exception as fault:
        again = p.again()
        again.form.shareable = False
        again.mark(MarkKind.FAULT, p.origin + form.name_start, again.end, own_failure(form, "read", fault))
        p.source.lookaheads.append((p.origin, p.pos))
    return finish(again, read_unknown(again))


def _undefined(p: OpParser) -> Op:
    op, form = finish(p, read_unknown(p)), p.form
    if finding := judge_unprefixed_transform(p.registry, form):
        others = [mark for mark in form.marks if mark.start >= form.name_end]
        form.marks = [Mark(MarkKind.FAULT, form.name_start, form.name_end, finding), *others]
    return op


def _choose_syntax(p: OpParser, written: str) -> OpSyntax | None:
    """Looks the op up. None for the generic form, and for a custom one that we can't read."""
    form, known = p.form, p.source.syntaxes.get(written)
    if known is not None and not form.generic:
        form.name, form.definition = written, known[0]
        return known[1]
    identify(p, written)
    definition = form.definition
    if not form.generic and _is_older_form(p):
        return None
    if definition is None:
        _judge_name(p, written)
    if definition is None or form.generic:
        return None
    read = syntax_of(definition)
    if read is not None and "." in written and not has_old_form(written):
        p.source.syntaxes[written] = definition, read
    elif read is None and definition.format is None and not definition.has_custom_syntax:
        _refuse_custom_form(p)
    return read


def _is_older_form(p: OpParser) -> bool:
    start = p.origin + p.form.name_start
    old = judge_old_text(p.registry, p.form.name, p.text, start, sum(p.form.result_counts))
    if old:
        p.mark(MarkKind.FAULT, start, *old)
        p.form.shareable = False  # The mended text holds value names.
    return old is not None


def _read_body(p: OpParser, read: OpSyntax | None) -> list[Region]:
    form = p.form
    if read is None:
        regions = _generic(p)
    else:
        read(p)
    if p.text.startswith("loc", p.pos) or not p.on_new_line():
        form.location = p.optional_location()
    expect_end(p)
    if read is not None:
        regions = assemble(p)
    if form.attributes and form.definition is not None and (add_marks := form.definition.hooks.one(MARKS)):
        add_marks(p)
    if form.result_counts and sum(form.result_counts) != len(form.result_types):
        if read is not None and _may_have_new_result(p):
            start, message = p.origin + form.name_start, f"mlird knows no such result of '{form.name}'"
            p.report_other_version(start, p.origin + form.name_end, message)
            return regions
        _report_result_count(p)
    form.certain = not form.broken
    return regions


def _after_error(p: OpParser, read: OpSyntax | None, error: ParseError) -> Op:
    attempt, reach, origin = None, p.pos, p.origin
    if read is not None and p.definition.bundled:
        skipper = Skipper(p, lambda each: _read_body(each, read))
        attempt, reach = skipper.best_attempt(error), skipper.reach
    # The values in a clause may be declarations, or have their types among the op's. Only the reader allows for that.
    has_values = attempt is not None and any(clause.has_values for clause in attempt.clauses)
    if attempt and attempt.error is None and _has_lost_brace(attempt.p):
        attempt, has_values = None, False
    if attempt and attempt.error and has_values and not has_extra_types(attempt):
        attempt, has_values = None, False
    if attempt and attempt.error is None and not has_values:
        return _without_clauses(p, attempt, reach)
    again = p.again()
    if read is not None and not has_values and (novelty := novelty_at(p, error)):
        again.mark(MarkKind.FAULT, *novelty)
        return _unverified(again, max(reach, novelty[1]))
    if attempt:
        note_clauses(attempt, again, p.text[origin:reach])
    if has_values:
        return _unverified(again, reach)
    again.form.shareable = False
    later = attempt.error if attempt else None
    record(again, later.moved(origin) if later else error, reach)
    return finish(again, read_unknown(again))


def _unverified(p: OpParser, reach: int) -> Op:
    """Reads an op of another version as one with no definition. Earlier attempts have looked as far as `reach`."""
    regions = read_unknown(p)
    # Such ops fill whole kernels. A verdict that rests on the op's own line holds for all lines like it.
    if regions or reach > p.end or p.text.find("\n", p.origin, p.end) >= 0:
        p.form.shareable = False
        p.source.lookaheads.append((p.origin, reach))
    return finish(p, regions)


def _has_lost_brace(p: OpParser) -> bool:
    """A dictionary without its `{` looks like a clause."""
    return p.at("}") and not p.on_new_line() and p.balance() < 0


def _without_clauses(first: OpParser, attempt: Attempt, reach: int) -> Op:
    p, origin = attempt.p, first.origin
    p.end = max(p.end, *(clause.end for clause in attempt.clauses))
    note_clauses(attempt, p, first.text[origin:reach])
    if reach > origin + p.end or first.text.find("\n", origin, first.pos) >= 0:
        p.form.shareable = False
        first.source.lookaheads.append((origin, reach))
    op = finish(p, attempt.regions)
    op.start = origin
    return op


def _judge_name(p: OpParser, written: str) -> None:
    form = p.form
    if "." not in written and (form.generic or p.setting.dialect is None):
        return
    key = form.name, written, form.generic
    if key not in p.source.missing_ops:
        p.source.missing_ops[key] = judge_missing_op(p.registry, *key)
    if finding := p.source.missing_ops[key]:
        start = p.origin + form.name_start + form.generic
        p.mark(MarkKind.FAULT, start, p.end - form.generic, finding)
        # The generic form reads the same whatever its name, which the rest of the file may yet vouch for.
        form.broken = finding.severity is Severity.ERROR and not form.generic


def _refuse_custom_form(p: OpParser) -> None:
    name = p.form.name
    # Another version of the dialect may well have given the op a syntax.
    message = f"'{name}' has no custom syntax here, so it is not verified; its generic form is \"{name}\"(...)"
    p.report(p.origin + p.form.name_start, p.end, "generic-only", message, Severity.WARNING)


def _generic(p: OpParser) -> list[Region]:
    """`(operands) [successors] <properties> (regions) {attributes} : type`"""
    form = p.form
    form.operands = p.operands("(")
    if p.at("["):
        form.successors = _one_or_more(p, "[", p.block_name, "a block")
    if p.accept("<"):
        form.properties = DictionaryAttr(p.dictionary(p.note_entry)) if p.at("{") else p.attribute()
        if isinstance(form.properties, DictionaryAttr):
            p.attributes.update(form.properties.entries)
        p.expect(">")
    regions = _one_or_more(p, "(", p.read_region, "a region") if p.at("(") else []
    p.attr_dict()
    p.expect(":")
    start = p.pos
    signature = p.function_type()
    p.match_counts(len(form.operands), len(signature.inputs), start)
    form.operand_types, form.result_types = signature.inputs, signature.results
    if form.definition is not None:
        bound_generic(form, form.definition)
    return regions


def _one_or_more(p: OpParser, opener: str, item: Callable[[], _T], what: str) -> list[_T]:
    start, items = p.pos, p.bracketed(opener, item)
    if not items:
        p.report(start, p.end, "syntax", f"expected {what} in these brackets; leave them out for none")
    return items


def _may_have_new_result(p: OpParser) -> bool:
    """Where the text spells the types of the results, their number is a mistake in any version."""
    definition = p.definition
    is_spelled = ALL_RESULTS in p.typed or any(group.name in p.typed for group in definition.results)
    if is_spelled or "Terminator" in definition.traits or pace_of(definition) is Pace.STEADY:
        return False
    return sum(p.form.result_counts) == len(p.form.result_types) + 1 == len(definition.results) + 1


def _report_result_count(p: OpParser) -> None:
    form = p.form
    named, found = sum(form.result_counts), len(form.result_types)
    message = f"'{form.name}' has {counted(found, 'result')} here, but {named} "
    end = p.origin + form.spots[len(form.result_counts) - 1] + len(form.names[len(form.result_counts) - 1])
    advice = "; declare each with '-> type'" if may_have_arrow(form) else ""
    p.report(p.origin, end, "result-count", f"{message}{'is' if named == 1 else 'are'} named{advice}")


def may_have_arrow(form: Form) -> bool:
    """Whether an op with no results could get some by a `-> type`, as nearly all hand-written syntax has it."""
    definition = form.definition
    if form.result_types or definition is None or not definition.results:
        return False
    literals = [each.text for each in formats.flattened(definition.format or ()) if isinstance(each, formats.Literal)]
    return form.generic or not definition.format or "->" in literals
