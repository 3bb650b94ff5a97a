"""Regular expressions that are compiled when first used. A command needs a third of those that it imports."""

from __future__ import annotations

import re
from functools import partial
from typing import Any, AnyStr, cast

_METHODS = ("findall", "finditer", "fullmatch", "match", "search", "split", "sub", "subn")


class _Deferred:
    __slots__ = ("_flags", "pattern", *_METHODS)

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags
        for name in _METHODS:
            setattr(self, name, partial(self._first_call, name))

    def _first_call(self, method: str, *arguments: Any, **named: Any) -> Any:
        compiled = re.compile(self.pattern, self._flags)
        for name in _METHODS:
            setattr(self, name, getattr(compiled, name))
        return getattr(compiled, method)(*arguments, **named)


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """For a module's constants. It has a pattern's methods, but the functions of `re` don't take it."""
    return cast("re.Pattern[AnyStr]", _Deferred(pattern, flags))
