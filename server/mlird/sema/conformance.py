"""Checks a form against its op's definition: counts, constraints, and the rules that relate its types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from mlird.ir.attributes import Attribute, DenseArrayAttr, DialectAttr, DictionaryAttr, UnknownAttr, type_of
from mlird.ir.definitions import Arity, Field, Group, OpDef, Relation, per_definition
from mlird.ir.descriptions import listed
from mlird.ir.equality import differ
from mlird.ir.form import Finding, Form, integers_in
from mlird.ir.types import I32, Type
from mlird.sema.traits import TRAIT_RULES, Mismatch, TraitRule, Value, shown, value_name
from mlird.syntax.novelties import Pace, is_retyped, is_widened, pace_of
from mlird.text.diagnostics import Severity
from mlird.text.plurals import counted


def check_form(form: Form) -> list[Finding]:
    """Every wrong count; if there is none, the first other fault, since the rest may follow from it."""
    definition = form.definition
    if definition is None or not form.certain or form.broken:
        return []
    findings = _faults(form, definition)
    if findings and _fits_other_version(form, definition, findings):
        return [_of_other_version(findings[0])]
    return findings


def dropped_rule(form: Form, message: str) -> Finding:
    """For a rule of the catalog's version that a newer one lacks. The message continues the op's name."""
    return _of_other_version(_finding(form, "op-rule", message))


def _of_other_version(finding: Finding) -> Finding:
    message = f"{finding.message}; another version may allow this, so it is not verified"
    return replace(finding, code="unlisted-syntax", message=message, severity=Severity.WARNING)


def _fits_other_version(form: Form, definition: OpDef, findings: Sequence[Finding]) -> bool:
    pace, code = pace_of(definition), findings[0].code
    if code in ("operand-type", "result-type", "result-count") and is_widened(definition, _signature(form)):
        return True
    if code == "attribute-value":
        faulty = next(name for name, found in form.attributes.items() if _is_refused(definition, name, found))
        if is_retyped(definition, f"{faulty} = {shown(form.attributes[faulty])}"):
            return True
    if pace is Pace.STEADY:
        return False
    if code == "result-count" and pace is Pace.INTRINSICS:
        return len(form.result_types) == len(definition.results) + 1
    if code == "operand-count":
        sizes = form.attributes.get("operandSegmentSizes")
        if isinstance(sizes, DenseArrayAttr) and len(sizes.values) != len(definition.operands):
            return sizes.element is I32 and sum(integers_in(sizes)) == len(form.operands)
    if pace is not Pace.INTRINSICS:
        return False
    # An operand that became an attribute, or an attribute that became an enum or got another name.
    own = [each for each in form.attributes.values() if isinstance(each, DialectAttr) and each.parameters is None]
    has_other_key = form.properties is not None and not definition.fields.keys() >= _property_names(form)
    return has_other_key or any(each.name.startswith(f"{definition.dialect}.") for each in own)


def _property_names(form: Form) -> set[str]:
    entries = form.properties.entries if isinstance(form.properties, DictionaryAttr) else ()
    return {name for name in entries if not name.endswith("SegmentSizes")}


def _faults(form: Form, definition: OpDef) -> list[Finding]:
    plan = _plan(definition)
    if findings := _counts(form, definition, plan):
        return findings
    finding = (
        _value_types(form, definition.operands, plan.accepted_operands, False)
        or _value_types(form, definition.results, plan.accepted_results, True)
        or (_attribute_values(form, definition, plan.accepted_attributes) if form.attributes else None)
    )
    if finding:
        return [finding]
    mismatch = _relations(form, definition, plan)
    return [_finding(form, "type-relation", *mismatch)] if mismatch else []


class _Plan:
    __slots__ = ("accepted_attributes", "accepted_operands", "accepted_results", "nested", "required", "rules")

    def __init__(
        self,
        required: Sequence[Field],
        nested: Sequence[Group],
        rules: Sequence[TraitRule],
        accepted_operands: list[Type | None],
        accepted_results: list[Type | None],
    ) -> None:
        self.required: Final = required
        self.nested: Final = nested
        """The groups that are lists of lists."""
        self.rules: Final = rules
        self.accepted_operands: Final = accepted_operands
        """The last type that passed for each group. The next op mostly has the same."""
        self.accepted_results: Final = accepted_results
        self.accepted_attributes: Final[dict[str, Attribute]] = {}


@per_definition
def _plan(definition: OpDef) -> _Plan:
    nested = [group for group in definition.operands if group.sizes_attribute]
    # A native property has a value even if nobody gives it one.
    return _Plan(
        [field for field in definition.fields.values() if not (field.optional or field.is_property)],
        nested,
        [rule for trait, rule in TRAIT_RULES.items() if trait in definition.traits],
        [None] * len(definition.operands),
        [None] * len(definition.results),
    )


def _finding(form: Form, code: str, message: str, value: Value | None = None) -> Finding:
    operand, result = (None, None) if value is None else (None, value[1]) if value[0] else (value[1], None)
    return Finding(code, f"'{form.name}' {message}", operand, result)


def _counts(form: Form, definition: OpDef, plan: _Plan) -> list[Finding]:
    findings = []
    # Properties that we could not read may hold any attribute, the segment sizes too.
    readable = not isinstance(form.properties, UnknownAttr)
    if form.operand_bounds is None and readable:
        findings += _wrong_count(form, definition.operands, len(form.operand_types), "operand")
    if form.result_bounds is None and readable:
        findings += _wrong_count(form, definition.results, len(form.result_types), "result")
    if definition.successors or form.successors:
        fixed, found = sum(not each.variadic for each in definition.successors), len(form.successors)
        open_ended = fixed < len(definition.successors)
        if found < fixed or (found > fixed and not open_ended):
            wanted = _amount(fixed, None if open_ended else fixed, "successor")
            findings.append(_finding(form, "successor-count", f"expects {wanted}, but found {found}"))
    for field in plan.required:
        if field.name in form.attributes or not readable:
            continue
        # A tool that lacks the dialect takes a generic stand-in, which has the attribute under the tool's own prefix.
        if form.generic and any(key.endswith(f".{field.name}") for key in form.attributes):
            continue
        # Custom syntax implies the sizes of inner lists.
        if form.generic or all(group.sizes_attribute != field.name for group in plan.nested):
            message = f"needs the attribute '{field.name}' ({field.constraint.summary})"
            findings.append(_finding(form, "missing-attribute", message))
    return findings


def _wrong_count(form: Form, groups: Sequence[Group], found: int, noun: str) -> list[Finding]:
    least = sum(group.arity is Arity.ONE for group in groups)
    most = None if any(group.arity is Arity.VARIADIC for group in groups) else len(groups)
    key = f"{noun}SegmentSizes"
    sizes = form.attributes.get(key) or form.attributes.get(f"{noun}_segment_sizes")
    if found < least or (most is not None and found > most):
        message = f"expects {_amount(least, most, noun)}, but found {found}"
    elif isinstance(sizes, UnknownAttr) or not (found or isinstance(sizes, DenseArrayAttr)):
        # MLIR ignores sizes of another kind, and takes them all as zero.
        return []
    elif form.has_trait(f"AttrSized{noun.title()}Segments"):
        names = listed([f"'{group.name}'" for group in groups], "and")
        instead = f"found {shown(sizes)}" if sizes else "it is missing"
        if isinstance(sizes, DenseArrayAttr) and sizes.element is not I32:
            instead += ", which is no 'array<i32>'"
        message = f"expects '{key}' to divide its {_amount(found, found, noun)} among {names}, but {instead}"
    else:
        message = f"expects its lists of {noun}s to be equally long, but found {_amount(found, found, noun)}"
    return [_finding(form, f"{noun}-count", message)]


def _amount(least: int, most: int | None, noun: str) -> str:
    if most is None:
        return f"at least {counted(least, noun)}"
    return f"{least} to {counted(most, noun)}" if least != most else counted(most, noun) if most else f"no {noun}s"


def _value_types(form: Form, groups: Sequence[Group], accepted: list[Type | None], is_result: bool) -> Finding | None:
    types, bounds = (form.result_types, form.result_bounds) if is_result else (form.operand_types, form.operand_bounds)
    if bounds is None:
        return None
    position = 0
    for index, found in enumerate(types):
        while index >= bounds[position + 1]:
            position += 1
        if found is None or found is accepted[position]:
            continue
        constraint = groups[position].constraint
        if constraint.check(found) is False:
            value = (is_result, index)
            message = f"expects {value_name(form, value)} to be {constraint.summary}, but found {shown(found)}"
            return _finding(form, "result-type" if is_result else "operand-type", message, value)
        accepted[position] = found
    return None


def _attribute_values(form: Form, definition: OpDef, accepted: dict[str, Attribute]) -> Finding | None:
    for name, found in form.attributes.items():
        if accepted.get(name) is found or name not in definition.fields:
            continue
        if _is_refused(definition, name, found):
            message = f"expects attribute '{name}' to be {_wanted(definition.fields[name])}, but found {shown(found)}"
            return _finding(form, "attribute-value", message)
        accepted[name] = found
    return None


def _is_refused(definition: OpDef, name: str, found: Attribute) -> bool:
    field = definition.fields.get(name)
    return field is not None and field.constraint.check(found) is False


def _wanted(field: Field) -> str:
    summary = field.constraint.summary
    return f"a {summary} attribute" if summary.startswith("#") and " " not in summary else summary


def _relations(form: Form, definition: OpDef, plan: _Plan) -> Mismatch | None:
    if form.operand_bounds is None or form.result_bounds is None:
        return None
    for group in plan.nested:
        if mismatch := _inner_sizes(form, group):
            return mismatch
    for names in definition.same_types:
        if mismatch := _same_types(form, definition, names):
            return mismatch
    for relation in definition.relations:
        if mismatch := _related_types(form, definition, relation):
            return mismatch
    for condition in definition.conditions:
        if condition.holds(form) is False:
            return f"requires that {condition.summary}, but its type is {_signature(form)}", None
    for rule in plan.rules:
        if mismatch := rule(form):
            return mismatch
    return None


def _inner_sizes(form: Form, group: Group) -> Mismatch | None:
    sizes: Attribute | None = form.attributes.get(group.sizes_attribute or "")
    if not isinstance(sizes, DenseArrayAttr):
        return None
    count = form.count(group.name)
    numbers = [size for size in sizes.values if isinstance(size, int)]
    if sum(numbers) == count and min(numbers, default=0) >= 0:
        return None
    wanted = f"'{group.sizes_attribute}' to add up to the {_amount(count, count, 'operand')} of '{group.name}'"
    return f"expects {wanted}, but found {shown(sizes)}", None


def _members(form: Form, definition: OpDef, name: str) -> list[tuple[Type | None, Value | None]]:
    """The types of a group's values, or the type of an attribute."""
    if name in definition.fields:
        return [(type_of(form.attributes.get(name)), None)]
    is_result, start, end = form.span(name)
    types = form.result_types if is_result else form.operand_types
    if end == start + 1:
        return [(types[start], (is_result, start))]
    return [(types[index], (is_result, index)) for index in range(start, end)]


