"""The forms in which an op is written, with a blank for each thing to fill in: ``memref.dim `%source`, ...``.

`dialects/usages.toml` explains the notation.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mlird.ide.mlir import manual
from mlird.ir import formats
from mlird.ir.definitions import Arity, Field, OpDef, Spelling
from mlird.ir.registry import Registry
from mlird.text.regex import regex

BLANK = regex(r"`([^`]*)`")
BODY = "{\n}"
MOST_RESULTS = 16
"""A form is repeated for no more results than these."""

_STRUCTURED = " ins(`%inputs` : `types`) outs(`%output` : `type`)"
_GLUED_TO_PREVIOUS = frozenset(",)]>")
_OPENERS = frozenset("([<")
_FOR_EACH_RESULT = regex("«(.*?)»")
_TYPE_BLANK = regex(r"`\??\w*types?`")
_REGION = regex(r"\{\n(?:.*\n)*?\}")
_SHARED_DIRECTIVES = {
    "AsyncDependencies": (),
    "ImageOperands": (),
    "SemiFunctionType": ("(", "`type`", ")", "->", "`result_type`"),
}


@dataclass(frozen=True, slots=True)
class Usage:
    text: str
    """What follows the op's name."""
    needs_results: bool = False
    is_exact: bool = True
    """False if a part that only the op's C++ knows is merely hinted at."""

    @property
    def keywords(self) -> list[str]:
        return re.findall(r"(?<![!#.\w])[A-Za-z_]\w*+(?!\.)", BLANK.sub(" ", self.on_one_line()))

    def for_results(self, count: int) -> str:
        """The text with each «part» once for each result. Blanks get numbers, so that a repeat finds its own."""

        def repeated(part: re.Match[str]) -> str:
            numbers = map(str, range(count)) if count > 1 else [""]
            return ", ".join(BLANK.sub(rf"`\g<1>{number}`", part[1]) for number in numbers)

        # A function type has no brackets around a single result.
        text = self.text.replace("(«`result_type`»)", "`result_type`") if count <= 1 else self.text
        return _FOR_EACH_RESULT.sub(repeated, text)

    def on_one_line(self, results: int = 1) -> str:
        """With plain blanks, and without what its regions hold."""
        return re.sub(r"`[?=]([^`]*)`", r"`\1`", _REGION.sub("{…}", self.for_results(results))).replace("\n", " ")

    def shown(self, results: int = 1) -> str:
        return self.on_one_line(results).replace("`", "")


def usages(definition: OpDef) -> list[Usage]:
    """The usual one first. None at all if only the op's C++ knows."""
    written = manual.written_usages(definition)
    if not written and definition.format is not None:
        plain, with_results = (_from_format(definition, definition.format, each) for each in (False, True))
        return [plain] if plain.text == with_results.text else [plain, with_results]
    if not written and definition.bundled and "LinalgOp" in definition.traits:
        written = [_STRUCTURED, f"={_STRUCTURED} -> `=type`"]
    return [Usage(text.removeprefix("="), text.startswith("=")) for text in written]


def fitting(definition: OpDef, results: int) -> list[Usage]:
    """Those that can follow the names of so many results."""
    found = usages(definition)
    return [each for each in found if each.needs_results == bool(results)] or found


def spelled_cases(field: Field, registry: Registry) -> list[str]:
    """An enum's cases as an op's own syntax writes them: `slt`, or `<add>` if its attribute has those brackets."""
    if field.enum is None or field.spelling is Spelling.ENUM:
        return list(field.enum.cases) if field.enum else []
    attribute = registry.attribute(field.constraint.definition or "")
    match attribute.format if attribute and field.spelling is Spelling.DIALECT_ATTRIBUTE else None:
        case [formats.Variable()]:
            return list(field.enum.cases)
        case [formats.Literal(text="<"), formats.Variable(), formats.Literal(text=">")]:
            return [f"<{case}>" for case in field.enum.cases]
    return []


def fields_after(definition: OpDef, word: str) -> list[Field]:
    """The attributes that the op's format puts right after a keyword."""
    elements = [
        each
        for each in formats.flattened(definition.format or ())
        if isinstance(each, formats.Variable) or (isinstance(each, formats.Literal) and each.text.isidentifier())
    ]
    names = [formats.argument_name(then) for first, then in pairwise(elements) if first == formats.Literal(word)]
    return [definition.fields[name] for name in names if name in definition.fields]


def _from_format(definition: OpDef, elements: Sequence[formats.Element], with_results: bool) -> Usage:
    """The shortest form that the format allows."""
    writer = _Writer(definition, with_results)
    text = ""
    for word in filter(None, writer.words(elements)):
        subscripts = word in _OPENERS and text[-1:] not in (",", ":", "=", ">")
        glued = word in _GLUED_TO_PREVIOUS or subscripts or text[-1:] in _OPENERS
        text += word if glued else f" {word}"
    if len(types := _TYPE_BLANK.findall(text)) == 1 and types[0].endswith("_type`") and "->" not in text:
        text = text.replace(types[0], "`type`") if types[0].strip("`") not in definition.fields else text
    return Usage(text, with_results, writer.is_exact)


