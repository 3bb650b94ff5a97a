"""One statement at a time: an op, a block label, an alias definition or the metadata section. Reading never fails."""

from __future__ import annotations

from mlird.ir import types
from mlird.ir.attributes import Attribute, LocationAttr, UnknownAttr
from mlird.ir.form import Kind
from mlird.ir.tree import Alias, Argument, Block, Op
from mlird.skeleton.patterns import ALIAS_NAME, STATEMENT_START, SUFFIX_ID, VALUE_NAME
from mlird.syntax.aliases import MAX_WEIGHT
from mlird.syntax.endings import expect_end, finish, record
from mlird.syntax.metadata import read_metadata
from mlird.syntax.op_body import read_op
from mlird.syntax.op_parser import OpParser
from mlird.syntax.pretty_locations import optional_pretty_location
from mlird.syntax.reader import read_unknown
from mlird.syntax.scanner import ParseError, Unsupported
from mlird.text.regex import regex

_LOCATION_NAME = regex(r"#loc[0-9]*+")
_REST_OF_LABEL = regex(rf"[^\n]*+(?:\n[ \t]*+%{SUFFIX_ID}[ \t]*+:[ \t]*+[^\d\s][^\n]*+)*+")
_METADATA_END = regex(r"#-\}|\Z")


def read_statement(p: OpParser) -> Op:
    """Reads at least one character."""
    if p.setting.indent < 0:
        if ALIAS_NAME.match(p.text, p.pos):
            return _alias_definition(p)
        if p.text.startswith("{-#", p.pos):
            return _metadata(p)
    return read_op(p)


def read_label(p: OpParser, block: Block) -> Op:
    """`^name(%argument : type, ...):`"""
    p.form.kind = Kind.LABEL
    form, start, depth = p.form, p.pos, p.depth
    try:
        form.name_end = len(form.names[p.block_name()])
        block.arguments = p.bracketed("(", p.typed_argument) if p.at("(") else []
        p.expect(":")
        form.certain = True
    except ParseError as error:
        record(p, error)
        p.depth, form.names, form.spots = depth, form.names[:1], form.spots[:1]
        end = _REST_OF_LABEL.match(p.text, start).end()  # type: ignore[union-attr]
        for match in VALUE_NAME.finditer(p.text, start, end):
            block.arguments.append(Argument(match[0], p.slot(match[0], match.start())))
            block.arguments[-1].certain = False
        p.advance(start + len(p.text[start:end].rstrip()))
    label = finish(p)
    for argument in block.arguments:
        argument.block, argument.holder = block, label
    return label


def read_stray_brace(p: OpParser) -> Op:
    p.form.kind = Kind.JUNK
    p.report(p.pos, p.pos + 1, "syntax", "this '}' closes nothing")
    p.form.broken = True
    p.advance(p.pos + 1)
    return finish(p)


def _alias_definition(p: OpParser) -> Op:
    """`#name = attribute` or `!name = type`"""
    form, start, depth = p.form, p.pos, p.depth
    name = p.take(ALIAS_NAME)[0]  # type: ignore[index]
    form.kind, form.name, form.name_end, name_end = Kind.ALIAS, name, len(name), p.end
    value: Attribute | types.Type | None = None
    weight_before = p.aliases.weight_used
    try:
        if "." in name:
            p.fail("the name of an alias can't hold a dot, which marks a dialect's own names", start)
        p.expect("=")
        if name[0] == "#" and p.text.startswith("loc(", p.pos) and not p.at_statement():
            value = LocationAttr(p.optional_location() or "")
        elif _LOCATION_NAME.fullmatch(name) and not p.at("loc") and (pretty := optional_pretty_location(p)):
            value = LocationAttr(pretty)
        else:
            value = p.attribute() if name[0] == "#" else p.type()
        if p.column() < 0 and p.peek() and not STATEMENT_START.match(p.text, p.pos):
            expect_end(p)
    except (ParseError, Unsupported) as error:
        p.marks.clear()
        if isinstance(error, ParseError):
            record(p, error)
        p.depth, value = depth, None
        p.advance(name_end)
        regions = read_unknown(p)
    else:
        regions = []
    weight = p.aliases.weight_used - weight_before + p.end - start
    if value is None or weight > MAX_WEIGHT:
        value = UnknownAttr(name) if name[0] == "#" else types.unknown(name)
    op = finish(p, regions)
    p.aliases.define(name, Alias(op, value, min(weight, MAX_WEIGHT)))
    return op


def _metadata(p: OpParser) -> Op:
    """`{-# key: { key: value, ... }, ... #-}`"""
    p.form.kind, depth = Kind.METADATA, p.depth
    p.advance(p.pos + 3)
    try:
        read_metadata(p)
    except ParseError as error:
        p.depth = depth
        p.advance(_METADATA_END.search(p.text, p.end).end())  # type: ignore[union-attr]
        record(p, error)
    return finish(p)
