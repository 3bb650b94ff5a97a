"""The hover of an op: its signature, what this use gives each part, its generic form and its documentation."""

from __future__ import annotations

from collections.abc import Iterator

from mlird.ide.markdown import authored, code_block, escape, inline_code, paragraphs, shorten, shorten_constants
from mlird.ide.mlir import describe, manual
from mlird.ide.mlir.declared import best_form
from mlird.ide.mlir.totals import cost_hover
from mlird.ir.definitions import Group, OpDef
from mlird.ir.form import Unknown
from mlird.ir.tree import Op
from mlird.ir.types import Type
from mlird.sema.accounts import Account
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.checker import dialect_of
from mlird.sema.explanations import explain_op
from mlird.text.diagnostics import Refusal
from mlird.view.generic import generic_line

_MOST_VALUES = 4
_MOST_ABSENT_FIELDS = 4
_LONGEST_ATTRIBUTE = 200
_TELLING_TRAITS = (
    "Pure", "ConstantLike", "Terminator", "ReturnLike", "IsCommutative", "Elementwise",
    "SameOperandsAndResultType", "SameOperandsAndResultShape", "SameOperandsAndResultElementType", "SameTypeOperands",
    "IsIsolatedFromAbove", "SymbolTable", "SymbolOpInterface", "FunctionOpInterface", "CallOpInterface",
    "BranchOpInterface", "LoopLikeOpInterface", "DestinationStyleOpInterface", "CastOpInterface", "ViewLikeOpInterface",
    "SingleBlock", "NoTerminator", "HasOnlyGraphRegion", "AffineScope", "AutomaticAllocationScope",
)  # fmt: skip


def op_hover(analysis: MlirAnalysis, op: Op) -> str:
    definition = op.form.definition
    if definition is None:
        return _undefined(analysis, op)
    traits = [inline_code(trait.removeprefix("Is")) for trait in _TELLING_TRAITS if trait in definition.traits]
    parents = " or ".join(map(inline_code, definition.parents))
    description = manual.description(definition, analysis.registry.glossary)
    return paragraphs(
        code_block(manual.signature(definition)),
        manual.summary(definition),
        explain_op(op, analysis.tree_at(op.offset)),
        cost_hover(analysis, op),
        "\n".join(_rows(Op(best_form(analysis, op), op.names, op.start, op.width, None), definition)),
        f"Traits: {', '.join(traits)}" if traits else None,
        f"Stands directly in {parents}." if parents else None,
        _account(analysis, op) or (None if op.form.generic else _generic_form(op)),
        "---" if "\n" in description else None,
        description,
    )


def _undefined(analysis: MlirAnalysis, op: Op) -> str:
    dialect = analysis.registry.dialect(dialect_of(op.form))
    if listed := analysis.registry.glossary.op(op.name):
        source = f"*From {escape(listed.origin)}, which gives no rules, so the op is not verified.*"
        return paragraphs(
            code_block(manual.listed_signature(listed)),
            _account(analysis, op),
            authored(listed.documentation.description),
            source,
        )
    if dialect and dialect.partial:
        reason = f"Only a part of the {inline_code(dialect.name)} dialect could be imported, and this op is not in it"
    elif dialect:
        reason = f"The {inline_code(dialect.name)} dialect of {escape(dialect.origin)} has no such op"
    else:
        reason = "mlird has no definition for this op"
    shown = _generic_line(op) or shorten(op.name)
    return paragraphs(code_block(shown), _account(analysis, op), f"{reason}, so it is not verified.")


def _account(analysis: MlirAnalysis, op: Op) -> str | None:
    account = analysis.account_of(op)
    if account is None or account.bodies is None:
        return None
    line = _generic_line(op, account)
    return line and f"As {escape(account.source)} reads it:\n{code_block(line)}"


def _rows(op: Op, definition: OpDef) -> Iterator[str]:
    form = op.form
    for group in definition.operands:
        yield _row("operand", manual.group_part(group), _values(op, group))
    for group in definition.results:
        yield _row("result", manual.group_part(group), _values(op, group))
    absent = [name for name, field in definition.fields.items() if field.optional and name not in form.attributes]
    # Some ops have dozens.
    summed_up = absent if len(absent) > _MOST_ABSENT_FIELDS else []
    for name, field in definition.fields.items():
        if name not in summed_up:
            value = describe.attribute_text(op, field, _LONGEST_ATTRIBUTE) or ("" if form.certain else None)
            default = f", so {inline_code(shorten(field.default))}" if field.default else ""
            yield _row("attribute", manual.field_part(field), value, f"absent{default}")
    if summed_up and form.certain:
        yield f"- *absent attributes* {', '.join(map(inline_code, summed_up))}"


def _row(kind: str, part: manual.Part, actual: str | None, if_empty: str = "none here") -> str:
    admits = f" — {shorten(part.admits, 240)}" if part.admits else ""
    given = f" = {inline_code(actual)}" if actual else "" if actual is None else f" ({if_empty})"
    return f"- *{kind}* {inline_code(part.name)}{given}{admits}"


def _values(op: Op, group: Group) -> str | None:
    """The names and types that this use gives a group."""
    form = op.form
    try:
        is_result, start, end = form.span(group.name)
    except Unknown:
        return None
    shown = range(start, min(end, start + _MOST_VALUES))
    types = form.result_types if is_result else form.operand_types
    texts = [_typed(_result_name(op, n) if is_result else _operand_name(op, n), types[n]) for n in shown]
    return ", ".join(texts + ["…"] * (end - start > _MOST_VALUES)) if form.certain else None


def _typed(name: str, subject: Type | None) -> str:
    return " : ".join(filter(None, (name, shorten(subject.text, 120) if subject else "")))


def _operand_name(op: Op, index: int) -> str:
    slot, numbers = op.form.operands[index], op.form.numbers or {}
    return op.names[slot] + (f"#{numbers[slot]}" if slot in numbers else "")


def _result_name(op: Op, index: int) -> str:
    for name, count in zip(op.names, op.form.result_counts, strict=False):
        if index < count:
            return f"{name}#{index}" if count > 1 else name
        index -= count
    return ""


def _generic_form(op: Op) -> str | None:
    line = _generic_line(op)
    return line and f"Generic form:\n{code_block(line)}"


def _generic_line(op: Op, account: Account | None = None) -> str | None:
    try:
        return shorten_constants(generic_line(op, account), 600)
    except Refusal:
        return None
