"""The start of an op: the names of its results, and its own."""

from __future__ import annotations

from mlird.ir.form import Kind
from mlird.ir.tree import Region
from mlird.skeleton.patterns import ALIAS_NAME, BARE_ID, BLANK, STATEMENT_START, SUFFIX_ID
from mlird.syntax.op_parser import OpParser
from mlird.syntax.reader import read_unknown
from mlird.syntax.scanner import shown
from mlird.text.regex import regex

_COMMON_HEAD = regex(rf"(?:(%{SUFFIX_ID}) = )?({BARE_ID}){BLANK}")
_RESULT = regex(rf"(%{SUFFIX_ID})(?:[ \t]*+:[ \t]*+([0-9]{{1,18}}+))?")
_MORE_RESULTS = regex(rf"(?:%{SUFFIX_ID}|[ \t,:0-9])++=")
_NAME = regex(BARE_ID)


def read_head(p: OpParser) -> str:
    """`%a, %b:2 = name`; gives the name as written."""
    form, origin = p.form, p.origin
    if match := _COMMON_HEAD.match(p.text, origin):
        if match[1]:
            form.names.append(match[1])
            form.spots.append(0)
            form.result_counts = (1,)
        p.end, p.pos = match.end(2), match.end()
        form.name_start, form.name_end = match.start(2) - origin, p.end - origin
        return match[2]
    if p.at("%"):
        p.separated(lambda: _result(p))
        p.expect("=")
    return _name(p)


def identify(p: OpParser, written: str) -> None:
    form, dialect = p.form, p.setting.dialect
    if "." in written or form.generic or dialect == "":
        form.name = written
    elif dialect is not None or written == "module":
        form.name = f"{dialect or 'builtin'}.{written}"
    else:
        form.name = written
    form.definition = p.registry.op(form.name)


def read_on_after_broken_head(p: OpParser) -> list[Region]:
    """Takes the names before the first word as results, and that word as the op's name."""
    form = p.form
    while not p.on_new_line() and p.pos > p.origin:
        if p.at("%") and p.text[p.end - 1] == "=" and not _MORE_RESULTS.match(p.text, p.pos):
            break
        if match := p.take(_RESULT):
            p.slot(match[1], match.start())
            form.result_counts = (*form.result_counts, max(int(match[2] or 1), 1))
        elif p.peek() in (",", "=", ":", "#") or p.peek().isdigit():
            p.advance(p.pos + 1)
        else:
            if _NAME.match(p.text, p.pos):
                identify(p, _name(p))
            break
    if p.pos == p.origin and p.peek() not in "({[":
        p.advance(p.pos + 1)
    form.kind = Kind.OP if form.names else Kind.JUNK
    start, regions = p.pos, read_unknown(p)
    if p.pos == start == p.origin:
        p.advance(start + 1)
    return regions


def _result(p: OpParser) -> None:
    match = p.take(_RESULT)
    if match is None:
        p.expected("a name for a result")
    p.slot(match[1], match.start())
    p.form.result_counts = (*p.form.result_counts, max(int(match[2] or 1), 1))
    if match[2] and not int(match[2]):
        p.fail("a name must stand for at least one result", match.start())


def _name(p: OpParser) -> str:
    form, start = p.form, p.pos
    if p.at('"'):
        written, form.generic = p.string(), True
        if not written:
            p.fail("the name of an op can't be empty", start)
    elif match := p.take(_NAME):
        written = match[0]
    elif start == p.origin and ALIAS_NAME.match(p.text, start) and STATEMENT_START.match(p.text, start):
        p.fail("an alias can be defined only at the top level, outside every op")
    elif start == p.origin:
        p.fail(f"expected an op, but found {shown(p.text[slice(*p.token_span())])}")
    else:
        p.expected("the name of an op")
    form.name_start, form.name_end = start - p.origin, p.end - p.origin
    return written
