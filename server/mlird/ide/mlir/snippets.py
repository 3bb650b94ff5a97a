"""Turns an op's forms into snippets, and fits a terminator's to what its parent gives."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlird.ide.mlir import describe, usage
from mlird.ide.mlir.usage import Usage
from mlird.ir.definitions import Arity, OpDef
from mlird.ir.registry import Registry
from mlird.ir.tree import Region
from mlird.ir.types import ShapedType, Type
from mlird.text.regex import regex

_OPS = "…"
_SPECIAL = regex(r"[$\\}]")
_BLANK_PARTS = regex(r"(?P<mode>[?=]?)(?P<sigil>[%^@]?)(?P<name>.*)")
_VALUES_AND_TYPES = regex(r"(?P<before>.*) `%\w+` : `types?`")
_MOST_CHOICES = 40
_ROOM_FOR_OPS = 100
"""Numbers left free after a body. VS Code gives the blanks of a snippet in it a tenth of a number each."""
_YIELDING = ("scf", "affine", "memref", "vector")
"""Dialects whose ops all take their results from their regions."""


def snippet(definition: OpDef, label: str, form: Usage, results: int, registry: Registry) -> str | None:
    """None if the label is all that can be written for certain."""
    if not form.text or not form.is_exact:
        return None
    text = form.for_results(results).replace(usage.BODY, f"{{\n\t`{_OPS}`\n}}")
    parts = usage.BLANK.split(text)
    stops: dict[str, int] = {}
    count = 0
    for index, part in enumerate(parts):
        if not index % 2:
            parts[index] = re.sub(r"[$\\]", r"\\\g<0>", part)
            continue
        mode, sigil, name = _BLANK_PARTS.fullmatch(part).groups()  # type: ignore[union-attr]
        if mode == "=":
            parts[index] = f"${{{stops[name]}}}"
        elif name == _OPS and parts[index + 1 :] == ["\n}"]:
            parts[index] = "$0"
        else:
            count = stops[name] = count + 1
            field = None if sigil else definition.fields.get(name)
            choices = usage.spelled_cases(field, registry) if field else []
            # The sigil stays outside, so that typing a name keeps it.
            parts[index] = f"${{{count}}}" if mode or name == _OPS else sigil + _stop(count, name, choices)
            count += _ROOM_FOR_OPS * (name == _OPS)
    return _escaped(label) + "".join(parts)


def _stop(number: int, name: str, choices: Sequence[str]) -> str:
    if 0 < len(choices) <= _MOST_CHOICES:
        return f"${{{number}|{','.join(choices)}|}}"
    return f"${{{number}:{_escaped(choices[0] if choices else name)}}}"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def usages_in(region: Region, definition: OpDef, results: int) -> list[Usage]:
    """The forms that fit in this region. A terminator such as `return` gets a blank for each value that it passes."""
    forms = usage.fitting(definition, results)
    if "Terminator" not in definition.traits or definition.successors or not forms:
        return forms
    types, general = passed_types(definition.name, region), _VALUES_AND_TYPES.fullmatch(forms[0].text)
    if general is None:
        return sorted(forms, key=lambda form: bool(form.text)) if types is not None and not types else forms
    bare = Usage(general["before"])
    if types is None:
        may_be_bare = definition.operands[-1].arity is not Arity.ONE and not region.op.form.result_counts
        return [bare, forms[0]] if may_be_bare else forms
    values = ", ".join("`%value`" for _ in types)
    spelled = ", ".join(each.text if each and "`" not in each.text else "`type`" for each in types)
    return [Usage(f"{bare.text} {values} : {spelled}") if types else bare]


def passed_types(terminator: str, region: Region) -> Sequence[Type | None] | None:
    """The types of the values that a terminator hands on from this region. None if even their number is unknown."""
    parent, form = region.op, region.op.form
    if signature := describe.function_type(parent):
        return signature.results
    if not form.certain or not (form.definition and form.definition.bundled):
        return None
    if parent.name == "scf.while" and terminator == "scf.yield":
        return form.operand_types
    if parent.name == "scf.reduce":
        return region.blocks[0].argument_types[:1] or None if region.blocks else None
    if terminator == "linalg.yield" and form.operand_bounds:
        return [_element(each) for each in form.operand_types[form.operand_bounds[-2] :]]
    if terminator == "tensor.yield":
        return [_element(each) for each in form.result_types]
    return form.result_types if form.definition.dialect in _YIELDING else None


def _element(shaped: Type | None) -> Type | None:
    return shaped.element if isinstance(shaped, ShapedType) else None
