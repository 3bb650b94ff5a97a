"""Tells text that is indented as MLIR's printer would, without a look at each statement."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final

from mlird.skeleton.code import comment_start
from mlird.text.regex import regex

_OPENER: Final = regex(r"\{[ \t\r]*+(?:\n|//)")
_CLOSER: Final = regex(r"\}(?<![^ \n]\})")


def is_indented_as_printed(text: str) -> bool:
    """Whether each line is two blanks deeper than the one that opens its braces, and a label is level with that."""
    depth = position = 0
    for start in _lines_with_braces(text):
        if _misplaced_line(depth).search(text, position, start):
            return False
        position = (text.find("\n", start) + 1 or len(text) + 1) - 1
        line = text[start:position]
        code = line.lstrip()
        depth -= code.startswith("}")
        if depth < 0 or line != "  " * depth + code:
            return False
        depth += code[: comment_start(code)].rstrip().endswith("{")
    return depth == 0 and not _misplaced_line(0).search(text, position)


def _lines_with_braces(text: str) -> list[int]:
    """The starts of those that may close or open a region."""
    return sorted(
        {text.rfind("\n", 0, brace.start()) + 1 for each in (_OPENER, _CLOSER) for brace in each.finditer(text)}
    )


@lru_cache(maxsize=64)
def _misplaced_line(depth: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?! {{{2 * depth}}}[^\s^]| {{{max(2 * depth - 2, 0)}}}\^|\r?\n|\Z)")
