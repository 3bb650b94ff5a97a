"""Classifies names by what they mean, and builtin types. Comments, strings and numbers are left to the grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlird.ide.mlir.cursor import HEAD_ROLES, ROLES, Role
from mlird.ide.mlir.search import LONG_LINE, lines_between, ops_between
from mlird.ide.results import Token, TokenKind, TokenModifier
from mlird.ir.form import Form, Kind, Mark, MarkKind
from mlird.ir.tree import Argument, Op
from mlird.sema.analysis import MlirAnalysis
from mlird.sema.names import declared_arguments, find_owner, meaning_of
from mlird.skeleton.patterns import NOT_CODE
from mlird.text.regex import regex

_DECLARATION, _PLAIN = int(TokenModifier.DECLARATION), int(TokenModifier.NONE)
_LIBRARY = int(TokenModifier.DEFAULT_LIBRARY)
_VARIABLE, _PARAMETER, _LABEL = int(TokenKind.VARIABLE), int(TokenKind.PARAMETER), int(TokenKind.LABEL)
_KINDS = {Role.SYMBOL: TokenKind.FUNCTION, Role.OP: TokenKind.FUNCTION}
# Each match skips all up to the next builtin type, which spares Python a step for every other token.
_TYPE = r"(?:tensor|memref|vector|complex|tuple)(?=<)|(?:index|[su]?i[0-9]++|[bt]?f[0-9]++(?:E\w++)?)(?![\w$.])"
_OTHER = rf'[^\w%^#!@"/]++|[%^#!@][\w$.-]*+|[0-9]*+x(?<=[0-9?*\]]x)|(?!{_TYPE})\w[\w$.]*+|{NOT_CODE.pattern}|/'
_UP_TO_TYPE = regex(rf"(?:{_OTHER})*+({_TYPE})?", re.ASCII)


def semantic_tokens(analysis: MlirAnalysis, start: int, end: int) -> list[Token]:
    tokens = list(_builtin_types(analysis, start, end))
    of_forms: dict[Form, list[Token]] = {}
    for op, base in ops_between(analysis, start, end):
        _add_names(tokens, op, base, start, end)
        words = of_forms.get(op.form)
        if words is None:
            words = of_forms[op.form] = _words(op.form)
        for low, high, kind, modifier in words:
            first = base + op.place(low)
            tokens.append((first, first + high - low, kind, modifier))
    tokens.sort()
    disjoint, reached = [], 0
    for token in tokens:
        if token[0] >= reached and token[1] > start and token[0] < end:
            disjoint.append(token)
            reached = token[1]
    return disjoint


def _builtin_types(analysis: MlirAnalysis, start: int, end: int) -> Iterator[Token]:
    kind, modifier = int(TokenKind.TYPE), _LIBRARY
    for base, piece in lines_between(analysis.buffer, start, max(start, end - 1)):
        if len(piece) <= LONG_LINE:
            matches = _UP_TO_TYPE.finditer(piece)
            yield from [(base + each.start(1), base + each.end(), kind, modifier) for each in matches if each[1]]


def _add_names(tokens: list[Token], op: Op, base: int, low: int, high: int) -> None:
    form, results = op.form, len(op.form.result_counts)
    declared = declared_arguments(op) if op.regions or form.kind is Kind.LABEL else {}
    for slot, place in enumerate(op.places()):
        name = op.names[slot]
        if not low - len(name) < base + place < high:
            continue
        if slot < results:
            kind, modifier = _VARIABLE, _DECLARATION
        elif name[0] == "^":
            kind, modifier = _LABEL, _DECLARATION if form.kind is Kind.LABEL else _PLAIN
        elif slot in declared and (value := meaning_of(op, declared[slot])).holder is op and value.slot == slot:
            kind, modifier = _PARAMETER, _DECLARATION
        else:
            kind, modifier = _PARAMETER if type(find_owner(op, name)) is Argument else _VARIABLE, _PLAIN
        tokens.append((base + place, base + place + len(name), kind, modifier))


def _words(form: Form) -> list[Token]:
    """Its name, symbols and aliases, where the form has them."""
    words: list[Token] = []
    for mark in form.marks:
        if mark.kind in ROLES and mark.kind is not MarkKind.FILE:
            modifier = _DECLARATION if mark.kind is MarkKind.SYMBOL_DEFINITION else _PLAIN
            words.append((mark.start, mark.end, int(_mark_kind(mark)), modifier))
    if form.name_end and form.kind is not Kind.LABEL and (role := HEAD_ROLES.get(form.kind)):
        kind, modifier = _KINDS.get(role) or _sigil_kind(form.name), _LIBRARY if role is Role.OP else _DECLARATION
        words.append((form.name_start, form.name_end, int(kind), modifier))
    return words


def _mark_kind(mark: Mark) -> TokenKind:
    return _KINDS.get(ROLES[mark.kind]) or _sigil_kind(mark.value)


def _sigil_kind(name: str) -> TokenKind:
    return TokenKind.TYPE if name[0] == "!" else TokenKind.MACRO
