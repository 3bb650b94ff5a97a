"""Finds the mistakes in an assembly format that `mlir-tblgen` refuses, in whichever version."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from mlird.ods.classes import all_traits, trait_names
from mlird.ods.operations import declared_in
from mlird.ods.records import Record
from mlird.text.regex import regex
from mlird.text.spelling import nearest

_Node = Tree[Any]
_LITERAL = regex(r"`(?:.?|\\n|->|\.\.\.|[A-Za-z_][\w$.]*)`")
_WORD = regex(r"[A-Za-z_][\w-]*")
_DIRECTIVES = (
    "attr-dict", "attr-dict-with-keyword", "custom", "functional-type", "oilist", "operands", "params", "prop-dict",
    "qualified", "ref", "regions", "results", "struct", "successors", "type",
)  # fmt: skip
_TYPE_TRAITS = frozenset(
    {"InferTypeOpInterface", "SameOperandsAndResultType", "SameTypeOperands", "FirstAttrDerivedResultType"}
)


class FormatMistake(Exception):
    def __init__(self, message: str, offset: int = 0) -> None:
        self.message = message
        self.offset = offset
        """In the format's text."""


class _Kind(Enum):
    """The values are the directives that stand for all of a kind."""

    OPERAND = "operands"
    RESULT = "results"
    REGION = "regions"
    SUCCESSOR = "successors"
    PARAMETER = "params"
    ATTRIBUTE = ""


def format_mistake(record: Record) -> FormatMistake | None:
    """The first one in the format of an op, a type or an attribute."""
    text = record.text("assemblyFormat")
    try:
        if text and (tree := _parse(text)):
            _Checker(record).check(tree)
    except FormatMistake as mistake:
        return mistake
    return None


@cache
def _parser() -> Lark:
    return Lark.open_from_package("mlird.ods", "format.lark", parser="lalr", propagate_positions=True)


def _parse(text: str) -> _Node | None:
    """None if it has what may be a directive of a later version."""
    try:
        return _parser().parse(text)
    except UnexpectedCharacters as error:
        offset = error.pos_in_stream or 0
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise FormatMistake("the format ends too early", len(text)) from None
        offset = error.token.start_pos or 0
    word = next((each for each in _WORD.finditer(text) if each.start() <= offset < each.end()), None)
    if word and word[0] not in _DIRECTIVES:
        if guess := nearest(word[0], _DIRECTIVES):
            raise FormatMistake(f"there is no directive '{word[0]}'; did you mean '{guess}'?", word.start())
        if "-" in word[0] or text[word.end() :].startswith(("(", "<")):
            return None
        raise FormatMistake(f"a keyword stands in backticks, and a variable after '$': '{word[0]}'", word.start())
    if text[offset] == "`":
        raise FormatMistake("this backtick is not closed, or a literal can't stand here", offset)
    found = word[0] if word else text[offset]
    hint = f"; to read it from the IR, write `{found}`" if found in ":,=<>[]{}*+-" else ""
    raise FormatMistake(f"'{found}' can't stand here in a format{hint}", offset)


