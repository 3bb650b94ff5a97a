"""Toy's tokens. The parser restarts in the middle of a file and looks ahead to recover, so it lexes on demand."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlird.text.regex import regex
from mlird.toy.tree import Piece, Token

KEYWORDS = ("def", "var", "return", "struct")
NAME = regex(r"[A-Za-z][A-Za-z0-9_]*")
# With no strings in the language, every '#' starts a comment.
COMMENT = regex(r"#[^\n\r]*")

# The names that lark gives to the terminals of grammar.lark.
TERMINALS = {keyword: keyword.upper() for keyword in KEYWORDS} | {
    ",": "COMMA",
    "(": "LPAR",
    ")": "RPAR",
    "[": "LSQB",
    "]": "RSQB",
    "{": "LBRACE",
    "}": "RBRACE",
    "<": "LESSTHAN",
    ">": "MORETHAN",
    ";": "SEMICOLON",
    "=": "EQUAL",
    "+": "PLUS",
    "-": "MINUS",
    "*": "STAR",
    ".": "DOT",
}
OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")

_TOKEN = regex(
    rf"""(?:\A\ufeff)? (?: [ \t\n\r\v\f]+ | \#[^\n\r\0]* )*+
    (?: (?P<OLD_NAME> struct (?=[ \t]*[(),;=<+*.-]) )
      | (?P<NAME> {NAME.pattern} )
      | (?P<NUMBER> \.?[0-9][0-9.]* )
      | (?P<END> \0 | \Z )
      | (?P<OTHER> . ) )""",
    re.VERBOSE | re.DOTALL,
)
_LINE_BREAK = regex(r"[\n\r]")


def scan(text: str, piece: Piece, line: int = 0) -> Iterator[Token]:
    """The tokens from the start of `piece`, or of a later line, to the end of the input, which is the last of them."""
    origin = piece.start
    for match in _TOKEN.finditer(text, max(origin, line)):
        group = match.lastgroup or "END"
        start, end = match.span(group)
        word = match[group]
        # Before chapter 7 'struct' is an ordinary name, and the next token tells which one is meant.
        kind = "NAME" if group == "OLD_NAME" else TERMINALS.get(word, group)
        starts_line = start > match.start() and _LINE_BREAK.search(text, match.start(), start) is not None
        yield Token(piece, start - origin, end - origin, kind, word, starts_line)
        if kind == "END":
            return


def tokens_of(text: str, piece: Piece, line: int = 0) -> Iterator[Token]:
    for token in scan(text, piece, line):
        if token.finish > piece.length or token.type == "END":
            return
        yield token


class Tokens:
    """The tokens from the start of a piece, by index. It remembers how far anyone has looked."""

    def __init__(self, text: str, piece: Piece) -> None:
        self._source = scan(text, piece)
        self._seen = [next(self._source)]

    def __getitem__(self, index: int) -> Token:
        seen = self._seen
        while index >= len(seen):
            if seen[-1].type == "END":
                return seen[-1]
            seen.append(next(self._source))
        return seen[index]

    def first(self, count: int) -> list[Token]:
        return [self[index] for index in range(count)]

    def lookahead(self) -> int:
        last = self._seen[-1]
        return (self[len(self._seen)] if last.text == "struct" else last).finish
