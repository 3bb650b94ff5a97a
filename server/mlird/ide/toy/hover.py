"""Shows a value's inferred type, a function's specializations, a struct's members and what a builtin does."""

from __future__ import annotations

from mlird.ide.markdown import code_block, inline_code, paragraphs
from mlird.ide.results import Hover
from mlird.ide.toy import describe
from mlird.ide.toy.cursor import name_at, nodes_at, symbol_at
from mlird.toy import tree
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.model import Function, Member, Op, Struct, Variable
from mlird.toy.types import UNRANKED, spell

_MAX_ROWS = 12
_OPERATORS = {
    "+": "Adds two tensors of one shape, element by element.",
    "*": "Multiplies two tensors of one shape, element by element. It is not a matrix product.",
}


def hover(analysis: ToyAnalysis, offset: int) -> Hover | None:
    definition = analysis.definition_at(offset)
    function = definition if isinstance(definition, Function) else None
    path = nodes_at(analysis, offset)
    on_operator = bool(path) and isinstance(path[-1], tree.Token) and path[-1].text in _OPERATORS
    name = None if on_operator else name_at(analysis, offset)
    if name is None:
        return _expression(analysis, function, path) if function else None
    path = nodes_at(analysis, name.start)
    parent = next((node for node in reversed(path[:-1]) if not isinstance(node, tree.Group)), name)
    value = function.values.get(parent) if function else None
    found = symbol_at(analysis, offset)
    match found[1] if found else None:
        case Struct() as struct:
            text = _struct(analysis, struct)
        case Function() as callee:
            text = _function(analysis, callee, function, value)
        case Member() as member:
            text = _member(analysis, member, function, value)
        case Variable() as variable if function:
            text = _variable(analysis, function, variable)
        case _ if isinstance(parent, tree.Call) and parent.callee is name and name.text in describe.BUILTINS:
            text = _builtin(analysis, name.text, function, value)
        case _:
            return None
    return Hover(name.start, name.end, text)


def _expression(analysis: ToyAnalysis, function: Function, path: list[tree.Node]) -> Hover | None:
    node = next((each for each in reversed(path) if each in function.values), None)
    if node is None or not (types := _types(analysis, function, function.values[node])):
        return None
    meaning = _OPERATORS.get(node.operator.text) if isinstance(node, tree.Binary) else None
    return Hover(node.start, node.end, paragraphs(types, meaning))


def _variable(analysis: ToyAnalysis, function: Function, variable: Variable) -> str:
    role = f"{'Parameter' if variable.is_parameter else 'Variable'} of {inline_code(function.title)}"
    if variable.struct:
        role += f", a struct {inline_code(variable.struct.title)}"
    types = _types(analysis, function, variable.value, variable.name.text)
    comment = "" if variable.is_parameter else describe.comment_above(analysis.buffer, variable.declaration)
    return paragraphs(types or code_block(describe.declaration(variable), "toy"), role, comment)


def _member(analysis: ToyAnalysis, member: Member, function: Function | None, access: Op | None) -> str:
    types = _types(analysis, function, access, member.name.text) if function and access else None
    role = f"Member {member.position} of {inline_code(member.owner.title)}"
    comment = describe.comment_above(analysis.buffer, member.name.piece.node)
    return paragraphs(types or code_block(describe.declaration(member), "toy"), role, comment)


def _struct(analysis: ToyAnalysis, struct: Struct) -> str:
    members = _rows([f"  {describe.declaration(member)};" for member in struct.members.values()], "  #")
    return paragraphs(
        code_block(f"struct {struct.title} {{\n{members}\n}}", "toy"),
        describe.comment_above(analysis.buffer, struct.header),
        code_block(spell(struct.layout)) if struct.layout else None,
    )


def _function(analysis: ToyAnalysis, callee: Function, caller: Function | None, call: Op | None) -> str:
    used = analysis.specializations(callee)
    here = {each.callees.get(call) for each in analysis.specializations(caller)} if caller and call else set()
    mark_here = not here.issuperset(used)
    rows = [
        describe.function_type(each) + ("  // this call" if mark_here and each in here else "")
        for each in sorted(used, key=lambda each: each not in here)
    ]
    return paragraphs(
        code_block(f"def {describe.signature(callee)}", "toy"),
        describe.comment_above(analysis.buffer, callee.header),
        f"Used at {len(used)} sets of shapes:" if len(used) > 1 else None,
        code_block(_rows(rows, "//")) if callee.parameters or used[0].result else None,
    )


def _builtin(analysis: ToyAnalysis, name: str, function: Function | None, call: Op | None) -> str:
    builtin = describe.BUILTINS[name]
    types = _types(analysis, function, call) if function and call else None
    return paragraphs(code_block(f"{name}({builtin.parameter})", "toy"), builtin.documentation, types)


def _types(analysis: ToyAnalysis, function: Function, value: Op, name: str = "") -> str | None:
    """The value's type, and its type in each specialization where those differ."""
    settled = describe.settled_type(analysis, function, value)
    if settled is None:
        return None
    headline = code_block(f"{name} : {spell(settled)}" if name else spell(settled))
    used = analysis.specializations(function)
    if all(each.types.get(value) == settled for each in used):
        return paragraphs(headline, "Its shape depends on the caller." if settled == UNRANKED else None)
    types = [describe.type_text(each.types.get(value)) for each in used[: _MAX_ROWS + 1]]
    width = max(map(len, types))
    rows = [
        f"{text:{width}}  // in {function.title}{describe.argument_types(each)}"
        for text, each in zip(types, used, strict=False)
    ]
    return paragraphs(headline, "Its shape depends on the call:", code_block(_rows(rows, "//", len(used))))


def _rows(rows: list[str], comment_mark: str, total: int | None = None) -> str:
    hidden = (total or len(rows)) - _MAX_ROWS
    return "\n".join([*rows[:_MAX_ROWS], f"{comment_mark} and {hidden} more"] if hidden > 0 else rows)
