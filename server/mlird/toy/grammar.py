"""Runs grammar.lark over the tokens of one piece, and builds its node."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from mlird.text.limits import MAX_NESTING
from mlird.toy import tree
from mlird.toy.lexer import CLOSERS, OPENERS
from mlird.toy.tree import Node, Token, span

TERMINATORS = {"function_header": "{", "struct_header": "{", "member": ";", "statement": ";"}


@dataclass(frozen=True, slots=True)
class Mismatch:
    """The token that the grammar has no place for."""

    index: int
    expected: frozenset[str]
    bracket: Token | None
    """The innermost bracket that is open there."""
    too_deep: bool = False


def parse(rule: str, tokens: Iterable[Token]) -> Node | Mismatch:
    """Reads one `rule`, and takes no token beyond its terminator."""
    from lark import UnexpectedToken

    parser = _parser().parse_interactive("", start=rule)
    terminator = TERMINATORS[rule]
    brackets: list[Token] = []
    for index, token in enumerate(tokens):
        try:
            parser.feed_token(token)
        except UnexpectedToken as error:
            return Mismatch(index, frozenset(error.expected), brackets[-1] if brackets else None)
        if token.text == terminator:
            node: Node = parser.feed_eof()
            return node
        if token.text in OPENERS:
            brackets.append(token)
            if len(brackets) > MAX_NESTING:
                return Mismatch(index, frozenset(), token, too_deep=True)
        elif token.text in CLOSERS:
            brackets.pop()
    raise ValueError("the tokens must end with a terminator or the end of the input")


@cache
def _parser() -> Any:
    # Imported here, so that a server that sees no Toy file never pays for lark.
    from lark import Lark

    grammar = files("mlird.toy").joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(
        grammar, parser="lalr", lexer="basic", start=[*TERMINATORS], keep_all_tokens=True, transformer=_Builder()
    )


def _whole(parts: list[Any]) -> tuple[tree.Piece, int, int]:
    return span(parts[0], parts[-1])


class _Builder:
    """One method for each rule of the grammar. `parts` holds everything that the rule matched, punctuation too."""

    def function_header(self, parts: list[Any]) -> Node:
        return tree.FunctionHeader(*_whole(parts), parts[1], parts[3:-2:2])

    def struct_header(self, parts: list[Any]) -> Node:
        return tree.StructHeader(*_whole(parts), parts[1])

    def parameter(self, parts: list[Any]) -> Node:
        return tree.Declaration(*_whole(parts), parts[0] if len(parts) == 2 else None, parts[-1])

    def declaration(self, parts: list[Any]) -> Node:
        struct = parts[0] if parts[0].type == "NAME" else None
        shape = parts[2] if isinstance(parts[2], tree.Shape) else None
        return tree.Declaration(*_whole(parts), struct, parts[1], shape, parts[-2] if len(parts) > 4 else None)

    def return_statement(self, parts: list[Any]) -> Node:
        return tree.Return(*_whole(parts), parts[1] if len(parts) == 3 else None)

    def evaluation(self, parts: list[Any]) -> Node:
        return tree.Evaluation(*_whole(parts), parts[0])

    def shape(self, parts: list[Any]) -> Node:
        return tree.Shape(*_whole(parts), [part for part in parts if part.type == "NUMBER"])

    def binary(self, parts: list[Any]) -> Node:
        return tree.Binary(*_whole(parts), *parts)

    def call(self, parts: list[Any]) -> Node:
        return tree.Call(*_whole(parts), parts[0], parts[2:-1:2])

    def group(self, parts: list[Any]) -> Node:
        return tree.Group(*_whole(parts), parts[1])

    def tensor(self, parts: list[Any]) -> Node:
        return tree.TensorLiteral(*_whole(parts), parts[1::2])

    def record(self, parts: list[Any]) -> Node:
        return tree.StructLiteral(*_whole(parts), parts[1::2])
