"""Navigates and completes the names that a symbol declares in strings, such as the axes of a mesh."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from mlird.ide.markdown import code_block, inline_code, paragraphs, shorten
from mlird.ide.mlir import describe
from mlird.ide.mlir.cursor import Role
from mlird.ide.mlir.lookahead import Lookahead
from mlird.ide.mlir.place import REACH, TOKEN, open_brackets
from mlird.ide.mlir.search import ops_matching, pattern_for
from mlird.ide.results import CompletionItem, CompletionKind, Hover, Reference, Span
from mlird.ir.attributes import name_text, quoted
from mlird.ir.form import Mark, MarkKind
from mlird.ir.tree import Op
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.explanations import explain_op
from mlird.sema.symbols import find_symbol, symbol_name

_KINDS = (MarkKind.MEMBER, MarkKind.MEMBER_DEFINITION)


class _Mention(NamedTuple):
    op: Op
    mark: Mark

    @property
    def span(self) -> tuple[int, int]:
        return self.op.span(self.mark)


def definition(analysis: MlirAnalysis, offset: int) -> Span | None:
    declaration = _declaration_of(_mention_at(analysis, offset))
    return Span(*declaration.span) if declaration else None


def references(analysis: MlirAnalysis, offset: int, within: tuple[int, int]) -> list[Reference]:
    declaration = _declaration_of(_mention_at(analysis, offset))
    if declaration is None:
        return []
    name, tree = declaration.mark.value.name, analysis.tree_at(offset)
    start, end = max(tree.start, within[0]), min(tree.end, within[1])
    ops = ops_matching(analysis, pattern_for(Role.SYMBOL, f"@{name}"), (name, "\\"), start, end)
    mentions = (_Mention(op, mark) for op in ops for mark in op.form.marks if mark.kind in _KINDS)
    found = [each for each in mentions if each.mark.value.name == name and _declaration_of(each) == declaration]
    return sorted((Reference(*each.span, each == declaration) for each in found), key=lambda each: each.start)


def hover(analysis: MlirAnalysis, offset: int) -> Hover | None:
    mention = _mention_at(analysis, offset)
    declaration = _declaration_of(mention)
    if mention is None or declaration is None:
        return None
    op, buffer = declaration.op, analysis.buffer
    symbol = symbol_name(op)
    where = f" by {inline_code(shorten(f'@{name_text(symbol)}'))}" if symbol and not op.regions else ""
    text = paragraphs(
        code_block(describe.header(buffer, op)),
        f"{inline_code(shorten(quoted(mention.mark.value.name)))} is declared{where} on line "
        f"{buffer.line_of(declaration.span[0]) + 1}",
        explain_op(op, analysis.tree_at(offset)),
    )
    return Hover(*mention.span, text)


def items(analysis: MlirAnalysis, op: Op, tokens: list[str], start: int, in_quotes: bool) -> list[CompletionItem]:
    """For a name that starts at `start`, after the op's `tokens`. Members stand in lists in braces."""
    brackets = open_brackets(tokens)
    if not brackets or tokens[brackets[-1].opener] != "{" or tokens[-1] not in ("{", ","):
        return []
    # In `<@mesh, [{"x"}, {` the list is that symbol's, and what stands since then is taken.
    heads = [each.opener + 1 for each in brackets if tokens[each.opener] == "<" and tokens[each.opener + 1][0] == "@"]
    if heads:
        names, before = [tokens[heads[-1]]], tokens[heads[-1] :]
    else:
        ahead = Lookahead(analysis, op, start)
        if not ahead.is_known or ahead.takes("trial") or not ahead.takes('"trial"'):
            return []
        later = TOKEN.findall(
            analysis.buffer.slice(start, min(analysis.buffer.line_end(start), start + REACH)).replace('"', "")
        )
        names, before = [each for each in (*tokens, *later) if each[0] == "@"], tokens[brackets[0].opener :]
    # A member that is followed by `:` is taken only in part.
    taken = {each for each, following in pairwise(before) if following != ":"}
    offered = {
        text: CompletionItem(text[1:-1] if in_quotes else text, CompletionKind.ENUM_MEMBER, _detail(analysis, each))
        for each in _declared_by(op, [(name[1:],) for name in names])
        if (text := quoted(each.mark.value.name)) not in taken
    }
    return list(offered.values())


def _detail(analysis: MlirAnalysis, declaration: _Mention) -> str:
    """Its entry in the list that declares it."""
    start, end = declaration.span
    rest = TOKEN.findall(analysis.buffer.slice(end, end + 40))
    value = f" = {rest[1]}" if rest[:1] == ["="] and len(rest) > 1 else ""
    return shorten(f"{analysis.buffer.slice(start, end)}{value} in @{name_text(symbol_name(declaration.op) or '')}")


def _mention_at(analysis: MlirAnalysis, offset: int) -> _Mention | None:
    op = analysis.op_at(offset)
    mentions = (_Mention(op, mark) for mark in op.form.marks if mark.kind in _KINDS)
    return next((each for each in mentions if each.span[0] <= offset <= each.span[1]), None)


def _declaration_of(mention: _Mention | None) -> _Mention | None:
    if mention is None or mention.mark.kind is MarkKind.MEMBER_DEFINITION:
        return mention
    op, (name, owner) = mention.op, mention.mark.value
    if owner is not None:
        candidates = list(_declared_by(op, [(owner,)]))
    else:
        # The op may declare it in place, most likely just before; else it belongs to a symbol that the op names.
        own = sorted(
            _declared_in(op),
            key=lambda each: (each.mark.start > mention.mark.start, abs(each.mark.start - mention.mark.start)),
        )
        candidates = [*own, *_declared_by(op, (mark.value for mark in op.form.marks if mark.kind is MarkKind.SYMBOL))]
    return next((each for each in candidates if each.mark.value.name == name), None)


def _declared_by(op: Op, paths: Iterable[tuple[str, ...]]) -> Iterator[_Mention]:
    for path in dict.fromkeys(paths):
        holder = find_symbol(op, path)
        if holder is not None and not holder.regions:
            yield from _declared_in(holder)


def _declared_in(op: Op) -> Iterator[_Mention]:
    return (_Mention(op, mark) for mark in op.form.marks if mark.kind is MarkKind.MEMBER_DEFINITION)
