"""The aliases of a chunk as text, which also serves ops whose syntax is not known."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Final

from mlird.skeleton.code import with_aliases, without_comments
from mlird.skeleton.patterns import ALIAS_USE
from mlird.text.regex import regex

_LONGEST_EXPANSION: Final = 50_000
_DEEPEST_ALIAS: Final = 100
PRINTED_VALUE: Final = r"[^\r\n]*+(?:(?:(?<=[\[({,])\r?\n|\r?\n(?=[ \t]*+[\])}]))[^\r\n]*+)*+"
"""A line, but for the few attributes that print a list with a line for each item."""
_PRINTED_DEFINITION: Final = regex(rf"^[ \t]*+({ALIAS_USE})[ \t]*+=[ \t]*+({PRINTED_VALUE})", re.MULTILINE)


def printed_definitions(text: str) -> dict[str, str]:
    """In a compiler's output. Each is put on one line."""
    found = _PRINTED_DEFINITION.findall(text)
    return {name: " ".join(map(str.strip, value.split("\n"))) if "\n" in value else value for name, value in found}


class Aliases:
    def __init__(self, find: Callable[[], Mapping[str, str]] = dict) -> None:
        """`find` gives what follows the `=` of each, and is called only if that is needed."""
        self._find = find
        self._definitions: Mapping[str, str] | None = None
        self._values: dict[str, str] = {}
        self._expanded: dict[str, str] = {}

    @property
    def definitions(self) -> Mapping[str, str]:
        if self._definitions is None:
            self._definitions = self._find()
        return self._definitions

    def is_location(self, name: str) -> bool:
        return self.definitions.get(name, "").startswith("loc(")

    def expand(self, code: str) -> str:
        """As it is printed where there are no aliases."""
        found = self._expanded.get(code)
        if found is None:
            found = self._expanded[code] = with_aliases(code, self.value)
        return found

    def value(self, name: str, depth: int = 0) -> str:
        """A digest stands for a very long one: aliases that use aliases can grow exponentially."""
        if name not in self._values:
            text = self.definitions.get(name)
            if text is None:
                return name
            self._values[name] = name
            text = without_comments(text).rstrip()
            text = text[4:-1] if text.startswith("loc(") else text
            if depth < _DEEPEST_ALIAS:
                text = with_aliases(text, lambda inner: self.value(inner, depth + 1))
            self._values[name] = f"{name[0]}long.{digest(text)}" if len(text) > _LONGEST_EXPANSION else text
        return self._values[name]


def digest(content: str | bytes) -> str:
    from hashlib import sha1

    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return sha1(data, usedforsecurity=False).hexdigest()
