"""The reasons not to rename: a binding that is only a guess, and a new name that collides or captures."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from mlird.ide.mlir.cursor import Name, Role, declaration_of, declaration_of_value
from mlird.ide.mlir.place import REACH, line_before
from mlird.ide.mlir.search import LONG_LINE, lines_between, means, occurrences, scope_of, spellings
from mlird.ir.attributes import StringAttr, quoted
from mlird.ir.form import Mark, MarkKind
from mlird.ir.tree import Argument, Op, Region, Value
from mlird.sema.accounts import Account
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import ancestor_in, declared_argument, find_owner, region_of, value_of
from mlird.sema.symbols import surely_defines_symbol
from mlird.skeleton.patterns import BARE_ID, NOT_CODE, SUFFIX_ID, VISIBILITIES
from mlird.text.regex import regex

_TOKEN = regex(
    rf"{NOT_CODE.pattern}|%{SUFFIX_ID}(?:#[0-9]++)?|[\^#!]{SUFFIX_ID}(?!<)|@{BARE_ID}"
    r"|(?P<location>\bloc\()|(?P<opener>\()|(?P<closer>\))|(?P<newline>[\r\n])"
)


def doubt(analysis: MlirAnalysis, declaration: Name, uses: Sequence[Name]) -> str | None:
    """Why these may not be all the uses, or not only uses."""
    start, end = scope_of(analysis, declaration)
    written = list(spellings(analysis, declaration.role, declaration.text, start, end))
    for name in written:
        if op := _guesser(analysis, name, declaration, uses):
            reason = "has a syntax error" if op.form.broken else "has a syntax that mlird does not know"
            return f"'{op.name}' on {_line(analysis, name)} {reason}, so what the name means there is a guess"
    if declaration.role is Role.SYMBOL and analysis.buffer.slice(declaration.start, declaration.start + 1) not in '@"':
        return "an alias supplies its name"
    known = {name.start for name in written}
    for position in _mentions(analysis, declaration, start, end):
        if position not in known and position - 1 not in known:
            return f"line {analysis.buffer.line_of(position) + 1} may refer to it in a way that mlird can't follow"
    return None


def _guesser(analysis: MlirAnalysis, name: Name, declaration: Name, uses: Sequence[Name]) -> Op | None:
    """The op whose unknown syntax makes it a guess whether this name is the declared one."""
    op, is_ours = name.op, means(analysis, name, declaration)
    if (account := analysis.account_of(op)) and account.bodies is not None and _agrees(account, name, declaration):
        return None
    if name.role is Role.SYMBOL:
        may_define = (
            name.part is op.form.symbol and not surely_defines_symbol(op) and not _has_visibility(analysis, name)
        )
        return op if may_define and is_ours and (op.regions or declaration.is_same(name)) else None
    argument = declared_argument(op, name.part) if isinstance(name.part, int) else None
    if argument is None or argument.certain:
        return None
    if op is declaration.op and _is_parameter(analysis, declaration):
        return None
    if is_ours and not declaration.is_same(name):
        # Whether the op uses the name or declares it anew only matters if its body has it too.
        return op if any(ancestor_in(use.op, argument.block.region) for use in uses) else None
    return op


def _agrees(account: Account, name: Name, declaration: Name) -> bool:
    """Whether the compiler takes the name as we do."""
    attributes = account.form.attributes
    if name.role is Role.SYMBOL:
        own = attributes.get("sym_name")
        return declaration.is_same(name) == (isinstance(own, StringAttr) and f"@{own.value}" == name.text)
    if not isinstance(name.part, int) or (value := name.value) is None:
        return False
    if name.part not in account.parameters:
        return name.part in account.form.operands and value.holder is not name.op
    # The name of a port is also an attribute, by which other ops may know it.
    word = re.compile(rf"(?<![\w.$]){re.escape(name.text[1:])}(?![\w.$])")
    is_port = not name.text[1:].isdigit() and any(word.search(each.text) for each in attributes.values())
    return value.holder is name.op and value.slot == name.part and not is_port


def _has_visibility(analysis: MlirAnalysis, symbol: Name) -> bool:
    """Only a definition has one, as in `tt.func private @f`."""
    words = line_before(analysis, symbol.start)[symbol.op.span()[1] - symbol.start :].split()
    return not symbol.op.form.broken and any(word in VISIBILITIES for word in words)


def _is_parameter(analysis: MlirAnalysis, name: Name) -> bool:
    """Whether it is the `%a` of `acme.func @f(%a: i32) {...}`, and nothing around the op has a value that it could use.

    After a word, as in `in %a: i8`, it is a port, which other ops may name without the `%`.
    """
    op = name.op
    argument = declared_argument(op, name.part) if isinstance(name.part, int) else None
    if argument is None or argument.type is None or argument.tentative or op.form.broken:
        return False
    is_listed = analysis.buffer.slice(max(op.offset, name.start - REACH), name.start).rstrip().endswith(("(", ","))
    return is_listed and op.form.symbol is not None and find_owner(op, name.text) is None


def _mentions(analysis: MlirAnalysis, declaration: Name, start: int, end: int) -> Iterator[int]:
    """Where the text has the name, whatever the tree says. A string may name a symbol, too."""
    text = declaration.text
    wanted = {text, quoted(text[1:])} if declaration.role is Role.SYMBOL else {text}
    for base, piece in lines_between(analysis.buffer, start, end):
        if text[1:] not in piece:
            continue
        for token, in_location in _tokens(piece):
            position = base + token.start()
            # A literal of many megabytes is not copied.
            if token.end() - token.start() > LONG_LINE or not start <= position < end:
                continue
            spelled = token[0].partition("#")[0] if token[0][0] == "%" else token[0]
            if spelled in wanted and not (spelled[0] == '"' and (in_location or _is_op_name(analysis, position))):
                yield position


def _tokens(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Names and strings, each with whether it stands inside a `loc(...)` that opens on its line."""
    depth = 0
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "location" or (depth and token.lastgroup == "opener"):
            depth += 1
        elif token.lastgroup == "closer":
            depth = max(depth - 1, 0)
        elif token.lastgroup == "newline":
            depth = 0
        elif token.lastgroup is None:
            yield token, depth > 0


