"""Assembly formats, from their text to the trees that dialect data holds.

A tree is `"$variable"`, a literal's text, or a list that starts with the name of its kind.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, LarkError, Token, Transformer, v_args


def parse_format(text: str) -> list[Any] | None:
    """None if it is not a format that we can read."""
    try:
        elements: Any = _parser().parse(text)
    except LarkError:
        return None
    return _plain(elements)


@cache
def _parser() -> Lark:
    return Lark.open_from_package("mlird.ods", "format.lark", parser="lalr", transformer=_Builder())


@dataclass
class _Anchor:
    element: Any


def _plain(elements: list[Any]) -> list[Any]:
    return [each.element if isinstance(each, _Anchor) else each for each in elements]


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def start(self, elements: list[Any]) -> list[Any]:
        return elements

    def sequence(self, *elements: Any) -> list[Any]:
        return list(elements)

    arguments = sequence

    def anchor(self, element: Any) -> _Anchor:
        return _Anchor(element)

    def literal(self, token: Token) -> Any:
        text = token[1:-1].replace("\\n", "\n")
        return text if text.strip() else ["space", text]

    def variable(self, token: Token) -> str:
        return str(token)

    def string(self, token: Token) -> str:
        word = re.fullmatch(r'"(?:\\")?(\w+)(?:\\")?"', token)
        return word[1] if word else ""

    def optional(self, present: list[Any], absent: list[Any] | None) -> list[Any]:
        for inverted, branch in ((False, present), (True, absent or [])):
            for each in branch:
                if isinstance(each, _Anchor):
                    return ["optional", _plain(present), _plain(absent or []), each.element, inverted]
        raise LarkError("an optional group has no anchor")

    def custom(self, name: Token, arguments: list[Any]) -> list[Any]:
        return ["custom", str(name), _plain(arguments)]

    def clauses(self, *clauses: list[Any]) -> list[Any]:
        return ["oilist", [_plain(clause) for clause in clauses]]

    def directive(self, name: Token, arguments: list[Any] | None = None) -> list[Any]:
        return ["directive", str(name), _plain(arguments or [])]
