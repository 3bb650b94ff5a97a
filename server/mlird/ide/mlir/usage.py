"""An op's shortest spelling, as a template with a blank for each thing to fill in: ``memref.dim `%source`, ...``."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mlird.ide.mlir import manual
from mlird.ir import formats
from mlird.ir.definitions import Arity, Field, OpDef, Spelling
from mlird.ir.registry import Registry

BLANK = re.compile(r"`([^`]*)`")

_BODY = "{\n}"
_STRUCTURED = " ins(`%inputs` : `types`) outs(`%outputs` : `types`)"
_GLUED_TO_PREVIOUS = frozenset(",)]>")
_OPENERS = frozenset("([<")
_SNIPPET_SPECIAL = re.compile(r"[$\\}]")
_MOST_CHOICES = 40


def template(definition: OpDef) -> str | None:
    """What follows the op's name. None if only its C++ knows."""
    if written := manual.written_usage(definition):
        return written
    if definition.format is None:
        return _STRUCTURED if "LinalgOp" in definition.traits and definition.bundled else None
    text = ""
    for word in _words(definition, definition.format):
        subscripts = word in _OPENERS and text[-1:] not in (",", ":", "=", ">")
        glued = word in _GLUED_TO_PREVIOUS or subscripts or text[-1:] in _OPENERS
        text += word if glued else f" {word}"
    return text


def usage(definition: OpDef) -> str | None:
    """The spelling on one line, to be read."""
    found = template(definition)
    return None if found is None else definition.name + on_one_line(found).replace("`", "")


def on_one_line(text: str) -> str:
    return re.sub(r"\{\n.*?\}", "{…}", text, flags=re.DOTALL)


def snippet(definition: OpDef, name: str, registry: Registry) -> str | None:
    text = template(definition)
    if text is None:
        return None
    parts = BLANK.split(text)
    for index, part in enumerate(parts):
        field = definition.fields.get(part) if index % 2 else None
        if field and 0 < len(choices := spelled_cases(field, registry)) <= _MOST_CHOICES:
            parts[index] = f"${{{index // 2 + 1}|{','.join(choices)}|}}"
        elif index % 2:
            parts[index] = f"${{{index // 2 + 1}:{_escaped(part)}}}"
        else:
            parts[index] = part.replace("$", r"\$")
    return _escaped(name) + "".join(parts).replace(_BODY, "{\n\t$0\n}", 1)


def spelled_cases(field: Field, registry: Registry) -> list[str]:
    """An enum's cases as an op's own syntax writes them: `slt`, or `<add>` if its attribute has those brackets."""
    if field.enum is None or field.spelling is Spelling.ENUM:
        return list(field.enum.cases) if field.enum else []
    attribute = registry.attribute(field.constraint.definition or "")
    match attribute.format if attribute and field.spelling is Spelling.DIALECT_ATTRIBUTE else None:
        case [formats.Variable()]:
            return list(field.enum.cases)
        case [formats.Literal("<"), formats.Variable(), formats.Literal(">")]:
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


def _escaped(text: str) -> str:
    return _SNIPPET_SPECIAL.sub(r"\\\g<0>", text)


def _words(definition: OpDef, elements: Sequence[formats.Element]) -> Iterator[str]:
    for element in elements:
        match element:
            case formats.Literal(text) if text:
                yield text
            case formats.Variable(name):
                yield from _variable(definition, name)
            case formats.OptionalGroup():
                # Without its values, `func.return` or `scf.yield` would have nothing to fill in.
                anchor = formats.argument_name(element.anchor)
                is_all = [each.name for each in definition.operands] == [anchor] and element.present[
                    0
                ] == element.anchor
                yield from _words(definition, element.present if is_all else element.absent)
            case formats.Directive("type", (argument,)):
                name = formats.argument_name(argument)
                group = next((each for each in (*definition.operands, *definition.results) if each.name == name), None)
                yield "`type`" if group and group.arity is Arity.ONE else "`types`"
            case formats.Directive("functional-type"):
                yield from ("(", "`types`", ")", "->", "`result_type`")
            case formats.Directive("qualified", arguments):
                yield from _words(definition, arguments)
            case formats.Directive("operands"):
                yield "`%operands`"
            case formats.Directive("regions"):
                yield _BODY
            case formats.Directive("successors"):
                yield "`^successors`"
            case formats.Custom(name, arguments) if arguments and name != "AsyncDependencies":
                first = next(_words(definition, arguments[:1]), "")
                yield from ("[", first, "]") if name == "DynamicIndexList" else filter(None, [first])


def _variable(definition: OpDef, name: str) -> Iterator[str]:
    field = definition.fields.get(name)
    if field is not None:
        is_symbol = field.spelling is Spelling.SYMBOL_NAME or "SymbolRef" in field.storage
        if field.spelling is not Spelling.UNIT:
            yield f"`@{name}`" if is_symbol else f"`{name}`"
    elif any(region.name == name for region in definition.regions):
        yield _BODY
    else:
        yield f"`^{name}`" if any(each.name == name for each in definition.successors) else f"`%{name}`"
