"""Cuts a file into pieces, and after an edit parses only those that it touched."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from mlird.toy import recovery, syntax_errors
from mlird.toy.findings import ToyFinding, warning
from mlird.toy.grammar import TERMINATORS, Mismatch, parse
from mlird.toy.lexer import TERMINALS, Tokens
from mlird.toy.tree import Context, Damaged, Piece, Token, span

_CONTEXT_AFTER = {"function_header": Context.BODY, "struct_header": Context.MEMBERS}


class Pieces:
    def __init__(self) -> None:
        self.all: list[Piece] = []
        """After `update` they cover the whole text, and the last one is its end."""
        self._reusable: list[Piece] = []
        """Old pieces from below the edits, last first."""
        self._edited: tuple[int, int, int] | None = None
        """The range that covers all edits, in today's offsets, and how far they moved the text below."""

    def edit(self, start: int, end: int, length: int) -> None:
        growth = length - (end - start)
        low, high, shift = self._edited or (start, end, 0)
        self._edited = min(low, start), max(high, end) + growth, shift + growth

    def update(self, text: str, on_parsed: Callable[[Piece], None]) -> None:
        """If `on_parsed` raises, the next update goes on from there."""
        if self._edited:
            self._drop_edited(*self._edited)
            self._edited = None
        pieces, reusable = self.all, self._reusable
        while not (pieces and _is_end(pieces[-1])):
            start, context = (pieces[-1].end, pieces[-1].after) if pieces else (0, Context.TOP)
            while reusable and reusable[-1].start < start:
                reusable.pop()
            if reusable and reusable[-1].start == start and reusable[-1].context is context:
                pieces.extend(reversed(reusable))
                reusable.clear()
            else:
                pieces.append(_read_piece(text, start, context))
                on_parsed(pieces[-1])
        reusable.clear()

    def _drop_edited(self, low: int, high: int, shift: int) -> None:
        pieces = self.all
        kept = next((i for i, piece in enumerate(pieces) if piece.start + piece.lookahead >= low), len(pieces))
        self._reusable = [piece for piece in reversed(pieces[kept:]) if piece.start > high - shift]
        for piece in self._reusable:
            piece.start += shift
        del pieces[kept:]


def _is_end(piece: Piece) -> bool:
    return isinstance(piece.node, Token) and piece.node.type == "END"


def _read_piece(text: str, start: int, context: Context) -> Piece:
    piece = Piece(start, context)
    tokens = Tokens(text, piece)
    first = piece.node = tokens[0]
    piece.after = context
    if context is Context.TOP and first.text == "struct":
        # No chapter starts a definition with a name, whatever follows it.
        first.type = "STRUCT"
    if first.type == "END":
        piece.after = Context.TOP
        if first.text:
            piece.fault = warning(first, "toy-ignored-text", "toyc reads nothing beyond this NUL character")
    elif first.type in ("DEF", "STRUCT") and (context is Context.TOP or recovery.starts_definition(tokens, 0)):
        _read_definition(piece, tokens, is_indented=text[first.start - 1] in " \t")
    elif context is Context.TOP:
        _read_stray(piece, tokens)
    elif first.text == "}":
        if recovery.closes_early(tokens):
            piece.fault = syntax_errors.outside_definition(tokens[1], first)
        else:
            piece.after = Context.TOP
    elif context is Context.MEMBERS:
        _read_rule(piece, tokens, "member")
    elif first.text != ";":
        _read_rule(piece, tokens, "statement")
    piece.length = piece.node.finish
    piece.lookahead = tokens.lookahead()
    return piece


def _read_definition(piece: Piece, tokens: Tokens, *, is_indented: bool) -> None:
    first = tokens[0]
    # At the margin, it is more likely that the function above lacks its closing brace.
    if piece.context is Context.BODY and is_indented and (length := recovery.nested_definition_length(tokens)):
        piece.node, piece.is_damaged = recovery.salvage_nested(tokens.first(length)), True
        piece.fault, piece.doubts = syntax_errors.nested_definition(first), frozenset([tokens[1].text])
    else:
        _read_rule(piece, tokens, "function_header" if first.type == "DEF" else "struct_header")


def _read_rule(piece: Piece, tokens: Tokens, rule: str) -> None:
    piece.after = _CONTEXT_AFTER.get(rule, piece.context)
    outcome = parse(rule, map(tokens.__getitem__, count()))
    if not isinstance(outcome, Mismatch):
        piece.node = outcome
        return
    if rule == "statement" and (length := recovery.control_flow_length(tokens)):
        own = tokens.first(length)
        _keep_damaged(piece, rule, own, syntax_errors.control_flow(own[0]))
        return
    is_header = rule in _CONTEXT_AFTER
    own = tokens.first(
        recovery.header_length(tokens) if is_header else recovery.statement_length(tokens, outcome.index)
    )
    last, terminator = own[-1], TERMINATORS[rule]
    # A lone name is more likely the start of anything else than a statement that lacks only its semicolon.
    if outcome.index >= len(own) and (len(own) > 1 or last.type == "RETURN"):
        supplied = Token(piece, last.finish, last.finish, TERMINALS[terminator], terminator)
        repaired = parse(rule, [*own, supplied])
        if not isinstance(repaired, Mismatch):
            piece.node, piece.fault = repaired, syntax_errors.missing_terminator(last, terminator)
            return
    _keep_damaged(piece, rule, own, syntax_errors.mismatch_error(rule, own, outcome, tokens[outcome.index]))


def _keep_damaged(piece: Piece, rule: str, own: list[Token], fault: ToyFinding) -> None:
    piece.node, piece.is_damaged, piece.doubts = recovery.salvage(rule, own), True, recovery.doubts(own)
    piece.fault = fault


def _read_stray(piece: Piece, tokens: Tokens) -> None:
    rule = recovery.header_rule(tokens, 0)
    own = tokens.first(recovery.stray_length(tokens))
    # In `x def f() {` the header itself is whole.
    if rule and any(token.text == "{" for token in own):
        own = tokens.first(recovery.header_length(tokens))
        piece.node, piece.after = recovery.salvage(rule, own), _CONTEXT_AFTER[rule]
    else:
        piece.node = Damaged(*span(own[0], own[-1]), None, [])
    piece.fault, piece.is_damaged, piece.doubts = syntax_errors.outside_definition(own[0]), True, recovery.doubts(own)
