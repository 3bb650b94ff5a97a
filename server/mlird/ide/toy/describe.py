"""Words for Toy's names and types, shared by hover, completion, signature help, hints and the outline."""

from __future__ import annotations

from dataclasses import dataclass

from mlird.ide.markdown import escape
from mlird.text.buffer import Buffer
from mlird.toy.analysis import ToyAnalysis
from mlird.toy.model import Function, Op, Slot, Specialization, Variable
from mlird.toy.tree import Node
from mlird.toy.types import Type, spell

_MAX_COMMENT_LINES = 20


@dataclass(frozen=True, slots=True)
class Builtin:
    parameter: str
    documentation: str


BUILTINS = {
    "print": Builtin(
        "value", "Writes a tensor to standard output. It gives no value, so it must be a whole statement."
    ),
    "transpose": Builtin("value", "Reverses a tensor's dimensions: `<2, 3>` becomes `<3, 2>`."),
}


def parameter_labels(function: Function) -> list[str]:
    return [f"{each.struct.title} {each.name.text}" if each.struct else each.name.text for each in function.parameters]


def signature(function: Function) -> str:
    return f"{function.title}({', '.join(parameter_labels(function))})"


def declaration(slot: Slot) -> str:
    return f"{slot.struct.title if slot.struct else 'var'} {slot.name.text}"


def type_text(of: Type | None) -> str:
    return spell(of) if of else "?"


def argument_types(specialization: Specialization) -> str:
    return f"({', '.join(map(type_text, specialization.arguments))})"


def function_type(specialization: Specialization) -> str:
    result = type_text(specialization.result) if specialization.function.may_return_value else "()"
    return f"{argument_types(specialization)} -> {result}"


def settled_type(analysis: ToyAnalysis, function: Function, value: Op) -> Type | None:
    """The type on which all of the function's calls agree, or else what holds for any caller."""
    types = {specialization.types.get(value) for specialization in analysis.specializations(function)}
    return types.pop() if len(types) == 1 and None not in types else function.generic.types.get(value)


def variable_detail(analysis: ToyAnalysis, function: Function, variable: Variable) -> str:
    if variable.struct:
        return variable.struct.title
    found = settled_type(analysis, function, variable.value)
    return spell(found) if found else ""


def comment_above(buffer: Buffer, node: Node) -> str:
    """The comment lines right above a node that starts its line, as Markdown."""
    start = buffer.line_start(node.start)
    if buffer.slice(start, node.start).strip():
        return ""
    lines: list[str] = []
    number = buffer.line_of(start)
    for above in range(number - 1, max(-1, number - 1 - _MAX_COMMENT_LINES), -1):
        offset = buffer.line_offset(above)
        line = buffer.slice(offset, buffer.line_end(offset)).lstrip("\ufeff").strip()
        if not line.startswith("#"):
            break
        lines.append(escape(line.lstrip("#").strip()))
    return "\n".join(reversed(lines)).strip()
