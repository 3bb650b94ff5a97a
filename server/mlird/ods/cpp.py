"""C++ expressions as nested tuples, each starting with the name of its rule in `cpp.lark`."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

from lark import Lark, LarkError, Token, Tree


@lru_cache(maxsize=8192)
def parse_cpp(text: str) -> Any:
    """None if it is more than an expression that the grammar knows."""
    try:
        return _tuples(_parser().parse(text))
    except (LarkError, RecursionError):
        return None


@cache
def _parser() -> Lark:
    return Lark.open_from_package("mlird.ods", "cpp.lark", parser="lalr")


def _tuples(node: Tree[Token] | Token) -> Any:
    return (str(node.data), *map(_tuples, node.children)) if isinstance(node, Tree) else str(node)
