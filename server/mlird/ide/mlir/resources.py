"""The name in `dense_resource<name>`: what it stands for, and where."""

from __future__ import annotations

from typing import NamedTuple

from mlird.ide.markdown import code_block, paragraphs, shorten
from mlird.ide.mlir.place import REACH, line_before, token_at
from mlird.ide.mlir.type_hover import type_facts, type_reader
from mlird.ide.results import Hover, Span
from mlird.ir.attributes import ElementsAttr
from mlird.ir.form import Kind
from mlird.sema.analysis import MlirAnalysis
from mlird.syntax.metadata import Resource, resources_at
from mlird.syntax.scanner import ParseError, Scanner, TooDeep, Unsupported
from mlird.text.plurals import byte_size
from mlird.text.regex import regex

_OPENING = regex(r"\bdense_resource[ \t]*+<[ \t]*+$")
_ALIGNMENT_BYTES = 4


class _Mention(NamedTuple):
    span: Span
    key: str
    constant: ElementsAttr


def hover(analysis: MlirAnalysis, offset: int) -> Hover | None:
    mention = _mention_at(analysis, offset)
    if mention is None:
        return None
    buffer, found = analysis.buffer, _resource(analysis, mention)
    if found:
        digits = found.end - found.value_start - len('"0x"')
        size = byte_size(max(digits // 2 - _ALIGNMENT_BYTES, 0))
        where = f"Its data, {size}, is on line {buffer.line_of(found.start) + 1}."
    else:
        where = "Its data is not in this file."
    headline = code_block(shorten(f"{buffer.slice(*mention.span)} : {mention.constant.type}", 400))
    return Hover(*mention.span, paragraphs(headline, type_facts(mention.constant.type), where))


def definition(analysis: MlirAnalysis, offset: int) -> Span | None:
    mention = _mention_at(analysis, offset)
    found = _resource(analysis, mention) if mention else None
    return Span(found.start, found.key_end) if found else None


def _mention_at(analysis: MlirAnalysis, offset: int) -> _Mention | None:
    token = token_at(analysis, offset)
    opening = _OPENING.search(line_before(analysis, token[0])) if token else None
    if token is None or opening is None:
        return None
    start = token[0] - len(opening[0])
    text = analysis.buffer.slice(start, start + REACH)
    try:
        name = Scanner(text[len(opening[0]) :])
        key, constant = name.keyword_or_string(), type_reader(analysis, text, start).attribute()
    except (ParseError, Unsupported, TooDeep):
        return None
    return _Mention(Span(token[0], token[0] + name.end), key, constant) if isinstance(constant, ElementsAttr) else None


def _resource(analysis: MlirAnalysis, mention: _Mention) -> Resource | None:
    """With offsets in the file."""
    blocks = analysis.tree_at(mention.span.start).root.regions[0].blocks
    for op in (op for block in blocks for op in block.ops if op.form.kind is Kind.METADATA):
        listed, _ = resources_at(analysis.buffer.slice(op.offset, op.offset + op.width), 0) or ([], 0)
        for each in listed:
            if (each.section, each.owner, each.key) == ("dialect_resources", "builtin", mention.key):
                return each.moved(op.offset)
    return None
