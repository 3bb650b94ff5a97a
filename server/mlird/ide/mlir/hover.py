"""Shows what a value, block, symbol, alias, op or type is."""

from __future__ import annotations

from itertools import islice

from mlird.ide.markdown import code_block, inline_code, paragraphs, shorten, shorten_constants
from mlird.ide.mlir import describe
from mlird.ide.mlir.cursor import Name, Role, bare_parameters, declaration_of, definition_named, name_at, written_number
from mlird.ide.mlir.search import occurrences
from mlird.ide.mlir.type_hover import LONGEST_TYPE, builtin_type_hover, dialect_name_hover, type_facts
from mlird.ide.results import Hover
from mlird.ir.attributes import TypeAttr
from mlird.ir.definitions import ParametricDef
from mlird.ir.form import Kind, MarkKind
from mlird.ir.tree import Argument, Op, Value
from mlird.ir.types import Type
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.explanations import explain_attribute, explain_op, explain_type, explain_value
from mlird.sema.symbols import surely_defines_symbol, symbol_name

_MOST_ROWS = 12


def hover(analysis: MlirAnalysis, offset: int) -> Hover | None:
    name = name_at(analysis, offset)
    if name is None:
        return _beside_names(analysis, offset)
    text = _text(analysis, name)
    return Hover(name.start, name.end, text) if text else None


def _beside_names(analysis: MlirAnalysis, offset: int) -> Hover | None:
    # A first hover is mostly on a value, and should not wait for these.
    from mlird.ide.mlir import members, op_strings, resources
    from mlird.ide.mlir.attribute_hover import builtin_attribute_hover
    from mlird.ide.mlir.field_hover import field_hover

    return (
        members.hover(analysis, offset)
        or resources.hover(analysis, offset)
        or op_strings.hover(analysis, offset)
        or field_hover(analysis, offset)
        or builtin_attribute_hover(analysis, offset)
        or builtin_type_hover(analysis, offset)
    )


def _text(analysis: MlirAnalysis, name: Name) -> str | None:
    if name.role is Role.OP:
        # It brings the generic printer along, which no other hover needs.
        from mlird.ide.mlir.op_hover import op_hover

        return op_hover(analysis, name.op)
    if name.role is Role.DIALECT_NAME:
        declared = definition_named(analysis, name)
        return dialect_name_hover(analysis, name, declared if isinstance(declared, ParametricDef) else None)
    if isinstance(name.part, int) and name.part in (slots := bare_parameters(name.op)):
        return _bare_parameter(name, slots.index(name.part))
    if value := name.value:
        return _value(analysis, name, value)
    declaration = declaration_of(analysis, name)
    if declaration is None:
        return None
    return {Role.BLOCK: _block, Role.SYMBOL: _symbol, Role.ALIAS: _alias}[name.role](analysis, declaration)


def _value(analysis: MlirAnalysis, name: Name, value: Value) -> str:
    is_declaration = name.op is value.holder and name.part == value.slot
    shown = [value]
    if is_declaration and written_number(name) is None:
        shown = [Value(value.owner, value.slot, number) for number in range(min(value.count, _MOST_ROWS))]
    rows, guessed = [], False
    for each in shown:
        found, certain = describe.type_of(analysis, each)
        guessed = guessed or (found is not None and not certain)
        remark = "  // type unknown" if found is None else "" if certain else "  // a guess"
        rows.append(describe.spelled(each) + (f" : {shorten(found.text, LONGEST_TYPE)}" if found else "") + remark)
    buffer, holder = analysis.buffer, value.holder
    reason = "has a syntax error" if holder.form.broken else "has a syntax that mlird does not know"
    return paragraphs(
        code_block("\n".join(rows)),
        f"{_origin(analysis, value, len(shown) > 1)}, line {buffer.line_of(holder.span(value.slot)[0]) + 1}",
        None if is_declaration else code_block(describe.header(buffer, holder)),
        f"*The type is guessed, because {inline_code(holder.name)} {reason}.*" if guessed else None,
        _explained(analysis, shown[0]) if len(shown) == 1 else None,
    )


