"""Completion items for what MLIR and its dialects define: types, attributes and keywords."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from mlird.ide.mlir import manual, usage
from mlird.ide.mlir.lookahead import Lookahead
from mlird.ide.mlir.place import text_around
from mlird.ide.results import CompletionItem, CompletionKind
from mlird.ir import formats
from mlird.ir.definitions import Field, OpDef, Spelling
from mlird.ir.registry import Registry
from mlird.ir.types import FLOAT_WIDTHS
from mlird.sema.analysis import MlirAnalysis
from mlird.skeleton.patterns import DOTTED_ID
from mlird.text.regex import regex

DIALECT = "dialect"
"""The detail of a dialect's item, which is only the start of a name."""

_DIALECT_NAME = regex(rf"[!#]{DOTTED_ID}")
_SHAPED_TYPE = regex(r"\b(?:tensor|memref|vector)<[\w?*\[\]]{1,60}>")
_SCALARS = ("index", "i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64")
_RARE_SCALARS = (*(f"{sign}i{bits}" for sign in "su" for bits in (8, 16, 32, 64)), *FLOAT_WIDTHS, "none")
_COMPOSITES = {
    "tensor": "tensor<${1:?}x${2:f32}>",
    "memref": "memref<${1:?}x${2:f32}>",
    "vector": "vector<${1:4}x${2:f32}>",
    "complex": "complex<${1:f32}>",
    "tuple": "tuple<$1>",
}
_ATTRIBUTES = {
    "true": None,
    "false": None,
    "unit": None,
    "dense": "dense<${1:0}> : ${2:type}",
    "array": "array<${1:i64}: $2>",
    "affine_map": "affine_map<(${1:d0}) -> (${2:d0})>",
    "affine_set": "affine_set<(${1:d0}) : (${2:d0 >= 0})>",
    "strided": "strided<[${1:1}]>",
}


def dialects(analysis: MlirAnalysis, sigil: str, rank: int) -> Iterator[CompletionItem]:
    return (
        CompletionItem(sigil + name, CompletionKind.MODULE, DIALECT, rank=rank) for name in analysis.registry.loaders
    )


def dialect_names(analysis: MlirAnalysis, typed: str, offset: int) -> Iterator[CompletionItem]:
    """After `!` or `#`, the dialects; after their dot, their types or attributes. Of unknown ones, those in use."""
    sigil, (name, dot, _) = typed[0], typed[1:].partition(".")
    kind = CompletionKind.CLASS if sigil == "!" else CompletionKind.CONSTANT
    for text in dict.fromkeys(_DIALECT_NAME.findall(text_around(analysis, offset))):
        if text[0] == sigil and text[1:].partition(".")[0] not in analysis.registry.loaders:
            yield CompletionItem(text, kind, "used nearby")
    if not dot:
        yield from dialects(analysis, sigil, rank=1)
    elif dialect := analysis.registry.dialect(name):
        for definition in (dialect.types if sigil == "!" else dialect.attributes).values():
            parameters = ", ".join(manual.field_part(each).label for each in definition.parameters)
            yield CompletionItem(
                sigil + definition.name, kind, parameters and f"<{parameters}>", manual.summary(definition)
            )


def types(analysis: MlirAnalysis, offset: int) -> Iterator[CompletionItem]:
    kind = CompletionKind.CLASS
    yield from (CompletionItem(name, kind) for name in _SCALARS)
    yield from (CompletionItem(name, kind, snippet=snippet) for name, snippet in _COMPOSITES.items())
    nearby = dict.fromkeys(_SHAPED_TYPE.findall(text_around(analysis, offset)))
    yield from (CompletionItem(text, kind, "used nearby") for text in nearby)
    yield from (CompletionItem(name, kind, rank=1) for name in _RARE_SCALARS if name not in _SCALARS)


def attribute_names(definition: OpDef, written: Sequence[str]) -> Iterator[CompletionItem]:
    for name, field in definition.fields.items():
        if name not in written:
            snippet = None if field.spelling is Spelling.UNIT else f"{name} = $0"
            admits = manual.field_part(field).admits
            yield CompletionItem(name, CompletionKind.PROPERTY, "", admits, snippet, int(field.optional))


def attribute_values(definition: OpDef | None, key: str) -> Iterator[CompletionItem]:
    """For `key = `, in a dictionary or in the op's own syntax."""
    if definition and (fields := usage.fields_after(definition, key)):
        yield from _cases(fields)
    elif definition and (field := definition.fields.get(key)) and field.enum and field.constraint.definition:
        for case in field.enum.cases:
            yield CompletionItem(f"#{field.constraint.definition}<{case}>", CompletionKind.ENUM_MEMBER, field.enum.name)
    yield from (CompletionItem(name, CompletionKind.KEYWORD, snippet=snippet) for name, snippet in _ATTRIBUTES.items())


def cases_in_quotes(registry: Registry, definition: OpDef, tokens: Sequence[str]) -> Iterator[CompletionItem]:
    """For `llvm.icmp "`, and for `iterator_types = ["`, whose strings are the cases of `#linalg.iterator_type`."""
    key = next((before for before, token in reversed(list(pairwise(tokens))) if token == "="), None)
    if key is None:
        return _cases(each for each in definition.fields.values() if each.spelling is Spelling.ENUM and not tokens)
    attribute = (
        registry.attribute(f"{definition.dialect}.{key.removesuffix('s')}") if key in definition.fields else None
    )
    return _cases(attribute.parameters if attribute and tokens[-1] in ("[", ",") else ())


def cases_in_angles(analysis: MlirAnalysis, definition: OpDef | None, head: str) -> Iterator[CompletionItem]:
    """For `#arith.fastmath<`, or `fastmath<` and `<` in an op's own syntax."""
    if head.startswith("#"):
        attribute = analysis.registry.attribute(head[1:])
        return _cases(attribute.parameters if attribute else ())
    if definition is None:
        return iter(())
    bracketed = [each for each in definition.fields.values() if each.spelling is Spelling.DIALECT_ATTRIBUTE]
    return _cases(usage.fields_after(definition, head) or bracketed)


def keywords(
    registry: Registry, definition: OpDef, tokens: Sequence[str], ahead: Lookahead
) -> Iterator[CompletionItem]:
    """The cases of the op's enums, and the words that its syntax has next, or else all that are not written yet."""
    bare = [each for each in definition.fields.values() if "<" not in "".join(usage.spelled_cases(each, registry))]
    announced = usage.fields_after(definition, next((token for token in reversed(tokens) if token not in "(="), ""))
    fields = announced or [each for each in bare if each.enum and each.enum.cases.keys().isdisjoint(tokens)]
    yield from _cases(each for each in fields if each.enum and ahead.takes(next(iter(each.enum.cases), "")))
    words = ahead.keywords
    if not ahead.is_known:
        words = [each.text for each in formats.flattened(definition.format or ()) if isinstance(each, formats.Literal)]
        words += [word for form in usage.usages(definition) for word in form.keywords]
        words = [word for word in words if word.isidentifier() and word not in tokens]
    yield from (CompletionItem(word, CompletionKind.KEYWORD, rank=1) for word in words)


def _cases(fields: Iterable[Field]) -> Iterator[CompletionItem]:
    cases = {case: field.enum.name for field in fields if field.enum for case in field.enum.cases}
    return (CompletionItem(case, CompletionKind.ENUM_MEMBER, enum) for case, enum in cases.items())
