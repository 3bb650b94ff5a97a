"""The hover of an op's attribute: on its name, on the keyword that announces it, or on its enum case."""

from __future__ import annotations

from mlird.ide.markdown import code_block, inline_code, paragraphs
from mlird.ide.mlir import describe, manual, usage
from mlird.ide.mlir.place import open_brackets, token_at, tokens_before
from mlird.ide.results import Hover
from mlird.ir.definitions import Field
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis


def field_hover(analysis: MlirAnalysis, offset: int) -> Hover | None:
    op = analysis.op_at(offset)
    found = token_at(analysis, offset) if op.block and op.form.certain else None
    if found is None or found[0] < op.span()[1]:
        return None
    start, token = found
    field = _field_meant(op, token.strip('"'), tokens_before(analysis, op, start))
    if field is None:
        return None
    value, admits = describe.attribute_text(op, field, 400), manual.field_part(field).admits
    default = f" The default is {inline_code(field.default)}." if field.default else ""
    role = f"{'Optional attribute' if field.optional else 'Attribute'} of {inline_code(op.name)}"
    text = paragraphs(code_block(f"{field.name} = {value}"), f"{role}{f': {admits}' * bool(admits)}.{default}")
    return Hover(start, start + len(token), text)


def _field_meant(op: Op, word: str, before: list[str]) -> Field | None:
    definition = op.form.definition
    if definition is None:
        return None
    present = [field for field in definition.fields.values() if field.name in op.form.attributes]
    brackets = [before[each.opener] for each in open_brackets(before)]
    if "{" in brackets:
        is_key = brackets in (["{"], ["<", "{"]) and before[-1] in ("{", ",")
        return next((field for field in present if is_key and field.name == word), None)
    announced = usage.fields_after(definition, word) or [field for field in present if field.name == word]
    # `none` and `index` are cases of some enums, and types after a colon.
    is_case = (field for field in present if ":" not in before and word in describe.enum_cases(op, field))
    return next((field for field in present if field in announced), None) or next(is_case, None)