class _Checker:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._declared = dict(_variables(record))
        self._bound: set[str] = set()
        self._typed: set[str] = set()

    def check(self, tree: _Node) -> None:
        self._sequence(tree.children[0])
        for name, (kind, declared) in self._declared.items():
            is_implied = kind in (_Kind.ATTRIBUTE, _Kind.RESULT) or (declared and _is_implied_parameter(declared))
            if name not in self._bound and not is_implied:
                raise FormatMistake(f"the format lacks the {_described(kind, name)}")
        if self._record.is_a("Op"):
            if "attr-dict" not in self._bound:
                raise FormatMistake("the format lacks 'attr-dict'")
            self._check_types()

    def _check_types(self) -> None:
        traits = all_traits(self._record)
        if not _TYPE_TRAITS.isdisjoint(trait_names(traits)):
            return
        related = {name for trait in traits for name in _related_by(trait)}
        for name, (kind, declared) in self._declared.items():
            needs_type = kind in (_Kind.OPERAND, _Kind.RESULT) and name not in self._typed and name not in related
            if needs_type and declared and not _is_buildable(declared):
                spelled = kind.value if "#" in name else f"${name}"
                raise FormatMistake(f"nothing gives the type of the {_described(kind, name)}; add 'type({spelled})'")

    def _sequence(self, sequence: _Node, *, in_group: bool = False) -> None:
        previous = None
        for node in sequence.children:
            if node.data == "anchor":
                if not in_group:
                    raise FormatMistake("'^' marks the anchor of an optional group, '(...)?'", node.meta.end_pos - 1)
                node = node.children[0]
            self._element(node)
            if previous is not None:
                self._check_neighbours(previous, node)
            previous = node

    def _check_neighbours(self, first: _Node, then: _Node) -> None:
        kind, declared = (
            self._declared.get(_head(first)[1:], (None, None)) if first.data == "variable" else (None, None)
        )
        if kind is _Kind.ATTRIBUTE and declared and _head(then) == "`:`" and _takes_any_type(declared):
            message = f"'{_head(first)}' would read this ':' as the start of its own type"
            raise FormatMistake(message, then.meta.start_pos)

    def _element(self, node: _Node) -> None:
        head, start = _head(node), node.meta.start_pos
        if node.data == "literal" and not _LITERAL.fullmatch(head):
            raise FormatMistake(f"a literal holds one keyword or one sign, and {head} does not", start)
        if node.data == "optional":
            self._group(node)
        elif node.data == "clauses":
            for clause in node.children:
                self._sequence(clause)
        elif head in ("type", "functional-type"):
            for argument in _arguments(node):
                self._type_of(argument)
        elif head.startswith("attr-dict"):
            self._add(self._bound, ["attr-dict"], "", start)
        elif head == "ref":
            for variable in node.find_data("variable"):
                self._names(variable)
        elif node.data == "custom" or head in ("qualified", "struct"):
            for argument in _arguments(node):
                self._element(argument)
        elif names := self._names(node):
            if self._declared[names[0]][0] is _Kind.RESULT:
                raise FormatMistake(f"a format can only read a result's type: write 'type({head})'", start)
            self._add(self._bound, names, "$", start)

    def _type_of(self, node: _Node) -> None:
        names, start = self._names(node), node.meta.start_pos
        if names and self._declared[names[0]][0] not in (_Kind.OPERAND, _Kind.RESULT):
            raise FormatMistake(f"'type' takes an operand or a result, and '{_head(node)}' is neither", start)
        self._add(self._typed, names, "type of $", start)

    def _group(self, group: _Node) -> None:
        branches = [branch for branch in group.children if branch is not None]
        anchors = [node for branch in branches for node in branch.children if node.data == "anchor"]
        for branch in branches:
            self._sequence(branch, in_group=True)
        if not anchors:
            message = "an optional group needs an anchor: put '^' after the part whose presence decides"
            raise FormatMistake(message, group.meta.start_pos)
        if len(anchors) > 1:
            raise FormatMistake("an optional group has only one anchor", anchors[1].meta.end_pos - 1)
        anchor = anchors[0].children[0]
        if anchor.data == "literal":
            raise FormatMistake("a literal can't be an anchor: put '^' after a variable", anchor.meta.start_pos)
        for variable in (node for branch in branches for node in branch.children):
            self._check_optional(anchor if variable is anchors[0] else variable, is_anchor=variable is anchors[0])

    def _check_optional(self, node: _Node, *, is_anchor: bool) -> None:
        if node.data != "variable":
            return
        kind, declared = self._declared[_head(node)[1:]]
        if kind is _Kind.OPERAND:
            is_needed = declared is not None and not declared.is_a("Variadic", "Optional")
        else:
            is_attribute = is_anchor and declared is not None and declared.is_a("Attr")
            is_needed = is_attribute and not (
                declared and (declared.number("isOptional") or declared.text("defaultValue"))
            )
        if is_needed:
            role = "anchor" if is_anchor else "stand in"
            message = f"'{_head(node)}' is not declared optional, so it can't {role} an optional group"
            raise FormatMistake(message, node.meta.start_pos)

    def _names(self, node: _Node) -> list[str]:
        """Those that a variable, or a directive such as `operands`, stands for."""
        head = _head(node)
        if node.data != "variable":
            return [name for name, (kind, _) in self._declared.items() if head and kind.value == head]
        if head[1:] not in self._declared:
            named = [f"${name}" for name in self._declared if "#" not in name]
            guess = nearest(head, named)
            hint = f"did you mean '{guess}'?" if guess else f"there are {', '.join(named) or 'no variables'}"
            raise FormatMistake(f"'{head}' is not declared; {hint}", node.meta.start_pos)
        return [head[1:]]

    def _add(self, seen: set[str], names: Iterable[str], prefix: str, start: int) -> None:
        for name in names:
            if name in seen:
                raise FormatMistake(f"the format reads the {prefix}{name} twice".replace("the $", "$"), start)
            seen.add(name)


def _variables(record: Record) -> Iterable[tuple[str, tuple[_Kind, Record | None]]]:
    if not record.is_a("Op"):
        for parameter, name in record.arguments("parameters"):
            yield name, (_Kind.PARAMETER, parameter if isinstance(parameter, Record) else None)
        return
    for declared, name in declared_in(record, "arguments", "operand"):
        yield name, (_Kind.OPERAND if declared.is_a("TypeConstraint") else _Kind.ATTRIBUTE, declared)
    for kind in (_Kind.RESULT, _Kind.REGION, _Kind.SUCCESSOR):
        yield from ((name, (kind, declared)) for declared, name in declared_in(record, kind.value, kind.name.lower()))


def _described(kind: _Kind, name: str) -> str:
    return f"{kind.name.lower()} " + ("without a name" if "#" in name else f"'${name}'")


def _head(node: _Node) -> str:
    """The text of a literal or a variable, or the name of a directive."""
    first = node.children[0]
    return str(first) if isinstance(first, Token) and node.data != "custom" else ""


def _arguments(node: _Node) -> list[_Node]:
    arguments: list[_Node] = node.children[-1].children
    return [each.children[0] if each.data == "anchor" else each for each in arguments]


def _is_implied_parameter(declared: Record) -> bool:
    return declared.is_a("AttributeSelfTypeParameter") or bool(declared.text("defaultValue"))


def _is_buildable(constraint: Record) -> bool:
    base = constraint.record("baseType")
    return bool(constraint.text("builderCall")) or (base is not None and _is_buildable(base))


def _related_by(trait: Record) -> list[str]:
    """The values whose types a trait may derive from others."""
    return [*trait.texts("values"), trait.text("rhs"), trait.text("elements")] if trait.is_a("PredTrait") else []


def _takes_any_type(attribute: Record) -> bool:
    is_any = attribute.is_a("Attr") and attribute.text("storageType") in ("", "::mlir::Attribute")
    return is_any and attribute.record("valueType") is None