class _Writer:
    def __init__(self, definition: OpDef, with_results: bool) -> None:
        self.definition = definition
        self.with_results = with_results
        self.is_exact = True
        self._operands_written: set[str] = set()

    def words(self, elements: Sequence[formats.Element]) -> Iterator[str]:
        for element in elements:
            match element:
                case formats.Literal(text=text) if text:
                    yield text
                case formats.Variable(name=name):
                    yield from self._variable(name)
                case formats.OptionalGroup():
                    yield from self.words(element.present if self._is_wanted(element) else element.absent)
                case formats.Directive(name="type", arguments=(argument,)):
                    yield self._types(argument) or "`types`"
                case formats.Directive(name="functional-type", arguments=(inputs, results)):
                    yield from self._function_type(inputs, results)
                case formats.Directive(name="qualified", arguments=arguments):
                    yield from self.words(arguments)
                case formats.Directive(name="attr-dict" | "attr-dict-with-keyword" | "prop-dict"):
                    yield from self._dictionary(element.name)
                case formats.Directive(name="operands"):
                    self._operands_written.update([formats.ALL_OPERANDS, *(g.name for g in self.definition.operands)])
                    names = self._names(element)
                    yield "`%operands`" if names is None else ", ".join(f"`%{name}`" for name in names)
                case formats.Directive(name="regions"):
                    yield BODY
                case formats.Directive(name="successors"):
                    yield "`^successors`"
                case formats.Custom():
                    yield from self._custom(element)

    def _is_wanted(self, group: formats.OptionalGroup) -> bool:
        anchor = formats.argument_name(group.anchor)
        if anchor == formats.ALL_RESULTS or any(each.name == anchor for each in self.definition.results):
            return self.with_results
        if anchor in self._operands_written:
            return True
        # Without its values, `func.return` or `scf.yield` would have nothing to fill in.
        return [each.name for each in self.definition.operands] == [anchor] and group.present[0] == group.anchor

    def _names(self, element: formats.Element) -> list[str] | None:
        """Of the operands or results that the element stands for. None if their number varies."""
        name, operands, results = formats.argument_name(element), self.definition.operands, self.definition.results
        named = [each for each in (*operands, *results) if each.name == name]
        groups = {formats.ALL_OPERANDS: operands, formats.ALL_RESULTS: results}.get(name, named)
        is_fixed = all(each.arity is Arity.ONE for each in groups)
        return [manual.group_part(each).name for each in groups] if is_fixed else None

    def _types(self, element: formats.Element) -> str:
        """A blank for each type, if their number is fixed. One that is named as an attribute would get its cases."""
        blanks = [f"{name}_type" for name in self._names(element) or ()]
        return ", ".join("`type`" if each in self.definition.fields else f"`{each}`" for each in blanks)

    def _function_type(self, inputs: formats.Element, results: formats.Element) -> Iterator[str]:
        yield "(" + ("`types`" if self._names(inputs) is None else self._types(inputs)) + ")"
        yield "->"
        names = self._names(results)
        if names is None:
            yield "(«`result_type`»)" if self.with_results else "(`?result_types`)"
        else:
            yield self._types(results) if len(names) == 1 else f"({self._types(results)})"

    def _dictionary(self, directive: str) -> Iterator[str]:
        """The attributes that the op needs, and that the format has no other place for."""
        elements = list(formats.flattened(self.definition.format or ()))
        placed = {each.name for each in elements if isinstance(each, formats.Variable)}
        needed = [field for name, field in self.definition.fields.items() if not field.optional and name not in placed]
        has_properties = formats.Directive("prop-dict") in elements
        if needed and has_properties == (directive == "prop-dict"):
            entries = "{" + ", ".join(f"{field.name} = {_entry(field)}" for field in needed) + "}"
            yield {"prop-dict": f"<{entries}>", "attr-dict-with-keyword": f"attributes {entries}"}.get(
                directive, entries
            )

    def _custom(self, element: formats.Custom) -> Iterator[str]:
        first = next(self.words(element.arguments[:1]), "")
        if element.name == "DynamicIndexList" and first:
            # Its entries may be numbers as well as values.
            self.is_exact &= formats.Literal("") not in element.arguments
            opener, closer = "()" if formats.Literal("Paren") in element.arguments else "[]"
            yield from (opener, f"`{formats.argument_name(element.arguments[0]).removeprefix('dynamic_')}`", closer)
        elif element.name in _SHARED_DIRECTIVES:
            yield from _SHARED_DIRECTIVES[element.name]
        else:
            self.is_exact = False
            yield from filter(None, [first])

    def _variable(self, name: str) -> Iterator[str]:
        definition = self.definition
        if field := definition.fields.get(name):
            yield from [] if field.spelling is Spelling.UNIT else [_value(field)]
        elif any(region.name == name for region in definition.regions):
            yield BODY
        elif any(each.name == name for each in definition.successors):
            yield f"`^{name}`"
        else:
            self._operands_written.add(name)
            # Most shapes have no dynamic sizes.
            yield f"`?%{name}`" if name.startswith("dynamic") or name == "sizes" else f"`%{name}`"


def _value(field: Field) -> str:
    """The blank for an attribute, inside the brackets or quotes that every value of it has."""
    if field.spelling is Spelling.SYMBOL_NAME or "SymbolRef" in field.storage:
        return f"`@{field.name}`"
    if field.spelling is Spelling.DENSE_ARRAY or field.storage == "Array":
        return f"[`{field.name}`]"
    return f'"`{field.name}`"' if field.storage == "String" and not field.enum else f"`{field.name}`"


def _entry(field: Field) -> str:
    """The same in a dictionary, where nothing is implied: an enum has no keywords there, and a number its type."""
    if field.spelling is Spelling.SYMBOL_NAME:
        return f'"`{field.name}`"'
    if field.spelling is Spelling.DENSE_ARRAY:
        return f"array<{field.value_type.text if field.value_type else 'i64'}: `{field.name}`>"
    if field.enum and field.constraint.definition:
        return f"`#{field.constraint.definition}<{next(iter(field.enum.cases), '')}>`"
    if field.storage in ("Integer", "Float") and field.value_type and field.value_type.text not in ("i1", "i64", "f64"):
        return f"`0` : {field.value_type.text}" if field.enum else f"`{field.name}` : {field.value_type.text}"
    return "`0`" if field.enum else _value(field)
