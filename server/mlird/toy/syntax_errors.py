"""Words for what the parser could not read."""

from __future__ import annotations

from mlird.text.limits import MAX_NESTING
from mlird.text.spelling import nearest
from mlird.toy.findings import ToyFinding
from mlird.toy.grammar import Mismatch
from mlird.toy.lexer import TERMINALS
from mlird.toy.tree import Token

_SPELLINGS = {"NAME": "a name", "NUMBER": "a number"} | {kind: f"'{text}'" for text, kind in TERMINALS.items()}
_AFTER_OPERAND = {"": "';'", "(": "')'", "[": "',' or ']'", "{": "',' or '}'"}
_ADVICE = {
    "/": "Toy has no division, and its comments start with '#'",
    '"': "Toy has no strings",
    "'": "Toy has no strings",
    "_": "a name starts with a letter",
}


def mismatch_error(rule: str, tokens: list[Token], mismatch: Mismatch, found: Token) -> ToyFinding:
    """The one error for the damaged `tokens`. `found` is where the parser stopped, and may lie beyond them."""
    if mismatch.too_deep:
        return ToyFinding(found, "nesting-too-deep", f"brackets nest more than {MAX_NESTING} levels deep here")
    first = tokens[0]
    if rule == "statement" and first.type == "NAME" and mismatch.index <= 2 and len(tokens) > 2:
        keyword = nearest(first.text, ("return", "var")) if tokens[1].text not in "(=." else None
        if keyword:
            return ToyFinding(first, "toy-syntax", f"expected '{keyword}', found '{first.text}'", suggestion=keyword)
        if first.text == "print" and tokens[1].text not in "(=.":
            return ToyFinding(tokens[1], "toy-syntax", f"expected '(' after 'print', found {_quoted(tokens[1])}")
    if "MORETHAN" in mismatch.expected and found.text in ("=", ";") and 0 < mismatch.index <= len(tokens):
        last = tokens[mismatch.index - 1]
        message = f"expected '>' after {_quoted(last)}, to close the shape"
        return ToyFinding(last, "toy-syntax", message, suggestion=f"{last.text}>")
    expected = _expected(rule, mismatch)
    if mismatch.index >= len(tokens):
        if mismatch.index > len(tokens):
            return ToyFinding(tokens[-1], "toy-syntax", "this statement is incomplete")
        return ToyFinding(tokens[-1], "toy-syntax", f"expected {expected} after {_quoted(tokens[-1])}")
    advice = _advice(rule, mismatch, found)
    message = f"expected {expected}, found {_quoted(found)}"
    return ToyFinding(found, "toy-syntax", f"{message}: {advice}" if advice else message)


def control_flow(word: Token) -> ToyFinding:
    return ToyFinding(word, "toy-syntax", f"expected a statement, found {_quoted(word)}: Toy has no branches or loops")


def nested_definition(word: Token) -> ToyFinding:
    message = f"expected a statement, found {_quoted(word)}: a definition can't stand inside a function"
    return ToyFinding(word, "toy-syntax", message)


def missing_terminator(last: Token, terminator: str) -> ToyFinding:
    message = f"expected '{terminator}' after {_quoted(last)}"
    return ToyFinding(last, "toy-syntax", message, suggestion=last.text + (";" if terminator == ";" else " {"))


def outside_definition(token: Token, *closers: Token) -> ToyFinding:
    related = tuple((closer, "this brace closes the definition") for closer in closers)
    keyword = nearest(token.text, ("def", "struct")) if token.type == "NAME" else None
    message = f"expected 'def' or 'struct', found {_quoted(token)}"
    if token.type == "VAR" and not closers:
        message += ": Toy has no global variables"
    return ToyFinding(token, "toy-syntax", message, related=related, suggestion=keyword)


def _expected(rule: str, mismatch: Mismatch) -> str:
    expected = mismatch.expected
    if mismatch.index == 0:
        return "a statement" if rule == "statement" else "a member"
    if {"LPAR", "NUMBER"} <= expected:
        return "an expression"
    # LALR merges the states after an operand, so only the open bracket tells what may really follow.
    if "PLUS" in expected:
        return _AFTER_OPERAND[mismatch.bracket.text if mismatch.bracket else ""]
    if "EQUAL" in expected:
        return "'='" if rule == "statement" else "';'"
    *others, last = [spelling for kind, spelling in _SPELLINGS.items() if kind in expected]
    return f"{', '.join(others)} or {last}" if others else last


def _advice(rule: str, mismatch: Mismatch, found: Token) -> str | None:
    in_literal = mismatch.bracket is not None and mismatch.bracket.text != "("
    if found.text == "-" and "NUMBER" in mismatch.expected:
        return "Toy has no negative numbers"
    if found.text == "=" and rule == "member" and mismatch.index > 1:
        return "a member has no initializer"
    if found.text == "=" and "PLUS" in mismatch.expected:
        return "Toy has no assignment, so declare a new variable with 'var'"
    if found.text == "[" and "PLUS" in mismatch.expected and not in_literal:
        return "Toy has no indexing"
    if found.text in "-:" and rule == "function_header":
        return "a function declares no types of tensors, and none for its result"
    if found.text == ":" and "EQUAL" in mismatch.expected:
        return "a variable has no type, at most a shape such as '<2, 3>'"
    if found.text == "<" and rule == "function_header":
        return "a parameter takes its shape from each call"
    if found.type == "NAME" and in_literal and "NUMBER" in mismatch.expected:
        return "a literal holds only numbers and other literals"
    if not found.text.isascii():
        return "only comments may hold characters outside ASCII"
    return _ADVICE.get(found.text)


def _quoted(token: Token) -> str:
    return f"'{token.text[:40]}'" if token.text.isprintable() else f"U+{ord(token.text):04X}"