def _member_name(form: Form, name: str, value: Value | None) -> str:
    return f"attribute '{name}'" if value is None else value_name(form, value)


def _same_types(form: Form, definition: OpDef, names: Sequence[str]) -> Mismatch | None:
    """Lists are compared position by position."""
    first = _members(form, definition, names[0])
    for name in names[1:]:
        others = _members(form, definition, name)
        for (wanted, model), (found, value) in zip(first, others, strict=False):
            if differ(wanted, found):
                like = f"the type of {_member_name(form, names[0], model)}, {shown(wanted)}"
                return f"expects {_member_name(form, name, value)} to have {like}, but found {shown(found)}", value
        if len(first) != len(others) and {names[0], name} <= _variadic_names(definition):
            return f"expects as many values in '{name}' as in '{names[0]}', {len(first)}, but found {len(others)}", None
    return None


def _variadic_names(definition: OpDef) -> set[str]:
    return {group.name for group in (*definition.operands, *definition.results) if group.arity is Arity.VARIADIC}


def _related_types(form: Form, definition: OpDef, relation: Relation) -> Mismatch | None:
    sources = _members(form, definition, relation.source)
    if len(sources) != 1 or sources[0][0] is None:
        return None
    source, origin = sources[0]
    derived = relation.derive(source) if source else None
    targets = _members(form, definition, relation.target)
    if not derived or len(derived) not in (1, len(targets)):
        return None
    for position, (found, value) in enumerate(targets):
        wanted = derived[position % len(derived)]
        if differ(wanted, found):
            reason = f"{_member_name(form, relation.source, origin)} has type {shown(source)}"
            target = _member_name(form, relation.target, value)
            return f"expects {target} to have type {shown(wanted)}, since {reason}, but found {shown(found)}", value
    return None


def _signature(form: Form) -> str:
    operands, results = (", ".join(map(shown, types)) for types in (form.operand_types, form.result_types))
    return f"({operands}) -> {results if len(form.result_types) == 1 else f'({results})'}"
