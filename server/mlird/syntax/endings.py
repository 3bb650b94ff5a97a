"""Where a statement ends, and the op that is made of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mlird.ir.tree import Op, Region
from mlird.skeleton.patterns import LABEL_START, STATEMENT_START
from mlird.syntax.op_parser import OpParser
from mlird.syntax.scanner import ParseError, Scanner, shown
from mlird.text.regex import regex

_MAY_START_STATEMENT = regex(r'[%^"}A-Za-z_#!]|\{-#|\Z')


def expect_end(p: OpParser) -> None:
    """Blames this op, rather than a new one, for text after it that no statement starts with."""
    text, pos, column = p.text, p.pos, p.column()
    definition = p.form.definition
    if definition and definition.regions and not p.regions_read and at_body_without_brace(p):
        p.expected("'{'")
    if 0 <= column <= p.indent or not p.peek() or p.peek() == "}":
        return
    if STATEMENT_START.match(text, pos) or LABEL_START.match(text, pos):
        return
    word, dialect = p.peek_keyword(), p.setting.dialect
    if word and (p.registry.op(f"{dialect or 'builtin'}.{word}") or (column >= 0 and dialect is None)):
        return
    if column < 0 or word or not _MAY_START_STATEMENT.match(text, pos):
        p.fail(f"expected the end of '{p.form.name}', but found {shown(text[slice(*p.token_span())])}")


def at_body_without_brace(p: OpParser) -> bool:
    starts_body = p.column() > p.indent or (p.at("^") and p.column() == p.indent)
    return starts_body and p.at_statement() and p.balance() < 0


def record(p: OpParser, error: ParseError, reach: int = 0) -> None:
    """Notes the error that has ended an attempt. `reach` is how far that got, if it was an earlier one."""
    # What follows a region that was never closed is bound to look wrong.
    if not p.form.broken and all(region.closed for region in p.regions_read.values()):
        p.report(error.start, error.end, error.code, error.message, suggestion=error.suggestion)
    p.form.broken = True
    p.source.lookaheads.append((p.origin, max(p.pos, reach, error.end)))


def is_stray_brace(p: Scanner, owner: int, balance: Callable[[int], int]) -> bool:
    """Whether the `}` that is next is one too many, rather than the end of the region whose op has this indent."""
    column = p.column()
    if column < 0:
        after = Scanner(p.text, p)
        after.advance(p.pos + 1)
        column = after.column() + after.at("}") if after.at("}") or after.at_statement() else -1
    return owner < 0 or (column > owner and balance(p.pos) < 0)


def finish(p: OpParser, regions: Sequence[Region] = ()) -> Op:
    """The op starts where it stands in the parser's text, until the caller places it in its block."""
    form = p.form
    if p.marks:
        form.marks = p.marks
    if not form.attributes:
        form.attributes = p.source.no_attributes
    op = Op(form, form.names, p.origin, p.end - p.origin, None)
    if regions:
        form.bodies = [(region.start + region.width - 1, region.width) for region in regions]
        attach(op, regions)
    return op


def attach(op: Op, regions: Sequence[Region]) -> None:
    op.regions = regions
    for region in regions:
        region.op = op
        if region.blocks and not region.blocks[0].label:
            for argument in region.blocks[0].arguments:
                argument.holder = op