def _is_op_name(analysis: MlirAnalysis, quote: int) -> bool:
    return analysis.op_at(quote).span()[0] == quote


def conflict(analysis: MlirAnalysis, declaration: Name, uses: Sequence[Name], new: str) -> str | None:
    if value := declaration.value:
        rivals = _value_rivals(analysis, declaration, value, uses, new)
    else:
        others = spellings(analysis, declaration.role, new, *scope_of(analysis, declaration))
        rivals = (other for other in others if _is_rival(analysis, other, declaration, uses))
    rival = next(rivals, None)
    if rival is None:
        return None
    if found := declaration_of(analysis, rival):
        return f"'{new}' is already defined, on {_line(analysis, found)}"
    return f"the new name would capture the undefined '{new}' on {_line(analysis, rival)}"


def _value_rivals(
    analysis: MlirAnalysis, declaration: Name, value: Value, uses: Sequence[Name], new: str
) -> Iterator[Name]:
    """MLIR takes a name from its first mention to the end of its region, in nested regions and isolated ops too."""
    region = region_of(value.owner)
    start, end = scope_of(analysis, declaration)
    for outer, inner in _regions_around(region):
        owner = outer.values.get(new)
        if owner is None:
            continue
        rival = declaration_of_value(value_of(owner, new))
        # Results are defined after their op's regions.
        comes_later = inner is not None and isinstance(owner, Op) and owner.start >= inner.start
        if not comes_later or any(
            each.start < end and not rival.is_same(each) for each in occurrences(analysis, rival)
        ):
            yield rival
    for other in spellings(analysis, Role.VALUE, new, start, end):
        theirs = other.value
        if theirs is None or (theirs.holder is value.holder and isinstance(theirs.owner, Argument)):
            yield other
        elif ancestor_in(theirs.holder, region):
            _, their_end = scope_of(analysis, declaration_of_value(theirs))
            if their_end > uses[0].start:
                yield other


def _regions_around(region: Region) -> Iterator[tuple[Region, Op | None]]:
    """The region and those around it, each with its op that holds the first."""
    yield region, None
    while (block := region.op.block) is not None:
        yield block.region, region.op
        region = block.region


def _is_rival(analysis: MlirAnalysis, other: Name, declaration: Name, uses: Sequence[Name]) -> bool:
    home, place = declaration.op.block, other.op.block
    assert home is not None and place is not None
    if other.role is Role.ALIAS:
        return True
    if other.role is Role.BLOCK:
        return place.region is home.region
    theirs, table = declaration_of(analysis, other), home.region.op
    their_table = theirs.op.parent if theirs else None
    if their_table is table:
        return True
    if their_table is not None and table in their_table.ancestors():
        return any(_is_root(use) and their_table in use.op.ancestors() for use in uses)
    # The last part of a path that leads nowhere might come to mean this symbol.
    return table in other.op.ancestors() if _is_root(other) else theirs is None


def _is_root(symbol: Name) -> bool:
    """Whether it is a reference that is looked up from its op, as the `@a` of `@a::@b`."""
    return isinstance(symbol.part, Mark) and symbol.part.kind is MarkKind.SYMBOL and len(symbol.part.value) == 1


def _line(analysis: MlirAnalysis, name: Name) -> str:
    return f"line {analysis.buffer.line_of(name.start) + 1}"
