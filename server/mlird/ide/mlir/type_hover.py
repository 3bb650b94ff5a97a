"""The hover of a type, or of a dialect's attribute. The tree has no places for builtin types, so one is read anew."""

from __future__ import annotations

from mlird.ide.markdown import code_block, inline_code, paragraphs, shorten
from mlird.ide.mlir.cursor import Name
from mlird.ide.results import Hover
from mlird.ir import types
from mlird.ir.definitions import ParametricDef
from mlird.ir.types import Type
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.explanations import explain_attribute, explain_type
from mlird.skeleton.patterns import BARE_ID, NOT_CODE, SUFFIX_ID
from mlird.syntax.aliases import AliasScope
from mlird.syntax.dialect_parser import DialectParser
from mlird.syntax.scanner import ParseError, TooDeep, Unsupported
from mlird.syntax.shared import Shared
from mlird.text.plurals import byte_size, counted
from mlird.text.regex import regex

LONGEST_TYPE = 4_000

_REACH = 4_000
_MOST_ATTEMPTS = 12
_WORD = regex(rf"{NOT_CODE.pattern}|[%^#!@]{SUFFIX_ID}|[0-9]\w*+|(?P<word>{BARE_ID})")
_COMPOSITES = ("tensor", "memref", "vector", "complex", "tuple")
_SIGNEDNESS = {"": "Signless", "s": "Signed", "u": "Unsigned"}


def builtin_type_hover(analysis: MlirAnalysis, offset: int) -> Hover | None:
    """For the innermost builtin type that holds the cursor."""
    buffer = analysis.buffer
    base = max(buffer.line_start(offset), offset - _REACH)
    text, cursor = buffer.slice(base, offset + _REACH), offset - base
    starts = []
    for token in _WORD.finditer(text):
        if token.start() > cursor:
            break
        if cursor < token.end() and token[0][0] in '"/':
            return None
        if token["word"] and (token["word"] in _COMPOSITES or cursor < token.end()):
            starts.append(token.start())
    for start in starts[: -_MOST_ATTEMPTS - 1 : -1]:
        found = _read_type(analysis, text[start:], offset)
        if found and cursor < start + found[1]:
            headline = code_block(shorten(found[0].text, LONGEST_TYPE))
            markdown = paragraphs(headline, type_facts(found[0]), explain_type(found[0], analysis.registry))
            return Hover(base + start, base + start + found[1], markdown)
    return None


def dialect_name_hover(analysis: MlirAnalysis, name: Name, definition: ParametricDef | None) -> str:
    from mlird.ide.mlir import manual

    is_type = name.text[0] == "!"
    found = (
        _read_type(analysis, analysis.buffer.slice(name.start, name.start + _REACH), name.start) if is_type else None
    )
    headline = code_block(shorten(found[0].text if found else name.text, LONGEST_TYPE))
    if definition is None:
        return paragraphs(headline, f"mlird has no definition for this {'type' if is_type else 'attribute'}.")
    parts = map(manual.field_part, definition.parameters)
    rows = [f"- *parameter* {inline_code(part.label)}{f' — {part.admits}' * bool(part.admits)}" for part in parts]
    explained = explain_type(found[0], analysis.registry) if found else None
    explained = explained if is_type else _explained_attribute(analysis, name.start)
    return paragraphs(headline, manual.summary(definition), explained, "\n".join(rows), manual.description(definition))


def _explained_attribute(analysis: MlirAnalysis, start: int) -> str | None:
    try:
        found = type_reader(analysis, analysis.buffer.slice(start, start + _REACH), start).attribute()
    except (ParseError, Unsupported, TooDeep):
        return None
    return explain_attribute(found, analysis.registry)


def type_facts(subject: Type) -> str | None:
    if isinstance(subject, types.IntegerType):
        return f"{_SIGNEDNESS[subject.signedness]} integer of {counted(subject.width, 'bit')}"
    if isinstance(subject, types.FloatType):
        return f"Floating-point number of {subject.width} bits"
    if subject is types.INDEX:
        return "Integer of the target's word size, for sizes and subscripts"
    if not isinstance(subject, types.ShapedType):
        return None
    if subject.shape is None:
        return "Unranked"
    facts, count = [f"Rank {len(subject.shape)}"], subject.element_count
    if count is None:
        dynamic = subject.shape.count(types.DYNAMIC)
        facts.append(counted(dynamic, "dynamic size"))
    elif isinstance(subject, types.VectorType) and any(subject.scalable):
        facts.append("scalable")
    elif count < 2**64:
        facts.append(counted(count, "element"))
        element = subject.element
        if isinstance(element, types.IntegerType | types.FloatType) and element.width % 8 == 0:
            facts.append(byte_size(count * element.width // 8))
    return ", ".join(facts)


def type_reader(analysis: MlirAnalysis, text: str, offset: int) -> DialectParser:
    """Reads text as if it stood at `offset`, with the aliases above that."""
    tree = analysis.tree_at(offset)
    return DialectParser(text, Shared(analysis.registry, AliasScope(tree.aliases, offset - tree.start)))


def _read_type(analysis: MlirAnalysis, text: str, offset: int) -> tuple[Type, int] | None:
    """The type that the text starts with, and its length."""
    parser = type_reader(analysis, text, offset)
    try:
        return (parser.type(), parser.end) if parser.at_type() else None
    except (ParseError, Unsupported, TooDeep):
        return None
