"""The values and types of numbers, shapes and literals."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from mlird.toy.findings import ToyFinding, earlier_chapter, warning
from mlird.toy.tree import Node, Shape, StructLiteral, TensorLiteral, Token
from mlird.toy.types import TensorType, Type, spell, struct_type

_SIZE_LIMIT = 2.0**63


def number_value(number: Token) -> float:
    return float(_decimal_prefix(number))


def _decimal_prefix(number: Token) -> str:
    return ".".join(number.text.split(".", 2)[:2])


def literal_type(literal: Node, findings: list[ToyFinding]) -> Type | None:
    if not isinstance(literal, StructLiteral):
        shape = _literal_shape(literal, findings)
        return None if shape is None else TensorType(shape)
    members = [literal_type(element, findings) for element in literal.elements]
    known = tuple(member for member in members if member)
    return struct_type(known) if len(known) == len(members) else None


def _literal_shape(literal: Node, findings: list[ToyFinding]) -> tuple[int, ...] | None:
    if isinstance(literal, Token):
        _check_number(literal, findings)
        return ()
    assert isinstance(literal, TensorLiteral)
    shapes = [_literal_shape(element, findings) for element in literal.elements]
    usual, agreeing = Counter(shapes).most_common(1)[0]
    if usual is None or None in shapes:
        return None
    if agreeing == len(shapes):
        return (len(shapes), *usual)
    odd = next(index for index, shape in enumerate(shapes) if shape != usual)
    expected, found = spell(TensorType(usual)), spell(TensorType(shapes[odd]))
    message = f"the elements of a literal must have one shape: this is {found}, and another is {expected}"
    related = ((literal.elements[shapes.index(usual)], f"this element is {expected}"),)
    findings.append(ToyFinding(literal.elements[odd], "toy-ragged-literal", message, related=related))
    return None


def _check_number(number: Token, findings: list[ToyFinding]) -> None:
    if number.text.count(".") > 1:
        findings.append(warning(number, "toy-odd-number", f"toyc reads this number as {_decimal_prefix(number)}"))
    elif number.text[0] == ".":
        finding = earlier_chapter(number, "a number that starts with a dot")
        findings.append(replace(finding, suggestion=f"0{number.text}"))


def declared_type(shape: Shape, findings: list[ToyFinding]) -> TensorType | None:
    sizes = []
    for number in shape.sizes:
        value = number_value(number)
        if value >= _SIZE_LIMIT:
            findings.append(
                ToyFinding(number, "toy-size-too-large", "this size does not fit in a signed 64-bit integer")
            )
            return None
        sizes.append(int(value))
        if not value.is_integer():
            findings.append(warning(number, "toy-odd-number", f"toyc reads this size as {int(value)}"))
        elif not value:
            findings.append(warning(number, "toy-odd-number", "a size of 0 makes a tensor with no elements"))
        else:
            _check_number(number, findings)
    return TensorType(tuple(sizes))


def flattened(literal: Node) -> list[float]:
    values = []
    pending = [literal]
    while pending:
        node = pending.pop()
        if isinstance(node, TensorLiteral):
            pending += reversed(node.elements)
        elif isinstance(node, Token):
            values.append(number_value(node))
    return values