def _explained(analysis: MlirAnalysis, value: Value) -> str:
    tree, (found, certain) = analysis.tree_at(value.holder.offset), describe.type_of(analysis, value)
    return paragraphs(
        explain_type(found, analysis.registry) if certain else None,
        explain_value(value, tree, analysis.registry),
        explain_op(value.defining_op, tree) if value.defining_op else None,
    )


def _bare_parameter(name: Name, index: int) -> str | None:
    signature = describe.function_type(name.op)
    if signature is None or index >= len(signature.inputs):
        return None
    title = inline_code(shorten(f"@{symbol_name(name.op)}"))
    headline = code_block(f"{name.text} : {shorten(signature.inputs[index].text, LONGEST_TYPE)}")
    return paragraphs(headline, f"Argument {index} of {title}, which has no body")


def _origin(analysis: MlirAnalysis, value: Value, several: bool) -> str:
    holder, owner = value.holder, value.owner
    if isinstance(owner, Argument):
        symbol = symbol_name(holder)
        title = inline_code(shorten(f"@{symbol}" if symbol else holder.name))
        if (account := analysis.account_of(holder)) and (parameter := account.parameters.get(value.slot)):
            return f"Argument {parameter.position} of {title}"
        return f"Argument {value.index} of {title}" if owner.certain else f"Probably an argument of {title}"
    which = "Results" if several else f"Result {value.index}" if sum(holder.form.result_counts) > 1 else "Result"
    return f"{which} of {inline_code(shorten(holder.name))}" if holder.name else "Defined"


def _block(analysis: MlirAnalysis, declaration: Name) -> str:
    label, buffer = declaration.op, analysis.buffer
    assert label.block is not None
    branches = list(
        islice((each.op for each in occurrences(analysis, declaration) if each.part is not None), _MOST_ROWS + 1)
    )
    sources = [f"{_block_title(op)} (line {buffer.line_of(op.offset) + 1})" for op in dict.fromkeys(branches)]
    if sources:
        facts = f"Predecessors: {', '.join(sources[:_MOST_ROWS])}{', …' * (len(branches) > _MOST_ROWS)}"
    else:
        facts = "The entry block" if label.block is label.block.region.blocks[0] else "No predecessors"
    return paragraphs(code_block(describe.header(buffer, label)), facts)


def _block_title(op: Op) -> str:
    label = op.block.label if op.block else None
    return inline_code(label.name) if label else "the entry block"


def _symbol(analysis: MlirAnalysis, declaration: Name) -> str:
    op, buffer = declaration.op, analysis.buffer
    text, signature = describe.header(buffer, op), describe.function_type(op)
    hidden = signature and any(mark.kind is MarkKind.ALIAS for mark in op.form.marks) and signature.text not in text
    return paragraphs(
        code_block(text.removesuffix(" {…}")),
        code_block(shorten(signature.text, LONGEST_TYPE)) if signature and hidden else None,
        describe.comment_above(buffer, op),
        f"{'Defined' if surely_defines_symbol(op) else 'Probably defined'} on line {buffer.line_of(op.offset) + 1}",
    )


def _alias(analysis: MlirAnalysis, declaration: Name) -> str:
    op, buffer = declaration.op, analysis.buffer
    alias = analysis.tree_at(declaration.start).aliases.get(op.name)
    value = alias.value if alias and alias.op is op and op.form.kind is Kind.ALIAS and not op.form.broken else None
    text, expanded = describe.header(buffer, op), None
    if value is not None and value.text != op.name and any(sigil in text[1:] for sigil in "#!"):
        expanded = shorten(value.text, LONGEST_TYPE) if isinstance(value, Type) else shorten_constants(value.text, 600)
    subject = value.value if isinstance(value, TypeAttr) else value
    return paragraphs(
        code_block(text),
        f"Expands to:\n{code_block(expanded)}" if expanded and expanded not in text else None,
        type_facts(subject) if isinstance(subject, Type) else None,
        explain_type(subject, analysis.registry)
        if isinstance(subject, Type)
        else explain_attribute(subject, analysis.registry),
        describe.comment_above(buffer, op),
    )
